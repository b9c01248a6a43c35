"""The whole pipeline on held-out wells, in other regions and on later tests, beside oldest first.

Random folds leave each held-out well's neighbours and contemporaries in the training set, which flatters a
model that will be used elsewhere or later.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.progress import Progress, portion, silent
from leakcore.randomness import subseed
from leakcore.wells.calibration import mean_votes
from leakcore.wells.card import TierRate, tier_rates
from leakcore.wells.cross_validation import cross_validate, fold_votes, in_row_order, prepare_folds
from leakcore.wells.skill import Skill
from leakcore.wells.splits import (
    FEWEST_HELD_OUT,
    FOLDS,
    Fold,
    TrainingSet,
    folds,
    forward_fold,
    has_both_classes,
)
from leakcore.wells.studies.measures import (
    Reliability,
    confusion,
    gains,
    random_gains,
    reliability,
)

_REPEATS, _MANY_WELLS = 4, 5000


@dataclass(frozen=True)
class Validation:
    """`skill`, the two rates and the gains are means over `repeats` of 5-fold cross-validation.

    `tiers` and `reliability` are from the first repeat, whose folds are those of the model's card.
    """

    repeats: int
    skill: Skill
    sensitivity: float
    specificity: float
    model_gains: pd.DataFrame
    age_gains: pd.DataFrame | None
    random_gains: pd.DataFrame
    tiers: tuple[TierRate, ...]
    reliability: Reliability


def validate(
    wells: TrainingSet, members: Sequence[str], ratio: float, seed: int = 0, progress: Progress = silent
) -> Validation:
    """Cross-validate on all the wells: four times, unless they are so many that the folds hardly matter.

    Parameters
    ----------
    wells : TrainingSet
        From `training_wells`.
    members, ratio, seed
        As in `TrainSettings`, but the ratio must be given.
    progress : callable, optional
        As in `score`.

    Returns
    -------
    Validation
        AUCs, rates and gains, all from 0 to 1.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = wells.training_wells(demo.synthetic_wells(300, tested=True).reading())
    >>> validate(tested, ["logistic"], 1.0).repeats
    4
    """
    repeats = _REPEATS if len(wells) < _MANY_WELLS else 1
    seeds = [seed, *(subseed(seed, "repeat", number) for number in range(1, repeats))]
    votes = []
    for n, own in enumerate(seeds):
        bar = portion(progress, n / repeats, (n + 1) / repeats)
        prepared = prepare_folds(wells, folds(wells, own), own, portion(bar, 0, 0.25))
        votes.append(in_row_order(prepared, fold_votes(prepared, members, ratio, portion(bar, 0.25, 1))))
    runs = [mean_votes(each) for each in votes]
    rates = confusion(np.tile(wells.serious, repeats), np.concatenate(runs) > 0.5)
    skill, ages = Skill.of(wells, runs), wells.ages
    return Validation(
        repeats,
        skill,
        rates["sensitivity"],
        rates["specificity"],
        gains(wells, runs, seed),
        None if ages is None or skill.age_auc is None else gains(wells, [ages], seed),
        random_gains(wells),
        tier_rates(runs[0], wells),
        reliability(wells, votes[0], folds(wells, seed)),
    )


@dataclass(frozen=True)
class Transfer:
    """The `skill` on held-out wells and how they were chosen, or no skill and the reason why."""

    skill: Skill | None
    method: str


def regions(wells: TrainingSet) -> np.ndarray:
    """Number five compact blocks with equally many wells. A well with no location gets -1.

    The area is cut across its longer side, and so is each part in turn.
    """
    places = wells.table[["latitude", "longitude"]].groupby(wells.groups).mean().dropna()
    flat = places.to_numpy() * [1, np.cos(np.radians(places["latitude"].mean()))]

    def cut(rows: np.ndarray, parts: int) -> list[np.ndarray]:
        if parts == 1 or not len(rows):
            return [rows]
        ordered = rows[np.argsort(flat[rows, flat[rows].std(axis=0).argmax()], kind="stable")]
        first = len(rows) * (parts // 2) // parts
        return cut(ordered[:first], parts // 2) + cut(ordered[first:], parts - parts // 2)

    numbers = np.full(wells.groups.max() + 1, -1)
    for number, rows in enumerate(cut(np.arange(len(places)), FOLDS)):
        numbers[places.index[rows]] = number
    return numbers[wells.groups]


def validate_by_region(
    wells: TrainingSet, members: Sequence[str], ratio: float, seed: int = 0, progress: Progress = silent
) -> Transfer:
    """Hold out each of five `regions` in turn. The `Transfer` has the AUC there, or why there is none.

    Parameters
    ----------
    wells, members, ratio, seed, progress
        As in `validate`.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = wells.training_wells(demo.synthetic_wells(300, tested=True).reading())
    >>> validate_by_region(tested, ["logistic"], 1.0).skill.wells
    300
    """
    if len(wells.table[["latitude", "longitude"]].dropna().drop_duplicates()) < 2 * FEWEST_HELD_OUT:
        return Transfer(None, "Too few of the wells have a location of their own.")
    numbers = regions(wells)
    blocks = np.unique(numbers[numbers >= 0])
    parts = [(np.flatnonzero(numbers != n), np.flatnonzero(numbers == n)) for n in blocks]
    method = f"Each of {len(parts)} blocks of the map, with equally many wells, is predicted from the others."
    return _transfer(wells, parts, method, "Holding out a block of the map", members, ratio, seed, progress)


def validate_forward(
    wells: TrainingSet,
    dates: pd.Series | None,
    members: Sequence[str],
    ratio: float,
    seed: int = 0,
    progress: Progress = silent,
) -> Transfer:
    """Train on the 70% of wells that were tested first. The `Transfer` has the AUC on the rest.

    Parameters
    ----------
    dates : Series or None
        The `test_date` column of the reading that the wells came from.
    wells, members, ratio, seed, progress
        As in `validate`.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = wells.training_wells(demo.synthetic_wells(300, tested=True).reading())
    >>> validate_forward(tested, None, ["logistic"], 1.0).method
    'The file has no test dates, or only one.'
    """
    if (division := forward_fold(wells, dates)) is None:
        return Transfer(None, "The file has no test dates, or only one.")
    (earlier, later), day = division
    method = (
        f"The {len(earlier):,} tests up to {day} predict the wells first tested later. "
        "Properties are as the file gives them, not as they stood on that day."
    )
    where = f"Dividing the tests at {day}"
    return _transfer(wells, [(earlier, later)], method, where, members, ratio, seed, progress)


def _transfer(
    wells: TrainingSet,
    parts: list[Fold],
    method: str,
    where: str,
    members: Sequence[str],
    ratio: float,
    seed: int,
    progress: Progress,
) -> Transfer:
    test = np.sort(np.concatenate([rows for _, rows in parts]))
    if not all(has_both_classes(wells, rows) for rows in (test, *(train for train, _ in parts))):
        return Transfer(None, f"{where} leaves fewer than {FEWEST_HELD_OUT} wells of a class on one side.")
    scores = cross_validate(wells, parts, members, ratio, seed, progress)
    return Transfer(Skill.of(wells.take(test), [scores]), method)
