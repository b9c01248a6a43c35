"""Thousands of two-feature logistic regressions, each cross-validated, in compiled code.

Each fit minimises  |w|^2 / 2 + sum_i c_i logloss(y_i, b + w . x_i),  where c_i is the row's weight, scaled so
that both classes count equally. That is scikit-learn's `LogisticRegression(C=1, class_weight="balanced")`
with a `sample_weight`. The penalty keeps the answer finite when a pair separates the classes perfectly.

Rows are ordered by fold, and within a fold low methane before high, so a "run" of rows shares one fold and
one class, and the inner loop is arithmetic that the compiler can vectorise.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit

from leakcore.parallel import map_in_threads, slices
from leakcore.progress import Progress, silent

# Newton's method squares its error, so a last step this small leaves an error near 1e-8.
_LAST_STEP = 1e-4
_MAX_PASSES = 200
_PAIRS_PER_TASK = 48
_BINS_PER_HIGH_ROW = 16


@dataclass(frozen=True)
class PairFits:
    """Coefficients are (intercept, first feature, second feature); blank where a class had no rows."""

    coefficients: np.ndarray
    """On all rows, by pair."""
    auc: np.ndarray
    """The mean over the held-out folds that hold both classes."""
    counts: np.ndarray
    """Rows with both features, by pair: low methane, high methane."""


def fit_pairs(
    values: np.ndarray,
    pairs: np.ndarray,
    high: np.ndarray,
    fold: np.ndarray,
    progress: Progress = silent,
    weights: np.ndarray | None = None,
) -> PairFits:
    """Predict `high` from each pair of columns of `values`, on the rows that have both.

    A pair that names one column twice is a fit on that column alone.
    """
    folds = int(fold.max()) + 1
    run = 2 * fold + high
    order = np.argsort(run, kind="stable")
    edges = np.searchsorted(run[order], np.arange(2 * folds + 1))
    centre = np.nansum(values, axis=0) / np.maximum(np.isfinite(values).sum(axis=0), 1)
    columns = np.ascontiguousarray((values[order] - centre).T)
    ordered = np.ones(len(order)) if weights is None else np.asarray(weights, float)[order]
    pairs = np.ascontiguousarray(pairs, np.int64)
    fitted = np.full((len(pairs), 3), np.nan)
    auc, counts = np.full(len(pairs), np.nan), np.zeros((len(pairs), 2), np.int64)

    def fit(part: slice) -> None:
        _fit_all(columns, ordered, edges, pairs[part], fitted[part], auc[part], counts[part])

    map_in_threads(fit, slices(len(pairs), _PAIRS_PER_TASK), progress, "Fitting the pairs")
    fitted[:, 0] -= (fitted[:, 1:] * centre[pairs]).sum(axis=1)
    return PairFits(fitted, auc, counts)


def weighted_auc(high: np.ndarray, score: np.ndarray, weights: np.ndarray) -> float:
    """The AUC of `score`, with each row counting by its weight. Both classes must be present."""
    order = np.argsort(high, kind="stable")
    x = np.asarray(score, float)[order]
    return float(_auc(x, x, np.asarray(weights, float)[order], int((~high).sum()), 1.0, 0.0))


@njit(nogil=True, cache=True, error_model="numpy")
def _fit_all(
    columns: np.ndarray,
    weights: np.ndarray,
    all_edges: np.ndarray,
    pairs: np.ndarray,
    fitted: np.ndarray,
    auc: np.ndarray,
    counts: np.ndarray,
) -> None:
    folds = len(all_edges) // 2
    x, y, w = np.empty(len(weights)), np.empty(len(weights)), np.empty(len(weights))
    edges, mass = np.zeros_like(all_edges), np.empty(2 * folds)
    sums, whole_sums = np.empty((2 * folds, 9)), np.empty((2 * folds, 9))
    for pair in range(len(pairs)):
        first, second = pairs[pair]
        use_second = 1.0 if first != second else 0.0
        _gather(columns[first], columns[second], use_second, weights, all_edges, x, y, w, edges, mass)
        for run in range(2 * folds):
            counts[pair, run % 2] += edges[run + 1] - edges[run]
        if counts[pair, 0] == 0 or counts[pair, 1] == 0:
            continue
        low, high = mass[0::2].sum(), mass[1::2].sum()
        start = np.zeros(3)
        _measure(x, y, w, edges, -1, start, whole_sums)
        fitted[pair] = _newton(x, y, w, edges, -1, low, high, start, whole_sums)
        total, judged = 0.0, 0
        for fold in range(folds):
            begin, middle, end = edges[2 * fold : 2 * fold + 3]
            if not (0 < middle - begin < counts[pair, 0] and 0 < end - middle < counts[pair, 1]):
                continue
            fold_low, fold_high = low - mass[2 * fold], high - mass[2 * fold + 1]
            # The whole fit's last pass is also this fold's first.
            for run in range(2 * folds):
                for term in range(9):
                    sums[run, term] = whole_sums[run, term]
            beta = _newton(x, y, w, edges, fold, fold_low, fold_high, start.copy(), sums)
            total += _auc(x[begin:end], y[begin:end], w[begin:end], middle - begin, beta[1], beta[2])
            judged += 1
        if judged:
            auc[pair] = total / judged


@njit(nogil=True, cache=True)
def _gather(
    first: np.ndarray,
    second: np.ndarray,
    use_second: float,
    weights: np.ndarray,
    all_edges: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    edges: np.ndarray,
    mass: np.ndarray,
) -> None:
    """Copy the rows that have both features to `x`, `y` and `w`, and note each run's end and weight."""
    kept = np.uint64(0)
    for run in range(len(edges) - 1):
        a, b = first[all_edges[run] : all_edges[run + 1]], second[all_edges[run] : all_edges[run + 1]]
        c = weights[all_edges[run] : all_edges[run + 1]]
        for row in range(len(a)):
            x[kept], y[kept], w[kept] = a[row], use_second * b[row], c[row]
            kept += np.uint64(not np.isnan(a[row] + b[row]))
        edges[run + 1] = kept
        mass[run] = _total(w[edges[run] : edges[run + 1]])


@njit(nogil=True, cache=True, fastmath=True)
def _total(values: np.ndarray) -> float:
    """A sum that may be reordered, and so vectorised."""
    total = 0.0
    for row in range(len(values)):
        total += values[row]
    return total


@njit(nogil=True, cache=True, error_model="numpy")
def _newton(
    x: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    edges: np.ndarray,
    held_out: int,
    low: float,
    high: float,
    beta: np.ndarray,
    sums: np.ndarray,
) -> np.ndarray:
    """The coefficients, from a start `beta` at which `sums` were measured. Both are left at the last pass."""
    step, descent = np.zeros(3), np.inf
    terms = np.empty(9)
    for _ in range(_MAX_PASSES):
        terms[:] = 0.0
        for run in range(len(sums)):
            if run // 2 != held_out:
                weight = (low + high) / (2 * (high if run % 2 else low))
                for term in range(9):
                    terms[term] += weight * sums[run, term]
        g0, g1, g2 = terms[0], terms[1] + beta[1], terms[2] + beta[2]
        if g0 * step[0] + g1 * step[1] + g2 * step[2] > 0.25 * descent:
            # The loss is climbing steeply where the step landed: go half as far.
            descent /= 2
            for term in range(3):
                step[term] /= 2
                beta[term] -= step[term]
        else:
            # Eliminate the intercept, then solve the two-by-two system.
            h00, h01, h02 = terms[3] + 1e-12, terms[4], terms[5]
            a, b, c = terms[6] + 1 - h01**2 / h00, terms[7] - h01 * h02 / h00, terms[8] + 1 - h02**2 / h00
            r1, r2 = g1 - g0 * h01 / h00, g2 - g0 * h02 / h00
            step[1], step[2] = (b * r2 - c * r1) / (a * c - b * b), (b * r1 - a * r2) / (a * c - b * b)
            step[0] = -(g0 + h01 * step[1] + h02 * step[2]) / h00
            if max(abs(step[0]), abs(step[1]), abs(step[2])) < _LAST_STEP:
                return beta + step
            descent = -(g0 * step[0] + g1 * step[1] + g2 * step[2])
            for term in range(3):
                beta[term] += step[term]
        _measure(x, y, w, edges, held_out, beta, sums)
    return beta.copy()


@njit(nogil=True, cache=True, error_model="numpy", fastmath=True)
def _measure(
    x: np.ndarray,
    y: np.ndarray,
    w: np.ndarray,
    edges: np.ndarray,
    held_out: int,
    beta: np.ndarray,
    sums: np.ndarray,
) -> None:
    """One pass over the rows: each run's three gradient and six curvature terms, before balancing."""
    b0, b1, b2 = beta[0], beta[1], beta[2]
    for run in range(len(sums)):
        if run // 2 == held_out:
            continue
        xs, ys, truth = x[edges[run] : edges[run + 1]], y[edges[run] : edges[run + 1]], float(run % 2)
        ws = w[edges[run] : edges[run + 1]]
        g0 = g1 = g2 = h00 = h01 = h02 = h11 = h12 = h22 = 0.0
        for row in range(len(xs)):
            u, v = xs[row], ys[row]
            # exp(-z) as exp(-z / 64) ** 64 by Taylor series, since a call to exp would not vectorise.
            t = min(max(b0 + b1 * u + b2 * v, -32.0), 32.0) * (-1 / 64)
            e = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * (1 / 720))))))
            for _ in range(6):
                e *= e
            p = 1 / (1 + e)
            error, curve = ws[row] * (p - truth), ws[row] * (p - p * p)
            g0, g1, g2 = g0 + error, g1 + error * u, g2 + error * v
            cu, cv = curve * u, curve * v
            h00, h01, h02 = h00 + curve, h01 + cu, h02 + cv
            h11, h12, h22 = h11 + cu * u, h12 + cu * v, h22 + cv * v
        for term, value in enumerate((g0, g1, g2, h00, h01, h02, h11, h12, h22)):
            sums[run, term] = value


@njit(nogil=True, cache=True, error_model="numpy")
def _auc(x: np.ndarray, y: np.ndarray, w: np.ndarray, low: int, b1: float, b2: float) -> float:
    """The chance that a high row outscores one of the first `low` rows; a tie counts half.

    Scores are dropped into many more bins than there are high rows, so that most low rows are placed by one
    look-up. Only those that share a bin with a high row need a search.
    """
    score = np.empty(len(x))
    for row in range(len(x)):
        score[row] = b1 * x[row] + b2 * y[row]
    order = low + np.argsort(score[low:])
    high, below = score[order], np.zeros(len(order) + 1)
    below[1:] = np.cumsum(w[order])
    bins = _BINS_PER_HIGH_ROW * len(high)
    least, scale = high[0], (bins - 3) / (high[-1] - high[0] + 1e-9)
    bin_of = np.empty(len(x), np.uint32)
    for row in range(len(x)):
        bin_of[row] = np.int32(min(max((score[row] - least) * scale + 1.5, 0.0), bins - 1.0))
    highs_before = np.zeros(bins + 1, np.uint32)
    for row in range(low, len(x)):
        highs_before[bin_of[row] + 1] += 1
    running = np.uint32(0)
    for number in range(bins + 1):
        running += highs_before[number]
        highs_before[number] = running

    close, count, losses = np.empty(low + 1, np.uint32), np.uint64(0), 0.0
    for row in range(low):
        start, stop = highs_before[bin_of[row]], highs_before[bin_of[row] + np.uint32(1)]
        losses += w[row] * below[start]
        close[count] = row
        count += np.uint64(stop > start)
    for row in close[:count]:
        start, stop, value = highs_before[bin_of[row]], highs_before[bin_of[row] + np.uint32(1)], score[row]
        if stop - start == 1:
            left, right = int(high[start] < value), int(high[start] <= value)
        else:
            rivals = high[start:stop]
            left, right = np.searchsorted(rivals, value, "left"), np.searchsorted(rivals, value, "right")
        losses += w[row] * ((below[start + left] + below[start + right]) / 2 - below[start])
    return 1 - losses / (_total(w[:low]) * below[-1])
