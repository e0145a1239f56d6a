from pathlib import Path

from safetensors.numpy import load_file

from tmasurv.bags.stored import read_bags, read_boxes
from tmasurv.cohort.stored import read_cohort
from tmasurv.cores.table import read_core_table
from tmasurv.heatmaps.scores import score_patches
from tmasurv.job import start
from tmasurv.jobs.models import ScoringJob
from tmasurv.tables import write_table
from tmasurv.training import registry

job = start(snakemake, ScoringJob)
files = snakemake.input
folder = Path(files.bags).parent
bags = read_bags(folder)
if job.model_file:
    states, patients = [job.model_file], [bags.cores.patient]
else:
    cohort = read_cohort(files.cohort)
    states, patients = files.states, [cohort.index[cohort.fold == fold] for fold in job.folds]
models = (registry.load(job.model, load_file(state)) for state in states)
scores = score_patches(zip(models, patients, strict=True), bags, read_boxes(folder), read_core_table(files.cores))
write_table(scores, snakemake.output.scores)
