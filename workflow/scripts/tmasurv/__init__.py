"""From tissue-microarray slides to survival models."""

__version__ = "0.1.0"
