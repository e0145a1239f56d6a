SAVED = STUDY.saved_model
SAVED_FILE = config["predict"]["model"]
SAVED_CODE = [
    *(f"predict.{name}" for name in ("saved", "header", "drift")),
    *("models.registry", "models.interface", "stats.curves", "stats.cox", "strips.bags", "drs.store"),
]
TRAINED_ENDPOINTS = [name for name, endpoint in config["cohort"]["endpoints"].items() if not endpoint["trained_on"]]

TARGETS["final"] += [
    f"results/survival/{endpoint}/final/{model}/{encoder}.safetensors"
    for endpoint in TRAINED_ENDPOINTS
    for model, encoder in STUDY.main_runs
]
if SAVED:
    TARGETS["predict"] += ["results/predict/predictions.csv"]
    TARGETS["predict"] += [path for name in ENDPOINTS for path in evaluation_targets(f"results/predict/{name}")]
    TARGETS["predict"] += ["results/exclusions.csv"] if ENDPOINTS else []
    TARGETS["evaluate"] = list(TARGETS["predict"])


def model_code(name):
    return [*TRAINING_CODE, MODELS[name].module, *MODELS[name].uses]


def saving_settings(wildcards):
    endpoint = config["cohort"]["endpoints"][wildcards.endpoint]
    header = {**wildcards, "time_unit": endpoint["time_unit"], "horizon": horizon(endpoint)}
    header["event"] = {key: endpoint[key] for key in ("event", "event_values")}
    header |= {"way_in": WAY_IN, "stated": sorted(config["encoder_entries"].get(wildcards.encoder, {}))}
    return tracked("save_model", [*SAVED_CODE, "cohort.stored"], header=header)


def prediction_settings(wildcards):
    code = [*SAVED_CODE, "predict.apply", *model_code(SAVED["model"])]
    return tracked("predict", code, [SAVED_FILE], way_in=WAY_IN, endpoints=ENDPOINTS, **config["predict"])


def validation_settings(wildcards):
    cohort = for_cohort(config, wildcards.endpoint)["cohort"]
    code = [*SAVED_CODE, *COHORT_CODE, "predict.validation"]
    return tracked("join_outcomes", code, [*CLINICAL, SAVED_FILE], cohort=cohort, model=SAVED_FILE)


def external_settings(wildcards):
    return evaluation_settings(wildcards, runs=[(SAVED["model"], SAVED["encoder"])], splits=[[1, "test"]])


def prediction_targets(wildcards):
    with stopping_on_mistakes():
        if not SAVED:
            raise InputError("`predict` needs a saved model. Set `predict.model` in the config.")
    return [*TARGETS["predict"], *TARGETS["report"]]
