from tmasurv.inputs.encoders import encoder_entry

# A source is what one pixel job works on: a slide, or a group of core images.
SOURCES = [*SLIDES, *STUDY.image_groups]
CORE_READING = ["slides.cores", "slides.glass", "slides.reader", "slides.patches", "slides.pool"]

TARGETS["features"] += expand("results/features/{encoder}/{slide}.h5", encoder=config["encoders"], slide=SOURCES)


def source_images(source):
    rows = [SLIDES[source]] if source in SLIDES else STUDY.image_groups[source]
    return [{"path": row["path"], "mpp": row["mpp"]} for row in rows]


def detected_cores(wildcards):
    return [f"results/detect/{wildcards.slide}.csv"] if SLIDES else []


def pixel_files(source):
    return [file for image in source_images(source) for file in slide_files(image["path"])]


def tissue_settings(wildcards):
    return tracked("segment_tissue", ["slides"], pixel_files(wildcards.slide), images=source_images(wildcards.slide))


def weights_settings(wildcards):
    entry = encoder_entry(wildcards.encoder, config)
    if wildcards.encoder == "vgg16":  # it sees whole cores, whatever the patches are
        entry = {key: value for key, value in entry.items() if key not in ("size", "input", "mpp")}
    return tracked("fetch_weights", ["features.weights", "features.network"], [entry.get("weights")], entry=entry)


def network_files(wildcards):
    endings = ["xml", "bin"] if DEVICE == "cpu" else ["safetensors"]
    return [f"results/weights/{wildcards.encoder}.{ending}" for ending in endings]


def network_memory(wildcards, input, attempt):
    """Loading holds the weights up to three times, and a foundation model's are several GB."""
    return memory(3500 + 3 * int(input.size_mb))(wildcards, attempt)


def extraction_settings(wildcards):
    reference = config.get("stain_reference")
    return tracked(
        "extract_features",
        ["features", *CORE_READING],
        [*pixel_files(wildcards.slide), reference],
        device=DEVICE,
        min_tissue=config["patches"]["min_tissue"],
        stain_reference=reference,
    )


def descriptor_settings(wildcards):
    sizes = {key: config["drs"][key] for key in ("mpp", "min_tissue_mm2")}
    code = ["drs", "features.network", "features.cuda", "features.winograd", *CORE_READING]
    return tracked("describe_cores", code, pixel_files(wildcards.slide), device=DEVICE, **sizes)
