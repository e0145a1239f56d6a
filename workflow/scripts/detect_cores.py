from tmasurv.detect.cores import detect_cores
from tmasurv.detect.corrections import apply_corrections
from tmasurv.job import start
from tmasurv.jobs.pixels import DetectionJob
from tmasurv.slides.reader import Slide
from tmasurv.tables import write_table

job = start(snakemake, DetectionJob)
with Slide(job.scan.path, job.scan.mpp) as slide:
    cores = detect_cores(slide)
write_table(apply_corrections(cores, job.corrections, slide.bounds), snakemake.output.cores)
