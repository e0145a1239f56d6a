from tmasurv.identity.stop import require_identity
from tmasurv.identity.wording import summary
from tmasurv.job import start, tell
from tmasurv.jobs.cores import IdentityStopJob
from tmasurv.tables import read_result

job = start(snakemake, IdentityStopJob)
sections = read_result(snakemake.input.verdicts)
require_identity(sections, job.accepted, job.stated_orientations)
tell(snakemake, summary(sections))
