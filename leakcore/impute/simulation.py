"""Conditional LU simulation (Davis, 1987), reordered for gaps as in Rezvandehy and Mayer (2023).

Its deviates are Sobol points, shifted by a key made from each row, so that a row draws alike in any table.
"""

import numpy as np
import pandas as pd
from numba import njit
from scipy.special import ndtri

from leakcore.errors import LeakcoreError
from leakcore.impute.covariance import arrange, by_pattern, cholesky
from leakcore.impute.normal_scores import CELLS, REACH
from leakcore.randomness import stream

MAX_REALIZATIONS = 10_000
_BITS = 14
_NORMAL = ndtri((np.arange(1 << _BITS) + 0.5) / (1 << _BITS)).astype(np.float32)


def simulate_gaps(
    observations: np.ndarray,
    mean: np.ndarray,
    covariance: np.ndarray,
    noise: np.ndarray,
    keys: np.ndarray,
    points: np.ndarray,
) -> np.ndarray:
    """Draw the NaNs of `observations`, given the rest of their row. Returns cells, (gaps, realizations).

    With a row's known columns first, the covariance factors as L L'. Forward substitution gives the
    deviates w that reproduce the known values, w[i] = (y[i] - sum over k < i of L[i, k] w[k]) / L[i, i];
    the other deviates are drawn, and y = L w fills the gaps. Known values are read with variance `noise`.
    Gaps come out in the order of `np.nonzero(np.isnan(observations))`.
    """
    gaps = np.isnan(observations)
    ends = np.cumsum(gaps.sum(axis=1))
    cells = np.empty((gaps.sum(), points.shape[1]), np.uint16)
    _simulate(observations, by_pattern(gaps), ends, mean, covariance, noise, keys, points, cells)
    return cells


@njit(nogil=True, cache=True)
def _simulate(
    observations: np.ndarray,
    rows: np.ndarray,
    ends: np.ndarray,
    mean: np.ndarray,
    covariance: np.ndarray,
    noise: np.ndarray,
    keys: np.ndarray,
    points: np.ndarray,
    cells: np.ndarray,
) -> None:
    width, realizations = observations.shape[1], points.shape[1]
    order, lower, fixed = np.full(width, -1), np.empty((width, width)), np.empty(width)
    drawn, total = np.empty((width, realizations), np.float32), np.empty(realizations, np.float32)
    last_known = -1
    for row in rows:
        known, changed = arrange(observations[row], order)
        if known == width:
            last_known = known
            continue
        if changed or known != last_known:
            last_known = known
            for i in range(width):
                for j in range(i + 1):
                    lower[i, j] = covariance[order[i], order[j]]
                lower[i, i] += noise[order[i]] if i < known else 0.0
            cholesky(lower, width)
        for i in range(width):
            explained = mean[order[i]]
            for k in range(min(i, known)):
                explained += lower[i, k] * fixed[k]
            if i < known:
                fixed[i] = (observations[row, order[i]] - explained) / lower[i, i]
                continue
            normal_deviates(points, keys[row], i - known, drawn[i])
            total[:] = explained + REACH
            for k in range(known, i + 1):
                weight = np.float32(lower[i, k])
                for r in range(realizations):
                    total[r] += weight * drawn[k, r]
            out = cells[ends[row] - width + i]
            for r in range(realizations):
                out[r] = min(max(np.int32(total[r] * np.float32(CELLS / (2 * REACH))), 0), CELLS - 1)


def check_realizations(realizations: int) -> int:
    """Refuse a number of realizations past the limit."""
    if not 1 <= realizations <= MAX_REALIZATIONS:
        raise LeakcoreError(f"Realizations must be from 1 to {MAX_REALIZATIONS:,}, not {realizations:,}.")
    return int(realizations)


def sobol_points(gaps: int, realizations: int, seed: int) -> np.ndarray:
    """Evenly spread points, (gaps, realizations). A longer sequence starts with the shorter one."""
    from scipy.stats import qmc

    sequence = qmc.Sobol(gaps, rng=stream(seed, "realizations"))
    points = sequence.random_base2((check_realizations(realizations) - 1).bit_length())[:realizations]
    return np.ascontiguousarray(points.T * (1 << _BITS), dtype=np.uint16)


@njit(nogil=True, cache=True)
def _mix(key: np.uint64) -> np.uint64:
    """The SplitMix64 finalizer: every bit in changes about half the bits out."""
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@njit(nogil=True, cache=True)
def row_keys(table: np.ndarray) -> np.ndarray:
    """A key for each row of whole numbers that depends on that row alone."""
    keys = np.empty(len(table), np.uint64)
    for row in range(len(table)):
        key = np.uint64(0)
        for value in table[row]:
            key = _mix(key + np.uint64(value) + np.uint64(0x9E3779B97F4A7C15))
        keys[row] = key
    return keys


def value_keys(table: np.ndarray) -> np.ndarray:
    """A key for each row from its values, whatever the order of rows. Repeats of a row get their own."""
    keys = row_keys(np.nan_to_num(table + 0.0, nan=np.inf).view(np.uint64))
    repeats = pd.Series(keys).groupby(keys).cumcount().to_numpy(np.uint64)
    return row_keys(np.column_stack([keys, repeats]))


@njit(nogil=True, cache=True)
def normal_deviates(points: np.ndarray, key: np.uint64, gap: int, out: np.ndarray) -> None:
    """Standard normal draws for one gap of the row with `key`.

    Flipping the same bits of every point keeps the points evenly spread, and makes rows independent.
    """
    shift = _mix(key + np.uint64(gap + 1) * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - _BITS)
    for realization in range(len(out)):
        out[realization] = _NORMAL[points[gap, realization] ^ shift]
