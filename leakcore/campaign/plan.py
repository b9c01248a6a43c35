"""From scored wells and a budget to the list that crews take out."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.campaign.expected_finds import Outlook, outlook
from leakcore.campaign.scores import is_synthetic, ranked
from leakcore.campaign.selection import (
    MUST_VISIT,
    Pool,
    anomalous_samples,
    choose,
    keys_in,
    near_water,
    pool_of,
)
from leakcore.campaign.settings import PlanSettings
from leakcore.campaign.trips import group_into_trips
from leakcore.errors import LeakcoreError
from leakcore.tables.columns import keyword
from leakcore.tables.reading import listed
from leakcore.tables.text import YES
from leakcore.wells.splits import IF_IT_LEAKS, SERIOUS_LEAK

COLUMNS = (
    *("visit", "well_id", "well_name", "licence", "licensee", "trip", "stop", "leg_km", "tier"),
    *("chosen_because", "near_water", "latitude", "longitude", "location_source", "rank"),
    *("balanced_probability", "calibrated_probability", "probability_of", "reasons", "note", "model"),
    "synthetic",
)
_FOR_OUTLOOK = ["calibrated_probability", "calibrated_se", "age_months", "well_id"]
_LOOK_AHEAD = 2.5
_SCORES = ["balanced_probability", "calibrated_probability", "p25", "median", "p75"]
_FEWEST_TO_TELL = 5
"""Fewer wells than this can lie next to one another in the ranking by chance."""


@dataclass(frozen=True, eq=False)
class Plan:
    """A field plan. `wells` has `COLUMNS`, then the rest of the scored table's, under that table's index."""

    wells: pd.DataFrame
    settings: PlanSettings
    outlook: Outlook
    meaning: str
    """What the probabilities are of."""
    candidates: int
    left_out: dict[str, int]
    water: pd.DataFrame | None
    """The likely-anomalous samples that the wells were held against."""
    synthetic: bool
    from_cut_list: bool
    """Whether the scores held only the wells above a threshold."""


def make_plan(
    scores: pd.DataFrame,
    settings: PlanSettings,
    *,
    keep: np.ndarray | None = None,
    tested: Collection[str] = (),
    water: pd.DataFrame | None = None,
) -> Plan:
    """Choose the wells to visit, group them into trips, and estimate what they will find.

    Parameters
    ----------
    scores : pandas.DataFrame
        Scored wells. One with a `label` counts as tested, unless all have one.
    settings : PlanSettings
    keep : numpy.ndarray of bool, optional
        The rows to choose among. With an audit, it must not be a threshold on the score or a set of tiers.
    tested : collection of str, optional
        The `well_key` of each well with a field result.
    water : pandas.DataFrame, optional

    Examples
    --------
    >>> scores = pd.DataFrame({"rank": [1, 2], "well_id": ["A", "B"], "balanced_probability": [0.9, 0.2]})
    >>> make_plan(scores, PlanSettings(visits=1)).wells["well_id"].tolist()
    ['A']
    """
    if settings.audit_share:
        _check_audit_is_fair(scores, keep)
    return plan_visits(scores, settings, keep, tested, water)


def plan_visits(
    scores: pd.DataFrame,
    settings: PlanSettings,
    keep: np.ndarray | None,
    tested: Collection[str],
    water: pd.DataFrame | None,
) -> Plan:
    """`make_plan` for rules that were accepted when they were first given."""
    table, order = ranked(scores)
    meaning = _meaning(table)
    samples = _samples(water, table, settings)
    labelled = table["label"].notna()
    tested = [*tested, *(() if labelled.all() else table["well_key"][labelled])]
    pool = pool_of(table, settings, np.ones(len(table), bool) if keep is None else keep[order], tested)
    sites = pd.Series(dtype=int)
    if samples is not None and settings.water_visits:
        sites = near_water(table, samples, settings.water_km)["site"]
    choice = choose(table, pool, settings, sites)
    if choice.because.empty:
        raise LeakcoreError(_nothing_left(pool))
    rows = choice.because.index.to_numpy()
    wells = _described(table, choice.because, settings, samples)
    queue = np.append(rows, choice.reserve[: int(len(rows) * (_LOOK_AHEAD - 1))])
    numbers = table[_FOR_OUTLOOK]
    return Plan(
        wells.set_axis(scores.index[order[rows]]),
        settings,
        outlook(numbers.take(queue), len(rows), numbers.take(pool.all), meaning, settings.leak_rate),
        meaning,
        len(pool.all),
        pool.left_out,
        samples,
        is_synthetic(table),
        "cut_at" in table,
    )


def _check_audit_is_fair(scores: pd.DataFrame, keep: np.ndarray | None) -> None:
    unfair = "so an audit drawn from them would not be a random one."
    if "cut_at" in scores:
        raise LeakcoreError(
            f"These scores hold only the wells above a threshold, {unfair} "
            "Score the wells again without --above."
        )
    if keep is not None and _follows_score(scores, np.asarray(keep, bool)):
        raise LeakcoreError(
            f"The wells to choose among were picked by their score or tier, {unfair} "
            "Drop that condition, or the audit."
        )


def _follows_score(scores: pd.DataFrame, keep: np.ndarray) -> bool:
    """Whether `keep` takes all the wells in some range of a score and no others, as tiers do too."""
    if "in_domain" in scores:
        # Wells outside the model have a tier of their own, whatever their score.
        inside = scores["in_domain"].astype("str").str.lower().isin(YES).to_numpy()
        if inside.any() and not (inside.all() or keep[~inside].any()):
            scores, keep = scores.filter(_SCORES)[inside], keep[inside]
    for name in scores.columns.intersection(_SCORES):
        values = scores[name].to_numpy(float, na_value=np.nan)
        kept, others = values[keep & ~np.isnan(values)], values[~keep & ~np.isnan(values)]
        if len(kept) < _FEWEST_TO_TELL or not len(others):
            continue
        if not ((others >= kept.min()) & (others <= kept.max())).any():
            return True
    return False


def _meaning(table: pd.DataFrame) -> str:
    """In doubt, the meaning that promises no finds."""
    models = [str(name) for name in table["model"].dropna().unique()]
    meanings = [str(name) for name in table["probability_of"].dropna().unique()]
    if len(models) > 1 or len(meanings) > 1:
        raise LeakcoreError(
            f"These wells were scored by more than one model ({listed(max(models, meanings, key=len))}), "
            "so their ranks cannot be compared. Score them together."
        )
    return SERIOUS_LEAK if [*map(keyword, meanings)] == [SERIOUS_LEAK] else IF_IT_LEAKS


def _samples(water: pd.DataFrame | None, table: pd.DataFrame, settings: PlanSettings) -> pd.DataFrame | None:
    if water is None:
        if settings.water_visits:
            raise LeakcoreError("Visits near anomalous water need scored water samples.")
        return None
    if is_synthetic(water) and not is_synthetic(table):
        raise LeakcoreError("These water samples are synthetic, and must not steer visits to real wells.")
    return anomalous_samples(water)


def _nothing_left(pool: Pool) -> str:
    if not pool.left_out:
        return "There are no wells to choose from."
    reasons = "; ".join(f"{count:,} {why}" for why, count in pool.left_out.items())
    return f"No well is left to visit: {reasons}."


def _described(
    table: pd.DataFrame, because: pd.Series, settings: PlanSettings, samples: pd.DataFrame | None
) -> pd.DataFrame:
    """The chosen rows with the plan's own columns in front."""
    wells, must = table.take(because.index), because == MUST_VISIT
    if must.any():
        reasons = dict(zip(keys_in(table, settings.must_visit), settings.must_visit.values(), strict=True))
        because = because.mask(must, f"{MUST_VISIT}: " + wells["well_key"].map(reasons))
    marks = pd.Series(index=wells.index, dtype="str")
    if samples is not None:
        near = near_water(wells, samples, settings.water_km)
        marks[near.index] = [
            f"{km:.1f} km from sample {name}" for name, km in near[["sample_id", "km"]].values
        ]
    added = group_into_trips(wells, settings.trip_size).assign(
        visit=np.arange(len(wells)) + 1,
        chosen_because=because,
        near_water=marks,
        rank=wells["rank"].round().astype("Int64"),
        synthetic=is_synthetic(wells),
    )
    theirs = wells.drop(columns=["rank", "synthetic"], errors="ignore")
    theirs = theirs.rename(columns={name: f"{name} (file)" for name in added})
    both = pd.concat([added, theirs], axis=1)
    return both[[*COLUMNS, *(name for name in both if name not in COLUMNS)]]
