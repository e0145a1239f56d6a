from tmasurv.cohort.build import build_cohort
from tmasurv.cohort.stored import write_cohort
from tmasurv.cores.table import read_core_table
from tmasurv.job import start
from tmasurv.jobs.cores import CohortJob

job = start(snakemake, CohortJob)
cores = read_core_table(snakemake.input.cores[0]) if snakemake.input.cores else None
cohort = build_cohort(snakemake.wildcards.endpoint, cores, job.cohort, job.splitting, job.bags)
write_cohort(cohort, snakemake.output.cohort)
