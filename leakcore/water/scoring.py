"""Screen every sample of a file, and list the most urgent first."""

import numpy as np
import pandas as pd

from leakcore.tables.reading import Reading, counted, listed
from leakcore.water import statuses
from leakcore.water.analytes import ANALYTES, METHANE_NOTE
from leakcore.water.builtin import builtin_model
from leakcore.water.ensemble import MIN_ANALYTES, TOPS
from leakcore.water.model import Card, WaterModel
from leakcore.water.proximity import CAUTION, RADIUS_KM, proximity
from leakcore.water.quality import TOLERANCE, charge_balance, screenable_samples
from leakcore.water.statuses import RULE, rule_flags

_SURPRISING = ANALYTES["CH4"].usual[1]


def score(
    reading: Reading,
    model: WaterModel | None = None,
    *,
    wells: Reading | pd.DataFrame | None = None,
    radius_km: float = RADIUS_KM,
) -> pd.DataFrame:
    """One row a sample, most urgent first. The index is the sample's position in `reading.data`.

    Only samples with 10 mg/L of methane or more get a likelihood. `wells`, as `read_wells` gives them
    or as a clean table, add the nearest well and the count within `radius_km`.
    """
    samples, model = screenable_samples(reading), model or builtin_model()
    synthetic = reading.synthetic or model.card.synthetic
    if isinstance(wells, Reading):
        wells, synthetic = wells.data, synthetic or wells.synthetic
    low, high = statuses.methane_classes(samples)
    votes = model.ensemble.vote(samples[high], TOPS)
    shares, voting = np.full((len(samples), len(TOPS)), np.nan), np.zeros(len(samples), int)
    shares[high], voting[high] = votes.share, votes.voting[:, -1]
    panel, outside = model.ensemble.panel(samples), model.background.outside(samples)
    balance = charge_balance(samples).round(1)
    scored = pd.DataFrame(
        {
            "sample_id": samples["sample_id"],
            "CH4": samples["CH4"],
            "status": statuses.statuses(shares[:, -1], low),
            "likelihood": shares[:, -1],
            "pairs_voting": voting,
            "hazard": statuses.hazards(samples),
            "rule_flag": rule_flags(samples),
            "model": model.card.name,
            "note": _notes(samples, model, panel, outside, balance, unvoted=high & (voting == 0)),
            **samples[["site_id", "sample_date", "latitude", "longitude", "CH4_censored", "label"]],
            **{f"likelihood_top_{top}": shares[:, place] for place, top in enumerate(TOPS[:-1])},
            "analytes_used": panel.sum(axis=1),
            "scorable": (low & model.ensemble.scorable(panel)) | (voting > 0),
            "in_domain": ~outside.any(axis=1),
            "charge_balance_percent": balance,
            **({} if wells is None else proximity(samples, wells, radius_km)),
            **_chemistry(samples),
            "synthetic": synthetic,
        }
    )
    scored = scored.iloc[statuses.most_urgent_first(scored)]
    scored.insert(0, "rank", np.arange(1, len(scored) + 1))
    return reading.beside(scored)


def summary(scored: pd.DataFrame) -> list[str]:
    """The counts of a scored table, as lines of text."""
    counts = scored["status"].value_counts()
    dangerous = (scored["hazard"] == statuses.IMMEDIATE).sum()
    return [
        ", ".join(f"{counts[status]:,} {status}" for status in statuses.STATUSES) + ".",
        f"At 28 mg/L of methane or more, which calls for action whatever its origin: {dangerous:,}.",
    ]


def passed_over(scored: pd.DataFrame) -> list[str]:
    """What a filter on nearby wells must not hide, given the samples that it leaves out."""
    high = scored[scored["hazard"].isin([statuses.WARNING, statuses.IMMEDIATE])]
    unplaced = high["wells_nearby"].isna().sum()
    said = (
        f"Not listed: {counted(len(high), 'sample')} with 10 mg/L of methane or more "
        f"({listed(high['sample_id'].tolist())}), {unplaced:,} for lack of a location."
    )
    return [said] * bool(len(high))


def cautions(scored: pd.DataFrame, card: Card) -> list[str]:
    """Reasons to doubt a scored table as a whole."""
    voted, high = scored["likelihood"].notna(), scored["hazard"].isin([statuses.WARNING, statuses.IMMEDIATE])
    outside, unvoted = (voted & ~scored["in_domain"]).sum(), (high & ~voted).sum()
    said = {
        f"{outside:,} of the {voted.sum():,} samples with a likelihood lie outside the training data. "
        "A model trained on this region's own baseline would serve better.": outside > voted.sum() / 4,
        f"High in methane, but with too few other analytes to screen: {unvoted:,}.": unvoted > 0,
    }
    return card.cautions() + [caution for caution, applies in said.items() if applies]


def meanings(scored: pd.DataFrame) -> dict[str, str]:
    """What the columns mean, for the notes of an exported list."""
    said = {
        "likelihood": statuses.LIMITS,
        "status": f"{statuses.LIKELY} from 0.8, {statuses.POSSIBLY} from 0.5. Methane below 10 mg/L is not "
        "screened, which does not show that the water is clean.",
        "hazard": f"By concentration alone: {statuses.WARNING} from 10 mg/L, {statuses.IMMEDIATE} from 28.",
        "rule_flag": f"The older screen: {RULE}.",
        "wells_nearby": f"Wells spudded before the sample was taken, or undated. {CAUTION}",
    }
    marked = {"Data": "SYNTHETIC: nothing here describes a real place."} if scored["synthetic"].any() else {}
    return marked | {name: text for name, text in said.items() if name in scored}


def _chemistry(samples: pd.DataFrame) -> pd.DataFrame:
    """The other analytes that the file has, with their non-detect marks where there are any."""
    others = [analyte for analyte in ANALYTES.values() if analyte.name != "CH4"]
    held = [analyte.name for analyte in others if samples[analyte.name].notna().any()]
    return samples[held + [analyte.censored for analyte in others if samples[analyte.censored].any()]]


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
    marks = {
        "No methane result.": missing & samples[METHANE_NOTE].isna().to_numpy(),
        "Methane is far above saturation: check its unit.": high & (samples["CH4"] > _SURPRISING).to_numpy(),
        "Methane was not detected, but its reporting limit is above 10 mg/L.": ~(low | high | missing),
        "No sodium result, which the vote needs.": unvoted & ~sodium,
        f"Fewer than {MIN_ANALYTES} analytes that the model can use together.": unvoted & sodium,
        f"The ions are over {TOLERANCE:.0f}% out of balance.": (balance.abs() > TOLERANCE).to_numpy(),
    }
    # Samples share a few combinations of marks, so each combination is worded once.
    table = np.column_stack([*marks.values(), outside])
    _, first, kind = np.unique(
        table @ (1 << np.arange(table.shape[1])), return_index=True, return_inverse=True
    )
    worded = []
    for row in first:
        beyond = ", ".join(name for name, out in zip(analytes, outside[row], strict=True) if out)
        said = [text for text, rows in marks.items() if rows[row]]
        worded.append(" ".join([*said, f"Outside the training data: {beyond}."] if beyond else said))
    notes = pd.Series(pd.array(worded, dtype="str").take(kind), index=samples.index)
    return (samples[METHANE_NOTE] + " " + notes).str.strip().fillna(notes)
