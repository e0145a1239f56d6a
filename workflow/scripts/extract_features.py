from tmasurv.features.extract import extract, make_runner
from tmasurv.features.store import write_features
from tmasurv.job import start
from tmasurv.slides.cores import read_cores
from tmasurv.tables import read_json

settings = start(snakemake)
entry, cores = read_json(snakemake.input.entry), read_cores(snakemake.input.tissue)
runner = make_runner(entry, snakemake.input.network[0], settings["device"], snakemake.threads)
features = extract(cores, entry, runner, settings["min_tissue"], settings["stain_reference"], snakemake.wildcards.slide)
write_features(features, snakemake.output.features)
