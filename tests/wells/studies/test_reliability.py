import numpy as np
import pytest
from scipy.special import expit

from leakcore.wells.splits import folds
from leakcore.wells.studies.evaluation import on_reliability
from leakcore.wells.studies.measures import reliability
from tests.wells.studies.planted import planted, twice


def judged(wells, scores):
    return reliability(wells, np.asarray(scores), folds(wells, 0))


def test_inflated_odds_are_calibrated_back_to_the_true_risk():
    wells = planted(20_000)
    risk, balanced = (expit(1.2 * wells.table["depth"] + shift) for shift in (-1.8, 0))
    result = judged(wells, balanced)
    assert result.bins["wells"].tolist() == [2000] * 10
    assert result.error < 0.01
    assert result.brier == pytest.approx(((risk - wells.serious) ** 2).mean(), abs=2e-4)
    assert result.brier < result.flat_brier < result.balanced_brier
    assert on_reliability(result).tone == "good"


def test_noise_is_no_better_than_one_rate_for_all():
    wells = planted(600)
    assert "not clearly better" in on_reliability(judged(wells, expit(wells.table["noise"]))).text


def test_a_risk_that_no_rising_map_can_follow_is_flagged():
    wells = planted(5000, lambda table: 3 * (table["depth"].abs() < 0.5))
    assert on_reliability(judged(wells, expit(wells.table["depth"]))).tone == "warning"


def test_repeating_a_wells_row_does_not_narrow_the_intervals():
    once = planted(900)
    results = [judged(each, expit(each.table["depth"])) for each in (once, twice(once))]
    assert results[0].bins.to_numpy() == pytest.approx(results[1].bins.to_numpy(), abs=0.02)
    assert vars(results[0].improvement) == pytest.approx(vars(results[1].improvement), abs=5e-4)
