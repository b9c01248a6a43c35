"""A file's table without its titles, empty rows and totals, and the record of what is done to it."""

from collections import Counter
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.errors import LeakcoreError
from leakcore.tables.sources.grid import Grid
from leakcore.tables.sources.heading import footer_rows, header_rows
from leakcore.tables.text import (
    as_text,
    clean_text,
    decimal_votes,
    factorize,
    take_by_code,
    to_mask,
    to_series,
)

_PREVIEW_ROWS = 8


class Table:
    """Columns under headers that differ from each other. Text is trimmed and blanks are null."""

    def __init__(self, name: str, grid: Grid) -> None:
        self.name = name
        self.footer: list[str] = []
        self.preamble, self.separator, self.crs = grid.preamble, grid.separator, grid.crs
        self.rows, self.problems, self.notes = grid.rows, grid.problems, list(grid.notes)
        self.left_out: Counter[str] = Counter()
        self._copies: Counter[str] = Counter()
        self.units: dict[str, str] = {}
        self.sample: dict[str, pa.ChunkedArray] = {}
        self._columns: dict[str, pa.ChunkedArray] = {}
        for place in range(len(grid.columns)):
            column = grid.columns.pop(0)
            column = clean_text(column) if column.type == pa.string() else column
            header = " ".join(grid.headers[place].split()) if place < len(grid.headers) else ""
            if header or column.null_count < len(column):
                header = self._unused(header or f"Column {place + 1}")
                self._columns[header] = column
                if place < len(grid.units) and grid.units[place]:
                    self.units[header] = grid.units[place]
        self.headers = list(self._columns)
        self.preview = pd.DataFrame(
            {h: to_series(as_text(c[:_PREVIEW_ROWS])) for h, c in self._columns.items()}
        )
        self.rows_in, self.empty_rows = len(self), 0

    def __len__(self) -> int:
        return len(self.rows)

    def column(self, header: str) -> pa.ChunkedArray:
        """A column as the file typed it."""
        return self._columns[header]

    def text(self, header: str) -> pa.ChunkedArray:
        return as_text(self._columns[header])

    def distinct(self, header: str) -> tuple[pa.Array, np.ndarray]:
        """A column's distinct texts, and each cell's position among them; -1 for a blank."""
        return factorize(self.text(header))

    def filled(self, header: str) -> np.ndarray:
        return to_mask(self._columns[header].is_valid())

    def release(self, header: str) -> None:
        """Free a column that has been read."""
        del self._columns[header]
        if len(self) > 1_000_000:
            pa.default_memory_pool().release_unused()

    @cached_property
    def sampled_text(self) -> pa.Array:
        """The distinct texts of the first rows of all columns, which show how the file writes things."""
        chunks = [chunk for part in self.sample.values() if part.type == pa.string() for chunk in part.chunks]
        return pa.chunked_array(chunks, pa.string()).unique().drop_null()

    @cached_property
    def decimal_marks(self) -> list[str]:
        """The decimal marks that the first rows prove, the most used first."""
        votes = decimal_votes(self.sampled_text)[0]
        return sorted((mark for mark in votes if votes[mark]), key=lambda mark: -votes[mark])

    def note(self, where: np.ndarray, header: str, action: str) -> None:
        """Record what was done to the cells at a mask or at positions. A blank header means the row."""
        positions = np.flatnonzero(where) if where.dtype == bool else where
        if len(positions):
            shown = as_text(self._columns[header].take(positions)) if header else pa.nulls(len(positions))
            self.problems.add(self.rows[positions], header, shown, action)

    def note_values(self, where: np.ndarray, codes: np.ndarray, header: str, action: str) -> None:
        """The same, for a mask over the column's `distinct` texts."""
        if where.any():
            self.note(take_by_code(where, codes, False), header, action)

    def leave_out(self, where: np.ndarray, why: str, header: str = "") -> None:
        """Record and count rows that will not be used."""
        self.note(where, header, f"left out: {why}")
        if count := int(where.sum()) if where.dtype == bool else len(where):
            self.left_out[why] += count

    def trim(self) -> None:
        """Drop what is no row of the table."""
        self._drop_empty_rows()
        self.rows_in = len(self)
        if len(self):
            self.empty_rows = int(self.rows[-1] - self.rows[0]) + 1 - len(self)
            self._drop_other_rows()
        if not len(self):
            raise LeakcoreError(f"{self.name} has no rows below its header.")

    def _unused(self, header: str) -> str:
        name = header
        while name in self._columns:
            self._copies[header] += 1
            name = f"{header} #{self._copies[header] + 1}"
        return name

    def _keep(self, keep: np.ndarray) -> None:
        if keep.all():
            return
        count = int(keep.sum())
        for header, column in self._columns.items():
            self._columns[header] = column[:count] if keep[:count].all() else column.filter(keep)
        self.rows = self.rows[keep]

    def _blank(self, header: str, where: np.ndarray, action: str) -> None:
        if where.any():
            self.note(where, header, action)
            self._columns[header] = pc.if_else(where, None, self._columns[header])

    def _drop_empty_rows(self) -> None:
        if all(column.null_count for column in self._columns.values()):
            keep = np.zeros(len(self), bool)
            for header in self.headers:
                keep |= self.filled(header)
            self._keep(keep)

    def _drop_other_rows(self) -> None:
        """Drop the header where pasted files repeat it, and the totals and notes below the table."""
        drop = np.zeros(len(self), bool)
        again, others = header_rows(self._columns)
        if len(others):
            raise LeakcoreError(
                f"Row {self.rows[others[0]]} of {self.name} is a second header, and differs from the first. "
                "Put all rows under one header, or each table in a file of its own."
            )
        drop[again] = True
        self.leave_out(again, "the header again", self.headers[0] if len(again) else "")
        for back, header in footer_rows(self._columns):
            drop[-back] = True
            self.footer.insert(0, self.text(header)[-back].as_py())
            self.leave_out(np.array([len(self) - back]), "a total or a note below the table", header)
        self._keep(~drop)
