"""The training set, its 72/18/10 split and its folds. Rows of one physical well are never divided."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.randomness import stream
from leakcore.tables.reading import Reading, counted
from leakcore.wells.features import AGE, DENSITY, Feature, blank_features, choose_features, feature_table
from leakcore.wells.reading.fields import NO_LEAK, SERIOUS
from leakcore.wells.reading.identifiers import licence_keys

IF_IT_LEAKS, SERIOUS_LEAK = "serious, if it leaks", "serious leak"
FOLDS = 5
FEWEST_OF_A_CLASS = 20
MOST_FEATURES = 256
"""A tree's node names its feature in one byte."""
_MIN_NO_LEAK_SHARE = 0.05
"""Below this share, "no leak" rows are exceptions among leak reports, and must not change the meaning."""

Fold = tuple[np.ndarray, np.ndarray]
"""The train rows and the test rows."""

FEWEST_HELD_OUT = 10
_EARLIER_SHARE = 0.7
_MOST_UNTESTED = 20_000

_MOST_ROWS = 10
"""A licence or a record that more rows share says nothing about which well they are."""
NAMELESS = r"ROW \d+ OF FILE "


@dataclass(frozen=True)
class TrainingSet:
    """Tested wells. The index of `table` is each well's position in the reading that it came from."""

    features: tuple[Feature, ...]
    table: pd.DataFrame
    serious: np.ndarray
    leaked: np.ndarray
    groups: np.ndarray
    """Rows of one physical well share a number."""
    counted_density: bool
    """Whether well density is counted from locations, because the file had none."""
    unused: tuple[str, ...] = ()
    """Which labelled rows were set aside, and why."""
    identities: np.ndarray | None = None
    """Rows with one key or licence share a number. Unlike `groups`, wells that only look alike do not."""

    def __len__(self) -> int:
        return len(self.serious)

    @property
    def well_numbers(self) -> np.ndarray:
        """Each row's well, numbered from 0."""
        return pd.factorize(self.groups if self.identities is None else self.identities)[0]

    @property
    def weights(self) -> np.ndarray:
        """Each row's share of its well, so that a well with several events counts once."""
        numbers = self.well_numbers
        return 1 / np.bincount(numbers)[numbers]

    def count(self, marked: np.ndarray | None = None) -> int:
        """How many wells there are, or how many have a `marked` row."""
        return len(np.unique(self.well_numbers if marked is None else self.well_numbers[marked]))

    @property
    def meaning(self) -> str:
        """What a model of these wells gives the probability of."""
        return IF_IT_LEAKS if self.leaked.all() else SERIOUS_LEAK

    @property
    def ages(self) -> np.ndarray | None:
        """The baseline that a model must beat: age in months, the median where it is missing."""
        if AGE not in self.table or self.table[AGE].isna().all():
            return None
        return self.table[AGE].fillna(self.table[AGE].median()).to_numpy()

    def take(self, rows: np.ndarray) -> "TrainingSet":
        """The wells at these positions."""
        parts = {name: getattr(self, name)[rows] for name in ("serious", "leaked", "groups")}
        return replace(self, table=self.table.iloc[rows], identities=self.well_numbers[rows], **parts)


def training_set_of(
    reading: Reading, requested: Sequence[str] = (), without: Sequence[str] = ()
) -> TrainingSet:
    """The labelled rows, in an order that does not depend on the file's; refused if unfit to train on."""
    features = choose_features(reading, requested, without)
    labels = reading.data["label"]
    if labels.isna().all():
        raise LeakcoreError(
            f"{reading.name} has no test results to learn from. Add a label column (serious, non serious or "
            "no leak), or give a second file of test results."
        )
    table = feature_table(reading, features, np.flatnonzero(labels.notna()))
    rows = sort_wells(reading.data, table)
    no_leak = labels[rows.index] == NO_LEAK
    rare_no_leak = no_leak & ~rows["repeat"] & (no_leak[~rows["repeat"]].mean() < _MIN_NO_LEAK_SHARE)
    unused = []
    if repeats := rows["repeat"].sum():
        unused.append(
            f"Not used: {counted(repeats, 'row')}, as repeats of a well's record, which counts once, with "
            "its most serious result."
        )
    if rare_no_leak.any():
        unused.append(
            f'Not used: {counted(rare_no_leak.sum(), "row")}, as "no leak" results, too few (under '
            f"{_MIN_NO_LEAK_SHARE:.0%}) to tell how often wells leak."
        )
    rows = rows[~(rows["repeat"] | rare_no_leak)]
    table, labels, groups = table.loc[rows.index], labels[rows.index], rows["group"].to_numpy()
    serious = (labels == SERIOUS).to_numpy(bool)
    _check_labels(reading.name, serious, groups)
    if all(table[feature.name].nunique() < 2 for feature in features):
        raise LeakcoreError(
            f"{reading.name} has no usable well properties: none of age, depth, casing, formation, status, "
            "production, licensee or place differs between its labelled wells. Add such columns, or say "
            "which they are."
        )
    by_place = bool(DENSITY in table and table[DENSITY].isna().all() and table["latitude"].notna().any())
    # A property that never varies teaches nothing, but it does bound the wells that the model knows.
    kept = tuple(f for f in features if table[f.name].notna().any() or (by_place and f.name == DENSITY))
    if len(kept) > MOST_FEATURES:
        raise LeakcoreError(f"A model takes at most {MOST_FEATURES} features, not {len(kept):,}.")
    flags = blank_features(table, kept, without)[: MOST_FEATURES - len(kept)]
    table = table.assign(**{flag.name: table[flag.blank_of].isna().astype(float) for flag in flags})
    leaked = (labels != NO_LEAK).to_numpy(bool)
    return TrainingSet(
        kept + flags, table, serious, leaked, groups, by_place, tuple(unused), rows["well"].to_numpy()
    )


def untested_rows(reading: Reading) -> np.ndarray:
    """The positions of wells with no result: all, or a sample that the file's order never changes."""
    data = reading.data
    tested = data["well_key"][data["label"].notna()]
    rows = np.flatnonzero(data["label"].isna() & ~data["well_key"].isin(tested.dropna()))
    lots = pd.util.hash_pandas_object(data["well_id"].take(rows), index=False, categorize=False).to_numpy()
    return rows[np.argsort(lots, kind="stable")[:_MOST_UNTESTED]]


def untested_table(reading: Reading, wells: TrainingSet) -> pd.DataFrame:
    """The feature table of a reading's `untested_rows`, less any of the tested `wells`."""
    table = feature_table(reading, wells.features, untested_rows(reading))
    return table[~table["well_key"].isin(wells.table["well_key"].dropna())]


def _check_labels(name: str, serious: np.ndarray, groups: np.ndarray) -> None:
    worst = len(np.unique(groups[serious]))
    rest = len(np.unique(groups)) - worst
    counts = f"{worst:,} serious and {rest:,} other labelled wells"
    if serious.all() or not serious.any():
        raise LeakcoreError(f"{name} has only one class: {counts}. Training needs wells of both kinds.")
    if min(worst, rest) < FEWEST_OF_A_CLASS:
        raise LeakcoreError(
            f"{name} has too few labels: {counts}. Training needs at least {FEWEST_OF_A_CLASS} of each."
        )


def stratified_group_split(
    wells: TrainingSet, shares: Sequence[float], random: np.random.Generator
) -> np.ndarray:
    """Give each row a part's number. Parts have these `shares` of each class, and no well is cut."""
    _, groups = np.unique(wells.groups, return_inverse=True)
    serious = np.bincount(groups, wells.serious) > 0
    places = np.empty(len(serious))
    for members in (np.flatnonzero(serious), np.flatnonzero(~serious)):
        places[random.permutation(members)] = (np.arange(len(members)) + 0.5) / max(len(members), 1)
    return np.searchsorted(np.cumsum(shares)[:-1], places)[groups]


def split(wells: TrainingSet, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows of the training (72%), validation (18%) and test (10%) sets."""
    parts = stratified_group_split(wells, (0.72, 0.18, 0.10), stream(seed, "split"))
    return np.flatnonzero(parts == 0), np.flatnonzero(parts == 1), np.flatnonzero(parts == 2)


def folds(wells: TrainingSet, seed: int, purpose: str = "folds") -> list[Fold]:
    """Five stratified folds."""
    parts = stratified_group_split(wells, [1 / FOLDS] * FOLDS, stream(seed, purpose))
    return [(np.flatnonzero(parts != fold), np.flatnonzero(parts == fold)) for fold in range(FOLDS)]


def at_most(wells: TrainingSet, rows: int, seed: int) -> TrainingSet:
    """All the wells, or a stratified sample of about this many rows if they are more."""
    if len(wells) <= rows:
        return wells
    share = rows / len(wells)
    parts = stratified_group_split(wells, (share, 1 - share), stream(seed, "sample"))
    return wells.take(np.flatnonzero(parts == 0))


def forward_fold(wells: TrainingSet, dates: pd.Series | None) -> tuple[Fold, str] | None:
    """The first 70% of tests, the wells first tested later, and the day between. None without two dates.

    `dates` is the `test_date` column of the reading that the wells came from.
    """
    if dates is None or dates[wells.table.index].nunique() < 2:
        return None
    dates = dates[wells.table.index]
    first = dates.groupby(wells.groups).transform("min")
    cutoff = min(dates[dates < dates.max()].max(), first.quantile(_EARLIER_SHARE, interpolation="lower"))
    return (np.flatnonzero(dates <= cutoff), np.flatnonzero(first > cutoff)), f"{cutoff:%Y-%m-%d}"


def has_both_classes(wells: TrainingSet, rows: np.ndarray) -> bool:
    """Whether these rows hold enough wells of each class to learn from or to be judged on."""
    groups, serious = wells.groups[rows], wells.serious[rows]
    return min(len(np.unique(groups[side])) for side in (serious, ~serious)) >= FEWEST_HELD_OUT


def sort_wells(data: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """For a feature `table`'s rows, in an order independent of the file's: `well`, `group`, `repeat`.

    Rows share a group if they have the same key, the same licence or the same record. A repeat has the key or
    licence, and the record, of another row whose label is at least as serious.
    """
    data = data.loc[table.index]
    record = pd.util.hash_pandas_object(table.drop(columns="well_key"), index=False)
    rows = data[["well_key", "well_id"]].astype("str")
    rows = rows.mask(rows["well_key"].str.match(NAMELESS), axis=0)
    rows["record"], rows["minus_severity"] = record, -data["label"].cat.codes
    rows["date"] = data.get("test_date")
    rows = rows.sort_values(list(rows))
    names = [rows["well_key"]]
    if "licence" in data:
        names.append(_if_few(licence_keys(data["licence"]).loc[rows.index]))
    rows["well"] = _connected(names)
    repeat = rows.sort_values(["minus_severity", "date"], kind="stable").duplicated(["well", "record"])
    group = _connected([rows["well"], _if_few(rows["record"].astype("str"))])
    return rows[["well"]].assign(group=group, repeat=repeat)


def _if_few(names: pd.Series) -> pd.Series:
    return names.where(names.map(names.value_counts()) <= _MOST_ROWS)


def _connected(columns: list[pd.Series]) -> np.ndarray:
    """Number the sets of rows that are linked by sharing a value in any column, in order of appearance."""
    from scipy.sparse import coo_array, csgraph

    size = len(columns[0])
    codes = np.array([pd.factorize(column)[0] for column in columns])
    kinds, rows = np.nonzero(codes >= 0)
    nodes = size * (1 + len(columns))
    links = coo_array((np.ones(len(rows)), (rows, size * (1 + kinds) + codes[kinds, rows])), (nodes, nodes))
    return pd.factorize(csgraph.connected_components(links, directed=False)[1][:size])[0]
