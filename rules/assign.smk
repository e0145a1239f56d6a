rule assign_cores:
    input:
        cores="results/detect/{slide}.csv",
        map=PIXELS.demo_map,
    output:
        table="results/assign/{slide}.csv",
        picture="results/assign/{slide}.png",
        grid="results/assign/{slide}.qptma",
        annotations="results/assign/{slide}.geojson",
    log:
        # A slide that stops loses its outputs, but keeps these.
        message="results/logs/assign_cores/{slide}.log",
        candidates="results/logs/assign_cores/{slide}.candidates.png",
        grid="results/logs/assign_cores/{slide}.unconfirmed.qptma",
    conda:
        PIXEL_ENV
    resources:
        mem_mb=memory(2000),
        runtime=15,
    params:
        job=PIXELS.assignment,
    script:
        "../workflow/scripts/assign_cores.py"
