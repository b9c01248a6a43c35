import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr
from sklearn import metrics

from leakcore.metrics import auc_estimate
from leakcore.wells.studies.measures import FALSE_ALARMS, auc_gain, confusion, mean_auc, roc
from tests.wells.studies.planted import planted, twice


@given(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=30))
def test_rates_are_scikit_learns(pairs):
    serious, flagged = np.array([(True, False), (False, False), *pairs]).T
    ours = confusion(serious, flagged)
    counts = [ours[name] for name in ("tn", "fp", "fn", "tp")]
    assert counts == metrics.confusion_matrix(serious, flagged).ravel().tolist()
    assert ours["specificity"] == metrics.recall_score(~serious, ~flagged)
    precision = metrics.precision_score(serious, flagged, zero_division=np.nan)
    assert ours["precision"] == pytest.approx(precision, nan_ok=True)


def test_the_area_under_the_curve_is_the_auc():
    wells = planted(2000)
    scores = wells.table["depth"].round().to_numpy()
    area = np.trapezoid(roc(wells.serious, scores), FALSE_ALARMS)
    assert area == pytest.approx(metrics.roc_auc_score(wells.serious, scores), abs=0.002)


def test_one_run_gives_the_cards_interval():
    wells = planted(500)
    scores = wells.table["depth"].to_numpy()
    # The card rounds the normal quantile to 1.96.
    assert vars(mean_auc(wells, [scores])) == pytest.approx(
        vars(auc_estimate(wells.serious, scores)), abs=1e-5
    )


def test_repeating_a_wells_row_does_not_narrow_the_interval():
    once = planted(500)
    estimates = [vars(mean_auc(each, [each.table["depth"].to_numpy()])) for each in (once, twice(once))]
    assert estimates[0] == pytest.approx(estimates[1], abs=0.001)


def test_the_interval_of_a_gain_covers_the_truth_95_times_in_100():
    wells, random = planted(400), np.random.default_rng(1)
    truth, covered = ndtr(1 / np.sqrt(2)) - ndtr(0.5 / np.sqrt(4)), 0
    for _ in range(300):
        shared, own = random.normal(size=(2, len(wells)))
        gain = auc_gain(wells, [shared + wells.serious], [shared + own + 0.5 * wells.serious])
        covered += gain.low <= truth <= gain.high
    assert 0.92 <= covered / 300 <= 0.98
