from tmasurv.job import start
from tmasurv.jobs.results import EvaluationJob
from tmasurv.stats.evaluation import evaluate
from tmasurv.stats.stored import read_study
from tmasurv.tables import write_table

job = start(snakemake, EvaluationJob)
files = snakemake.input
tables = evaluate(read_study(files.cohort, files.characteristics, files.risks, files.get("curves", []), job))
for name, path in snakemake.output.items():
    write_table(tables[name], path)
