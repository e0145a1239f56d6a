"""From tissue-microarray slides to survival models."""
