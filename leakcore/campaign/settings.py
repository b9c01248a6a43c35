"""What an analyst decides about a field plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from leakcore.campaign.routing.budget import CrewBudget, check_ranges
from leakcore.errors import LeakcoreError
from leakcore.water.proximity import RADIUS_KM

MAX_VISITS = 100_000
MAX_TRIP_SIZE = 200
MAX_AUDIT_SHARE = 0.5


@dataclass(frozen=True)
class LeakRate:
    """The share of wells that leak at all: stated outright, or measured on `tested` wells."""

    rate: float
    tested: int | None = None

    def __post_init__(self) -> None:
        if not 0 < self.rate <= 1:
            raise LeakcoreError(
                f"The leak rate is a share above 0 and at most 1, such as 0.05 for 5%, not {self.rate:g}."
            )

    @classmethod
    def measured(cls, leaking: int, tested: int) -> "LeakRate":
        """The mean of Jeffreys' posterior, so that a few dry wells do not promise that none leaks.

        >>> LeakRate.measured(0, 9).rate
        0.05
        """
        return cls((leaking + 0.5) / (tested + 1), tested)

    @property
    def relative_variance(self) -> float:
        """The variance of the rate over its square."""
        return 0.0 if self.tested is None else (1 - self.rate) / (self.rate * (self.tested + 2))

    def __str__(self) -> str:
        basis = "as stated" if self.tested is None else f"estimated from {self.tested:,} field results"
        return f"{100 * self.rate:.3g}%, {basis}"


@dataclass(frozen=True)
class PlanSettings:
    """The budget and the rules of a field plan.

    Parameters
    ----------
    visits, trip_size : int
        How many wells to visit, and the most in one trip.
    audit_share : float
        The share of visits, up to 0.5, that is drawn by lot with `seed`.
    licensee_cap : int, optional
        The most visits to one licensee.
    must_visit, excluded : mapping
        Well IDs, each with its reason.
    skip_tested : bool
        Whether wells with a result are left out.
    water_km, water_visits : float, int
        How near to likely-anomalous water a well is marked, in km, and how many visits such wells get.
    leak_rate : LeakRate, optional
        Turns "serious, if it leaks" into expected finds.
    due_retests : bool
        Whether wells that the register has as due for a retest get visits, before the ranking does.
    retry_unreached : bool
        Whether wells that a crew could not reach or find may be chosen again.
    budget : CrewBudget, optional
        Crew-days or money, in place of `visits` and `trip_size`.

    Examples
    --------
    >>> PlanSettings(visits=40, audit_share=0.1).audit_visits
    4
    """

    visits: int = 0
    trip_size: int = 8
    audit_share: float = 0.0
    licensee_cap: int | None = None
    must_visit: Mapping[str, str] = field(default_factory=dict)
    excluded: Mapping[str, str] = field(default_factory=dict)
    skip_tested: bool = True
    water_km: float = RADIUS_KM
    water_visits: int = 0
    leak_rate: LeakRate | None = None
    seed: int = 0
    due_retests: bool = False
    retry_unreached: bool = False
    budget: CrewBudget | None = None

    def __post_init__(self) -> None:
        if self.budget and self.visits:
            raise LeakcoreError("Plan by a number of visits, or by crew-days or money, but not by both.")
        visits = MAX_VISITS if self.budget else self.visits
        ranges: dict[str, tuple[float, float, float]] = {
            "number of visits": (visits, 1, MAX_VISITS),
            "trip size": (self.trip_size, 1, MAX_TRIP_SIZE),
            "audit share": (self.audit_share, 0, MAX_AUDIT_SHARE),
            "cap for each licensee": (1 if self.licensee_cap is None else self.licensee_cap, 1, MAX_VISITS),
            "number of visits near water": (self.water_visits, 0, visits),
            "distance to water, in km,": (self.water_km, 0.01, 500),
        }
        check_ranges(ranges)
        check_reasons(self.must_visit)
        check_reasons(self.excluded)

    @property
    def audit_visits(self) -> int:
        return self.audit_of(self.visits)

    def audit_of(self, visits: int) -> int:
        """Any share above zero gives at least one visit."""
        return max(int(visits * self.audit_share + 0.5), 1) if self.audit_share else 0


def check_reasons(reasons: Mapping[str, str]) -> None:
    """Refuse to add or exclude a well without a reason on record."""
    for well, reason in reasons.items():
        if not reason.strip():
            raise LeakcoreError(f'Give a reason for adding or excluding well "{well}".')
