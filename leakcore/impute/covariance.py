"""The mean and covariance of normal scores with gaps, by expectation-maximization (EM).

The ordering of rows and columns by their gaps, and the Cholesky factor, also serve LU simulation.
"""

import numpy as np
from numba import njit

_PRIOR_ROWS = 2.0
_TOLERANCE = 5e-4
_MAX_ITERATIONS = 200


def estimate_covariance(scores: np.ndarray, variances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The most likely mean and covariance of `scores`, lightly shrunk towards independent `variances`.

    Correlations taken pair by pair, each from its own rows, need not form a positive definite matrix, and
    are biased when gaps depend on other columns. EM (Dempster, Laird and Rubin, 1977) has neither fault, as
    long as whether a value is missing does not depend on that value itself. The shrinkage counts as two
    more rows, which keeps duplicated columns, and tables wider than they are long, invertible.
    """
    gaps = np.isnan(scores)
    used = ~gaps.all(axis=1)
    scores = scores[used][by_pattern(gaps[used])]
    prior = np.diag(variances)
    mean, covariance = np.zeros(len(variances)), prior
    for _ in range(_MAX_ITERATIONS if gaps[used].any() else 1):
        filled, conditional_covariance = _expectation_step(scores - mean, np.linalg.inv(covariance))
        shift = filled.sum(axis=0) / (len(scores) + _PRIOR_ROWS)
        moments = filled.T @ filled + conditional_covariance - len(scores) * np.outer(shift, shift)
        previous, covariance = covariance, (moments + _PRIOR_ROWS * prior) / (len(scores) + _PRIOR_ROWS)
        mean = mean + shift
        if np.abs(covariance - previous).max() < _TOLERANCE:
            break
    return mean, covariance


@njit(nogil=True, cache=True)
def _expectation_step(centred: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fill each gap with its conditional mean, and sum the rows' conditional covariances."""
    width = centred.shape[1]
    order, weighted = np.full(width, -1), np.empty(width)
    factor, inverse = np.empty((width, width)), np.empty((width, width))
    conditional_covariance = np.zeros((width, width))
    last_known = -1
    for row in centred:
        known, changed = arrange(row, order)
        unknown = width - known
        if changed or known != last_known:
            last_known = known
            for i in range(unknown):
                for j in range(unknown):
                    factor[i, j] = precision[order[known + i], order[known + j]]
            _invert(factor, unknown, inverse)
        for i in range(unknown):
            total = 0.0
            for j in range(known):
                total -= precision[order[known + i], order[j]] * row[order[j]]
            weighted[i] = total
        for i in range(unknown):
            total = 0.0
            for j in range(unknown):
                total += inverse[i, j] * weighted[j]
                conditional_covariance[order[known + i], order[known + j]] += inverse[i, j]
            row[order[known + i]] = total
    return centred, conditional_covariance


@njit(nogil=True, cache=True)
def _invert(matrix: np.ndarray, size: int, inverse: np.ndarray) -> None:
    cholesky(matrix, size)
    for column in range(size):
        solution = inverse[column]
        for i in range(size):
            rest = 1.0 if i == column else 0.0
            for k in range(i):
                rest -= matrix[i, k] * solution[k]
            solution[i] = rest / matrix[i, i]
        for i in range(size - 1, -1, -1):
            rest = solution[i]
            for k in range(i + 1, size):
                rest -= matrix[k, i] * solution[k]
            solution[i] = rest / matrix[i, i]


def by_pattern(gaps: np.ndarray) -> np.ndarray:
    """An order of the rows in which those with the same gaps are neighbours."""
    return np.lexsort(np.packbits(gaps, axis=1).T)


@njit(nogil=True, cache=True)
def arrange(row: np.ndarray, order: np.ndarray) -> tuple[int, bool]:
    """Put the row's known columns first in `order`; return their number, and whether `order` changed."""
    known = 0
    for value in row:
        known += not np.isnan(value)
    changed, front, back = False, 0, known
    for column in range(len(row)):
        if np.isnan(row[column]):
            place, back = back, back + 1
        else:
            place, front = front, front + 1
        changed |= order[place] != column
        order[place] = column
    return known, changed


@njit(nogil=True, cache=True)
def cholesky(matrix: np.ndarray, size: int) -> None:
    """Overwrite the lower triangle of the leading block of `matrix` with its Cholesky factor."""
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = np.sqrt(max(rest, 1e-12)) if i == j else rest / matrix[j, j]
