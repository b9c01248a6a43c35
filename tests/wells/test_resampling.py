import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.wells.resampling import resample

SERIOUS = np.arange(3000) < 480
INPUTS = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.7], [0.7, 1]], 3000) + SERIOUS[:, None]


@pytest.mark.slow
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
