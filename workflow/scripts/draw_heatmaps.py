from pathlib import Path

from tmasurv.cores.table import read_core_table
from tmasurv.folders import filling
from tmasurv.heatmaps.draw import draw_heatmaps
from tmasurv.job import start
from tmasurv.jobs.models import HeatmapJob
from tmasurv.slides.cores import read_all_cores
from tmasurv.strips.layout import strip_layout
from tmasurv.tables import by_stem, read_result

job = start(snakemake, HeatmapJob)
files = snakemake.input
layout, cores = (
    strip_layout(read_core_table(files.cores), job.bag, job.patch_size),
    read_all_cores(by_stem(files.tissue)),
)
with filling(snakemake.output.heatmaps) as folder:
    draw_heatmaps(read_result(files.scores), layout, cores, Path(files.strips).parent, folder, job.note)
