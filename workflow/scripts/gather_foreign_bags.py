from pathlib import Path

from tmasurv.job import start
from tmasurv.strips.gather import gather_foreign
from tmasurv.tables import read_json, read_result

start(snakemake)
gather_foreign(read_result(snakemake.input.cores), read_json(snakemake.input.encoder), Path(snakemake.output.bags))
