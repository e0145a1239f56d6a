from safetensors.numpy import save_file

from tmasurv.cohort.stored import write_cohort
from tmasurv.job import start
from tmasurv.predict.saved import read_model
from tmasurv.predict.validation import curves_in_unit, validation_cohort, validation_risks
from tmasurv.tables import read_result, write_table

settings = start(snakemake)
endpoint, predictions = snakemake.wildcards.endpoint, read_result(snakemake.input.predictions)
cohort = validation_cohort(endpoint, read_result(snakemake.input.cores), predictions, settings["cohort"])
write_cohort(cohort, snakemake.output.cohort)
write_table(validation_risks(predictions, cohort.index), snakemake.output.risks)
time_unit = settings["cohort"]["endpoints"][endpoint]["time_unit"]
save_file(curves_in_unit(read_model(settings["model"]), time_unit), snakemake.output.curves)
