from tmasurv.cohort.stored import read_cohort, read_covariates
from tmasurv.job import start
from tmasurv.models.splits import train_splits
from tmasurv.strips.bags import read_bags

settings = start(snakemake)
files = snakemake.input
train_splits(
    read_cohort(files.cohort),
    read_covariates(files.covariates) if files.covariates else None,
    read_bags(files.bags) if files.bags else None,
    settings,
    files.image_risks,
    snakemake.output,
)
