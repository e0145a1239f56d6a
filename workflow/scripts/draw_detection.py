from tmasurv.figures.detection import draw_detection
from tmasurv.job import start
from tmasurv.slides.reader import Slide
from tmasurv.tables import read_result

settings = start(snakemake)
with Slide(settings["path"], settings["mpp"]) as slide:
    figure = draw_detection(slide, read_result(snakemake.input.cores), settings["slide"], settings["synthetic"])
figure.savefig(snakemake.output.picture)
