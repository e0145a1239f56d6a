rule write_report:
    input:
        RESULTS.report_inputs,
    output:
        page="results/report.html",
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        job=RESULTS.report,
    script:
        "../workflow/scripts/write_report.py"
