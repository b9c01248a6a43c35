"""Improve a schedule with PyVRP's iterated local search (Wouda, Lan and Kool, 2024).

Each trip is a vehicle with its hours and its part of the money. Places with a prize are optional clients, and
the others that the schedule visits are required. The search starts from a schedule that keeps every limit,
and returns only such schedules. It stops after a count of iterations, so the machine's speed changes nothing.
"""

import warnings
from collections import Counter
from typing import Any, cast

import numpy as np

from leakcore.campaign.routing.schedule import Prizes, Schedule
from leakcore.randomness import subseed

ITERATIONS = 2_000
_BEST_PRIZE_IN_VISITS = 200
"""The best prize is worth driving for this many visits' time, so less driving only settles near ties."""
_MOST_PENALTY = 20_000
"""For a second too many. PyVRP starts at half of it, where two minutes outweigh any prize."""


def improve(schedule: Schedule, prizes: Prizes, seed: int) -> None:
    """Swap, move and reorder the visits, to collect more in the same trips."""
    import pyvrp
    from pyvrp.exceptions import PenaltyBoundWarning
    from pyvrp.search import NeighbourhoodParams
    from pyvrp.stop import MaxIterations

    if not schedule.trips:
        return
    budget, worth = schedule.budget, prizes.worth
    places = np.union1d(np.flatnonzero(worth > 0), schedule.visited)
    scaled = np.ceil(worth * (_BEST_PRIZE_IN_VISITS * budget.visit_seconds / (worth.max() or 1))).astype(int)
    groups = _cap_groups(schedule, prizes)
    group_of = {place: number for number, group in enumerate(groups) for place in group}
    places = places[[worth[each] == 0 or prizes.room[prizes.licensee[each]] > 0 for each in places]]
    clients = [
        pyvrp.Client(
            place,
            service_duration=budget.visit_seconds,
            prize=scaled[place],
            required=not worth[place],
            group=group_of.get(place),
        )
        for place in places.tolist()
    ]
    spending, allowances = _spending(schedule)
    kinds = [
        (schedule.base_of(trip), trip.days, allowance)
        for trip, allowance in zip(schedule.trips, allowances, strict=True)
    ]
    fleet = Counter(kinds)
    data = pyvrp.ProblemData(
        [pyvrp.Location(x, y) for x, y, _ in schedule.points],
        clients,
        [pyvrp.Depot(schedule.size + base) for base in range(len(budget.bases))],
        [
            pyvrp.VehicleType(
                count, [], base, base, shift_duration=budget.trip_seconds(days), max_distance=allowance
            )
            for (base, days, allowance), count in fleet.items()
        ],
        [cast(Any, spending)],
        [cast(Any, schedule.seconds)],
        [pyvrp.ClientGroup(np.searchsorted(places, group).tolist(), required=False) for group in groups],
    )
    types = list(fleet)
    start = [
        pyvrp.Route(data, np.searchsorted(places, trip.stops).tolist(), types.index(kind))
        for trip, kind in zip(schedule.trips, kinds, strict=True)
    ]
    params = pyvrp.SolveParams(
        pyvrp.IteratedLocalSearchParams(history_length=50),
        pyvrp.PenaltyParams(solutions_between_updates=50, min_penalty=1, max_penalty=_MOST_PENALTY),
        NeighbourhoodParams(num_neighbours=30),
    )
    with warnings.catch_warnings(action="ignore", category=PenaltyBoundWarning):
        best = pyvrp.solve(
            data,
            MaxIterations(ITERATIONS),
            subseed(seed, "routes"),
            collect_stats=False,
            params=params,
            initial_solution=pyvrp.Solution(data, start),
        ).best
    before, schedule.trips = schedule.trips, []
    for route in best.routes():
        base, days, _ = types[route.vehicle_type()]
        stops = places[[activity.idx for activity in route if activity.is_client()]]
        schedule.trips.append(schedule.trip(base, stops, days))
    if schedule.money_left < 0:
        # The solver counts money in whole units, which can hide the last cent.
        schedule.trips = before


def _spending(schedule: Schedule) -> tuple[np.ndarray, list[int]]:
    """What each leg spends, as the solver's distance, and the most that each trip may.

    PyVRP limits each vehicle and not the fleet, so a trip gets what it spends now and a part of what is left.
    """
    budget, trips = schedule.budget, schedule.trips
    if budget.money is None or not (budget.km_cost or budget.test_cost):
        return schedule.seconds, [budget.trip_seconds(trip.days) for trip in trips]
    scale = budget.day_seconds / budget.cost(0, 0, budget.day_seconds, budget.day_hours / budget.visit_hours)
    is_stop = np.arange(len(schedule.points)) < schedule.size
    spending = np.ceil(scale * budget.cost(0, 0, schedule.seconds, is_stop)).astype(np.int64)
    np.fill_diagonal(spending, 0)
    now = [int(spending[trip.path[:-1], trip.path[1:]].sum()) for trip in trips]
    fixed = sum(budget.cost(trip.days, trip.days - 1, 0, 0) for trip in trips)
    spare = max(int(scale * (budget.money - fixed)) - sum(now), 0)
    return spending, [each + spare // len(trips) for each in now]


def _cap_groups(schedule: Schedule, prizes: Prizes) -> list[list[int]]:
    """PyVRP visits at most one place of a group, so a licensee gets a group for each visit it may have."""
    optional, groups = np.flatnonzero(prizes.worth > 0), []
    visited_first = optional[np.argsort(~np.isin(optional, schedule.visited), kind="stable")]
    for licensee, count in enumerate(np.bincount(prizes.licensee[optional])):
        if count > (room := prizes.room[licensee]):
            own = visited_first[prizes.licensee[visited_first] == licensee]
            groups += [own[turn::room].tolist() for turn in range(room)]
    return groups
