from tmasurv.cache.store import Cache
from tmasurv.job import start, tell
from tmasurv.jobs.pixels import CacheJob
from tmasurv.upgrade.features import import_features

job = start(snakemake, CacheJob)
if count := import_features(Cache(job.cache)):
    tell(snakemake, f"Took {count} encoded cores from the results of release 0.1.0 into {job.cache}.")
