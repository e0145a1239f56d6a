"""What the Snakemake process itself does around the jobs: this machine, stops, and the list of results."""
