"""A page to print: one self-contained HTML file that loads nothing and runs nothing."""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.formats import COORDINATES, NOT_XML, Document


def write(document: Document, path: Path) -> None:
    import jinja2

    frame, layout, title = document.frame.reset_index(drop=True), document.layout, document.layout.title
    if "synthetic" in frame and frame["synthetic"].eq(True).any():
        title += " (synthetic data)"
    group, order = layout.route if layout.route and len(frame) else ("", "")
    table = pa.concat_tables(document.batches())
    names = [name for name in layout.printed or frame if name in frame and name != group]
    cells = pd.DataFrame({name: _rounded(name, table[name]).fill_null("").to_pylist() for name in names})
    sections = [("", cells.to_numpy())]
    if group:
        routes = frame.sort_values(order, kind="stable").groupby(group, dropna=False)
        sections = [
            (
                f"No {group}" if pd.isna(route) else f"{group.capitalize()} {route}",
                cells.to_numpy()[stops.index],
            )
            for route, stops in routes
        ]
    classes = dict.fromkeys(frame.select_dtypes("number"), "number") | {document.id_column: "name"}
    columns = [(name, "entry" if name in layout.entries else classes.get(name, "text")) for name in names]
    template = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    page = template.render(title=title, sections=sections, columns=columns, about=document.about)
    path.write_text(re.sub(NOT_XML, "\ufffd", page), encoding="utf-8")


def _rounded(name: str, column: pa.ChunkedArray) -> pa.ChunkedArray:
    if not pa.types.is_floating(column.type):
        return column.cast(pa.string())
    rounded = pc.round(column.cast(pa.float64()), 6 if name in COORDINATES else 4).cast(pa.string())
    # A trace concentration must not print as zero.
    return pc.if_else(pc.less(pc.abs(column), 0.001), column.cast(pa.float32()).cast(pa.string()), rounded)
