"""A saved model's risks, groups and survival probabilities for new patients."""

from typing import Any

import numpy as np
import pandas as pd

from tmasurv.bags.stored import Bags
from tmasurv.cohort.risks import risk_groups
from tmasurv.cores.table import usable_cores
from tmasurv.errors import InputError
from tmasurv.inputs.attributes import stain_key
from tmasurv.inputs.bags import Bag
from tmasurv.inputs.reader import name_key
from tmasurv.inputs.values import quoted
from tmasurv.predict.drift import mean_features, measure_drift
from tmasurv.predict.header import require_same_encoder
from tmasurv.predict.saved import SavedModel, fingerprints
from tmasurv.stats.curves import survival_at
from tmasurv.training.interface import Patients


def apply_model(
    saved: SavedModel, bags: Bags, encoder: dict[str, Any], cores: pd.DataFrame, times: list[float]
) -> tuple[pd.DataFrame, list[str]]:
    """One row a patient, and any warnings. No outcome is read."""
    ids = bags.cores.patient.unique()
    means = mean_features(bags, ids)
    width = len(saved.arrays["drift_centre"])
    require_same_encoder(saved.header["encoder_entry"] | {"width": width}, encoder | {"width": means.shape[1]})

    model, known = saved.model, usable_cores(cores)
    risk = model.risk(Patients(ids, np.zeros(len(ids)), np.zeros(len(ids), bool), bags=bags))
    table = pd.DataFrame({"patient": ids, "risk": risk, "risk_group": risk_groups(risk, model.cutoff)})
    times = times or [saved.header["horizon"]]
    survival_columns = [f"survival_{time:g}_{saved.header['time_unit']}" for time in times]
    table[survival_columns] = survival_at(saved.arrays, risk, times)
    table.loc[np.isnan(means[:, 0]), survival_columns] = np.nan
    far, shift, shifted = measure_drift(means, saved.arrays)
    seen = table.patient.isin(known.patient[np.isin(fingerprints(known), saved.arrays["training_tissue"])])

    last, caution = saved.arrays["curve_times"][-1], "Check the scanner, stain and scale before you trust the risks."
    warnings = {
        f"This cohort's features lie {shift:.1f} standard deviations from the training cohort's. {caution}": shifted,
        f"{far.sum()} of {len(ids)} patients have features far from the training cohort's. {caution}": far.any(),
        f"{seen.sum()} patients' tissue was in the training cohort. They cannot validate the model.": seen.any(),
        f"Training follow-up ended at {last:g}, so later survival probabilities are left empty.": max(times) > last,
    }
    return table.assign(far_from_training=far, seen_in_training=seen), [text for text, due in warnings.items() if due]


def stain_warnings(header: dict[str, Any], cores: pd.DataFrame, bag: Bag) -> list[str]:
    """A model is applied to another stain only if the bag asks for that stain."""
    trained = header.get("stains", [])
    given = sorted(set(bag.used_cores(cores)["stain"].dropna()))
    others = [stain for stain in given if stain_key(stain) not in map(stain_key, trained)]
    if not trained or not others:
        return []
    difference = f"The model was trained on {quoted(trained)}, and is given {quoted(others)}."
    if "stain" not in map(name_key, bag.selection):
        raise InputError(f"{difference} If that is meant, list those stains in `bags.{bag.name}.stain`.")
    return [f"{difference} Its risks may mean nothing there."]


def cohort_warnings(header: dict[str, Any], cores: pd.DataFrame, kind_of_input: str, endpoints: list[str]) -> list[str]:
    """Who gets no risk, and where this study differs from the training one in ways that its features cannot show."""
    unused = cores[cores.patient.notna() & ~cores.patient.isin(cores.patient[cores.used])]
    warnings = [f"No risk for patient {patient}: {own.reason.iloc[0]}." for patient, own in unused.groupby("patient")]
    if kind_of_input != header["way_in"]:
        warnings.append(
            f"The model was trained from {header['way_in']} and is given {kind_of_input}, so its training patients "
            "cannot be recognised. If any are among these, the result flatters the model."
        )
    return warnings + [
        f"The model was trained on the endpoint {header['endpoint']}. Its survival probabilities and their calibration "
        f"hold for {name} only if that means the same event."
        for name in endpoints
        if name != header["endpoint"]
    ]
