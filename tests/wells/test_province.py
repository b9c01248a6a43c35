"""A model trained at the paper's size, judged on fresh wells whose true risk is known."""

import numpy as np
import pandas as pd
import pytest

from leakcore.demo.wells import synthetic_wells
from leakcore.metrics import auc
from leakcore.wells import score, train

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def judged():
    model = train(synthetic_wells(27_404, seed=11, tested=True).reading())
    fresh = synthetic_wells(100_000, seed=12, tested=False)
    scored = score(fresh.reading(), model).sort_index()
    return scored.assign(risk=fresh.true_risk, serious=fresh.outcome == "serious")


def test_auc_is_near_that_of_the_true_risk(judged):
    ours, best = (
        auc(judged["serious"].to_numpy(), judged[x].to_numpy()) for x in ("balanced_probability", "risk")
    )
    assert best == pytest.approx(0.75, abs=0.01)
    assert best - 0.03 <= ours <= best


def test_sensitivity_meets_specificity(judged):
    called, serious = judged["balanced_probability"] > 0.5, judged["serious"]
    assert abs(called[serious].mean() - (~called[~serious]).mean()) <= 0.05


def test_calibrated_probabilities_come_true(judged):
    inside = judged[judged["in_domain"]]
    bins = inside.groupby(pd.qcut(inside["calibrated_probability"], 10))[
        ["calibrated_probability", "serious"]
    ].mean()
    assert np.abs(bins["calibrated_probability"] - bins["serious"]).max() <= 0.02
    assert len(inside) >= 0.98 * len(judged)


@pytest.mark.parametrize("gaps", [(0, 0), (1, 22), (5, 22)])
def test_gaps_do_not_look_like_risk(judged, gaps):
    assert judged["age_months"].corr(judged["missing_properties"]) > 0.2
    wells = judged[judged["missing_properties"].between(*gaps) & judged["in_domain"]]
    assert wells["calibrated_probability"].mean() == pytest.approx(wells["risk"].mean(), abs=0.01)
