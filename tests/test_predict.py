"""What guards a saved model's use on other features."""

import pandas as pd
import pytest

from tmasurv.errors import InputError
from tmasurv.inputs.bags import default_bags, stated_bags
from tmasurv.plan.prediction import bag_to_predict
from tmasurv.predict.apply import cohort_warnings, stain_warnings
from tmasurv.predict.header import require_same_encoder


@pytest.mark.parametrize("notes", [{"magnification": 20}, {"tile_um": 128, "size": 256}, {"mpp": 0.5}])
def test_features_at_another_scale_are_refused_however_they_state_it(notes):
    require_same_encoder({"mpp": 0.5, "size": 256}, notes)
    with pytest.raises(InputError, match=r"0\.5.*not 0\.24"):
        require_same_encoder({"mpp": 0.24, "size": 256}, notes)


def test_a_patient_with_no_risk_another_kind_of_input_and_another_endpoint_are_named():
    cores = pd.DataFrame({"patient": ["a", "a", "b"], "used": [True, False, False], "reason": [None, "lost", "lost"]})
    header = {"way_in": "slides", "endpoint": "os"}
    assert cohort_warnings(header, cores, "slides", ["os"]) == ["No risk for patient b: lost."]
    _, way, endpoint = cohort_warnings(header, cores, "features", ["relapse"])
    assert "cannot be recognised" in way and "relapse" in endpoint


def test_a_model_is_applied_to_the_bag_of_its_own_stain():
    header = {"bag": "tumour", "stains": ["H&E"]}
    assert bag_to_predict(default_bags(["CD8", "HE"]), header).name == "HE"
    assert bag_to_predict(default_bags([]), header).name == "all"
    assert bag_to_predict(stated_bags({"normal": {}, "tumour": {}}), header).name == "tumour"
    assert bag_to_predict(stated_bags({"meant": {"stain": ["CD8"]}}), header).name == "meant"
    for stains, trained in ((["CD8"], header), (["CD8", "H&E"], {})):
        with pytest.raises(InputError, match="the only entry of `bags`"):
            bag_to_predict(default_bags(stains), trained)


def test_another_stain_must_be_asked_for_by_name_and_then_gets_a_warning():
    cores, header = pd.DataFrame({"used": [True], "stain": "CD8", "tissue_type": "T"}), {"stains": ["H&E"]}
    any_tissue, named = stated_bags({"all": {"tissue_type": "any"}, "cd8": {"stain": ["CD8"]}})
    with pytest.raises(InputError, match="trained on 'H&E', and is given 'CD8'"):
        stain_warnings(header, cores, any_tissue)
    assert len(stain_warnings(header, cores, named)) == 1
    assert stain_warnings(header, cores.assign(stain="H and E"), any_tissue) == []
