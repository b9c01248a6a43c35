"""A formatted Excel workbook, streamed through rust_xlsxwriter."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
from rustpy_xlsxwriter import Format, write_worksheets

from leakcore.errors import LeakcoreError
from leakcore.tables.formats import COORDINATES, Document

_MAX_CHARACTERS, _MAX_COLUMNS = 32_767, 16_384
_IDENTIFIER = re.compile(r"(?i)(^|[\W_])(id|key|uwi|api|licen[cs]e|name)($|[\W_])")
_PLAIN_NUMBER = r"-?(0|[1-9]\d{0,10})(\.\d*[1-9])?"  # No zero in front or behind, which Excel would drop.


def write(document: Document, path: Path) -> None:
    title, entries, frame = document.layout.title, document.layout.entries, document.frame.copy(deep=False)
    if frame.shape[1] > _MAX_COLUMNS:
        raise LeakcoreError(f"Excel holds at most {_MAX_COLUMNS:,} columns. Use .csv or .parquet.")
    for position, (name, column) in enumerate(document.frame.items()):
        if column.dtype.kind == "O" and column.astype("str").str.len().max() > _MAX_CHARACTERS:
            raise LeakcoreError(
                f"A cell in column {name} is longer than Excel's {_MAX_CHARACTERS:,} characters. Use .csv."
            )
        if _holds_measurements(column):
            frame.isetitem(position, column.astype("float64[pyarrow]").astype(float))
        elif column.dtype == "float32":  # Through text, 139.7 does not become 139.699997.
            frame.isetitem(position, column.astype("str").astype(float))
        elif column.dtype.kind == "M" and column.min().year <= 1900:  # Excel's calendar is right from 1901.
            frame.isetitem(position, column.astype("str"))
    about = [("About", pa.table([list(document.about), list(document.about.values())], ["Topic", "Detail"]))]
    prose = [Format().set_text_wrap().set_align("top") for _ in range(2)]
    widths = [18 if name in entries else _width(column) for name, column in frame.items()]
    lists = {name: {"type": "list", "values": list(answers)} for name, answers in entries.items() if answers}
    with replace(document, frame=frame).stream(lambda table: table) as rows:
        write_worksheets(
            [(title, rows), *(about if document.about else [])],
            str(path),
            freeze_panes={title: {"row": 1, "col": min(list(frame).index(document.id_column) + 1, 4)}},
            column_widths={title: widths, "About": [28, 110]},
            column_formats={
                title: [_format(field, field.name in entries) for field in rows.schema],
                "About": prose,
            },
            header_format={
                "general": Format().set_bold().set_font_color("white").set_background_color("#1f3a5f")
            },
            autofilter={title: True},
            data_validations={title: lists},
            ignore_errors={title: [field.name for field in rows.schema if field.type == pa.large_string()]},
            page_setup={title: {"landscape": True, "repeat_rows": 0}},
        )


def _holds_measurements(column: pd.Series) -> bool:
    """Whether text is all plain numbers, some signed or fractional: whole ones alone could be codes."""
    if not isinstance(column.dtype, pd.StringDtype) or _IDENTIFIER.search(str(column.name)):
        return False
    cells = column.dropna()
    return bool(cells.str.fullmatch(_PLAIN_NUMBER).all() and cells.str.contains(r"[-.]").any())


def _format(field: pa.Field, is_entry: bool) -> Format:
    style = Format()
    if is_entry:
        style = style.set_background_color("#fff8dc").set_border("thin").set_border_color("#d9cfa3")
    if pa.types.is_temporal(field.type):
        return style.set_num_format("yyyy-mm-dd" if field.type == pa.date32() else "yyyy-mm-dd hh:mm")
    if field.name in COORDINATES or field.name.endswith("probability"):
        return style.set_num_format("0.00000" if field.name in COORDINATES else "0.000")
    # As text, an ID keeps its zeros and "=" stays harmless even after the cell is edited.
    return style.set_num_format("@") if field.type == pa.large_string() else style


def _width(column: pd.Series) -> float:
    longest = max((len(str(cell)) for cell in column.iloc[:200].dropna()), default=0)
    return max(len(str(column.name)) + 4, min(longest + 2, 60 if column.dtype.kind == "O" else 17))
