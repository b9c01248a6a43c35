import pytest

from leakcore.wells.studies import study_importance
from tests.wells.studies.planted import LOGISTIC, planted

pytestmark = pytest.mark.slow


def test_both_measures_find_the_cause_and_only_shuffling_clears_the_noise():
    study = study_importance(planted(1000, gaps=0.3), LOGISTIC, 1.0)
    forest, shuffled = study.forest, study.shuffled
    assert forest["value"].idxmax() == shuffled["value"].idxmax() == "depth"
    assert forest["value"].sum() == pytest.approx(1)
    assert ((forest["low"] < forest["value"]) & (forest["value"] < forest["high"])).all()
    assert forest.loc["noise", "low"] > 0.03
    assert shuffled.loc["depth", "low"] > 0.05
    assert shuffled.loc["noise", "low"] < 0 < shuffled.loc["noise", "high"]
