"""A table on a page: its rows, linked to a map, and its download."""

import math
import zlib
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from leakcore.progress import Progress, silent
from leakcore.tables.formats import COORDINATES, Layout
from leakcore.tables.reading import counted
from leakcore.tables.writing import FORMATS, refusal, table_bytes
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets import jobs, text
from leakcore.workflows.lists import sort_order

PAGE_ROWS = 500
PREPARED_ABOVE = 50_000
"""Past this many rows, all but the quick formats are made as a job with progress."""
_QUICK = (".csv", ".tsv", ".parquet")
_PLAIN = Layout()
_HIDDEN = ("age_months", "months_since_abandonment", "well_key")


def ranked_table(
    rows: pd.DataFrame,
    columns: Mapping[str, Any],
    *,
    key: str,
    keep: np.ndarray | None = None,
    selection: Selection | None = None,
    height: int = 380,
    shown: Sequence[str] | None = None,
) -> None:
    """Show those of `columns` that `rows` has, each with its label or `st.column_config` entry.

    A click on a heading sorts the whole list. With `shown`, the list starts on those columns, and the user
    can pick any others.
    """
    order = f"{key}.order.{selection and selection.scope}"
    names = [name for name in (columns if shown is None else shown) if name in rows]
    picker = f"{key}.columns.{'.'.join(names)}"
    if shown is not None:
        names = [name for name in st.session_state.get(picker, names) if name in rows] or names
    by, descending = st.session_state.get(order, (None, False))
    positions = _positions(rows, keep, by if by in rows else None, descending, key)
    pages = math.ceil(len(positions) / PAGE_ROWS)
    # Another list of rows starts on its first page.
    page_key = f"{key}.page.{len(positions)}.{by}.{descending}"
    first = (st.session_state.get(page_key, 1) - 1) * PAGE_ROWS
    page = rows[names].iloc[positions[first : first + PAGE_ROWS]]
    page = page.dropna(axis="columns", how="all") if len(page) and shown is None else page
    # Otherwise every category of the whole table, such as its licensees, would travel with each page.
    page = page.astype(dict.fromkeys(page.select_dtypes("category"), "str"))
    config: dict[str, Any] = {name: _configured(columns, name) for name in page}
    if by in config:
        config[by] |= {"label": f"{'↓' if descending else '↑'} {config[by]['label']}"}
    with st.container(key=key, gap="xsmall"):
        st.dataframe(
            page,
            column_config=config,
            hide_index=True,
            height=height if len(page) > height // 35 else "auto",
            placeholder="",
            **(_linked(page, key, selection, order) if selection or pages > 1 else {}),
        )
        with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
            if shown is not None:
                _column_menu(rows, columns, names, picker, order)
            if pages > 1:
                st.caption(f"{first + 1:,} to {first + len(page):,}")
                st.pagination(pages, max_visible_pages=3, key=page_key)


def _configured(columns: Mapping[str, Any], name: str) -> dict[str, Any]:
    config = columns.get(name, name)
    return {"label": config} if isinstance(config, str) else {**config, "label": config.get("label") or name}


def _positions(
    rows: pd.DataFrame, keep: np.ndarray | None, by: str | None, descending: bool, key: str
) -> np.ndarray:
    if by is None:
        return np.arange(len(rows)) if keep is None else np.flatnonzero(keep)
    table, *sort, order = st.session_state.get(f"{key}.sorted", (None, None))
    if table is not rows or sort != [by, descending]:
        order = sort_order(rows, by, descending)
        st.session_state[f"{key}.sorted"] = rows, by, descending, order
    return order if keep is None else order[keep[order]]


def _column_menu(
    rows: pd.DataFrame, columns: Mapping[str, Any], names: list[str], key: str, order: str
) -> None:
    labels = {
        name: _configured(columns, name)["label"]
        for name in (*columns, *rows)
        if name in rows and name not in _HIDDEN
    }
    by, descending = st.session_state.get(order, (None, False))
    st.session_state.update({f"{order}.by": by if by in labels else None, f"{order}.down": descending})

    def sort() -> None:
        st.session_state[order] = st.session_state[f"{order}.by"], st.session_state[f"{order}.down"]

    with (
        st.popover("Columns", icon=":material/view_week:", key=f"{order}.menu", size="small"),
        st.container(width=420),
    ):
        start = [name for name in names if name in labels]
        st.multiselect(
            "Show",
            labels,
            None if key in st.session_state else start,
            labels.__getitem__,
            key=key,
            persist_state="session",
        )
        st.selectbox(
            "Sort by",
            labels,
            None,
            labels.__getitem__,
            key=f"{order}.by",
            on_change=sort,
            placeholder="Most urgent first",
        )
        st.toggle("Highest first", key=f"{order}.down", on_change=sort)


def _linked(page: pd.DataFrame, key: str, selection: Selection | None, order: str) -> dict[str, Any]:
    """The arguments that make a click on a row pick it, and one on a heading sort up, down, or not at all."""
    rows = zlib.crc32(page.index.astype("str").str.cat(sep=",").encode())
    key = f"{key}.rows.{rows}.{st.session_state.get(order)}"

    def pick() -> None:
        picked = st.session_state[key]["selection"]
        if picked["columns"]:
            column, before = picked["columns"][0], st.session_state.get(order)
            st.session_state[order] = (
                (None, False) if before == (column, True) else (column, before == (column, False))
            )
        elif selection:
            clicked = [row for row, _ in picked["cells"]] or picked["rows"]
            selection.row = int(page.index[clicked[0]]) if clicked else None

    ticked = np.flatnonzero(page.index == selection.row).tolist() if selection else []
    st.session_state[key] = {"selection": {"rows": ticked, "columns": [], "cells": []}}
    modes = ["single-column", *(["single-row", "single-cell"] if selection else [])]
    return {"key": key, "on_select": pick, "selection_mode": modes}


def download_menu(
    rows: pd.DataFrame,
    stem: str,
    *,
    key: str,
    keep: np.ndarray | None = None,
    about: Mapping[str, object] | None = None,
    layout: Layout = _PLAIN,
    extensions: Sequence[str] = tuple(FORMATS),
    label: str = "Download",
    primary: bool = True,
) -> None:
    """Offer all the kept rows in each format. A file is only made when its button is clicked."""
    keep = np.ones(len(rows), bool) if keep is None else keep
    located = rows.filter(COORDINATES)[keep]

    def contents(extension: str, progress: Progress = silent) -> bytes:
        return table_bytes(rows[keep], extension, about=about, layout=layout, progress=progress)

    kind = "primary" if primary else "secondary"
    with st.popover(label, type=kind, icon=":material/download:", disabled=not keep.any(), key=key):  # type: ignore[arg-type]
        st.caption(f"{counted(len(located), 'row')}, every column")
        with st.container(gap=None):
            for extension in extensions:
                reason, name = (
                    refusal(located, extension, layout),
                    f"{FORMATS[extension].label} ({extension})",
                )
                data: Any = partial(contents, extension)
                if len(located) > PREPARED_ABOVE and extension not in _QUICK and reason is None:
                    identity = (about or pd.util.hash_pandas_object(rows).sum(), zlib.crc32(keep.tobytes()))
                    if (data := jobs.prepared(f"{key}{extension}", name, identity, data)) is None:
                        continue
                st.download_button(
                    name,
                    data,
                    f"{stem}{extension}",
                    FORMATS[extension].mime,
                    key=f"{key}{extension}",
                    help=reason and text.plain(reason),
                    on_click="ignore",
                    type="tertiary",
                    disabled=reason is not None,
                )
