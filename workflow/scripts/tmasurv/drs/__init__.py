"""The pixel side of the digital risk score: foreground and VGG-16 descriptors."""
