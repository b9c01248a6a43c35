"""A model's schema of features: the paper's properties, facts known before any test, and a user's columns."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.tables.columns import OwnColumn, keyword, read_own
from leakcore.tables.columns.fields import Field, Kind, key, split_header
from leakcore.tables.reading import Reading, ReadOptions, counted, listed
from leakcore.tables.units import find_unit, units_for
from leakcore.wells.ages import dates_of, years_since
from leakcore.wells.reading.fields import AGES_AT, PROPERTIES
from leakcore.wells.reading.properties import months_before

DENSITY, AGE = "well_density", "age_months"
NEVER_ABANDONED: dict[str, str | float] = {
    "abandonment_type": "never abandoned",
    "months_since_abandonment": -9999.0,
}
"""What a well that was never abandoned has in place of a blank. No real date gives this many months."""

_ABANDONED = (
    r"(?<!un)(?<!not )(aband|plug)|\bab(d|an)?\b"
    r"|^rec(cert|exempt|laim|\b)|\b[djp] ?(&|and|/)? ?a\b|decommis"
)
_LIVE = r"issued|amend|susp|activ|produc|flow|pump|inject|dispos|shut|idle|drill|complet|(un|not )plug"
_NEVER = r"^((never|not) (abandoned|applicable|plugged)|none|no)$"

PLACE = ("latitude", "longitude")
CONTEXT = {
    "licensee": "Licensee",
    "latitude": "Latitude",
    "longitude": "Longitude",
    "well_type": "Well type",
    "county": "County",
    "field": "Field",
    "pool": "Pool",
}
"""Beside the properties, what is surely known before a test, and so is used by default."""
BLANKS = "blanks"

_NOT_FEATURES = {
    "well_id": "it only names the well",
    "well_key": "it only names the well",
    "label": "it is the outcome of the leak test",
    "test_date": "an untested well has none",
    "spud_date": "it is already used, as the well's age",
    "abandonment_date": "it is already used, as the time since abandonment",
    "abandoned": "leakcore uses that name itself. Rename the column",
}
_FEWEST_BLANKS = 20
_MANY_ROWS = 50
"""A column that is empty in this many rows was never filled in, as in a template: the file lacks it."""

NEVER = "never abandoned"


@dataclass(frozen=True)
class Feature:
    """One input of a model: a property, a fact of `CONTEXT`, a `requested` column, or a blank flag."""

    name: str
    label: str
    unit: str = ""
    categorical: bool = False
    flag: bool = False
    requested: bool = False
    counted_to: str = ""
    """For a date, the model's reference date. The feature's values are months before it."""
    blank_of: str = ""
    """For a flag that says whether another feature's record is blank, that feature's name."""
    open_ended: bool = False
    """Whether values beyond those of training go on counting, rather than tying with the last."""
    verbatim: bool = False
    """Whether categories that differ by a final full stop stay apart, as in model format 1."""

    @property
    def kind(self) -> Kind:
        """What its column holds."""
        if self.categorical:
            return "category"
        if self.counted_to and self.requested:
            return "date"
        return "flag" if self.flag else "number"

    @property
    def context(self) -> bool:
        """Whether it says where or whose a well is, rather than what it is like."""
        return self.name in CONTEXT and not self.requested


def choose_features(
    reading: Reading, requested: Sequence[str] = (), without: Collection[str] = ()
) -> tuple[Feature, ...]:
    """The default features that the file has, and the requested columns. Density can come from locations."""
    data, left_out = reading.data, _left_out(without)
    features = {
        feature.name: feature
        for feature in _defaults()
        if feature.name not in left_out
        and (feature.name == DENSITY or (feature.name in data and data[feature.name].notna().any()))
    }
    for asked in requested:
        name = requested_column(reading, asked)
        if name not in features:
            features[name] = own_feature(reading, name)
    return tuple(features.values())


def _defaults() -> list[Feature]:
    properties = [
        Feature(
            field.name,
            field.label,
            field.unit,
            categorical=field.kind == "category",
            flag=field.kind == "flag",
            counted_to=AGES_AT if field.name in (AGE, "months_since_abandonment") else "",
            open_ended=field.name == AGE,
        )
        for field in PROPERTIES
    ]
    return properties + [
        Feature(name, label, categorical=name not in PLACE) for name, label in CONTEXT.items()
    ]


def _left_out(without: Collection[str]) -> set[str]:
    known = {key(word): [feature.name] for feature in _defaults() for word in (feature.name, feature.label)}
    known |= {"place": list(PLACE), BLANKS: [BLANKS]}
    if unknown := [word for word in without if key(word) not in known]:
        raise LeakcoreError(
            f"{listed(unknown)} is not a default feature. You can leave out licensee, place, well type, "
            f"county, field, pool, {BLANKS}, or a property such as licence status."
        )
    return {name for word in without for name in known[key(word)]}


def blank_features(
    table: pd.DataFrame, features: Sequence[Feature], without: Collection[str] = ()
) -> tuple[Feature, ...]:
    """A flag for each record that is often blank in a feature `table`. Those blank together share one."""
    if BLANKS in _left_out(without):
        return ()
    flags: dict[bytes, Feature] = {}
    for feature in features:
        blank = table[feature.name].isna().to_numpy()
        often = _FEWEST_BLANKS <= blank.sum() <= len(blank) - _FEWEST_BLANKS
        if often and feature.name not in (*NEVER_ABANDONED, *PLACE, DENSITY):
            label = f"Whether {in_sentence(feature)} is recorded"
            flag = Feature(f"{feature.name} is blank", label, flag=True, blank_of=feature.name)
            flags.setdefault(blank.tobytes(), flag)
    return tuple(flags.values())


def feature_table(
    reading: Reading, features: Sequence[Feature], rows: Sequence[int] | np.ndarray | None = None
) -> pd.DataFrame:
    """Each feature's column (unknown if the file lacks it), with `well_key`, the location and `abandoned`."""
    data = reading.data if rows is None else reading.data.take(rows)
    columns = dict(data[["well_key", *PLACE]].items())
    abandoned, never = _abandonment(data)
    for feature in features:
        if feature.blank_of:
            column = _blanks(reading, feature, features, columns[feature.blank_of])
        elif feature.requested:
            column = _requested_values(reading, feature).reindex(data.index)
        else:
            column = data.get(feature.name, pd.Series(np.nan, data.index))
        column = column.astype("category" if feature.categorical else float)
        if feature.categorical and (feature.context or feature.requested):
            column = _respelled(column, _as_in_format_1 if feature.verbatim else _spelled)
        if feature.counted_to not in ("", AGES_AT):
            column = column - months_before(pd.Series([pd.Timestamp(feature.counted_to)]))[0]
        if feature.name in NEVER_ABANDONED:
            if feature.categorical:
                names = column.cat.categories.astype(str).union([NEVER_ABANDONED[feature.name]])
                column = column.cat.set_categories(names).mask(_matches(column, _NEVER) & abandoned)
            column = column.mask(never, NEVER_ABANDONED[feature.name])
        columns[feature.name] = column
    return pd.DataFrame(columns | {"abandoned": abandoned}, copy=False)


def carried_columns(reading: Reading, features: Sequence[Feature]) -> pd.DataFrame:
    """What a saved run keeps beside the clean table, so that one row alone gives the same features."""
    table = feature_table(reading, features)
    carried = table[[feature.name for feature in features if feature.requested or feature.blank_of]]
    dated = (feature for feature in features if feature.kind == "date")
    return carried.assign(**{each.name: dates_of(table[each.name], each.counted_to) for each in dated})


def lacks(reading: Reading, feature: Feature) -> bool:
    """Whether a file has no such column, or one that nobody filled in."""
    name = _find(reading, feature.name) if feature.requested else feature.name
    if name is None or not (feature.requested or name in reading.data):
        return True
    if _source(reading, name)[name].notna().any():
        return False
    # Every clean table has a depth column, whether or not its file had.
    made_up = name == "measured_depth_m" and name not in list(reading.matches.get("field", ()))
    return made_up or len(reading.data) >= _MANY_ROWS


def _blanks(reading: Reading, flag: Feature, features: Sequence[Feature], record: pd.Series) -> pd.Series:
    if flag.name in reading.own:
        return reading.own[flag.name].reindex(record.index)
    if lacks(reading, next(feature for feature in features if feature.name == flag.blank_of)):
        return pd.Series(np.nan, record.index)
    return record.isna()


def _respelled(column: pd.Series, spelling: Callable[[str], str]) -> pd.Series:
    words = pd.Categorical([spelling(str(word)) or None for word in column.cat.categories])
    return pd.Series(words.take(column.cat.codes.to_numpy(), allow_fill=True), column.index)


def _spelled(text: str) -> str:
    return keyword(text).upper().removesuffix(".0")


def _as_in_format_1(text: str) -> str:
    return " ".join(text.upper().split()).removesuffix(".0")


def _abandonment(data: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Which wells are known to be abandoned, and which are known never to have been."""
    status, kind = data.get("licence_status"), data.get("abandonment_type")
    said_never = _matches(kind, _NEVER)
    records = data[[name for name in NEVER_ABANDONED if name in data]]
    abandoned = (records.notna().to_numpy().sum(axis=1) > said_never) | _matches(status, _ABANDONED)
    # In a file that records abandonment, a blank says that there was none.
    return abandoned, ~abandoned & (_matches(status, _LIVE) | (records.shape[1] > 0))


def _matches(column: pd.Series | None, pattern: str) -> np.ndarray:
    if column is None:
        return np.array(False)
    words = column.astype("category").cat
    found = [re.search(pattern, str(word), re.IGNORECASE) is not None for word in words.categories]
    return np.array([*found, False])[words.codes]


def requested_column(reading: Reading, asked: str) -> str:
    """The name of the column that the user means, refused if it is missing or cannot be a feature."""
    name = _find(reading, asked)
    if name is None:
        others = listed(list(reading.own.columns), 20) or "none"
        raise LeakcoreError(f'{reading.name} has no column "{asked}". Its other columns are: {others}.')
    if (field := _fields(reading).get(name)) in CONTEXT:
        return field
    if name in _NOT_FEATURES:
        raise LeakcoreError(f'"{asked}" cannot be a feature: {_NOT_FEATURES[name]}.')
    return name


def own_feature(reading: Reading, name: str) -> Feature:
    """A user's column as a feature, of the kind and in the unit that this file gives it."""
    field = read_own(_source(reading, name), name, options=_options(reading)).field
    feature = Feature(name, name, field.unit, field.kind == "category", field.kind == "flag", requested=True)
    return replace(feature, unit="months", counted_to=AGES_AT) if field.kind == "date" else feature


def column_problems(reading: Reading, features: Sequence[Feature]) -> list[str]:
    """What could not be read in the requested columns, as lines like those of the reading's summary."""
    lines = []
    for feature in features:
        if feature.requested and (column := _read(reading, feature)) is not None:
            for action, rows in column.problems.groupby("action", observed=True, sort=False):
                row, value = reading.rows[rows["row"].iloc[0] - 1], listed([str(rows["value"].iloc[0])])
                lines.append(
                    f'{counted(len(rows), "row")} in "{feature.name}": {action} (row {row}, {value}).'
                )
    return lines


def _read(reading: Reading, feature: Feature) -> OwnColumn | None:
    if (name := _find(reading, feature.name)) is None:
        return None
    field = Field(feature.name, feature.label, "" if feature.counted_to else feature.unit, feature.kind)
    return read_own(_source(reading, name), name, field, _options(reading))


def _options(reading: Reading) -> ReadOptions:
    """A column alone may not show the decimal mark that the rest of its file does."""
    return ReadOptions(decimal="comma" if reading.decimal == "," else "point").updated(reading.plan)


def _requested_values(reading: Reading, feature: Feature) -> pd.Series:
    if (column := _read(reading, feature)) is None:
        return pd.Series(np.nan, reading.data.index)
    if feature.counted_to:
        return pd.Series(months_before(column.values), column.values.index)
    if feature.verbatim and (name := _find(reading, feature.name)):
        return _source(reading, name)[name].where(column.values.notna() & (column.values != "none"))
    return column.values


def _fields(reading: Reading) -> dict[str, str]:
    """The clean column that each header became."""
    pairs = zip(reading.matches.get("header", ()), reading.matches.get("field", ()), strict=True)
    return {header: field for header, field in pairs if field in reading.data}


def _find(reading: Reading, asked: str) -> str | None:
    """A column by its name, by another spelling of it, or by that name with another unit."""
    if asked in reading.data or asked in reading.own:
        return asked
    names = {name: name for name in (*reading.own, *reading.data)} | _fields(reading)
    if found := {key(header): name for header, name in names.items()}.get(key(asked)):
        return found
    alike = [name for name in reading.own if _in_another_unit(name, asked)]
    return alike[0] if len(alike) == 1 else None


def _in_another_unit(header: str, asked: str) -> bool:
    given, wanted = split_header(header), split_header(asked)
    if (given.key, given.remarks) != (wanted.key, wanted.remarks) or not (unit := unit_of(header)):
        return False
    return not wanted.unit or unit in units_for(unit_of(asked))


def unit_of(header: str) -> str:
    """The unit that a header names, if any."""
    unit = find_unit(split_header(header).unit)
    return unit.name if unit else ""


def _source(reading: Reading, name: str) -> pd.DataFrame:
    return reading.data if name in reading.data else reading.own


def in_sentence(feature: Feature) -> str:
    """A feature's label as it reads in the middle of a sentence."""
    keeps_case = feature.requested or feature.label[:2].isupper()
    return feature.label if keeps_case else feature.label[0].lower() + feature.label[1:]


def number(value: float) -> str:
    """A number to four significant digits, or to the unit.

    >>> number(139.7), number(52020.4), number(0.25)
    ('139.7', '52,020', '0.25')
    """
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0:.4g}"


def quantity(feature: Feature, value: float) -> str:
    """A numeric feature's value, with its unit. A date is given in years before today."""
    if value == NEVER_ABANDONED.get(feature.name):
        return NEVER
    if feature.flag:
        return "yes" if value else "no"
    if feature.counted_to:
        years = f"{years_since(value, counted_to=feature.counted_to):.1f} years"
        return f"{years} ago" if feature.requested else years
    return f"{number(value)} {feature.unit}".strip()


def to_three_digits(values: np.ndarray) -> np.ndarray:
    """Rounded, so that a province's values need only a few thousand phrases. Tenths stay below 1,000.

    >>> to_three_digits(np.array([139.72, 52020.0, 0.012345, 0.0])).tolist()
    [139.7, 52000.0, 0.0123, 0.0]
    """
    digits = np.floor(np.log10(np.abs(np.where(values == 0, 1, values)))) - 2
    scale = 10.0 ** np.abs(np.where(digits == 0, -1, digits))
    return np.where(digits > 0, np.round(values / scale) * scale, np.round(values * scale) / scale)
