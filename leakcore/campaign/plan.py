"""From scored wells and a budget to the list that crews take out."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from leakcore.campaign.expected_finds import Outlook, alternatives, outlook
from leakcore.campaign.near_water import anomalous_samples, near_water
from leakcore.campaign.routing.comparison import outlook_by_budget
from leakcore.campaign.routing.itinerary import PLACE, STOP_COLUMNS, Effort, day_paths, rerouted
from leakcore.campaign.routing.selection import route_visits
from leakcore.campaign.routing.water_stops import sites_to_sample
from leakcore.campaign.scores import is_synthetic, ranked
from leakcore.campaign.selection import MUST_VISIT, NO_HISTORY, FieldHistory, Pool, choose, keys_in, pool_of
from leakcore.campaign.settings import PlanSettings, check_reasons
from leakcore.campaign.trips import group_into_trips, keep_trips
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
_FOR_OUTLOOK = ["calibrated_probability", "calibrated_se", "age_months", "spud_date", "well_id"]
_LOOK_AHEAD = 2.5
_SCORES = ["balanced_probability", "calibrated_probability", "p25", "median", "p75", "priority"]
_FEWEST_TO_TELL = 5
"""Fewer wells than this can lie next to one another in the ranking by chance."""


@dataclass(frozen=True, eq=False)
class Plan:
    """A field plan. `wells` has `COLUMNS`, then the rest of the scored table's, under that table's index."""

    wells: pd.DataFrame
    settings: PlanSettings
    alternatives: pd.DataFrame
    """What other ways to choose would have taken: see `expected_finds.alternatives`."""
    meaning: str
    """What the probabilities are of."""
    candidates: int
    left_out: dict[str, int]
    water: pd.DataFrame | None
    """The likely-anomalous samples that the wells were held against."""
    synthetic: bool
    from_cut_list: bool
    """Whether the scores held only the wells above a threshold."""
    by_priority: bool = False
    """Whether `rank` follows a priority, which is a policy and not a probability."""
    days: pd.DataFrame | None = None
    """In a plan by crew-days or money: each day's `crew`, `stops`, road `km`, `hours`, `cost` and ends."""
    sites: pd.DataFrame | None = None
    """Its stops at water sites, each with what to `sample_for`."""
    missed: pd.DataFrame | None = None
    """What it wanted and left out: see `routing.missed.missed_stops`."""
    sites_left: int = 0
    """How many other sites show signs of new gas."""

    @cached_property
    def outlook(self) -> Outlook:
        """What the visits should find."""
        budget, rate = self.settings.budget, self.settings.leak_rate
        if budget and self.days is not None:
            return outlook_by_budget(self.wells, self.days, self.alternatives, budget, self.meaning, rate)
        return outlook(self.wells, self.alternatives, self.meaning, rate)

    @property
    def effort(self) -> Effort | None:
        """Its days, kilometres, hours and cost. A plan by visits has none."""
        budget = self.settings.budget
        return Effort.of(self.days, budget) if budget and self.days is not None else None

    @property
    def stops(self) -> pd.DataFrame:
        """Where each well and then each water site is, and its place in a day."""
        parts = [self.wells] if self.sites is None else [self.wells, self.sites]
        return pd.concat([rows.filter([*PLACE, *STOP_COLUMNS]) for rows in parts])

    @property
    def paths(self) -> dict[int, pd.DataFrame]:
        """Each day's `latitude` and `longitude` from start to end. A plan by visits has no days."""
        return {} if self.days is None else day_paths(self.stops, self.days)


def make_plan(
    scores: pd.DataFrame,
    settings: PlanSettings,
    *,
    keep: np.ndarray | None = None,
    tested: Collection[str] = (),
    water: pd.DataFrame | None = None,
    history: FieldHistory = NO_HISTORY,
) -> Plan:
    """Choose the wells to visit, put them into trips or days, and estimate what they will find.

    Parameters
    ----------
    scores : pandas.DataFrame
        Wells ranked by a model or a priority. One with a `label` counts as tested, unless all have one.
    settings : PlanSettings
    keep : numpy.ndarray of bool, optional
        The rows to choose among. With an audit, it must not be a threshold on the score or a set of tiers.
    tested : collection of str, optional
        The `well_key` of each well with a field result.
    water : pandas.DataFrame, optional
        Scored samples.
    history : FieldHistory, optional
        What a register adds. `workflows.plans.propose` gives it, and `tested`, from a workspace.

    Examples
    --------
    >>> scores = pd.DataFrame({"rank": [1, 2], "well_id": ["A", "B"], "balanced_probability": [0.9, 0.2]})
    >>> make_plan(scores, PlanSettings(visits=1)).wells["well_id"].tolist()
    ['A']
    """
    if settings.audit_share:
        _check_audit_is_fair(scores, keep)
    table, order = ranked(scores)
    samples = _samples(water, table, settings)
    pool = _pool(table, order, settings, keep, tested, history)
    sites = pd.Series(dtype=int)
    if samples is not None and settings.water_visits:
        sites = near_water(table, samples, settings.water_km)["site"]
    if not len(pool.all):
        raise LeakcoreError(_nothing_left(pool))
    index = scores.index[order]
    if settings.budget is None:
        choice = choose(table, pool, settings, sites)
        because = _with_reasons(table, choice.because, settings)
        plan = _plan(table, index, because, choice.reserve, pool, settings, samples)
        return with_earlier_results(plan, history.latest)
    to_sample = sites_to_sample(water)
    to_sample = to_sample[~to_sample["site_key"].isin(list(history.reserved_sites))]
    routes = route_visits(table, pool, settings, settings.budget, sites, to_sample, _follows_priority(table))
    because = _with_reasons(table, routes.because, settings)
    wells = _described(table.take(because.index), because, settings, samples).assign(**routes.stops)
    plan = replace(
        _plan_of(wells.set_axis(index[because.index]), routes.alternatives, table, pool, settings, samples),
        candidates=len(pool.all) - sum(routes.left_out.values()),
        left_out=pool.left_out | routes.left_out,
        days=routes.days,
        sites=routes.sites,
        missed=routes.missed,
        sites_left=routes.sites_left,
    )
    return with_earlier_results(plan, history.latest)


def _with_reasons(table: pd.DataFrame, because: pd.Series, settings: PlanSettings) -> pd.Series:
    """A must-visit well carries the reason that it was ordered for."""
    if not (must := because == MUST_VISIT).any():
        return because
    reasons = dict(zip(keys_in(table, settings.must_visit), settings.must_visit.values(), strict=True))
    keys = table["well_key"].take(because.index).astype("str")
    return because.mask(must, f"{MUST_VISIT}: " + keys.map(reasons))


def plan_of_visits(
    scores: pd.DataFrame,
    visits: pd.DataFrame,
    settings: PlanSettings,
    keep: np.ndarray,
    tested: Collection[str],
    samples: pd.DataFrame | None,
) -> Plan:
    """The plan whose `visits` are settled: each `well_id`, in order, with its `chosen_because`."""
    if len(keep) != len(scores):
        raise LeakcoreError(f"This plan was made from {len(keep):,} scored wells, not {len(scores):,}.")
    table, order = ranked(scores)
    pool = _pool(table, order, settings, keep, tested, NO_HISTORY)
    # Where rows share an ID, those that were open to choice come first.
    rows = pd.unique(np.append(pool.all, np.arange(len(table))))
    found = _numbered(table["well_id"].take(rows)).get_indexer(_numbered(visits["well_id"]))
    if (found < 0).any():
        raise LeakcoreError(f"These scores lack the planned {listed(visits['well_id'][found < 0].tolist())}.")
    because = pd.Series(visits["chosen_because"].to_numpy(), rows[found], "str")
    reserve = pool.open[~np.isin(pool.open, because.index)]
    outside = because.index.difference(pd.Index(pool.open)).to_numpy(int)
    return _plan(table, scores.index[order], because, reserve, replace(pool, must=outside), settings, samples)


def _numbered(ids: pd.Series) -> pd.MultiIndex:
    ids = ids.astype("str").fillna("")
    return pd.MultiIndex.from_arrays([ids, ids.groupby(ids.to_numpy()).cumcount()])


def _pool(
    table: pd.DataFrame,
    order: np.ndarray,
    settings: PlanSettings,
    keep: np.ndarray | None,
    tested: Collection[str],
    history: FieldHistory,
) -> Pool:
    labelled = table["label"].notna()
    tested = [*tested, *(() if labelled.all() else table["well_key"][labelled])]
    kept = np.ones(len(table), bool) if keep is None else np.asarray(keep, bool)[order]
    return pool_of(table, settings, kept, tested, history)


def _plan(
    table: pd.DataFrame,
    index: pd.Index,
    because: pd.Series,
    reserve: np.ndarray,
    pool: Pool,
    settings: PlanSettings,
    samples: pd.DataFrame | None,
) -> Plan:
    wells = _described(table.take(because.index), because, settings, samples)
    numbers, most = table.filter(_FOR_OUTLOOK), int(len(wells) * _LOOK_AHEAD)
    wells = wells.assign(**group_into_trips(wells, settings.trip_size)).set_axis(index[because.index])
    others = alternatives(numbers.take(reserve[: most - len(wells)]), numbers.take(pool.all), most)
    return _plan_of(wells, others, table, pool, settings, samples)


def _plan_of(
    wells: pd.DataFrame,
    others: pd.DataFrame,
    table: pd.DataFrame,
    pool: Pool,
    settings: PlanSettings,
    samples: pd.DataFrame | None,
) -> Plan:
    return Plan(
        wells,
        settings,
        others,
        _meaning(table),
        len(pool.all),
        pool.left_out,
        samples,
        is_synthetic(table),
        "cut_at" in table,
        bool(_follows_priority(table)),
    )


def with_earlier_results(plan: Plan, latest: pd.DataFrame) -> Plan:
    """Show each well's last `result` and `test_date`, from a table of them by `well_key`."""
    last = latest.reindex(plan.wells["well_key"].astype("str")).set_axis(plan.wells.index)
    label = last["result"].astype("str").fillna(plan.wells["label"].astype("str"))
    dates = pd.to_datetime(last["test_date"]).astype("datetime64[s]")
    return replace(plan, wells=plan.wells.assign(label=label, earlier_date=dates))


def without_visits(plan: Plan, visits: Collection[int]) -> Plan:
    """Strike off the visits with these numbers. The others keep their numbers and trips."""
    gone = plan.wells["visit"].isin(visits)
    if gone.all():
        raise LeakcoreError("A plan needs at least one visit. Delete the plan instead.")
    return _edited(plan, plan.wells[~gone])


def with_visit(
    plan: Plan,
    scores: pd.DataFrame,
    well_id: str,
    reason: str,
    latest: pd.DataFrame,
    begun: Collection[int] = (),
) -> Plan:
    """Add one of the scored wells as the last visit, in a trip of its own.

    In a plan by crew-days or money it goes where it costs least, but into no trip that has been `begun`.
    """
    check_reasons({well_id: reason})
    key = keys_in(scores, [well_id]).iloc[0]
    if plan.wells["well_key"].eq(key).any():
        raise LeakcoreError(f"{well_id} is already in this plan.")
    row = ranked(scores[scores["well_key"] == key])[0][:1]
    because = pd.Series([f"{MUST_VISIT}: {reason}"])
    well = _described(row, because, plan.settings, plan.water).assign(visit=plan.wells["visit"].max() + 1)
    if not set(well["model"].dropna()) <= set(plan.wells["model"].dropna()):
        # Another model's numbers cannot be added to this plan's.
        well = well.drop(columns=["rank", "tier", "model", "probability_of", *_SCORES], errors="ignore")
    well = with_earlier_results(replace(plan, wells=well), latest).wells.dropna(axis="columns", how="all")
    both = pd.concat([plan.wells, well.filter(plan.wells.columns)], ignore_index=True)
    if plan.missed is not None:
        if well.filter(PLACE).shape[1] < len(PLACE):
            raise LeakcoreError(f"{well_id} has no location, so it cannot be put into a crew's day.")
        plan = replace(plan, missed=plan.missed[plan.missed["name"] != well_id])
    return _edited(plan, both, begun)


def _edited(plan: Plan, wells: pd.DataFrame, begun: Collection[int] = ()) -> Plan:
    if plan.settings.budget and plan.days is not None and plan.sites is not None:
        routed = rerouted(replace(plan, wells=wells).stops, plan.days, plan.settings.budget, begun)
        if routed is None:
            raise LeakcoreError(
                "That well does not fit in this plan's days, hours or money. Take other wells off first, or "
                "make it a must-visit and choose the plan's wells again."
            )
        stops, days = routed
        sites = plan.sites.assign(**stops[len(wells) :].set_axis(plan.sites.index))
        return replace(
            plan, wells=wells.assign(**stops[: len(wells)].set_axis(wells.index)), sites=sites, days=days
        )
    budget = max(plan.settings.visits + len(wells) - len(plan.wells), 1)
    settings = replace(plan.settings, visits=budget, water_visits=min(plan.settings.water_visits, budget))
    return replace(plan, wells=wells.assign(**keep_trips(wells, settings.trip_size)), settings=settings)


def _follows_priority(table: pd.DataFrame) -> bool:
    """A model's scores can carry a column of the user's own that is also called priority."""
    return "priority" in table and (table["balanced_probability"].isna().all() or "model_rank" in table)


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
        values = pd.to_numeric(scores[name], errors="coerce").to_numpy(float, na_value=np.nan)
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
    wells: pd.DataFrame, because: pd.Series, settings: PlanSettings, samples: pd.DataFrame | None
) -> pd.DataFrame:
    """The chosen rows with the plan's own columns in front, and as yet in no trip."""
    marks = pd.Series(index=wells.index, dtype="str")
    if samples is not None:
        near = near_water(wells, samples, settings.water_km)
        marks[near.index] = [
            f"{km:.1f} km from sample {name}" for name, km in near[["sample_id", "km"]].values
        ]
    added = pd.DataFrame(
        np.nan, wells.index, STOP_COLUMNS if settings.budget else ["trip", "stop", "leg_km"]
    ).assign(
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
