from tmasurv.detect.cores import detect_cores
from tmasurv.detect.corrections import apply_corrections
from tmasurv.job import start
from tmasurv.slides.reader import Slide
from tmasurv.tables import write_table

settings = start(snakemake)
with Slide(settings["path"], settings["mpp"]) as slide:
    cores = detect_cores(slide)
write_table(apply_corrections(cores, settings["corrections"], slide.bounds), snakemake.output.cores)
