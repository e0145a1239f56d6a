from pathlib import Path

from tmasurv.job import start
from tmasurv.jobs.results import ReportJob
from tmasurv.report.page import render

Path(snakemake.output.page).write_text(render(start(snakemake, ReportJob)), encoding="utf-8")
