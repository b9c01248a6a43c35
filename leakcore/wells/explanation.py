"""Why a well scores as it does: its main reasons, realizations, and record with the gaps as ranges."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Reading
from leakcore.wells.ages import dates_of, years_since
from leakcore.wells.domain import take_notes
from leakcore.wells.features import (
    AGE,
    NEVER,
    NEVER_ABANDONED,
    PLACE,
    Feature,
    feature_table,
    in_sentence,
    number,
    quantity,
    to_three_digits,
)
from leakcore.wells.model import WellModel, builtin_model
from leakcore.wells.preprocessing import Encoding, Preparation
from leakcore.wells.target_leakage import quantile_bins

SPREAD = "Uncertainty of the gaps"
_MANY_REALIZATIONS = 1024
_LIKELY = 3

REASONS = 3
_LEAST_EFFECT = 0.01
_HIGH = 0.25
"""The normal score beyond which a value is called high or low: outside the middle fifth."""
_EFFECTS = pa.array([f": {points / 100:+.2f}" for points in range(-100, 101)])


@dataclass(frozen=True)
class Explanation:
    """What lies behind one row of a scored table. Effects are in balanced probability, 0 to 1."""

    probabilities: np.ndarray
    """The balanced probability of each realization."""
    record: pd.DataFrame
    """A row for each feature: `property`, `value` in words, whether it was `imputed`, and its `effect`."""
    base: float
    contributions: pd.Series
    """By label, largest first. With `base` they add up to the balanced probability."""
    narrowing: pd.Series
    """By label, largest first: the share of the realizations' variance that the record would remove."""


def explain(
    reading: Reading, position: int, model: WellModel | None = None, *, realizations: int = 100, seed: int = 0
) -> Explanation:
    """Recompute the well at `position` in `reading.data`, exactly as `score` did with the same settings.

    Parameters
    ----------
    position : int
        The well's label in the index of the scored table.
    reading, model, realizations, seed
        As in `score`.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> reading = demo.synthetic_wells(50, tested=False).reading()
    >>> wells.explain(reading, 0, realizations=20).probabilities.shape
    (20,)
    """
    model = model or builtin_model()
    preparation, labels = model.preparation, [feature.label for feature in model.features]
    table = feature_table(reading, model.features, [position])
    values, abandoned = preparation.values(table), table["abandoned"].to_numpy()
    if not (notes := take_notes(model.domain, preparation, table, values)).scored[0]:
        raise LeakcoreError(notes.text[0])
    votes = model.vote.cast(preparation.realize(values, abandoned, preparation.points(realizations, seed)))
    points, gaps = preparation.points(_MANY_REALIZATIONS, seed), np.flatnonzero(np.isnan(values[0]))
    many = model.vote.cast(preparation.realize(values, abandoned, points)).probabilities[0]
    draws = dict(zip(gaps, preparation.draw(values, abandoned, points), strict=True))
    words, records = [], [feature for feature in model.features if not feature.blank_of]
    for column, feature in enumerate(records):
        given = table[feature.name].iloc[0]
        if column in draws:
            estimate = _likely(feature, preparation.encodings.get(feature.name), draws[column])
            words.append(estimate if pd.isna(given) else f"{given} is new to the model; taken as {estimate}")
        else:
            words.append(str(given) if feature.categorical else quantity(feature, values[0, column]))
    effects, shown = votes.contributions[0], slice(len(records))
    record = {
        "property": labels[shown],
        "value": words,
        "imputed": np.isnan(values[0, shown]),
        "effect": effects[shown],
    }
    shares = {labels[gap]: _share_explained(draws[gap], many) for gap in gaps if gap < len(records)}
    narrowing = pd.Series(shares, dtype=float)
    return Explanation(
        votes.probabilities[0].astype(float),
        pd.DataFrame(record),
        model.vote.base,
        pd.Series(effects, [*labels, SPREAD]).sort_values(key=np.abs, ascending=False, kind="stable"),
        narrowing.sort_values(ascending=False, kind="stable"),
    )


def _likely(feature: Feature, encoding: Encoding | None, draws: np.ndarray) -> str:
    """The range that holds 90% of the draws, or the commonest choices."""
    if np.isnan(draws).all():
        return "unknown"
    if encoding is not None or feature.flag:
        shares = pd.Series(draws).value_counts(normalize=True).head(_LIKELY)
        choices = (f"{_choice(feature, encoding, drawn)} ({share:.0%})" for drawn, share in shares.items())
        return ", ".join(choices)
    never = draws == NEVER_ABANDONED.get(feature.name)
    chance = [f"never abandoned ({never.mean():.0%})"] if never.any() else []
    if never.all():
        return chance[0]
    low, high = np.quantile(draws[~never], [0.05, 0.95], method="nearest")
    first = f"{years_since(low, counted_to=feature.counted_to):.1f}" if feature.counted_to else number(low)
    return ", or ".join([*chance, ("" if low == high else f"{first} to ") + quantity(feature, high)])


def _choice(feature: Feature, encoding: Encoding | None, drawn: float) -> str:
    if encoding is None:
        return quantity(feature, drawn)
    alike = [name for name, rate in zip(encoding.categories, encoding.rates, strict=True) if rate == drawn]
    return " or ".join(alike[:_LIKELY]) + (" or the like" if len(alike) > _LIKELY else "")


def _share_explained(draws: np.ndarray, probabilities: np.ndarray) -> float:
    """The correlation ratio: the variance of the mean probability across groups of like draws, as a share."""
    if np.ptp(probabilities) == 0:
        return 0.0
    groups = quantile_bins(draws)
    spread = pd.Series(probabilities, dtype=float)
    return float(spread.groupby(groups).transform("mean").var() / spread.var())


@dataclass(frozen=True)
class Reasons:
    """Each is (wells, REASONS): a feature's number, its value or category code, and its effect in 0.01s.

    Words would take ten times the memory, so they are made only for the rows being written.
    """

    features: np.ndarray
    values: np.ndarray
    points: np.ndarray


def main_reasons(
    preparation: Preparation, table: pd.DataFrame, values: np.ndarray, contributions: np.ndarray
) -> Reasons:
    """For each well, the two `contributions` that most make it high (or low), then the largest left.

    Reasons are recorded facts: what an estimated value adds is left out.
    """
    names = [feature.name for feature in preparation.features]
    effects, values = contributions[:, : len(names)].copy(), values.copy()
    for name, encoding in preparation.encodings.items():
        codes = encoding.codes(table[name])
        values[:, names.index(name)] = np.where(codes < 0, np.nan, codes)
    effects[np.isnan(values)] = 0
    if set(PLACE) <= set(names):
        north, east = map(names.index, PLACE)
        effects[:, north] += effects[:, east]
        effects[:, east] = 0
    if set(NEVER_ABANDONED) <= set(names):
        # For a well that was never abandoned, these two say the same thing.
        kind, months = map(names.index, NEVER_ABANDONED)
        never = values[:, months] == NEVER_ABANDONED[names[months]]
        effects[never, months] += effects[never, kind]
        effects[never, kind] = 0
    rows, sizes = np.arange(len(effects)), np.abs(effects)
    agrees = (effects * np.sign(effects.sum(axis=1, keepdims=True))) >= _LEAST_EFFECT
    features = np.zeros((len(effects), REASONS), np.uint8)
    points = np.zeros((len(effects), REASONS), np.int8)
    for place in range(min(REASONS, len(names))):
        features[:, place] = largest = (sizes + agrees * (place < REASONS - 1)).argmax(axis=1)
        points[:, place] = np.clip(np.rint(100 * effects[rows, largest]), -100, 100)
        sizes[rows, largest] = -1
    return Reasons(features, np.take_along_axis(values, features, axis=1).astype(np.float32), points)


def in_words(preparation: Preparation, reasons: Reasons) -> pd.Series:
    """Such as "high age (spudded in 1987): +0.12; deviated: +0.03". Dates are years, which never go stale."""
    features, values = reasons.features.ravel(), reasons.values.ravel()
    places, phrases = np.zeros(len(features), np.int32), list[str]()
    for column, feature in enumerate(preparation.features):
        own = np.flatnonzero(features == column)
        found = values[own].astype(float)
        if feature.name in PLACE:
            found = np.zeros(len(found))
        elif not (feature.categorical or feature.counted_to):
            found = np.where(found == NEVER_ABANDONED.get(feature.name), found, to_three_digits(found))
        codes, distinct = pd.factorize(found, use_na_sentinel=False)
        places[own] = len(phrases) + codes
        scores = preparation.copula.columns[column].transform(distinct)
        phrases += [_phrase(preparation, feature, *each) for each in zip(distinct, scores, strict=True)]
    parts = []
    for place in range(REASONS):
        chosen, points = places[place::REASONS], reasons.points[:, place]
        said = pa.array([f"; {phrase}" if place else phrase for phrase in phrases], pa.string())
        parts.append(said.take(pa.array(chosen, mask=points == 0)))
        parts.append(_EFFECTS.take(pa.array(points.astype(np.int16) + 100, mask=points == 0)))
    return pd.Series(pc.binary_join_element_wise(*parts, "", null_handling="replace"), dtype="str")


def _phrase(preparation: Preparation, feature: Feature, value: float, score: float) -> str:
    label = in_sentence(feature)
    if np.isnan(value):
        return ""
    if feature.name in PLACE:
        return "location"
    if feature.blank_of:
        record = in_sentence(next(each for each in preparation.features if each.name == feature.blank_of))
        return f"no record of {record}" if value else f"{record} on record"
    if feature.categorical:
        category = preparation.encodings[feature.name].categories[int(value)]
        return category if category == NEVER else f"{label} {category}"
    if feature.flag:
        return label if value else f"not {label}"
    if value == NEVER_ABANDONED.get(feature.name):
        return NEVER
    size = "high" if score > _HIGH else "low" if score < -_HIGH else "middling"
    if not feature.counted_to:
        return f"{size} {label} ({quantity(feature, value)})"
    year = dates_of(value, feature.counted_to).astype("datetime64[Y]")
    if feature.name == AGE:
        return f"{size} {label} (spudded in {year})"
    return f"{label} in {year}" if feature.requested else f"abandoned in {year}"
