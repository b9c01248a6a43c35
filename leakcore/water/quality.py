"""Whether samples are fit to screen: their charge balance, and the analytes that they have."""

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Reading, listed
from leakcore.water.analytes import ANALYTES, GASES, METHANE_NOTE
from leakcore.water.statuses import methane_classes

CATIONS = ("Ca", "Mg", "Na", "K")
ANIONS = ("Alk", "Cl", "SO4")
TOLERANCE = 10.0
"""Per cent. A sample further out of balance is marked."""

# A whole file is in wrong units if, in most of at least ten samples, one side has twice the other's charge,
# or the ions and a bulk measure of them disagree fivefold.
_MIN_SAMPLES = 10
_FILE_TOLERANCE = 100 / 3
_BULK_TOLERANCE = 5.0
_BULK_PER_MEQ = {"SC": 100.0, "TDS": 60.0}


def milliequivalents(samples: pd.DataFrame, *, at_limits: bool = False) -> pd.DataFrame:
    """The major ions in meq/L. Non-detects count as none unless `at_limits`, as does unmeasured potassium."""
    ions = pd.DataFrame({name: samples[name] * abs(ANALYTES[name].meq_per_mg) for name in CATIONS + ANIONS})
    if not at_limits:
        for name in ions:
            if (marks := samples.get(ANALYTES[name].censored)) is not None:
                ions[name] = ions[name].mask(marks & ions[name].notna(), 0.0)
    return ions.fillna({"K": 0.0})


def charge_balance(samples: pd.DataFrame) -> pd.Series:
    """100 (cations - anions) / (cations + anions) for each sample; blank where a major ion is missing.

    Ca, Mg, Na, K, Cl and SO4 are in mg/L, and Alk in mg/L as CaCO3. A non-detect takes the value, from
    zero to its limit, that balances best.

    >>> ions = pd.DataFrame([dict(Ca=0, Mg=0, Na=3 * 22.99, K=0, Alk=0, Cl=35.453, SO4=0)])
    >>> charge_balance(ions).round().tolist()
    [50.0]
    """
    least, most = milliequivalents(samples), milliequivalents(samples, at_limits=True)
    lowest, highest = _imbalance(least, most), _imbalance(most, least)
    return lowest.clip(lower=0) + highest.clip(upper=0)


def unit_problem(samples: pd.DataFrame) -> str | None:
    """Why this file's units must be wrong, or None if its ions give no reason to think so."""
    ions = milliequivalents(samples).dropna()
    if len(ions) < _MIN_SAMPLES:
        return None
    advice = 'Correct the unit in the file, under "How the file was read", or with --map "Header=Ca:ug/L".'
    typical = charge_balance(samples).median()
    if abs(typical) > _FILE_TOLERANCE:
        return (
            f"The ions do not balance: the median charge balance of {len(ions):,} samples is "
            f"{typical:+.0f}%, where real water is within {TOLERANCE:.0f}%. {_unit_hint(ions)} {advice}"
        )
    for name, per_meq in _BULK_PER_MEQ.items():
        ratio = (samples[name] / (per_meq * ions.sum(axis=1) / 2)).dropna()
        if len(ratio) >= _MIN_SAMPLES and not 1 / _BULK_TOLERANCE < ratio.median() < _BULK_TOLERANCE:
            return (
                f"{ANALYTES[name].label} is typically {ratio.median():.2g} times what the major ions imply, "
                f"so either it or they are in the wrong unit. {advice}"
            )
    return None


def validation_error(reading: Reading) -> str | None:
    """Why this file can be neither scored nor trained on, or None."""
    if reading.data[["CH4", METHANE_NOTE, *GASES]].isna().all(axis=None):
        return (
            f"{reading.name} holds no dissolved methane or gas results, so there is nothing to screen. "
            'If it has them under another name, say so under "How the file was read", or with '
            '--map "Header=CH4:mg/L".'
        )
    problem, high = unit_problem(reading.data), methane_classes(reading.data)[1]
    if problem and high.any():
        names = listed(reading.data.loc[high].sort_values("CH4", ascending=False)["sample_id"].tolist())
        return f"{problem} As the file stands, methane is 10 mg/L or more in {names}."
    return problem


def screenable_samples(reading: Reading) -> pd.DataFrame:
    """The clean samples, unless the file has no methane or is in wrong units."""
    if reason := validation_error(reading):
        raise LeakcoreError(reason)
    return reading.data


def quality_summary(reading: Reading) -> list[str]:
    """What a file offers the screen, as lines of text."""
    _, high = methane_classes(reading.data)
    balance = charge_balance(reading.data).dropna()
    lines = [f"Samples with 10 mg/L of methane or more: {high.sum():,}."]
    if len(balance):
        lines.append(
            f"Charge balance: median {balance.median():+.1f}%; {(balance.abs() > TOLERANCE).sum():,} of the "
            f"{len(balance):,} with all major ions are over {TOLERANCE:.0f}% out."
        )
    reason = validation_error(reading)
    return [*lines, f"It cannot be scored as it is. {reason}"] if reason else lines


def _imbalance(positive: pd.DataFrame, negative: pd.DataFrame) -> pd.Series:
    """Of the cations of one table against the anions of the other."""
    cations, anions = (
        positive[list(CATIONS)].to_numpy().sum(axis=1),
        negative[list(ANIONS)].sum(axis=1, skipna=False),
    )
    return 100 * (cations - anions) / (cations + anions)


def _unit_hint(ions: pd.DataFrame) -> str:
    """Name the one change of unit that best restores the balance, if any does."""
    suspects = {ANALYTES[name].label.lower(): (name,) for name in ions} | {
        "the cations": CATIONS,
        "the anions": ANIONS,
    }
    trials = []
    for who, names in suspects.items():
        from_meq = [1 / abs(ANALYTES[name].meq_per_mg) for name in names]
        for unit, factors in {"ug/L": [1e-3] * len(names), "meq/L": from_meq}.items():
            changed = ions.assign(**{name: ions[name] * by for name, by in zip(names, factors, strict=True)})
            trials.append((np.abs(_imbalance(changed, changed)).median(), who, unit))
    imbalance, who, unit = min(trials, key=lambda trial: trial[0])
    if imbalance <= TOLERANCE:
        return f"They would balance with {who} in {unit}."
    return "A column is probably in the wrong unit."
