import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, ndtr
from sklearn import metrics

from leakcore.metrics import placements
from leakcore.wells.skill import auc_gain, mean_auc
from leakcore.wells.splits import at_most, folds
from leakcore.wells.studies import study_split
from leakcore.wells.studies.evaluation import on_reliability
from leakcore.wells.studies.measures import (
    FALSE_ALARMS,
    VISITED,
    confusion,
    gains,
    random_gains,
    reliability,
    roc,
)
from tests.wells.studies.planted import planted, twice

WELLS = planted(500)


@pytest.mark.slow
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


def test_one_run_gives_delongs_interval():
    wells = planted(500)
    scores = wells.table["depth"].to_numpy()
    placed, found = placements(wells.serious, scores), mean_auc(wells, [scores])
    variance = sum(placed[side].var(ddof=1) / side.sum() for side in (wells.serious, ~wells.serious))
    assert found.high - found.value == pytest.approx(1.96 * np.sqrt(variance), abs=1e-5)


def test_repeating_a_wells_row_does_not_narrow_the_interval():
    once = planted(500)
    estimates = [vars(mean_auc(each, [each.table["depth"].to_numpy()])) for each in (once, twice(once))]
    assert estimates[0] == pytest.approx(estimates[1], abs=0.001)


@pytest.mark.slow
def test_the_interval_of_a_gain_covers_the_truth_95_times_in_100():
    wells, random = planted(400), np.random.default_rng(1)
    truth, covered = ndtr(1 / np.sqrt(2)) - ndtr(0.5 / np.sqrt(4)), 0
    for _ in range(300):
        shared, own = random.normal(size=(2, len(wells)))
        gain = auc_gain(wells, [shared + wells.serious], [shared + own + 0.5 * wells.serious])
        covered += gain.low <= truth <= gain.high
    assert 0.92 <= covered / 300 <= 0.98


def test_a_curve_counts_the_serious_wells_at_the_top_of_the_list():
    scores = WELLS.table["depth"].to_numpy()
    curve, best = gains(WELLS, [scores]), np.argsort(-scores)[:100]
    assert curve.loc[0.2, "value"] * WELLS.serious.sum() == pytest.approx(WELLS.serious[best].sum())
    assert curve.loc[0.2, "low"] < curve.loc[0.2, "value"] < curve.loc[0.2, "high"]
    assert curve.loc[[0, 1]].to_numpy().tolist() == [[0, 0, 0], [1, 1, 1]]


def test_ties_gain_nothing_from_the_order_of_the_rows():
    serious_first = WELLS.take(np.argsort(~WELLS.serious))
    assert gains(serious_first, [np.zeros(500)])["value"].to_numpy() == pytest.approx(VISITED)


def test_the_random_band_holds_95_in_100_random_picks():
    band, random = (random_gains(WELLS).loc[0.2] * WELLS.serious.sum()).round(), np.random.default_rng(0)
    found = np.array([random.permutation(WELLS.serious)[:100].sum() for _ in range(2000)])
    assert 0.94 <= ((band["low"] <= found) & (found <= band["high"])).mean() <= 0.985


def test_the_sets_have_the_papers_sizes_and_one_class_share():
    wells = planted(10_000)
    study = study_split(wells)
    assert study.counts["wells"].tolist() == pytest.approx([7200, 1800, 1000], abs=1)
    shares = study.counts["serious"] / study.counts["wells"]
    assert shares.tolist() == pytest.approx([wells.serious.mean()] * 3, abs=0.001)
    assert len(study.places) == 6000


def test_a_sample_keeps_the_class_share_and_whole_wells():
    wells = twice(planted(2000))
    sample = at_most(wells, 1000, 0)
    assert len(sample) == pytest.approx(1000, abs=2)
    assert sample.serious.mean() == pytest.approx(wells.serious.mean(), abs=0.003)
    assert (sample.groups[::2] == sample.groups[1::2]).all()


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
