from tmasurv.bags.gather import gather_foreign
from tmasurv.cores.table import read_core_table
from tmasurv.folders import filling
from tmasurv.job import start
from tmasurv.jobs.cores import GatheringJob
from tmasurv.tables import read_json

job = start(snakemake, GatheringJob)
with filling(snakemake.output.bags) as folder:
    gather_foreign(
        job.bag.used_cores(read_core_table(snakemake.input.cores)), read_json(snakemake.input.encoder), folder
    )
