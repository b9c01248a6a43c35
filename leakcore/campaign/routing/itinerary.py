"""Trips as days: who stops where, for how many hours and kilometres, and at what cost."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from leakcore.campaign.routing.budget import HOUR, CrewBudget
from leakcore.campaign.routing.schedule import Schedule, Trip

PLACE = ["latitude", "longitude"]
STOP_COLUMNS = ["crew", "trip", "day", "stop", "leg_km"]
_START, _END = (["start_latitude", "start_longitude"], ["end_latitude", "end_longitude"])
_DAY_COLUMNS = ["day", "trip", "crew", "base", "stops", "km", "hours", "cost", "night_away", *_START, *_END]


@dataclass(frozen=True)
class Effort:
    """What a plan takes. `km` are estimated road kilometres, and `cost` is None without prices."""

    crew_days: int
    nights: int
    km: float
    hours: float
    cost: float | None

    @classmethod
    def of(cls, days: pd.DataFrame, budget: CrewBudget) -> "Effort":
        km, hours, cost = (float(days[name].sum()) for name in ("km", "hours", "cost"))
        return cls(
            len(days), int(days["night_away"].sum()), km, hours, round(cost, 2) if budget.priced else None
        )


@dataclass
class _Day:
    start: np.ndarray
    end: np.ndarray
    driving: int = 0
    stops: list[int] = field(default_factory=list)


def _days_of(schedule: Schedule, trip: Trip) -> Iterator[_Day]:
    """A crew drives until its hours are up, and leaves for the morning a visit that it could not finish."""
    budget, places = schedule.budget, schedule.places[trip.path]
    day, left = _Day(places[0], places[0]), budget.day_seconds
    for leg, seconds in enumerate(trip.legs.tolist()):
        ahead, visit = seconds, budget.visit_seconds if leg < len(trip.stops) else 0
        while ahead + visit > left:
            driven = min(ahead, left)
            day.driving, ahead = day.driving + driven, ahead - driven
            day.end = places[leg + 1] + (places[leg] - places[leg + 1]) * ahead / max(seconds, 1)
            yield day
            day, left = _Day(day.end, places[0]), budget.day_seconds
        day.driving, left = day.driving + ahead, left - ahead - visit
        if visit:
            day.stops.append(leg)
    yield day


def lay_out(
    schedule: Schedule, earlier: Sequence[tuple[int, int, str]] = ()
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The `STOP_COLUMNS` of each place visited, and a row for each day.

    Days are numbered through the whole plan. The first trips keep their `earlier` number, first day and
    crew, and each other trip goes to the crew of its base that has the fewest days.
    """
    budget, stops, rows, worked = schedule.budget, {}, list[tuple](), Counter[str]()
    last_trip = max((number for number, _, _ in earlier), default=0)
    last_day = max(
        (first + trip.days - 1 for (_, first, _), trip in zip(earlier, schedule.trips, strict=False)),
        default=0,
    )
    for position, trip in enumerate(schedule.trips):
        if not len(trip.stops):
            continue
        base, days = schedule.base_of(trip), list(_days_of(schedule, trip))
        if position < len(earlier):
            number, first, crew = earlier[position]
        else:
            crews = (f"Crew {base * budget.crews + each + 1}" for each in range(budget.crews))
            number, first, crew = last_trip + 1, last_day + 1, min(crews, key=worked.__getitem__)
            last_trip, last_day = number, last_day + len(days)
        worked[crew] += len(days)
        legs_km = (budget.road_km(trip.legs) / budget.road_factor).round(1)
        for today, day in enumerate(days, first):
            for stop, leg in enumerate(day.stops, 1):
                stops[trip.stops[leg]] = (crew, number, today, stop, legs_km[leg])
            count, away = len(day.stops), day is not days[-1]
            hours = (day.driving + count * budget.visit_seconds) / HOUR
            effort = (count, budget.road_km(day.driving), hours, budget.cost(1, away, day.driving, count))
            rows.append((today, number, crew, base + 1, *effort, away, *day.start, *day.end))
    table = pd.DataFrame.from_dict(stops, "index", columns=STOP_COLUMNS)
    table = table.astype(dict.fromkeys(("trip", "day", "stop"), "Int64"))
    return table, pd.DataFrame(rows, columns=_DAY_COLUMNS)


def rerouted(
    stops: pd.DataFrame, days: pd.DataFrame, budget: CrewBudget, settled: Collection[int] = ()
) -> tuple[pd.DataFrame, pd.DataFrame] | None:
    """`lay_out` after an edit; None if a new stop, which has no day yet, does not fit in the budget.

    Crews may hold the list, so stops keep their trips and their order, and `settled` trips get no more.
    """
    stops = stops.reset_index(drop=True)
    schedule, ordered = Schedule(budget, stops[PLACE].to_numpy(float)), stops.sort_values(["day", "stop"])
    earlier, closed = [], []
    for number in days["trip"].unique().tolist():
        own, places = days[days["trip"] == number], ordered.index[ordered["trip"].isin([number])].to_numpy()
        schedule.trips.append(schedule.trip(own["base"].iloc[0] - 1, places, len(own)))
        earlier.append((number, own["day"].iloc[0], own["crew"].iloc[0]))
        closed += schedule.trips[-1:] if number in settled else []
    for place in stops.index[stops["day"].isna()]:
        if not schedule.add(place, lengthen=False, settled=closed):
            return None
    table, days = lay_out(schedule, earlier)
    return table.sort_index(), days


def day_paths(stops: pd.DataFrame, days: pd.DataFrame) -> dict[int, pd.DataFrame]:
    """Each day's `latitude` and `longitude`, from where it starts, through its stops, to where it ends."""
    stops = stops.sort_values("stop")
    places, numbers = stops[PLACE].to_numpy(float), stops["day"].to_numpy(int)
    ends = zip(days["day"].tolist(), days[_START].to_numpy(), days[_END].to_numpy(), strict=True)
    return {
        day: pd.DataFrame(np.vstack([start, places[numbers == day], end]), columns=PLACE)
        for day, start, end in ends
    }
