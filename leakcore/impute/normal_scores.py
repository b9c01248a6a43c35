"""The quantile transform between one column and a standard normal variable."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

CELLS = 4096
REACH = 4.0
"""A simulated normal value is reported as one of `CELLS` equal cells between -`REACH` and `REACH`."""

_CELL_QUANTILES = ndtr((np.arange(CELLS) + 0.5) * (2 * REACH / CELLS) - REACH)


@dataclass(frozen=True)
class NormalScores:
    """A column's distribution, as ascending `values` that occurred and the `shares` of rows they stand for.

    Each value owns a stretch of the normal distribution as wide as its share, and its score is the mean of
    that stretch. Tied rows thus share one score, and the way back lands only on values that can occur.

    >>> sizes = NormalScores.fit(np.array([114.3, 114.3, 139.7, 139.7, np.nan]))
    >>> sizes.transform(np.array([114.3, 139.7])).round(2).tolist()
    [-0.8, 0.8]
    >>> np.unique(sizes.cell_values).tolist()
    [114.3, 139.7]
    """

    values: np.ndarray
    shares: np.ndarray

    @classmethod
    def fit(cls, column: np.ndarray, knots: int = 1024) -> "NormalScores":
        """Learn from the values that are not NaN, keeping at most `knots` of them."""
        values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
        shares = counts / max(counts.sum(), 1)
        if len(values) <= knots:
            return cls(values, shares)
        # Knots are evenly spaced in normal score, so the tails keep their detail.
        upper = np.cumsum(shares)
        reach = -ndtri(0.5 / counts.sum())
        kept = np.unique(np.searchsorted(upper, ndtr(np.linspace(-reach, reach, knots))))
        middle = upper - shares / 2
        nearest = np.searchsorted((middle[kept][1:] + middle[kept][:-1]) / 2, middle)
        return cls(values[kept], np.bincount(nearest, shares))

    @cached_property
    def scores(self) -> np.ndarray:
        """The score of each of `values`."""
        edges = ndtri(np.r_[0, np.cumsum(self.shares)[:-1], 1])
        density = np.exp(-(edges**2) / 2) / np.sqrt(2 * np.pi)
        return -np.diff(density) / self.shares

    @property
    def resolution(self) -> float:
        """The share of the normal variable's variance that the scores keep: 1 without ties, 0 if constant."""
        return float(self.shares @ self.scores**2)

    @cached_property
    def cell_values(self) -> np.ndarray:
        """The back-transform: the value of each cell. NaN if the column was empty."""
        if not len(self.values):
            return np.full(CELLS, np.nan)
        return self.values[np.searchsorted(np.cumsum(self.shares)[:-1], _CELL_QUANTILES)]

    def transform(self, column: np.ndarray) -> np.ndarray:
        """Scores of any values: interpolated between known ones, and level beyond them. Gaps stay NaN."""
        if len(self.values) < 2:
            return np.where(np.isnan(column), np.nan, 0.0)
        return np.interp(column, self.values, self.scores)

    def excess(self, column: np.ndarray) -> np.ndarray:
        """How far scores would go on beyond the known values: at their mean slope at first, then ever less.

        >>> NormalScores.fit(np.array([0.0, 10.0])).excess(np.array([5, 11, 20, np.nan])).round(2).tolist()
        [0.0, 0.15, 0.95, 0.0]
        """
        if len(self.values) < 2:
            return np.zeros(len(column))
        beyond = np.nan_to_num(column - np.clip(column, self.values[0], self.values[-1]))
        return np.sign(beyond) * np.log1p(np.abs(beyond) * np.ptp(self.scores) / np.ptp(self.values))

    def without(self, value: float) -> "NormalScores":
        """The distribution of a value known not to be `value`; unchanged if there is no other."""
        other = self.values != value
        if not other.any():
            return self
        return NormalScores(self.values[other], self.shares[other] / self.shares[other].sum())
