"""The digital risk score of Turkki et al. 2019: descriptors, PCA, Fisher vector, PCA, linear SVM."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tmasurv.errors import InputError
from tmasurv.inputs.encoders import DESCRIPTORS
from tmasurv.inputs.splits import INNER_FOLDS
from tmasurv.settings import FitSettings
from tmasurv.stats.concordance import c_index
from tmasurv.training.fisher import Mixture, fisher_vector, fit_mixture
from tmasurv.training.folds import inner_folds
from tmasurv.training.horizon_classes import horizon_classes, require_both_classes
from tmasurv.training.interface import Patients
from tmasurv.training.spec import ModelSpec

COSTS = (0.01, 0.1, 1.0, 10.0)  # the SVM's C, on vectors with a total variance of 1; the paper gives none
PCA_PATIENTS, PCA_DESCRIPTORS = 100, 50_000  # of each class; ample for the leading axes of 512


def _cores(patients: Patients) -> list[list[slice]]:
    """Each patient's cores, as rows of the descriptors. Those with too little foreground have none."""
    assert patients.bags is not None
    rows: dict[str, list[slice]] = {patient: [] for patient in patients.ids}
    for patient, start, stop in patients.bags.cores[["patient", "start", "stop"]].to_numpy():
        if stop > start and patient in rows:
            rows[patient].append(slice(start, stop))
    return list(rows.values())


def _project(descriptors: Any, cores: list[slice], centre: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return np.vstack([descriptors[rows] @ axes - centre @ axes for rows in cores]).astype(np.float16)


def _draw(descriptors: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return descriptors[rng.permutation(len(descriptors))[:count]]


def _balanced(parts: list[np.ndarray], high: np.ndarray, total: int, rng: np.random.Generator) -> np.ndarray:
    """As many descriptors from one class as from the other, in random order."""
    sizes = np.array([len(part) for part in parts])
    of_class = np.where(high, sizes[high].sum(), sizes[~high].sum())
    counts = np.ceil(sizes / of_class * min(total // 2, of_class.min())).astype(int)
    return _draw(np.vstack([_draw(part, count, rng) for part, count in zip(parts, counts, strict=True)]), total, rng)


def _fit_svms(vectors: np.ndarray, high: np.ndarray, weight: np.ndarray, width: int) -> np.ndarray:
    """(costs, length + 1): PCA and SVM folded into one direction, then the intercept."""
    from sklearn.decomposition import PCA
    from sklearn.svm import LinearSVC

    pca = PCA(min(width, len(vectors) - 1, vectors.shape[1]), svd_solver="full").fit(vectors)
    axes = pca.components_.T / np.sqrt(pca.explained_variance_.sum())
    # Both classes weigh the same, or in a cohort with few deaths every margin would be negative.
    weight = weight * len(high) / 2 / np.where(high, weight[high].sum(), weight[~high].sum())
    svms = [LinearSVC(C=cost, dual=False).fit((vectors - pca.mean_) @ axes, high, weight) for cost in COSTS]
    directions = np.array([axes @ svm.coef_[0] for svm in svms])
    return np.column_stack([directions, [svm.intercept_[0] for svm in svms] - directions @ pca.mean_])


def _margins(vectors: np.ndarray, planes: np.ndarray) -> np.ndarray:
    return vectors @ planes[..., :-1].T + planes[..., -1]


@dataclass(frozen=True)
class Drs:
    centre: np.ndarray
    axes: np.ndarray
    mixture: Mixture
    plane: np.ndarray
    inner_risk: np.ndarray
    cutoff: float = 0.0
    # The training patients' vectors, by their first row in `trained_on`: making them is most of the cost.
    known: dict[int, np.ndarray] = field(default_factory=dict)
    trained_on: Any = None

    def _margin(self, descriptors: Any, cores: list[slice]) -> float:
        if not cores:
            return self.cutoff
        vector = self.known.get(cores[0].start) if descriptors is self.trained_on else None
        if vector is None:
            vector = fisher_vector(_project(descriptors, cores, self.centre, self.axes), self.mixture)
        return float(_margins(vector, self.plane))

    def risk(self, patients: Patients) -> np.ndarray:
        """A patient with no core large enough stays in the comparison, with a risk that says nothing."""
        assert patients.bags is not None
        return np.array([self._margin(patients.bags.features, cores) for cores in _cores(patients)])

    def patch_scores(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        raise TypeError("a Fisher vector is no sum over patches, so its spec asks for no heatmaps")

    def state(self) -> dict[str, np.ndarray]:
        return vars(self.mixture) | {name: getattr(self, name) for name in ("centre", "axes", "plane", "inner_risk")}


def load(state: dict[str, np.ndarray]) -> Drs:
    mixture = Mixture(state["weights"], state["means"], state["variances"])
    return Drs(state["centre"], state["axes"], mixture, state["plane"], state["inner_risk"])


def _fit_projection(descriptors: Any, cores: list[list[slice]], high: np.ndarray, width: int, seed: int) -> Any:
    from sklearn.decomposition import PCA

    rng, parts = np.random.default_rng(seed), []
    for members in (np.flatnonzero(high), np.flatnonzero(~high)):
        chosen = _draw(members, PCA_PATIENTS, rng)
        for patient in chosen:
            core = cores[patient][rng.integers(len(cores[patient]))]
            parts.append(_draw(descriptors[core], PCA_DESCRIPTORS // len(chosen), rng))
    return PCA(width, svd_solver="covariance_eigh").fit(np.vstack(parts).astype(np.float32))


def check(time: np.ndarray, event: np.ndarray, settings: FitSettings) -> None:
    assert settings.horizon is not None
    require_both_classes(time, event, settings.horizon)


def fit(train: Patients, settings: FitSettings) -> Drs:
    assert train.bags is not None and settings.drs is not None and settings.horizon is not None
    sizes, seed, descriptors = settings.drs, settings.seed, train.bags.features
    usable = np.array([bool(cores) for cores in _cores(train)])
    if usable.mean() < 0.5:
        raise InputError("Most patients have no core with enough foreground. Check `mpp` and `drs.min_tissue_mm2`.")
    cores, time, event = _cores(train.subset(usable)), train.time[usable], train.event[usable]
    high, weight = horizon_classes(time, event, settings.horizon)

    pca = _fit_projection(descriptors, cores, high, sizes.descriptor_width, seed)
    centre, axes = pca.mean_, np.ascontiguousarray(pca.components_.T)
    projected = [_project(descriptors, own, centre, axes) for own in cores]
    sample = _balanced(projected, high, sizes.samples, np.random.default_rng(seed))
    mixture = fit_mixture(sample, sizes.components, seed)
    vectors = np.array([fisher_vector(own, mixture) for own in projected])

    folds, held_out = inner_folds(time, high, seed), np.empty((len(time), len(COSTS)))
    for out in (folds == fold for fold in range(INNER_FOLDS)):
        held_out[out] = _margins(vectors[out], _fit_svms(vectors[~out], high[~out], weight[~out], sizes.vector_width))
    best = int(np.argmax([c_index(time, event, margins) for margins in held_out.T]))
    inner_risk = np.zeros(len(train))
    inner_risk[usable] = held_out[:, best]
    plane = _fit_svms(vectors, high, weight, sizes.vector_width)[best]
    known = {own[0].start: vector for own, vector in zip(cores, vectors, strict=True)}
    return Drs(centre, axes, mixture, plane, inner_risk, known=known, trained_on=descriptors)


SPEC = ModelSpec(
    name="drs",
    title="Digital risk score",
    methods="the digital risk score (Fisher vectors and a linear support vector machine)",
    needs="image",
    fit=fit,
    load=load,
    reads=("drs", "horizon"),
    cutoff="a margin of zero",
    per_fold=True,
    encoder=DESCRIPTORS,
    has_heatmaps=False,
    default=False,
    check=check,
)
