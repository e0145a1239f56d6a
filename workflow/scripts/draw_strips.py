from pathlib import Path

from tmasurv.job import start
from tmasurv.strips.draw import draw_strips
from tmasurv.tables import read_result

settings = start(snakemake)
layout, folder = read_result(snakemake.input.cores), Path(snakemake.output.strips)
draw_strips(
    layout, settings["tissue"], settings["size"], settings["mpp"], folder, settings["lossless"], snakemake.threads
)
