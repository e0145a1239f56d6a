from tmasurv.figures.detection import draw_detection
from tmasurv.job import start
from tmasurv.jobs.pixels import DetectionPictureJob
from tmasurv.slides.reader import Slide
from tmasurv.tables import read_result

job = start(snakemake, DetectionPictureJob)
with Slide(job.scan.path, job.scan.mpp) as slide:
    figure = draw_detection(slide, read_result(snakemake.input.cores), job.slide, job.synthetic)
figure.savefig(snakemake.output.picture)
