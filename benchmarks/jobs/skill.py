"""Skill on the two real sets of tests, beside CatBoost and oldest first, on the same folds."""

import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from catboost import CatBoostClassifier

from benchmarks.harness import Row
from leakcore.metrics import auc
from leakcore.progress import silent
from leakcore.tables.reading import Reading, ReadOptions
from leakcore.wells import TrainSettings, read_wells, training_wells
from leakcore.wells.cross_validation import in_row_order, prepare_folds
from leakcore.wells.splits import FOLDS, Fold, TrainingSet, folds, forward_fold
from leakcore.wells.training import fit_vote

SEEDS, TOLERANCE = range(3), 0.01
RATIO = 1.0
"""Near where the search ends on both sets. The ratio hardly changes the order of wells."""
_TREES, _BORDERS = 200, 32
COLORADO = ReadOptions({"Form.Status": "label"}, values={"APPROVED": "no leak", "FAILED": "serious"})


def leakcore(wells: TrainingSet, parts: list[Fold], ratio: float, seed: int) -> np.ndarray:
    """The whole vote that `train` would fit on each fold. A card's AUC comes from a fifth of such a vote."""
    prepared, by_fold = prepare_folds(wells, parts, seed), []
    for fold, (train, _) in zip(prepared, parts, strict=True):
        training = wells.take(train)
        realized = fold.preparation.realize_training(training, seed, FOLDS)
        vote = fit_vote(training, realized, TrainSettings(seed=seed), ratio, silent)
        by_fold.append(vote.cast(fold.test).probabilities.mean(axis=1))
    return in_row_order(prepared, by_fold)


def catboost(wells: TrainingSet, parts: list[Fold], seed: int) -> np.ndarray:
    """On the same columns as the file gives them: it treats gaps and categories, and sets its own rate."""
    table = wells.table[[feature.name for feature in wells.features]].dropna(axis=1, how="all")
    words = list(table.select_dtypes("category"))
    table = table.assign(**{name: table[name].astype("str").fillna("").astype(object) for name in words})
    scores = np.full(len(wells), np.nan)
    for train, test in parts:
        model = CatBoostClassifier(
            _TREES,
            border_count=_BORDERS,
            thread_count=1,
            random_seed=seed,
            verbose=False,
            allow_writing_files=False,
        )
        model.fit(table.iloc[train], wells.serious[train], cat_features=words)
        scores[test] = model.predict_proba(table.iloc[test])[:, 1]
    return scores[~np.isnan(scores)]


def row(job: str, ours: float, theirs: float, baseline: str) -> Row:
    verdict = "met" if ours >= theirs - TOLERANCE else "MISSED"
    return Row(
        job, ours, unit="AUC", note=f"{baseline} {theirs:.3f}; within {TOLERANCE} or better, {verdict}"
    )


def compare(name: str, reading: Reading) -> Iterator[Row]:
    wells = training_wells(reading)
    trials = {"random folds": [folds(wells, seed) for seed in SEEDS]}
    if division := forward_fold(wells, reading.data.get("test_date")):
        trials["later tests"] = [[division[0]] for _ in SEEDS]
    for trial, repeats in trials.items():
        areas = []
        for seed, parts in zip(SEEDS, repeats, strict=True):
            serious = wells.serious[np.sort(np.concatenate([test for _, test in parts]))]
            ours = leakcore(wells, parts, RATIO, seed)
            areas.append((auc(serious, ours), auc(serious, catboost(wells, parts, seed))))
        own, theirs = np.mean(areas, axis=0)
        yield row(f"{name}, {trial}", own, theirs, "CatBoost")
        if wells.ages is not None and trial == "random folds":
            yield row(f"{name}, {trial}", own, auc(wells.serious, wells.ages), "oldest first")


def run() -> Iterator[Row]:
    folder = Path(os.environ.get("LEAKCORE_REFERENCE_DATA", ""), "wells")
    if not folder.is_dir():
        print("The skill benchmark needs the real files: set LEAKCORE_REFERENCE_DATA.")
        return
    yield from compare("Alberta's 499 wells", read_wells(folder / "alberta_tested_wells.csv"))
    yield from compare("Colorado's tests", read_wells(folder / "colorado_integrity_tests.csv", COLORADO))
