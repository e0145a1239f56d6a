# One job makes an endpoint's tables. Two draw its figures from them, so that a figure setting only redraws.


include: "evaluate_settings.smk"


rule evaluate_endpoint:
    input:
        cohort="results/survival/{endpoint}/cohort.csv",
        characteristics="results/survival/{endpoint}/characteristics.csv",
        risks=risks_of_endpoint,
    output:
        **evaluation_tables("results/survival/{endpoint}"),
    log:
        "results/logs/evaluate/survival/{endpoint}/tables.log",
    conda:
        SURVIVAL_ENV
    resources:
        mem_mb=memory(1500),
        runtime=15,
    params:
        settings=evaluation_settings,
    script:
        "../workflow/scripts/evaluate.py"


rule draw_results:
    input:
        **evaluation_tables(
            EVALUATED, ["summary", "folds", "kaplan_meier", "at_risk", "accuracy", "calibration", "auc"]
        ),
    output:
        **main_figures(),
    log:
        "results/logs/evaluate/{study}/{endpoint}/results.log",
    wildcard_constraints:
        study="survival|predict",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        settings=figure_settings("draw_results", "c_index", "calibration", "auc"),
    script:
        "../workflow/scripts/draw_results.py"


rule draw_analyses:
    input:
        **evaluation_tables(EVALUATED, ["table2", "subgroups", "readers_survival", "kaplan_meier", "at_risk"]),
    output:
        **{name: directory(f"{EVALUATED}/{name}") for name in FIGURE_FOLDERS},
    log:
        "results/logs/evaluate/{study}/{endpoint}/analyses.log",
    wildcard_constraints:
        study="survival|predict",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        settings=figure_settings("draw_analyses", "analyses", "forest"),
    script:
        "../workflow/scripts/draw_analyses.py"
