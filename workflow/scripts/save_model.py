from pathlib import Path

from safetensors.numpy import load_file

from tmasurv.bags.stored import read_bags, read_encoder
from tmasurv.cohort.stored import read_cohort
from tmasurv.cores.table import read_core_table
from tmasurv.job import start
from tmasurv.jobs.models import SavingJob
from tmasurv.predict.saved import bundle, write_model

job = start(snakemake, SavingJob)
files = snakemake.input
folder, cores = Path(files.bags).parent, read_core_table(files.cores)
stains = sorted(set(job.bag.used_cores(cores)["stain"].dropna()))
header = job.header | {"encoder_entry": read_encoder(folder), "stains": stains}
write_model(
    bundle(load_file(files.state), read_cohort(files.cohort), read_bags(folder), cores, header), snakemake.output.model
)
