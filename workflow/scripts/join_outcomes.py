from safetensors.numpy import save_file

from tmasurv.cohort.stored import write_cohort
from tmasurv.cores.table import read_core_table
from tmasurv.job import start
from tmasurv.jobs.models import ValidationJob
from tmasurv.predict.saved import read_model
from tmasurv.predict.validation import curves_in_unit, validation_cohort, validation_risks
from tmasurv.tables import read_result, write_table

job = start(snakemake, ValidationJob)
endpoint, predictions = snakemake.wildcards.endpoint, read_result(snakemake.input.predictions)
cohort = validation_cohort(endpoint, read_core_table(snakemake.input.cores), predictions, job.cohort)
write_cohort(cohort, snakemake.output.cohort)
write_table(validation_risks(predictions, cohort.index), snakemake.output.risks)
time_unit = job.cohort.endpoints[endpoint].time_unit
save_file(curves_in_unit(read_model(job.model_file), time_unit), snakemake.output.curves)
