"""A column as its few distinct values, so that each spelling is interpreted once however long the file is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells
from leakcore.tables.text import is_missing

Value = TypeVar("Value")
Other = TypeVar("Other")


@dataclass(frozen=True)
class Coded(Generic[Value]):
    """Row i holds `values[codes[i]]`."""

    values: Sequence[Value]
    codes: np.ndarray

    def map(self, meaning: Callable[[Value], Other]) -> "Coded[Other]":
        return Coded([meaning(value) for value in self.values], self.codes)

    def array(self, meaning: Callable[[Value], Any], dtype: type = bool) -> np.ndarray:
        """What each row's value means."""
        return np.array([meaning(value) for value in self.values], dtype)[self.codes]

    def take(self, rows: np.ndarray) -> "Coded[Value]":
        """These rows, and only the values that they hold."""
        if len(self.values) == 1:
            return constant(self.values[0], len(rows))
        codes, present = pd.factorize(self.codes[rows])
        return Coded([self.values[code] for code in present], codes)


def constant(value: Value, rows: int) -> Coded[Value]:
    return Coded([value], np.zeros(rows, np.int8))


def coded(cells: Cells, header: str | None, *, keep_markers: bool = False) -> Coded[str]:
    """A column's text. It is "" in blank cells, in those marked as missing, and where there is no column."""
    if header is None:
        return constant("", len(cells))
    values, codes = cells.distinct(header)
    if not keep_markers:
        values = pc.if_else(is_missing(values), "", values)
    return Coded([*values.to_pylist(), ""], codes)  # a blank's code is -1


def numbered(*codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the combinations of codes in order of appearance, and give the first row of each."""
    numbers, room = np.zeros(len(codes[0]), np.int64), 1
    for part in codes:
        width = int(part.max(initial=0)) + 2
        if room * width >= 2**62:
            numbers, room = pd.factorize(numbers)[0], len(numbers)
        numbers, room = numbers * width + part + 1, room * width
    numbers = pd.factorize(numbers)[0]
    return numbers, np.flatnonzero(np.diff(np.maximum.accumulate(numbers), prepend=-1))


def together(meaning: Callable[..., Other], *columns: Coded[Any]) -> Coded[Other]:
    """What each row's values in several columns mean together."""
    varying = [column.codes for column in columns if len(column.values) > 1]
    if not varying and (rows := len(columns[0].codes)):
        return constant(meaning(*(column.values[0] for column in columns)), rows)
    numbers, first = numbered(*varying or [columns[0].codes])
    return Coded(
        [meaning(*(column.values[column.codes[row]] for column in columns)) for row in first], numbers
    )
