"""The kinds of layer that a map is made of, and its legend."""

import html
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk
import shapely
from pydeck.bindings.json_tools import default_serialize
from pydeck.types import String

from leakcore.geo.grid import Area
from leakcore.geo.layers import Layer
from leakcore.ui.figures.style import Style, rgba

# On a dark page, a white edge would make the smallest dots the brightest.
_SMALLEST_EDGED = 3.5
_MOST_MARKS, _MOST_VERTICES = 3_000, 20_000


def to_json(layer: pdk.Layer) -> str:
    """pydeck indents its JSON, which triples what the browser has to parse."""
    return json.dumps(layer, default=default_serialize, separators=(",", ":"))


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
    return lines_layer(name, lines, "c", 2)


def labels_layer(
    name: str, rows: pd.DataFrame, texts: Iterable[object], ink: str, dark: bool, size: float = 12.5
) -> pdk.Layer:
    """Words above points. Their halo keeps them legible over dots, and on either theme."""
    return pdk.Layer(
        "TextLayer",
        _places(rows, texts),
        id=name,
        get_position="p",
        get_text="t",
        get_size=size,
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


def shapes_layers(layer: Layer, colour: str, area: Area, scale: float) -> list[pdk.Layer]:
    """A user's layer within `area`, with no more detail than `scale` degrees a pixel can show."""
    box, bounds = (area.west, area.south, area.east, area.north), layer.bounds
    near = (bounds[:, :2] <= box[2:]).all(axis=1) & (bounds[:, 2:] >= box[:2]).all(axis=1)
    is_speck = (bounds[:, 2:] - bounds[:, :2]).max(axis=1) < 2 * scale
    shapes = layer.shapes[near & ~is_speck]
    scattered = shapely.get_dimensions(shapes) == 0
    specks = np.vstack([bounds[near & is_speck, :2], shapely.get_coordinates(shapes[scattered])])
    shapes = shapes[~scattered]
    is_area = shapely.get_dimensions(shapes) == 2
    shapes[is_area] = shapely.boundary(shapely.buffer(shapes[is_area], 0))
    lines = shapely.get_parts(shapely.clip_by_rect(shapes, *box))
    lines = shapely.segmentize(
        shapely.simplify(lines[shapely.length(lines) > 0], scale / 2, preserve_topology=False), 80 * scale
    )
    lines = lines[np.argsort(-shapely.length(lines))]
    fitting = np.cumsum(shapely.get_num_coordinates(lines)) <= _MOST_VERTICES
    fitting[:1] = True
    specks = np.vstack([specks, shapely.get_coordinates(shapely.centroid(lines[~fitting]))])
    places = pd.DataFrame(specks[thinned(specks, scale)], columns=["longitude", "latitude"])
    paths = [{"path": shapely.get_coordinates(line).round(5).tolist()} for line in lines[fitting]]
    return [
        lines_layer(f"lines of {layer.name}", paths, rgba(colour), 1.8),
        points_layer(f"points of {layer.name}", places, Style(colour, 2.2), [layer.name] * len(places)),
    ]


def thinned(places: np.ndarray, scale: float) -> np.ndarray:
    """The first of the places in each few pixels, so that any number of them can be drawn."""
    kept, side = np.arange(len(places)), 2 * scale
    while len(kept) > _MOST_MARKS:
        squares = np.floor(places[kept] / side)
        kept, side = kept[~pd.Index(squares[:, 0] * 2**26 + squares[:, 1]).duplicated()], 2 * side
    return kept


def lines_layer(name: str, paths: object, colour: list[int] | str, width: float) -> pdk.Layer:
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


def _places(rows: pd.DataFrame, texts: Iterable[object] | None) -> list[dict[str, Any]]:
    """Each located row's position `p` and, given `texts`, its text `t` and index label `i`."""
    positions = rows[["longitude", "latitude"]].to_numpy(float).round(5).tolist()
    marks: list[dict[str, Any]] = [{"p": position} for position in positions]
    if texts is not None:
        for mark, label, text in zip(marks, rows.index.tolist(), texts, strict=True):
            mark.update(i=label, t=str(text))
    return [mark for mark in marks if not math.isnan(sum(mark["p"]))]
