"""What there is to say about a groundwater model and its results, for the page and the offline report."""

import numpy as np
import pandas as pd

from leakcore.metrics import wilson
from leakcore.tables.reading import listed
from leakcore.ui.figures import water as figures
from leakcore.ui.reports import Block, Chart, Fact, Facts, Note, Section, Table
from leakcore.ui.reports.page import render_report
from leakcore.water import regions, statuses
from leakcore.water.ensemble import ALL_PAIRS, feature_frequency, ranked_pairs, weight_sensitivity
from leakcore.water.model import BINS, METHODS, SODIUM_RICH, WaterModel, reaching

_PAIRS_SHOWN = 20
_NO_BETTER = (
    "The vote does no better than sodium alone on this baseline. Train on more samples, or go by each site's "
    "history and isotopes."
)


def water_report(
    model: WaterModel,
    scored: pd.DataFrame | None = None,
    by: str | None = None,
    threshold: float = statuses.POSSIBLY_AT,
) -> str:
    """One offline HTML page on a model and any samples that it scored, flagged from `threshold`."""
    sections = [Section(title, blocks(model)) for title, blocks in SECTIONS.items()]
    synthetic = model.card.synthetic
    if scored is not None:
        sections.append(
            Section(
                "Regions", region_blocks(scored, by or next(iter(regions.groupings(scored)), None), threshold)
            )
        )
        synthetic |= bool(scored["synthetic"].any())
    title = f"Groundwater model: {model.card.name}"
    return render_report(title, f"Trained on {model.card.source}", sections, synthetic=synthetic)


def validation_blocks(model: WaterModel) -> list[Block]:
    """How the model does on sites that it has not seen."""
    card, checked = model.card, model.card.validation
    facts = [
        Fact(
            "Tells high methane from low (AUC; 1 is perfect)",
            f"{checked.auc:.3f}",
            f"Sodium alone: {checked.sodium_auc:.3f}",
        ),
        _share("Strong alarms in the baseline itself", *reaching(checked.high)),
        _share("Strong alarms, with gas added in a trial", *reaching(checked.low)),
    ]
    caught, rich = reaching(checked.sodium_rich, statuses.POSSIBLY_AT)
    if rich:
        facts.append(_share(f"Gas missed, where sodium is over {SODIUM_RICH:g} mg/L", rich - caught, rich))
    histograms = {
        "The baseline's high-methane samples": checked.high,
        "Low-methane samples, as if given gas": checked.low,
    }
    blocks: list[Block] = [
        Facts(facts),
        Note(
            "The chemistry vote runs from 0 to 1: from 0.5 it is an alarm, and from 0.8 a strong one. The "
            "baseline's own high-methane samples are mostly natural, so they should raise few. In the trial, "
            "low-methane samples are treated as if gas had leaked into them, so most should raise one. In "
            "sodium-rich water, go by a site's history and isotopes too."
        ),
        *(Note(caution, "warning") for caution in card.cautions()),
        Note(" ".join(card.summary()[1:4])),
        Chart(
            "The vote at sites that the model had not seen",
            figures.likelihood_figure(histograms),
            "Natural methane should pile up on the left, and ordinary water with gas added on the right. The "
            "right panel is a sanity check, not a detection rate: real gas changes water in other ways too.",
        ),
    ]
    if checked.auc <= checked.sodium_auc:
        blocks.insert(1, Note(_NO_BETTER, "warning"))
    if checked.known:
        known = pd.DataFrame([(s.name, s.label, f"{s.likelihood:.2f}") for s in checked.known])
        blocks.append(
            Table(
                "Samples of known origin that the model never saw",
                known.set_axis(["Site", "Known to be", "Likelihood"], axis=1),
                "Impacted samples should reach 0.8, and natural ones stay under 0.5.",
            )
        )
    return [*blocks, Note(statuses.LIMITS, "warning")]


def feature_blocks(model: WaterModel) -> list[Block]:
    """Which features the best pairs rely on, and how much that depends on the weights."""
    ensemble = model.ensemble
    frequency = Chart(
        "Features of the best pairs",
        figures.frequency_figure(feature_frequency(ensemble)),
        "Longer bars weigh more in the vote. A feature and its reciprocal are merged. "
        f'"Top N" is the best N / {ALL_PAIRS:,} of the pairs: here the top 1,000 are '
        f"{ensemble.voters()[1].sum():,} of {ensemble.copies.sum():,}.",
    )
    if not ensemble.has_f1:
        reason = "The weights of F1 and AUC change nothing here: with no impacted samples, AUC alone ranks."
        return [frequency, Note(reason)]
    sensitivity = figures.sensitivity_figure(weight_sensitivity(ensemble), ensemble.f1_weight)
    reading = "A flat line is a feature that matters however the two scores are weighted."
    return [frequency, Chart("How the top features move with the weights", sensitivity, reading)]


def pair_blocks(model: WaterModel) -> list[Block]:
    """The head of the ranking."""
    pairs = ranked_pairs(model.ensemble).head(_PAIRS_SHOWN).dropna(axis=1, how="all")
    for name in pairs.columns.intersection(["score", "f1", "auc"]):
        pairs[name] = pairs[name].map("{:.4f}".format, na_action="ignore")
    names = {"f1": "F1", "auc": "AUC", "stands_for": "Pairs, with mirror images"}
    pairs = pairs.rename(columns=lambda name: names.get(name, name.capitalize()))
    reading = f"{model.card.ranking} AUC is the mean over five folds that keep each site together."
    return [Table("The best pairs", pairs, reading)]


def correlation_blocks(model: WaterModel) -> list[Block]:
    """How the analytes of the training samples go together."""
    readings = (
        "Straight-line association of the measured values, which a few extreme samples can sway.",
        "Association of the ranks. The first column shows what goes with methane.",
    )
    return [
        Chart(
            f"{method.capitalize()} correlation",
            figures.correlation_figure(*model.background.correlation(method)),
            f"{reading} A star marks p < 0.05; non-detects count at their limit.",
        )
        for method, reading in zip(METHODS, readings, strict=True)
    ]


SECTIONS = {
    "Validation": validation_blocks,
    "Features": feature_blocks,
    "Pairs": pair_blocks,
    "Correlations": correlation_blocks,
}


def region_blocks(
    scored: pd.DataFrame, by: str | None, threshold: float = statuses.POSSIBLY_AT
) -> list[Block]:
    """The likelihoods of a scored table, and its flagged rates by a column."""
    voted = scored["likelihood"].notna().to_numpy()
    if not voted.any():
        lacking = "No sample has a likelihood: none has 10 mg/L of methane and enough other analytes."
        return [Note(f"{lacking} Have the major ions measured in any sample with that much methane.")]
    counts = np.histogram(scored["likelihood"][voted], BINS)[0].tolist()
    blocks: list[Block] = [
        Chart(
            "Likelihoods in this file",
            figures.likelihood_figure({"High-methane samples": counts}),
            "Blue is consistent with natural, orange possibly anomalous, and red likely anomalous.",
        )
    ]
    whole = regions.flagged_rates(scored, None, threshold)
    overall = Facts(
        [_share(f"Flagged {row.counting}", row.flagged, row.total, 2) for row in whole.itertuples()]
    )
    if by is None:
        return [overall, *blocks, Note("To compare regions, add coordinates or a column that names them.")]
    rates = regions.flagged_rates(scored, by, threshold)
    apart = rates.loc[(rates["counting"] == "sites") & (rates["q_value"] < 0.05), "group"].tolist()
    finding = f"these differ from the rest: {listed(apart)}" if apart else "no group differs from the rest"
    return [
        overall,
        Note(f"Counting sites, and allowing for chance, {finding}."),
        Chart(
            f"Flagged rate by {by}",
            figures.rates_figure(rates),
            f"Samples at a likelihood of {threshold:g} or more, over all with a scorable panel, with 95% "
            "intervals, of which the widest may run off the chart. One site sampled many times can inflate "
            "the rate by sample: trust the rate by site.",
        ),
        Table(
            "Fisher's exact test of each group against the rest",
            regions.worded(rates),
            "A corrected p under 0.05 is a difference that chance is unlikely to explain, given how many "
            "groups were compared. It does not say what causes the difference.",
        ),
        Chart(
            f"Likelihoods by {by}",
            figures.spread_figure(scored["likelihood"][voted], regions.groups(scored, by)[voted]),
            "Each dot is a high-methane sample; the box holds the middle half.",
        ),
        *blocks,
    ]


def _share(label: str, hits: int, total: int, digits: int = 0) -> Fact:
    rate, low, high = (f"{share:.{digits}%}" for share in (hits / total, *wilson(hits, total)))
    return Fact(label, rate, f"{hits:,} of {total:,}; 95% interval {low} to {high}")
