"""What all figures share: layout, marks, and colour-blind-safe colours (after Okabe and Ito)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from leakcore.priority.ranking import BANDS
from leakcore.water import statuses
from leakcore.wells import states
from leakcore.wells.calibration import LOW, NOT_SCORED, OUTSIDE_MODEL, TEST_FIRST, TEST_NEXT, WATCH
from leakcore.wells.reading.fields import NO_LEAK
from leakcore.wells.reading.labels import REPAIRED


@dataclass(frozen=True)
class Style:
    """How a point is drawn. Size and shape repeat what the colour says."""

    colour: str
    radius: float = 4.0
    hollow: bool = False


BLUE, SKY, GREEN, YELLOW = "#0072b2", "#56b4e9", "#009e73", "#f0e442"
ORANGE, VERMILION, PURPLE = "#e69f00", "#d55e00", "#cc79a7"
GREY, CRIMSON = "#8b95a1", "#c81e3c"
SELECTED, INDIGO = "#1a9bf0", "#7a5cd6"
LAYER_COLOURS = ("#1b9aaa", "#a6761d", "#7f9a1e", "#b5579a", "#5f7fa8")
COLUMN_COLOURS = ("#332288", "#44aa99", "#aa4499", "#999933", "#882255", "#6699cc", "#997755")
"""For a column's values. Like the layers', they are none of the colours that say how urgent a thing is."""
CATEGORICAL = (BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, GREY, YELLOW)
SHADES = ("#1b7fd61e", "#1b7fd650", "#1b7fd688", "#1b7fd6c0", "#1b7fd6ff")
"""From few to many. They grow more opaque, so that they run the same way on a light and a dark page."""

TIER_STYLES: Mapping[str, Style] = MappingProxyType(
    {
        TEST_FIRST: Style(CRIMSON, 5.5),
        TEST_NEXT: Style(ORANGE, 4.0),
        WATCH: Style(SKY, 3.0),
        LOW: Style(GREY, 2.4),
        OUTSIDE_MODEL: Style(PURPLE, 4.0, hollow=True),
        NOT_SCORED: Style(GREY, 2.6, hollow=True),
    }
)

PLANNED, WATER_SITES, OTHER_WELLS = Style(INDIGO, 4.0), Style(BLUE, 3.4), Style("#5d6975", 2.2)
PRIORITY_STYLES: Mapping[str, Style] = MappingProxyType(
    dict(
        zip(
            BANDS,
            (TIER_STYLES[tier] for tier in (TEST_FIRST, TEST_NEXT, WATCH, LOW, NOT_SCORED)),
            strict=True,
        )
    )
)
STATE_STYLES: Mapping[str, Style] = MappingProxyType(
    {
        states.OPEN: Style(CRIMSON, 6.0),
        states.DUE: Style(ORANGE, 5.0),
        states.LEAKING: Style(VERMILION, 4.0, hollow=True),
        states.PLANNED: PLANNED,
        states.VISITED: Style(INDIGO, 4.0, hollow=True),
        REPAIRED: Style(GREEN, 4.0, hollow=True),
        NO_LEAK: Style(GREEN, 3.2),
        states.UNTESTED: Style(GREY, 2.4),
    }
)

STATUS_STYLES: Mapping[str, Style] = MappingProxyType(
    {
        statuses.LIKELY: Style(CRIMSON, 6.0),
        statuses.POSSIBLY: Style(ORANGE, 5.0),
        statuses.NATURAL: Style(BLUE, 3.6),
        statuses.INSUFFICIENT: Style(PURPLE, 3.6, hollow=True),
        statuses.BELOW: Style(GREY, 2.2),
    }
)
GROUP_COLOURS = MappingProxyType({"salinity": BLUE, "redox": ORANGE, "other": GREY})
LIKELIHOOD_AXIS = {"title": {"text": "Likelihood (share of votes)"}, "range": [0, 1], "dtick": 0.2}
THIS_SAMPLE = {"color": CRIMSON, "size": 14, "symbol": "diamond", "line": {"color": "white", "width": 1.5}}
_BACKDROP_POINTS = 500


def rgba(colour: str, alpha: int = 255) -> list[int]:
    """A colour as a map layer takes it. A colour's own alpha, if it has one, wins.

    >>> rgba("#0072b2", 128)
    [0, 114, 178, 128]
    """
    return [*bytes.fromhex(colour.removeprefix("#")), alpha][:4]


def faded(colour: str, opacity: float) -> str:
    """A see-through colour.

    >>> faded("#0072b2", 0.2)
    'rgba(0,114,178,0.2)'
    """
    return "rgba({},{},{},{})".format(*rgba(colour)[:3], opacity)


def status_colour(likelihood: float) -> str:
    """The colour of the status that a likelihood gives."""
    return STATUS_STYLES[statuses.statuses(np.array([likelihood]), np.array([False]))[0]].colour


def framed(figure: go.Figure, height: int, top: int = 36) -> go.Figure:
    """Tight margins, and the legend in a row above the plot."""
    legend = {"orientation": "h", "x": 0, "y": 1.0, "yanchor": "bottom"}
    margin = {"l": 10, "r": 10, "t": top, "b": 10}
    return figure.update_layout(template="plotly_white", height=height, margin=margin, legend=legend)


def panels(titles: Sequence[str], height: int, columns: int | None = None, **options: Any) -> go.Figure:
    """An empty figure with a panel for each title, and its legend on top."""
    columns = columns or len(titles)
    rows = -(-len(titles) // columns)
    figure = make_subplots(rows, columns, subplot_titles=list(titles), **options)
    figure.update_annotations(font_size=13)
    top = 28 if any(titles) else 4
    legend = {"orientation": "h", "x": 0, "y": 1 + top / height * 1.4, "yanchor": "bottom"}
    figure.update_layout(height=height, margin={"l": 10, "r": 10, "t": top + 6, "b": 10}, legend=legend)
    axis = {"automargin": True, "ticks": "", "ticklabelstandoff": 4, "title_font_size": 13}
    return figure.update_xaxes(axis).update_yaxes(axis)


def whiskers(table: pd.DataFrame, middle: str = "value") -> dict[str, Any]:
    """Error bars from a table's `low` to its `high`."""
    above, below = table["high"] - table[middle], table[middle] - table["low"]
    return {"array": above, "arrayminus": below, "color": GREY, "thickness": 1.3, "width": 3}


def band(x: Iterable[float], table: pd.DataFrame, colour: str) -> go.Scatter:
    """The area between a table's `low` and its `high`."""
    x, y = list(x), [*table["high"], *table["low"][::-1]]
    return go.Scatter(
        x=x + x[::-1], y=y, mode="none", fill="toself", fillcolor=colour, showlegend=False, hoverinfo="skip"
    )


def diagonal(end: float = 1.0, name: str = "") -> go.Scatter:
    """The dotted line on which x equals y."""
    line = {"color": GREY, "dash": "dot", "width": 1.3}
    return go.Scatter(
        x=[0, end], y=[0, end], mode="lines", line=line, name=name, showlegend=bool(name), hoverinfo="skip"
    )


def backdrop(samples: pd.DataFrame) -> list[tuple[str, pd.DataFrame, dict[str, object]]]:
    """A file's low-methane and high-methane samples, each thinned evenly, with a name and a marker."""
    looks = (("low methane", GREY, 0.35), ("high methane", BLUE, 0.85))
    layers = []
    for members, (name, colour, opacity) in zip(statuses.methane_classes(samples), looks, strict=True):
        rows = np.flatnonzero(members)
        thinned = samples.iloc[rows[:: len(rows) // _BACKDROP_POINTS + 1]]
        layers.append((name, thinned, {"color": colour, "opacity": opacity, "size": 5}))
    return layers
