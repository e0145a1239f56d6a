from tmasurv.cohort.build import build_exclusions
from tmasurv.job import start
from tmasurv.strips.bags import read_bags
from tmasurv.tables import read_result, write_table

settings = start(snakemake)
cores = read_result(snakemake.input.cores) if snakemake.input.cores else None
descriptors = read_bags(snakemake.input.descriptors).cores if snakemake.input.descriptors else None
write_table(build_exclusions(cores, settings["cohort"], descriptors), snakemake.output.exclusions)
