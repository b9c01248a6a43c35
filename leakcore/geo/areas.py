"""An area that an analyst marks out on the map, as a layer of one polygon."""

import hashlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
import shapely

from leakcore.errors import LeakcoreError
from leakcore.geo.layers import Layer

DRAWN = "the map"
"""The `source` of such a layer."""
_CIRCLE_POINTS = 360
_MOST_KM = 2_000


def polygon(corners: Sequence[Sequence[float]], name: str = "the drawn polygon") -> Layer:
    """The area within corners of (longitude, latitude). An outline that crosses itself keeps every loop.

    >>> polygon([(0, 0), (2, 2), (2, 0), (0, 2)]).index.contains(np.array([[1, 0.2], [0.2, 1]])).tolist()
    [True, False]
    """
    shape = shapely.make_valid(shapely.Polygon(corners)) if len(corners) > 2 else shapely.Polygon()
    if not shape.area:
        raise LeakcoreError("Those corners enclose no area. Give three or more that are not in a line.")
    return of_shape(shape, name)


def circle(latitude: float, longitude: float, km: float) -> Layer:
    """Everything within `km` of a place, along the ellipsoid."""
    from pyproj import Geod

    if not (0 < km <= _MOST_KM and abs(latitude) <= 85 and abs(longitude) <= 180):
        raise LeakcoreError(f"A circle needs a latitude, a longitude and a radius of up to {_MOST_KM:,} km.")
    each, bearings = np.ones(_CIRCLE_POINTS), np.linspace(0, 360, _CIRCLE_POINTS, endpoint=False)
    x, y, _ = Geod(ellps="WGS84").fwd(longitude * each, latitude * each, bearings, 1000 * km * each)
    return of_shape(
        shapely.Polygon(np.column_stack([x, y])), f"{km:.3g} km of {latitude:.4f}, {longitude:.4f}"
    )


def polygon_names(layer: Layer) -> dict[int, str]:
    """What to call each polygon of a layer: by its most telling column of words, or else by its number."""
    columns = [column.take(layer.polygons) for _, column in layer.attributes.items()]
    worded = [column for column in columns if column.str.contains("[A-Za-z]").any()]
    best = max(
        worded, key=lambda column: ("name" in str(column.name).lower(), column.nunique()), default=None
    )
    return {
        int(at): layer.name
        if len(layer.shapes) == 1
        else f"{layer.name}: {at + 1 if best is None or pd.isna(best[at]) else best[at]}"
        for at in layer.polygons
    }


def polygon_at(layers: Sequence[Layer], latitude: float, longitude: float) -> Layer:
    """The smallest of the layers' polygons that holds a place."""
    found = [
        (layer.shapes[at].area, int(at), layer)
        for layer in layers
        for at in layer.polygons[shapely.intersects_xy(layer.shapes[layer.polygons], longitude, latitude)]
    ]
    if not found:
        raise LeakcoreError("No polygon of the layers that are shown lies there.")
    _, at, layer = min(found, key=lambda each: each[0])
    return of_shape(layer.shapes[at], polygon_names(layer)[at])


def of_shape(shape: shapely.Geometry, name: str) -> Layer:
    """One shape as a layer."""
    return Layer(
        name, np.array([shape]), pd.DataFrame(index=[0]), DRAWN, hashlib.sha256(shape.wkb).hexdigest()
    )
