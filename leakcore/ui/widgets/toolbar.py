"""What the bars above the wells and groundwater maps share. Controls last across pages, for each run."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from leakcore.store.saved import SavedRecord
from leakcore.ui.map.selection import selection
from leakcore.ui.widgets import text


def controls_key(run: SavedRecord) -> str:
    """The start of the key of each of a run's controls."""
    return f"{run.kind}.{run.id}.{st.session_state.get(f'cleared.{run.id}', 0)}"


def _clear(run: SavedRecord) -> None:
    """Leave any area, and start every control afresh by giving it a new key."""
    selection(run.kind, run.id).trail.clear()
    st.session_state[f"cleared.{run.id}"] = st.session_state.get(f"cleared.{run.id}", 0) + 1


def threshold_box(run: SavedRecord, start: float) -> float:
    """A threshold of the user's own."""
    typed = st.number_input(
        "Threshold",
        0.0,
        1.0,
        start,
        0.05,
        label_visibility="collapsed",
        key=f"{controls_key(run)}.typed",
        persist_state="session",
        width=140,
    )
    return round(typed, 6)


def search_box(run: SavedRecord, placeholder: str) -> str:
    return st.text_input(
        "Search",
        type="search",
        placeholder=placeholder,
        label_visibility="collapsed",
        key=f"{controls_key(run)}.search",
        persist_state="session",
    ).strip()


@contextmanager
def filters_menu(run: SavedRecord, active: int) -> Iterator[None]:
    """A menu for the caller's controls, which says how many are `active` and can clear them."""
    label = f"Filters ({active})" if active else "Filters"
    with st.popover(label, icon=":material/filter_list:", key=f"{run.kind}.filters"):
        yield
        st.button("Clear all", on_click=_clear, args=(run,), type="tertiary", icon=":material/close:")


def show_count(run: SavedRecord, shown: int, noun: str) -> None:
    """How many rows pass, and the way back if none does."""
    where = " in this area" * bool(selection(run.kind, run.id).area)
    st.markdown(f"**{shown:,}** of {text.counted(run.rows, noun)}{where}, most urgent first")
    if not shown:
        text.info(f"No {noun}{where} pass the threshold, filters and search.")
        st.button(f"Show all {noun}", on_click=_clear, args=(run,))
