import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod

from leakcore import LeakcoreError
from leakcore.geo.layers import read_layer
from leakcore.tables.reading import ReadOptions

PARK = gpd.GeoDataFrame(
    {"Name": ["Park", "Lost"]}, geometry=[shapely.box(-115, 52, -114.9, 52.1), None], crs=4326
)
PLACES = np.array([[52.05, -114.95], [52.2, -114.95]])


@pytest.mark.parametrize(("name", "crs"), [("a.gpkg", 3400), ("a.geojson", 4326), ("a.shp.zip", 26911)])
def test_any_format_and_crs_gives_the_same_layer(tmp_path, name, crs):
    PARK.to_crs(crs).to_file(tmp_path / name)
    layer = read_layer(tmp_path / name, "parks")
    assert (layer.attributes["Name"].tolist(), layer.unplaced) == (["Park"], 1)
    np.testing.assert_allclose(layer.index.distance_km(PLACES), [0, 11.127], atol=0.01)


def test_shapes_written_as_text_are_not_reduced_to_points():
    assert read_layer(PARK.to_wkt()).index.contains(PLACES).tolist() == [True, False]


def test_a_missing_or_wrong_crs_is_refused():
    bare = PARK.to_crs(3400).set_crs(None, allow_override=True)
    with pytest.raises(LeakcoreError, match="does not name its CRS"):
        read_layer(bare)
    with pytest.raises(LeakcoreError, match="do not fit its CRS"):
        read_layer(bare, options=ReadOptions(crs="EPSG:4326"))
    assert read_layer(bare, options=ReadOptions(crs="EPSG:3400")).index.contains(PLACES)[0]


def test_a_table_without_places_is_refused():
    with pytest.raises(LeakcoreError, match="has a location"):
        read_layer(pd.DataFrame({"Name": ["A"], "Size": [1]}))


@pytest.mark.slow
def test_distances_to_real_streams_in_feet_agree_with_pyproj(reference):
    path = reference / "layers/pennsylvania_streams.zip"
    layer = read_layer(path)
    assert layer.summary().startswith("pennsylvania_streams: 888 lines")
    streams = gpd.read_file(path)
    places = np.random.default_rng(0).uniform((40, -80), (41.9, -75.5), (40, 2))
    points = gpd.GeoSeries(shapely.points(places[:, ::-1]), crs=4326).to_crs(streams.crs)
    ends = points.shortest_line(shapely.geometrycollections(streams.geometry.dropna().to_numpy())).to_crs(
        4326
    )
    true = [Geod(ellps="WGS84").geometry_length(line) / 1000 for line in ends]
    np.testing.assert_allclose(layer.index.distance_km(places), true, rtol=5e-3)
