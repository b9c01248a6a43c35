"""Map layers: the ground, scored rows as dots or a grid, and the deck that holds them."""

import html
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk
from pydeck.bindings.json_tools import default_serialize
from pydeck.types import String

from leakcore import ASSETS
from leakcore.geo import grid
from leakcore.geo.grid import Area, mercator
from leakcore.ui.figures.style import SHADES, Style, rgba

_WORLD_PX = 512
_CLOSEST_ZOOM = 13
# On a dark page, a white edge would make the smallest dots the brightest.
_SMALLEST_EDGED = 3.5
_TOOLTIP = {
    "text": "{t}",
    "style": {"backgroundColor": "#1c2733", "color": "#fff", "borderRadius": "6px", "padding": "6px 9px"},
}

OUTLINES = "outlines"
"""The folder of assets that the browser fetches once from the dashboard's own server."""

_COUNTIES_BELOW = 0.012
"""Degrees a pixel."""
_SURROUNDINGS_PX = 1300
_TOWN_SPACING_PX = (105, 52)
# Translucent, so that one set of colours serves the light and the dark theme.
_LAND, _WATER, _BORDER = [175, 160, 125, 20], [86, 160, 220, 75], [128, 138, 150, 190]

MOST_POINTS = 8_000
POINTS_OVER_GRID = 200
_CELL_PX, _MOST_ACROSS = 10, 64


@dataclass(frozen=True)
class Shading:
    """The grid's layer, and the key to its shades."""

    layer: pdk.Layer
    legend: str
    """As HTML."""


class _CompactDeck(pdk.Deck):
    def to_json(self) -> str:
        """pydeck indents its JSON, which triples what the browser has to parse."""
        return json.dumps(self, default=default_serialize, separators=(",", ":"))


def deck(layers: Sequence[pdk.Layer], area: Area, scale: float, tiles: str | None = None) -> pdk.Deck:
    """A map of `area` at `scale` degrees a pixel. It needs no internet unless `tiles` names a CARTO style."""
    latitude, longitude = area.centre
    zoom = math.log2(360 / _WORLD_PX / scale)
    view = pdk.ViewState(latitude=latitude, longitude=longitude, zoom=zoom, max_pitch=0)
    # Both pydeck's default style and `map_style=None` would fetch tiles.
    background = {"map_provider": "carto", "map_style": tiles} if tiles else {"map_provider": None}
    return _CompactDeck(list(layers), initial_view_state=view, tooltip=_TOOLTIP, **background)


def degrees_per_pixel(area: Area, width_px: int, height_px: int) -> float:
    """The scale at which `area` fits the map with a margin."""
    fitting = 1.12 * max(area.width / width_px, area.height / height_px)
    return min(max(fitting, 360 / _WORLD_PX / 2**_CLOSEST_ZOOM), 360 / _WORLD_PX)


@lru_cache(maxsize=16)
def ground(area: Area, scale: float) -> tuple[pdk.Layer, ...]:
    """What lies under the data, for a view of `area` at `scale` degrees a pixel."""
    counties = []
    if scale < _COUNTIES_BELOW:
        points = _asset_table("counties")
        near = _surroundings(area, scale).holds(points["y"].to_numpy(), points["x"].to_numpy())
        lines = points[points["line"].isin(points["line"][near])]
        positions = lines[["x", "y"]].to_numpy(float).round(3)
        paths = np.split(positions, np.flatnonzero(np.diff(lines["line"])) + 1)
        counties = [{"path": path.tolist()} for path in paths if len(path)]
    return (
        _polygons("land", _LAND),
        _polygons("lakes", _WATER),
        _lines("rivers", f"{OUTLINES}/rivers.json", _WATER, 1.2),
        _lines("counties", counties, [*_BORDER[:3], 80], 1),
        _lines("borders", f"{OUTLINES}/borders.json", _BORDER, 1.2),
    )


@lru_cache(maxsize=16)
def towns(area: Area, scale: float, dark: bool) -> tuple[pdk.Layer, ...]:
    """The largest towns around `area` whose names do not crowd each other."""
    every = _asset_table("towns")
    near = every[
        _surroundings(area, scale).holds(every["latitude"].to_numpy(), every["longitude"].to_numpy())
    ]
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


def dots(rows: pd.DataFrame, by: str, styles: Mapping[str, Style], name: str, prefix: str) -> list[pdk.Layer]:
    """A layer for each category. The first of `styles`, and within it the first row, ends up on top."""
    layers = []
    for category, style in reversed(list(styles.items())):
        members = rows[rows[by] == category].iloc[::-1]
        if members.empty:
            continue
        tips = (f"{str(label)[:80]}\n{category}" for label in members[name].tolist())
        layers.append(points_layer(f"{prefix}{category}", members, style, tips))
    return layers


def legend_html(marks: Mapping[str, Style], counts: Mapping[str, int]) -> str:
    """The key to a map's dots, with the number of rows in each category."""
    entries = []
    for label, style in marks.items():
        size = f"{2 * min(style.radius, 6) + 3:g}px"
        fill = "transparent" if style.hollow else style.colour
        mark = f'<i style="width:{size};height:{size};border-color:{style.colour};background:{fill}"></i>'
        count = f" <b>{counts[label]:,}</b>" if label in counts else ""
        entries.append(f"<span>{mark}{html.escape(label[:1].upper() + label[1:])}{count}</span>")
    return f'<div class="legend">{"".join(entries)}</div>'


def shading(
    latitude: np.ndarray,
    longitude: np.ndarray,
    urgent: np.ndarray,
    area: Area,
    scale: float,
    *,
    noun: str,
    urgency: str,
    name: str,
) -> Shading:
    """Cells that count every point, shaded by their `urgent` points or, if there are none, by all."""
    cells = grid.cells(
        latitude, longitude, urgent, max(_CELL_PX * scale, max(area.width, area.height) / _MOST_ACROSS), area
    )
    tips = [f"{noun.capitalize()}: {count:,}" for count in cells["points"].tolist()]
    counts, title = cells["points"].to_numpy(), f"{noun.capitalize()} in a cell"
    if urgent.any():
        what = urgency[:1].upper() + urgency[1:]
        counts, title = cells["flagged"].to_numpy(), f"{what} in a cell"
        tips = [f"{tip}\n{what}: {count:,}" for tip, count in zip(tips, counts.tolist(), strict=True)]
    starts = class_starts(counts)
    colours = np.array(SHADES)[np.searchsorted(starts, counts, side="right") - 1]
    steps = "".join(
        f'<s style="border-color:{shade}">{start:,}{"+" if start else ""}</s>'
        for start, shade in zip(starts, SHADES, strict=False)
    )
    legend = f'<div class="legend"><span>{html.escape(title)}</span><div>{steps}</div></div>'
    return Shading(cells_layer(name, cells, colours, tips), legend)


def class_starts(counts: np.ndarray) -> np.ndarray:
    """The least count of each shade. Zero has a shade to itself, and the darkest takes the top few cells.

    >>> class_starts(np.arange(102)).tolist(), class_starts(np.array([0] * 99 + [2])).tolist()
    ([0, 1, 41, 76, 94], [0, 2])
    """
    some = np.quantile(counts[counts > 0], [0, 0.4, 0.75, 0.93], method="nearest")
    return np.unique([counts.min(), *some])


def points_layer(
    name: str, rows: pd.DataFrame, style: Style, tips: Iterable[object] | None = None
) -> pdk.Layer:
    """Dots or rings. With `tips` they answer to the pointer."""
    return pdk.Layer(
        "ScatterplotLayer",
        _places(rows, tips),
        id=name,
        get_position="p",
        get_radius=style.radius,
        radius_units=String("pixels"),
        # A ring keeps an all but clear fill, so that a click inside it counts.
        get_fill_color=rgba(style.colour, 10 if style.hollow else 225),
        stroked=style.hollow or style.radius >= _SMALLEST_EDGED,
        get_line_color=rgba(style.colour) if style.hollow else [255, 255, 255, 150],
        get_line_width=max(1.4, style.radius / 4.5) if style.hollow else 0.6,
        line_width_units=String("pixels"),
        pickable=tips is not None,
    )


def paths_layer(name: str, paths: Iterable[Iterable[Sequence[float]]], colours: Iterable[str]) -> pdk.Layer:
    """Lines through (longitude, latitude) pairs, one colour each."""
    lines = [
        {"path": [[round(float(x), 5), round(float(y), 5)] for x, y in path], "c": rgba(colour, 200)}
        for path, colour in zip(paths, colours, strict=False)
    ]
    return _lines(name, lines, "c", 2)


def labels_layer(name: str, rows: pd.DataFrame, texts: Iterable[object], ink: str, dark: bool) -> pdk.Layer:
    """Words above points. Their halo keeps them legible over dots, and on either theme."""
    return pdk.Layer(
        "TextLayer",
        _places(rows, texts),
        id=name,
        get_position="p",
        get_text="t",
        get_size=12.5,
        get_color=rgba(ink),
        outline_color=rgba("#11161d" if dark else "#ffffff", 220),
        outline_width=4,
        get_pixel_offset=[0, -11],
        font_family=String("Source Sans, Helvetica, Arial, sans-serif"),
        font_weight=600,
        font_settings={"sdf": True, "fontSize": 36, "buffer": 6, "radius": 10, "smoothing": 0.18},
        character_set=String("auto"),
        pickable=False,
    )


def cells_layer(name: str, cells: pd.DataFrame, colours: Iterable[str], tips: Iterable[str]) -> pdk.Layer:
    """The squares of `geo.grid.cells`. Each carries its west, south, east and north edges as `b`."""
    edges = cells[["west", "south", "east", "north"]].to_numpy().round(5).tolist()
    squares = [
        {"b": box, "c": rgba(colour), "t": tip} for box, colour, tip in zip(edges, colours, tips, strict=True)
    ]
    return pdk.Layer(
        "SolidPolygonLayer",
        squares,
        id=name,
        get_polygon="[[b[0], b[1]], [b[2], b[1]], [b[2], b[3]], [b[0], b[3]]]",
        get_fill_color="c",
        pickable=True,
    )


def inert(text: object) -> str:
    """deck.gl evaluates a data value that starts with "@@". Behind a zero-width space it is only text."""
    return f"\u200b{text}" if str(text).startswith("@") else str(text)


def _places(rows: pd.DataFrame, texts: Iterable[object] | None) -> list[dict[str, Any]]:
    """Each located row's position `p` and, given `texts`, its text `t` and index label `i`."""
    positions = rows[["longitude", "latitude"]].to_numpy(float).round(5).tolist()
    marks: list[dict[str, Any]] = [{"p": position} for position in positions]
    if texts is not None:
        for mark, label, text in zip(marks, rows.index.tolist(), texts, strict=True):
            mark.update(i=label, t=inert(text))
    return [mark for mark in marks if not math.isnan(sum(mark["p"]))]


def _lines(name: str, paths: object, colour: list[int] | str, width: float) -> pdk.Layer:
    return pdk.Layer(
        "PathLayer",
        paths,
        id=name,
        get_path="path",
        get_color=colour,
        get_width=width,
        width_units=String("pixels"),
        pickable=False,
    )


def _polygons(name: str, colour: list[int]) -> pdk.Layer:
    rings = f"{OUTLINES}/{name}.json"
    return pdk.Layer(
        "SolidPolygonLayer", rings, id=name, get_polygon="path", get_fill_color=colour, pickable=False
    )


@cache
def _asset_table(name: str) -> pd.DataFrame:
    return pd.read_parquet(ASSETS / f"{name}.parquet")


def _surroundings(area: Area, scale: float) -> Area:
    return Area.centred(*area.centre, _SURROUNDINGS_PX * scale)
