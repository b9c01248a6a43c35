"""A list of scored wells or samples: which rows it shows, and what its export says of where it came from."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from leakcore import __version__
from leakcore.errors import LeakcoreError
from leakcore.geo.grid import Area
from leakcore.geo.layers import Layer, read_layer
from leakcore.store.saved import SavedRecord
from leakcore.tables.columns import column_called, keyword, read_own
from leakcore.tables.columns.fields import key
from leakcore.tables.reading import Reading, Source
from leakcore.tables.units import convert
from leakcore.water.proximity import near_wells
from leakcore.water.scoring import passed_over
from leakcore.wells.ages import age_years
from leakcore.wells.reading.fields import WELL_FIELDS
from leakcore.wells.reading.identifiers import well_keys

STATISTICS = {
    "balanced_probability": "mean",
    "p25": "lower quartile",
    "median": "median",
    "p75": "upper quartile",
}
"""The summaries of a well's realizations that a threshold can apply to."""

OPERATORS = {"=": "is", "!=": "is not", "<": "is below", ">": "is above"}
OTHER = "other or blank"
WELL_NAMES = ("well_id", "well_key", "well_name", "licence", "licensee")
SAMPLE_NAMES = ("sample_id", "site_id", "nearest_well")
_SCORE_COLUMNS = (
    *STATISTICS,
    *("rank", "tier", "calibrated_probability", "calibrated_se", "share_above_0_6", "share_above_0_8"),
    *("reasons", "likelihood", "priority", "stays_in_top", "model_rank", "model_reasons"),
)

_BOOKKEEPING = ("in_domain", "model", "note", "missing_properties", "probability_of", "synthetic", "well_key")


class Condition(Protocol):
    """A test of each row. `str` gives it in words."""

    @property
    def on_score(self) -> bool:
        """Whether it rests on the model's score."""
        return getattr(self, "column", None) in _SCORE_COLUMNS

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        """Which of the scored `rows` pass."""


@dataclass(frozen=True)
class Threshold(Condition):
    """A number in `column` above `value`, or equal to it as well if `inclusive`.

    Examples
    --------
    >>> Threshold(0.6).mask(pd.DataFrame({"balanced_probability": [0.7, 0.6]})).tolist()
    [True, False]
    """

    value: float
    column: str = "balanced_probability"
    inclusive: bool = False

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        values = rows[self.column].to_numpy(float, na_value=np.nan)
        return values >= self.value if self.inclusive else values > self.value

    def __str__(self) -> str:
        name = self.column
        if name in STATISTICS:
            name = f"{STATISTICS[name]} of the balanced probability"
        return f"{name} of {self.value} or more" if self.inclusive else f"{name} above {self.value}"


@dataclass(frozen=True)
class First(Condition):
    """A rank of `count` or better."""

    count: int
    column = "rank"

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return rows["rank"].to_numpy(float, na_value=np.nan) <= self.count

    def __str__(self) -> str:
        return f"the first {self.count:,}"


@dataclass(frozen=True)
class OneOf(Condition):
    """One of `values` in `column`. `words` say it better, if given."""

    column: str
    values: tuple[object, ...]
    words: str = ""

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return rows[self.column].isin(self.values).to_numpy(bool)

    def __str__(self) -> str:
        return self.words or f"{self.column} {' or '.join(map(str, self.values))}"


@dataclass(frozen=True)
class AgeRange(Condition):
    """A well's age today in whole years, both limits included. One of unknown age fails.

    Examples
    --------
    >>> AgeRange(youngest=10).mask(pd.DataFrame({"spud_date": pd.to_datetime(["2015-06-01", None])})).tolist()
    [True, False]
    """

    youngest: int | None = None
    oldest: int | None = None

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        years = np.floor(age_years(rows))
        low = -np.inf if self.youngest is None else self.youngest
        return (years >= low) & (years <= (np.inf if self.oldest is None else self.oldest))

    def __str__(self) -> str:
        limits = (("at least", self.youngest), ("at most", self.oldest))
        return "; ".join(f"{side} {years} years old" for side, years in limits if years is not None)


@dataclass(frozen=True)
class Search(Condition):
    """`text` in one of `columns`, whatever the letter case, spaces, dashes and slashes.

    A well is also found by any spelling of its UWI or API number.
    """

    text: str
    columns: tuple[str, ...] = WELL_NAMES

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        pattern = r"[\s/-]*".join(map(re.escape, re.sub(r"[\s/-]", "", self.text)))
        found = np.full(len(rows), not pattern)
        for name in rows.columns.intersection(self.columns):
            found |= rows[name].astype("str").str.contains(pattern, case=False).to_numpy(bool, na_value=False)
        if "well_key" in rows.columns.intersection(self.columns):
            found |= (
                rows["well_key"].isin(well_keys(pd.Series([self.text], dtype="str")).dropna()).to_numpy(bool)
            )
        return found

    def __str__(self) -> str:
        return f'matching "{self.text}"'


@dataclass(frozen=True)
class Within(Condition):
    """A location inside `area`."""

    area: Area

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return self.area.holds(*rows[["latitude", "longitude"]].to_numpy(float, na_value=np.nan).T)

    def __str__(self) -> str:
        return str(self.area)


@dataclass(frozen=True)
class Inside(Condition):
    """A location inside one of a layer's polygons, or on its edge."""

    layer: Layer = field(repr=False)
    identity: str = field(init=False)

    def __post_init__(self) -> None:
        if not len(self.layer.polygons):
            raise LeakcoreError(f"{self.layer.source} has no polygons, so nothing can lie inside it.")
        object.__setattr__(self, "identity", f"{self.layer.name} {self.layer.sha256}")

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return self.layer.index.contains(rows[["latitude", "longitude"]].to_numpy(float, na_value=np.nan))

    def __str__(self) -> str:
        return f"inside {self.layer.name}"


@dataclass(frozen=True)
class Comparison(Condition):
    """Any column against `values`: equal to one of them, equal to none, or below or above the first.

    Letter case and padding do not count. A blank cell equals only a blank, and is neither below nor above.
    """

    column: str
    operator: str
    values: tuple[str, ...]

    @property
    def on_score(self) -> bool:
        return key(self.column) in map(key, _SCORE_COLUMNS)

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        name = column_called(rows, self.column)
        if self.operator in ("<", ">"):
            cells = read_own(rows, name).values
            limit = self._typed(cells, self.values[0])
            return (cells < limit if self.operator == "<" else cells > limit).to_numpy(bool, na_value=False)
        cells, stated = rows[name], [value for value in self.values if value]
        if cells.dtype.kind in "fiuM":
            equal = cells.isin([self._typed(cells, value) for value in stated]).to_numpy(bool)
        else:
            codes, spellings = pd.factorize(cells)
            wanted = set(map(keyword, stated))
            equal = np.array([*(keyword(str(each)) in wanted for each in spellings), False])[codes]
        if "" in self.values:
            equal = equal | cells.isna().to_numpy()
        return equal if self.operator == "=" else ~equal

    def for_file(self, reading: Reading) -> "Comparison":
        """The same test of the field that a header was read as, in that field's unit."""
        name, unit = field_called(reading, self.column)
        own = next((each.unit for each in WELL_FIELDS if each.name == name), "")
        if not (unit and own) or unit == own:
            return replace(self, column=name)
        numbers = [self._typed(pd.Series(dtype=float), value) for value in self.values]
        values = tuple(f"{value:.15g}" for value in convert(np.array(numbers, float), unit, own))
        return Comparison(name, self.operator, values)

    def _typed(self, cells: pd.Series, value: str) -> object:
        if cells.dtype.kind == "M":
            typed, example = (
                pd.to_datetime(value, format="ISO8601", errors="coerce"),
                "a date such as 1985-03-21",
            )
        elif cells.dtype.kind in "fiu":
            typed, example = pd.to_numeric(value, errors="coerce"), "a number such as 1250.5"
        else:
            raise LeakcoreError(f'"{self.column}" holds neither numbers nor dates. Compare it with = or !=.')
        if pd.isna(typed):
            raise LeakcoreError(f'Compare "{self.column}" with {example}, not "{value}".')
        return typed

    def __str__(self) -> str:
        values = " or ".join(value or "blank" for value in self.values)
        return f"{self.column} {OPERATORS[self.operator]} {values}"


@dataclass(frozen=True)
class Untested(Condition):
    """A well with no `label`. `leakcore.wells.history.with_history` gives it those in the register."""

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return rows.filter(["label"]).isna().to_numpy().all(axis=1)

    def __str__(self) -> str:
        return "not yet tested"


@dataclass(frozen=True)
class NearWells(Condition):
    """A sample with a well inside the radius that it was scored with."""

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return near_wells(rows).to_numpy()

    def __str__(self) -> str:
        return "a well nearby"


@dataclass(frozen=True, init=False)
class Filter:
    """Which scored wells or samples are listed. `str` gives it in words.

    Parameters
    ----------
    *conditions : Condition
        All must hold. With none, every row passes, scored or not.

    Examples
    --------
    >>> wells = pd.DataFrame({"p25": [0.7, 0.7, 0.2], "licensee": ["Acme", "Brown", "Acme"]})
    >>> chosen = Filter(Threshold(0.6, "p25"), OneOf("licensee", ("Acme",)))
    >>> chosen.mask(wells).tolist()
    [True, False, False]
    >>> print(chosen.without_score())
    licensee Acme
    """

    conditions: tuple[Condition, ...]

    def __init__(self, *conditions: Condition) -> None:
        object.__setattr__(self, "conditions", conditions)

    def __str__(self) -> str:
        return "; ".join(map(str, self.conditions))

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        """Which of the scored `rows` pass."""
        keep = np.ones(len(rows), bool)
        for condition in self.conditions:
            keep &= condition.mask(rows)
        return keep

    def without_score(self) -> "Filter":
        """The conditions that do not rest on the score, so that a random sample of what passes is fair."""
        return Filter(*(condition for condition in self.conditions if not condition.on_score))

    def for_file(self, reading: Reading) -> "Filter":
        """This filter for a clean table, where it names the file's own headers and their units."""
        return Filter(
            *(each.for_file(reading) if isinstance(each, Comparison) else each for each in self.conditions)
        )

    def warnings(self, rows: pd.DataFrame) -> list[str]:
        """Values to leave out that no row has, and high methane that only distance keeps off the list."""
        said = [
            f'No row has "{value}" under "{each.column}", so that leaves none out. Check its spelling.'
            for each in self.conditions
            if isinstance(each, Comparison) and each.operator == "!="
            for value in each.values
            if replace(each, values=(value,)).mask(rows).all()
        ]
        if NearWells() not in self.conditions:
            return said
        others = Filter(*(condition for condition in self.conditions if condition != NearWells()))
        return said + passed_over(rows[others.mask(rows) & ~NearWells().mask(rows)])


def sort_order(rows: pd.DataFrame, column: str, descending: bool) -> np.ndarray:
    """Positions in the order of a column. Numbers and dates held as text sort as such, and blanks go last."""
    values = _typed(rows[column].reset_index(drop=True))
    if isinstance(values.dtype, pd.StringDtype):
        values = values.str.lower()
    return values.sort_values(ascending=not descending, kind="stable").index.to_numpy()


def classes_of(rows: pd.DataFrame, column: str, most: int) -> pd.Categorical:
    """A column in at most `most` classes, to colour by: fifths of a quantity, or its commonest values.

    >>> classes_of(pd.DataFrame({"Type": ["oil", "gas", "gas", None]}), "Type", 1).tolist()
    ['other or blank', 'gas', 'gas', 'other or blank']
    """
    values = _typed(rows[column])
    if values.dtype.kind in "fiuM" and values.nunique() > most:
        fifths = pd.qcut(values, min(5, most), duplicates="drop", labels=False)
        form = "{:%Y-%m-%d}" if values.dtype.kind == "M" else "{:,.6g}"
        ends = values.groupby(fifths).agg(["min", "max"])
        names = {at: f"{form} to {form}".format(low, high) for at, low, high in ends.itertuples()}
        labels, order = fifths.map(names), list(dict.fromkeys(names.values()))
    else:
        labels = rows[column].astype("str")
        order = labels.value_counts().index.drop(OTHER, errors="ignore")[:most].tolist()
    return pd.Categorical(labels.where(labels.isin(order), OTHER), [*order, OTHER])


def _typed(column: pd.Series) -> pd.Series:
    """Text that is nearly all numbers or dates, as those. Anything else stays as it is."""
    if isinstance(column.dtype, pd.StringDtype):
        with suppress(LeakcoreError):
            typed = read_own(column.to_frame(), str(column.name)).values
            if typed.dtype.kind in "fM" and typed.count() >= 0.9 * column.count():
                return typed
    return column


def field_called(reading: Reading, asked: str) -> tuple[str, str]:
    """The clean column that holds a file's header, and the file's unit for it. Any other name stays."""
    for header, name, unit in reading.matches[["header", "field", "unit"]].to_numpy():
        if key(header) == key(asked) and name in reading.data and header not in reading.own:
            return name, unit
    return asked, ""


def own_columns(wells: pd.DataFrame) -> list[str]:
    """The columns that describe the wells themselves, rather than their scores."""
    ours = {*_SCORE_COLUMNS, *_BOOKKEEPING}
    return [name for name in wells.columns if name not in ours]


def parse_filter(where: Sequence[str] | None = None, within: Source | None = None) -> Filter:
    """A filter from conditions in words, and from a file of polygons.

    Parameters
    ----------
    where : sequence of str
        Each is a column, one of =, !=, < and >, and a value in the column's own unit. Several with = on one
        column keep the rows that have any of the values. All else must hold together.
    within : path, Upload or GeoDataFrame, optional
        Only rows inside its polygons are kept.

    Examples
    --------
    >>> print(parse_filter(["County=Erie", "county = Allegany", "Status!=reclaimed"]))
    County is Erie or Allegany; Status is not reclaimed
    """
    found: dict[tuple[str, ...], Comparison] = {}
    for text in where or ():
        if not (parts := re.fullmatch(r"\s*([^=<>]*[^=<>!\s])\s*(!=|=|<|>)\s*(?![=>])(.*?)\s*", text)):
            raise LeakcoreError(f'"{text}" is not a condition. Write it as COUNTY=Erie, or with !=, < or >.')
        column, operator, value = parts.groups()
        place = (key(column), operator, value if operator in "<>" else "")
        earlier = found.get(place, Comparison(column, operator, ()))
        found[place] = replace(earlier, values=(*earlier.values, value))
    return Filter(*found.values(), *([] if within is None else [Inside(read_layer(within))]))


@dataclass(frozen=True)
class UnsavedRun:
    """What `about` needs to know of scores that are in no workspace. `others` are second files, by role."""

    reading: Reading
    model_name: str
    synthetic: bool
    settings: Mapping[str, Any]
    others: Mapping[str, Path | None] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, dict[str, str]]:
        files = {"table": {"name": self.reading.name, "sha256": self.reading.sha256}}
        for role, path in self.others.items():
            if path:
                files[role] = {"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
        return files


def about(
    run: SavedRecord | UnsavedRun, model_summary: Sequence[str] = (), shown: Filter | None = None
) -> dict[str, str]:
    r"""What an export says of where it came from, for the `about` of `write_table`.

    Parameters
    ----------
    run : SavedRecord or UnsavedRun
    model_summary : sequence of str, optional
        The lines of the model's card.
    shown : Filter, optional
        What chose the exported rows.

    Examples
    --------
    >>> from leakcore.tables.reading import Upload
    >>> from leakcore.wells import read_wells
    >>> run = UnsavedRun(read_wells(Upload("w.csv", b"well_id,licensee\nA,Acme\n")), "Mine", False, {})
    >>> facts = about(run, shown=Filter(Untested()))
    >>> facts["Input file"], facts["Shown"]
    ('w.csv', 'not yet tested')
    """
    facts = {"Data": "SYNTHETIC: nothing here describes a real place."} if run.synthetic else {}
    version = __version__
    if isinstance(run, SavedRecord):
        facts["Run"], version = run.label, run.written_by
    facts["Model"] = run.model_name
    for role, file in run.files.items():
        topic = "Input" if role == "table" else role.capitalize()
        facts |= {f"{topic} file": file["name"], f"{topic} SHA-256": file["sha256"]}
    facts["Settings"] = ", ".join(f"{name} {value}" for name, value in run.settings.items())
    facts["Made with"] = f"leakcore {version}"
    if shown is not None:
        facts["Shown"] = str(shown) or "all rows"
    if model_summary:
        facts["About the model"] = "\n".join(model_summary)
    return facts
