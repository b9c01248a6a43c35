"""Impute and score with a forest and a logistic regression, and the Monte Carlo error of the result."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.harness import Row, timed
from benchmarks.plain_wells import MEMBERS, fit_members, imputer, soft_vote
from leakcore.demo import synthetic_wells
from leakcore.demo.wells import complete_records
from leakcore.tables.reading import Reading
from leakcore.wells import TrainSettings, read_wells, score, train
from leakcore.wells.classifiers import voter
from leakcore.wells.ensemble import Vote
from leakcore.wells.features import NEVER_ABANDONED, feature_table
from leakcore.wells.reading.fields import PROPERTIES
from leakcore.wells.splits import folds, training_set_of

WELLS, REALIZATIONS, RATIO = 30_000, 100, 1.27


def gappy_wells() -> tuple[Reading, str]:
    """Synthetic wells with the gap patterns of the real ones, if those are at hand."""
    real = Path(os.environ.get("LEAKCORE_REFERENCE_DATA", ""), "wells", "alberta_tested_wells.csv")
    if not real.is_file():
        return synthetic_wells(WELLS, 5, tested=False).reading(), "synthetic gaps"
    random = np.random.default_rng(5)
    names = [field.name for field in PROPERTIES if field.name not in NEVER_ABANDONED]
    gaps = read_wells(real).data[names].isna().sample(WELLS, replace=True, random_state=5, ignore_index=True)
    table = complete_records(WELLS, random).assign(well_id=[f"W{number}" for number in range(WELLS)])
    for name in names:
        table[name] = table[name].mask(gaps[name])
    return read_wells(table), "real gap patterns"


def run() -> Iterator[Row]:
    history = synthetic_wells(27_404, 4, tested=True).reading()
    model, wells = train(history, TrainSettings(("logistic",), RATIO)), training_set_of(history)
    inputs = model.preparation.realize_training(wells, 0).inputs()
    fitted = [
        member
        for seed, (train_rows, _) in enumerate(folds(wells, 0))
        for member in fit_members(inputs[train_rows], wells.serious[train_rows], RATIO, seed)
    ]
    model = replace(model, vote=Vote.of([voter(*each) for each in zip(MEMBERS * 5, fitted, strict=True)]))
    preparation, (reading, gaps), random = model.preparation, gappy_wells(), np.random.default_rng(0)
    table = feature_table(reading, model.features)

    def one_by_one() -> np.ndarray:
        draw = imputer(preparation, preparation.values(table))
        return np.column_stack([soft_vote(fitted, draw(1, random)[:, 0]) for _ in range(REALIZATIONS)])

    def stacked() -> np.ndarray:
        drawn = imputer(preparation, preparation.values(table))(REALIZATIONS, random)
        return soft_vote(fitted, drawn.reshape(-1, len(model.features))).reshape(WELLS, REALIZATIONS)

    ours, scored = timed(lambda: score(reading, model), 5)
    means = scored["balanced_probability"].sort_index().to_numpy()
    values, abandoned = preparation.values(table)[:2000], table["abandoned"].to_numpy()[:2000]
    realized = preparation.realize(values, abandoned, preparation.points(REALIZATIONS, 0))
    same_draws = np.mean([soft_vote(fitted, realized.inputs(r)) for r in range(REALIZATIONS)], axis=0)
    np.testing.assert_allclose(means[:2000], same_draws, atol=2e-6)
    for name, baseline, target in (("once a realization", one_by_one, 25), ("one stacked call", stacked, 6)):
        seconds, theirs = timed(baseline, 1)
        assert np.abs(theirs.mean(axis=1) - means).mean() < 0.003, (
            "they differ by more than Monte Carlo error"
        )
        yield Row(
            f"Impute and score {WELLS:,} wells", ours, seconds, target, note=f"predict_proba, {name}; {gaps}"
        )

    def error(points: list[np.ndarray]) -> float:
        repeats = [
            model.vote.cast(preparation.realize(values, abandoned, each)).probabilities for each in points
        ]
        return float(
            np.sqrt(np.mean(repeats, axis=2).var(axis=0, ddof=1)[np.isnan(values).any(axis=1)].mean())
        )

    even = [preparation.points(REALIZATIONS, seed) for seed in range(30)]
    independent = [random.integers(1 << 14, size=even[0].shape, dtype=np.uint16) for _ in even]
    yield Row(
        "Monte Carlo error of a well's mean", error(even), error(independent), 3, "", "independent draws"
    )
