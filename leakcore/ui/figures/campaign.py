"""Figures of a field plan and of its results."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
import plotly.graph_objects as go
import pydeck as pdk

from leakcore.campaign.expected_finds import OLDEST_FIRST, PLAN, RANDOM
from leakcore.campaign.outcomes import TO_DO, PlanProgress
from leakcore.campaign.plan import Plan
from leakcore.ui.figures.map_layers import labels_layer, paths_layer, points_layer
from leakcore.ui.figures.style import (
    BLUE,
    CRIMSON,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    TIER_STYLES,
    Style,
    band,
    faded,
)
from leakcore.wells.calibration import NOT_SCORED
from leakcore.wells.reading.fields import NO_LEAK, NON_SERIOUS, SERIOUS
from leakcore.wells.reading.labels import NO_ACCESS, NOT_FOUND

_CHOICES = {PLAN: (BLUE, "solid"), OLDEST_FIRST: (ORANGE, "dash"), RANDOM: (GREY, "dot")}
_SAMPLE, _NEAR = Style(BLUE, 4.5), Style(BLUE, 9, hollow=True)
_PROGRESS = {
    SERIOUS: Style(CRIMSON, 5.5),
    NON_SERIOUS: Style(ORANGE, 4.0),
    NO_LEAK: Style(GREEN, 3.2),
    NO_ACCESS: Style(PURPLE, 4.0, hollow=True),
    NOT_FOUND: Style(GREY, 4.0, hollow=True),
    TO_DO: Style(SKY, 4.0),
}
_VISIT = "planned visit"
_LABELLED_TRIPS = 60
_LAYOUT = {
    "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
    "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
}


def yield_curve(plan: Plan) -> go.Figure:
    """Expected finds against the budget, with the plan's interval as a band."""
    figure = go.Figure(layout=_LAYOUT | {"hovermode": "x unified"})
    for choice, line in plan.outlook.curve.groupby("choice", sort=False):
        colour, dash = _CHOICES[choice]
        if choice == PLAN:
            figure.add_trace(band(line["visits"], line, faded(colour, 0.18)))
        figure.add_scatter(
            x=line["visits"],
            y=line["expected"],
            name=choice,
            mode="lines" if len(line) > 1 else "markers",
            line={"color": colour, "dash": dash},
            customdata=line[["low", "high"]],
            hovertemplate="%{y:.1f} (%{customdata[0]:.0f} to %{customdata[1]:.0f})",
        )
    figure.add_vline(len(plan.wells), line={"color": GREY, "width": 1})
    figure.update_xaxes(title="Visits", rangemode="tozero")
    return figure.update_yaxes(title=plan.outlook.unit.capitalize(), rangemode="tozero")


def visit_marks(plan: Plan, progress: PlanProgress | None) -> tuple[pd.Series, Mapping[str, Style]]:
    """What colours each visit: its outcome once crews have reported, else any tier that it was chosen by."""
    if progress and progress.visits["result"].notna().any():
        return progress.visits["result"].fillna(TO_DO), _PROGRESS
    if plan.by_priority:
        return pd.Series(_VISIT, plan.wells.index), {_VISIT: Style(ORANGE, 4.5)}
    return plan.wells["tier"].astype("str").fillna(NOT_SCORED), TIER_STYLES


def plan_layers(plan: Plan, dark: bool) -> tuple[list[pdk.Layer], Mapping[str, Style]]:
    """The trips and the anomalous water as map layers, and their legend."""
    stops = plan.wells.dropna(subset="trip").sort_values(["trip", "stop"])
    places = stops[["longitude", "latitude"]].to_numpy(float)
    paths = [places[rows] for rows in stops.groupby("trip").indices.values()]
    starts = stops[stops["stop"] == 1] if len(paths) <= _LABELLED_TRIPS else stops[:0]
    names = (f"Trip {trip}" for trip in starts["trip"])
    layers = [
        paths_layer("trips", paths, cycle([GREY])),
        labels_layer("trip names", starts, names, SKY if dark else BLUE, dark),
    ]
    if plan.water is None or plan.water.empty:
        return layers, {}
    tips = "Likely anomalous sample " + plan.water["sample_id"]
    layers += [
        points_layer("samples", plan.water, _SAMPLE, tips),
        points_layer("near water", stops[stops["near_water"].notna()], _NEAR),
    ]
    return layers, {"likely anomalous water": _SAMPLE, "well near it": _NEAR}


def hit_rate_chart(rates: pd.DataFrame) -> go.Figure:
    """Found against predicted, for the rows of one model in `campaign.review.hit_rates`."""
    rates = rates[rates["wells"] > 0]
    names = [
        f"{tier}<br>{group} ({wells:,})" for tier, group, wells in rates[["tier", "group", "wells"]].values
    ]
    figure = go.Figure(layout=_LAYOUT)
    figure.add_scatter(
        y=names,
        x=rates["rate"],
        name="Found",
        mode="markers",
        marker={"color": BLUE, "size": 11},
        error_x={"array": rates["high"] - rates["rate"], "arrayminus": rates["rate"] - rates["low"]},
    )
    if rates["predicted"].notna().any():
        diamond = {"color": ORANGE, "size": 12, "symbol": "diamond"}
        figure.add_scatter(y=names, x=rates["predicted"], name="Predicted", mode="markers", marker=diamond)
    figure.update_yaxes(type="category", range=[len(names) - 0.5, -0.5])
    return figure.update_xaxes(title="Share of wells that are serious", tickformat=".0%", range=[-0.02, 1.02])
