import sys
from pathlib import Path

from tmasurv.job import start
from tmasurv.predict.apply import apply_model, cohort_warnings
from tmasurv.predict.saved import read_model
from tmasurv.strips.bags import read_bags, read_encoder
from tmasurv.tables import read_result, write_table

settings = start(snakemake)
saved, folder, cores = read_model(settings["model"]), snakemake.input.bags, read_result(snakemake.input.cores)
predictions, warnings = apply_model(saved, read_bags(folder), read_encoder(folder), cores, settings["times"])
warnings += cohort_warnings(saved.header, cores, settings["way_in"], settings["endpoints"])
write_table(predictions, snakemake.output.predictions)
Path(snakemake.output.warnings).write_text("\n".join(warnings))
print(*warnings, sep="\n", file=sys.stderr)
