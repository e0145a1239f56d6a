from tmasurv.features.weights import fetch_weights
from tmasurv.job import start
from tmasurv.jobs.pixels import WeightsJob
from tmasurv.tables import write_json

job = start(snakemake, WeightsJob)
write_json(fetch_weights(job.entry, snakemake.output.weights), snakemake.output.entry)
