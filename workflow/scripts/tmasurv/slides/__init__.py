"""Pixels: slides, core images and the tissue in each core."""
