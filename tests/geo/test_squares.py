import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from leakcore.geo.neighbours import KM_PER_DEGREE, count_in_squares


@given(st.floats(-70, 70), st.floats(-170, 170), st.integers(0, 99))
def test_counts_equal_those_of_comparing_every_pair(latitude, longitude, seed):
    points, places = np.random.default_rng(seed).normal([latitude, longitude], 0.08, (2, 80, 2))
    apart = np.abs(points[:, None] - places) * KM_PER_DEGREE
    apart[..., 1] *= np.cos(np.radians(points[:, :1]))
    np.testing.assert_array_equal(count_in_squares(points, places, 10), (apart <= 5).all(axis=2).sum(axis=1))
