"""A methods paragraph, and the record of software and weights, from the settings that ran."""

from importlib.metadata import version
from typing import Any

from tmasurv.inputs.bags import ANY, Bag
from tmasurv.inputs.encoders import DESCRIPTORS, FOREIGN
from tmasurv.inputs.scan_files import file_sha256
from tmasurv.jobs.results import ReportJob
from tmasurv.report.tables import Table
from tmasurv.settings import Value

PACKAGES = ("torch", "numpy", "scipy", "pandas", "scikit-learn", "scikit-survival", "lifelines", "matplotlib")


def _listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def _being(column: str, values: list[Value]) -> str:
    return f"{column} being {' or '.join(map(str, values))}"


def _encoding(name: str, entry: dict[str, Any]) -> str:
    if name == FOREIGN:
        return f"Features of width {entry['width']} were supplied as files."
    if name == DESCRIPTORS:
        return (
            f"Foreground descriptors were taken from the last convolution of VGG-16 at {entry['mpp']:g} µm per pixel."
        )
    stain = ", after Macenko stain normalisation of each slide" if entry["stain_reference_sha256"] else ""
    return (
        f"Non-overlapping {entry['size']} px patches at {entry['mpp']:g} µm per pixel, with at least "
        f"{entry['min_tissue']:.0%} tissue, were encoded by {name} ({entry['model']}){stain}."
    )


def _selection(bag: Bag) -> str:
    parts = [
        f"any {column}" if values == ANY else _being(column, list(values)) for column, values in bag.selection.items()
    ]
    return f"the cores with {_listed(parts)}".replace("tissue_type", "tissue type") if parts else "all cores"


def _bags(bags: list[Bag]) -> str:
    if len(bags) == 1:
        return f"Each patient's bag pooled {_selection(bags[0])}."
    each = [f"{bag.name} ({_selection(bag)})" if bag.stated else bag.name for bag in bags]
    kind = "set of cores" if bags[0].stated else "stain"
    return (
        f"Image models were trained apart for each {kind}: {_listed(each)}. All were compared on the same folds, in "
        "the patients who had a core in each."
    )


def _validation(job: ReportJob) -> str:
    cohort, repeats = job.cohort, job.splitting.repeats
    if job.folds == ["test"]:
        return "Models were trained on one part of the patients and tested on the rest."
    design, strata = "stratified by event", ""
    if cohort.fold_column or cohort.fold_groups:
        design = "with given folds" if cohort.fold_column else f"with each {cohort.fold_groups} in one fold"
        strata = f", and pooled tests are stratified by {cohort.fold_groups or 'fold'}"
    repeated = f", repeated {repeats} times" if repeats > 1 else ""
    return (
        f"Models were compared by {len(job.folds)}-fold cross-validation of patients, {design}{repeated}. "
        f"Cross-validated risks are not independent, so tests and intervals on them use a doubled variance{strata}."
    )


def _training(job: ReportJob) -> list[str]:
    models = job.models.values()
    text = [f"The models were: {'; '.join(model.methods for model in models)}."]
    if any(model.is_network for model in models):
        text.append(f"Networks were trained with the {job.preset} preset.")
    cutoffs = ["the training median", *(f"for {model.title}, {model.cutoff}" for model in models if model.cutoff)]
    return [
        *text,
        _validation(job),
        f"All that a model learns, and its cut-off for high risk ({'; '.join(cutoffs)}), came from training patients "
        "alone.",
    ]


def methods(job: ReportJob, encoders: dict[str, dict[str, Any]]) -> str:
    text = [f"The analysis used tmasurv {job.versions['tmasurv']}."]
    if job.slides:
        text.append("Cores were detected on each slide and matched to the TMA map.")
    if encoders:
        text.append(_bags(job.bags))
    text += [_encoding(name, entry) for name, entry in encoders.items()]
    if saved := job.saved_header:
        event = _being(saved["event"]["event"], saved["event"]["event_values"])
        text.append(
            f"A model trained on {saved['patients']} patients ({saved['events']} events: {event}), "
            f"{job.models[saved['model']].methods}, was applied unchanged, with its own cut-off."
        )
    else:
        text += _training(job)
    for name, endpoint in job.cohort.endpoints.items():
        text.append(f"For the endpoint {name}, an event was {_being(endpoint.event, endpoint.event_values)}.")
        if endpoint.trained_on:
            text.append(f"The models evaluated on the endpoint {name} were those trained on {endpoint.trained_on}.")
    if job.cohort.endpoints:
        text.append("Discrimination was measured by Harrell's C, and risk groups were compared by the logrank test.")
        if job.cohort.covariates:
            text.append(f"The covariates were {_listed(job.cohort.covariates)}.")
        if job.cohort.covariates and encoders:
            text.append("An image's added value was tested in a Cox model of its continuous risk and the covariates.")
    return " ".join(text)


def provenance(job: ReportJob, encoders: dict[str, dict[str, Any]]) -> Table:
    rows = (
        job.versions | {"seed": job.splitting.seed, "device": job.device} | {name: version(name) for name in PACKAGES}
    )
    if job.saved_file:
        rows["saved model, SHA-256"] = file_sha256(job.saved_file)
    for name, entry in encoders.items():
        facts = {"weights_sha256": "weights, SHA-256", "licence": "licence", "precision": "precision"}
        rows |= entry.get("software", {}) | {
            f"{name} {word}": entry[key] for key, word in facts.items() if key in entry
        }
    return Table("", [], [[name, str(value)] for name, value in rows.items()])
