"""How well held-out predictions rank wells, with intervals in which the rows of one well count once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leakcore.metrics import Estimate, clustered_auc, placements
from leakcore.wells.splits import TrainingSet

Runs = Sequence[np.ndarray]
"""Scores of the same wells, once for each repeat of an experiment."""


def mean_auc(wells: TrainingSet, runs: Runs) -> Estimate:
    """The mean AUC of the runs, with a 95% interval."""
    estimate = clustered_auc(wells.serious, _placements(wells, runs), wells.groups)
    return Estimate(estimate.value, max(estimate.low, 0.0), min(estimate.high, 1.0))


def auc_gain(wells: TrainingSet, runs: Runs, baseline: Runs, comparisons: int = 1) -> Estimate:
    """The AUC of `runs` less the baseline's on the same wells.

    The best of many looks better than it is. So the interval of one among several `comparisons` is widened
    (Bonferroni) until all of them hold together 95% of the time.
    """
    gain = _placements(wells, runs) - _placements(wells, baseline)
    return clustered_auc(wells.serious, gain, wells.groups, comparisons)


def _placements(wells: TrainingSet, runs: Runs) -> np.ndarray:
    return np.sum([placements(wells.serious, scores) for scores in runs], axis=0) / len(runs)


@dataclass(frozen=True)
class Skill:
    """The model's AUC on some wells, that of their age alone, and how far the model is `over_age`."""

    wells: int
    serious: int
    auc: Estimate
    age_auc: Estimate | None
    over_age: Estimate | None

    @classmethod
    def of(cls, wells: TrainingSet, runs: Runs) -> "Skill":
        """Judge held-out predictions for `wells`."""
        counts, ages = (wells.count(), wells.count(wells.serious)), wells.ages
        if ages is None or np.isnan(ages).any():
            return cls(*counts, mean_auc(wells, runs), None, None)
        return cls(*counts, mean_auc(wells, runs), mean_auc(wells, [ages]), auc_gain(wells, runs, [ages]))
