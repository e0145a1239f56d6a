"""The tests and intervals of a model's risks. Each allows for cross-validation and for its repeats."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from tmasurv.stats.concordance import Concordance, concordance_within, standard_error
from tmasurv.stats.cox import CoxFit, RiskSets, fit_cox
from tmasurv.stats.estimate import Estimate, notes, over_repeats
from tmasurv.stats.scored import Scored

EVENTS_PER_TERM = 5
FEW_EVENTS = 10
FEW_PAIRS = 20
NO_PAIRS = "No C-index: no two patients can be compared, for lack of events."
REVERSED = "Reversed: patients with higher risks did better, so this is no evidence for the model."


def logrank(time: np.ndarray, event: np.ndarray, high: np.ndarray, strata: np.ndarray | None = None) -> Estimate:
    """Observed less expected events in the high group, with its standard error. Their ratio squared is chi-square."""
    if high.all() or not high.any():
        return Estimate(note="No comparison of risk groups: all patients are in one.")
    sets = RiskSets(time, event, strata)
    high = high[sets.order]
    start = sets.starts[sets.stratum[sets.events]]
    running = np.append(0, np.cumsum(high))
    at_risk = sets.last + 1 - start
    share = (running[sets.last + 1] - running[start]) / at_risk
    tied = np.bincount(sets.tied)[sets.tied]
    variance = (share * (1 - share) * (at_risk - tied) / np.maximum(at_risk - 1, 1)).sum()
    if variance == 0:
        return Estimate(note="No comparison of risk groups: no event while both were at risk.")
    few = f"Only {event.sum()} events, so the test is rough." if event.sum() < FEW_EVENTS else ""
    return Estimate((high[sets.events] - share).sum(), np.sqrt(variance), few)


def _with_direction(estimate: Estimate) -> Estimate:
    return replace(estimate, note=notes(REVERSED, estimate.note)) if estimate.value < 0 else estimate


def direction(estimate: Estimate) -> str | None:
    return None if np.isnan(estimate.value) else "reversed" if estimate.value < 0 else "expected"


def group_logrank(scored: Scored) -> Estimate:
    each = [logrank(scored.time, scored.event, scored.high[r], scored.strata(r)) for r in scored.repeats]
    return _with_direction(over_repeats(each, scored.inflation))


def coefficient(fit: CoxFit, column: int, events: int) -> Estimate:
    """A log hazard ratio, unless the fit cannot give it."""
    if events <= len(fit.coef):
        return Estimate(note=f"Hazard ratio not estimable: {events} events for {len(fit.coef)} terms.")
    if not fit.estimable[column]:
        return Estimate(note="Hazard ratio not estimable: the term is constant, repeats others, or separates events.")
    few = events < EVENTS_PER_TERM * len(fit.coef)
    note = f"Only {events} events for {len(fit.coef)} terms, so the ratio is rough." if few else ""
    return Estimate(fit.coef[column], np.sqrt(fit.covariance[column, column]), note, rough=few)


def hazard_ratio(scored: Scored, values: np.ndarray, covariates: np.ndarray | None = None) -> Estimate:
    """The log hazard ratio of `values`, which is `scored.score` or `scored.high`, adjusted for `covariates`."""
    each = []
    for r in scored.repeats:
        x = values[r][:, None] if covariates is None else np.column_stack([values[r], covariates])
        fit = fit_cox(x, scored.time, scored.event, scored.strata(r))
        each.append(coefficient(fit, 0, int(scored.event.sum())))
    return _with_direction(over_repeats(each, scored.inflation))


def concordances(scored: Scored, values: np.ndarray, weight: np.ndarray | None = None) -> list[Concordance]:
    """For each repeat, the mean of the folds' C. Patients of different folds are never compared."""
    each = [
        concordance_within(scored.time, scored.event, values[r].astype(float), scored.fold[r], weight)
        for r in scored.repeats
    ]
    return [replace(c, group=scored.group) for c in each]


def mean_c(repeats: list[Concordance], inflation: float) -> Estimate:
    estimate = over_repeats([Estimate(c.value, standard_error(c.influence, c.group)) for c in repeats], inflation)
    if np.isnan(estimate.value):
        return Estimate(note=NO_PAIRS)
    if np.isnan(estimate.standard_error):
        return replace(estimate, note="No interval for C: all pairs are tied, or all are ranked alike.")
    return estimate


def c_difference(first: list[Concordance], second: list[Concordance], inflation: float) -> Estimate:
    """The first C less the second, paired by patient."""
    each = [
        Estimate(a.value - b.value, standard_error(a.influence - b.influence, a.group))
        for a, b in zip(first, second, strict=True)
    ]
    estimate = over_repeats(each, inflation)
    if np.isnan(estimate.value):
        return Estimate(note=NO_PAIRS)
    return (
        replace(estimate, note="No interval: the two rank patients alike.")
        if np.isnan(estimate.standard_error)
        else estimate
    )


def batch_gap(scored: Scored, batch: np.ndarray) -> tuple[Estimate, Estimate, float]:
    """C among patients who share a batch, how far it lies below the overall C, and the one-sided p of that gap."""
    codes = np.unique(batch, return_inverse=True)[1]
    insides, gaps = [], []
    for r, overall in enumerate(concordances(scored, scored.risk)):
        cells = np.unique(scored.fold[r] * len(codes) + codes, return_inverse=True)[1]
        inside = concordance_within(scored.time, scored.event, scored.risk[r], cells, pool_pairs=True)
        if inside.pairs < FEW_PAIRS:
            none = Estimate(note="Too few comparable patients share a batch and a fold.")
            return none, none, np.nan
        insides.append(inside)
        if inside.pairs == overall.pairs:
            gaps.append(Estimate(note="No gap to test: patients are already compared only within a batch."))
            continue
        # Squared influences count each pair's own variance twice, which matters when few patients share a cell.
        own = overall.value * (1 - overall.value) * (1 / inside.pairs - 1 / overall.pairs)
        variance = max(((overall.influence - inside.influence) ** 2).sum() - own, own)
        # What cross-validation adds within batches is in both C and cancels. What it adds between them does not.
        between = np.mean((np.bincount(codes, scored.score[r]) / np.bincount(codes))[codes] ** 2)
        variance += (scored.inflation - 1) * between * (overall.influence**2).sum()
        gaps.append(Estimate(overall.value - inside.value, np.sqrt(variance)))
    gap = over_repeats(gaps, 1.0)
    return mean_c(insides, scored.inflation), gap, float(ndtr(-gap.value / gap.standard_error))
