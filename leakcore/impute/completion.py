"""Any table of numbers, whatever its columns mean: reading it, and writing completed copies."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.errors import LeakcoreError
from leakcore.impute.copula import Copula
from leakcore.impute.simulation import check_realizations, value_keys
from leakcore.tables.columns.cells import Cells, Match, read_cells
from leakcore.tables.columns.fields import Field, split_header
from leakcore.tables.columns.matching import mapped
from leakcore.tables.columns.numbers import read_quantity, sampled_sizes
from leakcore.tables.reading import IGNORE, Reading, ReadOptions, Source, counted, listed
from leakcore.tables.text import to_mask

_SHARE_OF_NUMBERS = 0.8
_CODE = r"^(0\d+|\d{16,})$"
"""Digits that would not survive as a number."""
_SERIAL = r"^\d{10,}$"
_BOUND = r"^[<>≤≥]"

REALIZATION = "realization"
MAX_COLUMNS = 256
MAX_CELLS = 2_000_000_000


def complete_table(reading: Reading, realizations: int = 1, seed: int = 0) -> Iterator[pd.DataFrame]:
    """One copy of the table for each realization, with the gaps of its numeric columns filled.

    Columns of text pass through unchanged, and so does a column with no value at all.

    >>> table = pd.DataFrame({"depth": [900.0, 950.0, 990.0], "casing": [114.3, 114.3, np.nan]})
    >>> next(complete_table(read_numbers(table)))["casing"].tolist()
    [114.3, 114.3, 114.3]
    """
    numbers = reading.data
    if REALIZATION in (header.casefold() for header in reading.headers):
        raise LeakcoreError(f'{reading.name} already has a column "{REALIZATION}". Rename it.')
    if not numbers.notna().any(axis=None):
        raise LeakcoreError(f"{reading.name} has no column of numbers. It has {listed(reading.headers)}.")
    if (width := numbers.shape[1]) > MAX_COLUMNS:
        raise LeakcoreError(f"{reading.name} has {width:,} numeric columns; the limit is {MAX_COLUMNS}.")
    if (cells := numbers.size * check_realizations(realizations)) > MAX_CELLS:
        raise LeakcoreError(
            f"{realizations:,} realizations of {reading.name} would be {cells:,} numbers; "
            f"the limit is {MAX_CELLS:,}. Ask for fewer."
        )
    table = numbers.to_numpy(float)
    copies = Copula.fit(table).complete(table, value_keys(table), realizations, seed)
    whole = numbers.columns[((table == np.trunc(table)) & (np.abs(table) < 2**53)).all(axis=0)]
    return (_as_in_file(reading, copy, number, whole) for number, copy in enumerate(copies, 1))


def read_numbers(source: Source, options: ReadOptions | None = None) -> Reading:
    """A table whose `data` is its numeric columns. Text, dates and codes such as 007 are its `own`."""
    cells = read_cells(source, options)
    ignored = {header for header, (target, _) in mapped(cells).items() if target == IGNORE}
    matches = [Match(h, h) for h in cells.headers if h not in ignored and _holds_numbers(cells, h)]
    if not matches:
        raise cells.refusal(f"{cells.name} has no column of numbers.")
    columns = {match.header: _read(cells, match) for match in matches}
    if cells.empty_rows:
        empty = counted(cells.empty_rows, "empty row")
        cells.notes.append(f"Passed over {empty}. Write NA in a row that is to be filled.")
    return cells.reading(pd.DataFrame(columns, copy=False), matches)


def _read(cells: Cells, match: Match) -> np.ndarray:
    if cells.column(match.header).type == pa.string():
        text = cells.text(match.header)
        if len(bounds := np.flatnonzero(to_mask(pc.match_substring_regex(text, _BOUND)))):
            raise cells.refusal(
                f'Row {cells.rows[bounds[0]]} of {cells.name} has "{text[int(bounds[0])]}" in '
                f'"{match.header}". That is a bound, not a gap, and a drawn value could break it. Put a '
                f"number in its place, or keep the column as it is.",
                "column",
                header=match.header,
                field=IGNORE,
            )
    return read_quantity(cells, match, Field(match.field, match.field))


def _holds_numbers(cells: Cells, header: str) -> bool:
    column = cells.column(header)
    if split_header(header).words[-1:] == ("id",):
        return False
    if column.type != pa.string() and not pa.types.is_integer(column.type):
        return bool(pa.types.is_floating(column.type))
    text = cells.text(header)
    if to_mask(pc.match_substring_regex(text, _CODE)).any():
        return False
    if pc.all(pc.match_substring_regex(text, _SERIAL)).as_py():
        return False
    sizes = sampled_sizes(cells, header)
    count = np.isfinite(sizes).sum()
    if 0 < count < _SHARE_OF_NUMBERS * len(sizes):
        cells.notes.append(f'"{header}" is taken as text: over a fifth of its values are not numbers.')
    return bool(count >= _SHARE_OF_NUMBERS * len(sizes))


def completion_summary(reading: Reading) -> list[str]:
    """What will be filled and what will not, as lines of text."""
    gaps = reading.data.isna().sum()
    fillable = gaps[gaps < len(reading.data)]
    columns = f"{np.count_nonzero(fillable)} of {counted(len(gaps), 'numeric column')}"
    lines = [f"Filled {counted(fillable.sum(), 'gap')} in {columns}."]
    if empty := list(gaps.index.difference(fillable.index)):
        lines.append(f"Left empty, with no value to learn from: {listed(empty)}.")
    return lines


def _as_in_file(reading: Reading, completed: np.ndarray, number: int, whole: pd.Index) -> pd.DataFrame:
    """Columns that were `whole` numbers without a gap stay so, or an API number would read 3.1001e+13."""
    numbers = pd.DataFrame(completed, columns=reading.data.columns).astype(dict.fromkeys(whole, np.int64))
    frame = pd.concat([numbers, reading.own], axis=1)
    frame = frame[[header for header in reading.headers if header in frame]]
    frame.insert(0, REALIZATION, number)
    return frame
