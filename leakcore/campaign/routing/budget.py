"""What an agency has to spend: crews at their bases, days, hours and money."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from leakcore.errors import LeakcoreError
from leakcore.geo.layers import TOWNS, find_layer
from leakcore.geo.neighbours import EARTH_RADIUS_KM

MAX_DAYS, MAX_NIGHTS, MAX_BASES, MAX_CREWS = 1_000, 6, 20, 20
MAX_STOPS = 2_500
MAX_PRICE = 10**12
HOUR = 3_600
"""Times are whole seconds, so that a day that fits in the solver also fits on paper."""


@dataclass(frozen=True)
class CrewBudget:
    """The crews' days or money, and how they work. With both, a plan keeps within both.

    Parameters
    ----------
    bases : tuple of (latitude, longitude)
        Where trips start and end, in degrees of WGS 84. The plan decides how many days each base gets.
    days : int, optional
        Crew-days in all: two crews for a week are ten.
    day_hours, visit_hours : float
        The most hours in a day, driving included, and the hours at each stop.
    speed_kmh, road_factor : float
        The mean driving speed, and how much longer roads are than straight lines.
    nights : int
        The most nights away in one trip.
    crews : int
        How many crews share the days of each base.
    money, day_cost, km_cost, test_cost, night_cost : float
        The most to spend, and the price of a crew-day, a km of road, a stop and a night, in one currency.
    water_sites : int, optional
        How many water sites with signs of new gas to sample. Default: one for every four crew-days.

    Examples
    --------
    >>> CrewBudget(((52.27, -113.81),), money=10_000, day_cost=1_500).most_days
    6
    """

    bases: tuple[tuple[float, float], ...]
    days: int | None = None
    day_hours: float = 10.0
    visit_hours: float = 1.5
    speed_kmh: float = 70.0
    road_factor: float = 1.3
    nights: int = 0
    crews: int = 1
    money: float | None = None
    day_cost: float = 0.0
    km_cost: float = 0.0
    test_cost: float = 0.0
    night_cost: float = 0.0
    water_sites: int | None = None

    def __post_init__(self) -> None:
        if not self.bases:
            raise LeakcoreError("A plan by crew-days or money needs a base, such as 52.27,-113.81.")
        if self.days is None and self.money is None:
            raise LeakcoreError("Give a number of crew-days, an amount of money, or both.")
        check_ranges(
            {
                "number of bases": (len(self.bases), 1, MAX_BASES),
                "number of crew-days": (1 if self.days is None else self.days, 1, MAX_DAYS),
                "number of hours in a day": (self.day_hours, 1, 24),
                "number of hours for a visit": (self.visit_hours, 0.05, 23),
                "driving speed, in km/h,": (self.speed_kmh, 1, 300),
                "road factor": (self.road_factor, 1, 5),
                "number of nights away": (self.nights, 0, MAX_NIGHTS),
                "number of crews at a base": (self.crews, 1, MAX_CREWS),
                "money to spend": (1 if self.money is None else self.money, 1, MAX_PRICE),
                "cost of a day": (self.day_cost, 0, MAX_PRICE),
                "cost of a kilometre": (self.km_cost, 0, MAX_PRICE),
                "cost of a test": (self.test_cost, 0, MAX_PRICE),
                "cost of a night": (self.night_cost, 0, MAX_PRICE),
                "number of water sites": (self.water_sites or 0, 0, MAX_STOPS),
            }
        )
        for latitude, longitude in self.bases:
            check_ranges(
                {
                    "latitude of a base, which comes first,": (latitude, -90, 90),
                    "longitude of a base": (longitude, -180, 180),
                }
            )
        if self.visit_seconds >= self.day_seconds:
            raise LeakcoreError(
                f"A visit of {self.visit_hours:g} hours leaves no time to drive in a day of "
                f"{self.day_hours:g} hours."
            )
        if self.days is None and not (self.day_cost or self.test_cost):
            raise LeakcoreError("To turn money into a plan, give the cost of a day or of a test.")
        if self.money is not None and not self.priced:
            raise LeakcoreError("To keep within an amount of money, give a cost for a day, a km or a test.")
        if self.money is not None and self.money < self.day_cost + self.test_cost:
            raise LeakcoreError(
                f"{self.money:,.0f} does not pay for one day and one test, which cost "
                f"{self.day_cost + self.test_cost:,.0f}."
            )
        if self.most_stops > MAX_STOPS:
            raise LeakcoreError(
                f"This budget could hold {self.most_stops:,} visits, and at most {MAX_STOPS:,} are routed at "
                "once. Issue a plan for a part of it, then plan the next part."
            )

    @property
    def day_seconds(self) -> int:
        return math.floor(round(self.day_hours * HOUR, 6))

    @property
    def visit_seconds(self) -> int:
        return math.ceil(round(self.visit_hours * HOUR, 6))

    @property
    def priced(self) -> bool:
        return any((self.day_cost, self.km_cost, self.test_cost, self.night_cost))

    @property
    def most_stops(self) -> int:
        """How many visits there would be if none needed any driving."""
        a_day = self.day_seconds // self.visit_seconds
        limits = [] if self.days is None else [self.days * a_day]
        if self.money is not None and (each := self.test_cost + self.day_cost / a_day):
            limits.append(int(self.money / each + 1e-9))
        return min(limits)

    @property
    def most_days(self) -> int:
        """How many days there would be if the money went on days alone, or else on one test a day."""
        limits = [] if self.days is None else [self.days]
        if self.money is not None and (each := self.day_cost or self.test_cost):
            limits.append(int(self.money / each))
        return min(limits)

    def driving_seconds(self, chord_km: np.ndarray) -> np.ndarray:
        """Between points of `on_sphere` this far apart. Rounding up keeps a detour from being a short cut."""
        straight = 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord_km / (2 * EARTH_RADIUS_KM), 1))
        return np.ceil(straight * (self.road_factor / self.speed_kmh * HOUR)).astype(np.int64)

    def road_km(self, driving_seconds: Any) -> Any:
        return driving_seconds * (self.speed_kmh / HOUR)

    def trip_seconds(self, days: Any) -> Any:
        """What fits in a trip. A drive can be broken for the night but a visit cannot, so each night may
        waste the time of one."""
        return days * (self.day_seconds - self.visit_seconds) + self.visit_seconds

    def days_for(self, seconds: Any) -> Any:
        """The fewest days whose `trip_seconds` hold this much driving and visiting."""
        return np.maximum(-((self.visit_seconds - seconds) // (self.day_seconds - self.visit_seconds)), 1)

    def cost(self, days: Any, nights: Any, driving_seconds: Any, stops: Any) -> Any:
        """Of numbers or of arrays."""
        driving = self.km_cost * self.road_km(driving_seconds)
        return self.day_cost * days + self.night_cost * nights + driving + self.test_cost * stops


def check_ranges(ranges: dict[str, tuple[float, float, float]]) -> None:
    """Refuse the first named value that is not from its least to its most."""
    for name, (value, least, most) in ranges.items():
        if not least <= value <= most:
            raise LeakcoreError(f"The {name} must be from {least:,} to {most:,}, not {value:,}.")


def parse_base(typed: str) -> tuple[float, float]:
    """A base's latitude and longitude, from decimal degrees or the name of a town on the map.

    >>> parse_base("52.27, -113.81")
    (52.27, -113.81)
    """
    try:
        latitude, longitude = map(float, typed.replace("\N{MINUS SIGN}", "-").replace(",", " ").split())
    except ValueError:
        return _town(typed.strip())
    return latitude, longitude


def _town(name: str) -> tuple[float, float]:
    towns = find_layer(TOWNS, {})
    named = (towns.attributes["name"].str.casefold() == name.casefold()).to_numpy()
    places = [(round(point.y, 4), round(point.x, 4)) for point in towns.shapes[named]]
    if not places:
        raise LeakcoreError(
            f'"{name}" is no town on the map. Give the base as a latitude and a longitude in decimal '
            "degrees, such as 52.27,-113.81."
        )
    if len(places) > 1:
        choices = " or ".join(f"{north},{east}" for north, east in places)
        raise LeakcoreError(f'Several towns are called "{name}". Give the base as {choices}.')
    return places[0]
