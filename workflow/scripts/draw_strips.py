from tmasurv.cores.table import read_core_table
from tmasurv.folders import filling
from tmasurv.job import start
from tmasurv.jobs.cores import StripsJob
from tmasurv.strips.draw import draw_strips
from tmasurv.tables import by_stem

job = start(snakemake, StripsJob)
cores, tissue = job.bag.used_cores(read_core_table(snakemake.input.cores)), by_stem(snakemake.input.tissue)
with filling(snakemake.output.strips) as folder:
    draw_strips(cores, tissue, job.patch_size, job.patch_mpp, folder, job.lossless, snakemake.threads)
