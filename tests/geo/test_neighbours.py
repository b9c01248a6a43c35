import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from leakcore.errors import LeakcoreError
from leakcore.geo.neighbours import EARTH_RADIUS_KM, KM_PER_DEGREE, count_in_squares, neighbours

SPHERE = Geod(a=EARTH_RADIUS_KM, b=EARTH_RADIUS_KM)


def scattered(random, count):
    places = np.c_[random.uniform(54, 54.3, count), random.uniform(-115.4, -115, count)]
    places[random.random(count) < 0.1] = np.nan
    dates = np.datetime64("2000-01-01") + random.integers(30, size=count)
    return places, np.where(random.random(count) < 0.2, np.datetime64("NaT", "D"), dates)


@pytest.mark.slow
@given(st.integers(0, 10_000), st.integers(0, 40), st.integers(0, 60), st.booleans())
def test_agrees_with_measuring_every_pair(seed, points, places, dated):
    random = np.random.default_rng(seed)
    (here, asked), (there, appeared) = scattered(random, points), scattered(random, places)
    found = neighbours(here, there, 8, dates=(asked, appeared) if dated else None)
    for row, (latitude, longitude) in enumerate(here):
        km = SPHERE.inv(np.full(places, longitude), np.full(places, latitude), there[:, 1], there[:, 0])[2]
        km = np.where(np.isnan(km) | (dated & (appeared >= asked[row])), np.inf, km)
        assert found.within[row] == (km <= 8).sum()
        if np.isfinite(km).any():
            assert (found.nearest[row], found.distance_km[row]) == (km.argmin(), pytest.approx(km.min()))
        else:
            assert found.nearest[row] == -1
            assert np.isnan(found.distance_km[row])


def test_measures_across_the_date_line():
    assert neighbours([[0, 179.99]], [[0, -179.99]], 5).distance_km[0] == pytest.approx(2.224, abs=0.001)


@pytest.mark.parametrize("radius", [0, -1, np.nan, np.inf])
def test_refuses_a_radius_that_is_no_distance(radius):
    with pytest.raises(LeakcoreError, match="more than 0 km"):
        neighbours([[0, 0]], [[0, 0]], radius)


@pytest.mark.slow
@given(st.floats(-70, 70), st.floats(-170, 170), st.integers(0, 99))
def test_counts_equal_those_of_comparing_every_pair(latitude, longitude, seed):
    points, places = np.random.default_rng(seed).normal([latitude, longitude], 0.08, (2, 80, 2))
    apart = np.abs(points[:, None] - places) * KM_PER_DEGREE
    apart[..., 1] *= np.cos(np.radians(points[:, :1]))
    np.testing.assert_array_equal(count_in_squares(points, places, 10), (apart <= 5).all(axis=2).sum(axis=1))
