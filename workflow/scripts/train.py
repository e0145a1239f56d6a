from pathlib import Path

from tmasurv.bags.stored import read_bags
from tmasurv.cohort.stored import read_cohort, read_covariates
from tmasurv.job import start
from tmasurv.jobs.models import TrainingJob
from tmasurv.training.splits import train_splits

job = start(snakemake, TrainingJob)
files = snakemake.input
train_splits(
    read_cohort(files.cohort),
    read_covariates(files.covariates) if files.covariates else None,
    read_bags(Path(files.bags).parent) if files.bags else None,
    job,
    files.image_risks,
    snakemake.output.risks,
    snakemake.output.get("states", []),
)
