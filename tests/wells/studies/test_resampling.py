import numpy as np
import pandas as pd
import pytest

from leakcore.wells.studies import compare_dropping, sweep_ratios
from leakcore.wells.studies.resampling import crossing
from tests.wells.studies.planted import LOGISTIC, planted


@pytest.mark.slow
def test_a_well_specified_model_crosses_at_a_ratio_of_one():
    sweep = sweep_ratios(planted(2000), LOGISTIC)
    assert (len(sweep.within), sweep.within.index[0], sweep.within.index[-1]) == (22, 0.25, 1.95)
    assert sweep.crossing == pytest.approx(1, abs=0.12)
    assert sweep.within["sensitivity"].iloc[0] < 0.35 < 0.8 < sweep.within["sensitivity"].iloc[-1]


@pytest.mark.slow
def test_resampling_before_cross_validation_finds_skill_in_noise():
    sweep = sweep_ratios(planted(150, lambda table: 0 * table["depth"]), ("decision_tree", "logistic"))
    assert sweep.before["auc"].mean() > sweep.within["auc"].mean() + 0.05


def test_rates_that_never_meet_have_no_crossing():
    assert (
        crossing(pd.DataFrame({"sensitivity": [0.1, 0.3], "specificity": [0.9, 0.8]}, index=[1, 2])) is None
    )


@pytest.mark.slow
def test_dropping_the_gappiest_rows_makes_gaps_look_like_risk():
    wells = planted(6000)
    wells.table.loc[wells.table["age_months"] > 0, "casing"] = np.nan
    rules = compare_dropping(wells, LOGISTIC, 1.0)
    excess = rules["gappy"] - rules["complete"]
    assert excess["random"] == pytest.approx(excess["observed"], abs=0.02)
    assert excess["gappiest"] > excess["observed"] + 0.05


@pytest.mark.slow
def test_without_gaps_the_rules_are_one():
    assert compare_dropping(planted(200), LOGISTIC, 1.0) is None
