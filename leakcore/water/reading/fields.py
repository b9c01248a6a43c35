"""The columns of a water file: the fields that they can hold, and their text as pandas categoricals.

Through a categorical, each distinct spelling is interpreted once, however long the file is.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leakcore.geo.coordinates import COORDINATE_FIELDS
from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.declarations import Declarations
from leakcore.tables.columns.fields import Field
from leakcore.tables.text import is_missing
from leakcore.water.analytes import ANALYTES, REPORTED
from leakcore.water.reading.headings import unit_choices
from leakcore.water.reading.profiles import published_headers

DECLARED = Declarations(Path(__file__).with_suffix(".toml"))


def _declared(names: str) -> tuple[Field, ...]:
    return tuple(replace(DECLARED.fields[name], aliases=published_headers(name)) for name in names.split())


SAMPLE_ID, SITE_ID, SAMPLE_DATE, LABEL = _declared("sample_id site_id sample_date label")
IDENTITY = (SAMPLE_ID, SITE_ID, SAMPLE_DATE, *COORDINATE_FIELDS, LABEL)

ABOUT_SAMPLE = _declared("sample_time matrix sample_type control_type site_type")
"""These decide which rows are samples of water, and stay among the user's own columns."""

_OF_SAMPLES = {field.name for field in (*IDENTITY, *ABOUT_SAMPLE)}
ABOUT_RESULT = _declared(" ".join(name for name in DECLARED.fields if name not in _OF_SAMPLES))
"""The columns of a file with a row for each result."""

LIMITS = ("reporting_limit", "quantitation_limit", "detection_limit")
QUALIFIERS = (
    "qualifier",
    "lab_qualifier",
    "validator_qualifier",
    "detection_condition",
    "sign",
    "result_status",
)

_ANALYTE_FIELDS = tuple(
    Field(a.name, a.label, a.unit, example="1" if a.name in ANALYTES else "", unit_choices=unit_choices(a))
    for a in REPORTED.values()
)

SAMPLE_FIELDS = (*IDENTITY, *_ANALYTE_FIELDS, *ABOUT_SAMPLE, *ABOUT_RESULT)
"""Everything that a header of a water file can be mapped to."""

FIELDS = {field.name: field for field in SAMPLE_FIELDS}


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
