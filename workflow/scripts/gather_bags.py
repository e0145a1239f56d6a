from pathlib import Path

from tmasurv.job import start
from tmasurv.strips.gather import gather_descriptors, gather_features
from tmasurv.tables import read_result

start(snakemake)
gather = gather_descriptors if snakemake.wildcards.encoder == "vgg16" else gather_features
files = {Path(path).stem: path for path in snakemake.input.features}
gather(read_result(snakemake.input.cores), files, Path(snakemake.output.bags))
