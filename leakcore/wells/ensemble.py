"""The soft vote of linear and tree models, held as plain arrays, and the compiled loop that casts it.

Realizations differ only in the well's gaps. So a walk carries a mask with a bit for each realization, and
forks only where a split on a gap divides them. `below[offsets[feature] + cut]` is the mask of realizations at
or below that cut; a known feature points into a fixed step from no bits to all. Which way a split goes cannot
be predicted, so the walk has no branches: each node writes both children to a queue, and keeps those reached.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit, types
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from leakcore.wells.preprocessing import CENTRE, LEVELS, PER_DEVIATION, Realizations

NODE = np.dtype(
    [("left", "<u4"), ("value", "<f4"), ("step", "<f4"), ("feature", "u1"), ("via", "u1"), ("cut", "<u2")]
)
"""The right child follows `left`, which is 0 in a leaf. `value` is the mean of the leaves below, less the
tree's mean. The parent's split on feature `via` moved that mean by `step`."""

_STORED_ARRAYS: dict[str, DTypeLike] = {
    "logits": bool,
    "bases": float,
    "slopes": float,
    "firsts": np.int64,
    "roots": np.int64,
    "nodes": NODE,
}
"""The stored name and type of each field of `Vote`, in order."""

_BLOCK = 128
_STEP_ROWS = 2 * LEVELS
_BITS = np.uint32(1) << np.arange(32, dtype=np.uint32)
_ONE, _ZERO = np.uint64(1), np.uint64(0)


@dataclass(frozen=True)
class Tree:
    """A fitted tree. Parents come before children; a leaf's (left, right) `branches` are negative."""

    branches: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    values: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True)
class Voter:
    """One fitted classifier: a linear term plus a sum of trees, then the logistic function if `logit`."""

    logit: bool
    intercept: float
    slopes: np.ndarray
    trees: tuple[Tree, ...]


@dataclass(frozen=True)
class Votes:
    """`probabilities` is (wells, realizations). `contributions` is (wells, features + 1).

    A well's contributions add up to its mean probability less the vote's `base`. The last is what the spread
    of its realizations adds, which no one feature accounts for.
    """

    probabilities: np.ndarray
    contributions: np.ndarray


@dataclass(frozen=True)
class Vote:
    """Voters with equal weights. The trees of voter v start at the nodes `roots[firsts[v]:firsts[v + 1]]`."""

    logits: np.ndarray
    bases: np.ndarray
    """Each voter's sum for an average well: its intercept and the mean of each of its trees."""
    slopes: np.ndarray
    firsts: np.ndarray
    roots: np.ndarray
    nodes: np.ndarray

    @classmethod
    def of(cls, voters: Sequence[Voter]) -> "Vote":
        """Pack fitted classifiers for scoring."""
        packed, roots, bases, size = [np.empty(0, NODE)], [], [], 0
        for voter in voters:
            bases.append(voter.intercept)
            for tree in voter.trees:
                cuts = np.clip(np.floor(tree.thresholds * PER_DEVIATION + CENTRE), 0, LEVELS - 1)
                nodes = np.zeros(len(cuts), NODE)
                bases[-1] += _pack(tree.branches, tree.features, cuts, tree.values, tree.weights, size, nodes)
                packed.append(nodes)
                roots.append(size)
                size += len(nodes)
        return cls(
            np.array([voter.logit for voter in voters]),
            np.array(bases),
            np.array([voter.slopes for voter in voters]),
            np.cumsum([0, *(len(voter.trees) for voter in voters)], dtype=np.int64),
            np.array(roots, np.int64),
            np.concatenate(packed),
        )

    @property
    def base(self) -> float:
        """The probability before anything is known of a well."""
        return float(np.where(self.logits, 1 / (1 + np.exp(-self.bases)), self.bases).mean())

    def reliance(self) -> np.ndarray:
        """Roughly how much the vote leans on each feature: its share of the slopes and of the steps."""
        steps = np.bincount(self.nodes["via"], self.nodes["step"] ** 2, self.slopes.shape[1])
        parts = np.array([(self.slopes**2).sum(axis=0), steps])
        return (parts / np.maximum(parts.sum(axis=1, keepdims=True), 1e-12)).sum(axis=0)

    def cast(self, wells: Realizations) -> Votes:
        """Score every realization of every well."""
        probabilities = np.zeros((len(wells.levels), wells.drawn.shape[1]), np.float32)
        contributions = np.zeros((len(wells.levels), self.slopes.shape[1] + 1))
        excess = np.zeros(wells.levels.shape, np.float32) if wells.excess is None else wells.excess
        rows = [np.ascontiguousarray(part) for part in (wells.levels, wells.gaps, wells.drawn, excess)]
        cast_votes(*[*rows, *self.to_arrays().values(), probabilities, contributions])
        return Votes(probabilities, contributions)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The arrays that a model file stores."""
        return dict(zip(_STORED_ARRAYS, vars(self).values(), strict=True))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], width: int) -> "Vote":
        """The inverse of `to_arrays`. The kernel checks no bounds, so unsound trees raise ValueError."""
        vote = cls(*(np.ascontiguousarray(arrays[name], kind) for name, kind in _STORED_ARRAYS.items()))
        voters, nodes = len(vote.logits), vote.nodes
        parents = np.flatnonzero(nodes["left"])
        lefts = nodes["left"][parents].astype(np.int64)
        reached = np.sort(np.concatenate([vote.roots, lefts, lefts + 1]))
        shapes = [array.shape for array in (vote.logits, vote.bases, vote.slopes, vote.firsts)]
        if not (
            voters > 0
            and shapes == [(voters,), (voters,), (voters, width), (voters + 1,)]
            and np.all(np.diff(vote.firsts, prepend=0, append=len(vote.roots)) >= 0)
            and np.array_equal(reached, np.arange(len(nodes)))
            and np.all(lefts > parents)
            and np.all(np.maximum(nodes["feature"], nodes["via"]) < width)
            and all(np.isfinite(x).all() for x in (vote.bases, vote.slopes, nodes["value"], nodes["step"]))
        ):
            raise ValueError("the vote's arrays do not fit together")
        return vote


@njit(nogil=True, cache=True)
def _pack(
    branches: np.ndarray,
    features: np.ndarray,
    cuts: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    start: int,
    nodes: np.ndarray,
) -> float:
    """Fill `nodes` breadth first, so that siblings are neighbours, and return the tree's mean."""
    means = values.copy()
    for node in range(len(means) - 1, -1, -1):
        left, right = branches[node]
        if left >= 0:
            means[node] = (means[left] * weights[left] + means[right] * weights[right]) / weights[node]
    source, filled = np.zeros(len(means), np.int64), 1
    for place in range(len(means)):
        node = source[place]
        nodes[place].value = means[node] - means[0]
        if branches[node, 0] >= 0:
            nodes[place].feature, nodes[place].cut = features[node], cuts[node]
            nodes[place].left = start + filled
            for child in branches[node]:
                source[filled] = child
                nodes[filled].via, nodes[filled].step = features[node], means[child] - means[node]
                filled += 1
    return means[0]


def _population_count(_context: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


_count_bits: Any = intrinsic(_population_count)


@njit(nogil=True, cache=True, error_model="numpy")
def cast_votes(
    levels: np.ndarray,
    gaps: np.ndarray,
    drawn: np.ndarray,
    excess: np.ndarray,
    logits: np.ndarray,
    bases: np.ndarray,
    slopes: np.ndarray,
    firsts: np.ndarray,
    roots: np.ndarray,
    nodes: np.ndarray,
    probabilities: np.ndarray,
    contributions: np.ndarray,
) -> None:
    """Add the mean vote to `probabilities`, and its additive attributions to `contributions`."""
    (voters, width), realizations = slopes.shape, drawn.shape[1]
    below = np.zeros((_STEP_ROWS + width * LEVELS, 2), np.uint64)
    below[LEVELS:_STEP_ROWS] = ~_ZERO
    offsets, sums = np.empty(width, np.uint64), np.empty(_BLOCK, np.float32)
    room = len(nodes) + 2
    queue, masks = np.empty(room, np.uint32), np.empty((room, 2), np.uint64)
    leaves = np.empty(room, np.uint32)
    moves, inputs = np.empty((voters, width)), np.empty((width, realizations), np.float32)
    means, totals = np.empty(width), np.empty(realizations, np.float32)
    margins = np.empty((voters, realizations), np.float32)
    first_gap = 0
    for well in range(len(levels)):
        missing = np.flatnonzero(gaps[well])
        own = drawn[first_gap : first_gap + len(missing)]
        first_gap += len(missing)
        distinct = realizations if len(missing) else 1
        for feature in range(width):
            offsets[feature] = LEVELS - np.int64(levels[well, feature])
            means[feature] = (levels[well, feature] - CENTRE) / PER_DEVIATION + excess[well, feature]
        for gap, lost in enumerate(missing):
            offsets[lost] = _STEP_ROWS + gap * LEVELS
            means[lost] = (own[gap].sum() / distinct - CENTRE) / PER_DEVIATION
            for r in range(distinct):
                inputs[gap, r] = (own[gap, r] - CENTRE) / PER_DEVIATION - means[lost]
        moves[:] = 0
        margins[:] = 0
        for start in range(0, distinct if len(roots) else 0, _BLOCK):
            count = min(_BLOCK, distinct - start)
            _index_draws(own, start, count, below)
            for voter in range(voters):
                trees = roots[firsts[voter] : firsts[voter + 1]]
                if len(trees):
                    reached = _walk(trees, nodes, below, offsets, count, queue, masks, leaves, moves[voter])
                    _add_leaves(nodes, queue, masks, leaves[:reached], sums)
                    for r in range(count):
                        margins[voter, start + r] = sums[r]
        totals[:] = 0
        for voter in range(voters):
            linear, moved, margin = 0.0, 0.0, margins[voter, :distinct]
            for feature in range(width):
                linear += slopes[voter, feature] * means[feature]
                moves[voter, feature] = (
                    moves[voter, feature] / distinct + slopes[voter, feature] * means[feature]
                )
                moved += moves[voter, feature]
            for gap, lost in enumerate(missing):
                slope = np.float32(slopes[voter, lost])
                for r in range(distinct if slope else 0):
                    margin[r] += slope * inputs[gap, r]
            _finish(logits[voter], bases[voter] + linear, margin, totals)
            scale = _secant(bases[voter], moved) if logits[voter] else 1.0
            for feature in range(width):
                contributions[well, feature] += scale * moves[voter, feature] / voters
            base = _logistic(bases[voter]) if logits[voter] else bases[voter]
            contributions[well, width] -= (base + scale * moved) / voters
        for r in range(realizations):
            probability = min(max(totals[r if distinct > 1 else 0] / voters, 0.0), 1.0)
            probabilities[well, r] = probability
            contributions[well, width] += probability / realizations


@njit(nogil=True, cache=True)
def _index_draws(drawn: np.ndarray, start: int, count: int, below: np.ndarray) -> None:
    """For each gap and level, the mask of this block's realizations at or below that level."""
    for gap in range(len(drawn)):
        table = below[_STEP_ROWS + gap * LEVELS : _STEP_ROWS + (gap + 1) * LEVELS]
        table[:] = 0
        for r in range(count):
            table[drawn[gap, start + r], r >> 6] |= _ONE << np.uint64(r & 63)
        low, high = _ZERO, _ZERO
        for level in range(LEVELS):
            low, high = low | table[level, 0], high | table[level, 1]
            table[level, 0], table[level, 1] = low, high


@njit(nogil=True, cache=True)
def _walk(
    roots: np.ndarray,
    nodes: np.ndarray,
    below: np.ndarray,
    offsets: np.ndarray,
    count: int,
    queue: np.ndarray,
    masks: np.ndarray,
    leaves: np.ndarray,
    moves: np.ndarray,
) -> np.int64:
    """Queue every node that a realization reaches, crediting each step to its feature. Returns the leaves."""
    for place in range(len(roots)):
        queue[place] = roots[place]
        masks[place, 0] = ~_ZERO >> np.uint64(64 - min(count, 64))
        masks[place, 1] = ~_ZERO >> np.uint64(_BLOCK - count) if count > 64 else _ZERO
    head, tail, reached = _ZERO, np.uint64(len(roots)), _ZERO
    while head < tail:
        node, low, high = nodes[queue[head]], masks[head, 0], masks[head, 1]
        left, row = node.left, offsets[node.feature] + np.uint64(node.cut & 255)
        moves[node.via] += node.step * np.float32(_count_bits(low) + _count_bits(high))
        low_left, high_left = low & below[row, 0], high & below[row, 1]
        low_right, high_right = low ^ low_left, high ^ high_left
        inner = np.uint64(left != 0)
        leaves[reached] = head
        reached += _ONE - inner
        head += _ONE
        queue[tail], masks[tail, 0], masks[tail, 1] = left, low_left, high_left
        tail += inner & np.uint64((low_left | high_left) != 0)
        queue[tail], masks[tail, 0], masks[tail, 1] = left + 1, low_right, high_right
        tail += inner & np.uint64((low_right | high_right) != 0)
    return np.int64(reached)


@njit(nogil=True, cache=True)
def _add_leaves(
    nodes: np.ndarray, queue: np.ndarray, masks: np.ndarray, leaves: np.ndarray, sums: np.ndarray
) -> None:
    """Give each realization the sum of the leaves that it reached."""
    sums[:] = 0
    for place in leaves:
        value = nodes[queue[place]].value
        for quarter in range(4):
            word = np.uint32(masks[place, quarter >> 1] >> np.uint64(32 * (quarter & 1)))
            for bit in range(32):
                sums[32 * quarter + bit] += value if np.uint32(word & _BITS[bit]) else np.float32(0)


@njit(nogil=True, cache=True, error_model="numpy")
def _finish(logit: bool, shift: float, margins: np.ndarray, totals: np.ndarray) -> None:
    offset = np.float32(shift)
    if logit:
        for r in range(len(margins)):
            totals[r] += np.float32(1) / (np.float32(1) + np.exp(-(margins[r] + offset)))
    else:
        for r in range(len(margins)):
            totals[r] += margins[r] + offset


@njit(nogil=True, cache=True, error_model="numpy")
def _logistic(margin: float) -> float:
    return 1 / (1 + np.exp(-margin))


@njit(nogil=True, cache=True, error_model="numpy")
def _secant(start: float, move: float) -> float:
    """The mean slope of the logistic function over a move: it turns shares of log-odds into probability."""
    move = move if abs(move) > 1e-6 else 1e-6
    return (_logistic(start + move) - _logistic(start)) / move
