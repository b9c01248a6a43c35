"""What a sample is called: its status, its hazard and the flag of Wen et al. (2019)."""

import numpy as np
import pandas as pd

HIGH_METHANE = 10.0
"""mg/L. The sub-models predict whether methane reaches it."""
DANGEROUS_METHANE = 28.0
"""mg/L. About saturation at the surface, above which gas leaves the water."""
LIKELY_AT = 0.8
POSSIBLY_AT = 0.5

LIKELY = "likely anomalous"
POSSIBLY = "possibly anomalous"
NATURAL = "consistent with natural"
BELOW = "below 10 mg/L"
INSUFFICIENT = "insufficient data"
STATUSES = (LIKELY, POSSIBLY, NATURAL, INSUFFICIENT, BELOW)

IMMEDIATE = "immediate action"
WARNING = "warning"
UNKNOWN = "unknown"
LOW = "low"
HAZARDS = (IMMEDIATE, WARNING, UNKNOWN, LOW)

DANGER = (
    "Methane of 28 mg/L or more can leave the water and explode. It calls for action whatever its source."
)
LIMITS = (
    "The likelihood is a share of votes, not a probability, and it does not say where the gas came from. "
    "New gas in sodium-rich or sulfate-poor water is often missed, and another basin is best served by a "
    "model trained on its own baseline."
)
RULE = "CH4 >= 10 mg/L, Cl <= 30 mg/L, Ca/Na >= 0.52, and Fe >= 0.3 mg/L or SO4 >= 6 mg/L"


def methane_classes(samples: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which samples are known to be low in methane, and which high. "<20" and a blank are neither."""
    methane, censored = samples["CH4"].to_numpy(float), samples["CH4_censored"].to_numpy(bool)
    low = np.where(censored, methane <= HIGH_METHANE, methane < HIGH_METHANE)
    return low, (methane >= HIGH_METHANE) & ~censored


def hazards(samples: pd.DataFrame) -> pd.Categorical:
    """From the concentration alone, so that a low likelihood never hides a dangerous well."""
    low, high = methane_classes(samples)
    dangerous = high & (samples["CH4"].to_numpy(float) >= DANGEROUS_METHANE)
    return first_true(HAZARDS, {IMMEDIATE: dangerous, WARNING: high, LOW: low}, UNKNOWN)


def statuses(likelihood: np.ndarray, low: np.ndarray) -> pd.Categorical:
    """The status for each likelihood, which is blank where there was no vote.

    >>> list(statuses(np.array([0.8, 0.5, 0.1, np.nan]), low=np.zeros(4, bool)))
    ['likely anomalous', 'possibly anomalous', 'consistent with natural', 'insufficient data']
    """
    tests = {
        BELOW: low,
        LIKELY: likelihood >= LIKELY_AT,
        POSSIBLY: likelihood >= POSSIBLY_AT,
        NATURAL: likelihood >= 0,
    }
    return first_true(STATUSES, tests, INSUFFICIENT)


def rule_flags(samples: pd.DataFrame) -> pd.Series:
    """True for fresh, calcium-rich water whose methane is not yet at equilibrium with its iron or sulfate.

    A non-detect is never at least anything. The flag is blank where a missing analyte would decide it.
    """

    def value(name: str) -> pd.Series:
        return samples[name].astype("Float64")

    def at_least(name: str, floor: float | pd.Series) -> pd.Series:
        # Rounding keeps 0.52 x 25 equal to 13, whatever unit the file was in.
        return ((value(name) - floor).round(9) >= 0) & ~samples[f"{name}_censored"]

    return (
        at_least("CH4", HIGH_METHANE)
        & (value("Cl").round(9) <= 30)
        & at_least("Ca", 0.52 * value("Na"))
        & (at_least("Fe", 0.3) | at_least("SO4", 6))
    )


def first_true(names: tuple[str, ...], tests: dict[str, np.ndarray], otherwise: str) -> pd.Categorical:
    """For each row, the name of the first test that it passes."""
    codes = np.select(list(tests.values()), [names.index(name) for name in tests], names.index(otherwise))
    return pd.Categorical.from_codes(codes, names)
