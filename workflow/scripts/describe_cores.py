from tmasurv.cache.store import Cache
from tmasurv.drs.extract import extract_descriptors
from tmasurv.job import start, tell
from tmasurv.jobs.pixels import DescriptorJob
from tmasurv.slides.cores import read_cores
from tmasurv.tables import read_json

job = start(snakemake, DescriptorJob)
files = snakemake.input
cores, encoder = (
    read_cores(files.tissue),
    read_json(files.entry) | {"mpp": job.mpp, "min_tissue_mm2": job.min_tissue_mm2},
)
count = extract_descriptors(
    cores, encoder, files.weights, job.device, snakemake.threads, Cache(job.cache), snakemake.output.descriptors
)
tell(snakemake, f"{snakemake.wildcards.source}: encoded {count} of {len(cores)} cores with {encoder['name']}.")
