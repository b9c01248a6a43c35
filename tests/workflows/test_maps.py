import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod

from leakcore import LeakcoreError
from leakcore.geo.layers import read_layer
from leakcore.store.workspace import Workspace
from leakcore.workflows import maps, priority
from leakcore.workflows.lists import Search, classes_of, sort_order


def test_a_circle_holds_what_is_within_its_radius():
    area = maps.marked_area("circle", [(-114, 55), (-114, 55.2)], [])
    places = np.random.default_rng(0).uniform((54.7, -114.5), (55.3, -113.5), (500, 2))
    metres = Geod(ellps="WGS84").inv(
        *np.tile([[-114], [55]], 501), *np.vstack([places, (55.2, -114)]).T[::-1]
    )[2]
    assert area.index.contains(places).tolist() == (metres[:-1] <= metres[-1]).tolist()


def test_the_smallest_polygon_under_a_click_is_picked_by_its_name():
    shapes = [shapely.box(0, 0, 9, 9), shapely.box(1, 1, 2, 2)]
    layer = read_layer(
        gpd.GeoDataFrame({"Code": ["a", "b"], "Name": ["Big", "Small"]}, geometry=shapes, crs=4326), "parks"
    )
    assert maps.marked_area("shape", [(1.5, 1.5)], [layer]).name == "parks: Small"
    with pytest.raises(LeakcoreError, match="No polygon"):
        maps.marked_area("shape", [(20, 20)], [layer])


@pytest.mark.parametrize(
    "typed", ["", "52, -114; 53, -114", "52,1 -114,3; 53 -114; 54 -113", "-114, 52; -113, 52; -113, 53"]
)
def test_corners_that_are_no_polygon_are_refused(typed):
    with pytest.raises(LeakcoreError):
        maps.typed_polygon(typed)


def test_a_saved_area_replaces_nothing_and_is_not_at_stake(tmp_path):
    workspace, area = Workspace(tmp_path), maps.typed_polygon("52, -114; 52, -113; 53, -113")
    maps.save_area(workspace, area, "North")
    with pytest.raises(LeakcoreError, match="already"):
        maps.save_area(workspace, area, "north")
    assert priority.layers(workspace)["North"].shapes[0].equals(area.shapes[0])
    assert priority.stakes(workspace) == {}


def test_a_tile_server_is_checked_kept_and_dropped(tmp_path):
    workspace = Workspace(tmp_path)
    with pytest.raises(LeakcoreError, match="looks like"):
        maps.set_agency_tiles(workspace, "https://maps.example.org/tiles")
    maps.set_agency_tiles(workspace, maps.EXAMPLE_ADDRESS, "Ours")
    assert maps.agency_tiles(workspace) == maps.Tiles(maps.EXAMPLE_ADDRESS, "Ours")
    maps.set_agency_tiles(workspace, "")
    assert maps.agency_tiles(workspace) is None


def test_text_sorts_and_colours_as_the_numbers_that_it_holds():
    rows = pd.DataFrame({"Holes": ["100", None, "9", "25"], "Name": ["b", "A", None, "C"]})
    assert sort_order(rows, "Holes", False).tolist() == [2, 3, 0, 1]
    assert sort_order(rows, "Name", True).tolist() == [3, 0, 1, 2]
    assert classes_of(rows, "Holes", 2).tolist() == ["100 to 100", "other or blank", "9 to 25", "9 to 25"]


@pytest.mark.parametrize("typed", ["100/06-06-001-01W4/00", "00/06-06-001-01W4/0", "100060600101w400"])
def test_any_spelling_of_a_uwi_finds_its_well(reference, typed):
    from leakcore.wells import read_wells

    wells = read_wells(reference / "wells/aer_st37_well_list.txt").data
    assert "00/06-06-001-01W4/0" in wells["well_id"][Search(typed).mask(wells)].tolist()
