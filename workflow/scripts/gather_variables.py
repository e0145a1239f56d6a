from tmasurv.cohort.build import build_variables
from tmasurv.cohort.stored import read_cohort, write_covariates
from tmasurv.job import start

settings = start(snakemake)
patients = read_cohort(snakemake.input.cohort).index
write_covariates(build_variables(patients, settings["cohort"], settings["further"]), snakemake.output.variables)
