"""Figures of one water site's case: its history, its gas beside others, and the wells around it."""

import html
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure

from leakcore.geo.neighbours import KM_PER_DEGREE
from leakcore.ui.figures.style import (
    BLUE,
    CRIMSON,
    GREY,
    ORANGE,
    OTHER_WELLS,
    SKY,
    THIS_SAMPLE,
    VERMILION,
    Style,
    faded,
    framed,
)
from leakcore.water import findings, statuses
from leakcore.water.analytes import ANALYTES, METHANE_ABOVE
from leakcore.water.case import WELLS_LISTED, Case, distance_text
from leakcore.water.origin import RATIO, RATIO_ABOVE

FINDING_STYLES: Mapping[str, Style] = MappingProxyType(
    {
        findings.LIKELY: Style(CRIMSON, 6.0),
        findings.POSSIBLY: Style(ORANGE, 5.0),
        findings.NOT_ASSESSED: Style(GREY, 3.0, hollow=True),
        findings.NO_SIGN: Style(GREY, 2.8),
    }
)
DANGER_STYLE = Style(VERMILION, 9.0, hollow=True)
THIS_SITE, TO_INSPECT, OTHER_WELL, OTHER_SITE = (
    "this site",
    "well to inspect",
    "other well",
    "other water site",
)
PLACE_STYLES: Mapping[str, Style] = MappingProxyType(
    {
        THIS_SITE: Style(BLUE, 7.0),
        TO_INSPECT: Style(ORANGE, 5.5),
        OTHER_SITE: Style(BLUE, 4.0, hollow=True),
        OTHER_WELL: Style(GREY, 2.8),
    }
)
_DOTTED = {"dash": "dot", "color": GREY, "width": 1.5}
_D13C = "δ¹³C of methane (‰)"
_MOST_NEIGHBOURS = 300
_SPUD_MARGIN = pd.Timedelta(days=730)


def history_figure(case: Case) -> Figure | None:
    """The site's methane as points, with the spud dates of nearby wells; None without dated results."""
    samples = case.samples.dropna(subset=["sample_date", "CH4"])
    if samples.empty:
        return None
    figure, top = Figure(), 1.2 * max(samples["CH4"].max(), statuses.DANGEROUS_METHANE)
    for finding, rows in samples.groupby("finding", observed=True):
        symbols = np.select(
            [rows["CH4_censored"], rows[METHANE_ABOVE]], ["triangle-down", "triangle-up"], "circle"
        )
        figure.add_scatter(
            x=rows["sample_date"],
            y=rows["CH4"],
            name=str(finding),
            mode="markers",
            marker={"color": FINDING_STYLES[str(finding)].colour, "size": 12, "symbol": symbols},
            text=_escaped(rows["sample_id"]) + ": " + findings.methane_text(rows),
            hovertemplate="%{x|%Y-%m-%d}<br>%{text} mg/L<extra></extra>",
        )
    first, last = samples["sample_date"].min(), samples["sample_date"].max()
    wells = case.wells.head(WELLS_LISTED)
    wells = wells[wells["spud_date"].between(first - _SPUD_MARGIN, last + _SPUD_MARGIN)]
    for day in wells["spud_date"]:
        figure.add_shape(
            x0=day, x1=day, y0=0, y1=0.96 * top, type="line", line={"color": OTHER_WELLS.colour, "width": 1}
        )
    if len(wells):
        figure.add_scatter(
            x=wells["spud_date"],
            y=[0.96 * top] * len(wells),
            name="nearby well spudded",
            mode="markers",
            marker={"color": OTHER_WELLS.colour, "size": 9, "symbol": "square"},
            text=_well_tips(wells),
            hovertemplate="%{text}<extra></extra>",
        )
    for level in (statuses.HIGH_METHANE, statuses.DANGEROUS_METHANE):
        figure.add_hline(
            level, line=_DOTTED, annotation_text=f"{level:g} mg/L", annotation_position="top left"
        )
    days = pd.concat([samples["sample_date"], wells["spud_date"]])
    margin = max((days.max() - days.min()) / 20, pd.Timedelta(days=120))
    figure.update_xaxes(type="date", range=[days.min() - margin, days.max() + margin])
    figure.update_yaxes(title_text=ANALYTES["CH4"].title, range=[-0.05 * top, top])
    return framed(figure, 340).update_layout(showlegend=True)


def bernard_figure(case: Case) -> Figure | None:
    """C1/(C2+C3) against d13C; None if the site has no such result."""
    figure = _gases(case, "d13C_CH4", RATIO)
    if figure is None:
        return None
    d13c, ratio = case.thresholds.d13c, case.thresholds.gas_ratio
    x, y = (np.concatenate([trace[axis] for trace in figure.data]) for axis in "xy")
    left, right = min(-90, x.min() - 4, d13c - 15), max(-20, x.max() + 4, d13c + 15)
    low, high = min(1, y.min() / 2, ratio / 10), max(1e5, y.max() * 3, ratio * 10)
    fields = (("microbial", left, ratio, d13c, high, SKY), ("thermogenic", d13c, low, right, ratio, ORANGE))
    for name, x0, y0, x1, y1, colour in fields:
        figure.add_shape(
            type="rect",
            x0=x0,
            y0=y0,
            x1=x1,
            y1=y1,
            fillcolor=faded(colour, 0.16),
            line_width=0,
            layer="below",
        )
        _corner(figure, name, right=name == "thermogenic", top=name == "microbial")
    figure.update_xaxes(title_text=_D13C, range=[left, right])
    return figure.update_yaxes(
        title_text="C1/(C2+C3), molar", type="log", range=np.log10([low, high]), dtick=1, tickformat=",~g"
    )


def schoell_figure(case: Case) -> Figure | None:
    """d13C against d2H; None if the site has no such result."""
    figure = _gases(case, "d2H_CH4", "d13C_CH4")
    if figure is None:
        return None
    x, y = (np.concatenate([trace[axis] for trace in figure.data]) for axis in "xy")
    d13c = case.thresholds.d13c
    low, high = min(-90, y.min() - 4, d13c - 15), max(-20, y.max() + 4, d13c + 15)
    for start, end, colour in ((low, d13c, SKY), (d13c, high, ORANGE)):
        figure.add_hrect(start, end, fillcolor=faded(colour, 0.16), line_width=0, layer="below")
    _corner(figure, "thermogenic, or oxidised", right=False, top=True)
    _corner(figure, "microbial", right=False, top=False)
    figure.update_xaxes(
        title_text="δ²H of methane (‰)", range=[min(-350, x.min() - 15), max(-100, x.max() + 15)]
    )
    return figure.update_yaxes(title_text=_D13C, range=[low, high])


def _gases(case: Case, x: str, y: str) -> Figure | None:
    own = case.samples.dropna(subset=[x, y])
    if own.empty:
        return None
    near, wells = (
        rows.dropna(subset=[x, y]).head(_MOST_NEIGHBOURS) for rows in (case.neighbours, case.well_gas)
    )
    judged = own["gas_origin"].notna()
    sets = (
        ("neighbours", near, near["site"], {"color": BLUE, "size": 9, "symbol": "circle"}),
        (
            "nearby wells' gas",
            wells,
            wells["well"],
            {"color": OTHER_WELLS.colour, "size": 10, "symbol": "square"},
        ),
        (
            "this site, too little methane",
            own[~judged],
            own["sample_id"][~judged],
            THIS_SAMPLE | {"color": GREY, "size": 11},
        ),
        ("this site", own[judged], own["sample_id"][judged], THIS_SAMPLE | {"size": 12}),
    )
    figure = Figure()
    for name, rows, labels, marker in sets:
        if len(rows):
            symbols = np.where(rows[RATIO_ABOVE] & (y == RATIO), "triangle-up", str(marker["symbol"]))
            figure.add_scatter(
                x=rows[x].tolist(),
                y=rows[y].tolist(),
                name=name,
                mode="markers",
                marker={**marker, "symbol": symbols},
                text=_escaped(labels),
                hovertemplate="%{text}<br>%{x:.4~g}, %{y:,.4~g}<extra></extra>",
            )
    return framed(figure, 400, top=56).update_layout(showlegend=True)


def _corner(figure: Figure, words: str, *, right: bool, top: bool) -> None:
    place = {
        "x": int(right),
        "xanchor": "right" if right else "left",
        "y": int(top),
        "yanchor": "top" if top else "bottom",
    }
    figure.add_annotation(text=words, xref="x domain", yref="y domain", showarrow=False, **place)


def places(case: Case) -> pd.DataFrame:
    """The site, the wells to inspect and all that lies as near, with its `role`, `name` and `mark`."""
    listed = case.wells.head(WELLS_LISTED)
    reach = listed["distance_km"].max() if len(listed) else case.radius_km
    others, near = (
        rows[rows["distance_km"] <= reach] for rows in (case.wells[WELLS_LISTED:], case.neighbours)
    )
    parts = (
        case.site.assign(role=THIS_SITE, name=case.name),
        listed.assign(role=TO_INSPECT, name=well_names(listed), mark=_marks(listed, reach)),
        near.assign(role=OTHER_SITE, name=near["site"]),
        others.assign(role=OTHER_WELL, name=well_names(others)),
    )
    columns = ["role", "name", "mark", "latitude", "longitude"]
    return pd.concat([part.reindex(columns=columns) for part in parts], ignore_index=True)


def _marks(wells: pd.DataFrame, reach_km: float) -> list[str]:
    """Each well's number. The first well of a pad carries all its numbers, which would overprint."""
    spots = wells[["latitude", "longitude"]].to_numpy() * KM_PER_DEGREE
    marks: list[list[str]] = [[] for _ in spots]
    for number, spot in enumerate(spots):
        first = np.argmax(np.linalg.norm(spots - spot, axis=1) <= reach_km / 25)
        marks[first].append(str(number + 1))
    return [", ".join(mark) for mark in marks]


def surroundings_figure(case: Case) -> Figure:
    """`places` in kilometres from the site, for a report that has no map."""
    rows, here = places(case), case.row
    east = (rows["longitude"] - here["longitude"]) * KM_PER_DEGREE * np.cos(np.radians(here["latitude"]))
    north, figure = (rows["latitude"] - here["latitude"]) * KM_PER_DEGREE, Figure()
    for role, style in reversed(list(PLACE_STYLES.items())):
        if (members := rows["role"] == role).any():
            figure.add_scatter(
                x=east[members],
                y=north[members],
                name=role,
                mode="markers+text",
                text=rows["mark"][members].astype("str").fillna(""),
                textposition="top center",
                hovertext=_escaped(rows["name"][members]),
                hoverinfo="text",
                marker={
                    "color": style.colour,
                    "size": 2 * style.radius,
                    "symbol": "circle-open" if style.hollow else "circle",
                },
            )
    figure.update_xaxes(title_text="East of the site (km)")
    figure.update_yaxes(title_text="North of the site (km)", scaleanchor="x")
    return framed(figure, 440).update_layout(showlegend=True, legend_traceorder="reversed")


def well_names(wells: pd.DataFrame) -> pd.Series:
    """Each well's name, or its ID if it has none."""
    return wells.get("well_name", wells["well_id"]).astype("str").fillna(wells["well_id"])


def _well_tips(wells: pd.DataFrame) -> list[str]:
    named = zip(_escaped(well_names(wells)), wells["distance_km"], wells["spudded"], strict=True)
    return [f"{name}, {distance_text(km)} away<br>Spudded {when}" for name, km, when in named]


def _escaped(names: pd.Series) -> pd.Series:
    return names.astype("str").map(html.escape).astype("str")
