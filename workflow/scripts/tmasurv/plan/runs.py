"""Which models are trained on which features."""

from collections.abc import Sequence

from tmasurv.errors import InputError, Problems
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.clinical import horizon
from tmasurv.inputs.encoders import CLINICAL, FOREIGN, RESERVED, encoder_entry
from tmasurv.jobs.results import ModelRun
from tmasurv.settings import FitSettings, Settings
from tmasurv.training import registry

USUAL_MAIN_MODEL = "amil"
USUAL_CLINICAL_MODEL = "cph"


def features_name(bags: Sequence[Bag], bag: Bag, encoder: str) -> str:
    """What paths call one bag's features. No encoder's name has a dash."""
    return encoder if len(bags) == 1 else f"{bag.folder}-{encoder}"


def encoder_of(features: str) -> str:
    return features.rpartition("-")[2]


def model_names(settings: Settings) -> list[str]:
    """A model that needs an image model's risk brings that model with it."""
    cohort = settings.cohort
    names: list[str] = []
    for name in settings.models or registry.default_models(cohort.has_tissue, bool(cohort.covariates)):
        if registry.spec(name).needs == "both" and settings.combined_image_model not in (settings.models or names):
            names.append(settings.combined_image_model)
        names.append(name)
    return list(dict.fromkeys(names))


def _check_inputs(settings: Settings, names: list[str]) -> None:
    problems, has_pixels = Problems(), settings.tissue.kind in ("slides", "cores")
    for name in settings.encoders if has_pixels else ():
        with problems.noting():
            if name in RESERVED:
                raise InputError(f"Config: `{name}` cannot be listed in `encoders`: results use that name otherwise.")
            encoder_entry(name, settings.encoder_entries, settings.patches)
    for model in map(registry.spec, names):
        if model.needs != "image" and not settings.cohort.covariates:
            problems.add(f"Config: the model `{model.name}` needs `cohort.covariates`.")
        if model.encoder and not has_pixels:
            problems.add(f"Config: the model `{model.name}` needs `cohort.slides` or `cohort.cores`.")
        elif model.needs != "clinical" and not settings.cohort.has_tissue:
            problems.add(
                f"Config: the model `{model.name}` needs `cohort.slides`, `cohort.cores` or `cohort.features`."
            )
    if not names:
        problems.add("Config: there is nothing to model. Give `cohort.covariates`, or slides, cores or features.")
    problems.raise_any()


def plan_runs(settings: Settings, bags: Sequence[Bag]) -> list[ModelRun]:
    names = model_names(settings)
    _check_inputs(settings, names)
    encoders = [FOREIGN] if settings.tissue.kind == "features" else settings.encoders
    runs = []
    for model in map(registry.spec, names):
        if model.needs == "clinical":
            runs.append(ModelRun(model.name, CLINICAL, "", CLINICAL, uses_covariates=True))
            continue
        own_encoder = model.encoder if model.needs == "image" else registry.spec(settings.combined_image_model).encoder
        for bag in bags:
            for encoder in [own_encoder] if own_encoder else encoders:
                features = features_name(bags, bag, encoder)
                runs.append(ModelRun(model.name, encoder, bag.name, features, uses_covariates=model.needs == "both"))
    return runs if settings.cohort.endpoints else []


def main_model(settings: Settings, runs: list[ModelRun]) -> str | None:
    """The image model that gets heatmaps and is saved."""
    image_models = [run.model for run in runs if not run.uses_covariates]
    if not runs or not (settings.main_model or image_models):
        return None
    main = settings.main_model or (USUAL_MAIN_MODEL if USUAL_MAIN_MODEL in image_models else image_models[0])
    if main not in image_models:
        raise InputError(f"Config: `main_model` is `{main}`, which is not among `models`.")
    return main


def fit_settings(settings: Settings, model: str, endpoint: str, device: str) -> FitSettings:
    """Only what the model reads, so that no other setting trains it again."""
    study = FitSettings(
        seed=settings.splitting.seed,
        preset=settings.training_preset,
        device=device,
        horizon=horizon(settings.cohort.endpoints[endpoint]),
        drs=settings.drs,
    )
    return FitSettings(study.seed, **{name: getattr(study, name) for name in registry.spec(model).reads})
