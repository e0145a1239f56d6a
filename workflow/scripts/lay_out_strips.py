from tmasurv.job import start
from tmasurv.strips.layout import lay_out, owners_of_images, owners_on_slides
from tmasurv.tables import write_table

settings = start(snakemake)
if settings["images"]:
    owners = owners_of_images(settings["images"])
else:
    owners = owners_on_slides(settings["assigned"], settings["blocks"])
write_table(lay_out(owners, settings["tissue"], settings["size"], settings["mpp"]), snakemake.output.cores)
