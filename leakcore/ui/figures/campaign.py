"""Figures of a field plan and of its results."""

from collections.abc import Mapping
from itertools import cycle

import pandas as pd
import plotly.graph_objects as go
import pydeck as pdk

from leakcore.campaign.expected_finds import OLDEST_FIRST, PLAN, RANDOM, RANK_FIRST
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

_CHOICES = {
    PLAN: (BLUE, "solid"),
    RANK_FIRST: (GREEN, "dashdot"),
    OLDEST_FIRST: (ORANGE, "dash"),
    RANDOM: (GREY, "dot"),
}
_SAMPLE, _NEAR = Style(BLUE, 4.5), Style(BLUE, 9, hollow=True)
_PROGRESS = {
    SERIOUS: Style(CRIMSON, 5.5),
    NON_SERIOUS: Style(ORANGE, 4.0),
    NO_LEAK: Style(GREEN, 3.2),
    NO_ACCESS: Style(PURPLE, 4.0, hollow=True),
    NOT_FOUND: Style(GREY, 4.0, hollow=True),
    TO_DO: Style(SKY, 4.0),
}
_BASE, _TO_SAMPLE = Style(GREEN, 7), Style(PURPLE, 5.5)
_VISIT = "planned visit"
_LABELLED_TRIPS, _NAMED_DAYS = 60, 8
_LAYOUT = {
    "margin": {"l": 0, "r": 8, "t": 8, "b": 0},
    "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
}


def yield_curve(plan: Plan) -> go.Figure:
    """Expected finds against the budget, with the plan's interval as a band."""
    figure, measure = go.Figure(layout=_LAYOUT | {"hovermode": "x unified"}), plan.outlook.measure
    for choice, line in plan.outlook.curve.groupby("choice", sort=False):
        colour, dash = _CHOICES[choice]
        if choice == PLAN:
            figure.add_trace(band(line[measure], line, faded(colour, 0.18)))
        figure.add_scatter(
            x=line[measure],
            y=line["expected"],
            name=choice,
            mode="lines" if len(line) > 1 else "markers",
            line={"color": colour, "dash": dash},
            customdata=line[["low", "high"]],
            hovertemplate="%{y:.1f} (%{customdata[0]:.0f} to %{customdata[1]:.0f})",
        )
    figure.add_vline(plan.outlook.budget, line={"color": GREY, "width": 1})
    figure.update_xaxes(title=measure.capitalize(), rangemode="tozero")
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
    if plan.days is None:
        group, routes = "trip", [trip for _, trip in stops.groupby("trip")]
    else:
        group, routes = "day", list(plan.paths.values())
    starts = stops.sort_values([group, "stop"]).drop_duplicates(group)[
        : 0 if len(routes) > _LABELLED_TRIPS else None
    ]
    crowded = group == "day" and len(routes) > _NAMED_DAYS
    names = (number if crowded else f"{group.capitalize()} {number}" for number in starts[group])
    layers = [
        paths_layer(
            "trips", (route[["longitude", "latitude"]].to_numpy(float) for route in routes), cycle([GREY])
        ),
        labels_layer("trip names", starts, names, SKY if dark else BLUE, dark),
    ]
    legend: dict[str, Style] = {}
    if plan.water is not None and len(plan.water):
        tips = "Likely anomalous sample " + plan.water["sample_id"]
        layers += [
            points_layer("samples", plan.water, _SAMPLE, tips),
            points_layer("near water", stops[stops["near_water"].notna()], _NEAR),
        ]
        legend |= {"likely anomalous water": _SAMPLE, "well near it": _NEAR}
    if plan.sites is not None and len(plan.sites):
        tips = plan.sites["site_id"] + ": " + plan.sites["sample_for"]
        layers.append(points_layer("water stops", plan.sites, _TO_SAMPLE, tips))
        legend["water stop"] = _TO_SAMPLE
    if budget := plan.settings.budget:
        layers.append(
            points_layer("bases", pd.DataFrame(budget.bases, columns=["latitude", "longitude"]), _BASE)
        )
        legend["base"] = _BASE
    return layers, legend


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
