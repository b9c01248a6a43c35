"""Figures of one groundwater sample, and of the ensemble that screens it."""

import html
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from plotly.graph_objects import Figure
from plotly.subplots import make_subplots

from leakcore.ui.figures.style import (
    BLUE,
    CATEGORICAL,
    GREY,
    GROUP_COLOURS,
    LIKELIHOOD_AXIS,
    SKY,
    THIS_SAMPLE,
    VERMILION,
    backdrop,
    faded,
    framed,
    status_colour,
)
from leakcore.water import statuses
from leakcore.water.analytes import ANALYTES
from leakcore.water.ensemble import TOPS, PairVote
from leakcore.water.features import Feature, feature_values, measured
from leakcore.water.model import BINS, Background
from leakcore.water.quality import ANIONS, CATIONS, milliequivalents

_FEATURES_SHOWN = 12
_DOTTED = {"dash": "dot", "color": GREY, "width": 1.5}

# The Piper diagram: the height of a triangle of side 1, and the gap between the two.
_RISE, _GAP = np.sqrt(3) / 2, 0.2
_PIPER_LABELS = (
    ("Ca", 0.0, -0.07),
    ("Na + K", 0.92, -0.07),
    ("Mg", 0.42, _RISE + 0.04),
    ("HCO3", 1.1 + _GAP, -0.07),
    ("Cl", 2 + _GAP, -0.07),
    ("SO4", 1.6 + _GAP, _RISE + 0.04),
    ("Ca-HCO3", 0.4 + _GAP / 2, _RISE * (1.22 + _GAP)),
    ("Na-Cl", 1.58 + _GAP / 2, _RISE * (1.2 + _GAP)),
    ("Ca-SO4", 1 + _GAP / 2, _RISE * (2.08 + _GAP)),
)


def vote_figure(row: pd.Series) -> Figure:
    """A scored sample's likelihood from all the pairs that vote on it, and from the best of them."""
    shares = [*(row[f"likelihood_top_{top}"] for top in TOPS[:-1]), row["likelihood"]]
    names = [
        *(f"Best {top / TOPS[-1]:.0%} of them" for top in TOPS[:-1]),
        f"All {row['pairs_voting']:,} pairs",
    ]
    figure = Figure().add_bar(
        x=shares,
        y=[f"{name}: <b>{share:.2f}</b>" for name, share in zip(names, shares, strict=True)],
        orientation="h",
        marker={"color": [status_colour(share) for share in shares], "opacity": [0.5, 0.5, 0.5, 1]},
        hoverinfo="skip",
    )
    for at, name in ((statuses.POSSIBLY_AT, "possibly"), (statuses.LIKELY_AT, "likely")):
        figure.add_vline(at, line=_DOTTED, annotation_text=name, annotation_position="top")
    return framed(figure, 190, top=24).update_xaxes(LIKELIHOOD_AXIS)


def chemistry_figure(sample: pd.DataFrame, background: Background) -> Figure:
    """Each concentration against the training data's low-methane and high-methane water."""
    shown = [at for at, name in enumerate(background.analytes) if Feature((name,)).logarithmic]
    names = [background.analytes[at] for at in shown]
    titles = [f"{name} ({ANALYTES[name].unit.split()[0]})" for name in names]
    figure = Figure()
    classes = (("low methane", GREY), ("high methane", BLUE))
    for quantiles, (name, colour) in zip(background.quantiles[:, shown], classes, strict=True):
        box = dict(zip(("lowerfence", "q1", "median", "q3", "upperfence"), quantiles.T, strict=True))
        figure.add_box(**box, y=titles, orientation="h", name=name, line={"color": colour, "width": 1})
    censored = [sample[f"{name}_censored"].iloc[0] for name in names]
    figure.add_scatter(
        x=[measured(sample, name)[0] for name in names],
        y=titles,
        name="this sample",
        mode="markers",
        marker=THIS_SAMPLE | {"size": 11, "symbol": np.where(censored, "triangle-left", "diamond")},
        hovertemplate="%{y}: %{x}<extra></extra>",
    )
    figure.update_xaxes(_log_axis("Measured value", 5)).update_yaxes(autorange="reversed")
    return framed(figure, 110 + 34 * len(names)).update_layout(boxmode="group", boxgap=0.25, boxgroupgap=0.1)


def pairs_figure(votes: Sequence[PairVote], samples: pd.DataFrame, position: int) -> Figure:
    """Bivariate plots with each pair's decision line, the sample, and the rest of its file."""
    columns = min(len(votes), 3)
    rows = -(-len(votes) // columns)
    titles = [f"Votes {'anomalous' if vote.anomalous else 'natural'}" for vote in votes]
    figure = make_subplots(
        rows, columns, subplot_titles=titles, horizontal_spacing=0.08, vertical_spacing=0.2
    )
    others, sample = backdrop(samples), samples.iloc[[position]]
    for number, vote in enumerate(votes):
        cell = {"row": number // columns + 1, "col": number % columns + 1}
        layers = [(name, feature_values(part, vote.features), marker) for name, part, marker in others]
        here = feature_values(sample, vote.features)
        everything = np.vstack([here, *(values for _, values, _ in layers)])
        ends = np.vstack([np.nanquantile(everything, [0.002, 0.998], axis=0), here])
        margin = 0.08 * np.ptp(ends, axis=0) + 0.2
        low, high = ends.min(axis=0) - margin, ends.max(axis=0) + margin
        side = _natural_side(vote, low, high)
        traces: list[tuple[str, np.ndarray, Mapping[str, object]]] = [
            ("expects high methane", side, {"mode": "lines", "fill": "toself", "line_width": 0}),
            *((name, values, {"mode": "markers", "marker": marker}) for name, values, marker in layers),
            (
                "decision line",
                _decision_line(vote, side),
                {"mode": "lines", "line": {"color": BLUE, "width": 2}},
            ),
            ("this sample", here, {"mode": "markers", "marker": THIS_SAMPLE}),
        ]
        for name, values, look in traces:
            x, y = (feature.unscaled(column) for feature, column in zip(vote.features, values.T, strict=True))
            legend = {"name": name, "legendgroup": name, "showlegend": number == 0}
            points = {"x": x.astype(np.float32), "y": y.astype(np.float32)}
            figure.add_scatter(
                **points, **legend, **look, **cell, fillcolor=faded(SKY, 0.16), hoverinfo="x+y"
            )
        for update, feature, span in zip(
            (figure.update_xaxes, figure.update_yaxes), vote.features, np.c_[low, high], strict=True
        ):
            if feature.logarithmic:
                powers = span / np.log(10)
                update(_log_axis(feature.title, np.ptp(powers)), range=powers, title_standoff=9, **cell)
            else:
                update(title_text=feature.title, range=span, title_standoff=9, **cell)
    figure.update_annotations(font_size=13)
    return framed(figure, 60 + 290 * rows, top=60).update_layout(legend_y=1 + 0.1 / rows)


def _log_axis(title: str, decades: float) -> dict[str, object]:
    """Ticks at 1, 2 and 5 on a short axis, and at powers of ten on a long one."""
    ticks = "D2" if decades < 2.2 else 1 + decades // 5.5
    return {
        "type": "log",
        "title": {"text": title},
        "minorloglabels": "complete",
        "dtick": ticks,
        "tickformat": ",~g",
    }


def _log_odds(vote: PairVote, points: np.ndarray) -> np.ndarray:
    return vote.intercept + points @ np.array(vote.slopes)


def _natural_side(vote: PairVote, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The corners of the part of the plot in which the pair expects high methane."""
    corners = np.array([low, (high[0], low[1]), high, (low[0], high[1]), low])
    odds, kept = _log_odds(vote, corners), []
    for start, end, before, after in zip(corners, corners[1:], odds, odds[1:], strict=False):
        if before >= 0:
            kept.append(start)
        if before * after < 0:
            kept.append(start + (end - start) * before / (before - after))
    return np.reshape(kept, (-1, 2))


def _decision_line(vote: PairVote, side: np.ndarray) -> np.ndarray:
    return side[np.abs(_log_odds(vote, side)) < 1e-9]


def piper_points(samples: pd.DataFrame) -> np.ndarray:
    """x and y, by field (cations, anions, diamond) and sample. Samples that lack a major ion are left out."""
    ions = milliequivalents(samples).dropna()
    cations, anions = (ions[list(side)].sum(axis=1) for side in (CATIONS, ANIONS))
    sodium, magnesium = (ions["Na"] + ions["K"]) / cations, ions["Mg"] / cations
    chloride, sulfate = ions["Cl"] / anions, ions["SO4"] / anions
    fields = [_triangle(sodium, magnesium, 0), _triangle(chloride, sulfate, 1 + _GAP)]
    return np.stack([*fields, _diamond(sodium, chloride + sulfate)], axis=1)


def piper_figure(samples: pd.DataFrame, position: int) -> Figure | None:
    """One sample among the rest of its file; None if it lacks a major ion."""
    here = piper_points(samples.iloc[[position]])
    if not here.size:
        return None
    figure = Figure()
    for steps, width in (([0.2, 0.4, 0.6, 0.8], 0.3), ([0.0, 1.0], 1.2)):
        x, y = _piper_grid(steps)
        figure.add_scatter(x=x, y=y, mode="lines", line={"color": GREY, "width": width}, showlegend=False)
    layers = [(name, piper_points(part), marker) for name, part, marker in backdrop(samples)]
    for name, points, marker in [*layers, ("this sample", here, THIS_SAMPLE)]:
        x, y = points.reshape(2, -1).astype(np.float32)
        figure.add_scatter(x=x, y=y, name=name, mode="markers", marker=marker)
    for label, x, y in _PIPER_LABELS:
        figure.add_annotation(x=x, y=y, text=label, showarrow=False)
    figure.update_xaxes(visible=False).update_yaxes(visible=False, scaleanchor="x")
    return framed(figure, 480).update_layout(hovermode=False)


def _triangle(right: np.ndarray, top: np.ndarray, shift: float) -> np.ndarray:
    return np.array([shift + right + top / 2, _RISE * top])


def _diamond(sodium: np.ndarray, strong_acids: np.ndarray) -> np.ndarray:
    """Where the two triangles' points meet when projected along their outer sides."""
    return np.array([(1 + _GAP + sodium + strong_acids) / 2, _RISE * (1 + _GAP + strong_acids - sodium)])


def _piper_grid(steps: list[float]) -> np.ndarray:
    """Lines of equal share, with a blank between one and the next."""
    lines = []
    for step in steps:
        level, rest, whole = np.array([step, step, np.nan]), np.array([0, 1 - step, 0]), np.array([0, 1, 0])
        for shift in (0, 1 + _GAP):
            for right, top in ((level, rest), (rest, level), (rest, 1 - level - rest)):
                lines.append(_triangle(right, top, shift))
        lines += [_diamond(level, whole), _diamond(whole, level)]
    return np.hstack(lines)


def frequency_figure(frequency: pd.DataFrame) -> Figure:
    """The commonest features of the top 100, 200, 500 and 1,000 pairs (the paper's Figure 4)."""
    titles = [f"Top {top:,}" for top in TOPS]
    figure = make_subplots(1, len(TOPS), subplot_titles=titles, horizontal_spacing=0.08)
    for column, top in enumerate(TOPS, 1):
        best = frequency[frequency[top] > 0].nlargest(_FEATURES_SHOWN, top)
        colours = best["group"].map(GROUP_COLOURS)
        bars = {"x": best[top], "y": best.index, "marker_color": colours, "orientation": "h"}
        figure.add_bar(
            **bars, showlegend=False, hovertemplate="%{y}: %{x} pairs<extra></extra>", row=1, col=column
        )
    for group, colour in GROUP_COLOURS.items():
        figure.add_scatter(
            x=[None], y=[None], name=group, mode="markers", marker={"color": colour, "size": 11}
        )
    figure.update_annotations(font_size=14).update_xaxes(title_text="Pairs")
    figure.update_yaxes(autorange="reversed", type="category", dtick=1, showgrid=False)
    return framed(figure, 430, top=60).update_layout(legend_y=1.08)


def sensitivity_figure(counts: pd.DataFrame, weight: float) -> Figure:
    """How often the commonest features appear as the weight moves from AUC to F1."""
    figure = Figure()
    for (name, row), colour in zip(counts.iterrows(), CATEGORICAL[:-1], strict=False):
        figure.add_scatter(x=row.index, y=row, name=str(name), mode="lines+markers", line_color=colour)
    figure.add_vline(weight, line={"dash": "dot", "color": GREY}, annotation_text="this model")
    figure.update_xaxes(title_text="Weight of F1 (AUC has the rest)")
    return framed(figure, 380).update_yaxes(title_text="Pairs in the top 1,000", rangemode="tozero")


def correlation_figure(r: pd.DataFrame, p: pd.DataFrame) -> Figure:
    """A lower triangle, starred where p < 0.05 (the paper's Figure 3)."""
    below = np.tril(np.ones(r.shape, bool), -1)
    r, p = (table.where(below).iloc[1:, :-1] for table in (r, p))
    stars = np.where(p < 0.05, "*", "")
    figure = Figure().add_heatmap(
        z=r.to_numpy(),
        x=r.columns,
        y=r.index,
        text=r.map(lambda value: "" if np.isnan(value) else f"{value:z.2f}").to_numpy() + stars,
        texttemplate="%{text}",
        textfont_size=11,
        customdata=p.to_numpy(),
        hovertemplate="%{y} and %{x}: %{z:.2f}, p = %{customdata:.2g}<extra></extra>",
        hoverongaps=False,
        colorscale=[BLUE, "#f7f7f7", VERMILION],
        zmin=-1,
        zmax=1,
        xgap=1,
        ygap=1,
        colorbar={"thickness": 12, "title": {"text": "r"}},
    )
    figure.update_xaxes(showgrid=False).update_yaxes(autorange="reversed", showgrid=False)
    return framed(figure, 90 + 30 * len(r), top=10)


def likelihood_figure(histograms: Mapping[str, Sequence[int]]) -> Figure:
    """Counts of samples by tenths of likelihood, one panel for each set."""
    figure = make_subplots(1, len(histograms), subplot_titles=list(histograms), horizontal_spacing=0.08)
    colours = [status_colour(edge) for edge in BINS[:-1]]
    for column, counts in enumerate(histograms.values(), 1):
        labels = [f"{count:,}" if count else "" for count in counts]
        bars = {
            "x": BINS[:-1] + 0.05,
            "y": list(counts),
            "width": 0.092,
            "text": labels,
            "marker_color": colours,
        }
        figure.add_bar(**bars, textposition="outside", cliponaxis=False, hoverinfo="skip", row=1, col=column)
        figure.update_yaxes(range=[0, 1.15 * max(*counts, 1)], row=1, col=column)
    figure.update_annotations(font_size=14).update_xaxes(LIKELIHOOD_AXIS)
    return framed(figure, 320).update_layout(showlegend=False, yaxis_title_text="Samples")


def spread_figure(likelihood: pd.Series, groups: pd.Series) -> Figure:
    """Each high-methane sample's likelihood, by group."""
    figure = Figure().add_box(
        x=likelihood,
        y=groups.map(html.escape),
        orientation="h",
        boxpoints="all",
        pointpos=0,
        jitter=0.7,
        marker={"color": BLUE, "opacity": 0.55, "size": 7},
        line={"color": GREY, "width": 1},
        fillcolor="rgba(0,0,0,0)",
        hoveron="points",
    )
    figure.update_xaxes(LIKELIHOOD_AXIS, range=[-0.02, 1.02])
    figure.update_yaxes(type="category", categoryorder="category descending", ticklabelstandoff=10)
    return framed(figure, 110 + 36 * groups.nunique(), top=10)


def rates_figure(rates: pd.DataFrame) -> Figure:
    """Flagged rates with their intervals, by sample and by site."""
    figure = Figure()
    for (unit, rows), colour, symbol in zip(
        rates.groupby("counting"), CATEGORICAL, ("circle", "diamond"), strict=False
    ):
        figure.add_scatter(
            x=rows["rate"],
            y=rows["group"].map(html.escape),
            name=f"by {str(unit).removesuffix('s')}",
            mode="markers",
            orientation="h",
            cliponaxis=False,
            offsetgroup=str(unit),
            marker={"color": colour, "size": 9, "symbol": symbol},
            error_x={
                "array": rows["high"] - rows["rate"],
                "arrayminus": rows["rate"] - rows["low"],
                "width": 0,
            },
            customdata=rows[["flagged", "total"]],
            hovertemplate="%{y}: %{customdata[0]} of %{customdata[1]}<extra></extra>",
        )
    # A group of three samples with none flagged has an interval that would dwarf every other.
    telling = rates["high"][rates["flagged"] > 0]
    reach = 1.1 * (telling if len(telling) else rates["high"]).max()
    figure.update_xaxes(title_text="Share flagged", tickformat=".1~%", range=[0, reach])
    figure.update_yaxes(type="category", categoryorder="category descending", ticklabelstandoff=10)
    return framed(figure, 130 + 36 * rates["group"].nunique()).update_layout(
        scattermode="group", scattergap=0.4
    )
