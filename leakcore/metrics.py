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


def placements(serious: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each serious well, the share of others that it beats; for each other, the share that beat it."""
    ranks = _ranks(scores)
    beaten = (ranks[serious] - _ranks(scores[serious])) / (~serious).sum()
    return beaten, 1 - (ranks[~serious] - _ranks(scores[~serious])) / serious.sum()


def auc(serious: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a serious well scores above one that is not; ties count half.

    >>> auc(np.array([True, False, True, False]), np.array([0.9, 0.8, 0.7, 0.1]))
    0.75
    """
    return float(placements(serious, scores)[0].mean())


def auc_estimate(serious: np.ndarray, scores: np.ndarray) -> Estimate:
    """The AUC with the interval of DeLong, DeLong and Clarke-Pearson (1988)."""
    sides = placements(serious, scores)
    value, half = sides[0].mean(), 1.96 * np.sqrt(sum(side.var(ddof=1) / len(side) for side in sides))
    return Estimate(float(value), float(max(value - half, 0)), float(min(value + half, 1)))


def _ranks(scores: np.ndarray) -> np.ndarray:
    return pd.Series(scores).rank().to_numpy()
