include: "predict_settings.smk"


rule save_model:
    input:
        state="results/survival/{endpoint}/models/{model}/{encoder}/all.safetensors",
        cohort="results/survival/{endpoint}/cohort.csv",
        bags="results/bags/{encoder}",
        cores="results/cores.csv",
    output:
        model="results/survival/{endpoint}/final/{model}/{encoder}.safetensors",
    log:
        "results/logs/save_model/{endpoint}/{model}/{encoder}.log",
    localrule: True
    conda:
        SURVIVAL_ENV
    params:
        settings=saving_settings,
    script:
        "../workflow/scripts/save_model.py"


if SAVED:

    rule apply_model:
        input:
            bags=f"results/bags/{SAVED['bags']}",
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
            settings=prediction_settings,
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
            settings=validation_settings,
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
            settings=characteristic_settings,

    use rule evaluate_endpoint as validate_model with:
        input:
            cohort="results/predict/{endpoint}/cohort.csv",
            characteristics="results/predict/{endpoint}/characteristics.csv",
            risks=["results/predict/{endpoint}/risks.csv"],
            curves=["results/predict/{endpoint}/curves.safetensors"],
        output:
            **evaluation_tables("results/predict/{endpoint}"),
        log:
            "results/logs/evaluate/predict/{endpoint}/tables.log",
        params:
            settings=external_settings,
