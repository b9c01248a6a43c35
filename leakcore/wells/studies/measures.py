"""What the studies share: confusion matrix, ROC, AUC, gains and reliability, and the three sets of wells."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from leakcore.metrics import Estimate, wilson
from leakcore.randomness import stream
from leakcore.store.serialization import columns_stored_as
from leakcore.wells.calibration import Calibration, mean_votes
from leakcore.wells.skill import Runs
from leakcore.wells.splits import Fold, TrainingSet, split

STORED_COUNTS = columns_stored_as(tp="found", fn="missed", fp="false_alarms", tn="cleared")
RatesTable = Annotated[pd.DataFrame, STORED_COUNTS]
"""A table that has the columns of `confusion`."""

RATES = ("accuracy", "sensitivity", "precision", "specificity")
FALSE_ALARMS = np.linspace(0, 1, 51)
"""Where a ROC curve is read."""

VISITED = np.arange(51) / 50
_RESAMPLES = 400

_MANY_WELLS = 2000

SETS = ("training", "validation", "test")
_MOST_MAPPED = 6000


def confusion(serious: np.ndarray, flagged: np.ndarray) -> dict[str, float]:
    """The confusion matrix and its four `RATES`. Precision is NaN if no well was flagged.

    >>> confusion(np.array([True, True, False, False]), np.array([True, False, False, False]))["sensitivity"]
    0.5
    """
    tn, fp, fn, tp = np.bincount(2 * serious + flagged, minlength=4).tolist()
    return {
        "tp": tp,
        "fn": fn,
        "fp": fp,
        "tn": tn,
        "accuracy": (tp + tn) / len(serious),
        "sensitivity": tp / (tp + fn),
        "precision": tp / (tp + fp) if flagged.any() else np.nan,
        "specificity": tn / (tn + fp),
    }


def roc(serious: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Sensitivity at each of `FALSE_ALARMS`."""
    from sklearn.metrics import roc_curve

    return np.interp(FALSE_ALARMS, *roc_curve(serious, scores)[:2])


def gains(wells: TrainingSet, runs: Runs, seed: int = 0) -> pd.DataFrame:
    """The share of serious wells found by visiting each share in `VISITED`, highest score first.

    `low` and `high` are a 95% interval from resampling whole wells. Ties are visited in random order.
    """
    _, groups = np.unique(wells.groups, return_inverse=True)
    places = [np.unique(-scores, return_inverse=True)[1] for scores in runs]

    def curve(weights: np.ndarray) -> np.ndarray:
        curves = []
        for place in places:
            visited = np.bincount(place + 1, weights).cumsum()
            found = np.bincount(place + 1, weights * wells.serious).cumsum()
            curves.append(np.interp(VISITED, visited / visited[-1], found / found[-1]))
        return np.mean(curves, axis=0)

    # The Bayesian bootstrap (Rubin, 1981): no weight is zero, so no resample loses every serious well.
    random = stream(seed, "gains")
    draws = [curve(random.exponential(size=groups.max() + 1)[groups]) for _ in range(_RESAMPLES)]
    low, high = np.quantile(draws, [0.025, 0.975], axis=0)
    return pd.DataFrame({"value": curve(np.ones(len(wells))), "low": low, "high": high}, index=VISITED)


def random_gains(wells: TrainingSet) -> pd.DataFrame:
    """The same for wells picked at random, with the range that 95% of such picks fall in."""
    from scipy.stats import hypergeom

    count, serious = wells.count(), wells.count(wells.serious)
    low, high = hypergeom.interval(0.95, count, serious, np.round(VISITED * count))
    return pd.DataFrame({"value": VISITED, "low": low / serious, "high": high / serious}, index=VISITED)


@dataclass(frozen=True)
class Reliability:
    """Equal-count `bins` of the calibrated probability, and Brier scores (mean squared errors).

    `flat_brier` is that of giving every well the overall rate; `brier` is below it by `improvement`.
    """

    bins: pd.DataFrame
    brier: float
    flat_brier: float
    balanced_brier: float
    improvement: Estimate

    @property
    def error(self) -> float:
        """The mean distance between what a bin was promised and what it held."""
        return float((self.bins["calibrated"] - self.bins["observed"]).abs().mean())


def reliability(wells: TrainingSet, votes: np.ndarray, folds: Sequence[Fold]) -> Reliability:
    """Judge out-of-fold predictions. Each fold is calibrated on the others, never on its own labels.

    Intervals count the rows of one well as one observation.
    """
    serious, balanced, calibrated = wells.serious, mean_votes(votes), np.empty(len(wells))
    for train, test in folds:
        calibrated[test] = Calibration.fit(votes[train], serious[train], wells.weights[train])(votes[test])
    rows = pd.DataFrame({"calibrated": calibrated, "balanced": balanced, "observed": serious})
    count = 10 if len(wells) >= _MANY_WELLS else 5
    places = pd.qcut(rows["calibrated"].rank(method="first"), count, labels=False)
    bins = rows.groupby(places).mean().assign(wells=pd.Series(wells.groups).groupby(places).nunique())
    bins["low"], bins["high"] = wilson(bins["observed"] * bins["wells"], bins["wells"])
    own, flat, raw = ((each - serious) ** 2 for each in (calibrated, serious.mean(), balanced))
    better = float((flat - own).mean())
    half = 1.96 * float(np.linalg.norm(np.bincount(wells.groups, flat - own - better))) / len(wells)
    improvement = Estimate(better, better - half, better + half)
    return Reliability(bins, float(own.mean()), float(flat.mean()), float(raw.mean()), improvement)


@dataclass(frozen=True)
class SplitStudy:
    """`counts` has each set's wells and serious wells. `places` has a sample of the located wells."""

    counts: pd.DataFrame
    places: pd.DataFrame


def study_split(wells: TrainingSet, seed: int = 0) -> SplitStudy:
    """Class counts and locations (degrees) of the three sets that `seed` makes of the `training_wells`.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = wells.training_wells(demo.synthetic_wells(300, tested=True).reading())
    >>> int(study_split(tested).counts["wells"].sum())
    300
    """
    parts = dict(zip(SETS, split(wells, seed), strict=True))
    counts = [
        {"wells": part.count(), "serious": part.count(part.serious)}
        for part in map(wells.take, parts.values())
    ]
    places = wells.table[["latitude", "longitude"]].round(4).assign(serious=wells.serious, set="")
    for name, rows in parts.items():
        places.iloc[rows, -1] = name
    places = places.dropna()
    shown = places.sample(min(len(places), _MOST_MAPPED), random_state=stream(seed, "map"))
    return SplitStudy(pd.DataFrame(counts, index=list(SETS)), shown.reset_index(drop=True))
