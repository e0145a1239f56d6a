"""Where in the tissue a risk comes from."""
