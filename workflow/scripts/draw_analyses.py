from contextlib import ExitStack

from tmasurv.figures.analyses import save_analyses
from tmasurv.figures.style import Style
from tmasurv.folders import filling
from tmasurv.job import start
from tmasurv.jobs.results import FigureJob
from tmasurv.tables import read_result

job = start(snakemake, FigureJob)
style = Style(**vars(job.figures), synthetic=job.synthetic, titles=job.titles)
tables = {name: read_result(path, text=["variable", "level"]) for name, path in snakemake.input.items()}
stems = {(run.model, run.encoder, run.bag): f"{run.model}_{run.features}" for run in job.runs}
with style.applied(), ExitStack() as stack:
    folders = {name: stack.enter_context(filling(marker)) for name, marker in snakemake.output.items()}
    save_analyses(tables, folders, stems, style)
