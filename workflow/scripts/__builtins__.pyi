from typing import Any

snakemake: Any  # Snakemake defines it before a rule's script starts.
