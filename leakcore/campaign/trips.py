"""Group visits into trips of nearby wells, and order the stops of each.

Route first, cluster second (Beasley, 1983): one short tour through the wells is cut into trips at the
cheapest places. Distances are straight lines, since leakcore knows no roads.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from leakcore.geo.neighbours import on_sphere

TRIP_COST_KM = 200.0
"""One more trip is worth it if it saves this much driving, so no leg of a trip is ever longer."""
_WELLS_IN_A_TOUR = 200


def group_into_trips(wells: pd.DataFrame, size: int) -> pd.DataFrame:
    """Each well's `trip`, `stop` and `leg_km` from the stop before; blank for a well without a location.

    A trip has at most `size` wells. Trips are numbered by their first well in the table.

    >>> wells = pd.DataFrame({"latitude": [50.0, 55.0, 50.1, 55.1], "longitude": -114.0})
    >>> group_into_trips(wells, 2)["trip"].tolist()
    [1, 2, 1, 2]
    """
    points = on_sphere(wells[["latitude", "longitude"]].to_numpy(float))
    located = np.flatnonzero(np.isfinite(points).all(axis=1))
    trips = []
    for region in _regions(points, located, size):
        km = np.linalg.norm(points[region, None] - points[region], axis=2)
        # On square roots one long hop is cheaper than two halves, so the tour finishes a field in one go.
        trips += [region[_route(km, stops)] for stops in _cut(km, _tour(np.sqrt(km)), size)]
    trip, stop, leg = np.full((3, len(wells)), np.nan)
    for number, stops in enumerate(sorted(trips, key=np.min), start=1):
        trip[stops], stop[stops] = number, np.arange(len(stops)) + 1
        leg[stops[1:]] = np.linalg.norm(np.diff(points[stops], axis=0), axis=1)
    columns = {"trip": pd.array(trip, "Int64"), "stop": pd.array(stop, "Int64"), "leg_km": leg.round(1)}
    return pd.DataFrame(columns, wells.index)


def keep_trips(wells: pd.DataFrame, size: int) -> pd.DataFrame:
    """The same after an edit. Crews may hold the list, so wells keep their trips, and new ones get their own.

    >>> wells = pd.DataFrame({"latitude": [50.0, 50.2, 55.0], "longitude": -114.0})
    >>> keep_trips(wells.assign(trip=[2, 2, None], stop=[3, 1, None]), 8).to_numpy().tolist()
    [[2, 2, 22.2], [2, 1, nan], [3, 1, nan]]
    """
    stops = wells[["trip", "stop"]].astype("Int64").reset_index(drop=True)
    new = stops["trip"].isna().to_numpy()
    added = group_into_trips(wells[new], size).set_axis(stops.index[new])
    added["trip"] += np.max(stops["trip"].dropna().to_numpy(int), initial=0)
    stops = stops.fillna(added[["trip", "stop"]]).dropna().sort_values(["trip", "stop"])
    points = on_sphere(wells[["latitude", "longitude"]].to_numpy(float))[stops.index]
    stops["stop"] = (stops.groupby("trip").cumcount() + 1).astype("Int64")
    legs = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1).round(1)
    stops["leg_km"] = np.where(stops["stop"] > 1, legs, np.nan)
    return stops.reindex(range(len(wells))).set_axis(wells.index)


def _regions(points: np.ndarray, rows: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Halve the wells along their widest axis, at a whole number of trips, until one tour is quick."""
    if len(rows) > max(_WELLS_IN_A_TOUR, 2 * size):
        widest = np.ptp(points[rows], axis=0).argmax()
        rows = rows[np.argsort(points[rows, widest], kind="stable")]
        for half in np.split(rows, [len(rows) // (2 * size) * size]):
            yield from _regions(points, half, size)
    elif len(rows):
        yield rows


def _tour(km: np.ndarray) -> np.ndarray:
    """A short closed tour: always on to the nearest well, then untangled."""
    tour, left = [0], km.copy()
    for _ in range(len(km) - 1):
        left[:, tour[-1]] = np.inf
        tour.append(int(left[tour[-1]].argmin()))
    return _untangled(km, np.array(tour))


def _untangled(km: np.ndarray, tour: np.ndarray) -> np.ndarray:
    """2-opt: reverse the stretch that shortens a closed tour most, until none does. The first stop stays."""
    while True:
        closed = np.append(tour, tour[0])
        between = km[closed][:, closed]
        legs = between.diagonal(1)
        saving = np.triu(legs[:, None] + legs - between[:-1, :-1] - between[1:, 1:], 2)
        first, last = divmod(int(saving.argmax()), len(tour))
        if saving[first, last] < 1e-6:
            return tour
        tour[first + 1 : last + 1] = tour[last:first:-1].copy()


def _cut(km: np.ndarray, tour: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """The cheapest way to cut a closed tour into runs of at most `size`, over every place to start."""
    count = len(tour)
    turns = tour[(np.arange(min(size, count))[:, None] + np.arange(count)) % count]
    driven = np.cumsum(np.c_[np.zeros(len(turns)), km[turns[:, :-1], turns[:, 1:]]], axis=1)
    cost, start = np.zeros((len(turns), count + 1)), np.zeros((len(turns), count + 1), int)
    for end in range(1, count + 1):
        earliest = max(end - size, 0)
        options = cost[:, earliest:end] - driven[:, earliest:end]
        start[:, end] = earliest + options.argmin(axis=1)
        cost[:, end] = options.min(axis=1) + driven[:, end - 1] + TRIP_COST_KM
    best, end = cost[:, -1].argmin(), count
    while end:
        yield turns[best, start[best, end] : end]
        end = start[best, end]


def _route(km: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """A short open path through the stops: a closed tour through one more stop that is no distance away."""
    with_base = np.zeros((len(stops) + 1, len(stops) + 1))
    with_base[1:, 1:] = np.where((legs := km[stops][:, stops]) > TRIP_COST_KM, 1e6, legs)
    return stops[_untangled(with_base, np.arange(len(with_base)))[1:] - 1]
