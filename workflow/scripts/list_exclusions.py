from tmasurv.cohort.build import build_exclusions
from tmasurv.job import start
from tmasurv.tables import read_result, write_table

settings = start(snakemake)
cores = read_result(snakemake.input.cores) if snakemake.input.cores else None
write_table(build_exclusions(cores, settings["cohort"]), snakemake.output.exclusions)
