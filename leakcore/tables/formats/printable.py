"""A page to print: one self-contained HTML file that loads nothing and runs nothing."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.formats import COORDINATES, Document, date_columns, to_batch
from leakcore.tables.formats.text import is_number, join, lines, xml, xml_text

_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = """
@page { size: landscape; margin: 10mm }
body { font: 9pt/1.3 system-ui, sans-serif; color: #111; background: #fff; margin: 16px }
h1 { font-size: 16pt; margin: 0 0 4px }
h2 { font-size: 11pt; margin: 16px 0 4px; break-after: avoid }
table { border-collapse: collapse; width: 100% }
th, td { border: 1px solid #aaa; padding: 3px 5px; text-align: left; vertical-align: top }
th { background: #e8edf3; font-size: 8pt }
tr { break-inside: avoid }
.number { text-align: right; font-variant-numeric: tabular-nums }
.name { font-weight: 600; white-space: nowrap }
.entry { min-width: 18mm; height: 9mm }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 3px 14px }
dt { font-weight: 600 } dd { margin: 0; overflow-wrap: anywhere; white-space: pre-line }
@media print { body { margin: 0; font-size: 7.5pt } th { font-size: 7pt } }
"""


def write(document: Document, path: Path) -> None:
    frame, title = document.first, xml_text(document.layout.title)
    if "synthetic" in frame and frame["synthetic"].eq(True).any():
        title += " (synthetic data)"
    parts = [
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{_STYLE}</style></head><body><h1>{title}</h1>"
    ]
    if document.layout.route and len(frame):
        group, order = document.layout.route
        for route, stops in frame.sort_values(order, kind="stable").groupby(group, dropna=False):
            heading = f"No {group}" if pd.isna(route) else f"{group.capitalize()} {route}"
            parts += [f"<h2>{xml_text(heading)}</h2>", _table(stops.drop(columns=group), document)]
    else:
        parts.append(_table(frame, document))
    if document.about:
        facts = (
            f"<dt>{xml_text(topic)}</dt><dd>{xml_text(text)}</dd>" for topic, text in document.about.items()
        )
        parts += ["<h2>About this list</h2><dl>", *facts, "</dl>"]
    path.write_text("\n".join([*parts, "</body></html>\n"]), encoding="utf-8")


def _table(frame: pd.DataFrame, document: Document) -> str:
    frame = frame.filter(document.layout.printed) if document.layout.printed else frame
    batch = to_batch(frame, date_columns(frame))
    headings, cells = [], []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        look = "number" if is_number(column) else "name" if name == document.naming_column else "text"
        look = "entry" if name in document.layout.entries else look
        headings.append(f"<th>{xml_text(name).replace('_', '_<wbr>')}</th>")
        cells.append(join(f'<td class="{look}">', xml(_shortened(name, column)).fill_null(""), "</td>"))
    body = lines("<tr>", *cells, "</tr>\n").to_pybytes().decode()
    return f"<table><thead><tr>{''.join(headings)}</tr></thead><tbody>\n{body}</tbody></table>"


def _shortened(name: str, column: pa.Array) -> pa.Array:
    if not pa.types.is_floating(column.type):
        return column
    column = column.cast(pa.float64())
    rounded = pc.round(column, 6 if name in COORDINATES else 4)
    # A trace concentration must not print as zero.
    return pc.if_else(
        pc.less(pc.abs(column), 0.001), column.cast(pa.float32()).cast(pa.string()), rounded.cast(pa.string())
    )
