"""The classifiers side by side, and the features that they rely on."""

from html import escape

import pandas as pd
import plotly.graph_objects as go

from leakcore.metrics import signed
from leakcore.ui.figures.style import BLUE, CATEGORICAL, CRIMSON, GREY, SKY, diagonal, faded, panels, whiskers
from leakcore.ui.reports import Block, Chart, Note, Table
from leakcore.wells.studies.classifiers import (
    CLASSIFIERS,
    DUMMY,
    SOFT_VOTE,
    STACKED_REALIZATIONS,
    SVM_LANDMARKS,
    Choices,
    ClassifierStudy,
)
from leakcore.wells.studies.evaluation import Evaluation, named
from leakcore.wells.studies.importance import FORESTS, Importance
from leakcore.wells.studies.measures import FALSE_ALARMS, RATES, SETS

_FEW_SERIOUS = 50
_CHOICES_SHOWN = _FEATURES_NAMED = 5
_SET_TITLES = [f"{name.capitalize()} set" for name in SETS]


def classifier_blocks(evaluation: Evaluation) -> list[Block]:
    """The paper's Figures 10, 11 and 14, with every confusion matrix."""
    study, test = evaluation.classifiers, evaluation.split.counts.loc["test"]
    method = (
        "Five fold models of each classifier are fitted on the training set. A training well is judged by "
        "the one that did not see it; other wells by a hard vote of all five. One setting of each is tuned "
        "on the validation set. The support vector machine's kernel is built on a sample of at most "
        f"{SVM_LANDMARKS} wells; it and the neural network average {STACKED_REALIZATIONS} realizations."
    )
    blocks: list[Block] = [_choice_table(evaluation.choices, evaluation), Note(method)]
    if test["serious"] < _FEW_SERIOUS:
        few = (
            f"The test set holds only {test['serious']} serious wells, so its differences are mostly chance."
        )
        blocks.append(Note(few, "warning"))
    resampled = f"resampled to {evaluation.ratio:g}"
    rates = (
        "Without resampling, a classifier is accurate by flagging almost nothing. A blank precision means "
        "no flags."
    )
    curves = (
        "The nearer the top left, the better. Click a name to hide its curve; double-click to see it alone."
    )
    return [
        *blocks,
        Chart("Rates, without resampling", _rates_figure(study, False), rates),
        Chart(
            f"Rates, {resampled}",
            _rates_figure(study, True),
            "Resampling trades specificity (other wells cleared) for sensitivity (serious wells flagged). "
            "Precision is the share of flagged wells that were serious.",
        ),
        Chart("ROC curves", _roc_figure(study, resampled), curves),
        _confusion_table(study, False, "without resampling"),
        _confusion_table(study, True, resampled),
    ]


def _choice_table(choices: Choices, evaluation: Evaluation) -> Table:
    rows = [(f"{named(evaluation.settings.members)} (this model)", f"{choices.auc:.3f}", "", "")]
    for choice in choices.others[:_CHOICES_SHOWN]:
        verdict = "wins" if choice.gain.low > 0 else "loses" if choice.gain.high < 0 else "within noise"
        rows.append((named(choice.members), f"{choice.auc:.3f}", signed(choice.gain), verdict))
    reading = (
        f"The best of {len(choices.others)} single members and pairs, cross-validated on the same folds of "
        "the training and validation sets. Intervals are widened for the number of comparisons."
    )
    return Table(
        "Would other members do better?",
        pd.DataFrame(rows, columns=["Members", "AUC", "Gain", "Verdict"]),
        reading,
    )


def _rates_figure(study: ClassifierStudy, resampled: bool) -> go.Figure:
    figure = panels(_SET_TITLES, 350, shared_yaxes=True, horizontal_spacing=0.015)
    for column, name in enumerate(SETS, 1):
        scores = study.scores[(study.scores["resampled"] == resampled) & (study.scores["set"] == name)]
        cells = scores[[*RATES, "auc"]]
        figure.add_heatmap(
            z=cells.fillna(0),
            x=[*(rate.capitalize() for rate in RATES), "AUC"],
            y=scores["classifier"].map(CLASSIFIERS),
            text=cells.map(lambda value: "" if pd.isna(value) else f"{value:.2f}"),
            texttemplate="%{text}",
            textfont={"size": 12, "color": "#1c2733"},
            colorscale=["#f4f8fb", SKY],
            zmin=0,
            zmax=1,
            showscale=False,
            xgap=1,
            ygap=1,
            hovertemplate="%{y}<br>%{x} %{text}<extra></extra>",
            row=1,
            col=column,
        )
    return figure.update_yaxes(autorange="reversed", showgrid=False).update_xaxes(
        tickfont_size=11, showgrid=False
    )


def _roc_figure(study: ClassifierStudy, resampled: str) -> go.Figure:
    titles = [f"{title}, {how}" for how in ("no resampling", resampled) for title in _SET_TITLES]
    figure = panels(
        titles, 660, len(SETS), shared_yaxes=True, horizontal_spacing=0.025, vertical_spacing=0.11
    )
    own = {DUMMY: {"color": GREY, "width": 1.3}, SOFT_VOTE: {"color": CRIMSON, "width": 3}}
    lines = own | {
        name: {"color": CATEGORICAL[number % 4], "width": 1.4, "dash": "solid" if number < 4 else "dash"}
        for number, name in enumerate(name for name in CLASSIFIERS if name not in own)
    }
    for score, curve in zip(study.scores.itertuples(), study.curves.to_numpy(), strict=True):
        row, column, label = 1 + score.resampled, 1 + SETS.index(score.set), CLASSIFIERS[score.classifier]
        figure.add_scatter(
            x=[0, *FALSE_ALARMS],
            y=[0, *curve],
            mode="lines",
            line=lines[score.classifier],
            name=label,
            legendgroup=label,
            showlegend=row == column == 1,
            hovertemplate=f"{label}: AUC {score.auc:.2f}<extra></extra>",
            row=row,
            col=column,
        )
    figure.add_trace(diagonal(), row="all", col="all")
    figure.update_xaxes(range=[0, 1]).update_xaxes(title_text="1 - specificity", row=2)
    return figure.update_yaxes(range=[0, 1.01]).update_yaxes(title_text="Sensitivity", col=1)


def _confusion_table(study: ClassifierStudy, resampled: bool, how: str) -> Table:
    rows = []
    for name, label in CLASSIFIERS.items():
        scores = {part: study.row(name, resampled, part) for part in SETS}
        matrices = {
            part.capitalize(): "{tp:,} / {fn:,} / {fp:,} / {tn:,}".format(**score)
            for part, score in scores.items()
        }
        area = "{auc:.2f} ({low:.2f} to {high:.2f})".format(**scores["test"])
        rows.append(
            {"Classifier": label, **matrices, "Test AUC": area, "Tuned to": scores["test"]["setting"]}
        )
    reading = "Each cell: serious wells found / serious wells missed / false alarms / wells rightly cleared."
    return Table(f"Confusion matrices, {how}", pd.DataFrame(rows), reading)


def importance_blocks(evaluation: Evaluation) -> list[Block]:
    """The paper's Figure 12, with permutation importance beside it."""
    study, available = evaluation.importance, evaluation.split.counts["wells"].drop("test").sum()
    clear = study.shuffled[study.shuffled["low"] > 0].sort_values("value", ascending=False).index
    summary = f'The forests lean most on "{study.forest["value"].idxmax()}". '
    if len(clear):
        summary += f"On held-out wells, the model loses most without: {', '.join(clear[:_FEATURES_NAMED])}."
    else:
        summary += "On held-out wells, no one property clearly matters by itself."
    sample = "" if study.forest_wells == available else f" in a sample of {study.forest_wells:,} wells"
    reading = (
        f"Left: the mean and middle 90% of {FORESTS} forests, each grown on its own realization of the "
        f"gaps{sample}. It favours properties with many values, even useless ones. Right: what this model "
        "loses when one property is shuffled; grey bars are within noise, allowing for how many are "
        "compared. Properties that repeat each other share their credit. Neither shows a cause."
    )
    return [Note(summary), Chart("What the model relies on", _importance_figure(study), reading)]


def _importance_figure(study: Importance) -> go.Figure:
    order = study.forest["value"].argsort().to_numpy()
    forest, shuffled = study.forest.iloc[order], study.shuffled.iloc[order]
    titles = ["Random forest importance", "AUC lost on held-out wells"]
    figure = panels(titles, 90 + 23 * max(len(order), 6), shared_yaxes=True, horizontal_spacing=0.04)
    colours = [BLUE if low > 0 else faded(GREY, 0.5) for low in shuffled["low"]]
    for column, (table, colour, digits) in enumerate(((forest, SKY, ".1%"), (shuffled, colours, ".3f")), 1):
        figure.add_bar(
            x=table["value"],
            y=[escape(name) for name in table.index],
            error_x=whiskers(table),
            orientation="h",
            marker_color=colour,
            hovertemplate=f"%{{y}}: %{{x:{digits}}}<extra></extra>",
            row=1,
            col=column,
        )
    figure.update_xaxes(showgrid=True).update_xaxes(tickformat=".0%", col=1)
    return figure.update_yaxes(type="category", dtick=1, showgrid=False).update_layout(showlegend=False)
