"""Train a groundwater model on a regional baseline, and validate it on sites that it has not seen."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, portion, silent
from leakcore.randomness import stream
from leakcore.tables.reading import Reading, counted
from leakcore.water.analytes import IMPACTED, NATURAL, PREDICTORS, SUSPECTED_CONTROL
from leakcore.water.ensemble import MIN_ANALYTES, Ensemble, check_weight, f1_scores
from leakcore.water.features import distinct_pairs, feature_values, features_of, measured
from leakcore.water.kernel import fit_pairs, weighted_auc
from leakcore.water.model import (
    BINS,
    SODIUM_RICH,
    Card,
    KnownSample,
    TrainSettings,
    Validation,
    WaterModel,
    class_quantiles,
    describe_background,
)
from leakcore.water.nondetects import LimitRange, detections
from leakcore.water.quality import screenable_samples
from leakcore.water.sites import FOLDS, site_folds, site_numbers, site_weights
from leakcore.water.statuses import methane_classes

MIN_HIGH = 20
MIN_LOW = 100
MIN_HIGH_SITES = FOLDS + 1
MIN_IMPACTED_SITES_TO_HOLD_OUT = 4
_USE_BUILT_IN = "Add more of the region's baseline samples, or score with the built-in model."


@dataclass(frozen=True, eq=False)
class Roles:
    """What each sample is used for. All but `site` and `weight` are masks."""

    site: np.ndarray
    weight: np.ndarray
    """A site's samples of one class and label weigh 1 together."""
    high: np.ndarray
    fitted: np.ndarray
    """Known to be low or high in methane, and not impacted."""
    impacted: np.ndarray
    """High, labelled impacted, and used for F1."""
    natural: np.ndarray
    """High and labelled natural."""
    held_out: np.ndarray
    """High, labelled impacted, and from a site held out for validation."""

    def subset(self, rows: np.ndarray) -> "Roles":
        """The roles if only `rows` were in the training set."""
        return replace(
            self, fitted=self.fitted & rows, impacted=self.impacted & rows, natural=self.natural & rows
        )


def train(
    reading: Reading,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    progress: Progress = silent,
) -> WaterModel:
    """Fit and rank every pair of features, and return the `WaterModel`.

    The whole procedure, ranking included, is then repeated without each fifth of the sites in turn, so the
    card's figures are free of the luck of picking the best of thousands of pairs.

    Parameters
    ----------
    reading : Reading
        A region's baseline, from `read_samples`: at least 20 samples from 6 sites with 10 mg/L of methane
        or more, and 100 with less.
    settings, name, progress : optional
        `TrainSettings`; the model's name, by default the file's; and a function told the share done.

    Examples
    --------
    ``water.train(water.read_samples("baseline.csv")).save("county.model")``
    """
    settings = settings or TrainSettings()
    check_weight(settings.f1_weight)
    samples = screenable_samples(reading)
    if samples["CH4"].isna().all():
        raise LeakcoreError(f"{reading.name} holds no dissolved methane results, which training needs.")
    roles = assign_roles(samples, settings.seed)
    analytes = usable_analytes(samples, roles)
    telling, high = _telling(samples, roles), roles.high & roles.fitted
    background = describe_background(
        telling[roles.fitted], high[roles.fitted], analytes, roles.weight[roles.fitted]
    )
    values = feature_values(telling, features_of(analytes))

    def fit(rows: np.ndarray, number: int) -> Ensemble:
        fold_progress = portion(progress, number / (FOLDS + 1), (number + 1) / (FOLDS + 1))
        step = f"Validating on held-out sites, {number} of {FOLDS}" if number else "Fitting the pairs"

        def report(share: float, _: str) -> None:
            fold_progress(share, step)

        return fit_ensemble(values, background.limits, roles.subset(rows), settings, report)

    ensemble = fit(np.ones(len(samples), bool), 0)
    fold = site_folds(roles.site, high * roles.weight, settings.seed)
    share = np.full(len(samples), np.nan)
    for number in range(FOLDS):
        test = (fold == number) & roles.fitted
        share[test] = fit(fold != number, number + 1).vote(samples[test]).share[:, 0]
    if len(np.unique(roles.high[np.isfinite(share)])) < 2:
        raise LeakcoreError(
            f"Too few samples have {MIN_ANALYTES} analytes, sodium among them, measured together: "
            "a model could not be checked on both high and low methane."
        )

    validation = _validation(share, roles, samples["Na"].to_numpy(float))
    name = name or Path(reading.name).stem
    card = Card(
        name=f"{name} (synthetic)" if reading.synthetic and "synthetic" not in name.lower() else name,
        source=reading.name,
        input_sha256=reading.sha256,
        synthetic=reading.synthetic,
        settings=settings,
        analytes=analytes,
        pairs=int(ensemble.copies.sum()),
        rows=len(samples),
        samples=int(roles.fitted.sum()),
        high=int(high.sum()),
        high_sites=len(np.unique(roles.site[high])),
        impacted=int(roles.impacted.sum()) if ensemble.has_f1 else 0,
        natural=int(roles.natural.sum()),
        validation=replace(validation, known=known_samples(ensemble, samples[roles.held_out])),
    )
    return WaterModel(card, ensemble, background)


def assign_roles(samples: pd.DataFrame, seed: int) -> Roles:
    """Sort the samples into their roles. With four or more impacted sites, a third of them are held out."""
    low, high = methane_classes(samples)
    genuine = samples[SUSPECTED_CONTROL].isna().to_numpy()
    low, high, site = low & genuine, high & genuine, site_numbers(samples)
    impacted, natural = (samples["label"].isin([label]).to_numpy(bool) for label in (IMPACTED, NATURAL))
    sites = stream(seed, "impacted sites").permutation(np.unique(site[impacted & high]))
    count = round(len(sites) / 3) if len(sites) >= MIN_IMPACTED_SITES_TO_HOLD_OUT else 0
    held_out = np.isin(site, sites[:count])
    weight = site_weights(samples, np.select([impacted, high, low], [3, 2, 1]))
    roles = Roles(site, weight, high, (low | high) & ~impacted, impacted & high, natural & high, held_out)
    return replace(roles.subset(~held_out), held_out=held_out & impacted & high)


def usable_analytes(samples: pd.DataFrame, roles: Roles) -> tuple[str, ...]:
    """The analytes measured often enough to learn from. Refuses a file that cannot train a model."""
    if shortage := _shortage(roles, roles.fitted):
        raise LeakcoreError(f"Too few samples to train on: the file has {shortage}. {_USE_BUILT_IN}")
    telling = _telling(samples, roles)
    shortages = {name: _shortage(roles, np.isfinite(measured(telling, name))) for name in PREDICTORS}
    if shortages["Na"]:
        raise LeakcoreError(
            f"A model needs sodium, and that was measured in {shortages['Na']}. {_USE_BUILT_IN}"
        )
    analytes = tuple(name for name in PREDICTORS if not shortages[name])
    if len(analytes) < MIN_ANALYTES:
        raise LeakcoreError(
            f"A model needs {MIN_ANALYTES} analytes besides methane, each measured in {MIN_HIGH} "
            f"high-methane and {MIN_LOW} low-methane samples. This file has only {', '.join(analytes)}."
        )
    return analytes


def fit_ensemble(
    values: np.ndarray,
    limits: LimitRange,
    roles: Roles,
    settings: TrainSettings,
    progress: Progress = silent,
) -> Ensemble:
    """Fit, cross-validate and rank every pair, from the `feature_values` of the samples."""
    pairs, high = distinct_pairs(features_of(limits.analytes)), roles.high[roles.fitted]
    folds = site_folds(roles.site[roles.fitted], high * roles.weight[roles.fitted], settings.seed)
    fits = fit_pairs(values[roles.fitted], pairs, high, folds, progress, roles.weight[roles.fitted])
    # Two analytes seldom measured together would win or lose on a handful of samples.
    kept = np.isfinite(fits.auc) & (fits.counts >= (MIN_LOW // 2, MIN_HIGH // 2)).all(axis=1)
    untested = np.full(kept.sum(), np.nan)
    ensemble = Ensemble(
        limits.analytes,
        pairs[kept],
        fits.coefficients[kept],
        fits.auc[kept],
        untested,
        limits,
        settings.f1_weight,
    )
    labelled = roles.impacted | roles.natural
    log_odds = ensemble.log_odds(values[labelled], np.arange(kept.sum()))
    return replace(ensemble, f1=f1_scores(log_odds, roles.impacted[labelled], roles.weight[labelled]))


def _telling(samples: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """The samples, less each non-detect whose limit lies above the median detection of both classes."""
    found, high = detections(samples[roles.fitted], PREDICTORS), roles.high[roles.fitted]
    ceiling = np.fmax(*class_quantiles(found, high, roles.weight[roles.fitted], [0.5])[..., 0])
    return LimitRange(PREDICTORS, ceiling, ceiling).usable(samples)


def _validation(share: np.ndarray, roles: Roles, sodium: np.ndarray) -> Validation:
    """Judge out-of-fold vote shares. Samples without a vote are left out."""
    voted = np.isfinite(share)
    share, high, sodium, weight = share[voted], roles.high[voted], sodium[voted], roles.weight[voted]

    def histogram(rows: np.ndarray) -> tuple[int, ...]:
        return tuple(np.histogram(share[rows], BINS)[0].tolist())

    aucs = weighted_auc(high, -share, weight), weighted_auc(high, sodium, weight)
    return Validation(*aucs, histogram(high), histogram(~high), histogram(~high & (sodium > SODIUM_RICH)))


def _shortage(roles: Roles, rows: np.ndarray) -> str | None:
    high, low = rows & roles.fitted & roles.high, rows & roles.fitted & ~roles.high
    sites = len(np.unique(roles.site[high]))
    if high.sum() < MIN_HIGH or sites < MIN_HIGH_SITES:
        return (
            f"{counted(high.sum(), 'sample')} with 10 mg/L of methane or more (those labelled impacted "
            f"aside), from {counted(sites, 'site')}; training needs {MIN_HIGH}, from {MIN_HIGH_SITES} sites"
        )
    if low.sum() < MIN_LOW:
        return f"{counted(low.sum(), 'sample')} below 10 mg/L of methane; training needs {MIN_LOW}"
    return None


def known_samples(ensemble: Ensemble, labelled: pd.DataFrame) -> tuple[KnownSample, ...]:
    """The vote on labelled samples, each named by its site. Those that cannot be voted on are left out."""
    names = labelled["site_id"].replace("", None).fillna(labelled["sample_id"])
    shares = ensemble.vote(labelled).share[:, 0]
    return tuple(
        KnownSample(str(name), str(label), float(share))
        for name, label, share in zip(names, labelled["label"], shares, strict=True)
        if np.isfinite(share)
    )
