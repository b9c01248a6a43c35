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

PAGE_ROWS = 500
PREPARED_ABOVE = 50_000
"""Past this many rows, all but the quick formats are made as a job with progress."""
_QUICK = (".csv", ".tsv", ".parquet")
_PLAIN = Layout()


def ranked_table(
    rows: pd.DataFrame,
    columns: Mapping[str, Any],
    *,
    key: str,
    keep: np.ndarray | None = None,
    selection: Selection | None = None,
    height: int = 380,
) -> None:
    """Show those of `columns` that `rows` has, each with its label or `st.column_config` entry."""
    positions = np.arange(len(rows)) if keep is None else np.flatnonzero(keep)
    pages = math.ceil(len(positions) / PAGE_ROWS)
    # Another list of rows starts on its first page.
    page_key = f"{key}.page.{len(positions)}"
    first = (st.session_state.get(page_key, 1) - 1) * PAGE_ROWS
    shown = rows[[name for name in columns if name in rows]].iloc[positions[first : first + PAGE_ROWS]]
    shown = shown.dropna(axis="columns", how="all") if len(shown) else shown
    # Otherwise every category of the whole table, such as its licensees, would travel with each page.
    shown = shown.astype(dict.fromkeys(shown.select_dtypes("category"), "str"))
    with st.container(key=key, gap="xsmall"):
        linked = _linked(shown, key, selection) if selection else {}
        st.dataframe(
            shown,
            column_config=dict(columns),
            hide_index=True,
            height=height if len(shown) > height // 35 else "auto",
            placeholder="",
            **linked,
        )
        if pages > 1:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.caption(f"Rows {first + 1:,} to {first + len(shown):,}")
                st.pagination(pages, max_visible_pages=3, key=page_key)


def _linked(shown: pd.DataFrame, key: str, selection: Selection) -> dict[str, Any]:
    """The arguments that make a click anywhere in a row pick it, and show the picked row as ticked."""
    key = f"{key}.rows.{zlib.crc32(shown.index.to_numpy(np.int64).tobytes())}"

    def pick() -> None:
        picked = st.session_state[key]["selection"]
        clicked = [row for row, _ in picked["cells"]] or picked["rows"]
        selection.row = int(shown.index[clicked[0]]) if clicked else None

    ticked = np.flatnonzero(shown.index == selection.row).tolist()
    st.session_state[key] = {"selection": {"rows": ticked, "columns": [], "cells": []}}
    return {"key": key, "on_select": pick, "selection_mode": ["single-row", "single-cell"]}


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
                reason, name = refusal(located, extension), f"{FORMATS[extension].label} ({extension})"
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
