from tmasurv.job import start
from tmasurv.stats.evaluation import evaluate
from tmasurv.stats.stored import read_study
from tmasurv.tables import write_table

settings = start(snakemake)
files = snakemake.input
tables = evaluate(read_study(files.cohort, files.characteristics, files.risks, files.get("curves", []), settings))
for name, path in snakemake.output.items():
    write_table(tables[name], path)
