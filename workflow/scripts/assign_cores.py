from tmasurv.dearray.pictures import draw_assignment, save_small
from tmasurv.dearray.qupath import write_annotations, write_grid
from tmasurv.dearray.review import assign_slide, assigned_table
from tmasurv.errors import InputError
from tmasurv.inputs.maps import read_map
from tmasurv.job import start
from tmasurv.jobs.pixels import AssignmentJob
from tmasurv.slides.reader import Slide
from tmasurv.tables import read_result, write_table

job = start(snakemake, AssignmentJob)
row, output, log = job.slide, snakemake.output, snakemake.log
if row.map is None:
    raise InputError(f"Slide {row.slide} has no map. Give one in the slide sheet's column 'map'.")
positions, cores = read_map(row.map, job.maps), read_result(snakemake.input.cores)
with Slide(row.path, row.mpp) as slide:
    overview = slide.overview(mpp=10)
assignment = assign_slide(row, job.corrections, overview, cores, positions, log.candidates, log.grid)
write_table(assigned_table(assignment, row.slide), output.table)
write_grid(assignment, row.path, overview.origin, output.grid)
write_annotations(assignment.table, overview.origin, output.annotations)
title = f"{row.slide} (synthetic data)" if job.synthetic else row.slide
save_small(draw_assignment(overview, assignment, title), output.picture)
