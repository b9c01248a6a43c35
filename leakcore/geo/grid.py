"""Map areas, and square cells that summarise more points than a browser can draw."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

_MERCATOR_LIMIT = 85.0


def mercator(latitude: ArrayLike) -> np.ndarray:
    """Web Mercator northing, scaled so that one unit looks as long as a degree of longitude."""
    return np.degrees(np.arctanh(np.sin(np.radians(np.clip(latitude, -_MERCATOR_LIMIT, _MERCATOR_LIMIT)))))


def latitude_of(northing: ArrayLike) -> np.ndarray:
    """The inverse of `mercator`.

    >>> round(float(latitude_of(mercator(55.0))), 9)
    55.0
    """
    return np.degrees(np.arcsin(np.tanh(np.radians(northing))))


@dataclass(frozen=True)
class Area:
    """A box of longitudes and latitudes, edges included."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def around(cls, latitude: np.ndarray, longitude: np.ndarray) -> "Area | None":
        """The smallest box that holds every located point; None if no point has a location."""
        placed = ~(np.isnan(latitude) | np.isnan(longitude))
        if not placed.any():
            return None
        latitude, longitude = latitude[placed], longitude[placed]
        return cls(
            float(longitude.min()), float(latitude.min()), float(longitude.max()), float(latitude.max())
        )

    @classmethod
    def centred(cls, latitude: float, longitude: float, side: float) -> "Area":
        """The box that looks square on the map and is `side` degrees of longitude wide."""
        south, north = latitude_of(mercator(latitude) + np.array([-side, side]) / 2)
        return cls(longitude - side / 2, float(south), longitude + side / 2, float(north))

    @property
    def width(self) -> float:
        return self.east - self.west

    @property
    def height(self) -> float:
        """In the units of `mercator`."""
        return float(mercator(self.north) - mercator(self.south))

    @property
    def centre(self) -> tuple[float, float]:
        """The latitude and longitude in the middle of the box as it is drawn."""
        return float(latitude_of(mercator([self.south, self.north]).mean())), (self.west + self.east) / 2

    @property
    def outline(self) -> list[tuple[float, float]]:
        """The corners as (longitude, latitude), ending on the first."""
        west, south, east, north = self.west, self.south, self.east, self.north
        return [(west, south), (east, south), (east, north), (west, north), (west, south)]

    def snapped(self, step: float) -> "Area":
        """This box grown by one to two `step`s on each side, to edges that a small move does not change."""
        west, south = (np.floor(np.array([self.west, mercator(self.south)]) / step) - 1) * step
        east, north = (np.ceil(np.array([self.east, mercator(self.north)]) / step) + 1) * step
        return Area(float(west), float(latitude_of(south)), float(east), float(latitude_of(north)))

    def __str__(self) -> str:
        return f"latitude {self.south:.3f} to {self.north:.3f}, longitude {self.west:.3f} to {self.east:.3f}"

    def holds(self, latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
        """Which points are inside. One without a location is not."""
        across = (longitude >= self.west) & (longitude <= self.east)
        return across & (latitude >= self.south) & (latitude <= self.north)


def cells(
    latitude: np.ndarray, longitude: np.ndarray, flagged: np.ndarray, side: float, origin: Area
) -> pd.DataFrame:
    """Count located points, all inside `origin`, in squares `side` degrees wide. Empty squares are left out.

    >>> box = Area(0, 0, 2, 2)
    >>> grid = cells(np.array([0.1, 0.2, 0.3]), np.array([0.1, 0.2, 1.5]), np.array([1, 0, 0]), 1.0, box)
    >>> grid[["west", "points", "flagged"]].to_numpy().tolist()
    [[0.0, 2.0, 1.0], [1.0, 1.0, 0.0]]
    """
    across, bottom = int(origin.width / side) + 1, mercator(origin.south)
    numbers = ((mercator(latitude) - bottom) / side).astype(np.int64) * across
    numbers += ((longitude - origin.west) / side).astype(np.int64)
    points = np.bincount(numbers)
    used = np.flatnonzero(points)
    row, column = np.divmod(used, across)
    return pd.DataFrame(
        {
            "west": origin.west + column * side,
            "south": latitude_of(bottom + row * side),
            "east": origin.west + (column + 1) * side,
            "north": latitude_of(bottom + (row + 1) * side),
            "points": points[used],
            "flagged": np.bincount(numbers, flagged)[used].astype(np.int64),
        }
    )
