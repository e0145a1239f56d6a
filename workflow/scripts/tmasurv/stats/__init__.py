"""Evaluation of risks against outcomes. Knows no model by name."""
