from tmasurv.drs.descriptors import Describer, describe_cores
from tmasurv.drs.store import write_descriptors
from tmasurv.features.network import load_backbone
from tmasurv.job import start
from tmasurv.slides.cores import read_cores
from tmasurv.slides.reader import made_with
from tmasurv.tables import read_json

settings = start(snakemake)
entry, sizes = read_json(snakemake.input.entry), {key: settings[key] for key in ("mpp", "min_tissue_mm2")}
describer = Describer(entry, load_backbone(entry, snakemake.input.weights), settings["device"])
cores = read_cores(snakemake.input.tissue)
described = describe_cores(cores, describer, **sizes, threads=snakemake.threads, name=snakemake.wildcards.slide)
write_descriptors(
    described, entry | sizes | made_with(str(describer.dtype).removeprefix("torch.")), snakemake.output.descriptors
)
