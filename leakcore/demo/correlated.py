"""A synthetic table like the one on which Rezvandehy and Mayer (2023) test their imputer."""

import numpy as np
from scipy import stats

from leakcore.randomness import stream

_CORRELATION = [[1, 0.7, -0.6, 0.5], [0.7, 1, -0.5, 0.6], [-0.6, -0.5, 1, -0.7], [0.5, 0.6, -0.7, 1]]
_MISSING = [0.3, 0.3, 0.175, 0.175]


def correlated_table(rows: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A Gaussian, a lognormal and two triangular columns: whole, and with 32-51% of pairs incomplete.

    Returns
    -------
    truth, gappy : ndarray
        Each is (rows, 4), without units. NaN marks a gap.

    Examples
    --------
    >>> correlated_table(100)[1].shape
    (100, 4)
    """
    random = stream(seed, "correlated table")
    ranks = stats.norm.cdf(random.multivariate_normal(np.zeros(4), _CORRELATION, rows, method="cholesky"))
    shapes = [stats.norm(10, 2), stats.lognorm(0.6), stats.triang(0.2, 0, 10), stats.triang(0.8, 5, 20)]
    truth = np.column_stack([shape.ppf(column) for shape, column in zip(shapes, ranks.T, strict=True)])
    return truth, np.where(random.random(truth.shape) < _MISSING, np.nan, truth)
