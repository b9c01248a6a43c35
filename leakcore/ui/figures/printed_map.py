"""A still map for paper: one small SVG with outlines, towns, a scale bar, points, routes and a key."""

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape

import numpy as np
import pandas as pd
import shapely

from leakcore import ASSETS
from leakcore.geo.grid import Area, latitude_of, mercator
from leakcore.geo.layers import TOWNS, find_layer
from leakcore.geo.neighbours import EARTH_RADIUS_KM
from leakcore.ui.figures.basemap import OUTLINES
from leakcore.ui.figures.style import BLUE, Style

_INK, _WATER, _LAND, _BORDER = "#1c2733", "#d3e6f5", "#faf9f5", "#808a96"
_HALO = 'stroke="#fff" stroke-width="3" stroke-linejoin="round" paint-order="stroke"'
_LETTER_PX, _LINE_PX = 6.2, 16
_TOWN_CLEARANCE_PX = 14
_LONGEST_INSIDE = 3
_MARGINS_PX = 56
_CLOSEST, _OUTLINES_ABOVE, _COUNTIES_BELOW = 5e-5, 0.001, 0.02
"""Degrees a pixel."""
Box = tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Marks:
    """Rows with a `latitude` and `longitude`, drawn alike. With a `name` they are in the key."""

    name: str
    places: pd.DataFrame
    style: Style
    labels: Sequence[object] | None = None
    """One for each row. A short one, such as a stop's number, goes inside its mark."""
    square: bool = False


@dataclass(frozen=True, eq=False)
class Route:
    """A line through rows with a `latitude` and `longitude`, in order."""

    places: pd.DataFrame
    colour: str = BLUE


@dataclass(frozen=True, eq=False)
class Shapes:
    """A layer's points, lines or polygons in degrees, drawn under the marks."""

    name: str
    shapes: np.ndarray
    colour: str


@dataclass(frozen=True)
class _Frame:
    """Web Mercator at `scale` degrees a pixel, about the middle of `area`."""

    area: Area
    scale: float
    width: int
    height: int

    def pixels(self, degrees: np.ndarray) -> np.ndarray:
        """From rows of longitude and latitude."""
        latitude, longitude = self.area.centre
        across, up = degrees[:, 0] - longitude, mercator(degrees[:, 1]) - mercator(latitude)
        return np.column_stack([across, -up]) / self.scale + (self.width / 2, self.height / 2)

    def place(self, places: pd.DataFrame) -> np.ndarray:
        return self.pixels(places[["longitude", "latitude"]].to_numpy(float))

    def shows(self, pixels: np.ndarray) -> np.ndarray:
        return np.asarray(((pixels >= 0) & (pixels <= (self.width, self.height))).all(axis=1))

    def cut(self, shapes: np.ndarray) -> np.ndarray:
        """The single parts of shapes that lie in or just outside the frame, in pixels."""
        latitude, longitude = self.area.centre
        reach = np.array([-0.51, 0.51]) * self.scale
        west, east = longitude + reach * self.width
        south, north = latitude_of(mercator(latitude) + reach * self.height)
        parts = shapely.get_parts(shapely.clip_by_rect(shapes, west, south, east, north))
        return shapely.simplify(shapely.transform(parts, self.pixels), 0.4)


def printed_map(
    marks: Sequence[Marks],
    routes: Sequence[Route] = (),
    *,
    layers: Sequence[Shapes] = (),
    area: Area | None = None,
    width: int = 700,
    height: int = 420,
) -> str | None:
    """SVG to put inside a page, with all text escaped; None if nothing has a location.

    It shows `area`, or else all the marks and routes. Later marks lie on top. Marks that would hide one
    another are drawn once, so a province takes little more room than a county.

    >>> wells = Marks("Wells", pd.DataFrame({"latitude": [52.2, 53.6], "longitude": -113.8}), Style(BLUE))
    >>> "Edmonton" in printed_map([wells])
    True
    """
    drawn: list[Marks | Route] = [*marks, *routes]
    places = [each.places[["latitude", "longitude"]].to_numpy(float) for each in drawn]
    area = area or Area.around(*np.concatenate([np.empty((0, 2)), *places]).T)
    if area is None:
        return None
    scale = max(area.width / (width - _MARGINS_PX), area.height / (height - _MARGINS_PX), _CLOSEST)
    frame = _Frame(area, scale, width, height)
    taken: list[Box] = [(0, height - 32, width / 4 + 20, height)]
    labels = [label for each in marks for label in _labels(frame, each, taken)]
    key, key_height = _key(marks, layers, width)
    parts = [
        f'<svg class="map" role="img" aria-label="Map of {area}" viewBox="0 0 {width} {height + key_height}" '
        f'font-family="system-ui, sans-serif" font-size="11" fill="{_INK}">',
        f'<svg width="{width}" height="{height}">',
        *_ground(frame),
        *(_layer(frame, each) for each in layers),
        *(_route(frame, each) for each in routes),
        *(_dots(_distinct(frame, each), each.style, each.square) for each in marks),
        *_towns(frame, taken),
        *labels,
        _scale_bar(frame),
        f'<rect width="{width}" height="{height}" fill="none" stroke="{_BORDER}"/></svg>',
        f'<g transform="translate(0 {height})">{key}</g></svg>',
    ]
    return "".join(parts)


@cache
def _outline(name: str) -> np.ndarray:
    paths = [row["path"] for row in json.loads((ASSETS / OUTLINES / f"{name}.json").read_text())]
    if name in ("land", "lakes"):
        return shapely.make_valid([shapely.Polygon(path) for path in paths if len(path) > 3])
    return np.array([shapely.LineString(path) for path in paths])


@cache
def _counties() -> np.ndarray:
    points = pd.read_parquet(ASSETS / "counties.parquet")
    return shapely.linestrings(points[["x", "y"]].to_numpy(float), indices=pd.factorize(points["line"])[0])


def _ground(frame: _Frame) -> Iterator[str]:
    """Close up, the outlines are too coarse to say on which side of a shore or a border a well lies."""
    is_close = frame.scale < _OUTLINES_ABOVE
    yield f'<rect width="{frame.width}" height="{frame.height}" fill="{_LAND if is_close else _WATER}"/>'
    if is_close:
        return
    yield _path(frame.cut(_outline("land")), f'fill="{_LAND}"')
    yield _path(frame.cut(_outline("lakes")), f'fill="{_WATER}"')
    yield _path(frame.cut(_outline("rivers")), 'fill="none" stroke="#a9cdea"')
    if frame.scale < _COUNTIES_BELOW:
        yield _path(frame.cut(_counties()), 'fill="none" stroke="#d5d9de" stroke-width="0.7"')
    yield _path(frame.cut(_outline("borders")), f'fill="none" stroke="{_BORDER}"')


def _path(parts: np.ndarray, look: str) -> str:
    """Lines and polygons that are already in pixels."""
    lines = [*parts[shapely.get_dimensions(parts) == 1], *shapely.get_rings(parts)]
    steps = ("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in shapely.get_coordinates(line)) for line in lines)
    return f'<path d="{"".join(steps)}" fill-rule="evenodd" {look}/>' if lines else ""


def _layer(frame: _Frame, layer: Shapes) -> str:
    parts, stroke = frame.cut(layer.shapes), f'stroke="{layer.colour}"'
    points, lines, areas = (parts[shapely.get_dimensions(parts) == size] for size in range(3))
    return (
        _path(areas, f'fill="{layer.colour}" fill-opacity="0.15" {stroke} stroke-width="0.7"')
        + _path(lines, f'fill="none" {stroke} stroke-width="1.3"')
        + _dots(np.unique(shapely.get_coordinates(points).round(), axis=0), Style(layer.colour, 2), True)
    )


def _route(frame: _Frame, route: Route) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in frame.place(route.places) if not math.isnan(x + y))
    look = f'fill="none" stroke="{route.colour}" stroke-width="1.6" stroke-linejoin="round"'
    return f'<polyline points="{points}" {look}/>'


def _distinct(frame: _Frame, marks: Marks) -> np.ndarray:
    """The marks in view, with one for all that share a cell as wide as their radius."""
    pixels = frame.place(marks.places)
    pixels = pixels[frame.shows(pixels)]
    cells = (pixels / max(marks.style.radius, 2)).astype(np.int64)
    return pixels[~pd.Series(cells[:, 0] * frame.height + cells[:, 1]).duplicated().to_numpy()]


def _dots(pixels: np.ndarray, style: Style, square: bool = False) -> str:
    """Each is the cap of a very short stroke. One of no length would lose its square cap in a PDF."""
    if not len(pixels):
        return ""
    steps = "".join(f"M{x:.1f},{y:.1f}h.01" for x, y in pixels)
    strokes = [(style.colour, 2 * style.radius)]
    if style.hollow:
        strokes.append(("#fff", max(2 * style.radius - 2.6, 0)))
    elif style.radius >= 3:
        strokes.insert(0, ("#fff", 2 * style.radius + 1.4))
    cap = "square" if square else "round"
    return "".join(
        f'<path d="{steps}" stroke="{colour}" stroke-width="{size:g}" stroke-linecap="{cap}"/>'
        for colour, size in strokes
    )


def _labels(frame: _Frame, marks: Marks, taken: list[Box]) -> Iterator[str]:
    if marks.labels is None:
        return
    pixels, colour = frame.place(marks.places), marks.style.colour
    for (x, y), label, shown in zip(pixels, map(str, marks.labels), frame.shows(pixels), strict=True):
        if not (shown and label):
            continue
        if len(label) <= _LONGEST_INSIDE:
            taken.append((x - 9, y - 9, x + 9, y + 9))
            yield _dots(np.array([[x, y]]), Style(colour, 8), marks.square)
            look = 'text-anchor="middle" font-size="10" font-weight="700" fill="#fff"'
            yield f'<text x="{x:.1f}" y="{y + 3.5:.1f}" {look}>{escape(label)}</text>'
        else:
            taken.append(box := _box_above(frame, x, y - marks.style.radius, label))
            yield _name(box, label, 'font-weight="700"')


def _box_above(frame: _Frame, x: float, y: float, words: str) -> Box:
    half = len(words) * _LETTER_PX / 2 + 3
    middle = min(max(x, half), frame.width - half)
    return middle - half, y - _LINE_PX, middle + half, y


def _name(box: Box, words: str, look: str) -> str:
    where = f'x="{(box[0] + box[2]) / 2:.1f}" y="{box[3] - 5:.1f}" text-anchor="middle"'
    return f"<text {where} {look} {_HALO}>{escape(words)}</text>"


def _towns(frame: _Frame, taken: list[Box]) -> Iterator[str]:
    """The largest towns whose names crowd neither each other nor a label."""
    towns = find_layer(TOWNS, {})
    pixels = frame.pixels(shapely.get_coordinates(towns.shapes))
    shown, room = frame.shows(pixels) & (pixels[:, 1] > _LINE_PX), _TOWN_CLEARANCE_PX
    left = frame.width * frame.height // 14_000
    for (x, y), name in zip(pixels[shown], towns.attributes["name"][shown], strict=True):
        west, top, east, bottom = box = _box_above(frame, x, y, name)
        if any(west < e and east > w and top < b and bottom > t for w, t, e, b in taken):
            continue
        taken.append((west - room, top - room, east + room, bottom + room))
        yield _dots(np.array([[x, y]]), Style("#3d4956", 2.4, hollow=True))
        yield _name(box, name, 'fill="#3d4956"')
        if not (left := left - 1):
            return


def km_a_degree(latitude: float) -> float:
    """Of longitude."""
    return math.radians(EARTH_RADIUS_KM) * math.cos(math.radians(latitude))


def _scale_bar(frame: _Frame) -> str:
    """True at the middle of the map. North is up."""
    km_a_pixel = frame.scale * km_a_degree(frame.area.centre[0])
    longest = km_a_pixel * frame.width / 4
    power = 10 ** math.floor(math.log10(longest))
    km = max(step * power for step in (1, 2, 5) if step * power <= longest)
    length, y = f"{km:,g} km" if km >= 1 else f"{1000 * km:g} m", frame.height - 10
    return (
        f'<path class="scale" d="M10,{y - 4}v4h{km / km_a_pixel:.1f}v-4" fill="none" stroke="{_INK}" '
        f'stroke-width="1.4"/><text x="14" y="{y - 5}" {_HALO}>{length}</text>'
        f'<text x="{frame.width - 8}" y="16" text-anchor="end" {_HALO}>↑ N</text>'
    )


def _key(marks: Sequence[Marks], layers: Sequence[Shapes], width: int) -> tuple[str, int]:
    """The key, topmost marks first, and its height."""
    entries = [
        (each.name, each.style, each.square) for each in reversed(marks) if each.name and len(each.places)
    ]
    entries += [(each.name, Style(each.colour, 4, hollow=True), True) for each in layers]
    parts, x, y = [], 0.0, _LINE_PX
    for name, style, square in entries:
        room = 26 + len(name) * _LETTER_PX
        if x and x + room > width:
            x, y = 0, y + _LINE_PX
        mark = Style(style.colour, min(max(style.radius, 2), 5), style.hollow)
        parts += [
            _dots(np.array([[x + 6, y - 4]]), mark, square),
            f'<text x="{x + 15:.0f}" y="{y}">{escape(name)}</text>',
        ]
        x += room
    return "".join(parts), y + 5 if entries else 0
