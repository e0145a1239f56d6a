from safetensors.numpy import load_file

from tmasurv.cohort.stored import read_cohort
from tmasurv.job import start
from tmasurv.predict.saved import bundle, write_model
from tmasurv.strips.bags import read_bags, read_encoder
from tmasurv.tables import read_result

settings = start(snakemake)
files = snakemake.input
header = settings["header"] | {"encoder_entry": read_encoder(files.bags)}
saved = bundle(
    load_file(files.state), read_cohort(files.cohort), read_bags(files.bags), read_result(files.cores), header
)
write_model(saved, snakemake.output.model)
