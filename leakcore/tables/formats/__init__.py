"""A table on its way to a file, and what is said about it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.parallel import slices
from leakcore.progress import Progress

COORDINATES = ("latitude", "longitude")
NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_BATCH_CELLS = 400_000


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
    """A table in chunks with the same columns. `rest` can be iterated only once."""

    frame: pd.DataFrame
    rest: Iterable[pd.DataFrame]
    about: Mapping[str, str]
    layout: Layout
    progress: Progress

    @property
    def id_column(self) -> str:
        return next((name for name in ("well_id", "sample_id") if name in self.frame), self.frame.columns[0])

    def batches(self, cells: int | None = None, *, dates: bool = True) -> Iterator[pa.Table]:
        """The rows in order, in at least one batch. With `dates`, a column of midnights becomes dates."""
        for chunk in chain([self.frame], self.rest):
            table = pa.table([_to_arrow(column, dates) for _, column in chunk.items()], list(chunk.columns))
            for part in slices(len(table) or 1, max((cells or _BATCH_CELLS) // table.num_columns, 1)):
                self.progress(part.start / (len(table) or 1), "Writing the file")
                yield table[part]

    @contextmanager
    def stream(self, convert: Callable[[pa.Table], pa.Table]) -> Iterator[pa.RecordBatchReader]:
        """The converted batches, for a compiled writer. What they raise comes through it unchanged."""
        tables, errors = map(convert, self.batches()), list[BaseException]()
        first = next(tables)

        def batches() -> Iterator[pa.RecordBatch]:
            try:
                for table in chain([first], tables):
                    yield from table.to_batches()
            except BaseException as error:
                errors.append(error)

        yield pa.RecordBatchReader.from_batches(first.schema, batches())
        if errors:
            raise errors[0]


def _to_arrow(column: pd.Series, dates: bool) -> pa.Array:
    """A column as numbers, truth values, dates, times or text, with every kind of blank as null."""
    if column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype == object or column.dtype.kind == "m":
        column = column.astype("str")
    array = pa.array(column, from_pandas=True)
    if pa.types.is_dictionary(array.type):
        array = array.cast(array.type.value_type)
    if pa.types.is_timestamp(array.type):
        is_date = dates and column.dt.normalize().equals(column)
        return pc.local_timestamp(array).cast(pa.date32() if is_date else pa.timestamp("s"), safe=False)
    return array.cast(pa.large_string()) if array.type in (pa.string(), pa.null()) else array
