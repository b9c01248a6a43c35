"""A table's joint distribution: each column's own, tied together by correlated normal variables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leakcore.impute.covariance import estimate_covariance
from leakcore.impute.normal_scores import CELLS, NormalScores
from leakcore.impute.simulation import simulate_gaps, sobol_points


@dataclass(frozen=True)
class Copula:
    """Behind each column stands a normal variable; together they have this `mean` and `covariance`.

    A tied value (a flag, a casing size) only says which stretch its variable lies in, so it counts as an
    observation with variance `noise`. Taking tied scores at face value would weaken every correlation with
    such a column. Dependence that is not monotonic, such as a U shape, is beyond this model.

    >>> table = np.column_stack([np.arange(50.0), np.arange(50.0) ** 2])
    >>> bool(Copula.fit(table).correlation[0, 1] > 0.9)
    True
    """

    columns: tuple[NormalScores, ...]
    mean: np.ndarray
    covariance: np.ndarray
    noise: np.ndarray

    @classmethod
    def fit(cls, table: np.ndarray, knots: int = 1024) -> "Copula":
        """Learn from a table in which NaN marks a gap, keeping at most `knots` values a column."""
        columns = tuple(NormalScores.fit(column, knots) for column in table.T)
        kept = _resolutions(columns)
        mean, covariance = estimate_covariance(_scores(columns, table), kept)
        # A score is `kept` times its variable, plus noise of variance kept - kept**2.
        sizes, directions = np.linalg.eigh(covariance - np.diag(kept - kept**2))
        signal = (directions * np.maximum(sizes, 1e-6)) @ directions.T
        noise = np.maximum(np.diag(covariance) - np.diag(signal), 0)
        return cls(columns, mean / kept, signal / np.outer(kept, kept), noise / kept**2)

    def beside(self, other: "Copula") -> "Copula":
        """These columns and then the other's, which say nothing about them."""
        covariance = np.pad(self.covariance, (0, len(other.columns)))
        covariance[len(self.columns) :, len(self.columns) :] = other.covariance
        mean, noise = np.r_[self.mean, other.mean], np.r_[self.noise, other.noise]
        return Copula(self.columns + other.columns, mean, covariance, noise)

    @property
    def correlation(self) -> np.ndarray:
        """The correlation between the columns' normal variables."""
        spread = np.sqrt(np.diag(self.covariance))
        return self.covariance / np.outer(spread, spread)

    @cached_property
    def cell_values(self) -> np.ndarray:
        """The back-transform, (columns, cells)."""
        return np.stack([column.cell_values for column in self.columns])

    def scores(self, table: np.ndarray) -> np.ndarray:
        """The normal score of each value. Gaps stay NaN."""
        return _scores(self.columns, table)

    def draw(self, scores: np.ndarray, keys: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Cells for the gaps of `scores`, (gaps, realizations). A row's depend on that row and its key."""
        observations = scores / _resolutions(self.columns)
        return simulate_gaps(observations, self.mean, self.covariance, self.noise, keys, points)

    def complete(
        self, table: np.ndarray, keys: np.ndarray, realizations: int, seed: int
    ) -> Iterator[np.ndarray]:
        """Conditional simulation: one copy of `table` for each realization, with its gaps filled."""
        gaps = np.isnan(table)
        places, offsets = np.flatnonzero(gaps), np.nonzero(gaps)[1] * CELLS
        cells = self.draw(self.scores(table), keys, sobol_points(len(self.columns), realizations, seed))
        for drawn in cells.T:
            copy = table.copy()
            copy.put(places, self.cell_values.take(offsets + drawn))
            yield copy

    def simulate(self, rows: int, random: np.random.Generator) -> np.ndarray:
        """Unconditional simulation: new rows like the table's own."""
        keys = random.integers(2**64, size=rows, dtype=np.uint64)
        return next(self.complete(np.full((rows, len(self.columns)), np.nan), keys, 1, 0))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The arrays that a model file stores."""
        return {
            "knots": np.array([len(column.values) for column in self.columns]),
            "values": np.concatenate([column.values for column in self.columns]),
            "shares": np.concatenate([column.shares for column in self.columns]),
            "mean": self.mean,
            "covariance": self.covariance,
            "noise": self.noise,
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Copula":
        """The inverse of `to_arrays`. Raises ValueError if the arrays do not fit together."""
        width, cuts = len(arrays["knots"]), np.cumsum(arrays["knots"])[:-1]
        columns = map(NormalScores, np.split(arrays["values"], cuts), np.split(arrays["shares"], cuts))
        moments = [arrays[name].astype(float) for name in ("mean", "covariance", "noise")]
        sound = all(np.isfinite(array).all() for array in moments) and (arrays["shares"] > 0).all()
        shapes = [array.shape for array in (*moments, arrays["values"])]
        if not sound or shapes != [(width,), (width, width), (width,), arrays["shares"].shape]:
            raise ValueError("the imputer's arrays do not fit together")
        return cls(tuple(columns), *moments)


def _scores(columns: tuple[NormalScores, ...], table: np.ndarray) -> np.ndarray:
    return np.column_stack([own.transform(column) for own, column in zip(columns, table.T, strict=True)])


def _resolutions(columns: tuple[NormalScores, ...]) -> np.ndarray:
    """Constant and empty columns, whose scores are all zero, stand apart from the rest at any resolution."""
    return np.array([column.resolution if len(column.values) > 1 else 1.0 for column in columns])
