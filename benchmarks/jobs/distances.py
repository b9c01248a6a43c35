"""Distances from wells to a layer, against GeoPandas in a projection that suits them."""

from collections.abc import Iterator

import geopandas as gpd
import numpy as np
import shapely

from benchmarks.harness import Row, timed
from leakcore.demo import synthetic_wells
from leakcore.geo.distances import ShapeIndex

ALBERTA = "EPSG:3400"


def run() -> Iterator[Row]:
    for wells, homes in ((1_000, 1_000), (600_000, 500_000)):
        yield compare(wells, homes)


def compare(wells: int, homes: int) -> Row:
    places = synthetic_wells(wells, tested=False).table[["latitude", "longitude"]].dropna().to_numpy()
    points = shapely.points(np.random.default_rng(0).uniform((-120, 49), (-110, 60), (homes, 2)))
    left, right = (
        gpd.GeoDataFrame(geometry=shapes, crs=4326).to_crs(ALBERTA)
        for shapes in (shapely.points(places[:, ::-1]), points)
    )
    ours, km = timed(lambda: ShapeIndex(points).distance_km(places))
    theirs, joined = timed(lambda: gpd.sjoin_nearest(left, right, distance_col="m"), 1)
    np.testing.assert_allclose(km, joined["m"].groupby(level=0).first() / 1000, rtol=5e-3)
    note = "sjoin_nearest, not counting its projection"
    return Row(f"Nearest of {homes:,} points to {wells:,} wells", ours, theirs, 3, note=note)
