"""Scored rows as map layers: a dot each while a browser can take them, and a grid beyond that."""

import html
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pydeck as pdk

from leakcore.geo import grid
from leakcore.geo.grid import Area
from leakcore.ui.figures.map_layers import cells_layer, points_layer
from leakcore.ui.figures.style import SHADES, Style

MOST_POINTS = 8_000
POINTS_OVER_GRID = 200
CELL_PX, _MOST_CELLS = 12, 9_000


@dataclass(frozen=True)
class Shading:
    """The grid's layer, and the key to its shades."""

    layer: pdk.Layer
    legend: str
    """As HTML."""
    shades: dict[str, Style]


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


def shading(
    latitude: np.ndarray,
    longitude: np.ndarray,
    urgent: np.ndarray,
    area: Area,
    scale: float,
    *,
    noun: str,
    urgency: str,
) -> Shading:
    """Cells that count every point, shaded by their `urgent` points or, if there are none, by all."""
    side = CELL_PX * scale
    while area.width * area.height > _MOST_CELLS * side**2:
        side *= 2
    cells = grid.cells(latitude, longitude, urgent, side, area)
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
    shades = {f"{title}: {start:,}+": Style(shade) for start, shade in zip(starts, SHADES, strict=False)}
    return Shading(cells_layer("cells", cells, colours, tips), legend, shades)


def class_starts(counts: np.ndarray) -> np.ndarray:
    """The least count of each shade. Zero has a shade to itself, and the darkest takes the top few cells.

    >>> class_starts(np.arange(102)).tolist(), class_starts(np.array([0] * 99 + [2])).tolist()
    ([0, 1, 41, 76, 94], [0, 2])
    """
    some = np.quantile(counts[counts > 0], [0, 0.4, 0.75, 0.93], method="nearest")
    return np.unique([counts.min(), *some])
