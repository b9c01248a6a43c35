"""One well's figures: its realizations, and what moves its score."""

import html

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from leakcore.ui.figures.style import BLUE, GREY, TIER_STYLES, VERMILION
from leakcore.wells.calibration import TEST_FIRST_ABOVE, TEST_NEXT_ABOVE, tiers_of

_BINS = 50
_MOST_BARS = 10


def realization_counts(probabilities: np.ndarray) -> np.ndarray:
    """Counts in equal bins from 0 to 1. A bin holds its upper edge, as "above 0.6" does not hold 0.6.

    >>> np.flatnonzero(realization_counts(np.array([0.0, 0.6, 0.61, 1.0]))).tolist()
    [0, 29, 30, 49]
    """
    bins = np.ceil(probabilities.round(6) * _BINS - 1e-9).astype(int) - 1
    return np.bincount(bins.clip(0), minlength=_BINS)


def realization_histogram(probabilities: np.ndarray, threshold: float | None = None) -> go.Figure:
    """The realizations in their tiers' colours, with the paper's thresholds and the user's own marked."""
    middles = (np.arange(_BINS) + 0.5) / _BINS
    bars = go.Bar(
        x=middles,
        y=realization_counts(probabilities),
        width=0.9 / _BINS,
        marker_color=[TIER_STYLES[tier].colour for tier in tiers_of(middles)],
        hovertemplate="%{y} near %{x:.2f}<extra></extra>",
    )
    marks = sorted({TEST_NEXT_ABOVE, TEST_FIRST_ABOVE} | ({threshold} if threshold is not None else set()))
    dashes = {"color": GREY, "dash": "dash", "width": 1.5}
    layout = {
        "height": 175,
        "margin": {"l": 0, "r": 8, "t": 18, "b": 0},
        "xaxis": {"range": [0, 1], "dtick": 0.2, "title": "Score", "fixedrange": True},
        "yaxis": {"title": "Ways to fill gaps", "fixedrange": True},
        "shapes": [
            {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": dashes}
            for x in marks
        ],
        "annotations": [
            {"x": x, "yref": "paper", "y": 1, "yanchor": "bottom", "text": f"{x:g}", "showarrow": False}
            for x in marks
        ],
    }
    return go.Figure(bars, layout)


def contribution_bars(contributions: pd.Series) -> go.Figure:
    """The largest of `contributions`, which come largest first, with the rest in one bar."""
    shown, rest = contributions.iloc[:_MOST_BARS], contributions.iloc[_MOST_BARS:]
    labels = [
        *(html.escape(str(label)) for label in shown.index),
        *([f"{len(rest)} others"] if len(rest) else []),
    ]
    values = [*shown, rest.sum()][: len(labels)]
    reach = 1.3 * max(np.abs(values).max(), 0.01)
    bars = go.Bar(
        x=values,
        y=labels,
        orientation="h",
        marker_color=[VERMILION if value > 0 else BLUE for value in values],
        text=[f"{value:+.3f}" for value in values],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    layout = {
        "height": 60 + 27 * len(labels),
        "margin": {"l": 0, "r": 8, "t": 0, "b": 0},
        "xaxis": {"range": [-reach, reach], "title": "Change in score", "fixedrange": True},
        "yaxis": {"autorange": "reversed", "type": "category", "dtick": 1, "fixedrange": True},
    }
    return go.Figure(bars, layout)
