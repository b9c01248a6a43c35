"""LU imputation as a scikit-learn transformer."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from leakcore.impute.copula import Copula
from leakcore.impute.simulation import check_realizations, value_keys
from leakcore.randomness import stream


class LUImputer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Fill gaps with random draws that keep each column's distribution and the correlations between them.

    Known values never change, and a gap gets a value that occurred in its column. A column that was empty
    in `fit` stays empty. After `fit`, `correlation_` holds the normal-score correlations.

    Parameters
    ----------
    random_state : int
        The same seed and row give the same draws.

    Examples
    --------
    >>> table = np.array([[1.0, 10.0], [2.0, 20.0], [3.0, 30.0], [4.0, 40.0], [4.0, np.nan]])
    >>> imputer = LUImputer().fit(table)
    >>> draws = imputer.sample(table, realizations=100)
    >>> draws.shape, float(np.median(draws[:, 4, 1]))
    ((100, 5, 2), 40.0)
    """

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> "LUImputer":
        """Learn the distributions and correlations of `X`, in which NaN marks a gap."""
        self.copula_ = Copula.fit(validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan"))
        self.correlation_ = self.copula_.correlation
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """One realization of `X`."""
        return self.sample(X, 1)[0]

    def sample(self, X: ArrayLike, realizations: int = 100) -> np.ndarray:
        """Many realizations of `X`, as (realizations, rows, columns)."""
        check_is_fitted(self)
        table = validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")
        copies = self.copula_.complete(table, value_keys(table), realizations, self.random_state)
        return np.fromiter(copies, dtype=(np.float64, table.shape), count=check_realizations(realizations))

    def simulate(self, rows: int) -> np.ndarray:
        """New rows like those seen in `fit`."""
        check_is_fitted(self)
        return self.copula_.simulate(rows, stream(self.random_state, "new rows"))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
