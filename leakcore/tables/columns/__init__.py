"""One column read as its field's kind."""

import unicodedata
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.dates import read_dates
from leakcore.tables.columns.fields import Field
from leakcore.tables.columns.numbers import read_quantity
from leakcore.tables.text import NO, YES, Text, contains_byte, is_missing, take_by_code, to_mask, to_series


def read_column(cells: Cells, match: Match, field: Field) -> pd.Series:
    """The column's values. Whatever cannot be read is left blank and recorded."""
    match field.kind:
        case "number":
            return pd.Series(read_quantity(cells, match, field), copy=False)
        case "date":
            return pd.Series(read_dates(cells, match.header), copy=False)
        case "flag":
            return pd.Series(_read_flags(cells, match.header, field), copy=False)
        case "category":
            return read_categories(cells, match.header)
        case "id":
            return _read_ids(cells, match.header)
    return to_series(cells.text(match.header))


def keyword(text: str) -> str:
    """What all spellings of a category have in common.

    >>> keyword("Cement  And Plate.")
    'cement and plate'
    """
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def read_categories(cells: Cells, header: str, spelling: Callable[[str], str | None] = keyword) -> pd.Series:
    """A column of categories, each under its one `spelling`."""
    values, codes = cells.distinct(header)
    names = [
        None if missing else spelling(text) or None
        for text, missing in zip(values.to_pylist(), is_missing(values), strict=True)
    ]
    kinds = pd.Categorical(pd.array(names, dtype="str"))
    return pd.Series(
        pd.Categorical.from_codes(take_by_code(kinds.codes, codes, -1), dtype=kinds.dtype), copy=False
    )


def _read_flags(cells: Cells, header: str, field: Field) -> np.ndarray:
    values, codes = cells.distinct(header)
    words = dict.fromkeys(NO, 0.0) | dict.fromkeys([*YES, field.name], 1.0)
    flags = np.array([words.get(keyword(text), np.nan) for text in values.to_pylist()], float)
    cells.note(
        take_by_code(np.isnan(flags) & ~is_missing(values), codes, False), header, "not yes or no, left blank"
    )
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
