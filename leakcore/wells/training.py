"""From tested wells to a model: the pipeline of Rezvandehy and Mayer (2023), with calibration.

The search for the resampling ratio (their Figure 13) is here too.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd
from scipy.special import logit

from leakcore.parallel import map_in_threads
from leakcore.progress import Progress, portion, silent
from leakcore.randomness import subseed
from leakcore.tables.reading import Reading
from leakcore.wells.calibration import Calibration, mean_votes
from leakcore.wells.card import Card, Forward, tier_rates
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.cross_validation import fit_voters, fold_votes, in_row_order, out_of_fold, prepare_folds
from leakcore.wells.domain import Domain, Likeness
from leakcore.wells.ensemble import Vote, Voter
from leakcore.wells.features import column_problems, in_sentence, lacks, requested_column
from leakcore.wells.model import WellModel
from leakcore.wells.preprocessing import KNOTS, Preparation, Realizations
from leakcore.wells.skill import Skill
from leakcore.wells.splits import (
    FOLDS,
    TrainingSet,
    folds,
    forward_fold,
    has_both_classes,
    split,
    training_set_of,
    untested_table,
)
from leakcore.wells.target_leakage import (
    FEWEST_UNTESTED,
    baselines,
    check_leakage,
    check_unchanged,
    question_about,
)

__all__ = ["TrainSettings", "chosen_ratio", "train", "training_wells"]

_SEARCH_RANGE = np.log([0.25, 4.0])
_SEARCH_TREES = 10
_MOST_TRIALS = 4


def training_wells(
    reading: Reading, settings: TrainSettings | None = None, *, untested: Reading | None = None
) -> TrainingSet:
    """The `TrainingSet` that `train` would use, refused if unfit or a feature gives the label away.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = wells.training_wells(demo.synthetic_wells(300, tested=True).reading())
    >>> len(tested)
    300
    """
    settings = settings or TrainSettings()
    wells = training_set_of(reading, settings.features, settings.without)
    check_leakage(wells, settings.seed)
    if requested := [feature for feature in wells.features if feature.requested]:
        unknown = [feature.name for feature in requested if untested and lacks(untested, feature)]
        others = untested_table(untested or reading, wells)
        check_unchanged(wells, others, [*_vouched(reading, settings), *unknown], settings.seed)
    return wells


def _vouched(reading: Reading, settings: TrainSettings) -> list[str]:
    return [requested_column(reading, asked) for asked in settings.vouched]


def chosen_ratio(wells: TrainingSet, settings: TrainSettings, progress: Progress = silent) -> float:
    """The user's ratio, or else the one found on the training set (72%) alone."""
    if settings.ratio is not None:
        return settings.ratio
    return find_ratio(wells.take(split(wells, settings.seed)[0]), settings.members, settings.seed, progress)


def train(
    reading: Reading,
    settings: TrainSettings | None = None,
    *,
    untested: Reading | None = None,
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
    untested : Reading, optional
        Wells that have not been tested; by default the file's own unlabelled wells. They reveal a feature
        that the test changed, and wells so unlike the tested ones that they get no calibrated probability.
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
    wells = training_wells(reading, settings, untested=untested)
    model, _ = fit_model(reading, wells, settings, name=name, knots=knots, progress=progress)
    return with_likeness(model, wells, untested_table(untested or reading, wells))


def fit_model(
    reading: Reading,
    wells: TrainingSet,
    settings: TrainSettings,
    *,
    name: str | None = None,
    knots: int = KNOTS,
    progress: Progress = silent,
) -> tuple[WellModel, np.ndarray]:
    """The model of a reading's checked `wells`, and their out-of-fold votes, (wells, realizations)."""
    ratio = chosen_ratio(wells, settings, portion(progress, 0, 0.3))
    votes, forward = _validate(
        wells, reading.data.get("test_date"), settings, ratio, portion(progress, 0.3, 0.7)
    )
    preparation = Preparation.fit(wells, knots)
    realized = preparation.realize_training(wells, settings.seed, FOLDS)
    vote = fit_vote(wells, realized, settings, ratio, portion(progress, 0.7, 1))
    skill = Skill.of(wells, [mean_votes(votes)])
    uses = [in_sentence(feature) for feature in wells.features if feature.context or feature.requested]
    if any(feature.blank_of for feature in wells.features):
        uses.append("whether a record is blank")
    card = Card(
        name=name or PurePath(reading.name).stem,
        source=reading.name,
        input_sha256=reading.sha256,
        synthetic=reading.synthetic,
        meaning=wells.meaning,
        settings=settings,
        ratio=ratio,
        wells=skill.wells,
        serious=skill.serious,
        auc=skill.auc,
        age_auc=skill.age_auc,
        tiers=tier_rates(mean_votes(votes), wells),
        no_leak=skill.wells - wells.count(wells.leaked),
        unused=(*wells.unused, *column_problems(reading, wells.features)),
        uses=tuple(uses),
        questions=tuple(
            filter(None, (question_about(each.name) for each in wells.features if each.requested))
        ),
        forward=forward,
    )
    calibration, usual = (
        Calibration.fit(votes, wells.serious, wells.weights),
        baselines(wells, realized, _vouched(reading, settings)),
    )
    return WellModel(card, preparation, vote, calibration, Domain.fit(wells), usual), votes


def with_likeness(model: WellModel, wells: TrainingSet, untested: pd.DataFrame) -> WellModel:
    """The model, kept to wells like its own if many in the feature table of `untested` wells are not."""
    if len(untested) < FEWEST_UNTESTED:
        return model
    likeness = Likeness.fit(model.preparation, wells.table, untested)
    return replace(model, domain=replace(model.domain, likeness=likeness))


def _validate(
    wells: TrainingSet, dates: pd.Series | None, settings: TrainSettings, ratio: float, progress: Progress
) -> tuple[np.ndarray, Forward | None]:
    """The votes of five random folds, and the skill on later tests if there are enough of them."""
    parts, division = folds(wells, settings.seed), forward_fold(wells, dates)
    if division and all(has_both_classes(wells, rows) for rows in division[0]):
        parts.append(division[0])
    prepared = prepare_folds(wells, parts, settings.seed, portion(progress, 0, 0.25))
    by_fold = fold_votes(prepared, settings.members, ratio, portion(progress, 0.25, 1))
    forward = None
    if division and len(parts) > FOLDS:
        forward = Forward(division[1], Skill.of(wells.take(parts[-1][1]), [mean_votes(by_fold[-1])]))
    return in_row_order(prepared[:FOLDS], by_fold[:FOLDS]), forward


def fit_vote(
    wells: TrainingSet, realized: Realizations, settings: TrainSettings, ratio: float, progress: Progress
) -> Vote:
    """Five fold models of each member. Each fold sees its own realization of the gaps."""
    parts = folds(wells, settings.seed)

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
