"""Expected finds against the budget, for a routed plan and for plainer ways to spend the same days."""

import numpy as np
import pandas as pd

from leakcore.campaign.expected_finds import (
    FINDS,
    IF_ALL_LEAKED,
    NUMBERS,
    OLDEST_FIRST,
    PLAN,
    RANDOM,
    RANK_FIRST,
    Outlook,
    expected_finds,
    numbers_of,
    oldest_first,
)
from leakcore.campaign.routing.budget import CrewBudget
from leakcore.campaign.routing.itinerary import PLACE
from leakcore.campaign.routing.schedule import Prizes, Schedule
from leakcore.campaign.settings import LeakRate
from leakcore.randomness import stream
from leakcore.wells.splits import IF_IT_LEAKS

CREW_DAYS, MONEY = "crew-days", "money"
_SHARES = np.array([0.25, 0.5, 0.75, 1, 1.25, 1.5])
_MISSES = 10
"""A list is followed until this many of its wells in a row do not fit."""
_POINTS = 30


def beyond_budget(schedule: Schedule, prizes: Prizes) -> pd.Series:
    """The places that a larger budget would add, each with the share of the present one that it needs."""
    planned = schedule.trips
    schedule.trips = list(planned)
    schedule.allow(_SHARES[-1])
    schedule.extend(prizes)
    trips, schedule.trips = schedule.trips, planned
    schedule.allow(1)
    spent = np.cumsum([(trip.days, schedule.cost(trip)) for trip in trips], axis=0)
    shares = np.maximum(schedule.share(*spent.T), np.nextafter(1, 2))
    added = zip(trips[len(planned) :], shares[len(planned) :], strict=True)
    return pd.Series({place: share for trip, share in added for place in trip.stops}, dtype=float)


def other_choices(reserve: pd.DataFrame, pool: pd.DataFrame, budget: CrewBudget, seed: int) -> pd.DataFrame:
    """The wells of each `choice`, with the `share` of the budget at which each is reached.

    `reserve` is what a larger budget would add to the plan. `pool` holds the wells within reach, by rank.
    """
    lists, pool, most = {PLAN: reserve}, pool[pool["calibrated_probability"].notna()], 3 * budget.most_stops
    if len(pool):
        drawn = pool.take(
            stream(seed, "random routes").choice(len(pool), min(most, len(pool)), replace=False)
        )
        # The lot sets the driving. The pool's mean, not that lot's luck, sets what each visit finds.
        drawn = drawn.assign(**dict(zip(NUMBERS, numbers_of(pool).mean(axis=1), strict=True)))
        queues = {RANK_FIRST: pool[:most], OLDEST_FIRST: oldest_first(pool, most), RANDOM: drawn}
        lists |= {choice: _in_turn(wells, budget) for choice, wells in queues.items()}
    parts = [wells[[*NUMBERS, "share"]].astype(float).assign(choice=name) for name, wells in lists.items()]
    return pd.concat(parts, ignore_index=True)


def _in_turn(wells: pd.DataFrame, budget: CrewBudget) -> pd.DataFrame:
    """Work down a list as a dispatcher would, fitting each well where it costs least."""
    schedule, reached = Schedule(budget, wells[PLACE].to_numpy(float)), np.full(len(wells), np.nan)
    for share in _SHARES if budget.days is None else np.unique(np.ceil(_SHARES * budget.days)) / budget.days:
        schedule.allow(share)
        misses = 0
        for place in np.flatnonzero(np.isnan(reached)).tolist():
            if schedule.add(place):
                reached[place], misses = share, 0
            elif (misses := misses + 1) == _MISSES:
                break
    return wells.assign(share=reached).dropna(subset="share")


def outlook_by_budget(
    wells: pd.DataFrame,
    days: pd.DataFrame,
    others: pd.DataFrame,
    budget: CrewBudget,
    meaning: str,
    leak_rate: LeakRate | None,
) -> Outlook:
    """What the planned `wells` should find, day by day, beside the `other_choices`."""
    days, measures = days.set_index("day").sort_index(), {CREW_DAYS: budget.days, MONEY: budget.money}
    spent = pd.DataFrame({CREW_DAYS: 1, MONEY: days["cost"]}).cumsum() / pd.Series(measures, dtype=float)
    measure, known = str(spent.max().idxmax()), wells[wells["calibrated_probability"].notna()]
    own = known[NUMBERS].assign(choice=PLAN, share=known["day"].map(spent.max(axis=1).clip(upper=1)))
    rate = leak_rate if meaning == IF_IT_LEAKS else None
    unit = IF_ALL_LEAKED if meaning == IF_IT_LEAKS and rate is None else FINDS
    finds, rows = {}, []
    for choice, listed in pd.concat([own, others] if len(own) else [own]).groupby("choice", sort=False):
        shares, numbers = listed["share"].to_numpy(float), numbers_of(listed)
        steps = np.unique(shares)
        for share in np.union1d(steps[:: -(len(steps) // -_POINTS)], [0, 1]):
            found = expected_finds(numbers[0, shares <= share], numbers[1, shares <= share], rate)
            rows.append((choice, share * measures[measure], found.expected, found.low, found.high))
            if share == 1:
                finds[str(choice)] = found
    curve = pd.DataFrame(rows, columns=["choice", measure, "expected", "low", "high"])
    return Outlook(unit, finds, curve, len(wells) - len(known), measure, measures[measure] or 0)
