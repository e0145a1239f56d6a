from tmasurv.job import start
from tmasurv.slides.cores import write_cores
from tmasurv.slides.reader import Slide
from tmasurv.slides.tissue import segment_images, segment_slide
from tmasurv.tables import read_result

settings = start(snakemake)
if snakemake.input.cores:
    with Slide(**settings["images"][0]) as slide:
        write_cores(segment_slide(slide, read_result(snakemake.input.cores[0])), snakemake.output.tissue)
else:
    write_cores(segment_images(settings["images"]), snakemake.output.tissue)
