import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from leakcore.geo.distances import ShapeIndex

GEOD = Geod(ellps="WGS84")
pytestmark = pytest.mark.slow


def geodesic_km(places, targets):
    here, there = np.repeat(places, len(targets), 0), np.tile(targets, (len(places), 1))
    return GEOD.inv(*here.T[::-1], *there.T[::-1])[2].reshape(len(places), -1) / 1000


@given(st.integers(0, 999), st.floats(-70, 70), st.floats(-170, 170), st.sampled_from([0.001, 0.1, 8]))
def test_points_agree_with_pyproj(seed, latitude, longitude, spread):
    random = np.random.default_rng(seed)
    places, targets = (
        np.array([latitude, longitude]) + random.uniform(-spread, spread, (count, 2))
        for count in (20, 1 + seed % 90)
    )
    index, true = ShapeIndex(shapely.points(targets[:, ::-1])), geodesic_km(places, targets)
    np.testing.assert_allclose(index.distance_km(places), true.min(axis=1), rtol=1e-4, atol=1e-6)
    reach = 80 * spread
    counts = index.count_within(places, reach)
    assert ((true <= reach * 0.9999).sum(axis=1) <= counts).all()
    assert (counts <= (true <= reach * 1.0001).sum(axis=1)).all()


def test_a_long_line_is_measured_between_its_corners_and_counted_once():
    line = shapely.LineString([(-120, 49), (-110, 49), (-110, 55)])
    places = np.random.default_rng(0).uniform((48, -121), (56, -109), (30, 2))
    true = geodesic_km(places, shapely.get_coordinates(shapely.segmentize(line, 0.002))[:, ::-1]).min(axis=1)
    index = ShapeIndex(np.array([line]))
    np.testing.assert_allclose(index.distance_km(places), true, rtol=5e-4)
    assert index.count_within(places, 100).tolist() == (true <= 100).tolist()


def test_polygons_holes_blanks_and_collections():
    park = shapely.box(0, 0, 1, 1).difference(shapely.box(0.4, 0.4, 0.6, 0.6))
    homes = shapely.GeometryCollection([shapely.MultiPoint([(0.2, 0.2), (0.2, 0.201)])])
    index = ShapeIndex(np.array([None, park, shapely.Point(), homes]))
    places = np.array([[0.2, 0.2], [0.5, 0.5], [np.nan, np.nan], [0.5, 1.1]])
    np.testing.assert_allclose(index.distance_km(places), [0, 11.057, np.nan, 11.131], atol=0.002)
    np.testing.assert_array_equal(index.count_within(places, 1), [2, 0, np.nan, 0])
    assert index.contains(places).tolist() == [True, False, False, False]
