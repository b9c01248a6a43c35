"""Charts, and a report's other blocks, on a page."""

from collections.abc import Sequence

import streamlit as st
from plotly.graph_objects import Figure

from leakcore.ui.reports import Block, Chart, Facts, Note, Table
from leakcore.ui.widgets import text

_CONFIG = {
    "showSendToCloud": False,
    "displaylogo": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
}


def chart(figure: Figure, reading: str = "", *, key: str, title: str = "", height: int | None = None) -> None:
    """Draw `figure` in the page's theme. Users' words in a figure must have been through `html.escape`."""
    with st.container(gap="xsmall"):
        if title:
            st.markdown(f"**{text.plain(title)}**")
        st.plotly_chart(figure, key=key, config=_CONFIG, height=height or "content", alt=title or None)
        if reading:
            text.caption(reading)


_TONES = {"plain": text.info, "good": text.success, "warning": text.warning}


def show_blocks(blocks: Sequence[Block], key: str) -> None:
    """Draw `blocks` in order. `key` must differ between calls on one page."""
    for number, block in enumerate(blocks):
        match block:
            case Note():
                _TONES[block.tone](block.text)
            case Facts():
                _show_facts(block)
            case Chart():
                chart(block.figure, block.reading, key=f"{key}.{number}", title=block.title)
            case Table():
                _show_table(block, f"{key}.{number}")


def _show_facts(facts: Facts) -> None:
    columns = st.columns(len(facts.items), border=True, gap="xsmall")
    for column, fact in zip(columns, facts.items, strict=True):
        with column.container(gap=None):
            st.metric(text.plain(fact.label), text.plain(fact.value))
            if fact.detail:
                text.caption(fact.detail)


def _show_table(table: Table, key: str) -> None:
    with st.container(gap="xsmall"):
        st.markdown(f"**{text.plain(table.title)}**")
        st.dataframe(table.frame, hide_index=True, height="content", key=key, placeholder="")
        if table.reading:
            text.caption(table.reading)
