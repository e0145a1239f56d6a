from tmasurv.cache.prune import prune
from tmasurv.cache.store import Cache
from tmasurv.job import start, tell
from tmasurv.jobs.pixels import PruningJob

job = start(snakemake, PruningJob)
tell(snakemake, *prune(Cache(job.cache), job.lists))
