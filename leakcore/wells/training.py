"""From tested wells to a model: the pipeline of Rezvandehy and Mayer (2023), with calibration.

The search for the resampling ratio (their Figure 13) is here too.
"""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
from scipy.special import logit

from leakcore.metrics import auc_estimate
from leakcore.parallel import map_in_threads
from leakcore.progress import Progress, portion, silent
from leakcore.randomness import subseed
from leakcore.tables.reading import Reading
from leakcore.wells.calibration import Calibration
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.cross_validation import cross_validate, fit_voters, out_of_fold, prepare_folds
from leakcore.wells.domain import Domain
from leakcore.wells.ensemble import Vote, Voter
from leakcore.wells.model import Card, WellModel, tier_rates
from leakcore.wells.preprocessing import KNOTS, Preparation
from leakcore.wells.splits import TrainingSet, folds, split, training_set_of
from leakcore.wells.target_leakage import check_leakage

__all__ = ["TrainSettings", "chosen_ratio", "train", "training_wells"]

_SEARCH_RANGE = np.log([0.25, 4.0])
_SEARCH_TREES = 10
_MOST_TRIALS = 4


def training_wells(reading: Reading, settings: TrainSettings | None = None) -> TrainingSet:
    """The `TrainingSet` that `train` would use, refused if unfit or a feature gives the label away.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = wells.training_wells(demo.synthetic_wells(300, tested=True).reading())
    >>> len(tested)
    300
    """
    settings = settings or TrainSettings()
    wells = training_set_of(reading, settings.features)
    check_leakage(wells, settings.seed)
    return wells


def chosen_ratio(wells: TrainingSet, settings: TrainSettings, progress: Progress = silent) -> float:
    """The user's ratio, or else the one found on the training set (72%) alone."""
    if settings.ratio is not None:
        return settings.ratio
    return find_ratio(wells.take(split(wells, settings.seed)[0]), settings.members, settings.seed, progress)


def train(
    reading: Reading,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    knots: int = KNOTS,
    progress: Progress = silent,
) -> WellModel:
    """Train a `WellModel` on the labelled wells of a file.

    Its skill and calibration come from predictions for held-out wells, with everything learnt from the other
    folds. The model itself is then fitted on all labelled wells.

    Parameters
    ----------
    reading : Reading
        From `read_wells`, with at least 20 serious and 20 other labelled wells.
    settings : TrainSettings, optional
    name : str, optional
        By default the file's name.
    knots : int
        The most quantiles of each property that the model keeps.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> reading = demo.synthetic_wells(300, tested=True).reading()
    >>> wells.train(reading, wells.TrainSettings(("logistic",), ratio=1.0)).card.wells
    300
    """
    settings = settings or TrainSettings()
    wells, seed = training_wells(reading, settings), settings.seed
    ratio = chosen_ratio(wells, settings, portion(progress, 0, 0.3))
    validating = portion(progress, 0.3, 0.7)
    held_out = cross_validate(wells, folds(wells, seed), settings.members, ratio, seed, validating)
    preparation = Preparation.fit(wells, knots)
    vote = _fit_vote(wells, preparation, settings, ratio, portion(progress, 0.7, 1))
    card = Card(
        name=name or PurePath(reading.name).stem,
        source=reading.name,
        input_sha256=reading.sha256,
        synthetic=reading.synthetic,
        meaning=wells.meaning,
        settings=settings,
        ratio=ratio,
        wells=len(wells),
        serious=int(wells.serious.sum()),
        auc=auc_estimate(wells.serious, held_out),
        age_auc=None if wells.ages is None else auc_estimate(wells.serious, wells.ages),
        tiers=tier_rates(held_out, wells.serious),
        no_leak=int((~wells.leaked).sum()),
        unused=wells.unused,
    )
    return WellModel(card, preparation, vote, Calibration.fit(held_out, wells.serious), Domain.fit(wells))


def _fit_vote(
    wells: TrainingSet, preparation: Preparation, settings: TrainSettings, ratio: float, progress: Progress
) -> Vote:
    """Five fold models of each member. Each fold sees its own realization of the gaps."""
    parts = folds(wells, settings.seed)
    realized = preparation.realize_training(wells, settings.seed, len(parts))

    def fit(fold: int) -> list[Voter]:
        train_rows, seed = parts[fold][0], subseed(settings.seed, "final", fold)
        inputs, serious = realized.inputs(fold)[train_rows], wells.serious[train_rows]
        return fit_voters(inputs, serious, settings.members, ratio, seed)

    fitted = map_in_threads(fit, range(len(parts)), progress, "Fitting the model")
    return Vote.of([voter for voters in fitted for voter in voters])


def find_ratio(wells: TrainingSet, members: Sequence[str], seed: int, progress: Progress = silent) -> float:
    """Find the ratio in a few cross-validations with small forests, where the paper sweeps 22.

    Multiplying the ratio multiplies the predicted odds by about as much. So the threshold at which the two
    rates meet in one trial says which ratio would put that threshold at 0.5, and the next trial refines it.
    """
    prepared = prepare_folds(wells, folds(wells, seed, "ratio"), seed, portion(progress, 0, 0.3))
    guess = 0.0
    for trial in range(_MOST_TRIALS):
        bar = portion(progress, 1 - 0.7 / 2**trial, 1 - 0.35 / 2**trial)
        scores = out_of_fold(prepared, members, np.exp(guess), bar, _SEARCH_TREES)
        miss = logit(np.clip(_meeting_point(wells.serious, scores), 0.01, 0.99))
        guess = np.clip(guess - miss, *_SEARCH_RANGE)
        if abs(miss) < 0.05:
            break
    return round(float(np.exp(guess)), 2)


def _meeting_point(serious: np.ndarray, scores: np.ndarray) -> float:
    """The threshold at which sensitivity equals specificity: the median, with the classes weighted alike."""
    weights = np.where(serious, 1 / serious.sum(), 1 / (~serious).sum())
    return float(np.quantile(scores, 0.5, weights=weights, method="inverted_cdf"))
