"""The groundwater pairs beside scikit-learn, and the other groundwater jobs, small and large."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, timed
from leakcore import water
from leakcore.demo.water import synthetic_samples
from leakcore.demo.wells import synthetic_wells
from leakcore.parallel import CORES
from leakcore.randomness import stream
from leakcore.ui.reports.water import water_report
from leakcore.water.analytes import PREDICTORS
from leakcore.water.features import distinct_pairs, feature_values, features_of
from leakcore.water.kernel import fit_pairs
from leakcore.water.proximity import proximity
from leakcore.water.sites import FOLDS, site_folds
from leakcore.water.training import assign_roles

PAPER_SAMPLES = 19_102
PAIRS_TIMED = 48


def run() -> Iterator[Row]:
    yield pairs_row()
    reading = synthetic_samples(PAPER_SAMPLES).reading()
    seconds, model = timed(partial(water.train, reading), 1)
    yield Row("Water: train and validate, 19,102 samples", seconds)
    yield Row("Water: report", timed(partial(water_report, model, water.score(reading, model)))[0])
    for samples, wells in ((1_000, 1_000), (PAPER_SAMPLES, 600_000), (300_000, 600_000)):
        reading, around = synthetic_samples(samples).reading(), synthetic_wells(wells, tested=False).reading()
        yield Row(f"Water: score {samples:,} samples", timed(partial(water.score, reading))[0])
        seconds, _ = timed(partial(proximity, reading.data, around.data), 1)
        yield Row(f"Water: proximity, {samples:,} samples to {wells:,} dated wells", seconds)
    with tempfile.TemporaryDirectory() as folder:
        synthetic_samples(PAPER_SAMPLES).table.to_csv(f"{folder}/s.csv", index=False)
        for job, output in (("score", "o.csv"), ("train", "o.model"), ("evaluate", "o.html")):
            command = [sys.executable, "-m", "leakcore", "water", job, "s.csv", "-o", output]
            seconds, _ = timed(partial(subprocess.check_output, command, cwd=folder), 1)
            yield Row(f"leakcore water {job}, 19,102 samples", seconds)


def pairs_row() -> Row:
    """Both sides fit each distinct pair once on all rows and once for each fold, and score the folds."""
    samples = synthetic_samples(PAPER_SAMPLES).reading().data
    roles, features = assign_roles(samples, 0), features_of(PREDICTORS)
    values, pairs = feature_values(samples, features), distinct_pairs(features)
    fold = site_folds(roles.site, roles.high, 0)
    ours, fits = timed(partial(fit_pairs, values, pairs, roles.high, fold))

    chosen = stream(0, "timed pairs").choice(len(pairs), PAIRS_TIMED, replace=False)
    with threadpool_limits(1):
        seconds, aucs = timed(
            lambda: [plain_pair(values, pair, roles.high, fold) for pair in pairs[chosen]], 1
        )
    # scikit-learn stops at its default tolerance, a little short of the optimum.
    np.testing.assert_allclose(fits.auc[chosen], aucs, atol=2e-3)
    return Row(
        "Fit and cross-validate all pairs on 19,102 samples",
        ours,
        seconds * len(pairs) / PAIRS_TIMED / CORES,
        target=100,
        note=f"baseline: {PAIRS_TIMED} of {len(pairs):,} pairs, credited with perfect use of {CORES} cores",
    )


def plain_pair(values: np.ndarray, pair: np.ndarray, high: np.ndarray, fold: np.ndarray) -> float:
    x = values[:, np.unique(pair)]
    whole = np.isfinite(x).all(axis=1)
    x, high, fold = x[whole], high[whole], fold[whole]
    model, aucs = LogisticRegression(class_weight="balanced").fit(x, high), []
    for held_out in (fold == number for number in range(FOLDS)):
        model.fit(x[~held_out], high[~held_out])
        aucs.append(roc_auc_score(high[held_out], model.decision_function(x[held_out])))
    return float(np.mean(aucs))
