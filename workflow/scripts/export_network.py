from types import NoneType

from tmasurv.features.cpu import export_graph
from tmasurv.features.network import Encoder, load_backbone
from tmasurv.job import start
from tmasurv.tables import read_json

start(snakemake, NoneType)
entry = read_json(snakemake.input.entry)
export_graph(Encoder(entry, load_backbone(entry, snakemake.input.weights)), entry["size"], snakemake.output.graph)
