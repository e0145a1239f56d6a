"""A saved model, and its use on new patients."""
