"""Finding cores in a slide's overview. Knows no map and no patient."""
