"""A model's applicability domain (area, ranges, known categories), and the note on each well outside it."""

from dataclasses import dataclass
from itertools import compress
from typing import Annotated

import numpy as np
import pandas as pd

from leakcore.geo.neighbours import KM_PER_DEGREE
from leakcore.impute.simulation import row_keys
from leakcore.store.serialization import stored_as
from leakcore.wells.features import DENSITY, NEVER_ABANDONED, Feature, in_sentence
from leakcore.wells.preprocessing import Preparation
from leakcore.wells.splits import TrainingSet

_AREA_MARGIN_KM = 50.0
_OUTLIER_SHARE, _OUTLIER_KM = 0.01, 400.0
_AMPLE_WELLS, _FEWEST_ALIKE = 500, 100
_UNKNOWN_BUDGET, _ALWAYS_RARE = 0.016, 0.002

FEWEST_PROPERTIES = 2
_UNLIKE_QUANTILE, _MANY_UNLIKE = 0.02, 0.25
_SCORED, _IN_AREA, _FAMILIAR, _LOCATED, _LIKE_TESTED, _FIRST_FEATURE = range(6)


@dataclass(frozen=True)
class Span:
    """From `low` to `high`, ends included."""

    low: float
    high: float

    def excludes(self, values: np.ndarray) -> np.ndarray:
        """Which values lie outside. A gap does not."""
        return (values < self.low) | (values > self.high)


@dataclass(frozen=True)
class Limit:
    """The `span` of a numeric feature, or the share of like wells expected in categories never seen."""

    span: Span | None = None
    unseen_share: Annotated[float, stored_as("unseen")] = 1.0


@dataclass(frozen=True)
class Likeness:
    """A well's normal scores times `slopes` say how like the tested it is. Few of those are under `least`."""

    slopes: tuple[float, ...]
    least: float

    @classmethod
    def fit(cls, preparation: Preparation, tested: pd.DataFrame, untested: pd.DataFrame) -> "Likeness | None":
        """A propensity score, from two feature tables. None unless many untested wells are unlike the tested.

        Wells that were chosen for looking bad say little of the rest, and a model of them alone would give
        the rest their own high rate.
        """
        from sklearn.linear_model import LogisticRegression

        tables = [preparation.copula.scores(preparation.values(table)) for table in (tested, untested)]
        # What one of the two files lacks altogether tells the files apart, not the wells.
        shared = ~np.isnan(tables[0]).all(axis=0) & ~np.isnan(tables[1]).all(axis=0)
        scores, chosen = (
            np.nan_to_num(np.vstack(tables)) * shared,
            np.arange(len(tested) + len(untested)) < len(tested),
        )
        slopes = LogisticRegression(solver="newton-cholesky").fit(scores, chosen).coef_[0]
        least = float(np.quantile(scores[chosen] @ slopes, _UNLIKE_QUANTILE))
        return (
            cls(tuple(slopes.tolist()), least)
            if (scores[~chosen] @ slopes < least).mean() > _MANY_UNLIKE
            else None
        )

    def includes(self, scores: np.ndarray) -> np.ndarray:
        """Which wells, by their normal `scores`, are like the tested ones."""
        return np.nan_to_num(scores) @ self.slopes >= self.least


@dataclass(frozen=True)
class Domain:
    """`area` is the spans of latitude and longitude, or empty if the training wells had no locations."""

    area: tuple[Span, ...]
    limits: tuple[Limit, ...]
    likeness: Likeness | None = None

    @classmethod
    def fit(cls, wells: TrainingSet) -> "Domain":
        """Leave enough room that under 2% of further wells from the same population fall outside."""
        limits = []
        for feature in wells.features:
            column = wells.table[feature.name].dropna()
            if feature.context or feature.blank_of:
                # The area has its own check, and a new licensee or pool does not make a well strange.
                limits.append(Limit())
            elif feature.categorical:
                # Good and Turing: categories seen once estimate the share of those never seen.
                once = (column.value_counts() == 1).sum() + _room(len(wells)) ** 2 / 2
                limits.append(Limit(unseen_share=min(once / len(wells), 1.0)))
            else:
                limits.append(Limit(_span(column[column != NEVER_ABANDONED.get(feature.name)].to_numpy())))
        return cls(_area(wells.table[["latitude", "longitude"]].dropna().to_numpy()), tuple(limits))

    def outside_area(self, table: pd.DataFrame) -> np.ndarray:
        """Which wells of a feature table lie outside the area."""
        outside = np.zeros(len(table), bool)
        for span, name in zip(self.area, ("latitude", "longitude"), strict=False):
            outside |= span.excludes(table[name].to_numpy())
        return outside

    def outside_ranges(self, values: np.ndarray) -> np.ndarray:
        """Which of `values`, (wells, features), lie outside their range."""
        outside = np.zeros(values.shape, bool, order="F")
        for column, limit in enumerate(self.limits):
            if limit.span is not None:
                outside[:, column] = limit.span.excludes(values[:, column])
        return outside

    def too_unfamiliar(self, unknown: np.ndarray) -> np.ndarray:
        """Which wells hold `unknown` categories, (wells, features), that the model's own wells rarely would.

        Where new categories keep turning up, as formations do in a small file, one more is no surprise.
        """
        unseen = np.array([limit.unseen_share for limit in self.limits])
        rising = np.sort(unseen)
        rare = rising[np.cumsum(rising) <= _UNKNOWN_BUDGET].max(initial=_ALWAYS_RARE)
        return np.where(unknown, unseen, 1.0).prod(axis=1) <= rare


def _room(wells: int) -> float:
    """How much wider the margins must be, because few wells show only part of their population."""
    return max(1.0, _AMPLE_WELLS / wells)


def _span(values: np.ndarray) -> Span | None:
    distinct = set(np.unique(values))
    if distinct == {0, 1} or (len(distinct) < 2 and len(values) < _FEWEST_ALIKE):
        return None
    low, middle, high = np.quantile(values, [0, 0.5, 1])
    room, least = _room(len(values)), 0.1 * (high - low or abs(high))
    return Span(low - room * max((middle - low) / 4, least), high + room * max((high - middle) / 2, least))


def _area(places: np.ndarray) -> tuple[Span, ...]:
    """A box round the wells, in tenths of a degree. A lone well far from the rest is taken as mislocated."""
    if not len(places):
        return ()
    per_km = 1 / KM_PER_DEGREE / np.array([1, np.cos(np.radians(np.median(places[:, 0])))])
    core = np.quantile(places, [_OUTLIER_SHARE, 1 - _OUTLIER_SHARE], axis=0, method="nearest")
    near = places[(np.abs(places - np.clip(places, *core)) <= _OUTLIER_KM * per_km).all(axis=1)]
    lows, highs = near.min(axis=0), near.max(axis=0)
    margins = np.maximum(_AREA_MARGIN_KM * per_km, (highs - lows) * 10 / len(places))
    return tuple(map(Span, np.floor((lows - margins) * 10) / 10, np.ceil((highs + margins) * 10) / 10))


@dataclass(frozen=True)
class Notes:
    """For each well: whether it is `scored`, whether it is `in_domain`, and the `text` that says why not."""

    scored: np.ndarray
    in_domain: np.ndarray
    text: pd.Categorical


def telling_features(preparation: Preparation) -> list[Feature]:
    """What a well needs some of to be scored: the model's properties, or else licensee and the like."""
    given = [
        feature
        for feature in preparation.features
        if not feature.blank_of and not (feature.name == DENSITY and preparation.leaks is not None)
    ]
    return [feature for feature in given if not feature.context] or given


def recorded(preparation: Preparation, table: pd.DataFrame, values: np.ndarray) -> np.ndarray:
    """How many `telling_features` the file gave for each well. "Never abandoned" is only our inference."""
    count = np.zeros(len(values), int)
    for feature in telling_features(preparation):
        given = ~np.isnan(values[:, preparation.features.index(feature)])
        count += given & table["abandoned"].to_numpy() if feature.name in NEVER_ABANDONED else given
    return count


def fewest_properties(preparation: Preparation) -> int:
    """How many recorded properties a well needs."""
    stated = [feature for feature in telling_features(preparation) if feature.name not in NEVER_ABANDONED]
    return 1 if stated and stated[0].context else min(FEWEST_PROPERTIES, len(stated))


def take_notes(domain: Domain, preparation: Preparation, table: pd.DataFrame, values: np.ndarray) -> Notes:
    """Check the wells of a feature table, whose encoded features are `values`."""
    ranged = values.copy()
    unknown = np.zeros(values.shape, bool)
    for column, feature in enumerate(preparation.features):
        if feature.categorical:
            stated = table[feature.name].notna() & (table[feature.name] != NEVER_ABANDONED.get(feature.name))
            unknown[:, column] = stated.to_numpy() & np.isnan(values[:, column])
        elif feature.name in NEVER_ABANDONED:
            ranged[values[:, column] == NEVER_ABANDONED[feature.name], column] = np.nan
    beyond = domain.outside_ranges(ranged)
    scored = recorded(preparation, table, values) >= fewest_properties(preparation)
    in_area, familiar = ~domain.outside_area(table), ~domain.too_unfamiliar(unknown)
    located = table["latitude"].notna().to_numpy() | (not domain.area)
    alike = np.ones(len(table), bool)
    if domain.likeness is not None:
        alike = domain.likeness.includes(preparation.copula.scores(values))
    facts = np.column_stack([scored, in_area, familiar, located, alike, beyond | unknown])
    kinds, _ = pd.factorize(row_keys(np.packbits(facts, axis=1)))
    examples = facts[np.unique(kinds, return_index=True)[1]]
    text = pd.Categorical([_note(preparation, example) for example in examples]).take(kinds)
    return Notes(scored, scored & in_area & familiar & alike & ~beyond.any(axis=1), text)


def _note(preparation: Preparation, facts: np.ndarray) -> str:
    if not facts[_SCORED]:
        fewest = fewest_properties(preparation)
        return f"Not scored: fewer than {fewest} of the model's properties are recorded."
    odd = list(compress(preparation.features, facts[_FIRST_FEATURE:]))
    ranges = ", ".join(in_sentence(feature) for feature in odd if not feature.categorical)
    categories = ", ".join(in_sentence(feature) for feature in odd if feature.categorical)
    sentences = []
    if not facts[_IN_AREA]:
        sentences.append("Outside the model's area.")
    if not facts[_LIKE_TESTED]:
        sentences.append("Unlike the wells that were chosen for testing.")
    if ranges:
        sentences.append(f"Outside the model's range: {ranges}.")
    if not facts[_FAMILIAR]:
        sentences.append(f"Outside the model's known categories: {categories}.")
    elif categories:
        sentences.append(f"New to the model, so estimated as if missing: {categories}.")
    if not facts[_LOCATED]:
        sentences.append("No location, so the model's area was not checked.")
    return " ".join(sentences)
