import sys

from tmasurv.job import start
from tmasurv.strips.check import check_files

settings = start(snakemake)
images = [image for group in settings["images"].values() for image in group]
print(*check_files(settings["slides"], images, settings["features"], settings["found"]), sep="\n", file=sys.stderr)
