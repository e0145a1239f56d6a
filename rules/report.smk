include: "report_settings.smk"


rule write_report:
    input:
        REPORT_INPUTS,
    output:
        page="results/report.html",
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        settings=report_settings,
    script:
        "../workflow/scripts/write_report.py"
