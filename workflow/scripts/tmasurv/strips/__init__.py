"""Each patient's cores side by side, as a TIFF."""
