include: "detect_settings.smk"


rule detect_cores:
    input:
        slide=drawn_slide,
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
        settings=detect_settings,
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
        settings=detection_picture_settings,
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
        settings=diameter_settings,
    script:
        "../workflow/scripts/check_diameter.py"
