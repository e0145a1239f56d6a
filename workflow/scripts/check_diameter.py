from pathlib import Path

from tmasurv.detect.diameter import check_diameter
from tmasurv.job import start
from tmasurv.slides.reader import Slide
from tmasurv.tables import read_result

settings = start(snakemake)
with Slide(settings["path"], settings["mpp"]) as slide:
    verdict = check_diameter(slide, read_result(snakemake.input.cores), settings["diameter_um"])
Path(snakemake.output.verdict).write_text(verdict + "\n", encoding="utf-8")
