from pathlib import Path

from tmasurv.bags.stored import read_bags, read_encoder
from tmasurv.cores.table import read_core_table
from tmasurv.job import start, tell
from tmasurv.jobs.models import PredictionJob
from tmasurv.predict.apply import apply_model, cohort_warnings, stain_warnings
from tmasurv.predict.saved import read_model
from tmasurv.tables import write_table

job = start(snakemake, PredictionJob)
saved, folder, cores = (
    read_model(job.model_file),
    Path(snakemake.input.bags).parent,
    read_core_table(snakemake.input.cores),
)
predictions, warnings = apply_model(saved, read_bags(folder), read_encoder(folder), cores, job.times)
warnings += stain_warnings(saved.header, cores, job.bag)
warnings += cohort_warnings(saved.header, cores, job.kind_of_input, job.endpoints)
write_table(predictions, snakemake.output.predictions)
Path(snakemake.output.warnings).write_text("\n".join(warnings))
tell(snakemake, *warnings)
