"""The sub-models' ranking, their vote, and the features they use (Wen et al. 2021, Figures 2 and 4).

Each sub-model predicts from two features whether a sample holds 10 mg/L of methane. Where a sample does and
a sub-model says that it should not, that is a vote for "anomalous". The method fails where new gas enters
water that already looks like natural methane water.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.parallel import slices
from leakcore.water.features import Feature, feature_values, features_of, measured, multiplicity
from leakcore.water.nondetects import LimitRange

ALL_PAIRS = 6903
TOPS = (100, 200, 500, 1000)
TOP = TOPS[-1]
F1_WEIGHT = 0.7
WEIGHTS = tuple(step / 10 for step in range(11))
MIN_ANALYTES = 5
_ROWS_PER_STEP = 2048


@dataclass(frozen=True)
class Votes:
    """For each sample and each "top N": the pairs that voted, and those of them that predict low methane."""

    voting: np.ndarray
    low: np.ndarray

    @property
    def share(self) -> np.ndarray:
        """Blank where no pair voted."""
        return self.low / np.where(self.voting > 0, self.voting, np.nan)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """One entry for each distinct pair. `f1` is blank throughout if there were no impacted samples."""

    analytes: tuple[str, ...]
    pairs: np.ndarray
    """Two positions in `features`."""
    coefficients: np.ndarray
    """Intercept and two slopes; the sum is the log-odds of high methane."""
    auc: np.ndarray
    f1: np.ndarray
    limits: LimitRange
    f1_weight: float = F1_WEIGHT

    def __post_init__(self) -> None:
        check_weight(self.f1_weight)

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return features_of(self.analytes)

    @cached_property
    def copies(self) -> np.ndarray:
        """How many of the paper's pairs each one stands for."""
        return multiplicity(self.features, self.pairs)

    @property
    def has_f1(self) -> bool:
        return bool(np.isfinite(self.f1).any())

    @cached_property
    def scores(self) -> np.ndarray:
        """The weighted sum of F1 and AUC. A pair that no impacted sample could test takes the mean F1."""
        if not self.has_f1:
            return self.auc
        f1 = np.where(np.isnan(self.f1), np.nanmean(self.f1), self.f1)
        return self.f1_weight * f1 + (1 - self.f1_weight) * self.auc

    @cached_property
    def ranking(self) -> np.ndarray:
        """Positions of the pairs, best first. AUC breaks ties."""
        return np.lexsort((-self.auc, -self.scores))

    def panel(self, samples: pd.DataFrame) -> np.ndarray:
        """Samples by `analytes`: true where there is a value to use."""
        samples = self.limits.usable(samples)
        return np.column_stack([np.isfinite(measured(samples, name)) for name in self.analytes])

    def scorable(self, panel: np.ndarray) -> np.ndarray:
        """Whether each panel is enough to vote on: five analytes, sodium among them."""
        return (panel.sum(axis=-1) >= MIN_ANALYTES) & panel[..., self.analytes.index("Na")]

    def voters(self, tops: Sequence[int] = (TOP,), panel: np.ndarray | None = None) -> tuple[np.ndarray, ...]:
        """The pairs that vote on one panel (by default a full one), best first, and their votes in each top.

        "Top N" is the best N / 6,903 of the pairs that the panel can compute, mirror images counted.
        """
        ranked = self.ranking
        if panel is not None:
            ranked = ranked[~self._needs[ranked][:, ~panel].any(axis=1)]
        copies = self.copies[ranked]
        top_sizes = -(-np.asarray(tops) * copies.sum() // ALL_PAIRS)
        votes = np.clip(top_sizes - (np.cumsum(copies) - copies)[:, None], 0, copies[:, None])
        in_top = votes.any(axis=1)
        return ranked[in_top], votes[in_top]

    def log_odds(self, values: np.ndarray, which: np.ndarray) -> np.ndarray:
        """Samples by the pairs `which`: the log-odds of high methane, from `feature_values`."""
        (first, second), (intercept, a, b) = self.pairs[which].T, self.coefficients[which].T
        return intercept + a * values[:, first] + b * values[:, second]

    def sides(
        self, values: np.ndarray, widths: np.ndarray, which: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Samples by the pairs `which`: those that expect low methane, and those that abstain.

        A pair abstains if its answer depends on where, within `widths` of their limits, non-detects lie.
        """
        odds = self.log_odds(values, which)
        low, abstaining = odds < 0, np.zeros(odds.shape, bool)
        if (doubtful := widths.any(axis=1)).any():
            slopes, reach = self._slopes[which].T, widths[doubtful]
            least, most = (odds[doubtful] - reach @ part for part in (slopes.clip(min=0), slopes.clip(max=0)))
            abstaining[doubtful] = (least < 0) & (most >= 0)
        return low & ~abstaining, abstaining

    def vote(self, samples: pd.DataFrame, tops: Sequence[int] = (TOP,)) -> Votes:
        """The vote on each sample's chemistry, whatever its methane. No pair votes on too small a panel."""
        voting, low = np.zeros((2, len(samples), len(tops)), int)
        values, panel = feature_values(samples, self.features), self.panel(samples)
        widths = self.limits.widths(samples) * panel
        patterns = pd.Series(panel @ (1 << np.arange(len(self.analytes))))
        for rows in patterns.groupby(patterns).indices.values():
            if not self.scorable(panel[rows[0]]):
                continue
            which, votes = self.voters(tops, panel[rows[0]])
            seats = votes.astype(np.float32)
            for part in (rows[step] for step in slices(len(rows), _ROWS_PER_STEP)):
                predicts_low, abstaining = self.sides(np.asfortranarray(values[part]), widths[part], which)
                low[part] = predicts_low.astype(np.float32) @ seats
                voting[part] = votes.sum(axis=0) - abstaining.astype(np.float32) @ seats
        return Votes(voting, low)

    @cached_property
    def _slopes(self) -> np.ndarray:
        """Pairs by analytes: the change in log-odds for each natural logarithm of the analyte."""
        powers = np.zeros((len(self.features), len(self.analytes)))
        for row, feature in enumerate(self.features):
            for name, power in zip(feature.analytes, (1, -1), strict=False):
                powers[row, self.analytes.index(name)] = power
        return (self.coefficients[:, 1:, None] * powers[self.pairs]).sum(axis=1)

    @cached_property
    def _needs(self) -> np.ndarray:
        uses = np.array([[name in feature.analytes for name in self.analytes] for feature in self.features])
        return uses[self.pairs].any(axis=1)


def check_weight(f1_weight: float) -> None:
    """Refuse a weight that is not a share."""
    if not 0 <= f1_weight <= 1:
        raise LeakcoreError(f"The weight of F1 must be between 0 and 1, not {f1_weight:g}.")


def f1_scores(log_odds: np.ndarray, impacted: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """Each pair's F1 on labelled high-methane samples; blank if it can compute no impacted one.

    Fifteen of sixteen impacted samples found, with no natural ones, is the paper's best F1:

    >>> round(float(f1_scores(np.array([[-1.0]] * 15 + [[1.0]]), np.ones(16, bool))[0]), 4)
    0.9677
    """
    weights = np.ones(len(impacted)) if weights is None else weights
    tp, predicted = (weights * impacted) @ (log_odds < 0), weights @ (log_odds < 0)
    positives = (weights * impacted) @ np.isfinite(log_odds)
    return (2 * tp / np.where(positives > 0, positives + predicted, np.nan)).round(12)


def ranked_pairs(ensemble: Ensemble, *, mirrors: bool = False) -> pd.DataFrame:
    """A table of every sub-model, best first, with its score, F1 and AUC.

    Parameters
    ----------
    ensemble : Ensemble
        A model's `.ensemble`.
    mirrors : bool
        Give a row to each of the paper's pairs. Otherwise a row that stands for four takes up four ranks.

    Examples
    --------
    >>> from leakcore import water
    >>> len(ranked_pairs(water.builtin_model().ensemble, mirrors=True))
    4465
    """
    order, features = ensemble.ranking, ensemble.features
    copies = ensemble.copies[order]
    first, second = ([features[at] for at in side] for side in ensemble.pairs[order].T)
    table = pd.DataFrame(
        {
            "rank": np.cumsum(copies) - copies + 1,
            "first": [feature.name for feature in first],
            "second": [b.mirrors[1] if a == b else b.name for a, b in zip(first, second, strict=True)],
            "score": ensemble.scores[order],
            "f1": ensemble.f1[order],
            "auc": ensemble.auc[order],
        }
    )
    if not mirrors:
        return table.assign(stands_for=copies)
    mirror_names = [
        (one, other)
        for a, b in zip(first, second, strict=True)
        for place, one in enumerate(a.mirrors)
        for other in b.mirrors[place + 1 if a == b else 0 :]
    ]
    table = table.loc[table.index.repeat(copies)].reset_index(drop=True)
    table[["first", "second"]] = mirror_names
    return table.assign(rank=table.index + 1)


def feature_frequency(ensemble: Ensemble) -> pd.DataFrame:
    """A table by feature, mirror images merged: its group, and how many pairs of each "top N" use it.

    >>> from leakcore import water
    >>> feature_frequency(water.builtin_model().ensemble).columns.tolist()
    ['group', 100, 200, 500, 1000]
    """
    which, votes = ensemble.voters(TOPS)
    uses = (ensemble.pairs[which][:, :, None] == np.arange(len(ensemble.features))).any(axis=1)
    counts = pd.DataFrame(uses.T @ votes, [feature.name for feature in ensemble.features], list(TOPS))
    counts.insert(0, "group", [feature.group for feature in ensemble.features])
    return counts.sort_values(list(TOPS[::-1]), ascending=False)


def weight_sensitivity(ensemble: Ensemble) -> pd.DataFrame:
    """A table of features by the weight of F1, 0 to 1: how many of the top 1,000 pairs use each.

    >>> from leakcore import water
    >>> weight_sensitivity(water.builtin_model().ensemble).shape
    (47, 11)
    """
    counts = {weight: feature_frequency(replace(ensemble, f1_weight=weight))[TOPS[-1]] for weight in WEIGHTS}
    return pd.DataFrame(counts).loc[feature_frequency(ensemble).index]


@dataclass(frozen=True)
class PairVote:
    """One sub-model's view of a sample. Its line is where intercept + slopes . features is zero."""

    features: tuple[Feature, Feature]
    intercept: float
    slopes: tuple[float, float]
    votes: int
    """The pair and its mirror images."""
    anomalous: bool
    """It expects low methane in such water."""


def pair_votes(ensemble: Ensemble, sample: pd.DataFrame) -> list[PairVote]:
    """The `PairVote` of each pair that votes on a one-row sample, best first; none if its panel is too small.

    >>> from leakcore import water
    >>> sample = water.read_samples(pd.DataFrame({"CH4": [15], "Na": [10]})).data
    >>> pair_votes(water.builtin_model().ensemble, sample)
    []
    """
    panel = ensemble.panel(sample)[0]
    if not ensemble.scorable(panel):
        return []
    which, votes = ensemble.voters(panel=panel)
    values, widths = feature_values(sample, ensemble.features), ensemble.limits.widths(sample) * panel
    (low,), (abstaining,) = ensemble.sides(values, widths, which)
    return [
        PairVote((ensemble.features[i], ensemble.features[j]), intercept, (a, b), count, anomalous)
        for (i, j), (intercept, a, b), count, anomalous in zip(
            ensemble.pairs[which[~abstaining]].tolist(),
            ensemble.coefficients[which[~abstaining]].tolist(),
            np.ravel(votes)[~abstaining].tolist(),
            low[~abstaining].tolist(),
            strict=True,
        )
    ]


def most_telling(votes: list[PairVote], count: int) -> list[PairVote]:
    """The best pairs that make a plane and share no feature, so that each plot adds something."""
    chosen: list[PairVote] = []
    used: set[Feature] = set()
    for vote in votes:
        if len(chosen) < count and len(set(vote.features) - used) == 2:
            chosen.append(vote)
            used.update(vote.features)
    return chosen
