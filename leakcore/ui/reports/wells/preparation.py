"""How the training wells are prepared: split, imputed and resampled."""

import json
from collections.abc import Sequence
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from leakcore import ASSETS
from leakcore.metrics import wilson
from leakcore.ui.figures.style import (
    BLUE,
    CRIMSON,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    faded,
    panels,
)
from leakcore.ui.reports import Block, Chart, Fact, Facts, Note, Table
from leakcore.wells.studies.evaluation import Evaluation
from leakcore.wells.studies.imputation import CrossPlot, Histogram, ImputationStudy, is_skewed
from leakcore.wells.studies.measures import SETS
from leakcore.wells.studies.resampling import RATIOS, SWEEP_TREES, Sweep, crossing

_SET_USES = (
    "Fitting; finding the ratio",
    "Tuning; with the training set, comparing members",
    "Reporting only",
)

_HISTOGRAMS_IN_A_ROW = 3
_TICKS = {"0": 0, "10": 10, "100": 100, "1k": 1e3, "10k": 1e4, "100k": 1e5, "1M": 1e6, "100M": 1e8}
_LOG_AXIS = {"tickvals": np.log1p(list(_TICKS.values())), "ticktext": list(_TICKS)}
"""An axis of log(1 + value), which has a place for zero."""

_SWEEP_LINES = {
    "sensitivity": ("Sensitivity", ORANGE, "solid"),
    "specificity": ("Specificity", BLUE, "solid"),
    "accuracy": ("Accuracy", GREEN, "dot"),
    "auc": ("AUC", PURPLE, "dash"),
}
_DROPPING_RULES = {
    "random": "At random (this model)",
    "gappiest": "Gappiest first (the paper)",
    "observed": "Really serious",
}


def split_blocks(evaluation: Evaluation) -> list[Block]:
    """Class shares, and a map of each set."""
    counts, places = evaluation.split.counts, evaluation.split.places
    total = counts["wells"].sum()
    table = pd.DataFrame(
        {
            "Set": counts.index.str.capitalize(),
            "Wells": [f"{wells:,} ({wells / total:.0%})" for wells in counts["wells"]],
            "Serious": [f"{row.serious:,} ({row.serious / row.wells:.1%})" for row in counts.itertuples()],
            "Other": [
                f"{row.wells - row.serious:,} ({1 - row.serious / row.wells:.1%})"
                for row in counts.itertuples()
            ],
            "Used for": _SET_USES,
        }
    )
    reading = (
        "Each set has about the same share of serious wells, and no well is in two. Nothing is tuned on "
        "the test set."
    )
    shown = "" if len(places) == total else f" {len(places):,} of the {total:,} wells are drawn."
    where = f"The three sets should cover the same ground.{shown}"
    return [
        Table("The three sets", table, reading),
        Chart("Where the wells are", _split_figure(places), where)
        if len(places)
        else Note("No well has a location to map."),
    ]


def _split_figure(places: pd.DataFrame) -> go.Figure:
    figure = panels([name.capitalize() for name in SETS], 520, shared_yaxes=True, horizontal_spacing=0.02)
    size = 6 if len(places) < 1500 else 3.5
    stretch = 1 / np.cos(np.radians(places["latitude"].mean()))
    spots = places[["longitude", "latitude"]].to_numpy()
    low, high = spots.min(axis=0), spots.max(axis=0)
    margin = 0.04 * (high - low).max() + 0.01
    line = {"color": GREY, "width": 1}
    borders = go.Scatter(**_borders(low, high), mode="lines", line=line, showlegend=False, hoverinfo="skip")
    for column, name in enumerate(SETS, 1):
        figure.add_trace(borders, 1, column)
        for serious, label, colour in ((False, "Not serious", SKY), (True, "Serious", CRIMSON)):
            own = places[(places["set"] == name) & (places["serious"] == serious)]
            figure.add_scatter(
                x=own["longitude"],
                y=own["latitude"],
                mode="markers",
                marker={"color": colour, "size": size, "opacity": 0.8},
                name=label,
                legendgroup=label,
                showlegend=column == 1,
                row=1,
                col=column,
            )
    figure.update_xaxes(
        title_text="Longitude", range=[low[0] - margin, high[0] + margin], showgrid=True, zeroline=False
    )
    figure.update_yaxes(
        title_text="Latitude",
        range=[low[1] - margin, high[1] + margin],
        scaleanchor="x",
        scaleratio=stretch,
        col=1,
    )
    return figure.update_layout(xaxis2_matches="x", xaxis3_matches="x", legend_itemsizing="constant")


def _borders(low: np.ndarray, high: np.ndarray) -> dict[str, np.ndarray]:
    """The lines between provinces and states near a box of (longitude, latitude), with NaN between lines."""
    reach, points = (high - low).max(), [np.empty((0, 2))]
    for line in json.loads((ASSETS / "outlines" / "borders.json").read_bytes()):
        path = np.array(line["path"])
        if (path.max(axis=0) > low - reach).all() and (path.min(axis=0) < high + reach).all():
            points += [path, np.full((1, 2), np.nan)]
    return dict(zip("xy", np.concatenate(points).T, strict=True))


def imputation_blocks(evaluation: Evaluation) -> list[Block]:
    """The paper's Figure 9, and the histograms of its Figure 7."""
    study = evaluation.imputation
    blocks: list[Block] = [
        Note(_imputation_summary(study)),
        Chart(
            "Correlations and missing shares",
            _correlation_figure(study),
            "Below the diagonal: the correlation of normal scores, with the label in the last row. Above "
            "it: the share of wells that lack either property. The lower halves should look alike.",
        ),
    ]
    if study.cross_plots:
        reading = (
            "Imputed wells should lie in the same cloud as recorded ones. The figures are rank correlations."
        )
        blocks.append(Chart("Cross-plots", _cross_plot_figure(study.cross_plots), reading))
    if study.histograms:
        reading = (
            "The gappiest measurements, with imputed values stacked on recorded ones. Their shapes differ "
            "where the wells with gaps differ from the rest, for example by being older."
        )
        blocks.append(Chart("Histograms", _histogram_figure(study.histograms), reading))
    return blocks


def _imputation_summary(study: ImputationStudy) -> str:
    missing, shifts = np.diag(study.missing_before)[:-1], study.shifts
    if not missing.any():
        return "The training set has no gaps, so imputation changes nothing."
    text = (
        f"{missing.mean():.1%} of the training set's values are missing, and {missing.max():.0%} of "
        f'"{study.before.index[missing.argmax()]}".'
    )
    if len(shifts):
        text += (
            f" Filling them moved the correlations by {shifts.mean():.3f} on average, and "
            f"{shifts.max():.2f} at most."
        )
    return f"{text} The imputer never sees the label."


def _correlation_figure(study: ImputationStudy) -> go.Figure:
    names = [escape(name) for name in study.before.index]
    height = 260 + 19 * max(len(names), 8)
    figure = panels(
        ["Before imputation", "After imputation"], height, shared_yaxes=True, horizontal_spacing=0.02
    )
    below = np.tri(len(names), k=-1, dtype=bool)
    tables = ((study.before, study.missing_before), (study.after, study.missing_after))
    for column, (correlations, missing) in enumerate(tables, 1):
        halves = (
            (np.where(below, correlations, np.nan), "coloraxis", "correlation %{z:.2f}"),
            (np.where(below, np.nan, missing), "coloraxis2", "%{z:.1%} missing"),
        )
        for cells, axis, hover in halves:
            figure.add_heatmap(
                z=cells,
                x=names,
                y=names,
                coloraxis=axis,
                xgap=1,
                ygap=1,
                hoverongaps=False,
                hovertemplate=f"%{{y}}<br>%{{x}}<br>{hover}<extra></extra>",
                row=1,
                col=column,
            )
    bar, blank = {"len": 0.48, "thickness": 12, "outlinewidth": 0}, faded(GREY, 0.1)
    figure.update_xaxes(type="category", dtick=1, tickangle=-60, showgrid=False, tickfont_size=11)
    figure.update_yaxes(type="category", dtick=1, autorange="reversed", showgrid=False, tickfont_size=11)
    return figure.update_layout(
        coloraxis={
            "colorscale": [BLUE, blank, VERMILION],
            "cmin": -1,
            "cmax": 1,
            "colorbar": {**bar, "y": 0.24, "title": "Correlation"},
        },
        coloraxis2={
            "colorscale": [blank, GREEN],
            "cmin": 0,
            "cmax": max(study.missing_before.max(axis=None), 0.1),
            "colorbar": {**bar, "y": 0.76, "title": "Missing", "tickformat": ".0%"},
        },
    )


def _cross_plot_figure(plots: Sequence[CrossPlot]) -> go.Figure:
    figure = panels(
        [f"{plot.before:.2f} before, {plot.after:.2f} after" for plot in plots], 400, horizontal_spacing=0.08
    )
    kinds = (("Recorded", BLUE, "circle", 5), ("Imputed", ORANGE, "star", 7))
    for column, plot in enumerate(plots, 1):
        points = plot.points.copy()
        for axis, title, update in (("x", plot.x, figure.update_xaxes), ("y", plot.y, figure.update_yaxes)):
            update(title_text=escape(title), title_standoff=6, col=column)
            if is_skewed(points[axis]):
                points[axis] = np.log1p(points[axis])
                update(_LOG_AXIS, col=column)
        for imputed, (name, colour, symbol, size) in enumerate(kinds):
            rows = points["imputed"] == bool(imputed)
            figure.add_scatter(
                x=points.loc[rows, "x"],
                y=points.loc[rows, "y"],
                customdata=plot.points.loc[rows, ["x", "y"]],
                hovertemplate="%{customdata[0]:,.4~r} and %{customdata[1]:,.4~r}",
                mode="markers",
                marker={"color": colour, "symbol": symbol, "size": size, "opacity": 0.75},
                name=name,
                legendgroup=name,
                showlegend=column == 1,
                row=1,
                col=column,
            )
    return figure


def _histogram_figure(histograms: Sequence[Histogram]) -> go.Figure:
    rows = -(-len(histograms) // _HISTOGRAMS_IN_A_ROW)
    titles = [escape(each.title) for each in histograms]
    figure = panels(titles, 60 + 170 * rows, _HISTOGRAMS_IN_A_ROW, vertical_spacing=0.36 / rows)
    for number, each in enumerate(histograms):
        row, column = (1 + place for place in divmod(number, _HISTOGRAMS_IN_A_ROW))
        ends = each.bins[["low", "high"]]
        middles = (np.log1p(ends) if each.logarithmic else ends).mean(axis=1)
        for kind, colour in (("recorded", BLUE), ("imputed", ORANGE)):
            figure.add_bar(
                x=middles,
                y=each.bins[kind],
                marker={"color": colour, "line_width": 0},
                name=kind.capitalize(),
                legendgroup=kind,
                showlegend=number == 0,
                customdata=ends,
                hovertemplate="%{customdata[0]:,.3r} to %{customdata[1]:,.3r}: %{y:,} wells",
                row=row,
                col=column,
            )
        if each.logarithmic:
            figure.update_xaxes(_LOG_AXIS, row=row, col=column)
    figure.update_yaxes(title_text="Wells", col=1)
    return figure.update_layout(barmode="stack", bargap=0.05, legend_traceorder="normal")


def resampling_blocks(evaluation: Evaluation) -> list[Block]:
    """The paper's Figure 13, and its rule beside ours."""
    sweep, training = evaluation.sweep, evaluation.split.counts.loc["training", "wells"]
    how = "Found on the training set" if evaluation.settings.ratio is None else "Set by you"
    meeting = f"{sweep.crossing:.2f}" if sweep.crossing else "none"
    optimism = (sweep.before["auc"] - sweep.within["auc"]).mean()
    facts = [
        Fact("This model's ratio", f"{evaluation.ratio:.2f}", how),
        Fact("Crossing point", meeting, f"Of the sweep from {RATIOS[0]} to {RATIOS[-1]}"),
        Fact("Optimism in AUC", f"{optimism:+.3f}", "From resampling before cross-validation"),
    ]
    wells = "the training set" if sweep.wells == training else f"a sample of {sweep.wells:,} training wells"
    reading = (
        "The ratio is serious wells for each other well after resampling. The right panel is judged partly "
        f"on simulated wells, so trust only the left. Both use {wells}, and forests of {SWEEP_TREES} trees."
    )
    return [
        Facts(facts),
        Chart("The ratio sweep", _sweep_figure(sweep), reading),
        _dropping_table(evaluation.dropping),
    ]


def _sweep_figure(sweep: Sweep) -> go.Figure:
    titles = ["Resampling within cross-validation (honest)", "Resampling before it (optimistic)"]
    figure = panels(titles, 420, shared_yaxes=True, horizontal_spacing=0.03)
    for column, rates in enumerate((sweep.within, sweep.before), 1):
        for measure, (name, colour, dash) in _SWEEP_LINES.items():
            figure.add_scatter(
                x=rates.index,
                y=rates[measure],
                mode="lines",
                line={"color": colour, "dash": dash},
                name=name,
                legendgroup=name,
                showlegend=column == 1,
                hovertemplate="%{y:.2f}",
                row=1,
                col=column,
            )
        if (ratio := crossing(rates)) is not None:
            figure.add_vline(
                ratio,
                line={"color": GREY, "width": 1.3},
                annotation_text=f" Crossing at {ratio:.2f} ",
                annotation_position="bottom right" if ratio < RATIOS.mean() else "bottom left",
                row=1,
                col=column,
            )
    figure.update_xaxes(title_text="Ratio").update_yaxes(range=[0, 1.01])
    return figure.update_layout(hovermode="x unified")


def _dropping_table(rules: pd.DataFrame | None) -> Block:
    if rules is None:
        return Note(
            "Every training well has as many gaps as any other, so the paper's rule for dropping rows is "
            "ours."
        )
    cut = int(rules["cut"].iloc[0])
    gappy, complete = (
        ("Wells with gaps", "Complete wells") if cut == 0 else (f"{cut + 1} or more gaps", "Fewer gaps")
    )
    wells, rules = rules.loc["wells"], rules.drop("wells")
    fitted = rules.dropna(subset="auc")
    table = pd.DataFrame(
        {
            "Rows dropped": rules.index.to_series().map(_DROPPING_RULES),
            gappy: rules["gappy"].map("{:.1%}".format),
            complete: rules["complete"].map("{:.1%}".format),
            "AUC": fitted.apply(lambda row: "{auc:.2f} ({low:.2f} to {high:.2f})".format(**row), axis=1),
            "Sensitivity": fitted["sensitivity"].map("{:.2f}".format),
            "Specificity": fitted["specificity"].map("{:.2f}".format),
        },
        index=rules.index,
    )
    for title, half in ((gappy, "gappy"), (complete, "complete")):
        low, high = wilson(rules.loc["observed", half] * wells[half], wells[half])
        table.loc["observed", title] += f" ({low:.1%} to {high:.1%})"
    reading = (
        "Mean calibrated probability of held-out training wells, above the share that really were serious. "
        "Dropping only non-serious wells that have gaps can teach a model that wells like them are risky."
    )
    return Table("Which rows to drop", table.fillna(""), reading)
