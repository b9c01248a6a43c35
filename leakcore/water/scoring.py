"""Screen every sample of a file, and list the most urgent first."""

from itertools import compress

import numpy as np
import pandas as pd

from leakcore.tables.reading import Reading, counted, listed
from leakcore.water import findings, statuses
from leakcore.water.analytes import ANALYTES, MEASURED, METHANE_ABOVE, METHANE_NOTE, SUSPECTED_CONTROL
from leakcore.water.builtin import builtin_model
from leakcore.water.change import CHANGE_COLUMNS, changes
from leakcore.water.ensemble import MIN_ANALYTES, TOPS
from leakcore.water.model import Card, WaterModel
from leakcore.water.origin import RATIO, RATIO_ABOVE, gas_origins
from leakcore.water.proximity import CAUTION, RADIUS_KM, proximity
from leakcore.water.quality import TOLERANCE, charge_balance, screenable_samples
from leakcore.water.statuses import RULE, rule_flags
from leakcore.water.thresholds import Thresholds

_IMPLAUSIBLE_METHANE = ANALYTES["CH4"].usual[1]
_COLUMNS = [
    *(
        "sample_id",
        "finding",
        "evidence",
        "CH4",
        "status",
        "likelihood",
        "pairs_voting",
        "hazard",
        "rule_flag",
    ),
    *(
        "model",
        "note",
        "site_id",
        "sample_date",
        "latitude",
        "longitude",
        "CH4_censored",
        METHANE_ABOVE,
        "label",
    ),
    *("measure_next", "lines_for", "lines_against", *CHANGE_COLUMNS, "gas_origin", RATIO, RATIO_ABOVE),
    *(f"likelihood_top_{top}" for top in TOPS[:-1]),
    *("analytes_used", "scorable", "in_domain", "charge_balance_percent", METHANE_NOTE),
]


def score(
    reading: Reading,
    model: WaterModel | None = None,
    *,
    wells: Reading | pd.DataFrame | None = None,
    radius_km: float = RADIUS_KM,
    thresholds: Thresholds | None = None,
    history: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Screen each sample for methane that is likely new.

    One row a sample, most urgent first, indexed by position in `reading.data`. `finding` weighs the
    chemistry, the change at the site and the gas's origin. Only samples with 10 mg/L of methane or more get
    the chemistry's `likelihood`, which is a share of votes and not a probability.

    Parameters
    ----------
    model : WaterModel, optional
        By default, the built-in one.
    wells : Reading or DataFrame, optional
        From `read_wells`. Adds the nearest well and the count of wells nearby.
    radius_km : float
        How far "nearby" reaches, in km.
    thresholds : Thresholds, optional
        When each line of evidence speaks for new gas.
    history : DataFrame, optional
        Clean samples from other files. They count in their sites' histories, and get no row.

    Examples
    --------
    >>> from leakcore import water
    >>> table = pd.DataFrame({"CH4": [15], "Na": [10], "Ca": [70], "Cl": [9], "SO4": [33], "Mg": [12]})
    >>> score(water.read_samples(table))[["finding", "status", "hazard"]].values.tolist()
    [['possibly new gas', 'likely anomalous', 'warning']]
    """
    samples, model = screenable_samples(reading), model or builtin_model()
    synthetic = reading.synthetic or model.card.synthetic
    if isinstance(wells, Reading):
        wells, synthetic = wells.data, synthetic or wells.synthetic
    assessed = assess(samples, model, thresholds or Thresholds(), history)
    near = None if wells is None else proximity(samples, wells, radius_km)
    return reading.beside(ranked(assessed, near, synthetic))


def assess(
    samples: pd.DataFrame, model: WaterModel, thresholds: Thresholds, history: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Clean samples in their own order, with the vote, the other lines of evidence and the finding."""
    low, high = statuses.methane_classes(samples)
    votes = model.ensemble.vote(samples[high], TOPS)
    shares, voting = np.full((len(samples), len(TOPS)), np.nan), np.zeros(len(samples), int)
    shares[high], voting[high] = votes.share, votes.voting[:, -1]
    panel, outside = model.ensemble.panel(samples), model.background.outside(samples)
    balance = charge_balance(samples).round(1)
    known = samples if history is None else pd.concat([samples, history], join="inner", ignore_index=True)
    table = samples.assign(
        status=statuses.statuses(shares[:, -1], low),
        likelihood=shares[:, -1],
        pairs_voting=voting,
        hazard=statuses.hazards(samples),
        rule_flag=rule_flags(samples),
        model=model.card.name,
        note=_notes(samples, model, panel, outside, balance, unvoted=high & (voting == 0)),
        **{f"likelihood_top_{top}": shares[:, place] for place, top in enumerate(TOPS[:-1])},
        analytes_used=panel.sum(axis=1),
        scorable=((low & model.ensemble.scorable(panel)) | (voting > 0)) & samples[SUSPECTED_CONTROL].isna(),
        in_domain=~outside.any(axis=1),
        charge_balance_percent=balance,
        **changes(known, thresholds).head(len(samples)).set_axis(samples.index),
        **gas_origins(samples, thresholds),
    )
    return table.assign(**findings.weigh(table, thresholds))


def ranked(assessed: pd.DataFrame, near: pd.DataFrame | None, synthetic: bool) -> pd.DataFrame:
    """The list's columns, most urgent first. `near` is the `proximity` of the same rows."""
    others = [analyte for analyte in MEASURED.values() if analyte.name != "CH4"]
    measured = [analyte.name for analyte in others if assessed[analyte.name].notna().any()]
    measured += [analyte.censored for analyte in others if assessed[analyte.censored].any()]
    parts = [assessed[_COLUMNS], *([] if near is None else [near]), assessed[measured]]
    scored = pd.concat(parts, axis=1).assign(synthetic=synthetic).iloc[findings.most_urgent_first(assessed)]
    scored.insert(0, "rank", np.arange(1, len(scored) + 1))
    return scored


def completed(samples: pd.DataFrame) -> pd.DataFrame:
    """Samples with every column of the clean table, blank where they were stored without it."""
    blanks = dict.fromkeys(MEASURED, np.nan) | {analyte.censored: False for analyte in MEASURED.values()}
    words = dict.fromkeys([METHANE_NOTE, SUSPECTED_CONTROL], pd.Series(None, samples.index, "str"))
    lacking = {
        name: blank
        for name, blank in {**blanks, **words, METHANE_ABOVE: False}.items()
        if name not in samples
    }
    return samples.assign(**lacking)


def our_columns(scored: pd.DataFrame) -> pd.DataFrame:
    """A list less the user's own columns, which follow `synthetic`."""
    return scored.loc[:, :"synthetic"]


def with_findings(scored: pd.DataFrame) -> pd.DataFrame:
    """A stored list, with findings if it has none. They rest on its own votes and rows, and on no gas."""
    ours = our_columns(scored)
    if "finding" in ours:
        return scored
    table = completed(ours)
    table = table.assign(**changes(table, Thresholds()), **gas_origins(table, Thresholds()))
    near = ours.loc[:, "nearest_well":"nearby_radius_km"] if "nearest_well" in ours else None
    found = ranked(table.assign(**findings.weigh(table, Thresholds())), near, bool(ours["synthetic"].any()))
    taken = {*table.columns, *found.columns}
    return found.join(
        scored.drop(columns=ours.columns).rename(
            columns=lambda name: f"{name} (file)" if name in taken else name
        )
    )


def summary(scored: pd.DataFrame) -> list[str]:
    """The counts of a scored table, as lines of text."""

    def counts(column: str, names: tuple[str, ...]) -> str:
        return ", ".join(f"{(scored[column] == name).sum():,} {name}" for name in names)

    dangerous = (scored["hazard"] == statuses.IMMEDIATE).sum()
    return [
        f"Findings: {counts('finding', findings.FINDINGS)}.",
        f"By chemistry alone: {counts('status', statuses.STATUSES)}.",
        f"At 28 mg/L of methane or more, which calls for action whatever its origin: {dangerous:,}.",
    ]


def passed_over(scored: pd.DataFrame) -> list[str]:
    """What a filter on nearby wells must not hide, given the samples that it leaves out."""
    high = scored["hazard"].isin([statuses.WARNING, statuses.IMMEDIATE])
    noun, name = ("site", "site") if "site" in our_columns(scored) else ("sample", "sample_id")
    suspect = ~high & scored["finding"].isin([findings.LIKELY, findings.POSSIBLY])
    kinds = (
        (scored[high], "10 mg/L of methane or more"),
        (scored[suspect], "less methane, but signs of new gas"),
    )
    return [
        f"Not listed: {counted(len(rows), noun)} with {what} ({listed(rows[name].tolist())}), "
        f"{rows['wells_nearby'].isna().sum():,} for lack of a location."
        for rows, what in kinds
        if len(rows)
    ]


def cautions(scored: pd.DataFrame, card: Card) -> list[str]:
    """Reasons to doubt a scored table as a whole."""
    voted, high = scored["likelihood"].notna(), scored["hazard"].isin([statuses.WARNING, statuses.IMMEDIATE])
    outside, unvoted = (voted & ~scored["in_domain"]).sum(), (high & ~voted).sum()
    warnings = card.cautions()
    if outside > voted.sum() / 4:
        warnings.append(
            f"{outside:,} of the {voted.sum():,} samples with a likelihood lie outside the training data. "
            "A model trained on this region's own baseline would serve better."
        )
    if unvoted:
        warnings.append(
            f"High in methane, but with too few other analytes for the chemistry vote: {unvoted:,}. "
            "Have their major ions measured."
        )
    return warnings


def meanings(scored: pd.DataFrame, thresholds: Thresholds) -> dict[str, str]:
    """What the columns mean, for the notes of an exported list."""
    descriptions = {
        "finding": f"{findings.LIKELY} with two lines of evidence or more, {findings.POSSIBLY} with one. "
        f"{findings.LIMITS}",
        "evidence": str(thresholds),
        "CH4": f"mg/L. It is a reporting limit if CH4_censored, and a lower bound if {METHANE_ABOVE}.",
        "likelihood": statuses.LIMITS,
        "status": f"{statuses.LIKELY} from 0.8, {statuses.POSSIBLY} from 0.5. Methane below 10 mg/L is not "
        "voted on, which does not show that the water is clean.",
        "hazard": f"By concentration alone: {statuses.WARNING} from 10 mg/L, {statuses.IMMEDIATE} from 28.",
        "rule_flag": f"The older screen: {RULE}.",
        "wells_nearby": f"Wells spudded before the sample was taken, or undated. {CAUTION}",
    }
    marked = {"Data": "SYNTHETIC: nothing here describes a real place."} if scored["synthetic"].any() else {}
    return marked | {name: text for name, text in descriptions.items() if name in scored}


def _notes(
    samples: pd.DataFrame,
    model: WaterModel,
    panel: np.ndarray,
    outside: np.ndarray,
    balance: pd.Series,
    unvoted: np.ndarray,
) -> pd.Series:
    """Why a sample has no likelihood, and what should lower trust in its result."""
    low, high = statuses.methane_classes(samples)
    analytes, missing = model.card.analytes, samples["CH4"].isna().to_numpy()
    sodium = panel[:, analytes.index("Na")]
    conditions = np.column_stack(
        [
            missing & samples[METHANE_NOTE].isna(),
            high & (samples["CH4"] > _IMPLAUSIBLE_METHANE),
            ~(low | high | missing),
            unvoted,
            sodium,
            balance.abs() > TOLERANCE,
            outside,
        ]
    )
    # Samples share a few combinations of conditions, so each combination is worded once.
    _, first, kind = np.unique(
        conditions @ (1 << np.arange(conditions.shape[1])), return_index=True, return_inverse=True
    )
    texts = [_note(conditions[row], analytes) for row in first]
    notes = pd.Series(pd.array(texts, dtype="str").take(kind), index=samples.index)
    control = (
        "This may be a control, so it is no part of a site's history: " + samples[SUSPECTED_CONTROL] + "."
    )
    for first_words in (samples[METHANE_NOTE], control):
        notes = (first_words + " " + notes).str.strip().fillna(notes)
    return notes


def _note(conditions: np.ndarray, analytes: tuple[str, ...]) -> str:
    no_methane, implausible, high_limit, unvoted, has_sodium, unbalanced, *outside = conditions
    sentences = []
    if no_methane:
        sentences.append("No methane result in the water.")
    if implausible:
        sentences.append("Methane is far above saturation: check its unit.")
    if high_limit:
        sentences.append("Methane was not detected, but its reporting limit is above 10 mg/L.")
    if unvoted and has_sodium:
        sentences.append(f"Fewer than {MIN_ANALYTES} analytes that the model can use together.")
    elif unvoted:
        sentences.append("No sodium result, which the vote needs.")
    if unbalanced:
        sentences.append(f"The ions are over {TOLERANCE:.0f}% out of balance.")
    if any(outside):
        sentences.append(f"Outside the training data: {', '.join(compress(analytes, outside))}.")
    return " ".join(sentences)
