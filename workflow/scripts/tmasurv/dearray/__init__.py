"""Identity: rows and columns of the cores, and each one's patient."""
