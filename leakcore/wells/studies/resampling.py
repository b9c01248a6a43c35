"""How resampling moves the rates (the paper's Figure 13), and which rows it should drop."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.metrics import auc
from leakcore.parallel import map_in_threads
from leakcore.progress import Progress, portion, silent
from leakcore.randomness import stream, subseed
from leakcore.wells.calibration import Calibration
from leakcore.wells.classifiers import estimator
from leakcore.wells.cross_validation import PreparedFold, in_row_order, out_of_fold, prepare_folds
from leakcore.wells.preprocessing import Preparation
from leakcore.wells.resampling import resample
from leakcore.wells.skill import mean_auc
from leakcore.wells.splits import FOLDS, TrainingSet, at_most, folds
from leakcore.wells.studies.classifiers import SOFT_VOTE, fit_classifier
from leakcore.wells.studies.measures import RatesTable, confusion

RATIOS = np.linspace(0.25, 1.95, 22).round(2)
SWEEP_TREES = 10
RULES = ("random", "gappiest")
_MOST_WELLS = 10_000


@dataclass(frozen=True)
class Sweep:
    """Rates and AUC by ratio, when resampling is done `within` cross-validation or, wrongly, `before` it."""

    wells: int
    within: RatesTable
    before: RatesTable

    @property
    def crossing(self) -> float | None:
        """The ratio at which sensitivity meets specificity within cross-validation, if the sweep holds it."""
        return crossing(self.within)


def crossing(rates: pd.DataFrame) -> float | None:
    """Where sensitivity overtakes specificity, once their difference is smoothed into a rising curve.

    >>> crossing(pd.DataFrame({"sensitivity": [0.4, 0.8], "specificity": [0.7, 0.7]}, index=[1.0, 2.0]))
    1.75
    """
    from scipy.optimize import isotonic_regression

    lead = isotonic_regression(rates["sensitivity"] - rates["specificity"]).x
    return round(float(np.interp(0, lead, rates.index)), 2) if lead[0] <= 0 <= lead[-1] else None


def sweep_ratios(
    wells: TrainingSet, members: Sequence[str], seed: int = 0, progress: Progress = silent
) -> Sweep:
    """Cross-validate the soft vote at the paper's 22 ratios, with small forests and at most 10,000 wells.

    Parameters
    ----------
    wells, members, seed, progress
        As in `validate`.

    Examples
    --------
    With `tested` from `training_wells`::

        sweep_ratios(tested, ["logistic"]).crossing
    """
    from sklearn.model_selection import StratifiedKFold

    wells = at_most(wells, _MOST_WELLS, seed)
    prepared = prepare_folds(wells, folds(wells, seed), seed, portion(progress, 0, 0.03))
    completed = Preparation.fit(wells).realize_training(wells, seed).inputs()

    def within(ratio: float) -> dict[str, float]:
        return _rates(wells.serious, out_of_fold(prepared, members, ratio, trees=SWEEP_TREES))

    def before(ratio: float) -> dict[str, float]:
        inputs, serious = resample(completed, wells.serious, ratio, stream(seed, "resample"))
        scores = np.zeros(len(serious))
        parts = StratifiedKFold(FOLDS, shuffle=True, random_state=subseed(seed))
        for train, test in parts.split(inputs, serious):
            for member in members:
                unfitted = estimator(member, len(train), subseed(seed, member), SWEEP_TREES)
                scores[test] += unfitted.fit(inputs[train], serious[train]).predict_proba(inputs[test])[:, 1]
        return _rates(serious, scores / len(members))

    right = map_in_threads(within, RATIOS, portion(progress, 0.03, 0.6), "Sweeping the ratio")
    wrong = map_in_threads(before, RATIOS, portion(progress, 0.6, 1), "Sweeping the ratio")
    return Sweep(len(wells), pd.DataFrame(right, index=RATIOS), pd.DataFrame(wrong, index=RATIOS))


def compare_dropping(
    wells: TrainingSet, members: Sequence[str], ratio: float, seed: int = 0, progress: Progress = silent
) -> pd.DataFrame | None:
    """Cross-validate each of `RULES` for dropping rows; None if no well has more gaps than another.

    `gappy` and `complete` are the mean calibrated probabilities of wells with more gaps than `cut` and of the
    rest. The row "observed" has the shares of them that were serious, and "wells" their numbers.

    Parameters
    ----------
    wells, members, ratio, seed, progress
        As in `validate`.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = wells.training_wells(demo.synthetic_wells(300, tested=True).reading())
    >>> list(compare_dropping(tested, ["logistic"], 1.0).index)
    ['random', 'gappiest', 'observed', 'wells']
    """
    prepared = prepare_folds(wells, folds(wells, seed), seed, portion(progress, 0, 0.3))
    gaps = np.empty(len(wells), int)
    for fold in prepared:
        gaps[fold.test_rows] = fold.test.gaps.sum(axis=1)
    if gaps.min() == gaps.max():
        return None
    cut = min(np.unique(gaps)[:-1], key=lambda count: abs((gaps > count).mean() - 0.5))

    def halves(values: np.ndarray) -> dict[str, float]:
        return {"gappy": values[gaps > cut].mean(), "complete": values[gaps <= cut].mean(), "cut": cut}

    def drop_gappiest(fold: PreparedFold) -> np.ndarray:
        random, order = stream(fold.seed, "resample"), fold.train.gaps.sum(axis=1)
        rows = resample(fold.train.inputs(), fold.serious, ratio, random, order)
        return fit_classifier(SOFT_VOTE, 0, members, *rows, fold.seed)[0](fold.test)

    dropping = portion(progress, 0.3, 0.65)
    by_fold = map_in_threads(drop_gappiest, prepared, dropping, "Dropping the gappiest rows")
    papers = in_row_order(prepared, by_fold)
    rows = {}
    at_random = out_of_fold(prepared, members, ratio, portion(progress, 0.65, 1))
    for rule, scores in zip(RULES, (at_random, papers), strict=True):
        area, calibrated = mean_auc(wells, [scores]), Calibration.fit(scores, wells.serious)(scores)
        rows[rule] = _rates(wells.serious, scores) | {"low": area.low, "high": area.high} | halves(calibrated)
    rows["observed"] = halves(wells.serious)
    rows["wells"] = {"gappy": (gaps > cut).sum(), "complete": (gaps <= cut).sum(), "cut": cut}
    return pd.DataFrame.from_dict(rows, orient="index")


def _rates(serious: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    return {**confusion(serious, scores > 0.5), "auc": auc(serious, scores)}
