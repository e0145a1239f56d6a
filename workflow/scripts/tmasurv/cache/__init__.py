"""Features and descriptors of single cores, kept by their content outside results/."""
