# One job makes an endpoint's tables. Two draw its figures from them, so that a figure setting only redraws.


rule evaluate_endpoint:
    input:
        cohort="results/survival/{endpoint}/cohort.csv",
        characteristics="results/survival/{endpoint}/characteristics.csv",
        risks=RESULTS.risks,
    output:
        **RESULTS.tables("results/survival/{endpoint}"),
    log:
        "results/logs/evaluate/survival/{endpoint}/tables.log",
    conda:
        SURVIVAL_ENV
    resources:
        mem_mb=memory(1500),
        runtime=15,
    params:
        job=RESULTS.evaluation,
    script:
        "../workflow/scripts/evaluate.py"


rule draw_results:
    input:
        **RESULTS.tables(
            "results/{study}/{endpoint}",
            ["summary", "folds", "kaplan_meier", "at_risk", "accuracy", "calibration", "auc"],
        ),
    output:
        c_index=report(
            "results/{study}/{endpoint}/c_index.png",
            caption=str(CAPTIONS / "c_index.rst"),
            category="{study}",
            labels={"endpoint": "{endpoint}", "figure": "C-index"},
        ),
        c_index_pdf="results/{study}/{endpoint}/c_index.pdf",
        kaplan_meier=report(
            "results/{study}/{endpoint}/kaplan_meier.png",
            caption=str(CAPTIONS / "kaplan_meier.rst"),
            category="{study}",
            labels={"endpoint": "{endpoint}", "figure": "Kaplan-Meier curves"},
        ),
        kaplan_meier_pdf="results/{study}/{endpoint}/kaplan_meier.pdf",
        calibration=report(
            "results/{study}/{endpoint}/calibration.png",
            caption=str(CAPTIONS / "calibration.rst"),
            category="{study}",
            labels={"endpoint": "{endpoint}", "figure": "Calibration"},
        ),
        calibration_pdf="results/{study}/{endpoint}/calibration.pdf",
        auc=report(
            "results/{study}/{endpoint}/auc.png",
            caption=str(CAPTIONS / "auc.rst"),
            category="{study}",
            labels={"endpoint": "{endpoint}", "figure": "AUC over time"},
        ),
        auc_pdf="results/{study}/{endpoint}/auc.pdf",
    log:
        "results/logs/evaluate/{study}/{endpoint}/results.log",
    wildcard_constraints:
        study="survival|predict",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        job=RESULTS.main_figures,
    script:
        "../workflow/scripts/draw_results.py"


rule draw_analyses:
    input:
        **RESULTS.tables(
            "results/{study}/{endpoint}", ["table2", "subgroups", "readers_survival", "kaplan_meier", "at_risk"]
        ),
    output:
        **RESULTS.figure_folders("results/{study}/{endpoint}"),
    log:
        "results/logs/evaluate/{study}/{endpoint}/analyses.log",
    wildcard_constraints:
        study="survival|predict",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        job=RESULTS.analysis_figures,
    script:
        "../workflow/scripts/draw_analyses.py"
