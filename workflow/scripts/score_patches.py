from safetensors.numpy import load_file

from tmasurv.cohort.stored import read_cohort
from tmasurv.heatmaps.scores import score_patches
from tmasurv.job import start
from tmasurv.models.registry import from_state
from tmasurv.strips.bags import read_bags, read_boxes
from tmasurv.tables import write_table

settings = start(snakemake)
files, bags = snakemake.input, read_bags(snakemake.input.bags)
if settings["saved"]:
    states, patients = [settings["saved"]], [bags.cores.patient]
else:
    cohort = read_cohort(files.cohort)
    states, patients = files.states, [cohort.index[cohort.fold == fold] for fold in settings["folds"]]
models = (from_state(settings["model"], load_file(state)) for state in states)
write_table(score_patches(zip(models, patients, strict=True), bags, read_boxes(files.bags)), snakemake.output.scores)
