from tmasurv.cores.check_files import check_files
from tmasurv.job import start, tell
from tmasurv.jobs.cores import CheckJob

job = start(snakemake, CheckJob)
tell(snakemake, *check_files(job.sheet, job.maps, job.bags, job.found))
