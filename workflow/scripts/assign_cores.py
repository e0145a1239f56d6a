from tmasurv.dearray.pictures import draw_assignment, save_small
from tmasurv.dearray.qupath import write_annotations, write_grid
from tmasurv.dearray.review import assign_slide
from tmasurv.inputs.maps import read_map
from tmasurv.job import start
from tmasurv.slides.reader import Slide
from tmasurv.tables import read_result, write_table

settings = start(snakemake)
row, output, log = settings["row"], snakemake.output, snakemake.log
positions = read_map(row, settings["cohort"])
with Slide(row["path"], row["mpp"]) as slide:
    overview = slide.overview(mpp=10)
assignment = assign_slide(row, overview, read_result(snakemake.input.cores), positions, log.candidates, log.grid)
write_table(assignment.table.assign(slide=row["slide"]), output.table)
write_grid(assignment, row["path"], overview.origin, output.grid)
write_annotations(assignment.table, overview.origin, output.annotations)
title = f"{row['slide']} (synthetic data)" if settings["synthetic"] else row["slide"]
save_small(draw_assignment(overview, assignment, title), output.picture)
