"""The columns of a water file: the fields that they can hold, and their text as pandas categoricals.

Through a categorical, each distinct spelling is interpreted once, however long the file is.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leakcore.geo.coordinates import COORDINATE_FIELDS
from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import Field, spellings
from leakcore.tables.text import is_missing
from leakcore.water.analytes import ANALYTES, REPORTED
from leakcore.water.reading.unit_checks import unit_choices


def _text(name: str, label: str, aliases: str = "", fallbacks: str = "") -> Field:
    return Field(name, label, "", "text", spellings(aliases), spellings(fallbacks))


_ID = "id|identifier|code|number|no|num"

SAMPLE_ID = Field(
    "sample_id",
    "Sample ID",
    kind="id",
    aliases=("sys sample code", "activity identifier", "activity activity identifier"),
    fallbacks=(
        *spellings("sample|samp", f"{_ID}|name"),
        *spellings("client|field|lab|laboratory", "sample|", _ID),
        *("activity id", "sample", "sn sample", "id"),
    ),
    example="S-0142",
)
SITE_ID = Field(
    "site_id",
    "Site ID",
    kind="id",
    aliases=("sys loc code", "monitoring location identifier", "location identifier", "facility id"),
    fallbacks=(
        *spellings("site|station|monitoring location|location|loc|water well|well|sample point", _ID),
        *spellings("site|station|well|water well|location|sample point|sample location", "|name"),
    ),
    example="Well 7",
)
SAMPLE_DATE = Field(
    "sample_date",
    "Sample date",
    kind="date",
    aliases=("activity start date", "sample dt"),
    fallbacks=(
        *spellings("sample|sampling|sampled|samp|collection|collect|collected", "date|date time"),
        *spellings("date|date time", "sampled|collected|of sampling|of sample|of collection"),
        *("date", "date time", "sampled", "sampled on", "collected"),
    ),
    example="2024-06-30",
)
LABEL = Field(
    "label", "Label", kind="text", fallbacks=("impact", "impacted", "impact label"), example="natural"
)

ABOUT_SAMPLE = (
    _text("sample_time", "Sample time", "activity start time|activity start time time|sample tm", "time"),
    _text(
        "matrix",
        "Matrix",
        "sample matrix code|activity media name|activity media|medium cd",
        "sample matrix|matrix code|sample medium|medium|media|lab matrix code",
    ),
    _text(
        "sample_type", "Sample type", "sample type code|activity type code|samp type cd", "qc type|samp type"
    ),
    _text(
        "site_type",
        "Site type",
        fallbacks="activity media subdivision name|activity media subdivision|location type|"
        "monitoring location type name|facility type",
    ),
)
"""These decide which rows are samples of water, and stay among the user's own columns."""

ANALYTE = _text(
    "analyte",
    "Analyte",
    "characteristic name|result characteristic|chemical name|param description",
    "analyte name|parameter name|param name|parameter description|parameter|param|constituent|characteristic|"
    "determinand|compound|chemical|variable name|variable|test name|parm nm",
)
PARAMETER_CODE = _text("parameter_code", "USGS parameter code", "usgs pcode|parm cd|parameter cd", "pcode")
RESULT = _text(
    "result",
    "Result",
    "result measure value|result measure|result va|report result value",
    "result value|result numeric|result text|final result|results|value|concentration|conc|measurement value",
)
LIMITS = (
    _text(
        "reporting_limit",
        "Reporting limit",
        "reporting detection limit|detection quantitation limit measure measure value|"
        "detection limit measure a|rpt lev va",
        "report result limit|report limit|rl|mrl|rdl|lor",
    ),
    _text("quantitation_limit", "Quantitation limit", fallbacks="detection limit measure b|pql|loq"),
    _text("detection_limit", "Detection limit", fallbacks="method detection limit|mdl|dl|lod"),
)
QUALIFIERS = (
    _text(
        "qualifier",
        "Qualifier",
        "measure qualifier code|result measure qualifier code|remark cd",
        "interpreted qualifiers|qualifiers|result qualifier|qual|q|flag|flags|remark code|result flag",
    ),
    _text("lab_qualifier", "Lab qualifier", fallbacks="lab qualifiers|lab qual|lab flag"),
    _text(
        "validator_qualifier", "Validator qualifier", fallbacks="validator qualifiers|validation qualifier"
    ),
    _text(
        "detection_condition",
        "Detection condition",
        "result detection condition text|result result detection condition",
        "result prefix|prefix|result sign|sign|operator",
    ),
)
ABOUT_RESULT = (
    ANALYTE,
    PARAMETER_CODE,
    RESULT,
    _text(
        "unit",
        "Unit",
        "result measure measure unit code|result measure unit|report result unit",
        "result unit|result units|units|uom|unit code|unit of measure|unit cd|parm unit",
    ),
    _text(
        "fraction",
        "Fraction",
        "result sample fraction text|result sample fraction|fraction type|total or dissolved",
        "sample fraction",
    ),
    _text(
        "speciation",
        "Speciation",
        fallbacks="method speciation name|method specification name|"
        "result method speciation|method speciation",
    ),
    *QUALIFIERS,
    _text("detected", "Detected", "detect flag", "detect"),
    _text("censored", "Censored", fallbacks="non detect|nd"),
    *LIMITS,
    _text(
        "limit_unit",
        "Limit unit",
        "detection limit unit|detection quantitation limit measure measure unit code|"
        "detection limit measure unit a",
    ),
    _text("quantitation_limit_unit", "Quantitation limit unit", "detection limit measure unit b"),
    _text("reportable", "Reportable", "reportable result"),
    _text("result_type", "Result type code"),
    _text(
        "result_status", "Result status", "result status identifier|result measure status identifier|dqi cd"
    ),
)
"""The columns of a file with a row for each result."""

IDENTITY = (SAMPLE_ID, SITE_ID, SAMPLE_DATE, *COORDINATE_FIELDS, LABEL)

_ANALYTE_FIELDS = tuple(
    Field(
        a.name,
        a.label,
        a.unit,
        possible=a.possible,
        usual=a.usual,
        example="1" if a.name in ANALYTES else "",
        unit_choices=unit_choices(a),
    )
    for a in REPORTED.values()
)

SAMPLE_FIELDS = (*IDENTITY, *_ANALYTE_FIELDS, *ABOUT_SAMPLE, *ABOUT_RESULT)
"""Everything that a header of a water file can be mapped to."""


def categorical(values: Iterable[Hashable], codes: np.ndarray) -> pd.Categorical:
    """Row i holds `values[codes[i]]`. The values may repeat."""
    positions: dict[Hashable, int] = {}
    merged = np.array([positions.setdefault(value, len(positions)) for value in values], np.int32)
    categories = pd.Index(list(positions), dtype=object, tupleize_cols=False)
    rows = np.zeros(len(codes), np.int8) if len(positions) == 1 else merged[codes]
    return pd.Categorical.from_codes(rows, categories, validate=False)


def constant(value: Hashable, rows: int) -> pd.Categorical:
    return categorical([value], np.zeros(rows, np.int8))


def text_column(cells: Cells, header: str | None, *, keep_markers: bool = False) -> pd.Categorical:
    """A column's text. It is "" in blank cells, in those marked as missing, and where there is no column."""
    if header is None:
        return constant("", len(cells))
    values, codes = cells.distinct(header)
    if not keep_markers:
        values = pc.if_else(is_missing(values), "", values)
    return categorical([*values.to_pylist(), ""], codes)  # a blank's code is -1


def per_row(column: pd.Categorical, function: Callable[[Any], Any], dtype: type = bool) -> np.ndarray:
    """`function` of each row's value, as an array."""
    return np.array([function(value) for value in column.categories.tolist()], dtype)[column.codes]


def combine(function: Callable[..., Hashable], *columns: pd.Categorical) -> pd.Categorical:
    """`function` of each row's values in several columns. Categories come in order of appearance."""
    parts = [(column.categories.tolist(), column.codes) for column in columns]
    varying = [codes for values, codes in parts if len(values) > 1]
    if not varying and (rows := len(columns[0])):
        return constant(function(*(values[0] for values, _ in parts)), rows)
    groups, first = group_numbers(*varying or [columns[0].codes])
    return categorical([function(*(values[codes[row]] for values, codes in parts)) for row in first], groups)


def group_numbers(*codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the combinations of codes in order of appearance, and give the first row of each."""
    numbers, room = np.zeros(len(codes[0]), np.int64), 1
    for part in codes:
        width = int(part.max(initial=0)) + 2
        if room * width >= 2**62:
            numbers, room = pd.factorize(numbers)[0], len(numbers)
        numbers, room = numbers * width + part + 1, room * width
    numbers = pd.factorize(numbers)[0]
    return numbers, np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))
