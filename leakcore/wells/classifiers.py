"""The training settings, the classifiers of a model's vote, and how each is copied out of scikit-learn."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.special import expit

from leakcore.errors import LeakcoreError
from leakcore.wells.ensemble import Tree, Voter

MEMBERS = {
    "logistic": "Logistic regression",
    "sgd": "Stochastic gradient descent",
    "decision_tree": "Decision tree",
    "random_forest": "Random forest",
    "adaboost": "AdaBoost",
    "gradient_boosting": "Gradient boosting",
}
FOREST_TREES = 40

LOWEST_RATIO, HIGHEST_RATIO = 0.05, 20.0


@dataclass(frozen=True)
class TrainSettings:
    """How to train a well model.

    Parameters
    ----------
    members : tuple of str
        The classifiers of the vote, from `MEMBERS`.
    ratio : float, optional
        Serious wells for each other well after resampling, 0.05 to 20. By default it is searched for.
    features : tuple of str
        The file's own columns to use beside the default features. Name only those known before the test.
    seed : int
        The same seed and wells give the same model.
    without : tuple of str
        Default features to leave out, such as "licensee", "place" or "blanks".
    vouched : tuple of str
        Those of `features` that the test did not change, although untested wells differ in them.

    Examples
    --------
    >>> TrainSettings(members=("Random forest", "random-forest", "SGD")).members
    ('random_forest', 'sgd')
    """

    members: tuple[str, ...] = ("random_forest", "logistic")
    ratio: float | None = None
    features: tuple[str, ...] = ()
    seed: int = 0
    without: tuple[str, ...] = ()
    vouched: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("members", "features", "without", "vouched"):
            given = getattr(self, name)
            words = (given,) if isinstance(given, str) else given
            spelled = map(member_name, words) if name == "members" else words
            object.__setattr__(self, name, tuple(dict.fromkeys(spelled)))
        if not self.members:
            raise LeakcoreError("Choose at least one member for the vote.")
        if self.ratio is not None and not LOWEST_RATIO <= self.ratio <= HIGHEST_RATIO:
            raise LeakcoreError(
                f"The ratio must be from {LOWEST_RATIO:g} to {HIGHEST_RATIO:g}, not {self.ratio:g}."
            )


def member_name(asked: str) -> str:
    """The key of a member, however it was spelled."""
    name = asked.strip().lower().replace("-", "_").replace(" ", "_")
    for key, label in MEMBERS.items():
        if name in (key, label.lower().replace(" ", "_")):
            return key
    raise LeakcoreError(f'"{asked}" is not a member. Choose from: {", ".join(MEMBERS)}.')


def estimator(member: str, rows: int, seed: int, trees: int = FOREST_TREES) -> Any:
    """An unfitted scikit-learn classifier for `rows` training rows.

    Leaves grow with the square root of the rows. Small ones would learn to tell simulated rows from real
    ones, rather than serious from not.
    """
    from sklearn import ensemble, linear_model, tree

    leaf = max(5, round(rows**0.5 / 3))
    match member_name(member):
        case "logistic":
            return linear_model.LogisticRegression(C=0.03, solver="newton-cholesky")
        case "sgd":
            return linear_model.SGDClassifier("log_loss", alpha=0.01 + 30 / rows, random_state=seed)
        case "decision_tree":
            return tree.DecisionTreeClassifier(max_depth=6, min_samples_leaf=4 * leaf, random_state=seed)
        case "random_forest":
            return ensemble.RandomForestClassifier(
                trees, min_samples_leaf=leaf, max_samples=0.5, random_state=seed
            )
        case "adaboost":
            return _adaboost()(n_estimators=60, learning_rate=0.5, random_state=seed)
        case _:
            return ensemble.GradientBoostingClassifier(
                subsample=0.5, min_samples_leaf=leaf, max_features="sqrt", init="zero", random_state=seed
            )


@cache
def _adaboost() -> Any:
    from sklearn.ensemble import AdaBoostClassifier

    class AdaBoost(AdaBoostClassifier):
        def fit(self, X: np.ndarray, y: np.ndarray) -> Any:
            """scikit-learn raises if the first stump only ties with chance. A hair's tilt rules that out."""
            return super().fit(X, y, sample_weight=1 + 1e-6 * y)

        def predict_proba(self, X: np.ndarray) -> np.ndarray:
            """The stumps' weights add up to log-odds. Rescaled, as is usual, weak ones seem sure."""
            serious = expit(self.decision_function(X) * self.estimator_weights_.sum() / 2)
            return np.column_stack([1 - serious, serious])

    return AdaBoost


def voter(member: str, fitted: Any) -> Voter:
    """The arrays that reproduce `fitted.predict_proba`."""
    no_slopes = np.zeros(fitted.n_features_in_)
    match member_name(member):
        case "logistic" | "sgd":
            return Voter(True, float(fitted.intercept_[0]), fitted.coef_[0].astype(float), ())
        case "decision_tree" | "random_forest":
            grown = [each.tree_ for each in getattr(fitted, "estimators_", [fitted])]
            trees = [_tree(each, each.value[:, 0, 1] / len(grown)) for each in grown]
            return Voter(False, 0.0, no_slopes, tuple(trees))
        case "adaboost":
            weights, grown = fitted.estimator_weights_, [each.tree_ for each in fitted.estimators_]
            signs = [np.where(each.value[:, 0, 1] > each.value[:, 0, 0], 1.0, -1.0) for each in grown]
            trees = [_tree(grown[n], weights[n] * sign) for n, sign in enumerate(signs)]
        case _:
            grown = [each.tree_ for each in fitted.estimators_[:, 0]]
            trees = [_tree(each, fitted.learning_rate * each.value[:, 0, 0]) for each in grown]
    return Voter(True, 0.0, no_slopes, tuple(trees))


def _tree(grown: Any, values: np.ndarray) -> Tree:
    branches = np.column_stack([grown.children_left, grown.children_right])
    return Tree(branches, grown.feature, grown.threshold, values, grown.weighted_n_node_samples)
