rule segment_tissue:
    input:
        RECORDS_BEGAN,
        ancient(IMPORTED),
        cores=PIXELS.detected_cores,
    output:
        tissue="results/tissue/{source}.h5",
    log:
        "results/logs/segment_tissue/{source}.log",
    conda:
        PIXEL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=30,
    params:
        job=PIXELS.segmentation,
    script:
        "../workflow/scripts/segment_tissue.py"


rule fetch_weights:
    input:
        RECORDS_BEGAN,
    output:
        weights="results/weights/{encoder}.safetensors",
        entry="results/weights/{encoder}.json",
    log:
        "results/logs/fetch_weights/{encoder}.log",
    localrule: True  # compute nodes may have no internet
    conda:
        PIXEL_ENV
    params:
        job=PIXELS.weights,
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
        job=PIXELS.export,
    script:
        "../workflow/scripts/export_network.py"


rule extract_features:
    input:
        tissue="results/tissue/{source}.h5",
        entry="results/weights/{encoder}.json",
        network=PIXELS.network_files,
    output:
        features="results/features/{encoder}/{source}.h5",
    log:
        "results/logs/extract_features/{encoder}/{source}.log",
    conda:
        PIXEL_ENV
    threads: LAUNCHER.threads(16 if GPUS else 8)
    resources:
        mem_mb=network_memory,
        runtime=120,
        gpu=GPUS,
    params:
        job=PIXELS.extraction,
    script:
        "../workflow/scripts/extract_features.py"


rule describe_cores:
    input:
        tissue="results/tissue/{source}.h5",
        entry="results/weights/vgg16.json",
        weights="results/weights/vgg16.safetensors",
    output:
        descriptors="results/descriptors/{source}.h5",
    log:
        "results/logs/describe_cores/{source}.log",
    conda:
        PIXEL_ENV
    threads: LAUNCHER.threads(8 if GPUS else 2)
    resources:
        mem_mb=memory(12000 if GPUS else 4000),
        runtime=240,
        gpu=GPUS,
    params:
        job=PIXELS.descriptors,
    script:
        "../workflow/scripts/describe_cores.py"
