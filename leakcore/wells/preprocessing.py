"""Everything learnt from training wells before any classifier: target encoding, density, and the imputer.

Inputs are normal scores cut into levels. A whole number for each lets a tree's split become one table
lookup for all of a well's realizations.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from leakcore.geo.neighbours import KM_PER_DEGREE, count_in_squares
from leakcore.impute.copula import Copula
from leakcore.impute.simulation import row_keys, sobol_points
from leakcore.randomness import stream
from leakcore.wells.features import DENSITY, NEVER_ABANDONED, PLACE, Feature
from leakcore.wells.splits import Fold, TrainingSet, folds

LEVELS = 256
PER_DEVIATION = 32
CENTRE = (LEVELS - 1) / 2

_PRIOR_WELLS = 20.0

_SIDE_KM = 10.0
_LOCATION = list(PLACE)

KNOTS = 1024
_ENOUGH_TO_SHARE = 64


def to_levels(scores: np.ndarray) -> np.ndarray:
    """The level of each normal score. A gap gets the middle one."""
    return np.clip(np.nan_to_num(scores) * PER_DEVIATION + LEVELS / 2, 0, LEVELS - 1).astype(np.uint8)


def to_inputs(levels: np.ndarray) -> np.ndarray:
    """The normal score at the middle of each level: what estimators are fitted on.

    >>> to_inputs(to_levels(np.array([0.0, 1.0]))).tolist()
    [0.015625, 1.015625]
    """
    return (levels - np.float32(CENTRE)) / np.float32(PER_DEVIATION)


@dataclass(frozen=True)
class Realizations:
    """Wells with their gaps drawn many times.

    `levels` and `gaps` are (wells, features). `drawn` is (gaps, realizations), as in `gaps.nonzero()`.
    `excess`, (wells, features), is how far a normal score lies beyond the last level that training saw.
    """

    levels: np.ndarray
    gaps: np.ndarray
    drawn: np.ndarray
    excess: np.ndarray | None = None

    def inputs(self, realization: int = 0) -> np.ndarray:
        """One realization as a plain matrix of normal scores."""
        levels = self.levels.copy()
        levels[self.gaps] = self.drawn[:, realization]
        return to_inputs(levels) if self.excess is None else to_inputs(levels) + self.excess


@dataclass(frozen=True)
class Encoding:
    """The `rates` of the `categories` seen in training, each pulled towards the mean by 20 average wells."""

    categories: tuple[str, ...]
    rates: tuple[float, ...]

    @classmethod
    def fit(cls, column: pd.Series, serious: np.ndarray) -> "Encoding":
        """Learn from a categorical column."""
        column = column.cat.remove_unused_categories()
        codes, names = column.cat.codes.to_numpy(), column.cat.categories
        rates = _rates(codes, serious, len(names))
        return cls(tuple(map(str, names)), tuple(rates.tolist()))

    def codes(self, column: pd.Series) -> np.ndarray:
        """Each row's place among the categories: -1 for a gap, and for a category never seen."""
        places = pd.Index(self.categories).get_indexer(column.cat.categories.astype(str))
        return np.append(places, -1)[column.cat.codes]

    def transform(self, column: pd.Series) -> np.ndarray:
        """Each row's rate. A category never seen says nothing, so it is a gap."""
        return np.append(self.rates, np.nan)[self.codes(column)]

    def cross_fitted(self, column: pd.Series, serious: np.ndarray, folds: list[Fold]) -> np.ndarray:
        """Rates for the training rows themselves, each learnt without its own well's label."""
        codes, rates = self.codes(column), np.empty(len(column))
        for train, test in folds:
            fitted = _rates(codes[train], serious[train], len(self.categories))
            rates[test] = np.append(fitted, np.nan)[codes[test]]
        return rates


def _rates(codes: np.ndarray, serious: np.ndarray, categories: int) -> np.ndarray:
    wells = np.bincount(codes + 1, minlength=categories + 1)[1:]
    hits = np.bincount(codes + 1, serious, minlength=categories + 1)[1:]
    return (hits + _PRIOR_WELLS * serious.mean()) / (wells + _PRIOR_WELLS)


@dataclass(frozen=True)
class KnownLeaks:
    """The `keys` and (latitude, longitude) `places` of the training wells that leaked."""

    keys: np.ndarray
    places: np.ndarray

    @classmethod
    def fit(cls, wells: TrainingSet) -> "KnownLeaks":
        """One place for each physical well."""
        rows = np.flatnonzero(wells.leaked & wells.table[_LOCATION].notna().all(axis=1))
        first = wells.table.iloc[rows[np.unique(wells.groups[rows], return_index=True)[1]]]
        keys = first["well_key"].astype("str").fillna("")
        return cls(np.array(keys.tolist(), dtype=str), first[_LOCATION].to_numpy(float))

    @cached_property
    def _by_key(self) -> pd.DataFrame:
        return pd.DataFrame(self.places, self.keys).drop(index="", errors="ignore")

    def around(self, table: pd.DataFrame) -> np.ndarray:
        """The density at each well of a feature table. A training well does not count itself."""
        points = table[_LOCATION].to_numpy(float)
        offset = np.abs(self._by_key.reindex(table["well_key"].astype("str")).to_numpy() - points)
        offset[:, 1] *= np.cos(np.radians(points[:, 0]))
        itself = (offset <= _SIDE_KM / 2 / KM_PER_DEGREE).all(axis=1)
        return count_in_squares(points, self.places, _SIDE_KM) - itself


@dataclass(frozen=True)
class Preparation:
    """Turns a feature table into the members' inputs."""

    features: tuple[Feature, ...]
    encodings: Mapping[str, Encoding]
    leaks: KnownLeaks | None
    copula: Copula
    common_draws: bool = True
    """Whether wells share their random numbers. In model format 1 they never did."""

    @classmethod
    def fit(cls, wells: TrainingSet, knots: int = KNOTS) -> "Preparation":
        """Learn from `wells` alone. The imputer keeps at most `knots` values of each feature."""
        names = [feature.name for feature in wells.features if feature.categorical]
        encodings = {name: Encoding.fit(wells.table[name], wells.serious) for name in names}
        leaks = KnownLeaks.fit(wells) if wells.counted_density else None
        values = _values(wells.table, wells.features, encodings, leaks)
        # Blank flags come last. A record is never seen where its flag is set, so the two cannot be related.
        records = sum(not feature.blank_of for feature in wells.features)
        copula = Copula.fit(values[:, :records], knots)
        if records < len(wells.features):
            copula = copula.beside(Copula.fit(values[:, records:], knots))
        return cls(wells.features, encodings, leaks, copula)

    def values(self, table: pd.DataFrame) -> np.ndarray:
        """The features as numbers, (wells, features), with categories encoded and NaN for gaps."""
        return _values(table, self.features, self.encodings, self.leaks)

    def points(self, realizations: int, seed: int) -> np.ndarray:
        """The random numbers that `draw` and `realize` need."""
        return sobol_points(len(self.features), realizations, seed)

    def draw(self, values: np.ndarray, abandoned: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The values behind `realize`'s draws, (gaps, realizations)."""
        scores = self.copula.scores(values)
        return self._cell_values.take(self._cells(scores, abandoned, points, self._keys(scores, points)))

    def realize(self, values: np.ndarray, abandoned: np.ndarray, points: np.ndarray) -> Realizations:
        """Draw the gaps. A well's draws depend only on `points` and on that well's own values."""
        scores, excess = self.copula.scores(values), np.zeros(values.shape, np.float32)
        for column, feature in enumerate(self.features):
            if feature.open_ended:
                excess[:, column] = self.copula.columns[column].excess(values[:, column])
        return replace(self._realize(scores, abandoned, points, self._keys(scores, points)), excess=excess)

    def realize_training(self, wells: TrainingSet, seed: int, realizations: int = 1) -> Realizations:
        """The same for the wells it was fitted on, whose own labels must stay out of their encodings."""
        values, inner = self.values(wells.table), folds(wells, seed, "encoding")
        for column, feature in enumerate(self.features):
            if feature.categorical:
                encoding = self.encodings[feature.name]
                values[:, column] = encoding.cross_fitted(wells.table[feature.name], wells.serious, inner)
        keys = stream(seed, "training gaps").integers(2**64, size=len(wells), dtype=np.uint64)
        abandoned = wells.table["abandoned"].to_numpy()
        return self._realize(self.copula.scores(values), abandoned, self.points(realizations, seed), keys)

    def _keys(self, scores: np.ndarray, points: np.ndarray) -> np.ndarray:
        """What shifts each well's random numbers.

        With common random numbers, like wells have the same Monte Carlo error, so the seed hardly moves their
        order. With few realizations that error is large, and must average out over the wells instead.
        """
        if self.common_draws and points.shape[1] >= _ENOUGH_TO_SHARE:
            return np.zeros(len(scores), np.uint64)
        # From levels, not values, so that a record given in feet draws as it does in metres.
        return row_keys(np.where(np.isnan(scores), np.int16(-1), to_levels(scores)))

    def _realize(
        self, scores: np.ndarray, abandoned: np.ndarray, points: np.ndarray, keys: np.ndarray
    ) -> Realizations:
        drawn = self._cell_levels.take(self._cells(scores, abandoned, points, keys))
        return Realizations(to_levels(scores), np.isnan(scores), drawn)

    def _cells(
        self, scores: np.ndarray, abandoned: np.ndarray, points: np.ndarray, keys: np.ndarray
    ) -> np.ndarray:
        """Each draw's place in the flattened `_cell_values`."""
        rows, columns = np.nonzero(np.isnan(scores))
        starts = np.ravel_multi_index((abandoned[rows].astype(int), columns, 0), self._cell_values.shape)
        return self.copula.draw(scores, keys, points) + starts[:, np.newaxis]

    @cached_property
    def _cell_values(self) -> np.ndarray:
        """The back-transform of any well, and that of an abandoned one, which cannot be "never abandoned"."""
        tables = np.stack([self.copula.cell_values] * 2)
        for column, feature in enumerate(self.features):
            never = NEVER_ABANDONED.get(feature.name)
            if isinstance(never, str):
                never = self.encodings[feature.name].transform(pd.Series([never], dtype="category"))[0]
            if never is not None:
                tables[1, column] = self.copula.columns[column].without(never).cell_values
        return tables

    @cached_property
    def _cell_levels(self) -> np.ndarray:
        return np.stack([to_levels(self.copula.scores(table.T)).T for table in self._cell_values]).copy()


def _values(
    table: pd.DataFrame,
    features: tuple[Feature, ...],
    encodings: Mapping[str, Encoding],
    leaks: KnownLeaks | None,
) -> np.ndarray:
    values = np.empty((len(table), len(features)), order="F")
    for column, feature in enumerate(features):
        if feature.categorical:
            values[:, column] = encodings[feature.name].transform(table[feature.name])
        elif feature.name == DENSITY and leaks is not None:
            values[:, column] = leaks.around(table)
        else:
            values[:, column] = table[feature.name]
    return values
