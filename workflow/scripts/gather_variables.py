from tmasurv.cohort.build import build_variables
from tmasurv.cohort.stored import read_cohort, write_covariates
from tmasurv.job import start
from tmasurv.jobs.cores import VariablesJob

job = start(snakemake, VariablesJob)
patients = read_cohort(snakemake.input.cohort).index
write_covariates(build_variables(patients, job.cohort, job.further), snakemake.output.variables)
