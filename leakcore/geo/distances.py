"""Distances on the WGS 84 ellipsoid from many points to points, lines and polygons.

Shapes are cut into short segments in Earth-centred coordinates and held in a tree of bounding boxes. The
straight line through the Earth is then bent back into an arc, which is within 0.01% of the geodesic up to
2,000 km, in any part of the world and across any projection's zones.
"""

from copy import copy
from functools import cached_property

import numpy as np
import shapely
from numba import njit

from leakcore.geo.neighbours import EARTH_RADIUS_KM
from leakcore.parallel import map_in_threads, slices

_EQUATOR_KM, _ECCENTRICITY_SQUARED = 6378.137, 6.69437999014e-3
_LONGEST_SEGMENT_DEGREES = 0.02
_LEAF, _CHUNK, _DEEPEST = 8, 32_768, 128
_FEW_AREAS = 8
"""Up to this many, testing each against every place is quicker than indexing the places."""
_POINT, _POLYGON = shapely.GeometryType.POINT, shapely.GeometryType.POLYGON


class ShapeIndex:
    """Shapes in WGS 84 longitude and latitude, ready to be searched from rows of (latitude, longitude)."""

    def __init__(self, shapes: np.ndarray) -> None:
        parts, owners = _single_parts(shapes)
        areas = shapely.get_type_id(parts) == _POLYGON
        self._areas, self._area_owners, self._shapes = parts[areas], owners[areas], len(shapes)
        self._parts, self._owners = parts, owners

    def distance_km(self, places: np.ndarray) -> np.ndarray:
        """To the nearest shape: 0 inside a polygon, and NaN for a blank place.

        >>> stream = ShapeIndex(np.array([shapely.LineString([(-115, 50), (-114, 50)])]))
        >>> stream.distance_km(np.array([[50.01, -114.5]])).round(3).tolist()
        [1.112]
        """
        tree, (rows, xyz), chords = self._tree, _in_search_order(places), np.full(len(places), np.nan)

        def work(part: slice) -> None:
            chords[rows[part]] = _nearest(xyz[part], *tree[:2])

        map_in_threads(work, slices(len(rows), _CHUNK))
        chords[self._containing(places)[0]] = 0
        return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chords / (2 * EARTH_RADIUS_KM), 1))

    def count_within(self, places: np.ndarray, km: float) -> np.ndarray:
        """How many shapes come within `km`; NaN for a blank place."""
        tree, (rows, xyz), counts = self._tree, _in_search_order(places), np.full(len(places), np.nan)
        chord = 2 * EARTH_RADIUS_KM * np.sin(min(km / EARTH_RADIUS_KM, np.pi) / 2)
        inside, holders = self._containing(places)
        starts = np.searchsorted(inside, np.arange(len(places) + 1))
        one_each = not len(self._areas) and len(np.unique(tree[2])) == len(tree[2])

        def work(part: slice) -> None:
            held = starts[rows[part]], starts[rows[part] + 1], holders
            counts[rows[part]] = _count(xyz[part], *tree, chord, one_each, self._shapes, *held)

        map_in_threads(work, slices(len(rows), _CHUNK))
        return counts

    def contains(self, places: np.ndarray) -> np.ndarray:
        """Which places lie inside a polygon or on its edge."""
        inside = np.zeros(len(places), bool)
        inside[self._containing(places)[0]] = True
        return inside

    def _containing(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of a place and a shape that holds it, in the order of the places."""
        if not len(self._areas):
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        west, south, east, north = shapely.total_bounds(self._areas)
        latitude, longitude = places.T
        near = np.flatnonzero(
            (latitude >= south) & (latitude <= north) & (longitude >= west) & (longitude <= east)
        )
        x, y = longitude[near], latitude[near]
        if len(self._areas) <= _FEW_AREAS:
            # Shapely prepares a polygon in place, so each thread needs its own.
            areas, found = np.nonzero([shapely.intersects_xy(copy(area), x, y) for area in self._areas])
        else:
            areas, found = shapely.STRtree(shapely.points(x, y)).query(self._areas, predicate="intersects")
        order = np.argsort(found, kind="stable")
        return near[found[order]], self._area_owners[areas[order]]

    @cached_property
    def _tree(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        segments, owners = _segments(self._parts, self._owners)
        order = _spatial_order(segments[:, :3] + segments[:, 3:])
        return segments[order], _boxes(segments[order]), owners[order]


def _single_parts(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Single points, lines and polygons, and the position of the shape that each is part of."""
    owners = np.flatnonzero(~(shapely.is_missing(shapes) | shapely.is_empty(shapes)))
    parts = shapes[owners]
    while (shapely.get_type_id(parts) > _POLYGON).any():
        parts, whole = shapely.get_parts(parts, return_index=True)
        owners = owners[whole]
    return parts, owners


def _segments(parts: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows of a start and an end, and the shape of each. A point is a segment of no length."""
    kinds = shapely.get_type_id(parts)
    is_point, is_area = kinds == _POINT, kinds == _POLYGON
    rings, area = shapely.get_rings(parts[is_area], return_index=True)
    lines = np.concatenate([parts[~is_point & ~is_area], rings])
    line_owners = np.concatenate([owners[~is_point & ~is_area], owners[is_area][area]])
    drawn = shapely.length(lines) > 0
    lines[drawn] = shapely.segmentize(lines[drawn], _LONGEST_SEGMENT_DEGREES)
    corners, line = shapely.get_coordinates(lines, return_index=True)
    points, point = shapely.get_coordinates(parts[is_point], return_index=True)
    corners, points = _earth_centred(corners[:, ::-1]), _earth_centred(points[:, ::-1])
    starts = np.flatnonzero(line[:-1] == line[1:])
    segments = np.vstack([np.hstack([points, points]), np.hstack([corners[starts], corners[starts + 1]])])
    return segments, np.concatenate([owners[is_point][point], line_owners[line[starts]]])


def _earth_centred(places: np.ndarray) -> np.ndarray:
    latitude, longitude = np.radians(places).T
    sine = np.sin(latitude)
    radius = _EQUATOR_KM / np.sqrt(1 - _ECCENTRICITY_SQUARED * sine**2)
    ring = radius * np.cos(latitude)
    return np.column_stack(
        [ring * np.cos(longitude), ring * np.sin(longitude), radius * (1 - _ECCENTRICITY_SQUARED) * sine]
    )


def _in_search_order(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The located rows and their positions. Neighbours come together, so that searches share the cache."""
    rows = np.flatnonzero(np.isfinite(places).all(axis=1))
    xyz = _earth_centred(places[rows])
    order = _spatial_order(xyz)
    return rows[order], xyz[order]


def _spatial_order(xyz: np.ndarray) -> np.ndarray:
    return np.argsort(_morton_codes(xyz)) if len(xyz) else np.zeros(0, np.int64)


@njit(nogil=True, cache=True)
def _morton_codes(xyz: np.ndarray) -> np.ndarray:
    codes = np.zeros(len(xyz), np.int64)
    for row in range(len(xyz)):
        for axis in range(3):
            cell = np.int64((xyz[row, axis] / (4 * _EQUATOR_KM) + 0.5) * (2**21 - 1))
            for bit in range(21):
                codes[row] |= (cell >> bit & 1) << (3 * bit + axis)
    return codes


@njit(nogil=True, cache=True)
def _boxes(segments: np.ndarray) -> np.ndarray:
    """A complete binary tree of boxes: node n has the children 2n and 2n + 1, and the leaves come last."""
    leaves = 1
    while leaves * _LEAF < len(segments):
        leaves *= 2
    boxes = np.empty((2 * leaves, 6))
    boxes[:, :3], boxes[:, 3:] = np.inf, -np.inf
    for row in range(len(segments)):
        box = boxes[leaves + row // _LEAF]
        for axis in range(3):
            box[axis] = min(box[axis], segments[row, axis], segments[row, axis + 3])
            box[axis + 3] = max(box[axis + 3], segments[row, axis], segments[row, axis + 3])
    for node in range(leaves - 1, 0, -1):
        for axis in range(3):
            boxes[node, axis] = min(boxes[2 * node, axis], boxes[2 * node + 1, axis])
            boxes[node, axis + 3] = max(boxes[2 * node, axis + 3], boxes[2 * node + 1, axis + 3])
    return boxes


@njit(nogil=True, cache=True, inline="always")
def _box_squared(xyz: np.ndarray, row: int, boxes: np.ndarray, node: int) -> float:
    total = 0.0
    for axis in range(3):
        total += max(boxes[node, axis] - xyz[row, axis], xyz[row, axis] - boxes[node, axis + 3], 0.0) ** 2
    return total


@njit(nogil=True, cache=True, inline="always")
def _segment_squared(xyz: np.ndarray, row: int, segments: np.ndarray, segment: int) -> float:
    along = length = to_start = 0.0
    for axis in range(3):
        offset = xyz[row, axis] - segments[segment, axis]
        step = segments[segment, axis + 3] - segments[segment, axis]
        along, length, to_start = along + offset * step, length + step * step, to_start + offset * offset
    share = min(along / length, 1.0) if along > 0 else 0.0
    return max(to_start - share * (2 * along - share * length), 0.0)


@njit(nogil=True, cache=True)
def _nearest(xyz: np.ndarray, segments: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    chords, leaves = np.empty(len(xyz)), len(boxes) // 2
    stack, nearest = np.empty(_DEEPEST, np.int64), 0
    for row in range(len(xyz)):
        # The answer for the place before, a neighbour, already rules out most of the tree.
        best, depth, stack[0] = _segment_squared(xyz, row, segments, nearest), 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            if _box_squared(xyz, row, boxes, node) >= best:
                continue
            if node < leaves:
                left = _box_squared(xyz, row, boxes, 2 * node) < _box_squared(xyz, row, boxes, 2 * node + 1)
                stack[depth], stack[depth + 1] = 2 * node + left, 2 * node + 1 - left
                depth += 2
                continue
            for segment in range((node - leaves) * _LEAF, min((node - leaves + 1) * _LEAF, len(segments))):
                squared = _segment_squared(xyz, row, segments, segment)
                if squared < best:
                    best, nearest = squared, segment
        chords[row] = np.sqrt(best)
    return chords


@njit(nogil=True, cache=True)
def _count(
    xyz: np.ndarray,
    segments: np.ndarray,
    boxes: np.ndarray,
    owners: np.ndarray,
    chord: float,
    one_each: bool,
    shapes: int,
    first_holder: np.ndarray,
    last_holder: np.ndarray,
    holders: np.ndarray,
) -> np.ndarray:
    """Where every shape is one segment (`one_each`), a box wholly in reach is counted without opening it."""
    counts, leaves, reach = np.zeros(len(xyz)), len(boxes) // 2, chord * chord
    stack, seen_from = np.empty(_DEEPEST, np.int64), np.full(shapes, -1, np.int32)
    for row in range(len(xyz)):
        for shape in holders[first_holder[row] : last_holder[row]]:
            counts[row] += seen_from[shape] != row
            seen_from[shape] = row
        depth, stack[0] = 1, 1
        while depth:
            depth -= 1
            node = stack[depth]
            if _box_squared(xyz, row, boxes, node) > reach:
                continue
            farthest = 0.0
            for axis in range(3):
                farthest += (
                    max(xyz[row, axis] - boxes[node, axis], boxes[node, axis + 3] - xyz[row, axis]) ** 2
                )
            whole = one_each and farthest <= reach
            if node < leaves and not whole:
                stack[depth], stack[depth + 1] = 2 * node, 2 * node + 1
                depth += 2
                continue
            first, last = node, node + 1
            while first < leaves:
                first, last = 2 * first, 2 * last
            first, last = (first - leaves) * _LEAF, min((last - leaves) * _LEAF, len(segments))
            if whole:
                counts[row] += last - first
                continue
            for segment in range(first, last):
                shape = owners[segment]
                if seen_from[shape] != row and _segment_squared(xyz, row, segments, segment) <= reach:
                    counts[row] += 1
                    seen_from[shape] = row
    return counts
