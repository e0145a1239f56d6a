# The tables are checked before any run starts. This target also opens every slide, image and feature file.
rule check:
    input:
        PLAN.demo_files,
    log:
        "results/logs/check.log",
    localrule: True
    conda:
        PIXEL_ENV
    params:
        job=LAUNCHER.check,
    script:
        "../workflow/scripts/check.py"
