import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.geo.grid import Area, cells, drill

places = st.lists(st.tuples(st.floats(-80, 80), st.floats(-180, 180), st.booleans()), min_size=1, max_size=60)


@given(places, st.floats(0.5, 40))
def test_cells_count_every_point_once_where_it_lies(points, side):
    latitude, longitude, flagged = np.array(points, float).T
    grid = cells(latitude, longitude, flagged, side, Area.around(latitude, longitude))
    assert (grid["points"].sum(), grid["flagged"].sum()) == (len(points), flagged.sum())
    for cell in grid.itertuples():
        generous = Area(cell.west - 1e-9, cell.south - 1e-9, cell.east + 1e-9, cell.north + 1e-9)
        assert generous.holds(latitude, longitude).sum() >= cell.points


def test_points_without_a_location_are_in_no_area():
    latitude, longitude = np.array([50.0, np.nan, 89.0, 52.0]), np.array([-110.0, -111.0, np.nan, -112.0])
    area = Area.around(latitude, longitude)
    assert area == Area(-112, 50, -110, 52)
    assert area.holds(latitude, longitude).tolist() == [True, False, False, True]
    assert Area.around(latitude[1:3], longitude[1:3]) is None


def test_a_centred_area_is_square_on_the_map():
    area = Area.centred(55, -115, 2)
    assert (area.height, *area.centre) == pytest.approx((2, 55, -115))
    assert area.north - area.south == pytest.approx(2 * np.cos(np.radians(55)), rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize("spread", [0.02, 0.3, 2.0])
def test_drilling_reaches_any_point(spread):
    random = np.random.default_rng(0)
    everywhere = random.normal([[54], [-114]], spread, (2, 100_000))
    everywhere[:, 0] = 60, -120
    for target in everywhere.T[:20]:
        points, area = everywhere, Area.around(*everywhere)
        for _ in range(4):
            grid = cells(*points, np.zeros(points.shape[1]), max(area.width, area.height) / 40, area)
            boxes = [Area(*box) for box in grid[["west", "south", "east", "north"]].to_numpy()]
            nearest = min(boxes, key=lambda box: np.hypot(*(target - box.centre)))
            area = drill(nearest, *points, most=2_000)
            points = points[:, area.holds(*points)]
            if points.shape[1] <= 2_000:
                break
        assert area.holds(*target) and points.shape[1] <= 2_000
