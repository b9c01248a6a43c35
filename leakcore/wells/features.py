"""A model's features: the paper's properties, the columns that a user requests, and their values in words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from leakcore.errors import LeakcoreError
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.numbers import parse_numbers, placeholders
from leakcore.tables.reading import Reading, listed
from leakcore.tables.text import is_missing
from leakcore.wells.reading.fields import PROPERTIES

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

_OUTCOME = re.compile(
    r"flow ?(rate|substance)|shut ?in ?press|stabili[sz]ed|resolution|repair|serious|severity"
    r"|vent ?flow|gas migration|build ?up press|leak\w* (found|detected|rate|class|type|status)"
    r"|^\W*\d*\W*(aer |test |gm )?(class|classification)\W*$"
    r"|\b(label|outcome|test result|scvf|sip|(balanced|calibrated) probability|true risk)\b"
)
_NOT_PROPERTIES = {
    "well_id": "it only names the well",
    "well_key": "it only names the well",
    "test_date": "an untested well has none",
    "spud_date": "it is already used, as the well's age",
    "abandonment_date": "it is already used, as the time since abandonment",
}
_DATE = r"(\d{4}[-/]\w{1,3}[-/]\d\d?|\d\d?[-/. ]\w{1,3}[-/. ]\d\d(\d\d)?)($|[ T])"
_MOSTLY = 0.9

NEVER = "never abandoned"


@dataclass(frozen=True)
class Feature:
    """One input of a model: one of the paper's properties, or a column that the user `requested`."""

    name: str
    label: str
    unit: str = ""
    categorical: bool = False
    flag: bool = False
    requested: bool = False


def choose_features(reading: Reading, requested: Sequence[str] = ()) -> tuple[Feature, ...]:
    """The properties that the file has, and the requested columns. Density can come from locations."""
    data = reading.data
    features = {
        f.name: Feature(f.name, f.label, f.unit or "", f.kind == "category", f.kind == "flag")
        for f in PROPERTIES
        if f.name == DENSITY or (f.name in data and data[f.name].notna().any())
    }
    for asked in requested:
        name = requested_column(reading, asked)
        features.setdefault(name, Feature(name, name, "", not is_numeric(reading, name), requested=True))
    return tuple(features.values())


def feature_table(
    reading: Reading, features: Sequence[Feature], rows: Sequence[int] | None = None
) -> pd.DataFrame:
    """Each feature's column (blank if the file lacks it), with `well_key`, the location and `abandoned`."""
    data = reading.data if rows is None else reading.data.take(rows)
    table = data[["well_key", "latitude", "longitude"]].copy(deep=False)
    abandoned, never = _abandonment(data)
    blank = pd.Series(np.nan, data.index)
    for feature in features:
        if feature.requested:
            column = requested_values(reading, feature.name, feature.categorical).reindex(data.index)
        else:
            column = data.get(feature.name, blank)
        column = column.astype("category" if feature.categorical else float)
        if feature.name in NEVER_ABANDONED:
            if feature.categorical:
                names = column.cat.categories.astype(str).union([NEVER_ABANDONED[feature.name]])
                column = column.cat.set_categories(names).mask(_matches(column, _NEVER) & abandoned)
            column = column.mask(never, NEVER_ABANDONED[feature.name])
        table[feature.name] = column
    table["abandoned"] = abandoned
    return table


def carried_columns(reading: Reading, features: Sequence[Feature]) -> pd.DataFrame:
    """What a saved run keeps beside the clean table, so that one row alone gives the same features."""
    requested = [feature for feature in features if feature.requested]
    return feature_table(reading, requested)[[feature.name for feature in requested]]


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
    spaced = (re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", x)) for x in (asked, name or ""))
    if any(_OUTCOME.search(text.lower()) for text in spaced):
        raise LeakcoreError(
            f'"{asked}" gives the label away: it is an outcome of the leak test, which an untested well does '
            "not have. It cannot be a feature."
        )
    if name is None:
        others = listed(list(reading.own.columns), 20) or "none"
        raise LeakcoreError(f'{reading.name} has no column "{asked}". Its other columns are: {others}.')
    if name in _NOT_PROPERTIES:
        raise LeakcoreError(f'"{asked}" cannot be a feature: {_NOT_PROPERTIES[name]}.')
    if _text(_column(reading, name).dropna().head(1_000)).dropna().str.match(_DATE).mean() >= _MOSTLY:
        raise LeakcoreError(f'"{asked}" holds dates. To learn from it, give it as a year or an age.')
    return name


def is_numeric(reading: Reading, name: str) -> bool:
    """Whether a column holds amounts rather than categories. Codes with leading zeros are categories."""
    column = _column(reading, name)
    if pd.api.types.is_numeric_dtype(column):
        return not pd.api.types.is_bool_dtype(column)
    text = _text(column).dropna()
    return not text.str.match(r"0\d").any() and _numbers(text, reading.decimal).notna().mean() >= _MOSTLY


def requested_values(reading: Reading, name: str, categorical: bool) -> pd.Series:
    """A requested column as numbers, or as categories in which case and spacing do not count."""
    found = _find(reading, name)
    if found is None:
        raise LeakcoreError(f'The model was trained with the column "{name}", which {reading.name} lacks.')
    column = _column(reading, found)
    if categorical:
        words = _text(column).str.upper().str.replace(r"\s+", " ", regex=True)
        return words.str.replace(r"\.0$", "", regex=True)
    if pd.api.types.is_numeric_dtype(column):
        return _without_placeholders(column.astype(float))
    text = _text(column)
    numbers = _numbers(text, reading.decimal)
    if (not_numbers := text.notna() & numbers.isna()).any():
        raise LeakcoreError(
            f'"{name}" is used as a number, but row {reading.rows[not_numbers.argmax()]} of {reading.name} '
            f"has {listed([text[not_numbers].iloc[0]])}. Correct it or leave it blank."
        )
    return _without_placeholders(numbers)


def _without_placeholders(numbers: pd.Series) -> pd.Series:
    return numbers.mask(placeholders(numbers.to_numpy()))


def _find(reading: Reading, asked: str) -> str | None:
    if asked in reading.data or asked in reading.own:
        return asked
    fields = dict(zip(reading.matches["header"], reading.matches["field"], strict=True))
    names = {name: name for name in (*reading.own, *reading.data)}
    names |= {header: field for header, field in fields.items() if field in reading.data}
    return {key(header): name for header, name in names.items()}.get(key(asked))


def _column(reading: Reading, name: str) -> pd.Series:
    return reading.data[name] if name in reading.data else reading.own[name]


def _text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip()
    return text.mask(is_missing(pa.array(text, pa.string())))


def _numbers(text: pd.Series, decimal: str) -> pd.Series:
    return pd.Series(parse_numbers(pa.array(text, pa.string()), decimal), text.index)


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
    """A numeric feature's value, with its unit."""
    if value == NEVER_ABANDONED.get(feature.name):
        return NEVER
    if feature.flag:
        return "yes" if value else "no"
    return f"{number(value)} {feature.unit}".strip()


def to_three_digits(values: np.ndarray) -> np.ndarray:
    """Rounded, so that a province's values need only a few thousand phrases. Tenths stay below 1,000.

    >>> to_three_digits(np.array([139.72, 52020.0, 0.012345, 0.0])).tolist()
    [139.7, 52000.0, 0.0123, 0.0]
    """
    digits = np.floor(np.log10(np.abs(np.where(values == 0, 1, values)))) - 2
    scale = 10.0 ** np.abs(np.where(digits == 0, -1, digits))
    return np.where(digits > 0, np.round(values / scale) * scale, np.round(values * scale) / scale)
