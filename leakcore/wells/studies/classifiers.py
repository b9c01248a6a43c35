"""Classifiers compared (the paper's Figures 10, 11 and 14), and whether other members would do better."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from leakcore.metrics import Estimate, auc
from leakcore.parallel import map_in_threads
from leakcore.progress import Progress, portion, silent
from leakcore.randomness import stream, subseed
from leakcore.wells.classifiers import MEMBERS, estimator, voter
from leakcore.wells.cross_validation import PreparedFold, fit_voters, prepare_folds, realize_wells
from leakcore.wells.ensemble import Vote
from leakcore.wells.preprocessing import Realizations
from leakcore.wells.resampling import resample
from leakcore.wells.skill import auc_gain, mean_auc
from leakcore.wells.splits import TrainingSet, folds, split
from leakcore.wells.studies.measures import SETS, RatesTable, confusion, roc

DUMMY, SVM, NETWORK, SOFT_VOTE = "dummy", "svm", "neural_network", "soft_vote"
CLASSIFIERS = {
    DUMMY: "Dummy",
    **MEMBERS,
    SVM: "Support vector machine",
    NETWORK: "Neural network",
    SOFT_VOTE: "Soft vote (this model)",
}
SVM_LANDMARKS = 200
STACKED_REALIZATIONS = 4
"""For the classifiers that the compiled vote cannot hold."""

PARAM_GRID = {
    "logistic": ("C", 10),
    "sgd": ("alpha", 5),
    "decision_tree": ("min_samples_leaf", 2),
    "random_forest": ("min_samples_leaf", 3),
    "adaboost": ("learning_rate", 2),
    "gradient_boosting": ("learning_rate", 3),
    SVM: ("linearsvc__C", 5),
    NETWORK: ("alpha", 5),
}
"""The one hyperparameter that is tuned, and the factor by which its default is divided and multiplied."""
_NETWORK_STEPS, _MOST_EPOCHS, _BATCH = 600, 30, 200

Predictor = Callable[[Realizations], np.ndarray]
"""Gives each well's mean probability over its realizations."""

_KEYS = ["classifier", "resampled", "set"]

TOLERATED_IMBALANCE = 0.05
"""Sensitivity and specificity this close count as met."""


def fit_classifier(
    name: str, step: int, members: Sequence[str], inputs: np.ndarray, serious: np.ndarray, seed: int
) -> tuple[Predictor, str]:
    """Fit one of `CLASSIFIERS`, and word its setting. The soft vote is of `members`, as a model fits them."""
    rows = len(inputs)
    if name == SOFT_VOTE:
        fitted = {each: estimator(each, rows, subseed(seed, each)).fit(inputs, serious) for each in members}
        return _voting(fitted), ""
    unfitted, setting = _unfitted(name, rows, subseed(seed, name)), ""
    if name in PARAM_GRID:
        parameter, factor = PARAM_GRID[name]
        default = unfitted.get_params()[parameter]
        value = round(default * factor**step) if isinstance(default, int) else default * factor**step
        unfitted.set_params(**{parameter: value})
        setting = f"{parameter.rpartition('__')[2]} = {value:.3g}"
    if name == NETWORK:
        # A fixed number of passes, where `fit` would go on until it had learnt the noise.
        for _ in range(int(np.clip(_NETWORK_STEPS * _BATCH / rows, 3, _MOST_EPOCHS))):
            unfitted.partial_fit(inputs, serious, classes=[False, True])
    else:
        unfitted.fit(inputs, serious)
    return _voting({name: unfitted}) if name in MEMBERS else _stacking(name, unfitted), setting


def _unfitted(name: str, rows: int, seed: int) -> Any:
    from sklearn import dummy, kernel_approximation, neural_network, pipeline, svm

    if name == DUMMY:
        return dummy.DummyClassifier(strategy="stratified", random_state=seed)
    if name == SVM:
        kernel = kernel_approximation.Nystroem(n_components=min(SVM_LANDMARKS, rows), random_state=seed)
        return pipeline.make_pipeline(kernel, svm.LinearSVC(C=0.1, dual=False, tol=1e-3))
    if name == NETWORK:
        return neural_network.MLPClassifier(
            (32, 16), alpha=0.2 + 300 / rows, learning_rate_init=0.005, random_state=seed
        )
    return estimator(name, rows, seed)


def _voting(fitted: dict[str, Any]) -> Predictor:
    vote = Vote.of([voter(member, each) for member, each in fitted.items()])
    return lambda wells: vote.cast(wells).probabilities.mean(axis=1, dtype=float)


def _stacking(name: str, fitted: Any) -> Predictor:
    def probability(inputs: np.ndarray) -> np.ndarray:
        if name == SVM:
            # The squared hinge loss makes the margin an estimate of 2p - 1.
            return (1 + np.tanh(fitted.decision_function(inputs))) / 2
        return fitted.predict_proba(inputs)[:, 1]

    return lambda wells: np.mean([probability(wells.inputs(r)) for r in range(STACKED_REALIZATIONS)], axis=0)


@dataclass(frozen=True)
class ClassifierStudy:
    """A row of `scores`, and one of ROC `curves`, for each classifier, resampled or not, on each set."""

    scores: RatesTable
    curves: pd.DataFrame

    def row(self, classifier: str, resampled: bool, of_set: str) -> pd.Series:
        """One line of `scores`."""
        return self.scores.set_index(_KEYS).sort_index().loc[classifier, resampled, of_set]


def compare_classifiers(
    wells: TrainingSet, members: Sequence[str], ratio: float, seed: int = 0, progress: Progress = silent
) -> ClassifierStudy:
    """Fit five fold models of each classifier on the training set, and judge them on all three sets.

    A training well is predicted by the one fold model that never saw it. A validation or test well is
    flagged by a hard vote of the five, and ranked by their mean probability. Each classifier keeps the
    setting with which its first fold model has the best validation AUC. The test set decides nothing.

    Parameters
    ----------
    wells, members, ratio, seed, progress
        As in `validate`.

    Examples
    --------
    With `tested` from `training_wells`::

        compare_classifiers(tested, ["logistic"], 1.0).row("svm", True, "test")["auc"]
    """
    sets = dict(zip(SETS, (wells.take(rows) for rows in split(wells, seed)), strict=True))
    training, validation = sets["training"], sets["validation"]
    prepared = prepare_folds(training, folds(training, seed), seed, portion(progress, 0, 0.05))
    unseen = {
        name: [realize_wells(fold.preparation, sets[name], fold.seed) for fold in prepared]
        for name in SETS[1:]
    }
    plain = [(fold.train.inputs(), fold.serious) for fold in prepared]
    balanced = [resample(*plain[n], ratio, stream(fold.seed, "resample")) for n, fold in enumerate(prepared)]

    def evaluate_one(entry: tuple[str, bool]) -> list[tuple[dict[str, Any], np.ndarray]]:
        name, resampled = entry

        def fit(number: int, step: int) -> tuple[Predictor, str]:
            inputs, serious = (balanced if resampled else plain)[number]
            return fit_classifier(name, step, members, inputs, serious, prepared[number].seed)

        tried = {step: fit(0, step) for step in ((0, -1, 1) if name in PARAM_GRID else (0,))}
        best = max(tried, key=lambda step: auc(validation.serious, tried[step][0](unseen["validation"][0])))
        models = [tried[best][0], *(fit(number, best)[0] for number in range(1, len(prepared)))]
        votes = {"training": np.empty((1, len(training)))}
        for model, fold in zip(models, prepared, strict=True):
            votes["training"][0, fold.test_rows] = model(fold.test)
        for part, realized in unseen.items():
            votes[part] = np.array([model(each) for model, each in zip(models, realized, strict=True)])
        about = {"classifier": name, "resampled": resampled, "setting": tried[best][1]}
        return [_metrics(sets[part], votes[part], {**about, "set": part}) for part in SETS]

    entries = product(CLASSIFIERS, (False, True))
    results = map_in_threads(evaluate_one, entries, portion(progress, 0.05, 1), "Comparing classifiers")
    scores, curves = zip(*(row for rows in results for row in rows), strict=True)
    return ClassifierStudy(pd.DataFrame(scores), pd.DataFrame(curves).round(4).rename(columns=str))


def _metrics(
    wells: TrainingSet, votes: np.ndarray, about: dict[str, Any]
) -> tuple[dict[str, Any], np.ndarray]:
    """From each fold model's probabilities, (models, wells)."""
    flagged, scores = (votes > 0.5).mean(axis=0) > 0.5, votes.mean(axis=0)
    area = mean_auc(wells, [scores])
    interval = {"auc": area.value, "low": area.low, "high": area.high}
    return about | confusion(wells.serious, flagged) | interval, roc(wells.serious, scores)


@dataclass(frozen=True)
class Choice:
    """A set of members, its AUC, and its `gain` in AUC over the model's own members."""

    members: tuple[str, ...]
    auc: float
    gain: Estimate


@dataclass(frozen=True)
class Choices:
    """The model's own `auc`, the `others` best first, and its sensitivity less its specificity."""

    auc: float
    others: tuple[Choice, ...]
    imbalance: Estimate

    @property
    def winner(self) -> Choice | None:
        """The best of the choices that beat the model by more than their noise."""
        return next((choice for choice in self.others if choice.gain.low > 0), None)

    @property
    def unbalanced(self) -> bool:
        """Whether the ratio leaves the two rates further apart than chance or the tolerance explains."""
        gap = self.imbalance
        return abs(gap.value) > TOLERATED_IMBALANCE and not gap.low <= 0 <= gap.high


def compare_choices(
    wells: TrainingSet, members: Sequence[str], ratio: float, seed: int = 0, progress: Progress = silent
) -> Choices:
    """Cross-validate each member alone and each pair, against `members` on the same folds.

    Parameters
    ----------
    wells, members, ratio, seed, progress
        As in `validate`.

    Examples
    --------
    With `tested` from `training_wells`::

        compare_choices(tested, ["logistic"], 1.0).winner
    """

    def predict(fold: PreparedFold) -> np.ndarray:
        voters = fit_voters(fold.train.inputs(), fold.serious, list(MEMBERS), ratio, fold.seed)
        votes = [Vote.of([each]).cast(fold.test) for each in voters]
        return np.column_stack([vote.probabilities.mean(axis=1) for vote in votes])

    prepared = prepare_folds(wells, folds(wells, seed), seed, portion(progress, 0, 0.1))
    predictions = map_in_threads(predict, prepared, portion(progress, 0.1, 1), "Trying other members")
    alone = pd.DataFrame(np.concatenate(predictions), columns=list(MEMBERS), dtype=float)
    held_out = wells.take(np.concatenate([fold.test_rows for fold in prepared]))
    own = alone[list(members)].mean(axis=1).to_numpy()
    singles_and_pairs = (*combinations(MEMBERS, 1), *combinations(MEMBERS, 2))
    candidates = [each for each in singles_and_pairs if set(each) != set(members)]
    others = []
    for candidate in candidates:
        scores = alone[list(candidate)].mean(axis=1).to_numpy()
        gain = auc_gain(held_out, [scores], [own], len(candidates))
        others.append(Choice(candidate, auc(held_out.serious, scores), gain))
    others.sort(key=lambda choice: -choice.auc)
    return Choices(auc(held_out.serious, own), tuple(others), _imbalance(held_out.serious, own > 0.5))


def _imbalance(serious: np.ndarray, flagged: np.ndarray) -> Estimate:
    rates = confusion(serious, flagged)
    gap = rates["sensitivity"] - rates["specificity"]
    half = 1.96 * float(np.sqrt(sum(flagged[side].var() / side.sum() for side in (serious, ~serious))))
    return Estimate(gap, gap - half, gap + half)
