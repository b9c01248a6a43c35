"""The stops that a routed plan wanted and left out, with what reaching each would take."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from leakcore.campaign.routing.budget import HOUR, CrewBudget
from leakcore.campaign.routing.itinerary import PLACE
from leakcore.campaign.routing.schedule import Schedule
from leakcore.geo.neighbours import on_sphere

NO_LOCATION, TOO_FAR, NO_ROOM = "no location", "too far for one trip", "no room in the budget"
OUTDONE = "others give more for the time"


def round_trips(places: np.ndarray, budget: CrewBudget) -> np.ndarray:
    """The seconds of driving from the nearest base and back; NaN without a location."""
    chords = cdist(on_sphere(places), on_sphere(budget.bases)).min(axis=1)
    return np.where(np.isnan(chords), np.nan, 2 * budget.driving_seconds(np.nan_to_num(chords)))


def longest_trip(budget: CrewBudget) -> int:
    """In seconds."""
    return budget.trip_seconds(min(budget.nights + 1, budget.most_days))


def within_reach(driving: np.ndarray, budget: CrewBudget) -> np.ndarray:
    """Whether one trip could make each of these `round_trips`, and a visit."""
    return driving + budget.visit_seconds <= longest_trip(budget)


def missed_stops(wanted: pd.DataFrame, by_rank: np.ndarray, schedule: Schedule) -> pd.DataFrame:
    """Add `why` each was left out, the `km`, `crew_days` and `cost` of a trip to it alone, and the
    `detour_hours` that it would add to the planned trip that passes nearest, its visit included."""
    budget, places = schedule.budget, wanted[PLACE].to_numpy(float)
    driving = round_trips(places, budget)
    days = budget.days_for(driving + budget.visit_seconds)
    both = schedule.among(np.vstack([schedule.places[: schedule.size], places]))
    detours = np.full(len(places), np.nan)
    for row in np.flatnonzero(~np.isnan(driving)).tolist():
        detours[row] = both.detours(schedule.size + row, both.trips).min()
    causes = [np.isnan(driving), ~within_reach(driving, budget), by_rank]
    return wanted.assign(
        why=np.select(causes, [NO_LOCATION, TOO_FAR, OUTDONE], NO_ROOM),
        km=budget.road_km(driving).round(),
        crew_days=days,
        cost=budget.cost(days, days - 1, driving, 1).round(2) if budget.priced else np.nan,
        detour_hours=((detours + budget.visit_seconds) / HOUR).round(1),
    )
