import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from leakcore.metrics import auc
from leakcore.wells.calibration import Calibration
from leakcore.wells.preprocessing import Encoding
from leakcore.wells.resampling import resample

SERIOUS = np.arange(3000) < 480
INPUTS = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 3000) + SERIOUS[:, None]


@given(st.floats(0.05, 20))
def test_resampling_keeps_the_size_and_reaches_the_ratio(ratio):
    inputs, serious = resample(INPUTS, SERIOUS, ratio, np.random.default_rng(0))
    assert inputs.shape == INPUTS.shape and serious.mean() == pytest.approx(ratio / (1 + ratio), abs=1e-3)
    np.testing.assert_array_equal(inputs[serious == SERIOUS], INPUTS[serious == SERIOUS])


def test_simulated_rows_are_like_their_class_and_are_not_copies():
    inputs, serious = resample(INPUTS, SERIOUS, 1.27, np.random.default_rng(0))
    new, real = inputs[serious & ~SERIOUS], INPUTS[SERIOUS]
    np.testing.assert_allclose(new.mean(axis=0), real.mean(axis=0), atol=0.1)
    assert np.corrcoef(new.T)[0, 1] == pytest.approx(np.corrcoef(real.T)[0, 1], abs=0.05)
    assert np.mean([tuple(row) in set(map(tuple, real)) for row in new[:200]]) < 0.05


def test_a_wells_own_label_stays_out_of_its_encoding():
    names = pd.Series(np.arange(3000).astype(str), dtype="category")
    parts = [(np.flatnonzero(np.arange(3000) % 5 != k), np.arange(k, 3000, 5)) for k in range(5)]
    encoding = Encoding.fit(names, SERIOUS)
    assert auc(SERIOUS, encoding.transform(names)) == 1
    assert auc(SERIOUS, encoding.cross_fitted(names, SERIOUS, parts)) == 0.5


@given(st.lists(st.integers(0, 5), min_size=4, max_size=30))
def test_auc_equals_scikit_learns_with_ties(scores):
    serious = np.arange(len(scores)) % 3 == 0
    assert auc(serious, np.array(scores)) == pytest.approx(roc_auc_score(serious, scores))


def test_calibration_undoes_rebalancing_and_knows_its_error():
    random, at, fits = np.random.default_rng(0), np.array([0.3, 0.6, 0.8]), []
    for _ in range(200):
        balanced = expit(random.normal(0, 1, 3000))
        fits.append(Calibration.fit(balanced, random.random(3000) < expit(logit(balanced) - np.log(6.6))))
    found = np.array([fit(at) for fit in fits])
    np.testing.assert_allclose(found.mean(axis=0), expit(logit(at) - np.log(6.6)), atol=0.005)
    np.testing.assert_allclose(fits[0].standard_error(at), found.std(axis=0), rtol=0.2)


def test_calibration_never_reverses_the_list():
    balanced = np.linspace(0, 1, 200)
    assert (np.diff(Calibration.fit(balanced, balanced < 0.2)(balanced)) >= 0).all()
