from tmasurv.cores.from_features import cores_in_feature_files
from tmasurv.cores.table import write_core_table
from tmasurv.cores.use import decide_use
from tmasurv.job import start
from tmasurv.jobs.cores import FeatureListJob
from tmasurv.tables import write_json

job = start(snakemake, FeatureListJob)
cores, encoder = cores_in_feature_files(job.files)
write_core_table(decide_use(cores, job.bags), snakemake.output.cores)
write_json(encoder, snakemake.output.encoder)
