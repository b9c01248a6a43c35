"""Refusing features that give the label away. They would look brilliant in training and be blank in use."""

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.metrics import auc
from leakcore.wells.features import Feature
from leakcore.wells.preprocessing import Encoding
from leakcore.wells.splits import Fold, TrainingSet, folds

_TOO_GOOD_AUC = 0.95
_PURE, _TELLING_SHARE, _FEWEST = 0.98, 0.25, 20

_BINS = 16
_COMMON = 5


def check_leakage(wells: TrainingSet, seed: int) -> None:
    """Refuse, by name, a feature that all but settles the label, by its value or by being blank."""
    parts = folds(wells, seed, "leakage")
    labels = [wells.serious] if wells.leaked.all() else [wells.serious, wells.leaked]
    for feature in wells.features:
        if evidence := next(filter(None, (_evidence(feature, wells, label, parts) for label in labels)), ""):
            remedy = "Leave it out" if feature.requested else "Remove the column, or correct it,"
            raise LeakcoreError(
                f'"{feature.label}" gives the label away: {evidence}. It was probably recorded after the '
                f"test, or differently for serious wells. {remedy} and train again."
            )


def _evidence(feature: Feature, wells: TrainingSet, label: np.ndarray, parts: list[Fold]) -> str:
    column = wells.table[feature.name]
    if column.isna().all():
        return ""
    codes = column.cat.codes.to_numpy() + 1 if feature.categorical else quantile_bins(column.to_numpy())
    bins = pd.Series(codes, dtype="category")
    area = auc(label, Encoding.fit(bins, label).cross_fitted(bins, label, parts))
    if not feature.categorical:
        rising = auc(label, column.fillna(column.median()).to_numpy())
        area = max(area, rising, 1 - rising)
    if area >= _TOO_GOOD_AUC:
        return f"by itself it tells the results apart with an AUC of {area:.2f}"
    rarer = label if label.mean() <= 0.5 else ~label
    hits, sizes = np.bincount(codes, rarer), np.bincount(codes)
    telling = hits[(hits >= _PURE * sizes) & (sizes >= _FEWEST / 4)].sum()
    # A strong measured property, such as age, may honestly settle its extremes.
    if (feature.requested or feature.categorical) and telling >= max(_FEWEST, _TELLING_SHARE * rarer.sum()):
        return f"some of its values settle the result of {telling:,.0f} wells"
    return ""


def quantile_bins(values: np.ndarray) -> np.ndarray:
    """Number the bins, which have about equal counts. A common value stands alone, and gaps are bin 0.

    >>> np.unique(quantile_bins(np.array([np.nan, 0.0, *[1.0] * 99])), return_counts=True)[1].tolist()
    [1, 1, 99]
    """
    edges = np.unique(np.nanquantile(values, np.linspace(0, 1, _BINS + 1), method="nearest"))
    common = edges[[(values == edge).sum() >= _COMMON for edge in edges]]
    places = np.searchsorted(edges[:-1], values, "right") + np.searchsorted(common, values, "left")
    return np.where(np.isnan(values), 0, places + np.searchsorted(common, values, "right"))
