"""What every kind of file is turned into, how large it may be, and the record of its problems."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, Diagnostic, ReadOptions, listed, question
from leakcore.tables.text import Text, chunks_of, to_series

Opener = Callable[[], IO[bytes]]
Known = Callable[[str], bool]
Headerless = Callable[[Sequence[str]], Sequence[str] | None]

MAX_BYTES = 4_000_000_000
"""Of a file, and of its contents once unzipped."""

MAX_ROWS = 10_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 400_000_000

MAX_DOCUMENT_BYTES = 1_500_000_000
MAX_SHEET_CELLS = 30_000_000
"""Workbooks and GeoJSON take several times more memory for a cell than CSV does."""


def check_bytes(name: str, size: int, *, document: bool = False) -> None:
    """Refuse a file of `size` bytes if that is too many."""
    most = MAX_DOCUMENT_BYTES if document else MAX_BYTES
    if size > most:
        advice = "Save it as CSV or Parquet." if document else "Split it, or leave out columns."
        raise LeakcoreError(f"{name} holds more than the limit of {most / 1e9:g} GB, unzipped. {advice}")


def check_shape(name: str, rows: int, columns: int, *, sheet: bool = False) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for count, most, things in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_SHEET_CELLS if sheet else MAX_CELLS, "cells"),
    ):
        if count > most:
            advice = "Delete stray cells, or save it as CSV." if sheet else "Split it into smaller files."
            raise LeakcoreError(f"{name} has more than the limit of {most:,} {things}. {advice}")


class Problems:
    """Problems gathered a column at a time."""

    def __init__(self) -> None:
        self._batches: list[tuple[np.ndarray, str, Text, str]] = []

    def add(self, rows: np.ndarray, column: str, values: Text, action: str) -> None:
        """Record that `action` was taken on the `values` in these file `rows`."""
        if len(rows):
            self._batches.append((rows, column, values, action))

    def include(self, other: "Problems", file: str) -> None:
        """Take in the problems of a second file, under its name."""
        for rows, column, values, action in other._batches:
            self.add(rows, f"{file}: {column}" if column else file, values, action)

    def frame(self) -> pd.DataFrame:
        """All problems in the order of their rows."""
        rows, columns, values, actions = zip(*self._batches, strict=True) if self._batches else ([],) * 4
        batch = np.repeat(np.arange(len(rows), dtype=np.int32), [len(part) for part in rows])
        chunks = [chunk for part in values for chunk in chunks_of(part.cast(pa.string()))]
        text = pa.chunked_array(chunks, pa.string())
        frame = pd.DataFrame(
            {
                "row": np.concatenate([np.empty(0, np.int64), *rows]),
                "column": pd.Categorical(pd.array(columns, dtype="str")).take(batch),
                "value": to_series(text.fill_null("")),
                "action": pd.Categorical(pd.array(actions, dtype="str")).take(batch),
            }
        )
        return frame.sort_values("row", kind="stable", ignore_index=True)


@dataclass
class Grid:
    """Columns under their headers. `rows` are the row numbers that a spreadsheet would show, and `found`
    the settings by which the file was opened. A `sample` is only the start of its file."""

    headers: list[str]
    columns: list[pa.ChunkedArray]
    rows: np.ndarray
    units: list[str] = field(default_factory=list)
    preamble: list[str] = field(default_factory=list)
    separator: str = ""
    crs: str | None = None
    notes: list[str] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    found: dict[str, Any] = field(default_factory=dict)
    sample: bool = False


@dataclass(frozen=True)
class SourceHints:
    """How to recognise the table in a file.

    `known` says whether a header means something. `headerless` is shown the first row, and gives the
    headers if that row is data in a layout that has none. `role` names a second file.
    """

    known: Known
    headerless: Headerless
    options: ReadOptions = field(default_factory=ReadOptions)
    role: str = ""

    def choose(self, name: str, tables: Mapping[str, Sequence[str]], read: Callable[[str], Grid]) -> Grid:
        """Read the right one of a file's sheets, layers or zipped files, given their headers."""
        if not tables:
            raise LeakcoreError(f"{name} holds no table.")
        if len(tables) == 1:
            return read(next(iter(tables)))
        scores = {title: sum(map(self.known, headers)) for title, headers in tables.items()}
        best = max(scores.values())
        likely = [title for title, score in scores.items() if 2 * score > best or best == 0]
        stated = (self.options.sheet or "").casefold()
        likely = [title for title in tables if title.casefold() == stated] or likely
        if len(likely) > 1:
            text = f"{name} holds several tables: {listed(likely)}. Which one is to be read?"
            choices = {title: {"@sheet": title} for title in likely}
            raise Ambiguous(question(Diagnostic(text, "sheet", file=self.role), choices))
        grid = read(likely[0])
        grid.found.setdefault("sheet", likely[0])
        grid.notes.append(f'Read "{likely[0]}", and not {listed([t for t in tables if t != likely[0]])}.')
        return grid


def text_columns(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    """Rows of text as columns, cut or padded to `width`."""
    even = [row if len(row) == width else [*row[:width], *[""] * (width - len(row))] for row in rows]
    cells = pa.array(even, pa.list_(pa.string())).flatten()
    return [cells.take(np.arange(place, len(cells), width)) for place in range(width)]
