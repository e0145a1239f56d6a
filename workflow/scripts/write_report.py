from pathlib import Path

from tmasurv.job import start
from tmasurv.report.page import render

Path(snakemake.output.page).write_text(render(start(snakemake)), encoding="utf-8")
