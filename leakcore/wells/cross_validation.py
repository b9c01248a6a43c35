"""Out-of-fold predictions, with everything learnt from the training folds alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leakcore.parallel import map_in_threads
from leakcore.progress import Progress, portion, silent
from leakcore.randomness import stream, subseed
from leakcore.wells.calibration import mean_votes
from leakcore.wells.classifiers import FOREST_TREES, estimator, voter
from leakcore.wells.ensemble import Vote, Voter
from leakcore.wells.preprocessing import Preparation, Realizations
from leakcore.wells.resampling import resample
from leakcore.wells.splits import Fold, TrainingSet

REALIZATIONS = 32
"""For held-out wells. The mean of 32 is within about 0.002 of that of any larger number."""


@dataclass(frozen=True)
class PreparedFold:
    """A fold that is ready for any members and ratio."""

    preparation: Preparation
    train: Realizations
    serious: np.ndarray
    test_rows: np.ndarray
    test: Realizations
    seed: int


def realize_wells(preparation: Preparation, wells: TrainingSet, seed: int) -> Realizations:
    """Wells that `preparation` has not seen, ready for `Vote.cast`."""
    values, abandoned = preparation.values(wells.table), wells.table["abandoned"].to_numpy()
    return preparation.realize(values, abandoned, preparation.points(REALIZATIONS, seed))


def prepare_folds(
    wells: TrainingSet, folds: Sequence[Fold], seed: int, progress: Progress = silent
) -> list[PreparedFold]:
    """Encode and impute each fold from its own training rows."""

    def prepare(number: int) -> PreparedFold:
        (train, test), own_seed = folds[number], subseed(seed, "fold", number)
        training = wells.take(train)
        preparation = Preparation.fit(training)
        seen = preparation.realize_training(training, own_seed)
        unseen = realize_wells(preparation, wells.take(test), own_seed)
        return PreparedFold(preparation, seen, training.serious, test, unseen, own_seed)

    return map_in_threads(prepare, range(len(folds)), progress, "Filling gaps")


def fit_voters(
    inputs: np.ndarray,
    serious: np.ndarray,
    members: Sequence[str],
    ratio: float,
    seed: int,
    trees: int = FOREST_TREES,
) -> list[Voter]:
    """Resample complete rows to `ratio`, and fit each member on the result."""
    inputs, serious = resample(inputs, serious, ratio, stream(seed, "resample"))
    return [
        voter(member, estimator(member, len(inputs), subseed(seed, member), trees).fit(inputs, serious))
        for member in members
    ]


def fold_votes(
    prepared: Sequence[PreparedFold],
    members: Sequence[str],
    ratio: float,
    progress: Progress = silent,
    trees: int = FOREST_TREES,
) -> list[np.ndarray]:
    """For each fold, the balanced probabilities of its test rows, (wells, realizations)."""

    def predict(fold: PreparedFold) -> np.ndarray:
        vote = Vote.of(fit_voters(fold.train.inputs(), fold.serious, members, ratio, fold.seed, trees))
        return vote.cast(fold.test).probabilities

    return map_in_threads(predict, prepared, progress, "Cross-validating")


def in_row_order(prepared: Sequence[PreparedFold], by_fold: Sequence[np.ndarray]) -> np.ndarray:
    """The folds' predictions together, in the order of the wells' rows."""
    order = np.argsort(np.concatenate([fold.test_rows for fold in prepared]), kind="stable")
    return np.concatenate(by_fold)[order]


def out_of_fold(
    prepared: Sequence[PreparedFold],
    members: Sequence[str],
    ratio: float,
    progress: Progress = silent,
    trees: int = FOREST_TREES,
) -> np.ndarray:
    """Each held-out well's balanced probability, in the order of the wells' rows."""
    return mean_votes(in_row_order(prepared, fold_votes(prepared, members, ratio, progress, trees)))


def cross_validate(
    wells: TrainingSet,
    folds: Sequence[Fold],
    members: Sequence[str],
    ratio: float,
    seed: int,
    progress: Progress = silent,
) -> np.ndarray:
    """`prepare_folds`, then `out_of_fold`."""
    prepared = prepare_folds(wells, folds, seed, portion(progress, 0, 0.25))
    return out_of_fold(prepared, members, ratio, portion(progress, 0.25, 1))
