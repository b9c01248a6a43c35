"""A table on its way to a file, and what is said about it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.parallel import CORES, map_in_threads, slices
from leakcore.progress import Progress, silent

Result = TypeVar("Result")

COORDINATES = ("latitude", "longitude")
_NAMING_COLUMNS = ("well_id", "sample_id")
_CELLS_AT_ONCE = 400_000


@dataclass(frozen=True)
class Layout:
    """How a table is presented, in the formats that can show it."""

    title: str = "Results"
    entries: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Blank columns for the reader to fill in, each with its allowed answers (none for free text)."""
    route: tuple[str, str] | None = None
    """The column that groups rows into routes, and the one that orders the rows of a route."""
    printed: tuple[str, ...] = ()
    """The columns that go on paper, in order, if not all of them."""


@dataclass(frozen=True)
class Document:
    """A table in one or more chunks with the same columns. `later` can be gone through only once."""

    first: pd.DataFrame
    later: Iterable[pd.DataFrame]
    about: Mapping[str, str]
    layout: Layout
    progress: Progress = silent

    @property
    def columns(self) -> list[str]:
        return [str(name) for name in self.first.columns]

    @property
    def naming_column(self) -> str:
        """The column that names a point on a map."""
        return next((name for name in _NAMING_COLUMNS if name in self.columns), self.columns[0])

    def rendered(self, render: Callable[[pa.RecordBatch], Result]) -> Iterator[Result]:
        """Apply `render` to the rows in order, a few batches at a time, so that memory stays small."""
        self.progress(0, "Writing the file")
        yield from _rendered(self.first, render)
        for chunk in self.later:
            yield from _rendered(chunk, render)


def _rendered(frame: pd.DataFrame, render: Callable[[pa.RecordBatch], Result]) -> Iterator[Result]:
    dates = date_columns(frame)
    parts = slices(len(frame), max(_CELLS_AT_ONCE // frame.shape[1], 1))
    for turn in slices(len(parts), 2 * CORES):
        yield from map_in_threads(render, [to_batch(frame.iloc[part], dates) for part in parts[turn]])


def date_columns(frame: pd.DataFrame) -> frozenset[str]:
    """The timestamp columns that hold no time of day."""
    stamps = ((str(name), column.dropna()) for name, column in frame.items() if column.dtype.kind == "M")
    return frozenset(name for name, column in stamps if column.dt.normalize().equals(column))


def to_batch(frame: pd.DataFrame, dates: frozenset[str] = frozenset()) -> pa.RecordBatch:
    """The frame as numbers, truth values, dates, times and text, with every kind of blank as null."""
    arrays = [_to_array(column, str(name) in dates) for name, column in frame.items()]
    return pa.RecordBatch.from_arrays(arrays, [str(name) for name in frame.columns])


def _to_array(column: pd.Series, is_date: bool) -> pa.Array:
    if column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype == object or column.dtype.kind == "m":
        column = column.astype("str")
    array = pa.array(column, from_pandas=True)
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    if pa.types.is_dictionary(array.type):
        array = array.dictionary_decode()
    if pa.types.is_timestamp(array.type):
        array = pc.local_timestamp(array)
        return array.cast(pa.date32() if is_date else pa.timestamp("s"), safe=False)
    if pa.types.is_string(array.type) or pa.types.is_null(array.type):
        return array.cast(pa.large_string())
    return array
