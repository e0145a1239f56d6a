TISSUE = {source: f"results/tissue/{source}.h5" for source in SOURCES}
ASSIGNED = {slide: f"results/assign/{slide}.csv" for slide in SLIDES}
GRID = {key: config["patches"][key] for key in ("size", "mpp")}
STITCH_CODE = ["strips.layout", "strips.use", "features.foreign", *CORE_READING]
GATHER_CODE = ["strips.gather", "strips.bags", "features.foreign", "features.store", "drs.store"]

if SOURCES:
    TARGETS["stitch"] += ["results/stitched"]


def block_of(row):
    """Sections of one block share its map."""
    return " ".join(str(part) for part in map(row.get, ("map", "map_sheet", "map_block", "map_range")) if part)


def stitch_settings(wildcards):
    blocks = {slide: block_of(row) for slide, row in SLIDES.items()}
    return tracked(
        "lay_out_strips",
        STITCH_CODE,
        assigned=ASSIGNED,
        blocks=blocks,
        images=STUDY.image_groups,
        tissue=TISSUE,
        **GRID,
    )


def strips_settings(wildcards):
    code = ["strips.draw", "strips.pyramid", "inputs.names", *CORE_READING]
    return tracked("draw_strips", code, tissue=TISSUE, lossless=config["lossless_strips"], **GRID)


def feature_files(wildcards):
    folder = "descriptors" if wildcards.encoder == "vgg16" else f"features/{wildcards.encoder}"
    return [f"results/{folder}/{source}.h5" for source in SOURCES]


def foreign_settings(wildcards):
    paths = [file["path"] for file in STUDY.feature_files]
    return tracked("list_feature_files", ["strips.use", "features.foreign"], paths, sheet=STUDY.feature_files)
