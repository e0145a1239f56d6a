from tmasurv.features.weights import fetch_weights
from tmasurv.job import start
from tmasurv.tables import write_json

settings = start(snakemake)
write_json(fetch_weights(settings["entry"], snakemake.output.weights), snakemake.output.entry)
