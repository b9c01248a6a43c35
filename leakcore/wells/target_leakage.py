"""Features that give the label away, or that the test changed. They shine in training and mislead in use."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.metrics import auc
from leakcore.tables.columns.fields import words_of
from leakcore.wells.features import Feature
from leakcore.wells.preprocessing import Encoding, Preparation, Realizations
from leakcore.wells.splits import Fold, TrainingSet, folds

_OUTCOME = re.compile(
    r"flow ?(rate|substance)|shut ?in ?press|stabili[sz]ed|resolution|repair|serious|severity"
    r"|vent ?flow|gas migration|build ?up press|leak\w* (found|detected|rate|class|type|status)"
    r"|^\d* ?(aer |test |gm )?(class|classification)$|\b(loss|witness\w*|inspections?)\b"
    r"|\b(label|outcome|test|scvf|sip|(balanced|calibrated) probability|true risk)\b"
)
FEWEST_UNTESTED = 50
_CLEAR_EFFECT, _CLEAR_SHIFT = 3.0, 2.6
"""In standard errors. An honest column of like wells passes both limits in under 1 file of 200."""

_TOO_GOOD_AUC = 0.95
_PURE, _TELLING_SHARE, _FEWEST = 0.98, 0.25, 20

_BINS = 16
_COMMON = 5


class ChangedByTest(LeakcoreError):
    """Untested wells differ in a feature just as they would if the test had changed it."""


def question_about(name: str) -> str:
    """What to ask about a column whose name sounds like an outcome of the test; else nothing.

    >>> question_about("Cement class"), question_about("ShutInPressure")[-16:]
    ('', 'before the test?')
    """
    if _OUTCOME.search(" ".join(words_of(name))):
        return f'"{name}" sounds like something that a test records. Was it known before the test?'
    return ""


def check_leakage(wells: TrainingSet, seed: int) -> None:
    """Refuse, by name, a feature that all but settles the label, by its value or by being blank."""
    parts = folds(wells, seed, "leakage")
    for feature in wells.features:
        found = (_evidence(feature, wells, label, parts) for label in _labels(wells))
        if evidence := next(filter(None, found), ""):
            remedy = "Leave it out" if feature.requested else "Leave it out, or correct the column,"
            raise LeakcoreError(
                f'"{feature.label}" gives the label away: {evidence}. It was probably recorded after the '
                f"test, or differently for serious wells. {remedy} and train again."
            )


def _labels(wells: TrainingSet) -> list[np.ndarray]:
    return [wells.serious] if wells.leaked.all() else [wells.serious, wells.leaked]


def _users_own(features: tuple[Feature, ...], vouched: Collection[str] = ()) -> dict[int, str]:
    """The places of the requested features and of their blank flags, with each one's column."""
    names = {feature.name for feature in features if feature.requested} - set(vouched)
    columns = (feature.blank_of or feature.name for feature in features)
    return {place: name for place, name in enumerate(columns) if name in names}


def check_unchanged(wells: TrainingSet, untested: pd.DataFrame, vouched: Collection[str], seed: int) -> None:
    """Refuse a requested feature that the test seems to have changed, by a table of `untested` wells.

    A column known before the test has the same mean among tested and untested wells that are alike in the
    default features. One that a finding changes is, among untested wells, as it is among tested wells without
    a finding. Choosing wells for testing by the column looks the same, so the user can vouch for it.
    """
    if len(untested) < FEWEST_UNTESTED or not (own := _users_own(wells.features, vouched)):
        return
    preparation = Preparation.fit(wells)
    seen = preparation.realize_training(wells, seed)
    values, abandoned = preparation.values(untested), untested["abandoned"].to_numpy()
    inputs = np.vstack(
        [seen.inputs(), preparation.realize(values, abandoned, preparation.points(1, seed)).inputs()]
    )
    defaults = np.delete(inputs, list(_users_own(wells.features)), axis=1)
    tested = np.arange(len(inputs)) < len(wells)
    weights = np.r_[wells.weights, np.ones(len(untested))]
    for place, name in own.items():
        shares = wells.table[name].value_counts(normalize=True, dropna=False)
        if untested[name].nunique(dropna=False) == 1:
            usual = shares.reindex(untested[name].iloc[:1]).fillna(0).iloc[0]
            if usual ** len(untested) < 1e-4:
                raise _changed(name, "it is the same for every untested well, and not for the tested")
        shift, error = _slope(inputs[:, place], tested, defaults, weights)
        for label in _labels(wells):
            effect, own_error = _slope(inputs[tested, place], label, defaults[tested], wells.weights)
            if abs(effect) > _CLEAR_EFFECT * own_error and _explains(shift, error, effect * label.mean()):
                raise _changed(name, "in it, untested wells resemble only the tested wells without a finding")


def _slope(
    column: np.ndarray, marked: np.ndarray, others: np.ndarray, weights: np.ndarray
) -> tuple[float, float]:
    """How much higher a column is where `marked`, at equal values of `others`, and the standard error."""
    root = np.sqrt(weights)[:, np.newaxis]
    basis, both = (
        root * np.column_stack([np.ones(len(column)), others]),
        root * np.column_stack([column, marked]),
    )
    y, x = (both - basis @ np.linalg.lstsq(basis, both)[0]).T
    spread = max(x @ x, 1e-9)
    slope = x @ y / spread
    return slope, max(float(np.linalg.norm(x * (y - slope * x) / root[:, 0]) / spread), 1e-3)


def _explains(shift: float, error: float, expected: float) -> bool:
    """Whether the `shift` of tested from untested wells is clear, and most of what findings would cause."""
    return shift * np.sign(expected) > max(_CLEAR_SHIFT * error, abs(expected) / 2)


def _changed(name: str, evidence: str) -> ChangedByTest:
    return ChangedByTest(
        f'The test seems to have changed "{name}": {evidence}. A model would promise finds that are not '
        "there. Leave it out, or give it as it stood before the test. If it only decided which wells were "
        "tested, vouch for it."
    )


@dataclass(frozen=True)
class Baseline:
    """The normal scores of a requested feature in training, to hold against wells that are scored later."""

    name: str
    place: int
    mean: float
    error: float
    without_finding: float
    """The mean among the wells that were not serious."""

    def differs(self, scores: np.ndarray) -> bool:
        """Whether untested wells' normal `scores`, (wells, features), suggest that the test changed it."""
        known = scores[~np.isnan(scores[:, self.place]), self.place]
        if len(known) < FEWEST_UNTESTED:
            return False
        error = float(np.hypot(self.error, known.std() / np.sqrt(len(known))))
        return _explains(self.mean - known.mean(), error, self.mean - self.without_finding)


def baselines(wells: TrainingSet, realized: Realizations, vouched: Collection[str]) -> tuple[Baseline, ...]:
    """One for each requested feature that clearly differs between serious wells and the rest."""
    found, inputs = [], realized.inputs()
    for place, name in _users_own(wells.features, vouched).items():
        known = ~realized.gaps[:, place]
        scores, serious, weights = (
            inputs[known, place].astype(float),
            wells.serious[known],
            wells.weights[known],
        )
        if 0 < serious.sum() < len(serious):
            effect, error = _slope(scores, serious, np.empty((len(scores), 0)), weights)
            if abs(effect) > _CLEAR_EFFECT * error:
                spread = scores.std() / np.sqrt(weights.sum())
                found.append(Baseline(name, place, scores.mean(), spread, scores[~serious].mean()))
    return tuple(found)


def _evidence(feature: Feature, wells: TrainingSet, label: np.ndarray, parts: list[Fold]) -> str:
    column = wells.table[feature.name]
    if column.isna().all():
        return ""
    codes = column.cat.codes.to_numpy() + 1 if feature.categorical else quantile_bins(column.to_numpy())
    bins = pd.Series(codes, dtype="category")
    area = auc(label, Encoding.fit(bins, label).cross_fitted(bins, label, parts))
    if not feature.categorical:
        rising = auc(label, column.fillna(column.median()).to_numpy())
        area = max(area, rising, 1 - rising)
    if area >= _TOO_GOOD_AUC:
        return f"by itself it tells the results apart with an AUC of {area:.2f}"
    rarer = label if label.mean() <= 0.5 else ~label
    hits, sizes = np.bincount(codes, rarer), np.bincount(codes)
    telling = hits[(hits >= _PURE * sizes) & (sizes >= _FEWEST / 4)].sum()
    # A strong measured property, such as age, may honestly settle its extremes.
    if (feature.requested or feature.categorical) and telling >= max(_FEWEST, _TELLING_SHARE * rarer.sum()):
        return f"some of its values settle the result of {telling:,.0f} wells"
    return ""


def quantile_bins(values: np.ndarray) -> np.ndarray:
    """Number the bins, which have about equal counts. A common value stands alone, and gaps are bin 0.

    >>> np.unique(quantile_bins(np.array([np.nan, 0.0, *[1.0] * 99])), return_counts=True)[1].tolist()
    [1, 1, 99]
    """
    edges = np.unique(np.nanquantile(values, np.linspace(0, 1, _BINS + 1), method="nearest"))
    common = edges[[(values == edge).sum() >= _COMMON for edge in edges]]
    places = np.searchsorted(edges[:-1], values, "right") + np.searchsorted(common, values, "left")
    return np.where(np.isnan(values), 0, places + np.searchsorted(common, values, "right"))
