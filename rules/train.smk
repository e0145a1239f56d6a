# A job for each network and fold, and one for each baseline. The split `all` trains on every patient.


rule train:
    input:
        ancient(IDENTITY.before_models),  # it must pass, but a new check trains nothing again
        unpack(MODELS.training_inputs),
    output:
        risks=["results/survival/{endpoint}/models/{model}/{features}/{split}.csv"],
        states=["results/survival/{endpoint}/models/{model}/{features}/{split}.safetensors"],
    log:
        "results/logs/train/{endpoint}/{model}/{features}/{split}.log",
    wildcard_constraints:
        model=MODELS.image_models,
        split=MODELS.split_names,
    conda:
        SURVIVAL_ENV
    resources:
        mem_mb=memory(4000),
        runtime=60,
        gpu=MODELS.training_gpus,
    params:
        job=MODELS.training,
    script:
        "../workflow/scripts/train.py"


use rule train as fit_baseline_on_all with:
    output:
        risks=["results/survival/{endpoint}/models/{model}/{features}/{split}.csv"],
    wildcard_constraints:
        model=MODELS.other_baselines,
        split="all",


if PLAN.splits:

    use rule train as fit_baseline with:
        output:
            risks=MODELS.each_split("csv"),
        log:
            "results/logs/train/{endpoint}/{model}/{features}.log",
        wildcard_constraints:
            model=MODELS.other_baselines,

    use rule train as fit_image_baseline with:
        output:
            risks=MODELS.each_split("csv"),
            states=MODELS.each_split("safetensors"),
        log:
            "results/logs/train/{endpoint}/{model}/{features}.log",
        wildcard_constraints:
            model=MODELS.image_baselines,

    ruleorder: fit_image_baseline > train
