"""Training at the paper's size, beside the paper's sweep of 22 ratios over 5 folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.harness import Row, timed
from benchmarks.plain_wells import fit_members, imputer, soft_vote
from leakcore.demo import synthetic_wells
from leakcore.metrics import auc
from leakcore.wells import score, train
from leakcore.wells.cross_validation import prepare_folds
from leakcore.wells.features import feature_table
from leakcore.wells.preprocessing import Preparation
from leakcore.wells.splits import folds, split, training_set_of


def run() -> Iterator[Row]:
    history = synthetic_wells(27_404, 6, tested=True).reading()

    def sweep() -> tuple[Preparation, list[Any]]:
        wells = training_set_of(history)
        training = wells.take(split(wells, 0)[0])
        prepared, gaps = prepare_folds(training, folds(training, 0), 0), {}
        serious = np.concatenate([training.serious[fold.test_rows] for fold in prepared])
        for ratio in np.linspace(0.25, 1.95, 22):
            votes = [
                soft_vote(fit_members(fold.train.inputs(), fold.serious, ratio, 0), fold.test.inputs())
                for fold in prepared
            ]
            called = np.concatenate(votes) > 0.5
            gaps[ratio] = abs(called[serious].mean() - (~called[~serious]).mean())
        preparation, ratio = Preparation.fit(wells), min(gaps, key=gaps.__getitem__)
        inputs = preparation.realize_training(wells, 0).inputs()
        parts = enumerate(train_rows for train_rows, _ in folds(wells, 0))
        return preparation, [
            member
            for seed, rows in parts
            for member in fit_members(inputs[rows], wells.serious[rows], ratio, seed)
        ]

    ours, model = timed(lambda: train(history), 2)
    seconds, (preparation, fitted) = timed(sweep, 1)
    fresh = synthetic_wells(20_000, 7, tested=False)
    reading, serious = fresh.reading(), fresh.outcome == "serious"
    draw = imputer(preparation, preparation.values(feature_table(reading, preparation.features)))
    drawn = draw(20, np.random.default_rng(0)).reshape(-1, len(preparation.features))
    theirs = auc(serious, soft_vote(fitted, drawn).reshape(-1, 20).mean(axis=1))
    skill = auc(serious, score(reading, model)["balanced_probability"].sort_index().to_numpy())
    assert skill > theirs - 0.003, "the faster training lost skill"
    yield Row(
        "Train on 27,404 wells",
        ours,
        seconds,
        5,
        note=f"22 ratios x 5 folds; AUC {skill:.3f} and {theirs:.3f}",
    )
