"""Text files with separators: CSV, TSV, RDB and the like."""

import csv
import io
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from leakcore.errors import LeakcoreError
from leakcore.tables.sources.grid import Grid, SourceHints, check_bytes, check_shape, text_columns
from leakcore.tables.sources.heading import ROWS_SEARCHED, Heading, find_heading
from leakcore.tables.text import to_mask

Opener = Callable[[], IO[bytes]]

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_SEPARATORS = ",\t;| "
_BLOCK = 8 << 20
_PARSED_AT_ONCE = 32 << 20
_HEAD = 2 << 20
_SAMPLE = 1 << 16
_BATCH = 50_000


@dataclass(frozen=True)
class _Layout:
    """How a file's top is laid out. `rows[i]` ends on line `ends[i]`; `spaced` values follow a space."""

    separator: str
    spaced: bool
    rows: list[list[str]]
    ends: list[int]
    heading: Heading

    @property
    def width(self) -> int:
        """Cells in a row: the header's, and any blank ones that the data rows usually add."""
        body = [row for row in self.rows[self.heading.body :] if len(row) > 1]
        width = len(self.heading.headers)
        usual = Counter(map(len, body)).most_common(1)[0][0] if body else width
        return usual if usual > width and not any(any(row[width:]) for row in body) else width

    def split(self, lines: Iterator[str]) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.separator, skipinitialspace=self.separator != "\t")


def headers_of(name: str, opener: Opener, wanted: SourceHints) -> list[str]:
    """The headers alone, to choose among files."""
    with opener() as stream:
        head = stream.read(_SAMPLE).decode(errors="ignore").replace("\0", "")
    return _layout(name, head, wanted).heading.headers if head.strip() else []


def read(name: str, opener: Opener, wanted: SourceHints) -> Grid:
    """Read the whole file as text."""
    encoding, lines = _survey(name, opener)
    try:
        with io.TextIOWrapper(opener(), encoding, newline="") as text:
            layout = _layout(name, text.read(_HEAD), wanted)
        check_shape(name, lines - layout.heading.body, layout.width)
        columns, ragged = (_split_spaced if layout.spaced else _split)(opener, encoding, layout)
    except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise LeakcoreError(f"{name} mixes text encodings. Save it again as CSV UTF-8.") from error
        raise LeakcoreError(f"{name} has a quote that is never closed, or a row too long to read.") from error
    heading = layout.heading
    count = len(columns[0]) + len(ragged)
    preamble = [layout.separator.join(row).rstrip(layout.separator) for row in layout.rows[: heading.top]]
    rows = np.arange(count, dtype=np.int32) + heading.body + 1
    grid = Grid(
        heading.headers, columns, rows, heading.units, preamble, layout.separator, notes=heading.notes
    )
    if lines > count + layout.ends[heading.body - 1] * bool(heading.body):
        _check_quotes(name, grid, ragged)
    if ragged:
        _mend(name, grid, ragged)
    return grid


def _survey(name: str, opener: Opener) -> tuple[str, int]:
    """The file's encoding and its number of lines, stopping as soon as it is too large."""
    size, feeds, returns, sample, last = 0, 0, 0, b"", b""
    with opener() as stream:
        while block := stream.read(_BLOCK):
            size += len(block)
            feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            returns += 0 if feeds else block.count(b"\r")
            check_bytes(name, size)
            check_shape(name, (feeds or returns) - ROWS_SEARCHED, 1)
            if not sample or (sample.isascii() and b"\0" not in sample and not block.isascii()):
                sample = _telling_part(block)
            last = block[-1:]
    # The order of the encodings decides: the library's own ranking can take good UTF-8 for Windows text.
    fits = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=math.inf)
    encodings = [
        encoding for encoding in _ENCODINGS if any(encoding in fit.could_be_from_charset for fit in fits)
    ]
    if not encodings:
        raise LeakcoreError(f"{name} is not text in a usual encoding. Save it as CSV UTF-8 or as Excel.")
    encoding = encodings[0].replace("utf_8", "utf_8_sig")
    return encoding, (feeds or returns) + (last not in b"\r\n")


def _telling_part(block: bytes) -> bytes:
    """The stretch of a block around its first byte beyond ASCII, ending on a whole character."""
    first = 0 if block.isascii() else int(np.argmax(np.frombuffer(block, np.uint8) > 127))
    start = max(0, first - 1024) // 4 * 4
    end = min(start + _SAMPLE, len(block))
    while start + 4 < end and (end < len(block) or end == _BLOCK) and block[end - 1] > 127:
        end -= 4
    return block[start:end]


def _layout(name: str, head: str, wanted: SourceHints) -> _Layout:
    lines = io.StringIO(head, newline="").readlines()
    if len(head) == _HEAD:
        lines.pop()
        if not lines:
            raise LeakcoreError(f"{name} is not a table: its first line is over {_HEAD:,} characters long.")
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", head[:2000])) > max(2, len(head[:2000]) // 20):
        raise LeakcoreError(f"{name} is not a table. Use CSV, text, Excel, Parquet, zip or a GIS file.")
    remarks = len(list(itertools.takewhile(re.compile(r'"?#|```|"?sep=.?"?\W*$|\s*$').match, lines)))
    told = re.match(r'"?sep=(.)', head)
    layouts: list[_Layout] = []
    for separator in told[1] if told and told[1] in _SEPARATORS else _SEPARATORS:
        if separator == " " and any(layout.width > 1 for layout in layouts):
            break
        if layouts and separator not in head:
            continue
        if layout := _try(name, lines, remarks, separator, wanted):
            layouts.append(layout)
    if not layouts:
        raise LeakcoreError(f"{name} is empty.")

    def merit(layout: _Layout) -> tuple[float, ...]:
        body = [row for row in layout.rows[layout.heading.body :] if any(row)]
        even = sum(len(row) == layout.width for row in body) / len(body) if body else 1.0
        known = sum(map(wanted.known, layout.heading.headers))
        if layout.separator == " " and (even < 1 or not body):
            return (-1,)
        return known, round(even, 1) * (layout.width > 1), -layout.heading.top, layout.width

    return max(layouts, key=merit)


def _try(name: str, lines: list[str], remarks: int, separator: str, wanted: SourceHints) -> _Layout | None:
    """The layout if `separator` is the file's. The last of the leading remarks may yet be the header."""
    rows, ends = [[line.rstrip("\r\n")] for line in lines[:remarks]], list(range(1, remarks + 1))
    reader = csv.reader(lines[remarks:], delimiter=separator, skipinitialspace=separator != "\t")
    for row in itertools.islice(reader, ROWS_SEARCHED):
        check_shape(name, 0, len(row))
        rows.append(row)
        ends.append(remarks + reader.line_num)
    start = remarks
    for index in range(remarks):
        cells = next(csv.reader(rows[index], delimiter=separator), [])
        named = sum(map(wanted.known, cells)) > 1 or (len(cells) > 1 and cells[0].strip() == "#")
        if named and separator != " " and index + 1 < len(rows) and len(cells) == len(rows[index + 1]):
            rows[index], start = cells, index
    found = find_heading(rows[start:], wanted)
    if found is None:
        return None
    heading = Heading(found.headers, found.top + start, found.body + start, found.units, found.notes)
    opening = re.compile(rf'(^|{re.escape(separator)}) +"')
    spaced = separator == " " or any(opening.search(line) for line in lines[remarks : ends[-1]])
    return _Layout(separator, spaced, rows, ends, heading)


def _skipped(layout: _Layout) -> int:
    return layout.ends[layout.heading.body - 1] if layout.heading.body else 0


def _split(
    opener: Opener, encoding: str, layout: _Layout
) -> tuple[list[pa.ChunkedArray], dict[int, list[str]]]:
    """The columns of the rows that have the usual number of cells, and the other rows by position."""
    names, skipped = [str(place) for place in range(layout.width)], _skipped(layout)
    odd: dict[int, str] = {}
    if layout.heading.body == len(layout.rows):
        return [pa.chunked_array([], pa.string()) for _ in names], {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - skipped - 1] = row.text
        return "skip"

    with opener() as stream:
        table = pyarrow.csv.read_csv(
            stream,
            # Arrow numbers the odd rows only when it reads on one thread.
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=_PARSED_AT_ONCE,
                skip_rows=skipped,
                column_names=names,
                encoding="utf8" if encoding == "utf_8_sig" else encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=keep,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), null_values=[""], strings_can_be_null=True
            ),
        )
    return table.columns, {at: next(layout.split(iter([text])), []) for at, text in odd.items()}


def _split_spaced(
    opener: Opener, encoding: str, layout: _Layout
) -> tuple[list[pa.ChunkedArray], dict[int, list[str]]]:
    """As `_split`, for spaces before quotes or between values, which Arrow's parser cannot skip."""
    batches, odd, width = [], dict[int, list[str]](), layout.width
    with io.TextIOWrapper(opener(), encoding, newline="") as text:
        rows = enumerate(layout.split(itertools.islice(text, _skipped(layout), None)))
        while batch := list(itertools.islice(rows, _BATCH)):
            odd.update((at, row) for at, row in batch if len(row) != width)
            batches.append(text_columns([row for _, row in batch if len(row) == width], width))
    return [pa.chunked_array([batch[place] for batch in batches], pa.string()) for place in range(width)], odd


def _check_quotes(name: str, grid: Grid, ragged: dict[int, list[str]]) -> None:
    """Refuse a file in which a stray quote has swallowed whole rows into one cell."""
    mark = re.escape(grid.separator)
    whole_row = rf"[\r\n]([^\r\n{mark}]*{mark}){{{min(max(len(grid.headers) - 1, 1), 50)}}}"
    found = [at for at, row in ragged.items() if any(re.search(whole_row, cell) for cell in row)]
    even = np.delete(np.arange(len(grid.rows)), list(ragged))
    for column in grid.columns:
        found += even[to_mask(pc.match_substring_regex(column, whole_row))][:1].tolist()
    if found:
        raise LeakcoreError(
            f'Row {grid.rows[min(found)]} of {name} opens a quote (") that is not closed, so the rows after '
            "it run into one cell. Close or remove the quote."
        )


def _mend(name: str, grid: Grid, ragged: dict[int, list[str]]) -> None:
    """Put the rows with too few or too many cells back in their places."""
    width = len(grid.headers)
    long = [at for at, row in ragged.items() if "".join(row[width:]).strip()]
    short = [at for at, row in ragged.items() if 1 < len(row) < width and any(row)]
    if len(long) > max(1, len(grid.rows) // 20):
        raise LeakcoreError(
            f"Row {grid.rows[long[0]]} of {name} has {len(ragged[long[0]])} cells, but the header has "
            f"{width}, and {len(long):,} rows are like it. Give every column a header, and put quotes "
            f'around values that hold a "{grid.separator}".'
        )
    for positions, action in (
        (long, "more cells than the header, so all but the first were left blank"),
        (short, "fewer cells than the header, so the last columns were left blank"),
    ):
        lines = pa.array([grid.separator.join(ragged[at]) for at in positions], pa.string())
        grid.problems.add(grid.rows[positions], "", lines, action)
    ragged.update((at, ragged[at][:1]) for at in long)
    odd = np.fromiter(ragged, np.int64)
    order = np.argsort(np.concatenate([np.delete(np.arange(len(grid.rows)), odd), odd]), kind="stable")
    for place, added in enumerate(text_columns(list(ragged.values()), len(grid.columns))):
        grid.columns[place] = pa.chunked_array([*grid.columns[place].chunks, added]).take(order)
