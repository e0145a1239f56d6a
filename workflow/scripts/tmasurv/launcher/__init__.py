"""What the Snakemake process itself runs: the plan, the tables' check, rerun stamps. Nothing heavier than pandas."""
