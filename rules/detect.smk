rule detect_cores:
    input:
        RECORDS_BEGAN,
        slide=PIXELS.demo_slide,
    output:
        cores="results/detect/{slide}.csv",
    log:
        "results/logs/detect_cores/{slide}.log",
    conda:
        PIXEL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=15,
    params:
        job=PIXELS.detection,
    script:
        "../workflow/scripts/detect_cores.py"


rule draw_detection:
    input:
        cores="results/detect/{slide}.csv",
    output:
        picture="results/detect/{slide}.png",
    log:
        "results/logs/draw_detection/{slide}.log",
    conda:
        PIXEL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=15,
    params:
        job=PIXELS.detection_picture,
    script:
        "../workflow/scripts/draw_detection.py"


rule check_diameter:
    input:
        cores="results/detect/{slide}.csv",
    output:
        verdict="results/detect/{slide}.diameter.txt",
    log:
        "results/logs/check_diameter/{slide}.log",
    conda:
        PIXEL_ENV
    params:
        job=PIXELS.diameter,
    script:
        "../workflow/scripts/check_diameter.py"
