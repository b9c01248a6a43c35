"""The well pipeline in plain, vectorised numpy and scikit-learn: the baseline for scoring and training."""

from collections.abc import Callable
from typing import Any

import numpy as np

from leakcore.impute.normal_scores import CELLS, REACH
from leakcore.parallel import CORES
from leakcore.randomness import stream
from leakcore.wells.classifiers import estimator
from leakcore.wells.preprocessing import Preparation, to_inputs, to_levels
from leakcore.wells.resampling import resample

MEMBERS = ("random_forest", "logistic")


def fit_members(inputs: np.ndarray, serious: np.ndarray, ratio: float, seed: int) -> list[Any]:
    """A forest, on all cores, and a logistic regression."""
    inputs, serious = resample(inputs, serious, ratio, stream(seed, "resample"))
    forest, logistic = (estimator(member, len(inputs), seed) for member in MEMBERS)
    return [forest.set_params(n_jobs=CORES).fit(inputs, serious), logistic.fit(inputs, serious)]


def soft_vote(fitted: list[Any], inputs: np.ndarray) -> np.ndarray:
    return np.mean([member.predict_proba(inputs)[:, 1] for member in fitted], axis=0)


def imputer(preparation: Preparation, values: np.ndarray) -> Callable[[int, np.random.Generator], np.ndarray]:
    """A function that draws (wells, realizations, features). Each pattern of gaps is factored once."""
    copula = preparation.copula
    scores = copula.scores(values)
    known_inputs = to_inputs(to_levels(scores))
    cell_inputs = to_inputs(to_levels(copula.scores(copula.cell_values.T))).T
    centred = scores / [column.resolution for column in copula.columns] - copula.mean
    patterns, which = np.unique(np.isnan(scores), axis=0, return_inverse=True)
    groups = []
    for number in np.flatnonzero(patterns.any(axis=1)):
        rows, gaps, known = (
            np.flatnonzero(x) for x in (which == number, patterns[number], ~patterns[number])
        )
        between = copula.covariance[np.ix_(known, gaps)]
        weights = np.linalg.solve(
            copula.covariance[np.ix_(known, known)] + np.diag(copula.noise[known]), between
        )
        lower = np.linalg.cholesky(copula.covariance[np.ix_(gaps, gaps)] - between.T @ weights)
        groups.append((rows, gaps, copula.mean[gaps] + centred[np.ix_(rows, known)] @ weights, lower))

    def draw(realizations: int, random: np.random.Generator) -> np.ndarray:
        inputs = np.repeat(known_inputs[:, np.newaxis], realizations, axis=1)
        for rows, gaps, means, lower in groups:
            normal = means[:, np.newaxis] + random.normal(size=(len(rows), realizations, len(gaps))) @ lower.T
            cells = np.clip(((normal + REACH) * (CELLS / 2 / REACH)).astype(int), 0, CELLS - 1)
            inputs[np.ix_(rows, np.arange(realizations), gaps)] = cell_inputs[gaps, cells]
        return inputs

    return draw
