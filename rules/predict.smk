rule save_model:
    input:
        state="results/survival/{endpoint}/models/{model}/{features}/all.safetensors",
        cohort="results/survival/{endpoint}/cohort.csv",
        bags="results/bags/{features}/.done",
        cores="results/cores.csv",
    output:
        model="results/survival/{endpoint}/final/{model}/{features}.safetensors",
    log:
        "results/logs/save_model/{endpoint}/{model}/{features}.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        job=MODELS.saving,
    script:
        "../workflow/scripts/save_model.py"


if PLAN.saved_header:

    rule apply_model:
        input:
            ancient(IDENTITY.before_models),
            bags=f"results/bags/{PLAN.runs[0].features}/.done",
            cores="results/cores.csv",
        output:
            predictions="results/predict/predictions.csv",
            warnings="results/predict/warnings.txt",
        log:
            "results/logs/apply_model.log",
        conda:
            SURVIVAL_ENV
        resources:
            mem_mb=memory(4000),
            runtime=30,
        params:
            job=MODELS.prediction,
        script:
            "../workflow/scripts/predict.py"

    rule join_outcomes:
        input:
            predictions="results/predict/predictions.csv",
            cores="results/cores.csv",
        output:
            cohort="results/predict/{endpoint}/cohort.csv",
            risks="results/predict/{endpoint}/risks.csv",
            curves="results/predict/{endpoint}/curves.safetensors",
        log:
            "results/logs/join_outcomes/{endpoint}.log",
        localrule: True
        conda:
            SURVIVAL_ENV
        params:
            job=MODELS.validation,
        script:
            "../workflow/scripts/join_outcomes.py"

    use rule gather_covariates as gather_new_characteristics with:
        input:
            cohort="results/predict/{endpoint}/cohort.csv",
        output:
            variables="results/predict/{endpoint}/characteristics.csv",
        log:
            "results/logs/gather_new_characteristics/{endpoint}.log",
        params:
            job=CORES.characteristics,

    use rule evaluate_endpoint as validate_model with:
        input:
            cohort="results/predict/{endpoint}/cohort.csv",
            characteristics="results/predict/{endpoint}/characteristics.csv",
            risks=["results/predict/{endpoint}/risks.csv"],
            curves=["results/predict/{endpoint}/curves.safetensors"],
        output:
            **RESULTS.tables("results/predict/{endpoint}"),
        log:
            "results/logs/evaluate/predict/{endpoint}/tables.log",
        params:
            job=RESULTS.evaluation,
