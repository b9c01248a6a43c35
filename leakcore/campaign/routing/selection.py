"""Spend a budget of days or money: first on the stops that the rules claim, then on the best routes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leakcore.campaign.routing.budget import CrewBudget
from leakcore.campaign.routing.comparison import beyond_budget, other_choices
from leakcore.campaign.routing.itinerary import PLACE, lay_out
from leakcore.campaign.routing.missed import longest_trip, missed_stops, round_trips, within_reach
from leakcore.campaign.routing.schedule import Prizes, Schedule
from leakcore.campaign.routing.solver import improve
from leakcore.campaign.selection import AUDIT, MUST_VISIT, RANK, Pool, capped_licensees, claims, in_list_order
from leakcore.campaign.settings import PlanSettings
from leakcore.errors import LeakcoreError

WELL, WATER = "well", "water"
OUT_OF_REACH, UNLOCATED = "beyond the reach of a trip", "without a location"
_FOR_COMPARISON = ["calibrated_probability", "calibrated_se", "age_months", "spud_date", "well_id", *PLACE]
_SHORTLIST_PER_STOP, _SHORTEST_LIST, _LONGEST_LIST = 6, 300, 3_500
_NEARNESS = 0.7
"""A well is shortlisted by its prize times this power of the time that the drive leaves. At 1 that would be
a day's yield among wells like it; a little less lets in good wells that lie on the way to others."""
_LEAST_PRIZE = 1e-3
_DAYS_A_WATER_SITE = 4


@dataclass(frozen=True, eq=False)
class Routes:
    """The chosen positions, each with its reason and its place in a day, and the rest of a routed plan."""

    because: pd.Series
    stops: pd.DataFrame
    sites: pd.DataFrame
    sites_left: int
    days: pd.DataFrame
    missed: pd.DataFrame
    alternatives: pd.DataFrame
    left_out: dict[str, int]


class _Wells:
    """What routing needs of every scored well, by position."""

    def __init__(
        self, table: pd.DataFrame, settings: PlanSettings, budget: CrewBudget, by_priority: bool
    ) -> None:
        self.budget, self.places = budget, table[PLACE].to_numpy(float)
        self.driving = round_trips(self.places, budget)
        self.reachable = within_reach(self.driving, budget)
        self.worth, self.cap = _worth(table, by_priority), settings.licensee_cap
        numbers = capped_licensees(table, self.cap)
        self.licensee = np.zeros(len(table), int) if numbers is None else numbers + 1

    def room(self, taken: np.ndarray) -> np.ndarray:
        """How many more visits each licensee may have. Number zero is for wells that are not capped."""
        counts = np.bincount(self.licensee[taken], minlength=self.licensee.max() + 1)
        room = np.maximum((self.cap or 0) - counts, 0)
        room[0] = len(self.places)
        return room

    def shortlist(self, rows: np.ndarray, taken: np.ndarray) -> np.ndarray:
        """The most promising of `rows`, with no more of one licensee than could be of use."""
        rows = rows[self.reachable[rows]]
        promise = self.worth[rows] * (longest_trip(self.budget) - self.driving[rows]) ** _NEARNESS
        rows = rows[np.argsort(-promise, kind="stable")]
        if self.cap:
            holders = self.licensee[rows]
            turn = pd.Series(holders).groupby(holders).cumcount().to_numpy()
            rows = rows[turn < 4 * _SHORTLIST_PER_STOP * self.room(taken)[holders]]
        return rows[: np.clip(_SHORTLIST_PER_STOP * self.budget.most_stops, _SHORTEST_LIST, _LONGEST_LIST)]

    def prizes(self, shortlist: np.ndarray, taken: np.ndarray, required: int) -> Prizes:
        """For a schedule whose first places are `required`, and whose others are the shortlist."""
        worth, licensee = (np.pad(each[shortlist], (required, 0)) for each in (self.worth, self.licensee))
        return Prizes(worth, licensee, self.room(taken))

    def visits_without_rules(self, rows: np.ndarray) -> int:
        shortlist = self.shortlist(rows, rows[:0])
        schedule = Schedule(self.budget, self.places[shortlist])
        schedule.extend(self.prizes(shortlist, rows[:0], 0))
        return len(schedule.visited)


def _worth(table: pd.DataFrame, by_priority: bool) -> np.ndarray:
    """Priority, or else expected finds. A ranked well outside the model counts like the next in rank."""
    values = table["priority" if by_priority else "calibrated_probability"].astype(float)
    if values.isna().all():
        values = table["balanced_probability"].astype(float)
    worth = values.bfill().where(table["rank"].notna()).fillna(0).to_numpy()
    return np.maximum(worth, _LEAST_PRIZE * (worth.max(initial=0) or 1))


def route_visits(
    table: pd.DataFrame,
    pool: Pool,
    settings: PlanSettings,
    budget: CrewBudget,
    near_water: pd.Series,
    sites: pd.DataFrame,
    by_priority: bool,
) -> Routes:
    """Choose and route the visits to the wells of `table`, which is in rank order, and to water `sites`.

    The audit is drawn from the whole pool before any well is placed. A claimed stop that does not fit is
    named among the `missed`, and nothing is drawn in its place.
    """
    wells = _Wells(table, settings, budget, by_priority)
    _check_reach(wells, pool)
    audit = settings.audit_of(wells.visits_without_rules(pool.open)) if settings.audit_share else 0
    near_water = near_water[wells.reachable[near_water.index.to_numpy(int)]]
    nearest_due = replace(pool, due=pool.due[np.argsort(~wells.reachable[pool.due], kind="stable")])
    most = len(pool.must) + audit + budget.most_stops + settings.water_visits
    claimed = pd.Series(claims(table, nearest_due, settings, near_water, audit, most), dtype="str")
    wanted, sites = _wanted(table, claimed, sites, budget)
    schedule = Schedule(budget, wanted[PLACE].to_numpy(float))
    reachable = within_reach(round_trips(wanted[PLACE].to_numpy(float), budget), budget)
    fitted = np.array([bool(near) and schedule.add(place) for place, near in enumerate(reachable)], bool)
    required = wanted[fitted].reset_index(drop=True)
    is_well = (required["visit_type"] == WELL).to_numpy()
    taken = required["row"].to_numpy(int)[is_well]

    unclaimed = pool.open[~np.isin(pool.open, claimed.index)]
    shortlist = wells.shortlist(unclaimed, taken)
    places = np.vstack([required[PLACE].to_numpy(float), wells.places[shortlist]])
    schedule, prizes = (
        schedule.among(places, fitted.cumsum() - 1),
        wells.prizes(shortlist, taken, len(required)),
    )
    schedule.fill(prizes)
    improve(schedule, prizes, settings.seed)
    schedule.fill(prizes)
    schedule.trips.sort(
        key=lambda trip: (min(trip.stops.min(), len(required)), -prizes.of([trip]) / trip.days)
    )
    stops, days = lay_out(schedule)

    rows = np.append(required["row"].to_numpy(int), shortlist)
    at_water = stops.index.isin(np.flatnonzero(~is_well))
    well_stops, water_stops = (
        part.set_axis(rows[part.index]) for part in (stops[~at_water], stops[at_water])
    )
    if well_stops.empty:
        raise LeakcoreError("No well fits in this budget. Raise it, or sample fewer water sites.")
    because = in_list_order(table, claimed.reindex(well_stops.index).fillna(RANK))
    visited = because.index.to_numpy(int)
    top = unclaimed[: len(visited) - len(taken)]
    top = top[~np.isin(top, visited) & (wells.room(visited)[wells.licensee[top]] > 0)]
    passed_over = _well_rows(table, pd.Series(RANK, top, "str")).dropna(subset="rank")
    missed = pd.concat([wanted[~fitted], passed_over], ignore_index=True).drop(columns="row")

    numbers, further = table.filter(_FOR_COMPARISON), beyond_budget(schedule, prizes)
    reserve = numbers.take(rows[further.index.to_numpy(int)]).assign(share=further.to_numpy())
    unlocated, in_reach = np.isnan(wells.driving[pool.all]), wells.reachable[pool.all]
    left_out = {OUT_OF_REACH: int((~in_reach & ~unlocated).sum()), UNLOCATED: int(unlocated.sum())}
    return Routes(
        because,
        well_stops.loc[because.index],
        sites.join(water_stops, how="inner"),
        len(sites) - len(water_stops),
        days,
        missed_stops(missed, np.arange(len(missed)) >= (~fitted).sum(), schedule),
        other_choices(reserve, numbers.take(np.sort(pool.all[in_reach])), budget, settings.seed),
        {why: count for why, count in left_out.items() if count},
    )


def _check_reach(wells: _Wells, pool: Pool) -> None:
    if wells.reachable[pool.all].any():
        return
    driving = wells.driving[pool.all]
    if np.isnan(driving).all():
        raise LeakcoreError(
            "These wells have no locations, so they cannot be routed. Plan by visits instead."
        )
    nearest_km = wells.budget.road_km(np.nanmin(driving) / 2)
    raise LeakcoreError(
        f"No well can be reached: the nearest is about {nearest_km:,.0f} km "
        "by road from a base. Check that a base has its latitude first, and a minus sign on a western "
        "longitude. Or allow longer days, or nights away."
    )


def _well_rows(table: pd.DataFrame, because: pd.Series) -> pd.DataFrame:
    rows = because.index.to_numpy(int)
    wells = table[["well_id", "rank", *PLACE]].take(rows).rename(columns={"well_id": "name"})
    return wells.astype({"name": "str", "rank": float}).assign(
        visit_type=WELL, chosen_because=because.array, row=rows
    )


def _wanted(
    table: pd.DataFrame, claimed: pd.Series, sites: pd.DataFrame, budget: CrewBudget
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The claimed wells and the water sites, in the order in which they get time; and the sites, numbered.

    A site that is out of reach is wanted, so that it is named, but does not count towards their number.
    """
    count, sites = budget.water_sites, sites.reset_index(drop=True)
    if count is None:
        count = -(budget.most_days // -_DAYS_A_WATER_SITE)
    reachable = within_reach(round_trips(sites[PLACE].to_numpy(float), budget), budget)
    urgent = sites[reachable.cumsum() - reachable < count]
    water = urgent[PLACE].assign(
        name=urgent["site_id"], visit_type=WATER, chosen_because=urgent["finding"], row=urgent.index
    )
    wells, first = _well_rows(table, claimed), claimed.isin([MUST_VISIT, AUDIT]).to_numpy()
    return pd.concat([wells[first], water, wells[~first]], ignore_index=True), sites
