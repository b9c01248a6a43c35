"""A file's cells under their headers, and the record kept while they are given a meaning."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.errors import LeakcoreError
from leakcore.tables.columns.fields import key
from leakcore.tables.reading import (
    DECIMAL,
    SHEET,
    Ambiguous,
    Reading,
    ReadOptions,
    Source,
    Unreadable,
    counted,
)
from leakcore.tables.sources import open_grid
from leakcore.tables.sources.grid import Grid, Headerless, Known, SourceHints
from leakcore.tables.sources.heading import footer_rows, header_rows
from leakcore.tables.text import (
    YES,
    as_text,
    clean_text,
    decimal_votes,
    factorize,
    formula_errors,
    to_mask,
    to_series,
)

_SAMPLED_ROWS = 2_000


@dataclass(frozen=True)
class Match:
    """A column taken as a field. Its `unit` is `assumed` if nothing stated it."""

    header: str
    field: str
    unit: str = ""
    assumed: bool = False


class Cells:
    """The table in a file, without its titles, empty rows and totals. Text is trimmed and blanks are null."""

    def __init__(self, name: str, sha256: str, grid: Grid, options: ReadOptions, scope: str) -> None:
        self.name, self.sha256, self.options, self._scope = name, sha256, options, scope
        self.preamble, self.separator, self.crs = grid.preamble, grid.separator, grid.crs
        self.rows, self.problems, self.notes = grid.rows, grid.problems, list(grid.notes)
        self.left_out: Counter[str] = Counter()
        self._copies: Counter[str] = Counter()
        self.units: dict[str, str] = {}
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
        self.layout = hashlib.sha256("\n".join(sorted(map(key, self.headers))).encode()).hexdigest()[:16]
        if above := sum(map(bool, self.preamble)):
            self.notes.append(f"Skipped {counted(above, 'line')} above the header.")
        self._drop_empty_rows()
        self.rows_in = len(self)
        self.empty_rows = int(self.rows[-1] - self.rows[0]) + 1 - len(self) if len(self) else 0
        if len(self):
            self._drop_other_rows()
        if not len(self):
            raise LeakcoreError(f"{name} has no rows below its header.")
        self._blank_errors()
        self.sample = {header: column[:_SAMPLED_ROWS] for header, column in self._columns.items()}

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

    def leave_out(self, where: np.ndarray, why: str, header: str = "") -> None:
        """Record and count rows that will not be used."""
        self.note(where, header, f"left out: {why}")
        if count := int(where.sum()) if where.dtype == bool else len(where):
            self.left_out[why] += count

    @property
    def _to_correct(self) -> tuple[str, list[str]]:
        """The layout and the mapping's keys for this file. A second file's answers are not remembered."""
        return "" if self._scope else self.layout, [self._scope + header for header in self.headers]

    def refusal(self, message: str) -> Unreadable:
        return Unreadable(message, *self._to_correct)

    def question(self, question: str, choices: Mapping[str, Mapping[str, str]]) -> Ambiguous:
        """A question whose answers are entries of the mapping."""
        answers = {
            label: ReadOptions({self._scope + header: target for header, target in mapping.items()})
            for label, mapping in choices.items()
        }
        return Ambiguous(question, answers, *self._to_correct)

    def reading(
        self,
        data: pd.DataFrame,
        matches: Iterable[Match],
        positions: np.ndarray | None = None,
        own: Sequence[str] | None = None,
    ) -> Reading:
        """The finished reading. `positions` names the row that stands for each row of `data`, and `own` the
        columns to keep as they are: by default every row, and every column that is no field."""
        matches = list(matches)
        used = {match.header for match in matches}
        kept = {}
        for header in [header for header in self.headers if header not in used] if own is None else own:
            column = self._columns[header] if positions is None else self._columns[header].take(positions)
            if column.type != pa.binary():
                kept[header] = to_series(column) if column.type == pa.string() else _typed_series(column)
        return Reading(
            self.name,
            self.sha256,
            data,
            pd.DataFrame(kept, pd.RangeIndex(len(data)), copy=False),
            pd.DataFrame(map(vars, matches), columns=["header", "field", "unit", "assumed"]),
            self.problems.frame(),
            self.layout,
            tuple(self.headers),
            self.rows if positions is None else self.rows[positions],
            self.rows_in,
            dict(self.left_out),
            tuple(self.notes),
            any(self._says_yes(header) for header in self._columns if key(header) == "synthetic"),
            "," if self.options.mapping.get(DECIMAL) == "comma" else [*self.decimal_marks, "."][0],
        )

    def _says_yes(self, header: str) -> bool:
        said = {text.lower() for text in self.distinct(header)[0].to_pylist()}
        return bool(said & {*YES, "synthetic"})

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

    def _blank_errors(self) -> None:
        for header, column in self._columns.items():
            if column.type == pa.string() and (errors := formula_errors(column)).any():
                self.note(errors, header, "a formula's error, left blank")
                self._columns[header] = pc.if_else(errors, None, column)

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
            self.leave_out(np.array([len(self) - back]), "a total or a note below the table", header)
        self._keep(~drop)


def _typed_series(column: pa.ChunkedArray) -> pd.Series:
    """Whole numbers and truth values stay so when some are blank."""
    nullable = {pa.int64(): pd.Int64Dtype(), pa.int32(): pd.Int32Dtype(), pa.bool_(): pd.BooleanDtype()}
    return column.to_pandas(types_mapper=nullable.get if column.null_count else None)


def read_cells(
    source: Source,
    options: ReadOptions | None = None,
    *,
    known: Known | None = None,
    headerless: Headerless | None = None,
    role: str = "",
) -> Cells:
    """Open any table. `known` and `headerless` help to find it, as `SourceHints` describes.

    A second file has a `role`, such as "tests", and takes the entries of the mapping that start "@tests ".
    """
    options, scope = options or ReadOptions(), f"@{role} " if role else ""
    if role:
        own = {h.removeprefix(scope): target for h, target in options.mapping.items() if h.startswith(scope)}
        options = replace(options, mapping=own)
    told = {key(header) for header in options.mapping if not header.startswith("@")} - {""}
    hints = SourceHints(
        lambda header: (bool(told) and key(header) in told) or (known is not None and known(header)),
        headerless or (lambda _: None),
        options.mapping.get(SHEET),
        scope + SHEET,
        options.encoding,
    )
    return Cells(*open_grid(source, hints), options, scope)
