from tmasurv.bags.gather import gather_descriptors, gather_features
from tmasurv.cores.table import read_core_table
from tmasurv.folders import filling
from tmasurv.inputs.encoders import DESCRIPTORS
from tmasurv.job import start
from tmasurv.jobs.cores import GatheringJob
from tmasurv.tables import by_stem

job = start(snakemake, GatheringJob)
gather = gather_descriptors if job.encoder == DESCRIPTORS else gather_features
with filling(snakemake.output.bags) as folder:
    gather(job.bag.used_cores(read_core_table(snakemake.input.cores)), by_stem(snakemake.input.features), folder)
