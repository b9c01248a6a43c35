"""A model after field results. Crews go to the wells that look worst, so results alone would mislead it."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, silent
from leakcore.tables.reading import Reading, counted
from leakcore.wells.calibration import Calibration
from leakcore.wells.card import FieldUpdate, UpdateMethod
from leakcore.wells.cross_validation import REALIZATIONS
from leakcore.wells.domain import take_notes
from leakcore.wells.features import feature_table
from leakcore.wells.model import WellModel
from leakcore.wells.reading.fields import NO_LEAK, SERIOUS
from leakcore.wells.splits import (
    FEWEST_OF_A_CLASS,
    IF_IT_LEAKS,
    TrainingSet,
    training_set_of,
    untested_table,
)
from leakcore.wells.target_leakage import FEWEST_UNTESTED, check_leakage
from leakcore.wells.training import fit_model, with_likeness


def update(
    model: WellModel,
    reading: Reading,
    field_keys: Collection[str],
    *,
    untested: Reading | None = None,
    progress: Progress = silent,
) -> WellModel:
    """A new `WellModel` that has learnt from field results. Its card says how.

    With the training wells at hand, it is trained on them and the results together. Without, it keeps the
    earlier model's ranking. Either way its calibration then follows the results. If the earlier model could
    not speak for most of the visited wells, it is trained on the results alone, and gives no calibrated
    probability for wells unlike those visited.

    Parameters
    ----------
    model : WellModel
    reading : Reading
        The labelled wells: the field results, and the model's training wells if you have them.
    field_keys : collection of str
        The `well_key` of every field result so far, not only of the newest.
    untested : Reading, optional
        The wells that the visits were chosen from. By default the unlabelled wells of `reading`.
    progress : callable, optional

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> history = demo.synthetic_wells(300, tested=True).reading()
    >>> first = wells.train(history, wells.TrainSettings("logistic", 1.0))
    >>> visited = demo.synthetic_wells(40, seed=1, tested=True).reading()
    >>> update(first, visited, visited.data["well_key"]).card.update.method
    'recalibrated'
    """
    data, card = reading.data, model.card
    labelled, visited = data["label"].notna(), data["well_key"].isin(list(field_keys))
    if not (labelled & visited).any():
        raise LeakcoreError(f"{reading.name} holds no field result to learn from.")
    earlier_results = card.update.wells if card.update and card.update.method != "recalibrated" else 0
    history = data["well_key"][labelled & ~visited].nunique()
    if history >= max((card.wells - earlier_results) / 2, 2 * FEWEST_OF_A_CLASS):
        return _pooled(model, reading, field_keys, untested or reading, progress)
    if card.update is None or card.update.method != "alone":
        results = _results(model, reading)
        values = model.preparation.values(results.table)
        inside = take_notes(model.domain, model.preparation, results.table, values).in_domain
        if 2 * inside.sum() >= len(results):
            return _recalibrated(model, results.take(np.flatnonzero(inside)), values[inside], (~inside).sum())
    return _alone(model, reading, untested or reading, progress)


def _results(model: WellModel, reading: Reading) -> TrainingSet:
    """The labelled wells that the model gives a probability for, each with its worst result."""
    labels = reading.data["label"].dropna()
    if model.card.meaning == IF_IT_LEAKS:
        labels = labels[labels != NO_LEAK]
    if labels.empty:
        raise LeakcoreError(
            "None of the visited wells leaked, and this model learns only from wells that did."
        )
    table = feature_table(reading, model.features, labels.index.to_numpy())
    serious, leaked = (labels == SERIOUS).to_numpy(bool), (labels != NO_LEAK).to_numpy(bool)
    groups = pd.factorize(table["well_key"], use_na_sentinel=False)[0]
    return TrainingSet(model.features, table, np.bincount(groups, serious)[groups] > 0, leaked, groups, False)


def _recalibrated(model: WellModel, results: TrainingSet, values: np.ndarray, outside: int) -> WellModel:
    preparation, card = model.preparation, model.card
    points = preparation.points(REALIZATIONS, card.settings.seed)
    votes = model.vote.cast(preparation.realize(values, results.table["abandoned"].to_numpy(), points))
    calibration = model.first_calibration or model.calibration
    followed = _following(model, calibration, results, votes.probabilities, "recalibrated", int(outside))
    name = f"{card.name.partition(' + ')[0]} + {counted(results.count(), 'field result')}"
    return replace(followed, card=replace(followed.card, name=name))


def _pooled(
    model: WellModel, reading: Reading, field_keys: Collection[str], untested: Reading, progress: Progress
) -> WellModel:
    wells, pooled, votes = _trained(model, reading, progress)
    visited = wells.table["well_key"].isin(list(field_keys)).to_numpy()
    if model.domain.likeness is not None:
        pooled = with_likeness(pooled, wells, untested_table(untested, wells))
    if not visited.any():
        return pooled
    calibration = Calibration.fit(votes[~visited], wells.serious[~visited], wells.weights[~visited])
    return _following(pooled, calibration, wells.take(np.flatnonzero(visited)), votes[visited], "pooled")


def _alone(model: WellModel, reading: Reading, untested: Reading, progress: Progress) -> WellModel:
    labels = reading.data["label"].dropna()
    serious, lead = int((labels == SERIOUS).sum()), "Most of the visited wells are outside the model"
    if min(serious, len(labels) - serious) < FEWEST_OF_A_CLASS:
        raise LeakcoreError(
            f"{lead}, so a new one would rest on field results alone: {serious:,} serious and "
            f"{len(labels) - serious:,} other, where it needs {FEWEST_OF_A_CLASS} of each. Gather more "
            "results, or train a model on your own test history and retrain that."
        )
    if untested.data["label"].isna().sum() < FEWEST_UNTESTED:
        raise LeakcoreError(
            f"{lead}, so a new one would rest on field results alone. Give the wells that the visits were "
            "chosen from too, so that it can tell which of them are like those visited."
        )
    wells, alone, _ = _trained(model, reading, progress)
    card = replace(alone.card, update=FieldUpdate("alone", alone.card.wells, alone.card.serious))
    return with_likeness(replace(alone, card=card), wells, untested_table(untested, wells))


def _trained(
    model: WellModel, reading: Reading, progress: Progress
) -> tuple[TrainingSet, WellModel, np.ndarray]:
    """Wells that a model chose differ from the rest in all its features: that is no sign of leakage."""
    settings = model.card.settings
    wells = training_set_of(reading, settings.features, settings.without)
    check_leakage(wells, settings.seed)
    trained, votes = fit_model(reading, wells, settings, progress=progress)
    return wells, replace(trained, baselines=()), votes


def _following(
    model: WellModel,
    calibration: Calibration,
    results: TrainingSet,
    votes: np.ndarray,
    method: UpdateMethod,
    outside: int = 0,
) -> WellModel:
    """The model, with `calibration` updated by results that neither it nor these `votes` have seen."""
    expected = float(calibration(votes) @ results.weights)
    record = FieldUpdate(method, results.count(), results.count(results.serious), expected, outside)
    updated = calibration.updated(votes, results.serious, results.weights)
    return replace(
        model, card=replace(model.card, update=record), calibration=updated, first_calibration=calibration
    )
