from pathlib import Path

from tmasurv.detect.diameter import check_diameter
from tmasurv.job import start
from tmasurv.jobs.pixels import DiameterJob
from tmasurv.slides.reader import Slide
from tmasurv.tables import read_result

job = start(snakemake, DiameterJob)
with Slide(job.scan.path, job.scan.mpp) as slide:
    verdict = check_diameter(slide, read_result(snakemake.input.cores), job.stated_um)
Path(snakemake.output.verdict).write_text(verdict + "\n", encoding="utf-8")
