"""A model's card, and how well it does on held-out wells beside age and chance."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from leakcore.metrics import Estimate, percent, signed
from leakcore.ui.figures.style import BLUE, GREY, ORANGE, band, diagonal, faded, panels, whiskers
from leakcore.ui.reports import Block, Chart, Fact, Facts, Note, Table
from leakcore.wells.calibration import (
    LOW,
    LOW_BELOW,
    TEST_FIRST,
    TEST_FIRST_ABOVE,
    TEST_NEXT,
    TEST_NEXT_ABOVE,
    WATCH,
)
from leakcore.wells.model import Card, TierRate
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.wells.studies.evaluation import Evaluation, named
from leakcore.wells.studies.measures import Reliability
from leakcore.wells.studies.validation import Transfer, Validation

_BUDGETS = (0.02, 0.1, 0.2, 0.5)
_TIER_RANGES = {
    TEST_FIRST: f"above {TEST_FIRST_ABOVE}",
    TEST_NEXT: f"{TEST_NEXT_ABOVE} to {TEST_FIRST_ABOVE}",
    WATCH: f"{LOW_BELOW} to {TEST_NEXT_ABOVE}",
    LOW: f"below {LOW_BELOW}",
}


def card_blocks(card: Card) -> list[Block]:
    """What every model can show, with or without studies."""
    ratio = Fact("Resampling ratio", f"{card.ratio:.2f}", named(card.settings.members))
    headline, age_auc = card.headline
    aucs = _auc_facts(headline, age_auc, "later tests" if card.forward else "held-out wells")
    facts = Facts([*aucs, _wells_fact(card.wells, card.serious), ratio])
    doubtful = headline.low <= 0.5 or (age_auc is not None and headline.value <= age_auc.value)
    source = f'Trained on {card.source}. It gives the probability of "{card.meaning}".'
    if card.uses:
        source += f" Beside the wells' properties, it uses: {'; '.join(card.uses)}."
    auc = "AUC is the chance that a serious well ranks above one that is not."
    if doubtful:
        source += " Train on more tests, or rank by a priority such as oldest first."
    return [
        facts,
        Note(f"{card.skill()} {auc} {source}", "warning" if doubtful else "plain"),
        *([Note(str(card.update), "plain")] if card.update else []),
        *(Note(caution, "warning") for caution in (*card.unused, *card.cautions())),
        _tier_table(card.tiers, card.meaning),
    ]


def finding_blocks(evaluation: Evaluation) -> list[Block]:
    """The verdict, and the chart that it rests on."""
    validation, skill = evaluation.validation, evaluation.validation.skill
    rates = Fact(
        "Sensitivity / specificity",
        f"{validation.sensitivity:.2f} / {validation.specificity:.2f}",
        "Serious wells flagged / others cleared, at 0.5",
    )
    if later := evaluation.forward.skill:
        aucs = _auc_facts(later.auc, later.age_auc, "later tests")
    else:
        runs = f", mean of {validation.repeats} runs" if validation.repeats > 1 else ""
        aucs = _auc_facts(skill.auc, skill.age_auc, f"held-out wells{runs}")
    verdict, *others = (Note(finding.text, finding.tone) for finding in evaluation.findings())
    return [
        Facts([*aucs, _wells_fact(skill.wells, skill.serious), rates]),
        verdict,
        *(note for note in others if note.tone == "warning"),
        Chart(
            "Serious wells found against wells visited",
            _gains_figure(validation),
            "The higher a line, the more serious wells that order finds for the same visits. Bands are 95% "
            "intervals.",
        ),
        _budget_table(validation),
        *(note for note in others if note.tone != "warning"),
    ]


def validation_blocks(evaluation: Evaluation) -> list[Block]:
    """Skill under harder tests, and whether the probabilities hold."""
    validation, reliability = evaluation.validation, evaluation.validation.reliability
    random = Transfer(
        validation.skill,
        f"{validation.repeats} x 5-fold cross-validation of the whole pipeline. The rows of one well stay "
        "together.",
    )
    trials = {
        "Forward in time": evaluation.forward,
        "Random folds": random,
        "Spatial blocks": evaluation.by_region,
    }
    briers = [
        Fact("Brier score", f"{reliability.brier:.4f}", "Of calibrated probabilities; lower is better"),
        Fact(
            "With one rate for all",
            f"{reliability.flat_brier:.4f}",
            f"Gain: {signed(reliability.improvement)}",
        ),
        Fact("Before calibration", f"{reliability.balanced_brier:.4f}", "Of the scores themselves"),
        Fact(
            "Calibration error", f"{reliability.error:.3f}", f"Mean of {len(reliability.bins)} equal groups"
        ),
    ]
    return [
        _transfer_table(trials),
        _tier_table(validation.tiers, evaluation.meaning),
        Chart(
            "Reliability: what was predicted against what was found",
            _reliability_figure(reliability),
            "Points on the dotted line mean what they say. The score is inflated on purpose, so read "
            "only the calibrated probability as a chance.",
        ),
        Facts(briers),
    ]


def _auc_facts(auc: Estimate, age_auc: Estimate | None, judged_on: str) -> list[Fact]:
    """The model's AUC, and the baseline that it must beat."""

    def fact(label: str, estimate: Estimate | None) -> Fact:
        if estimate is None:
            return Fact(label, "none", "The file has no ages")
        return Fact(
            label, f"{estimate.value:.2f}", f"{estimate.low:.2f} to {estimate.high:.2f}; chance is 0.50"
        )

    return [fact(f"AUC on {judged_on}", auc), fact("AUC of age alone", age_auc)]


def _wells_fact(wells: int, serious: int) -> Fact:
    """How much there was to learn from."""
    return Fact("Tested wells", f"{wells:,}", f"{serious:,} serious ({serious / wells:.1%})")


def _tier_table(rates: Sequence[TierRate], meaning: str) -> Table:
    """The hit rate of each tier."""
    rows = [
        {
            "Tier": each.tier,
            "Score": _TIER_RANGES[each.tier],
            "Wells": f"{each.wells:,}",
            "Serious": f"{each.serious:,}",
            "Hit rate": percent(each.rate.value) if each.rate else "no well fell here",
            "95% interval": f"{percent(each.rate.low)} to {percent(each.rate.high)}" if each.rate else "",
        }
        for each in rates
    ]
    reading = "Each well was scored by a model that had not seen it."
    if meaning == IF_IT_LEAKS:
        reading += " All of them leaked, so these are shares of leaking wells, not of all wells."
    return Table("How often each tier was right", pd.DataFrame(rows), reading)


def _orders(validation: Validation) -> list[tuple[str, pd.DataFrame, str]]:
    orders = [
        ("Model", validation.model_gains, BLUE),
        ("Oldest first", validation.age_gains, ORANGE),
        ("At random", validation.random_gains, GREY),
    ]
    return [(name, curve, colour) for name, curve, colour in orders if curve is not None]


def _gains_figure(validation: Validation) -> go.Figure:
    figure, skill = panels([""], 420), validation.skill
    for (name, curve, colour), dash in zip(_orders(validation), ("solid", "dash", "dot"), strict=False):
        visited, found = (curve.index * skill.wells).to_numpy().round(), curve * skill.serious
        figure.add_trace(band(visited, found, faded(colour, 0.16)).update(legendgroup=name))
        figure.add_scatter(
            x=visited,
            y=found["value"],
            mode="lines",
            name=name,
            legendgroup=name,
            line={"color": colour, "dash": dash, "width": 2.5},
            customdata=found[["low", "high"]],
            hovertemplate="%{y:,.0f} (%{customdata[0]:,.0f} to %{customdata[1]:,.0f})",
        )
    figure.update_xaxes(title_text="Wells visited", range=[0, skill.wells], tickformat=",")
    figure.update_yaxes(title_text="Serious wells found", range=[0, 1.02 * skill.serious], tickformat=",")
    return figure.update_layout(hovermode="x unified", legend_traceorder="normal")


def _budget_table(validation: Validation) -> Table:
    skill = validation.skill
    table = pd.DataFrame(
        {"Wells visited": [f"{share * skill.wells:,.0f} ({share:.0%})" for share in _BUDGETS]}
    )
    for name, curve, _ in _orders(validation):
        found = curve.loc[list(_BUDGETS)] * skill.serious
        table[name] = [f"{row.value:,.0f} ({row.low:,.0f} to {row.high:,.0f})" for row in found.itertuples()]
    return Table("Serious wells found, by budget", table, f"Out of {skill.serious:,}, with 95% intervals.")


def _transfer_table(trials: dict[str, Transfer]) -> Table:
    rows = []
    for name, trial in trials.items():
        row = {"Held out by": name, "Wells": "", "Model AUC": "not possible"}
        row |= {"Age alone": "", "Gain over age": ""}
        if skill := trial.skill:
            row |= {"Wells": f"{skill.wells:,}", "Model AUC": str(skill.auc)}
            if skill.over_age:
                row |= {"Age alone": str(skill.age_auc), "Gain over age": signed(skill.over_age)}
        rows.append(row)
    methods = " ".join(
        f"{name}: {trial.method[0].lower()}{trial.method[1:]}" for name, trial in trials.items()
    )
    reading = f"AUC is the chance that a serious well is ranked above one that is not. {methods}"
    return Table("Does the skill carry over?", pd.DataFrame(rows), reading)


def _reliability_figure(reliability: Reliability) -> go.Figure:
    figure, bins = panels([""], 400), reliability.bins
    figure.add_trace(diagonal(name="Perfect"))
    for column, colour, symbol in (("calibrated", BLUE, "circle"), ("balanced", ORANGE, "diamond-open")):
        figure.add_scatter(
            x=bins[column],
            y=bins["observed"],
            error_y=whiskers(bins, "observed") if column == "calibrated" else None,
            mode="lines+markers",
            name="Calibrated probability" if column == "calibrated" else "Score",
            marker={"color": colour, "symbol": symbol, "size": 9},
            customdata=bins["wells"],
            hovertemplate="Predicted %{x:.1%}, found %{y:.1%} of %{customdata:,} wells<extra></extra>",
        )
    figure.update_xaxes(
        title_text="Mean predicted probability",
        tickformat=".0%",
        range=[0, min(1, bins["balanced"].max() + 0.1)],
    )
    return figure.update_yaxes(
        title_text="Share that were serious", tickformat=".0%", range=[0, min(1, bins["high"].max() + 0.1)]
    )
