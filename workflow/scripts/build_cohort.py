from tmasurv.cohort.build import build_cohort
from tmasurv.cohort.stored import write_cohort
from tmasurv.job import start
from tmasurv.tables import read_result

settings = start(snakemake)
cores = read_result(snakemake.input.cores) if snakemake.input.cores else None
write_cohort(build_cohort(snakemake.wildcards.endpoint, cores, settings), snakemake.output.cohort)
