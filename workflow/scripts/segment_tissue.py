from tmasurv.job import start
from tmasurv.jobs.pixels import SegmentationJob
from tmasurv.slides.cores import write_cores
from tmasurv.slides.reader import Slide
from tmasurv.slides.tissue import segment_images, segment_slide
from tmasurv.tables import read_result

job = start(snakemake, SegmentationJob)
if snakemake.input.cores:
    with Slide(job.scans[0].path, job.scans[0].mpp) as slide:
        write_cores(segment_slide(slide, read_result(snakemake.input.cores[0])), snakemake.output.tissue)
else:
    write_cores(segment_images(job.scans), snakemake.output.tissue)
