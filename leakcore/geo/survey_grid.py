"""Lines to steer by when close in: townships and sections in western Canada, and a graticule elsewhere."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from leakcore.geo.grid import Area
from leakcore.geo.land_survey import Parcels

TOWNSHIPS_BELOW, SECTIONS_BELOW = 0.003, 0.0005
"""Degrees of longitude in a pixel."""
_TOWNSHIPS_NAMED_BELOW = 0.0015
_GRATICULE_PX = 130
_SOUTH_EAST, _NORTH_WEST = 1, 13
_WITH_ROADS = np.array([81, 80.5]) / 80
_SURVEYED = (Area(-120, 49, -97.4, 60), Area(-122, 55.6, -120, 56.8))
"""The prairies, and British Columbia's Peace River block."""


@dataclass(frozen=True)
class Grid:
    """`major` and `minor` lines of (longitude, latitude), and `labels` with a place and a name."""

    major: np.ndarray
    minor: np.ndarray
    labels: pd.DataFrame


def reference_grid(area: Area, scale: float) -> Grid | None:
    """The grid for a view of `area` at `scale` degrees a pixel; None while it is too far out to need one."""
    if scale >= TOWNSHIPS_BELOW:
        return None
    townships = _overlapping(_townships(), area)
    if townships.empty:
        return _graticule(area, scale)
    names = "{township}-{range} W{meridian}"
    if scale >= SECTIONS_BELOW:
        named = townships if scale < _TOWNSHIPS_NAMED_BELOW else townships[:0]
        return Grid(_outlines(townships), _outlines(townships[:0]), _labels(named, names))
    numbers = townships[["township", "range", "meridian"]].merge(
        pd.DataFrame({"section": range(1, 37)}), "cross"
    )
    sections = _overlapping(_with_edges(numbers, numbers["section"].to_numpy(), 1), area)
    return Grid(_outlines(townships), _outlines(sections), _labels(sections, "{section}-" + names))


@cache
def _townships() -> pd.DataFrame:
    every = pd.MultiIndex.from_product([range(1, 128), range(1, 35), range(1, 7)])
    numbers = every.to_frame(index=False, name=["township", "range", "meridian"])
    townships = _with_edges(numbers, np.ones(len(numbers), int), 6)
    corners = townships["south"].to_numpy(), townships["east"].to_numpy()
    return townships[np.logical_or.reduce([area.holds(*corners) for area in _SURVEYED])]


def _with_edges(numbers: pd.DataFrame, sections: np.ndarray, across: int) -> pd.DataFrame:
    """The edges of blocks of `across` sections a side, given the section in each one's south-east corner."""
    township, range_, meridian = numbers[["township", "range", "meridian"]].to_numpy().T
    first = np.ones(len(numbers), int)

    def centres(*parcel: np.ndarray) -> np.ndarray:
        places = Parcels(*parcel).centres()
        return np.column_stack([places.longitude, places.latitude])

    # The first range is whole, so it gives the size of a subdivision in every range.
    corner, opposite = (
        centres(first * at, first, township, first, meridian) for at in (_SOUTH_EAST, _NORTH_WEST)
    )
    step = (opposite - corner) / 3
    start = centres(first * _SOUTH_EAST, sections, township, range_, meridian) - step / 2
    (east, south), (west, north) = start.T, (start + 4 * across * _WITH_ROADS * step).T
    # The last range before a meridian is cut short by it.
    west = np.fmax(west, centres(first, first, township, first, meridian + 1)[:, 0] - step[:, 0] / 2)
    return numbers.assign(west=west, south=south, east=east, north=north).dropna().query("west < east")


def _overlapping(blocks: pd.DataFrame, area: Area) -> pd.DataFrame:
    across = (blocks["east"] >= area.west) & (blocks["west"] <= area.east)
    return blocks[across & (blocks["north"] >= area.south) & (blocks["south"] <= area.north)]


def _outlines(blocks: pd.DataFrame) -> np.ndarray:
    """The east and south sides of each block. Its neighbours give the other two."""
    return blocks[["east", "north", "east", "south", "west", "south"]].to_numpy().reshape(-1, 3, 2)


def _labels(blocks: pd.DataFrame, pattern: str) -> pd.DataFrame:
    width = blocks["east"] - blocks["west"]
    blocks = blocks[width > 0.7 * width.max()]
    return pd.DataFrame(
        {
            "latitude": (blocks["south"] + blocks["north"]) / 2,
            "longitude": (blocks["west"] + blocks["east"]) / 2,
            "name": [pattern.format(**block) for block in blocks.to_dict("records")],
        }
    )


def _graticule(area: Area, scale: float) -> Grid:
    steps = 10 ** np.floor(np.log10(_GRATICULE_PX * scale)) * np.array([1, 2, 5, 10])
    step = steps[steps >= _GRATICULE_PX * scale][0]
    x, y = (
        step * np.arange(np.ceil(low / step), high / step)
        for low, high in ((area.west, area.east), (area.south, area.north))
    )
    lines = [[(at, area.south), (at, area.north)] for at in x] + [
        [(area.west, at), (area.east, at)] for at in y
    ]
    labels = pd.MultiIndex.from_product([y, x]).to_frame(index=False, name=["latitude", "longitude"]).round(6)
    names = [f"{latitude:.9g}, {longitude:.9g}" for latitude, longitude in labels.to_numpy()]
    return Grid(np.zeros((0, 2, 2)), np.array(lines).reshape(-1, 2, 2), labels.assign(name=names))
