"""How well a score separates two classes, and confidence intervals for rates."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def wilson(hits: ArrayLike, trials: ArrayLike, level: float = 0.95) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's score interval for `hits` out of `trials`; blank where there were no trials.

    >>> [round(float(end), 3) for end in wilson(5, 10)]
    [0.237, 0.763]
    """
    z = NormalDist().inv_cdf(0.5 + level / 2)
    k, n = np.asarray(hits, float), np.asarray(trials, float)
    n = np.where(n > 0, n, np.nan)
    centre = (k + z * z / 2) / (n + z * z)
    half = z * np.sqrt(k * (n - k) / n + z * z / 4) / (n + z * z)
    return np.where(k == 0, 0 * n, centre - half), np.where(k == n, 1.0, centre + half)


def percent(share: float) -> str:
    """A rate in percent, with decimals only where it would otherwise read as next to nothing.

    >>> percent(0.164), percent(0.016), percent(0.00082), percent(0)
    ('16%', '1.6%', '0.082%', '0%')
    """
    return f"{share:.0%}" if share >= 0.095 else f"{100 * share:.2g}%"


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def signed(difference: Estimate) -> str:
    """A difference with its interval.

    >>> signed(Estimate(0.012, -0.02, 0.044))
    '+0.012 (-0.020 to +0.044)'
    """
    return f"{difference.value:+.3f} ({difference.low:+.3f} to {difference.high:+.3f})"


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a positive row scores above a negative one; ties count half.

    >>> auc(np.array([True, False, True, False]), np.array([0.9, 0.8, 0.7, 0.1]))
    0.75
    """
    return float(placements(labels, scores)[labels].mean())


def placements(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For a positive row, the share of negatives that it beats; for a negative, the share that beat it."""
    ranks, placed = _ranks(scores), np.empty(len(scores))
    placed[labels] = (ranks[labels] - _ranks(scores[labels])) / (~labels).sum()
    placed[~labels] = 1 - (ranks[~labels] - _ranks(scores[~labels])) / labels.sum()
    return placed


def clustered_auc(
    labels: np.ndarray, placed: np.ndarray, groups: np.ndarray, comparisons: int = 1
) -> Estimate:
    """The AUC from `placements`, or from a difference of them, with each group as one observation.

    The interval is that of DeLong, DeLong and Clarke-Pearson (1988) where every group is one row.
    """
    value, count = float(placed[labels].mean()), labels.sum()
    sizes = np.where(labels, count, len(labels) - count)
    influence = (placed - value) / np.sqrt(sizes * np.maximum(sizes - 1, 1))
    errors = NormalDist().inv_cdf(1 - 0.025 / comparisons)
    half = errors * float(np.linalg.norm(np.bincount(groups, influence)))
    return Estimate(value, value - half, value + half)


def _ranks(scores: np.ndarray) -> np.ndarray:
    return pd.Series(scores).rank().to_numpy()
