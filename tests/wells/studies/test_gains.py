import numpy as np
import pytest

from leakcore.wells.studies.measures import VISITED, gains, random_gains
from tests.wells.studies.planted import planted

WELLS = planted(500)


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
