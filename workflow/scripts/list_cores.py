from tmasurv.cores.from_pixels import cores_in_images, cores_on_slides, with_measures
from tmasurv.cores.pooling import check_colours
from tmasurv.cores.table import write_core_table
from tmasurv.cores.use import decide_use
from tmasurv.job import start
from tmasurv.jobs.cores import CoreListJob
from tmasurv.strips.layout import with_strip_places
from tmasurv.tables import by_stem

job = start(snakemake, CoreListJob)
files = snakemake.input
if job.slides:
    cores = cores_on_slides(job.slides, job.maps, by_stem(files.detected), by_stem(files.assigned))
else:
    cores = cores_in_images(job.image_groups)
cores = decide_use(with_measures(cores, by_stem(files.tissue), job.patch_size, job.patch_mpp), job.bags)
check_colours(cores, job.bags)
write_core_table(with_strip_places(cores, job.bags, job.patch_size), snakemake.output.cores)
