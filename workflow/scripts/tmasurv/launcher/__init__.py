"""What the Snakemake process itself needs: rerun stamps and the machine. Standard library only."""
