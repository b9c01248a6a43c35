"""A trained groundwater model and its file: background (Wen et al. 2021, Figure 3), validation and card."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from leakcore.store.model_file import Arrays, pack_model, unpack_model
from leakcore.store.serialization import from_plain, to_plain
from leakcore.tables.writing import write_atomically
from leakcore.water.analytes import PREDICTORS
from leakcore.water.ensemble import F1_WEIGHT, Ensemble
from leakcore.water.features import measured
from leakcore.water.nondetects import LimitRange
from leakcore.water.statuses import LIKELY_AT

LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
METHODS = ("pearson", "spearman")
BINS = np.arange(11) / 10
SODIUM_RICH = 100.0
"""mg/L."""
KIND = "water"
_WEAK_AUC = 0.8
_ENSEMBLE_ARRAYS = ("pairs", "coefficients", "auc", "f1")
_BACKGROUND_ARRAYS = ("quantiles", "ranges", "correlations", "pair_counts")


@dataclass(frozen=True, eq=False)
class Background:
    """Arrays follow `analytes`, except the correlations, which follow `correlated`."""

    analytes: tuple[str, ...]
    quantiles: np.ndarray
    """By class (low methane, high methane), analyte and `LEVELS`."""
    ranges: np.ndarray
    """The least and greatest value of each analyte that is not unusual."""
    correlations: np.ndarray
    """By `METHODS`, then a square matrix."""
    pair_counts: np.ndarray
    """The samples behind each correlation."""

    @property
    def correlated(self) -> tuple[str, ...]:
        return ("CH4", *self.analytes, *(("H",) if "pH" in self.analytes else ()))

    @property
    def limits(self) -> LimitRange:
        """From the lower class's 5th percentile to the higher class's median."""
        floor, ceiling = (self.quantiles[..., LEVELS.index(level)] for level in (0.05, 0.5))
        return LimitRange(self.analytes, floor.min(axis=0), ceiling.max(axis=0))

    def correlation(self, method: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The "pearson" or "spearman" matrix, and its two-sided p-values by Student's t."""
        r, names = self.correlations[METHODS.index(method)], list(self.correlated)
        degrees_of_freedom = np.where(self.pair_counts > 2, self.pair_counts - 2, np.nan)
        p = betainc(degrees_of_freedom / 2, 0.5, np.clip(1 - r * r, 0, 1))
        return pd.DataFrame(r, names, names), pd.DataFrame(p, names, names)

    def outside(self, samples: pd.DataFrame) -> np.ndarray:
        """Samples by analytes: true where a value lies beyond the training data."""
        values = np.column_stack([measured(samples, name) for name in self.analytes])
        # Many samples sit at a reporting limit that ends the range. A change of unit must not tip them over.
        margin = 1e-9 * np.abs(self.ranges).T
        detected = ~samples[[f"{name}_censored" for name in self.analytes]].to_numpy(bool)
        return (values < self.ranges[:, 0] - margin[0]) | (
            detected & (values > self.ranges[:, 1] + margin[1])
        )


def describe_background(
    samples: pd.DataFrame, high: np.ndarray, analytes: Sequence[str], weights: np.ndarray
) -> Background:
    """Summarise the samples that were fitted.

    A range holds all but the outer 0.1% of all samples, which keeps junk values from stretching it, and all
    but the outer 1% of the few high-methane ones.
    """
    values = pd.DataFrame({name: measured(samples, name) for name in analytes})
    quantiles = class_quantiles(values, high, weights, LEVELS)
    ends = pd.concat([values.quantile([0.001, 0.999]), values[high].quantile([0.01, 0.99])])
    values.insert(0, "CH4", samples["CH4"].to_numpy(float))
    if "pH" in values:
        values["H"] = 10.0 ** -values["pH"] * 1e6
    present = values.notna().to_numpy(float)
    return Background(
        tuple(analytes),
        quantiles,
        np.column_stack([ends.min(), ends.max()]),
        np.stack([values.corr(method) for method in METHODS]),
        (present.T @ present).astype(np.int64),
    )


def class_quantiles(
    values: pd.DataFrame, high: np.ndarray, weights: np.ndarray, levels: Sequence[float]
) -> np.ndarray:
    """By class (low methane, high methane), column and level; blank where a class has no value."""
    found = np.full((2, values.shape[1], len(levels)), np.nan)
    for at, column in enumerate(values.to_numpy(float).T):
        for side, members in enumerate((~high, high)):
            if (rows := members & np.isfinite(column)).any():
                found[side, at] = np.quantile(
                    column[rows], levels, weights=weights[rows], method="inverted_cdf"
                )
    return found


@dataclass(frozen=True)
class KnownSample:
    """A sample whose origin is known from other evidence, and the likelihood it was given."""

    name: str
    label: str
    likelihood: float


@dataclass(frozen=True)
class Validation:
    """Each histogram counts samples by tenths of the vote share; a bin includes its lower edge."""

    auc: float
    """With each site counting once."""
    sodium_auc: float
    """Of sodium alone, on the same samples: the baseline to beat."""
    high: tuple[int, ...]
    """The baseline's own high-methane samples."""
    low: tuple[int, ...]
    """Its low-methane samples, as if they had been given methane."""
    sodium_rich: tuple[int, ...]
    """Those of the low-methane samples that have over 100 mg/L of sodium."""
    known: tuple[KnownSample, ...] = ()


def reaching(histogram: tuple[int, ...], likelihood: float = LIKELY_AT) -> tuple[int, int]:
    """The samples at or above a likelihood, and all samples.

    >>> reaching((5, 0, 0, 0, 0, 0, 0, 1, 2, 2))
    (4, 10)
    """
    return sum(histogram[round(likelihood * 10) :]), sum(histogram)


@dataclass(frozen=True)
class TrainSettings:
    """How a groundwater model is trained.

    Parameters
    ----------
    f1_weight : float
        From 0 to 1. Pairs rank by `f1_weight` x F1 + (1 - `f1_weight`) x AUC.
    seed : int
        Decides which sites share a fold.

    Examples
    --------
    >>> TrainSettings(seed=1)
    TrainSettings(f1_weight=0.7, seed=1)
    """

    f1_weight: float = F1_WEIGHT
    seed: int = 0


@dataclass(frozen=True)
class Card:
    """Where a model came from and how well it does."""

    name: str
    source: str
    input_sha256: str
    synthetic: bool
    settings: TrainSettings
    analytes: tuple[str, ...]
    pairs: int
    """Mirror images counted."""
    rows: int
    """In the training file."""
    samples: int
    """Fitted."""
    high: int
    high_sites: int
    impacted: int
    """Used for F1."""
    natural: int
    validation: Validation

    @property
    def ranking(self) -> str:
        """How the pairs were ranked, as a sentence."""
        if not self.impacted:
            return "Pairs are ranked by AUC alone: no high-methane sample was labelled impacted."
        weight = self.settings.f1_weight
        return (
            f"Pairs are ranked by {weight:g} x F1 + {1 - weight:g} x AUC, with F1 on {self.impacted:,} "
            f"impacted and {self.natural:,} natural samples."
        )

    def cautions(self) -> list[str]:
        """Reasons, from its own validation, not to act on this model's results."""
        flagged, high = reaching(self.validation.high)
        cautions = []
        if self.validation.auc < _WEAK_AUC:
            cautions.append(
                f"Chemistry says little about methane in the baseline (AUC {self.validation.auc:.2f}), so "
                "its likelihoods mean little."
            )
        if flagged > high / 4:
            cautions.append(
                f"Of the baseline's own {high:,} high-methane samples, {flagged:,} read as likely anomalous. "
                "Unless they are, and only lack the label, expect many false alarms."
            )
        return cautions

    def summary(self) -> list[str]:
        """The card as lines of text."""
        validation = self.validation
        lines = [
            f"{self.name}: trained on {'SYNTHETIC data, ' if self.synthetic else ''}{self.source}",
            f"{self.samples:,} of {self.rows:,} samples fitted; {self.high:,} of them, from "
            f"{self.high_sites:,} sites, hold 10 mg/L of methane or more.",
            f"{self.pairs:,} pairs of features from {', '.join(self.analytes)}.",
            self.ranking,
            f"On held-out sites, the vote tells high methane from low at AUC {validation.auc:.3f} "
            f"(sodium alone: {validation.sodium_auc:.3f}).",
            "Likely anomalous: {:,} of {:,} high-methane samples; ".format(*reaching(validation.high))
            + "{:,} of {:,} low-methane samples, were they given methane.".format(*reaching(validation.low)),
        ]
        for label in sorted({sample.label for sample in validation.known}):
            found = [sample.likelihood for sample in validation.known if sample.label == label]
            span = f"{min(found):.2f}" + (f" to {max(found):.2f}" if len(found) > 1 else "")
            lines.append(f"Samples known to be {label}, never seen in training: {len(found)}, at {span}.")
        return lines + self.cautions()


@dataclass(frozen=True, eq=False)
class WaterModel:
    """Coefficients and aggregates; it holds no training sample's chemistry or location.

    >>> from leakcore import water
    >>> water.builtin_model().card.pairs
    4465
    """

    card: Card
    ensemble: Ensemble
    background: Background

    def to_bytes(self) -> bytes:
        arrays = {name: getattr(self.ensemble, name) for name in _ENSEMBLE_ARRAYS}
        arrays |= {name: getattr(self.background, name) for name in _BACKGROUND_ARRAYS}
        return pack_model(KIND, to_plain(self.card), arrays)

    def save(self, path: str | Path) -> None:
        write_atomically(path, self.to_bytes())


def load_model(source: str | Path | bytes) -> WaterModel:
    """Open a saved groundwater model.

    Parameters
    ----------
    source : str, Path or bytes
        A file that `WaterModel.save` wrote, or its contents.

    Examples
    --------
    >>> from leakcore import water
    >>> load_model(water.builtin_model().to_bytes()).card.pairs
    4465
    """
    return unpack_model(source, KIND, _build)


def _build(saved: dict[str, Any], arrays: Arrays) -> WaterModel:
    card: Card = from_plain(Card, saved)
    analytes, settings = card.analytes, card.settings
    pairs, coefficients, aucs, f1 = (arrays[name] for name in _ENSEMBLE_ARRAYS)
    background = Background(analytes, *(arrays[name] for name in _BACKGROUND_ARRAYS))
    ensemble = Ensemble(analytes, pairs, coefficients, aucs, f1, background.limits, settings.f1_weight)
    count, side = len(pairs), len(background.correlated)
    shapes = [(count, 2), (count, 3), (count,), (count,)]
    shapes += [(2, len(analytes), len(LEVELS)), (len(analytes), 2), (len(METHODS), side, side), (side, side)]
    consistent = (
        [arrays[name].shape for name in _ENSEMBLE_ARRAYS + _BACKGROUND_ARRAYS] == shapes
        and "Na" in analytes
        and set(analytes) <= set(PREDICTORS)
        and pairs.min() >= 0
        and ensemble.copies.sum() == card.pairs
        and np.isfinite(np.column_stack([coefficients, aucs])).all()
        and len(card.validation.high) == len(card.validation.low) == len(BINS) - 1
        and card.summary()
    )
    if not consistent:
        raise ValueError("The model's parts do not fit together.")
    return WaterModel(card, ensemble, background)
