"""A methods paragraph, and the record of software and weights, from the settings that ran."""

from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tmasurv.report.tables import Table

PACKAGES = ("torch", "numpy", "scipy", "pandas", "scikit-learn", "scikit-survival", "lifelines", "matplotlib")
MODELS = {
    "amil": "gated-attention multiple instance learning (AMIL) with a Cox loss",
    "amil_cores": "AMIL trained on single cores",
    "max_mil": "multiple instance learning with max pooling",
    "ridge": "ridge Cox regression on mean features",
    "drs": "the digital risk score (Fisher vectors and a linear support vector machine)",
    "cph": "Cox regression on the covariates",
    "rsf": "a random survival forest on the covariates",
    "deepsurv": "DeepSurv on the covariates",
    "combined": "a Cox model of the covariates and the image risk, stacked on inner out-of-fold risks",
}
NETWORKS = {"amil", "amil_cores", "max_mil", "deepsurv"}


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def _event(endpoint: dict[str, Any]) -> str:
    return f"{endpoint['event']} being {' or '.join(map(str, endpoint['event_values']))}"


def _encoding(name: str, entry: dict[str, Any]) -> str:
    if name == "features":
        return f"Features of width {entry['width']} were supplied as files."
    if name == "vgg16":
        return (
            f"Foreground descriptors were taken from the last convolution of VGG-16 at {entry['mpp']:g} µm per pixel."
        )
    stain = ", after Macenko stain normalisation of each slide" if entry["stain_reference_sha256"] else ""
    return (
        f"Non-overlapping {entry['size']} px patches at {entry['mpp']:g} µm per pixel, with at least "
        f"{entry['min_tissue']:.0%} tissue, were encoded by {name} ({entry['model']}){stain}."
    )


def _validation(config: dict[str, Any], folds: list[str]) -> str:
    cohort = config["cohort"]
    if folds == ["test"]:
        return "Models were trained on one part of the patients and tested on the rest."
    design, strata = "stratified by event", ""
    if cohort["fold_column"] or cohort["fold_groups"]:
        design = "with given folds" if cohort["fold_column"] else f"with each {cohort['fold_groups']} in one fold"
        strata = f", and pooled tests are stratified by {cohort['fold_groups'] or 'fold'}"
    repeats = f", repeated {config['repeats']} times" if config["repeats"] > 1 else ""
    return (
        f"Models were compared by {len(folds)}-fold cross-validation of patients, {design}{repeats}. Cross-validated "
        f"risks are not independent, so tests and intervals on them use a doubled variance{strata}."
    )


def methods(settings: dict[str, Any], encoders: dict[str, dict[str, Any]]) -> str:
    config, saved, models = settings["config"], settings["saved"], settings["models"]
    text = [f"The analysis used tmasurv {settings['version']}."]
    if settings["slides"]:
        text += ["Cores were detected on each slide and matched to the TMA map, and each patient's cores were pooled."]
    text += [_encoding(name, entry) for name, entry in encoders.items()]
    if saved:
        trained = f"{saved['patients']} patients ({saved['events']} events: {_event(saved['event'])})"
        text += [
            f"A model trained on {trained}, {MODELS[saved['model']]}, was applied unchanged, with its own cut-off."
        ]
    else:
        text += [f"The models were: {'; '.join(MODELS[name] for name in models)}."]
        text += [f"Networks were trained with the {config['training']['preset']} preset."] * bool(
            NETWORKS & set(models)
        )
        text += [_validation(config, settings["folds"])]
        cutoff = "the training median" + ("; for the digital risk score, a margin of zero" if "drs" in models else "")
        text += [
            f"All that a model learns, and its cut-off for high risk ({cutoff}), came from training patients alone."
        ]
    for name, endpoint in config["cohort"]["endpoints"].items():
        text += [f"For the endpoint {name}, an event was {_event(endpoint)}."]
        if endpoint["trained_on"]:
            text += [f"The models evaluated on the endpoint {name} were those trained on {endpoint['trained_on']}."]
    if config["cohort"]["endpoints"]:
        text += ["Discrimination was measured by Harrell's C, and risk groups were compared by the logrank test."]
        if covariates := config["cohort"]["covariates"]:
            text += [f"The covariates were {_listed(covariates)}."]
            text += [
                "An image's added value was tested in a Cox model of its continuous risk and the covariates."
            ] * bool(encoders)
    return " ".join(text)


def provenance(settings: dict[str, Any], encoders: dict[str, dict[str, Any]]) -> Table:
    rows = {"tmasurv": settings["version"], "seed": settings["config"]["seed"], "device": settings["device"]}
    rows |= {"snakemake": settings["snakemake"]} | {name: version(name) for name in PACKAGES}
    if settings["saved"]:
        rows["saved model, SHA-256"] = sha256(Path(settings["config"]["predict"]["model"]).read_bytes()).hexdigest()
    for name, entry in encoders.items():
        facts = {"weights_sha256": "weights, SHA-256", "licence": "licence", "precision": "precision"}
        rows |= entry.get("software", {}) | {
            f"{name} {word}": entry[key] for key, word in facts.items() if key in entry
        }
    return Table("", [], [[name, str(value)] for name, value in rows.items()])
