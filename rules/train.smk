# A job for each network and fold, and one for each baseline. The split `all` trains on every patient.


include: "train_settings.smk"


rule train:
    input:
        unpack(training_inputs),
    output:
        risks=["results/survival/{endpoint}/models/{model}/{encoder}/{split}.csv"],
        states=["results/survival/{endpoint}/models/{model}/{encoder}/{split}.safetensors"],
    log:
        "results/logs/train/{endpoint}/{model}/{encoder}/{split}.log",
    wildcard_constraints:
        model=IMAGE_MODELS,
        split="|".join(map(re.escape, [ALL, *TEST_PATIENTS])),
    conda:
        SURVIVAL_ENV
    resources:
        mem_mb=memory(4000),
        runtime=60,
        gpu=training_gpus,
    params:
        settings=training_settings,
    script:
        "../workflow/scripts/train.py"


use rule train as fit_baseline_on_all with:
    output:
        risks=["results/survival/{endpoint}/models/{model}/{encoder}/{split}.csv"],
    wildcard_constraints:
        model=OTHER_BASELINES,
        split=ALL,


if SPLITS:

    use rule train as fit_baseline with:
        output:
            risks=each_split("csv"),
        log:
            "results/logs/train/{endpoint}/{model}/{encoder}.log",
        wildcard_constraints:
            model=OTHER_BASELINES,

    use rule train as fit_image_baseline with:
        output:
            risks=each_split("csv"),
            states=each_split("safetensors"),
        log:
            "results/logs/train/{endpoint}/{model}/{encoder}.log",
        wildcard_constraints:
            model=IMAGE_BASELINES,

    ruleorder: fit_image_baseline > train
