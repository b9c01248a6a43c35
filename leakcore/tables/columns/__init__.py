"""One column read as its field's kind."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells, Match, header_called
from leakcore.tables.columns.dates import read_dates
from leakcore.tables.columns.fields import Field, Kind, split_header
from leakcore.tables.columns.matching import holds_dates, share
from leakcore.tables.columns.numbers import read_quantity
from leakcore.tables.reading import ReadOptions
from leakcore.tables.sources.typed import from_frame
from leakcore.tables.text import (
    NO,
    YES,
    Text,
    contains_byte,
    is_missing,
    keyword,
    take_by_code,
    to_mask,
    to_series,
)
from leakcore.tables.units import find_unit, units_for


def read_column(cells: Cells, match: Match, field: Field) -> pd.Series:
    """The column's values. Whatever cannot be read is left blank and recorded."""
    match field.kind:
        case "number":
            with cells.asking(field.name):
                return pd.Series(read_quantity(cells, match, field), copy=False)
            return pd.Series(np.nan, range(len(cells)))
        case "date":
            return pd.Series(read_dates(cells, match.header, field.name), copy=False)
        case "flag":
            return pd.Series(_read_flags(cells, match.header, field), copy=False)
        case "category":
            return read_categories(cells, match.header)
        case "id":
            return _read_ids(cells, match.header)
    return to_series(cells.text(match.header))


def read_categories(
    cells: Cells, header: str, spelling: Callable[[str], str | None] = keyword, *, none_is_gap: bool = True
) -> pd.Series:
    """A column of categories, each under its one `spelling`. "None" can be one: no cement came back."""
    (values, codes), words = cells.distinct(header), cells.words(header, own=True)
    texts = [words.get(keyword(text), text) if words else text for text in values.to_pylist()]
    names = [
        None if missing and (none_is_gap or keyword(text) != "none") else spelling(text) or None
        for text, missing in zip(texts, is_missing(pa.array(texts, pa.string())), strict=True)
    ]
    kinds = pd.Categorical(pd.array(names, dtype="str"))
    return pd.Series(
        pd.Categorical.from_codes(take_by_code(kinds.codes, codes, -1), dtype=kinds.dtype), copy=False
    )


def _read_flags(cells: Cells, header: str, field: Field) -> np.ndarray:
    values, codes = cells.distinct(header)
    words = dict.fromkeys(NO, 0.0) | dict.fromkeys([*YES, field.name], 1.0)
    words |= {word: words[keyword(to)] for word, to in cells.words(header).items() if keyword(to) in words}
    flags = np.array([words.get(keyword(text), np.nan) for text in values.to_pylist()], float)
    cells.note_values(np.isnan(flags) & ~is_missing(values), codes, header, "not yes or no, left blank")
    return take_by_code(flags, codes, np.nan)


def rounded_ids(text: Text) -> np.ndarray:
    """Which IDs a spreadsheet has turned into numbers such as 3.1001E+13."""
    if not contains_byte(text, b"+"):
        return np.zeros(len(text), bool)
    return to_mask(pc.match_substring_regex(text, r"^\d([.,]\d+)?[eE]\+\d\d$"))


def _read_ids(cells: Cells, header: str) -> pd.Series:
    """IDs stay text, but for the ".0" that a program adds when it takes them for numbers."""
    text = cells.text(header)
    if contains_byte(text, b'="'):
        # Vendors write ="0012345" so that a spreadsheet keeps the zeros.
        text = pc.replace_substring_regex(text, r'^="(.*)"$', r"\1")
    if contains_byte(text, b".") and not to_mask(pc.match_substring_regex(text, r"^\d+\.\d*[1-9]$")).any():
        text = pc.replace_substring_regex(text, r"^(\d+)\.0$", r"\1")
    cells.note(rounded_ids(text), header, "an ID that a spreadsheet has rounded; export the column as text")
    if (missing := is_missing(text)).sum() > text.null_count:
        text = pc.if_else(missing, None, text)
    return to_series(text)


@dataclass(frozen=True)
class OwnColumn:
    """One of the user's columns, typed as `field` says, and the cells that could not be read."""

    values: pd.Series
    field: Field
    problems: pd.DataFrame


def column_called(table: pd.DataFrame, asked: str) -> str:
    """The column that `asked` spells, with or without its unit."""
    headers = [str(header) for header in table.columns]
    alike = [header for header in headers if split_header(header).key == split_header(asked).key]
    if len(alike) == 1 and find_unit(split_header(alike[0]).unit):
        return alike[0]
    return header_called(headers, asked)


def read_own(
    table: pd.DataFrame, header: str, field: Field | None = None, options: ReadOptions | None = None
) -> OwnColumn:
    """A column that is no declared field, as the kind that its values show, or as an earlier `field`."""
    grid = from_frame("The table", table[[header]].reset_index(drop=True))
    cells = Cells("the table", "", grid, options or ReadOptions()).blank_gaps()
    name, unit = cells.headers[0], find_unit(split_header(header).unit)
    if field is None:
        kind = "category" if table[header].dtype == "category" else _kind(cells, name)
        field = Field(header, header, unit.name if unit and kind == "number" else "", kind)
    if field.kind == "category":
        values = read_categories(cells, name, none_is_gap=False)
    else:
        written_in = unit.name if unit and unit.name in units_for(field.unit) else field.unit
        values = read_column(cells, Match(name, field.name, written_in), field)
    return OwnColumn(values.set_axis(table.index).rename(header), field, cells.problems.frame())


def _kind(cells: Cells, header: str) -> Kind:
    column = cells.column(header)
    if pa.types.is_timestamp(column.type):
        return "date"
    if column.type != pa.string():
        return "flag" if column.type == pa.bool_() else "number"
    text = column.drop_null()[:: max(1, len(column) // 2_000)]
    values, words = text.filter(~is_missing(text)).to_pylist(), cells.words(header)
    if values and {keyword(words.get(keyword(value), value)) for value in values} <= YES | NO:
        return "flag" if share(values, r"[-\d.,]+") < 1 else "number"
    if holds_dates(values):
        return "date"
    numbers = [re.sub(r"(?<=\d) ?([a-zA-Z]+)$", lambda m: "" if find_unit(m[1]) else m[0], v) for v in values]
    numeric = share(numbers, r"(?!0\d)\(?[-+\u2212]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?\)?")
    return "number" if numeric >= 0.8 else "category"
