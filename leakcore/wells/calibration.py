"""From the balanced probability to a tier, and to the share of such wells that really are serious."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

_EDGE = 1e-3
_LEAST_SLOPE = 1e-3

TEST_FIRST, TEST_NEXT, WATCH, LOW = "test first", "test next", "watch", "low"
OUTSIDE_MODEL, NOT_SCORED = "outside model", "not scored"
TIERS = (TEST_FIRST, TEST_NEXT, WATCH, LOW)
ALL_TIERS = (*TIERS, OUTSIDE_MODEL, NOT_SCORED)

TEST_FIRST_ABOVE, TEST_NEXT_ABOVE, LOW_BELOW = 0.8, 0.6, 0.4


@dataclass(frozen=True)
class Calibration:
    """A rising line in log-odds (Platt, 1999), with one slope below a balanced 0.5 and another above."""

    intercept: float
    lower_slope: float
    upper_slope: float
    covariance: tuple[tuple[float, ...], ...] = ((0.0,) * 3,) * 3
    """Of the three figures above."""

    @classmethod
    def fit(cls, balanced: np.ndarray, serious: np.ndarray) -> "Calibration":
        """Fit to out-of-fold predictions. A weak prior keeps the slopes alike where wells are few."""
        from scipy.optimize import minimize

        terms = _terms(balanced)
        prior = np.array([[0, 0, 0], [0, 10.25, -10], [0, -10, 10.25]])

        def loss(line: np.ndarray) -> tuple[float, np.ndarray]:
            odds = terms @ line
            misfit = np.logaddexp(0, odds).sum() - odds[serious].sum() + line @ prior @ line / 2
            return misfit, terms.T @ (expit(odds) - serious) + prior @ line

        bounds = [(None, None), (_LEAST_SLOPE, None), (_LEAST_SLOPE, None)]
        line = minimize(loss, [logit(serious.mean()), 1, 1], jac=True, bounds=bounds).x
        fitted = expit(terms @ line)
        covariance = np.linalg.inv((terms.T * fitted * (1 - fitted)) @ terms + prior)
        return cls(line[0], line[1], line[2], tuple(map(tuple, covariance.tolist())))

    def __call__(self, balanced: np.ndarray) -> np.ndarray:
        """The calibrated probabilities.

        >>> Calibration(np.log(1 / 6.6), 1, 1)(np.array([0.6, 0.8])).round(2).tolist()
        [0.19, 0.38]
        """
        _, lower, upper = _terms(balanced).T
        return expit(self.intercept + self.lower_slope * lower + self.upper_slope * upper)

    def standard_error(self, balanced: np.ndarray) -> np.ndarray:
        """How far the calibrated probabilities may be off, as the line rests on a limited number of wells."""
        terms, calibrated = _terms(balanced), self(balanced)
        variance = np.einsum("wi,ij,wj->w", terms, np.array(self.covariance), terms)
        return calibrated * (1 - calibrated) * np.sqrt(variance)


def _terms(balanced: np.ndarray) -> np.ndarray:
    odds = logit(np.clip(balanced, _EDGE, 1 - _EDGE))
    return np.column_stack([np.ones(len(odds)), np.minimum(odds, 0), np.maximum(odds, 0)])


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
