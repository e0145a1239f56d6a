# The tables are checked before any run starts. This target also opens every slide, image and feature file.
rule check:
    input:
        STUDY.demo_files,
    log:
        "results/logs/check.log",
    localrule: True
    conda:
        PIXEL_ENV
    params:
        settings=check_settings,
    script:
        "../workflow/scripts/check.py"
