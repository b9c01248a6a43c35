"""What imputation does to correlations and distributions (the paper's Figures 7 and 9)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.randomness import stream
from leakcore.wells.ages import years_since
from leakcore.wells.features import NEVER_ABANDONED
from leakcore.wells.preprocessing import Preparation
from leakcore.wells.splits import TrainingSet

LABEL = "Serious leak"
_PAPERS_PAIR = ("surface_casing_depth_m", "production_casing_depth_m")
_FEWEST_IN_A_PAIR = 20
_FEWEST_VALUES, _VALUES_OF_A_CLOUD = 8, 40
_MOST_PLOTTED, _CROSS_PLOTS, _HISTOGRAMS, _BINS = 1000, 3, 12, 24


@dataclass(frozen=True)
class CrossPlot:
    """`points` has x, y and whether either was imputed. `before` and `after` are rank correlations."""

    x: str
    y: str
    points: pd.DataFrame
    before: float
    after: float


@dataclass(frozen=True)
class Histogram:
    """`bins` has each bin's ends, and its counts of recorded and imputed values."""

    title: str
    bins: pd.DataFrame
    logarithmic: bool


@dataclass(frozen=True)
class ImputationStudy:
    """Square tables over the features and the label: correlations of normal scores, and missing shares.

    A pair is missing in a well that lacks either of the two.
    """

    before: pd.DataFrame
    after: pd.DataFrame
    missing_before: pd.DataFrame
    missing_after: pd.DataFrame
    cross_plots: tuple[CrossPlot, ...]
    histograms: tuple[Histogram, ...]

    @property
    def shifts(self) -> np.ndarray:
        """How far imputation moved the correlation of each pair of features that had gaps."""
        pairs = np.tril(self.missing_before.to_numpy(float) > 0, -1)[:-1]
        moved = np.abs(self.after.to_numpy(float) - self.before.to_numpy(float))[:-1][pairs]
        return moved[~np.isnan(moved)]


def study_imputation(wells: TrainingSet, seed: int = 0) -> ImputationStudy:
    """Fill the gaps of the `training_wells` once, and compare the table before and after.

    Examples
    --------
    >>> from leakcore import demo, wells
    >>> tested = wells.training_wells(demo.synthetic_wells(300, tested=True).reading())
    >>> float(study_imputation(tested).missing_after.max(axis=None))
    0.0
    """
    preparation = Preparation.fit(wells)
    realized = preparation.realize_training(wells, seed)
    records = [feature for feature in wells.features if not feature.blank_of]
    names = [*(feature.label for feature in records), LABEL]
    after = pd.DataFrame(
        np.column_stack([realized.inputs()[:, : len(records)], wells.serious]), columns=names
    )
    before = after.mask(np.pad(realized.gaps[:, : len(records)], ((0, 0), (0, 1))))
    recorded, filled = _measurements(wells, preparation, seed)
    units = {f.name: "years" if f.counted_to else f.unit for f in records}
    titles = {f.name: f"{f.label} ({units[f.name]})" if f.unit else f.label for f in records}
    imputed = recorded.isna() & filled.notna()
    counts = imputed.sum().sort_values(ascending=False, kind="stable")
    gappy = [name for name, count in counts.items() if count]
    return ImputationStudy(
        before.corr(min_periods=_FEWEST_IN_A_PAIR).round(3),
        after.corr().round(3),
        _missing_shares(before),
        _missing_shares(after),
        tuple(_cross_plot(recorded[pair], filled[pair], titles, seed) for pair in _pairs(recorded, gappy)),
        tuple(_histogram(titles[name], filled[name], imputed[name]) for name in gappy[:_HISTOGRAMS]),
    )


def _missing_shares(table: pd.DataFrame) -> pd.DataFrame:
    known = table.notna().astype(float)
    return (1 - known.T @ known / len(table)).round(5)


def _measurements(
    wells: TrainingSet, preparation: Preparation, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The continuous features in their own units, before and after. "Never abandoned" is blank in both."""
    values = preparation.values(wells.table)
    filled = values.copy()
    drawn = preparation.draw(values, wells.table["abandoned"].to_numpy(), preparation.points(1, seed))
    filled[np.isnan(values)] = drawn[:, 0]
    names = [feature.name for feature in wells.features]
    never = {name: value for name, value in NEVER_ABANDONED.items() if not isinstance(value, str)}
    before, after = (pd.DataFrame(table, columns=names).replace(never, np.nan) for table in (values, filled))
    for feature in wells.features:
        for table in (before, after) if feature.counted_to else ():
            table[feature.name] = years_since(table[feature.name], counted_to=feature.counted_to)
    numeric = [feature.name for feature in wells.features if not (feature.categorical or feature.context)]
    kept = [name for name in numeric if before[name].nunique() >= _FEWEST_VALUES]
    return before[kept], after[kept]


def _pairs(recorded: pd.DataFrame, gappy: list[str]) -> list[list[str]]:
    """The paper's example, then each of the gappiest features with the one that says most about it."""
    recorded = recorded.loc[:, recorded.nunique() >= _VALUES_OF_A_CLOUD]
    gappy = [name for name in gappy if name in recorded]
    strength = recorded.rank().corr(min_periods=_FEWEST_IN_A_PAIR).abs()
    pairs = [list(_PAPERS_PAIR)] if {*_PAPERS_PAIR} <= {*recorded} and {*_PAPERS_PAIR} & {*gappy} else []
    for name in gappy:
        partners = strength[name].drop(name).dropna()
        if len(partners) and not any(name in pair for pair in pairs):
            pairs.append([partners.idxmax(), name])
    return [pair for pair in pairs if len(recorded[pair].dropna()) >= _FEWEST_IN_A_PAIR][:_CROSS_PLOTS]


def _cross_plot(recorded: pd.DataFrame, filled: pd.DataFrame, titles: dict[str, str], seed: int) -> CrossPlot:
    points = filled.set_axis(["x", "y"], axis=1).assign(imputed=recorded.isna().any(axis=1)).dropna()
    shown = points.sample(min(len(points), _MOST_PLOTTED), random_state=stream(seed, "cross plot"))
    before, after = (float(table.corr("spearman").iloc[0, 1]) for table in (recorded, filled))
    x, y = (titles[name] for name in recorded)
    return CrossPlot(x, y, shown.reset_index(drop=True), before, after)


def is_skewed(values: pd.Series) -> bool:
    """Whether a few large values would squeeze the rest against the edge of a linear axis."""
    return bool(values.min() >= 0 and values.max() > 30 * values.median())


def _histogram(title: str, filled: pd.Series, imputed: pd.Series) -> Histogram:
    logarithmic = is_skewed(filled)
    scaled = np.log1p(filled) if logarithmic else filled
    edges = np.histogram_bin_edges(scaled.dropna(), _BINS)
    kinds = {"recorded": ~imputed, "imputed": imputed}
    counts = {kind: np.histogram(scaled[rows].dropna(), edges)[0] for kind, rows in kinds.items()}
    edges = np.expm1(edges) if logarithmic else edges
    return Histogram(title, pd.DataFrame({"low": edges[:-1], "high": edges[1:], **counts}), logarithmic)
