from tmasurv.identity.stop import require_identity
from tmasurv.job import start, tell
from tmasurv.jobs.cores import IdentityStopJob
from tmasurv.tables import read_result

job = start(snakemake, IdentityStopJob)
tell(snakemake, require_identity(read_result(snakemake.input.verdicts), job.accepted, job.stated_orientations))
