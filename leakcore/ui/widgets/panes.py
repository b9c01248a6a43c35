"""A page's list, map and panel side by side, and the control that shares the width among them."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

_ALL, _MAP, _LIST, _PANEL = "List, map and panel", "Wide map", "Wide list", "Wide panel"
_WIDTHS = {_ALL: (34, 39, 27), _MAP: (0, 100, 0), _LIST: (70, 0, 30), _PANEL: (0, 50, 50)}
_ICONS = {_ALL: "view_column", _MAP: "map", _LIST: "table_rows", _PANEL: "right_panel_open"}


def layout_control(key: str) -> None:
    st.segmented_control(
        "Layout",
        _WIDTHS,
        default=_ALL,
        required=True,
        format_func=lambda name: f":material/{_ICONS[name]}:",
        label_visibility="collapsed",
        help="; ".join(_WIDTHS),
        key=f"layout.{key}",
        persist_state="session",
    )


def panes(key: str, *, picked: bool) -> list[DeltaGenerator | None]:
    """The list's, the map's and the panel's columns; None for one that is hidden. A pick shows the panel."""
    listed, mapped, panel = _WIDTHS[st.session_state.get(f"layout.{key}", _ALL)]
    widths = (listed, mapped, panel or (37 if picked else 0))
    columns = iter(st.columns([width for width in widths if width]))
    return [next(columns) if width else None for width in widths]
