from tmasurv.figures.analyses import save_analyses
from tmasurv.figures.style import Style
from tmasurv.job import start
from tmasurv.tables import read_result

settings = start(snakemake)
style = Style(**settings["style"])
tables = {name: read_result(path, text=["variable", "level"]) for name, path in snakemake.input.items()}
with style.applied():
    save_analyses(tables, dict(snakemake.output.items()), style)
