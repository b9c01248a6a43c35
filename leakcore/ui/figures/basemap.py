"""What a map has to steer by, from files that ship with leakcore: land, borders, towns and a grid."""

from functools import cache, lru_cache

import numpy as np
import pandas as pd
import pydeck as pdk

from leakcore import ASSETS
from leakcore.geo.grid import Area, mercator
from leakcore.geo.survey_grid import reference_grid
from leakcore.ui.figures.map_layers import labels_layer, lines_layer, points_layer
from leakcore.ui.figures.style import Style

OUTLINES = "outlines"
"""The folder of assets that the browser fetches once from the dashboard's own server."""
CREDIT = "Map: Natural Earth, US Census Bureau, GeoNames."

_COUNTIES_BELOW = 0.012
"""Degrees a pixel."""
_TOWN_SPACING_PX = (105, 52)
# Translucent, so that one set of colours serves the light and the dark theme.
_LAND, _WATER, _BORDER = [175, 160, 125, 20], [86, 160, 220, 75], [128, 138, 150, 190]


@lru_cache(maxsize=16)
def ground(area: Area, scale: float) -> tuple[pdk.Layer, ...]:
    """What lies under the data, for a view of `area` at `scale` degrees a pixel."""
    counties = []
    if scale < _COUNTIES_BELOW:
        points = _asset_table("counties")
        near = area.holds(points["y"].to_numpy(), points["x"].to_numpy())
        lines = points[points["line"].isin(points["line"][near])]
        positions = lines[["x", "y"]].to_numpy(float).round(3)
        paths = np.split(positions, np.flatnonzero(np.diff(lines["line"])) + 1)
        counties = [{"path": path.tolist()} for path in paths if len(path)]
    return (
        _polygons("land", _LAND),
        _polygons("lakes", _WATER),
        lines_layer("rivers", f"{OUTLINES}/rivers.json", _WATER, 1.2),
        lines_layer("counties", counties, [*_BORDER[:3], 80], 1),
        lines_layer("borders", f"{OUTLINES}/borders.json", _BORDER, 1.2),
    )


@lru_cache(maxsize=16)
def towns(area: Area, scale: float, dark: bool) -> tuple[pdk.Layer, ...]:
    """The largest towns around `area` whose names do not crowd each other."""
    every = _asset_table("towns")
    near = every[area.holds(every["latitude"].to_numpy(), every["longitude"].to_numpy())]
    spots = np.column_stack([near["longitude"], mercator(near["latitude"])]) / scale / _TOWN_SPACING_PX
    free, chosen = np.ones(len(near), bool), []
    while free.any():
        chosen.append(int(free.argmax()))
        free &= np.abs(spots - spots[chosen[-1]]).max(axis=1) > 1
    named = near.iloc[chosen]
    return (
        points_layer("towns", named, Style("#5d6975", 1.8, hollow=True)),
        labels_layer("names", named, named["name"], "#c3ccd6" if dark else "#3d4956", dark),
    )


@lru_cache(maxsize=16)
def grid_lines(area: Area, scale: float, dark: bool) -> tuple[pdk.Layer, ...]:
    """Townships and sections, or a graticule, once the view is close enough."""
    if (found := reference_grid(area, scale)) is None:
        return ()
    major, minor = (
        [{"path": line} for line in lines.round(5).tolist()] for lines in (found.major, found.minor)
    )
    return (
        lines_layer("minor grid", minor, [*_BORDER[:3], 60], 1),
        lines_layer("major grid", major, [*_BORDER[:3], 110], 1.2),
        labels_layer(
            "grid names", found.labels, found.labels["name"], "#96a1ad" if dark else "#66727f", dark, size=12
        ),
    )


def _polygons(name: str, colour: list[int]) -> pdk.Layer:
    rings = f"{OUTLINES}/{name}.json"
    return pdk.Layer(
        "SolidPolygonLayer", rings, id=name, get_polygon="path", get_fill_color=colour, pickable=False
    )


@cache
def _asset_table(name: str) -> pd.DataFrame:
    return pd.read_parquet(ASSETS / f"{name}.parquet")
