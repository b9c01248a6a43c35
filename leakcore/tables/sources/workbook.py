"""Excel and OpenDocument workbooks."""

import datetime
import io
import itertools
import re
import struct
import zipfile
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from leakcore.tables.sources.grid import MAX_SHEET_CELLS, Grid, SourceHints, check_bytes, check_shape
from leakcore.tables.sources.heading import ROWS_SEARCHED, Heading, find_heading
from leakcore.tables.text import Text

_ABOUT = "About"
_BATCH = 20_000
Extents = Iterator[tuple[int, int]]
_BLOCK = 1 << 20
_EXTENT = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')
_BINARY_EXTENT = re.compile(rb"\x94\x01\x10(.{16})", re.DOTALL)
_OPEN_DOCUMENT_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)( [^>]*|/?)>")
_REPEATS = re.compile(rb'-repeated="(\d{1,12})"')


def read(name: str, stream: IO[bytes], hints: SourceHints) -> Grid:
    """Read the sheet that holds the table."""
    book = CalamineWorkbook.from_filelike(stream)
    titles = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
        and (sheet.visible == SheetVisibleEnum.Visible or sheet.name == hints.options.sheet)
    ]
    found = {}
    for title in [title for title in titles if title != _ABOUT] or titles:
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        check_shape(name, sheet.height, sheet.width, sheet=True)
        top = [[_text(cell) for cell in row] for row in itertools.islice(_rows(sheet), ROWS_SEARCHED)]
        if heading := find_heading(top, hints):
            found[title] = sheet, top, heading
    headers = {title: heading.headers for title, (*_, heading) in found.items()}
    return hints.choose(name, headers, lambda title: _read_sheet(stream, *found[title]))


def _read_sheet(stream: IO[bytes], sheet: CalamineSheet, top: list[list[str]], heading: Heading) -> Grid:
    columns = _columns(sheet, heading.body, len(top[0]))
    if any(pc.any(pc.match_like(column, "__:__:__%")).as_py() for column in columns):
        columns = _with_early_dates(stream, sheet.name, heading.body, columns)
    rows = np.arange(len(columns[0]), dtype=np.int32) + heading.body + 1
    preamble = ["\t".join(filter(None, row)) for row in top[: heading.top]]
    found = {"header_row": heading.row}
    return Grid(heading.headers, columns, rows, heading.units, preamble, notes=heading.notes, found=found)


def _columns(sheet: CalamineSheet, start: int, width: int) -> list[pa.ChunkedArray]:
    body, batches = itertools.islice(_rows(sheet), start, None), []
    while batch := list(itertools.islice(body, _BATCH)):
        batches.append([_column(cells) for cells in zip(*batch, strict=True)])
    return [pa.chunked_array([batch[place] for batch in batches], pa.string()) for place in range(width)]


def _with_early_dates(stream: IO[bytes], title: str, start: int, columns: list[Text]) -> list[Text]:
    """Calamine gives a date before 1900 as a time of day. Without styles, it gives the day's number."""
    if not zipfile.is_zipfile(stream) or "xl/styles.xml" not in (book := zipfile.ZipFile(stream)).namelist():
        return columns
    with zipfile.ZipFile(plain := io.BytesIO(), "w") as copy:
        for member in set(book.namelist()) - {"xl/styles.xml"}:
            copy.writestr(member, book.read(member))
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(plain.getvalue())).get_sheet_by_name(
        title, load_merged_cells=False
    )
    epoch = np.datetime64(
        "1904-01-01" if re.search(rb'date1904="[1t]', book.read("xl/workbook.xml")) else "1899-12-30"
    )
    for place, raw in enumerate(_columns(sheet, start, len(columns))):
        early = pc.and_(pc.match_like(columns[place], "__:__:__%"), pc.starts_with(raw, "-"))
        days = np.floor(pc.if_else(early, raw, "0").cast(pa.float64()).to_numpy()).astype(int)
        columns[place] = pc.if_else(early, (epoch + days).astype(str), columns[place])
    return columns


def _rows(sheet: CalamineSheet) -> Iterator[list[Any]]:
    return sheet.iter_rows(preserve_errors=True) if sheet.height else iter(())


def _column(cells: tuple[Any, ...]) -> pa.Array:
    return pa.array([cell if type(cell) is str else _text(cell) for cell in cells], pa.string())


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() and abs(cell) < 1e18 else repr(cell)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return cell.value if isinstance(cell, CellError) else str(cell)


def check_extent(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse a sheet whose cells lie so far apart that the rectangle around them would fill the memory."""
    check_bytes(name, sum(member.file_size for member in archive.infolist()), document=True)
    for pattern, extents in (
        (r"xl/worksheets/[^/]+\.xml", _xlsx),
        (r"xl/worksheets/[^/]+\.bin", _xlsb),
        (r"content\.xml", _ods),
    ):
        for member in filter(re.compile(pattern).fullmatch, archive.namelist()):
            with archive.open(member) as sheet:
                for rows, columns in extents(sheet):
                    check_shape(name, rows, columns, sheet=True)


def _xlsx(sheet: IO[bytes]) -> Extents:
    block = sheet.read(_BLOCK)
    stated = _EXTENT.search(block)
    if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_SHEET_CELLS:
        return
    # The stated extent also covers cells that are only formatted, so look at those with values.
    rows = columns = 0
    while block:
        if cells := _FILLED.findall(block):
            rows = max(rows, int(cells[-1][1]))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            yield rows, columns
        more = sheet.read(_BLOCK)
        block = more and block[-100:] + more


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _xlsb(sheet: IO[bytes]) -> Extents:
    if stated := _BINARY_EXTENT.search(sheet.read(256)):
        _, last_row, _, last_column = struct.unpack("<4I", stated[1])
        yield last_row + 1, last_column + 1


def _ods(content: IO[bytes]) -> Extents:
    """OpenDocument states no extent, and writes a run of like rows or cells once."""
    row = column = rows = columns = 0
    rest = b""
    while more := content.read(_BLOCK):
        block, _, tail = (rest + more).rpartition(b">")
        rest = tail[-_BLOCK:]
        for kind, attributes in _OPEN_DOCUMENT_TAG.findall(block + b">"):
            count = int(found[1]) if (found := _REPEATS.search(attributes)) else 1
            if kind == b"-cell":
                column += count
                if b"value-type" in attributes:
                    rows, columns = row, max(columns, column)
            elif kind == b"-row":
                row, column = row + count, 0
            else:
                yield rows, columns
                row = rows = columns = 0
        yield rows, columns
