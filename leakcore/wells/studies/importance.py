"""Which features matter (the paper's Figure 12), and which of them matter on wells the model has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.parallel import map_in_threads
from leakcore.progress import Progress, portion, silent
from leakcore.randomness import stream, subseed
from leakcore.wells.classifiers import estimator
from leakcore.wells.cross_validation import PreparedFold, fit_voters, prepare_folds
from leakcore.wells.ensemble import Vote
from leakcore.wells.preprocessing import Preparation, Realizations, to_levels
from leakcore.wells.skill import auc_gain
from leakcore.wells.splits import TrainingSet, at_most, folds

FORESTS, PERMUTATIONS = 100, 5
_TREES, _MOST_FOREST_WELLS = 20, 10_000


@dataclass(frozen=True)
class Importance:
    """Tables by feature label, each with `value`, `low` and `high`.

    `forest` is the share of a random forest's splitting gain, and its 5th and 95th percentiles over the
    realizations of `forest_wells` wells. `shuffled` is the AUC lost on held-out wells, with 95% intervals
    that hold together.
    """

    forest: pd.DataFrame
    forest_wells: int
    shuffled: pd.DataFrame


def study_importance(
    wells: TrainingSet, members: Sequence[str], ratio: float, seed: int = 0, progress: Progress = silent
) -> Importance:
    """Each feature's share of a forest's splitting gain, and the AUC lost when it is permuted.

    Parameters
    ----------
    wells, members, ratio, seed, progress
        As in `validate`.

    Examples
    --------
    With `tested` from `training_wells`::

        study_importance(tested, ["logistic"], 1.0).shuffled.nlargest(3, "value")
    """
    sample, labels = at_most(wells, _MOST_FOREST_WELLS, seed), [feature.label for feature in wells.features]
    forest = _forest_importance(sample, seed, portion(progress, 0, 0.6))
    shuffled = _permutation_importance(wells, members, ratio, seed, portion(progress, 0.6, 1))
    return Importance(forest.set_axis(labels), len(sample), shuffled.set_axis(labels))


def _forest_importance(wells: TrainingSet, seed: int, progress: Progress) -> pd.DataFrame:
    """As in the paper: a new forest on each realization of the gaps, without resampling."""
    realized = Preparation.fit(wells).realize_training(wells, seed, FORESTS)

    def grow(number: int) -> np.ndarray:
        forest = estimator("random_forest", len(wells), subseed(seed, "importance", number), _TREES)
        return forest.fit(realized.inputs(number), wells.serious).feature_importances_

    shares = np.array(map_in_threads(grow, range(FORESTS), progress, "Weighing features"))
    low, high = np.quantile(shares, [0.05, 0.95], axis=0)
    return pd.DataFrame({"value": shares.mean(axis=0), "low": low, "high": high})


def _permutation_importance(
    wells: TrainingSet, members: Sequence[str], ratio: float, seed: int, progress: Progress
) -> pd.DataFrame:
    width = len(wells.features)

    def predict(fold: PreparedFold) -> np.ndarray:
        """(features + 1, shuffles, wells): with each feature shuffled in turn, and last with none."""
        vote = Vote.of(fit_voters(fold.train.inputs(), fold.serious, members, ratio, fold.seed))
        scores = np.empty((width + 1, PERMUTATIONS, len(fold.test_rows)))
        random = stream(fold.seed, "shuffle")
        for shuffle in range(PERMUTATIONS):
            intact = to_levels(fold.test.inputs(shuffle))
            for feature in range(width + 1):
                levels = intact.copy()
                if feature < width:
                    levels[:, feature] = random.permutation(levels[:, feature])
                complete = Realizations(levels, np.zeros(levels.shape, bool), np.empty((0, 1), np.uint8))
                scores[feature, shuffle] = vote.cast(complete).probabilities[:, 0]
        return scores

    prepared = prepare_folds(wells, folds(wells, seed), seed, portion(progress, 0, 0.2))
    by_fold = map_in_threads(predict, prepared, portion(progress, 0.2, 1), "Shuffling features")
    scores = np.concatenate(by_fold, axis=2)
    held_out = wells.take(np.concatenate([fold.test_rows for fold in prepared]))
    return pd.DataFrame([auc_gain(held_out, list(scores[-1]), list(runs), width) for runs in scores[:-1]])
