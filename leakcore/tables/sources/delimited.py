"""Text files with separators: CSV, TSV, RDB and the like."""

import csv
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from bs4.dammit import UnicodeDammit

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Diagnostic
from leakcore.tables.sources.grid import Grid, Opener, SourceHints, check_bytes, check_shape, text_columns
from leakcore.tables.sources.heading import ROWS_SEARCHED, Heading, find_heading
from leakcore.tables.text import to_mask

_USUAL_ENCODINGS = ("utf-8", "cp1252", "utf-16le", "utf-16be", "utf-32le", "utf-32be")
_WINDOWS_TEXT = "Read as Windows-1252 text. If its accents look wrong, save it as CSV UTF-8."
_SEPARATORS = ",\t;|"
_REMARK = re.compile(r'"?#|```|"?sep=.?"?\W*$|\s*$')
_BLOCK = 8 << 20
_HEAD = 2 << 20
_SAMPLE = 1 << 14


def headers_of(name: str, opener: Opener, hints: SourceHints) -> list[str]:
    """The headers alone, to choose among files."""
    with opener() as stream:
        head = stream.read(4 * _SAMPLE).decode(errors="ignore").replace("\0", "")
    return _Layout.of(name, head, hints).heading.headers


def read(name: str, opener: Opener, hints: SourceHints) -> Grid:
    """Read the whole file as text."""
    lines = _count_lines(name, opener)
    encoding = hints.options.encoding or _encoding(name, opener, hints)
    notes = [_WINDOWS_TEXT] if encoding == "cp1252" and not hints.options.stated("encoding") else []
    found, sample = {"encoding": encoding}, False
    try:
        with io.TextIOWrapper(opener(), encoding, newline="") as text:
            head = text.read(_HEAD).removeprefix("\ufeff")
            layout = _Layout.of(name, head, hints)
            check_shape(name, lines - layout.heading.body, layout.width)
            if sample := hints.options.sample and len(head) >= _HEAD - 1:
                head, lines = _whole_rows(head, layout.separator), 0
                opener, encoding = partial(io.BytesIO, head.encode()), "utf-8"
            mark = re.escape(layout.separator)
            if layout.separator == " " or re.search(rf'[\r\n{mark}] +"', head):
                # Arrow cannot skip the spaces before a value.
                value = rf'(^|[\r\n{mark}]) *("[^"]*(?:""[^"]*)*")?'
                data = re.sub(value, r"\1\2", head if sample else head + text.read()).encode()
                opener, encoding = partial(io.BytesIO, data), "utf-8"
        columns, ragged = _split(opener, encoding, layout)
    except LookupError as error:
        raise _undecodable(f'"{encoding}" is not an encoding such as cp1252.', hints) from error
    except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise _undecodable(f"{name} is not text in {encoding} throughout.", hints) from error
        raise LeakcoreError(f"{name} has a quote that is never closed, or a row too long to read.") from error
    heading = layout.heading
    count = len(columns[0]) + len(ragged)
    preamble = [layout.separator.join(row).rstrip(layout.separator) for row in layout.rows[: heading.top]]
    rows = np.arange(count, dtype=np.int32) + heading.body + 1
    grid = Grid(
        heading.headers, columns, rows, heading.units, preamble, layout.separator, notes=notes + heading.notes
    )
    grid.found, grid.sample = found | {"separator": layout.separator, "header_row": heading.row}, sample
    if lines > count + layout.skipped:
        _check_quotes(name, grid, ragged)
    if ragged:
        _restore_ragged(name, grid, ragged)
    return grid


def _count_lines(name: str, opener: Opener) -> int:
    """The number of lines, stopping as soon as the file is too large."""
    size, feeds, returns, last = 0, 0, 0, b""
    with opener() as stream:
        while block := stream.read(_BLOCK):
            size += len(block)
            feeds += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
            returns += 0 if feeds else block.count(b"\r")
            check_bytes(name, size)
            check_shape(name, (feeds or returns) - ROWS_SEARCHED, 1)
            last = block[-1:]
    return (feeds or returns) + (last not in b"\r\n")


def _whole_rows(head: str, separator: str) -> str:
    """The start of a file without its last row, which may be cut short."""
    lines = io.StringIO(head, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator)
    return "".join(lines[: [0, *(reader.line_num for _ in reader)][-2]])


def _undecodable(text: str, hints: SourceHints) -> LeakcoreError:
    return LeakcoreError(Diagnostic(f"{text} Save it as CSV UTF-8.", "encoding", file=hints.role))


def _encoding(name: str, opener: Opener, hints: SourceHints) -> str:
    with opener() as stream:
        found = UnicodeDammit(stream.read() or b" ", user_encodings=["utf-8", "cp1252"]).original_encoding
    if found not in _USUAL_ENCODINGS:
        raise _undecodable(f"{name} is not text in UTF-8, UTF-16 or Windows-1252.", hints)
    return found


@dataclass(frozen=True)
class _Layout:
    """A file's first `rows` and their `heading`, which ends after `skipped` lines."""

    separator: str
    rows: list[list[str]]
    heading: Heading
    skipped: int

    @classmethod
    def of(cls, name: str, head: str, hints: SourceHints) -> "_Layout":
        lines = io.StringIO(head, newline="").readlines()
        if len(head) >= _HEAD - 1 and len(lines.pop()) > _HEAD // 2:
            raise LeakcoreError(
                f"Line {len(lines) + 1} of {name} is past the limit of {_HEAD // 2:,} characters."
            )
        if len(re.findall(r"[\x00-\x08\x0e-\x1a]", head[:2000])) > max(2, len(head[:2000]) // 20):
            raise _undecodable(f"{name} is not a table, or is in an unusual encoding.", hints)
        remarks = len(list(itertools.takewhile(_REMARK.match, lines)))
        announced = re.match(rf'"?sep=([{_SEPARATORS} ])', head)
        stated = hints.options.separator or (announced and announced[1])
        separator = stated or _sniff(lines[remarks : remarks + ROWS_SEARCHED], hints)
        layout = cls._parse(name, lines, remarks, separator, hints)
        if layout.width == 1 and not stated:
            # A mark that does not part the header is no separator.
            layout = cls._parse(name, lines, remarks, ",", hints)
        if layout.width > 1 or stated:
            return layout
        # Names hold spaces too, so spaces separate values only if every row has as many.
        spaced = cls._parse(name, lines, remarks, " ", hints)
        widths = {len(row) for row in spaced.rows[spaced.heading.body :] if any(row)}
        known = [sum(map(hints.known, each.heading.headers)) for each in (spaced, layout)]
        return spaced if widths == {spaced.width} != {1} and known[0] >= known[1] else layout

    @classmethod
    def _parse(
        cls, name: str, lines: list[str], remarks: int, separator: str, hints: SourceHints
    ) -> "_Layout":
        """The last of the leading remarks may yet be the header."""
        rows, ends = [[line.rstrip("\r\n")] for line in lines[:remarks]], list(range(remarks + 1))
        reader = csv.reader(lines[remarks:], delimiter=separator, skipinitialspace=separator != "\t")
        for row in itertools.islice(reader, ROWS_SEARCHED):
            check_shape(name, 0, len(row))
            rows.append(row)
            ends.append(remarks + reader.line_num)
        start = remarks
        for index in range(remarks):
            cells = next(csv.reader(rows[index], delimiter=separator), [])
            named = sum(map(hints.known, cells)) > 1 or (len(cells) > 1 and cells[0].strip() == "#")
            if index + 1 == hints.options.header_row or (
                named and separator != " " and index + 1 < len(rows) and len(cells) == len(rows[index + 1])
            ):
                rows[index], start = cells, index
        if (found := find_heading(rows[start:], hints, start)) is None:
            raise LeakcoreError(f"{name} is empty.")
        heading = replace(found, top=found.top + start, body=found.body + start)
        return cls(separator, rows, heading, ends[heading.body])

    @property
    def width(self) -> int:
        """Cells in a row: the header's, and any blank ones that the data rows usually add."""
        body = [row for row in self.rows[self.heading.body :] if len(row) > 1]
        width = len(self.heading.headers)
        usual = Counter(map(len, body)).most_common(1)[0][0] if body else width
        return usual if usual > width and not any(any(row[width:]) for row in body) else width


def _sniff(lines: list[str], hints: SourceHints) -> str:
    """CleverCSV's choice among the separators that part the most known headers."""
    sample = "".join(lines).replace("\0", "")
    candidates = [separator for separator in _SEPARATORS if separator == "," or separator in sample]
    if len(candidates) > 1:
        known = {
            separator: max(
                sum(hints.known(cell.strip('" \r\n')) for cell in line.split(separator)) for line in lines
            )
            for separator in candidates
        }
        candidates = [
            separator for separator in candidates if max(known[separator], 1) >= max(known.values())
        ]
    if len(candidates) == 1:
        return candidates[0]
    import clevercsv

    try:
        dialect = clevercsv.Detector().detect(sample[:_SAMPLE], candidates)
    except clevercsv.Error:
        return candidates[0]
    return dialect.delimiter if dialect and dialect.delimiter in candidates else candidates[0]


def _split(
    opener: Opener, encoding: str, layout: _Layout
) -> tuple[list[pa.ChunkedArray], dict[int, list[str]]]:
    """The columns of the rows that have the usual number of cells, and the other rows by position."""
    names = [str(place) for place in range(layout.width)]
    invalid: dict[int, str] = {}
    if layout.heading.body == len(layout.rows):
        return [pa.chunked_array([], pa.string()) for _ in names], {}

    def keep(row: pyarrow.csv.InvalidRow) -> str:
        invalid[row.number - layout.skipped - 1] = row.text
        return "skip"

    with opener() as stream:
        table = pyarrow.csv.read_csv(
            stream,
            # Arrow numbers the invalid rows only when it reads on one thread.
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=_BLOCK,
                skip_rows=layout.skipped,
                column_names=names,
                encoding=encoding,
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
    split = partial(csv.reader, delimiter=layout.separator, skipinitialspace=layout.separator != "\t")
    return table.columns, {at: next(split([text]), []) for at, text in invalid.items()}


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


def _restore_ragged(name: str, grid: Grid, ragged: dict[int, list[str]]) -> None:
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
