from pathlib import Path

from tmasurv.heatmaps.draw import draw_heatmaps
from tmasurv.job import start
from tmasurv.slides.cores import read_all_cores
from tmasurv.tables import read_result

settings = start(snakemake)
files, folder = snakemake.input, Path(snakemake.output.heatmaps)
scores, layout, cores = read_result(files.scores), read_result(files.cores), read_all_cores(settings["tissue"])
draw_heatmaps(scores, layout, cores, Path(files.strips), folder, settings["note"])
