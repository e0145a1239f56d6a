"""A random survival forest on the covariates, by scikit-survival."""

import numpy as np

from tmasurv.settings import FitSettings
from tmasurv.training.covariates import learn_coding
from tmasurv.training.folds import median_cutoff, require_events
from tmasurv.training.interface import FittedModel, Patients
from tmasurv.training.spec import ModelSpec

TREES = 200
LEAF = 15  # patients; small cohorts get smaller leaves, so that their trees can still split
TIMES = 100  # a split's cost grows with the number of distinct times


def fit(train: Patients, settings: FitSettings) -> FittedModel:
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    require_events(train.event)
    coding = learn_coding(train.covariates)
    x = coding.apply(train.covariates)
    if not x.shape[1]:
        return FittedModel(lambda patients: np.zeros(len(patients)), 0.0, np.zeros(len(train)))
    grid = np.quantile(train.time, np.linspace(0, 1, TIMES), method="nearest")
    forest = RandomSurvivalForest(
        TREES,
        min_samples_leaf=int(np.clip(len(train) // 12, 3, LEAF)),
        oob_score=True,
        low_memory=True,
        random_state=settings.seed,
    )
    forest.fit(x, Surv.from_arrays(train.event.astype(bool), np.searchsorted(grid, train.time) + 1.0))

    # The forest predicts a summed cumulative hazard. Its logarithm is on the scale of the other models' risks.
    def log_ratio(hazard: np.ndarray) -> np.ndarray:
        return np.log(hazard / forest.oob_prediction_.mean() + 0.01)

    inner_risk = log_ratio(forest.oob_prediction_)  # from the trees that did not draw the patient
    return FittedModel(
        lambda patients: log_ratio(forest.predict(coding.apply(patients.covariates))),
        median_cutoff(log_ratio(forest.predict(x))),
        inner_risk,
    )


SPEC = ModelSpec(
    name="rsf",
    title="Clinical RSF",
    methods="a random survival forest on the covariates",
    needs="clinical",
    fit=fit,
)
