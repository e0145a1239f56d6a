from pathlib import Path

from tmasurv.bags.stored import read_bags
from tmasurv.cohort.exclusions import build_exclusions
from tmasurv.cores.table import read_core_table
from tmasurv.job import start
from tmasurv.jobs.cores import ExclusionsJob
from tmasurv.tables import write_table

job = start(snakemake, ExclusionsJob)
cores = read_core_table(snakemake.input.cores[0]) if snakemake.input.cores else None
without_foreground = set()
for marker in snakemake.input.descriptors:
    index = read_bags(Path(marker).parent).cores
    without_foreground |= set(index["core_id"][index["start"] == index["stop"]])
write_table(build_exclusions(cores, job.cohort, job.bags, without_foreground), snakemake.output.exclusions)
