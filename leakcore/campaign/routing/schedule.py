"""Trips that keep within a budget, built by cheapest insertion. The solver starts from them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from leakcore.campaign.routing.budget import CrewBudget
from leakcore.geo.neighbours import on_sphere

_SEEDS = 6
_A_NIGHT_IN_DAYS = 0.2
"""So that a crew sleeps away only where that gains enough."""
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class Trip:
    """A `path` of places from a base and back, the seconds of its `legs`, and the `days` kept for it."""

    path: np.ndarray
    legs: np.ndarray
    days: int

    @property
    def stops(self) -> np.ndarray:
        return self.path[1:-1]

    @cached_property
    def driving(self) -> int:
        return int(self.legs.sum())


@dataclass(frozen=True, eq=False)
class Prizes:
    """Each place's `worth`, and its `licensee`, of whose places at most `room[licensee]` may be added.

    A place that is worth nothing is never added.
    """

    worth: np.ndarray
    licensee: np.ndarray
    room: np.ndarray

    def of(self, trips: Sequence[Trip]) -> float:
        return float(sum(self.worth[trip.stops].sum() for trip in trips))


class Schedule:
    """Trips among `places`, which are rows of latitude and longitude. The bases are numbered after them."""

    def __init__(self, budget: CrewBudget, places: np.ndarray) -> None:
        self.budget, self.size = budget, len(places)
        self.places = np.vstack([places, budget.bases])
        self.points = on_sphere(self.places)
        self.trips: list[Trip] = []
        self._unused = [self.trip(base, [], 0) for base in range(len(budget.bases))]
        self.allow(1)

    def allow(self, share: float) -> None:
        """Work with this share of the budget."""
        days, money = self.budget.days, self.budget.money
        self._days = math.inf if days is None else math.floor(days * share + _ROUNDING)
        self._money = math.inf if money is None else money * share + _ROUNDING

    @cached_property
    def seconds(self) -> np.ndarray:
        """The drive between each two places."""
        return self.budget.driving_seconds(cdist(self.points, self.points))

    def trip(self, base: int, stops: Sequence[int] | np.ndarray, days: int) -> Trip:
        return self._along(np.array([self.size + base, *stops, self.size + base]), days)

    def among(self, places: np.ndarray, moved: np.ndarray | None = None) -> "Schedule":
        """The same trips among other places, in which each present place keeps its number or is `moved`."""
        other, moved = Schedule(self.budget, places), np.arange(self.size) if moved is None else moved
        other.trips = [other.trip(self.base_of(trip), moved[trip.stops], trip.days) for trip in self.trips]
        return other

    def base_of(self, trip: Trip) -> int:
        return int(trip.path[0]) - self.size

    def _along(self, path: np.ndarray, days: int) -> Trip:
        return Trip(path, self._between(path[:-1], path[1:]), days)

    def _between(self, here: np.ndarray | int, there: np.ndarray) -> np.ndarray:
        steps = self.points[there] - self.points[here]
        return self.budget.driving_seconds(np.sqrt((steps * steps).sum(axis=1)))

    def _inserted(self, trip: Trip, leg: int, place: int, days: int) -> Trip:
        return self._along(np.concatenate([trip.path[: leg + 1], [place], trip.path[leg + 1 :]]), days)

    def cost(self, trip: Trip) -> float:
        return self.budget.cost(trip.days, max(trip.days - 1, 0), trip.driving, len(trip.stops))

    @property
    def visited(self) -> np.ndarray:
        return np.concatenate([np.empty(0, int), *(trip.stops for trip in self.trips)])

    @property
    def days_left(self) -> float:
        return self._days - sum(trip.days for trip in self.trips)

    @property
    def money_left(self) -> float:
        return self._money if self.budget.money is None else self._money - sum(map(self.cost, self.trips))

    def detours(self, place: int, trips: Sequence[Trip]) -> np.ndarray:
        """The seconds of driving that a place adds to each leg of these trips."""
        starts, ends = (np.concatenate([trip.path[part] for trip in trips]) for part in np.s_[:-1, 1:])
        legs = np.concatenate([trip.legs for trip in trips])
        return self._between(place, starts) + self._between(place, ends) - legs

    def add(self, place: int, *, lengthen: bool = True, settled: Sequence[Trip] = ()) -> bool:
        """Put a place where it takes the fewest more days, then the least driving. False if it cannot fit.

        A trip gets another day only with `lengthen`, and those that are `settled` do not change.
        """
        budget, trips = self.budget, [*(trip for trip in self.trips if trip not in settled), *self._unused]
        legs = np.array([len(trip.legs) for trip in trips])
        owner, detour = np.repeat(np.arange(len(trips)), legs), self.detours(place, trips)
        days, driving = np.array([(trip.days, trip.driving) for trip in trips])[owner].T
        needed = np.maximum(budget.days_for(driving + detour + legs[owner] * budget.visit_seconds), days)
        more, is_new = needed - days, days == 0
        fits = (needed <= budget.nights + 1) & (more <= self.days_left) & (lengthen | is_new | (more == 0))
        fits &= budget.cost(more, more - is_new, detour, 1) <= self.money_left
        if not fits.any():
            return False
        best = np.lexsort((detour, more, ~fits))[0]
        trip = trips[owner[best]]
        longer = self._inserted(trip, best - legs[: owner[best]].sum(), place, int(needed[best]))
        if is_new[best]:
            self.trips.append(longer)
        else:
            self.trips[self.trips.index(trip)] = longer
        return True

    def fill(self, prizes: Prizes) -> None:
        """Spend what is left: first the spare time of each trip, then on new trips."""
        for number, trip in enumerate(self.trips):
            self.trips[number] = self._filled(trip, prizes, *self._open(prizes), self.money_left)
        self.extend(prizes)

    def extend(self, prizes: Prizes) -> None:
        """Add trips while the budget lasts."""
        while trials := self._trials(prizes):
            nights = [_A_NIGHT_IN_DAYS * (trip.days - 1) for trip in trials]
            shares = [
                self.share(trip.days + away, self.cost(trip))
                for trip, away in zip(trials, nights, strict=True)
            ]
            self.trips.append(trials[np.argmax(np.divide([prizes.of([trip]) for trip in trials], shares))])

    def share(self, days: Any, money: Any) -> Any:
        """How much of the budget something takes, in whichever of days and money is the scarcer."""
        return np.maximum(days / self._days, money / self._money)

    def _open(self, prizes: Prizes) -> tuple[np.ndarray, np.ndarray]:
        """The places that may still be added, and the room that each licensee has left."""
        taken = self.visited
        taken = taken[prizes.worth[taken] > 0]
        room = prizes.room - np.bincount(prizes.licensee[taken], minlength=len(prizes.room))
        is_open = (prizes.worth > 0) & (room[prizes.licensee] > 0)
        is_open[taken] = False
        return np.flatnonzero(is_open), room

    def _trials(self, prizes: Prizes) -> list[Trip]:
        """Trips of each length, grown from the places whose neighbourhoods promise most."""
        budget, (places, room), money = self.budget, self._open(prizes), self.money_left
        from_bases = self.seconds[self.size :, places]
        bases, driving, trials = from_bases.argmin(axis=0), 2 * from_bases.min(axis=0), []
        for days in range(1, int(min(budget.nights + 1, self.days_left)) + 1):
            stops = (budget.trip_seconds(days) - driving) / budget.visit_seconds
            fits = np.flatnonzero((stops >= 1) & (budget.cost(days, days - 1, driving, 1) <= money))
            share = self.share(days, budget.cost(days, days - 1, driving[fits], stops[fits]))
            promise = prizes.worth[places[fits]] * stops[fits] / share
            for seed in fits[np.argsort(-promise, kind="stable")[: max(_SEEDS // days, 2)]]:
                trip, left = self.trip(bases[seed], [places[seed]], days), room.copy()
                left[prizes.licensee[places[seed]]] -= 1
                trials.append(
                    self._filled(trip, prizes, np.delete(places, seed), left, money - self.cost(trip))
                )
        return trials

    def _filled(self, trip: Trip, prizes: Prizes, places: np.ndarray, room: np.ndarray, money: float) -> Trip:
        """The trip with, again and again, the place that gives most for what it takes. It uses up `room`."""
        budget = self.budget
        while True:
            spare = budget.trip_seconds(trip.days) - trip.driving - len(trip.legs) * budget.visit_seconds
            if spare < 0:
                return trip
            away = self.seconds[trip.path[:, None], places]
            detours = away[:-1] + away[1:] - trip.legs[:, None]
            detour = detours.min(axis=0)
            cost = budget.cost(0, 0, detour, 1)
            fits = np.flatnonzero((detour <= spare) & (cost <= money) & (room[prizes.licensee[places]] > 0))
            if not len(fits):
                return trip
            days = (detour[fits] + budget.visit_seconds) / budget.day_seconds
            share = self.share(days, cost[fits] + budget.day_cost * days)
            best = fits[(prizes.worth[places[fits]] / share).argmax()]
            trip = self._inserted(trip, detours[:, best].argmin(), places[best], trip.days)
            room[prizes.licensee[places[best]]] -= 1
            money, places = money - cost[best], places[fits[fits != best]]
