"""Each patient's cores side by side: the layout, the bags and the TIFFs."""
