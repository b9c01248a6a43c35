"""The values from which each line of evidence speaks for new gas. An agency can change every one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from leakcore.errors import LeakcoreError
from leakcore.water.statuses import POSSIBLY_AT


@dataclass(frozen=True)
class Bounds:
    """What a threshold is called, and the values that it may take."""

    label: str
    least: float
    most: float


BOUNDS = {
    "vote": Bounds("Chemistry: share of the vote", 0.01, 1.0),
    "rise_mg_l": Bounds("Change: rise in methane (mg/L)", 0.0, 100.0),
    "rise_factor": Bounds("Change: times the baseline", 1.0, 1000.0),
    "d13c": Bounds("Gas origin: d13C of methane above (per mil)", -110.0, -10.0),
    "gas_ratio": Bounds("Gas origin: C1/(C2+C3) under", 1.0, 100_000.0),
    "floor_mg_l": Bounds("Gas origin: least methane in water (mg/L)", 0.0, 100.0),
    "floor_percent": Bounds("Gas origin: least methane in gas (mol %)", 0.0, 100.0),
}


@dataclass(frozen=True)
class Thresholds:
    """When each line of evidence speaks for new gas.

    Parameters
    ----------
    vote : float
        Chemistry does from this likelihood, 0 to 1.
    rise_mg_l, rise_factor : float
        Change does when methane exceeds the site's baseline by over this many mg/L, and this many times.
    d13c, gas_ratio : float
        Gas origin does when d13C of methane is above `d13c`, in per mil, and the molar C1/(C2+C3) is under
        `gas_ratio`.
    floor_mg_l, floor_percent : float
        The least methane whose origin is judged: in mg/L of water, or in mol % of the gas.

    Examples
    --------
    >>> Thresholds(rise_mg_l=2).rise_factor
    3.0
    """

    vote: float = POSSIBLY_AT
    rise_mg_l: float = 5.0
    rise_factor: float = 3.0
    d13c: float = -55.0
    gas_ratio: float = 100.0
    floor_mg_l: float = 1.0
    floor_percent: float = 1.0

    def __post_init__(self) -> None:
        for name, bounds in BOUNDS.items():
            if not bounds.least <= (value := getattr(self, name)) <= bounds.most:
                raise LeakcoreError(
                    f'The threshold "{bounds.label}" must be from {bounds.least:g} to {bounds.most:g}, '
                    f"not {value:g}."
                )

    def updated(self, typed: Mapping[str, str]) -> "Thresholds":
        """These thresholds, with the ones that a user typed by name."""
        changed = {}
        for name, value in typed.items():
            if (field := name.lower().replace("-", "_")) not in BOUNDS:
                raise LeakcoreError(f'There is no threshold "{name}". Choose from {", ".join(BOUNDS)}.')
            try:
                changed[field] = float(value)
            except ValueError:
                raise LeakcoreError(f'The threshold {field} must be a number, not "{value}".') from None
        return replace(self, **changed)

    def __str__(self) -> str:
        return (
            f"Chemistry speaks for new gas from a vote of {self.vote:g}. Change does when methane exceeds "
            f"the site's baseline by over {self.rise_mg_l:g} mg/L and {self.rise_factor:g} times, or its gas "
            f"turns from microbial to thermogenic. Gas origin does when d13C is above {self.d13c:g} per mil "
            f"and C1/(C2+C3) is under {self.gas_ratio:g}, with at least {self.floor_mg_l:g} mg/L of methane "
            f"or {self.floor_percent:g}% of the gas."
        )
