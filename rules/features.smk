include: "features_settings.smk"


rule segment_tissue:
    input:
        cores=detected_cores,
    output:
        tissue="results/tissue/{slide}.h5",
    log:
        "results/logs/segment_tissue/{slide}.log",
    conda:
        PIXEL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=30,
    params:
        settings=tissue_settings,
    script:
        "../workflow/scripts/segment_tissue.py"


rule fetch_weights:
    output:
        weights="results/weights/{encoder}.safetensors",
        entry="results/weights/{encoder}.json",
    log:
        "results/logs/fetch_weights/{encoder}.log",
    localrule: True  # compute nodes may have no internet
    conda:
        PIXEL_ENV
    params:
        settings=weights_settings,
    script:
        "../workflow/scripts/fetch_weights.py"


rule export_network:
    input:
        weights="results/weights/{encoder}.safetensors",
        entry="results/weights/{encoder}.json",
    output:
        graph="results/weights/{encoder}.xml",
        constants="results/weights/{encoder}.bin",
    log:
        "results/logs/export_network/{encoder}.log",
    conda:
        PIXEL_ENV
    resources:
        mem_mb=network_memory,
        runtime=15,
    params:
        settings=tracked("export_network", ["features.cpu", "features.winograd", "features.network", "slides.pool"]),
    script:
        "../workflow/scripts/export_network.py"


rule extract_features:
    input:
        tissue="results/tissue/{slide}.h5",
        entry="results/weights/{encoder}.json",
        network=network_files,
    output:
        features="results/features/{encoder}/{slide}.h5",
    log:
        "results/logs/extract_features/{encoder}/{slide}.log",
    conda:
        PIXEL_ENV
    threads: 16 if GPUS else 8
    resources:
        mem_mb=network_memory,
        runtime=120,
        gpu=GPUS,
    params:
        settings=extraction_settings,
    script:
        "../workflow/scripts/extract_features.py"


rule describe_cores:
    input:
        tissue="results/tissue/{slide}.h5",
        entry="results/weights/vgg16.json",
        weights="results/weights/vgg16.safetensors",
    output:
        descriptors="results/descriptors/{slide}.h5",
    log:
        "results/logs/describe_cores/{slide}.log",
    conda:
        PIXEL_ENV
    threads: 8 if GPUS else 2
    resources:
        mem_mb=memory(12000 if GPUS else 4000),
        runtime=240,
        gpu=GPUS,
    params:
        settings=descriptor_settings,
    script:
        "../workflow/scripts/describe_cores.py"
