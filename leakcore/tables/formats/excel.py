"""A formatted Excel workbook.

XlsxWriter makes the workbook with its styles, headings and About sheet. It takes minutes over a province's
cells, so the rows are rendered a column at a time and spliced into its first sheet.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.utility import xl_rowcol_to_cell

from leakcore.errors import LeakcoreError
from leakcore.tables.formats import COORDINATES, Document, date_columns, to_batch
from leakcore.tables.formats.text import finite, is_number, is_text, join, lines, xml

_SHEET = "xl/worksheets/sheet1.xml"
_STRINGS = "xl/sharedStrings.xml"
_MAX_CHARACTERS = 32_767
_MAX_COLUMNS = 16_384
_UNIX_EPOCH_SERIAL = 25_569
_LAST_UNSOUND_YEAR = 1900  # Excel has no earlier dates, and takes this one for a leap year.
_IDENTIFIER = re.compile(r"(?i)(^|[\W_])(id|key|uwi|api|licen[cs]e)($|[\W_])")
_PLAIN_NUMBER = r"-?(0|[1-9]\d{0,10})(\.\d+)?"
_HEADING = {"bold": True, "font_color": "white", "bg_color": "#1f3a5f", "valign": "vcenter"}
_ENTRY = {"bg_color": "#fff8dc", "border": 1, "border_color": "#d9cfa3"}


def write(document: Document, path: Path) -> None:
    if len(document.columns) > _MAX_COLUMNS:
        raise LeakcoreError(f"Excel holds at most {_MAX_COLUMNS:,} columns. Use .csv or .parquet.")
    frame = document.first.copy(deep=False)
    for name, column in document.first.items():
        if _holds_measurements(column):
            frame[name] = column.astype("float64[pyarrow]").astype(float)
        elif column.dtype.kind == "M" and column.min().year <= _LAST_UNSOUND_YEAR:
            frame[name] = column.astype("str")
    document = Document(frame, (), document.about, document.layout)
    shell = _empty_workbook(document)
    with (
        zipfile.ZipFile(shell) as source,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            if name not in (_SHEET, _STRINGS):
                target.writestr(name, source.read(name))
        strings = _SharedStrings(source.read(_STRINGS))
        head, specimen, tail = re.split(rb'<row r="2"|</sheetData>', source.read(_SHEET))
        styles = re.findall(r'<c r="[A-Z]+2"( s="\d+")?/>', specimen.decode())
        extent = f'<dimension ref="A1:{xl_rowcol_to_cell(len(frame), frame.shape[1] - 1)}"/>'
        with target.open(_SHEET, "w") as sheet:
            sheet.write(re.sub(rb"<dimension [^>]*>", extent.encode(), head, count=1))
            _copy(_rows(document, styles, strings), sheet)
            sheet.write(b"</sheetData>" + tail)
        with target.open(_STRINGS, "w") as part:
            _copy(iter([*strings.parts, b"</sst>"]), part)


def _copy(pieces: Iterator[Any], part: IO[bytes]) -> None:
    size = 0
    for piece in pieces:
        size += len(piece)
        if size > 0.95 * zipfile.ZIP64_LIMIT:
            raise LeakcoreError("This table has too many cells for a workbook. Use .csv, .parquet or .gpkg.")
        part.write(piece)


def _holds_measurements(column: pd.Series) -> bool:
    """Whether text is all plain numbers, some signed or fractional: whole ones alone could be codes."""
    if not isinstance(column.dtype, pd.StringDtype) or _IDENTIFIER.search(str(column.name)):
        return False
    if not column.iloc[:100].dropna().str.fullmatch(_PLAIN_NUMBER).all():
        return False
    cells = column.dropna()
    return bool(cells.str.fullmatch(_PLAIN_NUMBER).all() and cells.str.contains(r"[-.]").any())


class _SharedStrings:
    """The workbook's list of strings, to which text cells point."""

    def __init__(self, existing: bytes) -> None:
        self.count = existing.count(b"<si>")
        self.parts = [re.sub(rb' (count|uniqueCount)="\d+"', b"", existing, count=2).replace(b"</sst>", b"")]

    def add(self, items: pa.Buffer, count: int) -> int:
        """Append `count` rendered items, and return the position of the first."""
        self.parts.append(items)
        self.count += count
        return self.count - count


def _rows(document: Document, styles: list[str], strings: _SharedStrings) -> Iterator[pa.Buffer]:
    def render(batch: pa.RecordBatch) -> list[pa.Array | tuple[pa.DictionaryArray, pa.Buffer]]:
        return [
            _distinct_text(name, column) if is_text(column) else _values(column)
            for name, column in zip(batch.schema.names, batch.columns, strict=True)
        ]

    row = 2
    kinds = to_batch(document.first.iloc[:1000]).schema.types
    for columns in document.rendered(render):
        cells = []
        for column, style, kind in zip(columns, styles, kinds, strict=True):
            if isinstance(column, tuple):
                encoded, items = column
                start = strings.add(items, len(encoded.dictionary))
                values, marker = pc.add(encoded.indices.cast(pa.int64()), start), ' t="s"'
            else:
                values, marker = column, ' t="b"' if pa.types.is_boolean(kind) else ""
            cells.append(join(f"<c{style}{marker}><v>", values, "</v></c>").fill_null(f"<c{style}/>"))
        numbers = pa.array(np.arange(row, row + len(cells[0])))
        row += len(numbers)
        yield lines('<row r="', numbers, '">', *cells, "</row>")


def _distinct_text(name: str, text: pa.Array) -> tuple[pa.DictionaryArray, pa.Buffer]:
    encoded = text.dictionary_encode()
    distinct = encoded.dictionary
    if (pc.max(pc.utf8_length(distinct)).as_py() or 0) > _MAX_CHARACTERS:
        raise LeakcoreError(
            f"A cell in column {name} is longer than Excel's {_MAX_CHARACTERS:,} characters. Use .csv."
        )
    # Excel reads _x0041_ as "A" unless the underscore is itself spelled that way.
    distinct = pc.replace_substring_regex(distinct, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
    return encoded, lines('<si><t xml:space="preserve">', xml(distinct), "</t></si>")


def _values(column: pa.Array) -> pa.Array:
    if is_number(column):
        return join(finite(column))
    if pa.types.is_boolean(column.type):
        return column.cast(pa.int8())
    seconds = column.cast(pa.timestamp("s")).cast(pa.int64())
    return pc.add(pc.divide(seconds.cast(pa.float64()), 86_400), _UNIX_EPOCH_SERIAL)


def _empty_workbook(document: Document) -> io.BytesIO:
    """The workbook with one blank specimen row, which shows the style of each column's cells."""
    frame, entries = document.first, document.layout.entries
    buffer = io.BytesIO()
    book = xlsxwriter.Workbook(buffer, {"in_memory": True})
    book.set_properties({"title": document.layout.title})
    sheet = book.add_worksheet(document.layout.title)
    dates = date_columns(frame)
    for position, (name, (_, column)) in enumerate(zip(document.columns, frame.items(), strict=True)):
        look = _number_format(name, column, dates) | (_ENTRY if name in entries else {})
        sheet.write_blank(1, position, None, book.add_format(look))
        sheet.set_column(position, position, 18 if name in entries else _width(name, column))
        heading = _HEADING | ({"bg_color": "#8a5a00"} if name in entries else {})
        sheet.write_string(0, position, name, book.add_format(heading))
        if entries.get(name) and len(frame):
            choices = {"validate": "list", "source": list(entries[name])}
            sheet.data_validation(1, position, len(frame), position, choices)
    sheet.set_row(0, 22)
    sheet.freeze_panes(1, min(document.columns.index(document.naming_column) + 1, 4))
    sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    sheet.set_landscape()
    sheet.repeat_rows(0)
    if document.about:
        _add_about(book, document)
    book.close()
    return buffer


def _number_format(name: str, column: pd.Series, dates: frozenset[str]) -> dict[str, Any]:
    if column.dtype.kind == "M":
        return {"num_format": "yyyy-mm-dd" if name in dates else "yyyy-mm-dd hh:mm"}
    if name in COORDINATES:
        return {"num_format": "0.00000"}
    if name.endswith("probability"):
        return {"num_format": "0.000"}
    # As text, an ID keeps its zeros and "=" stays harmless even after the cell is edited.
    return {"num_format": "@"} if column.dtype.kind == "O" else {}


def _width(name: str, column: pd.Series) -> float:
    longest = max((len(str(cell)) for cell in column.iloc[:200].dropna()), default=0)
    return max(len(name) + 4, min(longest + 2, 60 if column.dtype.kind == "O" else 17))


def _add_about(book: xlsxwriter.Workbook, document: Document) -> None:
    sheet = book.add_worksheet("About")
    sheet.hide_gridlines(2)
    label = book.add_format({"bold": True, "valign": "top", "text_wrap": True})
    prose = book.add_format({"valign": "top", "text_wrap": True})
    sheet.set_column(0, 0, 28)
    sheet.set_column(1, 1, 110)
    for row, (topic, text) in enumerate(document.about.items()):
        sheet.write_string(row, 0, topic, label)
        sheet.write_string(row, 1, text, prose)
