from tmasurv.job import start
from tmasurv.strips.use import list_feature_files
from tmasurv.tables import write_json, write_table

settings = start(snakemake)
cores, encoder = list_feature_files(settings["sheet"])
write_table(cores, snakemake.output.cores)
write_json(encoder, snakemake.output.encoder)
