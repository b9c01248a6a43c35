"""From the balanced probability to a tier, and to the share of such wells that really are serious."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numba import njit
from scipy.special import expit, logit, softmax

_EDGE = 1e-3
_LEAST_SLOPE = 1e-3
_STEPS = 8000
_ALIKE_SLOPES = np.array([[0, 0, 0], [0, 10.25, -10], [0, -10, 10.25]])
_DRIFT = np.array([[4, 0, 0], [0, 0.02, 0.018], [0, 0.018, 0.02]])
"""The covariance of the change in the line, if the wells of a campaign differ from those of training."""

TEST_FIRST, TEST_NEXT, WATCH, LOW = "test first", "test next", "watch", "low"
OUTSIDE_MODEL, NOT_SCORED = "outside model", "not scored"
TIERS = (TEST_FIRST, TEST_NEXT, WATCH, LOW)
ALL_TIERS = (*TIERS, OUTSIDE_MODEL, NOT_SCORED)

TEST_FIRST_ABOVE, TEST_NEXT_ABOVE, LOW_BELOW = 0.8, 0.6, 0.4


@dataclass(frozen=True)
class Calibration:
    """A rising line in log-odds (Platt, 1999), with one slope below a balanced 0.5 and another above.

    Its methods take balanced probabilities as (wells, realizations), or one for each well. Each realization
    is calibrated, and then they are averaged. The line is curved in probability, so calibrating the mean
    instead would understate the risk of a well whose realizations differ widely.
    """

    intercept: float
    lower_slope: float
    upper_slope: float
    covariance: tuple[tuple[float, ...], ...] = ((0.0,) * 3,) * 3
    """Of the three figures above."""
    of_means: bool = False
    """Whether the line was fitted to wells' mean votes, as in model format 1, and holds only for those."""

    @classmethod
    def fit(
        cls, balanced: np.ndarray, serious: np.ndarray, weights: np.ndarray | float = 1.0
    ) -> "Calibration":
        """Fit to out-of-fold predictions. A weak prior keeps the slopes alike where wells are few."""
        start = np.array([logit(serious.mean()), 1, 1])
        return cls._of(*_posterior(balanced, serious, weights, start, np.zeros(3), _ALIKE_SLOPES)[:2])

    def updated(
        self, balanced: np.ndarray, serious: np.ndarray, weights: np.ndarray | float = 1.0
    ) -> "Calibration":
        """The line after further results, from wells that may have been chosen by their scores.

        Either the line still holds, and the results only sharpen it, or it has drifted. The two start at even
        odds and are weighted by their evidence (Laplace's approximation). So results that agree with the
        forecast change little, and results that contradict it prevail, however many wells came before.
        """
        votes, known = self._votes(balanced), np.array(self.covariance) + 1e-6 * np.eye(3)
        priors = np.linalg.inv([known, known + _DRIFT])
        fits = [_posterior(votes, serious, weights, self._line, self._line, prior) for prior in priors]
        lines, covariances, misfits = map(np.array, zip(*fits, strict=True))
        shares = softmax(np.linalg.slogdet(priors @ covariances)[1] / 2 - misfits)
        line = shares @ lines
        covariance = np.tensordot(shares, covariances, 1) + (shares * (lines - line).T) @ (lines - line)
        return replace(self._of(line, covariance), of_means=self.of_means)

    def __call__(self, balanced: np.ndarray) -> np.ndarray:
        """The calibrated probabilities.

        >>> Calibration(np.log(1 / 6.6), 1, 1)(np.array([0.6, 0.8])).round(2).tolist()
        [0.19, 0.38]
        >>> Calibration(np.log(1 / 6.6), 1, 1)(np.array([[0.6, 0.6], [0.3, 0.9]])).round(2).tolist()
        [0.19, 0.32]
        """
        return self.with_errors(balanced)[:, 0]

    def standard_error(self, balanced: np.ndarray) -> np.ndarray:
        """How far the calibrated probabilities may be off, as the line rests on a limited number of wells."""
        return self.with_errors(balanced)[:, 1]

    def with_errors(self, balanced: np.ndarray) -> np.ndarray:
        """Each well's calibrated probability and its standard error, (wells, 2)."""
        calibrated, gradient = _averages(self._line, self._votes(balanced))
        variance = np.einsum("wi,ij,wj->w", gradient, np.array(self.covariance), gradient)
        return np.column_stack([calibrated, np.sqrt(variance)])

    @classmethod
    def _of(cls, line: np.ndarray, covariance: np.ndarray) -> "Calibration":
        return cls(line[0], line[1], line[2], tuple(map(tuple, covariance.tolist())))

    @property
    def _line(self) -> np.ndarray:
        return np.array([self.intercept, self.lower_slope, self.upper_slope])

    def _votes(self, balanced: np.ndarray) -> np.ndarray:
        return mean_votes(balanced) if self.of_means else balanced


def mean_votes(balanced: np.ndarray) -> np.ndarray:
    """One balanced probability for each well, from its realizations if it has several."""
    return balanced if balanced.ndim == 1 else balanced.mean(axis=1, dtype=float)


def _posterior(
    balanced: np.ndarray,
    serious: np.ndarray,
    weights: np.ndarray | float,
    start: np.ndarray,
    mean: np.ndarray,
    precision: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, float]:
    """The likeliest line under a normal prior, its covariance, and its negative log posterior."""
    from scipy.optimize import minimize

    def averages(line: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chance, gradient = _averages(line, balanced)
        return np.clip(chance, 1e-12, 1 - 1e-12), gradient

    def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
        (chance, gradient), pull = averages(line), precision @ (line - mean)
        misfit = -(weights * np.log(np.where(serious, chance, 1 - chance))).sum() + (line - mean) @ pull / 2
        return misfit, gradient.T @ (weights * (chance - serious) / (chance * (1 - chance))) + pull

    found = minimize(loss, start, jac=True, bounds=[(None, None), (_LEAST_SLOPE, None), (_LEAST_SLOPE, None)])
    chance, gradient = averages(found.x)
    information = (gradient.T * weights / (chance * (1 - chance))) @ gradient
    return found.x, np.linalg.inv(information + precision), found.fun


def _averages(line: np.ndarray, balanced: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each well's mean calibrated probability, and its gradient with respect to the line."""
    odds = logit(np.clip(np.arange(_STEPS + 2) / _STEPS, _EDGE, 1 - _EDGE))
    terms = np.column_stack([np.ones(len(odds)), np.minimum(odds, 0), np.maximum(odds, 0)])
    chance = expit(terms @ line)[:, np.newaxis]
    votes = np.ascontiguousarray(balanced[:, np.newaxis] if balanced.ndim == 1 else balanced, np.float32)
    means = _mean_lookup(votes, np.hstack([chance, chance * (1 - chance) * terms]))
    return means[:, 0], means[:, 1:]


@njit(nogil=True, cache=True)
def _mean_lookup(votes: np.ndarray, table: np.ndarray) -> np.ndarray:
    """For each row of `votes`, the mean of the rows of `table` that they fall between. NaN stays NaN."""
    means = np.zeros((len(votes), 4))
    for well in range(len(votes)):
        for vote in votes[well]:
            place = np.float64(vote) * _STEPS
            step = min(int(place), _STEPS) if place > 0 else 0
            for k in range(4):
                means[well, k] += table[step, k] + (place - step) * (table[step + 1, k] - table[step, k])
    return means / votes.shape[1]


def tiers_of(balanced: np.ndarray, in_domain: np.ndarray | bool = True) -> pd.Categorical:
    """The tier of each well.

    >>> list(tiers_of(np.array([0.81, 0.8, 0.4, 0.39, np.nan])))
    ['test first', 'test next', 'watch', 'low', 'not scored']
    """
    rules = {
        NOT_SCORED: np.isnan(balanced),
        OUTSIDE_MODEL: ~np.broadcast_to(in_domain, balanced.shape),
        TEST_FIRST: balanced > TEST_FIRST_ABOVE,
        TEST_NEXT: balanced > TEST_NEXT_ABOVE,
        WATCH: balanced >= LOW_BELOW,
    }
    codes = np.select(list(rules.values()), [ALL_TIERS.index(tier) for tier in rules], ALL_TIERS.index(LOW))
    return pd.Categorical.from_codes(codes, ALL_TIERS)
