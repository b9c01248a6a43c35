"""The columns that a model does not use by default, each with what it would add on held-out wells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.metrics import Estimate, signed
from leakcore.progress import Progress, silent
from leakcore.tables.reading import Reading
from leakcore.wells.classifiers import TrainSettings, estimator
from leakcore.wells.cross_validation import PreparedFold, in_row_order, prepare_folds
from leakcore.wells.features import (
    CONTEXT,
    blank_features,
    feature_table,
    lacks,
    own_feature,
    requested_column,
)
from leakcore.wells.skill import auc_gain
from leakcore.wells.splits import TrainingSet, at_most, folds, training_set_of, untested_table
from leakcore.wells.target_leakage import ChangedByTest, check_leakage, check_unchanged, question_about

_MOST_WELLS, _MOST_COLUMNS = 10_000, 100
_REALIZATIONS = 4


@dataclass(frozen=True)
class Offer:
    """A `column` and the AUC that it would `gain`; or no gain, and a `remark` on why it cannot be used.

    Beside a gain, a remark is a question or a doubt. If it `needs_vouching`, training takes the column only
    when it is among the settings' `vouched`.
    """

    column: str
    gain: Estimate | None
    remark: str = ""
    needs_vouching: bool = False

    def __str__(self) -> str:
        if self.gain is None:
            return f'"{self.column}": cannot be used. {self.remark}'
        return f'"{self.column}": {signed(self.gain)}. {self.remark}'.rstrip()


def offer_columns(
    reading: Reading,
    settings: TrainSettings | None = None,
    *,
    untested: Reading | None = None,
    progress: Progress = silent,
) -> list[Offer]:
    """Measure each of a file's other columns as a feature, best first.

    The gain is in AUC, on the same five folds, of a logistic regression with the column over one without it,
    on at most 10,000 wells. The intervals hold together 95% of the time. No figure can show that a column was
    known before the test: only the user can, by naming it in the settings' `features`.

    Parameters
    ----------
    reading, settings, untested, progress
        As in `train`. Columns that the settings already name are not offered.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = demo.synthetic_wells(300, tested=True)
    >>> reading = wells.read_wells(tested.table.assign(Hint=tested.true_risk))
    >>> [offer.column for offer in offer_columns(reading)]
    ['Hint']
    """
    settings = settings or TrainSettings()
    wells = at_most(training_set_of(reading, settings.features, settings.without), _MOST_WELLS, settings.seed)
    names = other_columns(reading, settings)
    if not names:
        return []
    parts, source = folds(wells, settings.seed), untested or reading
    prepared, others = prepare_folds(wells, parts, settings.seed), untested_table(source, wells)
    usual, tried = _predict(prepared), min(len(names), _MOST_COLUMNS)

    def measure(name: str) -> Offer:
        alone = _alone(reading, wells, name)
        check_leakage(alone, settings.seed)
        gain = auc_gain(
            wells, [_predict(prepared, prepare_folds(alone, parts, settings.seed))], [usual], tried
        )
        if not (untested and lacks(untested, alone.features[0])):
            features = tuple(
                sorted(wells.features + alone.features, key=lambda feature: bool(feature.blank_of))
            )
            both = replace(wells, features=features, table=_joined(wells.table, alone.table))
            theirs = _joined(others, feature_table(source, alone.features, others.index.to_numpy()))
            try:
                check_unchanged(both, theirs, [each.name for each in wells.features], settings.seed)
            except ChangedByTest as doubt:
                return Offer(name, gain, str(doubt), needs_vouching=True)
        return Offer(name, gain, question_about(name))

    offers = [Offer(name, None, f"Only {_MOST_COLUMNS} columns are measured.") for name in names[tried:]]
    for number, name in enumerate(names[:tried]):
        progress(number / tried, "Measuring columns")
        try:
            offers.append(measure(name))
        except LeakcoreError as refusal:
            offers.append(Offer(name, None, str(refusal)))
    return sorted(offers, key=lambda offer: np.inf if offer.gain is None else -offer.gain.value)


def offer_lines(offers: Sequence[Offer]) -> list[str]:
    """The offers as lines of text; none if there is nothing to offer."""
    if not offers:
        return []
    heading = "Other columns, by the held-out AUC that each adds. Use only those known before the test:"
    return [heading, *(f"  {offer}" for offer in offers)]


def other_columns(reading: Reading, settings: TrainSettings) -> list[str]:
    """The file's own columns that are neither used already nor part of a well's name or place."""
    taken = {*CONTEXT, *(requested_column(reading, asked) for asked in settings.features)}
    read = set(reading.matches.get("header", ()))
    return [name for name in reading.own if name not in taken | read and name.casefold() != "synthetic"]


def _alone(reading: Reading, wells: TrainingSet, name: str) -> TrainingSet:
    """The same wells with this one column, and whether it is blank, as their only features."""
    rows, features = wells.table.index.to_numpy(), (own_feature(reading, requested_column(reading, name)),)
    table = feature_table(reading, features, rows)
    if table[name].nunique(dropna=False) < 2:
        raise LeakcoreError("It is the same for every tested well.")
    both = features + blank_features(table, features)
    return replace(wells, features=both, table=feature_table(reading, both, rows), counted_density=False)


def _joined(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    return table.join(more.drop(columns=table.columns, errors="ignore"))


def _predict(*sets: Sequence[PreparedFold]) -> np.ndarray:
    """Out-of-fold scores from the features of all the `sets`, which have the same folds."""
    by_fold = []
    for same in zip(*sets, strict=True):
        inputs = np.hstack([fold.train.inputs() for fold in same])
        fitted = estimator("logistic", len(inputs), 0).set_params(class_weight="balanced")
        fitted.fit(inputs.astype(float), same[0].serious)
        drawn = [np.hstack([fold.test.inputs(r) for fold in same]) for r in range(_REALIZATIONS)]
        by_fold.append(fitted.decision_function(np.mean(drawn, axis=0)))
    return in_row_order(sets[0], by_fold)
