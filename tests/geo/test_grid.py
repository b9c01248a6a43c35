import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.geo.grid import Area, cells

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


@given(st.floats(-70, 70), st.floats(-170, 170), st.floats(0.01, 3))
def test_a_snapped_box_holds_the_view_with_a_margin(latitude, longitude, side):
    view = Area.centred(latitude, longitude, side)
    loaded, margin = view.snapped(side / 4), Area.centred(latitude, longitude, 1.49 * side)
    assert loaded.holds(*np.array(margin.outline).T[::-1]).all()
    assert loaded.width <= 2.01 * side
