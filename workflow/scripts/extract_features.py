from functools import partial

from tmasurv.cache.store import Cache
from tmasurv.features.extract import extract, make_runner, stain_normalisation
from tmasurv.features.store import write_features
from tmasurv.job import start, tell
from tmasurv.jobs.pixels import ExtractionJob
from tmasurv.slides.cores import read_cores
from tmasurv.tables import read_json

job = start(snakemake, ExtractionJob)
source, entry, cores = snakemake.wildcards.source, read_json(snakemake.input.entry), read_cores(snakemake.input.tissue)
stain = stain_normalisation(job.stain_reference, cores, job.corrected_slide) if job.stain_reference else None
start_runner = partial(make_runner, entry, snakemake.input.network[0], job.device, snakemake.threads)
features, count = extract(source, cores, entry, job.min_tissue, stain, Cache(job.cache), start_runner)
write_features(features, snakemake.output.features)
tell(snakemake, f"{source}: encoded {count} of {len(cores)} cores with {entry['name']}.")
