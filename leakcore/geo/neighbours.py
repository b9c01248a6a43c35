"""The nearest of a set of places, and how many lie within a distance or a square."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from leakcore.errors import LeakcoreError

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = 111.195
_BAND_WIDTH = 1000.0


@dataclass(frozen=True)
class Neighbours:
    """For each point: the position of its nearest place (-1 if none), its distance, and the count near."""

    nearest: np.ndarray
    distance_km: np.ndarray
    within: np.ndarray


def on_sphere(coordinates: ArrayLike) -> np.ndarray:
    """Rows of (latitude, longitude) as x, y, z in km, where chords order as true distances do."""
    latitude, longitude = np.radians(np.asarray(coordinates, float).reshape(-1, 2)).T
    ring = np.cos(latitude)
    return EARTH_RADIUS_KM * np.c_[ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]


def neighbours(
    points: ArrayLike,
    places: ArrayLike,
    radius_km: float,
    *,
    dates: tuple[ArrayLike, ArrayLike] | None = None,
) -> Neighbours:
    """Search `places` around each of `points`, both rows of (latitude, longitude), along the globe.

    With `dates` (of the points, of the places), a point sees only places with an earlier date. An undated
    place is seen by every point, and an undated point sees every place. Blank coordinates match nothing.

    >>> found = neighbours([[54.0, -115.0]], [[55.0, -115.0], [54.01, -115.0]], radius_km=5)
    >>> int(found.nearest[0]), round(float(found.distance_km[0]), 2), int(found.within[0])
    (1, 1.11, 1)
    """
    from scipy.spatial import KDTree

    if not 0 < radius_km < np.inf:
        raise LeakcoreError(f"The distance must be more than 0 km, not {radius_km:g}.")
    here, there = on_sphere(points), on_sphere(places)
    askers, targets = (np.flatnonzero(np.isfinite(xyz).all(axis=1)) for xyz in (here, there))
    seen = np.full(len(askers), len(targets))
    if dates is not None:
        asked, appeared = (np.asarray(side, "datetime64[D]") for side in dates)
        # As an integer, a blank date is earlier than any other.
        targets = targets[np.argsort(appeared[targets].view(np.int64), kind="stable")]
        earlier = np.searchsorted(appeared[targets].view(np.int64), asked[askers].view(np.int64))
        seen = np.where(np.isnat(asked[askers]), seen, earlier)
    order = np.argsort(seen)
    askers, seen = askers[order], seen[order]

    reach = 2 * EARTH_RADIUS_KM * np.sin(min(radius_km / EARTH_RADIUS_KM, np.pi) / 2)
    nearest, chord, within = np.full(len(here), -1), np.full(len(here), np.inf), np.zeros(len(here), int)
    for who, what in _blocks(seen, 0, len(seen), 0):
        rows, block = askers[who], targets[what]
        tree = KDTree(there[block], balanced_tree=False, compact_nodes=False)
        length, position = tree.query(here[rows])
        closer = length < chord[rows]
        chord[rows[closer]], nearest[rows[closer]] = length[closer], block[position[closer]]
        within[rows] += tree.query_ball_point(here[rows], reach, return_length=True)
    half_angle = np.arcsin(np.minimum(chord / (2 * EARTH_RADIUS_KM), 1))
    return Neighbours(nearest, np.where(nearest < 0, np.nan, 2 * EARTH_RADIUS_KM * half_angle), within)


def _blocks(seen: np.ndarray, start: int, stop: int, covered: int) -> Iterator[tuple[slice, slice]]:
    """Cover "point i sees the first `seen[i]` places" with rectangles of points by places.

    `seen` ascends. Halving the points puts each point, and each place, in a logarithmic number of rectangles.
    """
    if start == stop or seen[stop - 1] == covered:
        return
    shared = int(seen[start])
    if shared > covered:
        yield slice(start, stop), slice(covered, shared)
    middle = (start + stop) // 2
    yield from _blocks(seen, start, middle, shared)
    yield from _blocks(seen, middle, stop, shared)


def count_in_squares(points: np.ndarray, places: np.ndarray, side_km: float) -> np.ndarray:
    """Count `places` in the north-aligned square centred on each of `points`; NaN where a point is blank.

    Both are rows of (latitude, longitude).

    >>> count_in_squares(np.array([[55.0, -119.0]]), np.array([[55.04, -119.07], [55.05, -119.0]]), 10)
    array([1.])
    """
    half = side_km / 2 / KM_PER_DEGREE
    places = places[~np.isnan(places).any(axis=1)]
    # Sorting by band of latitude, then by longitude, puts a square's candidates in three short runs.
    keys = np.floor(places[:, 0] / half) * _BAND_WIDTH + places[:, 1]
    order = np.argsort(keys)
    return _count(np.array(points, float, order="C"), keys[order], places[order, 0], half)


@njit(nogil=True, cache=True)
def _count(points: np.ndarray, keys: np.ndarray, latitudes: np.ndarray, half: float) -> np.ndarray:
    counts = np.full(len(points), np.nan)
    for index in range(len(points)):
        latitude, longitude = points[index]
        if np.isnan(latitude) or np.isnan(longitude):
            continue
        reach, count = min(half / np.cos(np.radians(latitude)), 180.0), 0
        for step in range(-1, 2):
            centre = (np.floor(latitude / half) + step) * _BAND_WIDTH + longitude
            for place in range(np.searchsorted(keys, centre - reach), len(keys)):
                if keys[place] > centre + reach:
                    break
                count += abs(latitudes[place] - latitude) <= half
        counts[index] = count
    return counts
