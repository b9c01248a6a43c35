"""The bar above the wells and groundwater maps, and its filter, which lasts across pages for each run."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from leakcore.store.saved import SavedRecord
from leakcore.tables.reading import counted
from leakcore.ui.map.selection import selection
from leakcore.ui.widgets import text
from leakcore.ui.widgets.listing import listing, scored
from leakcore.workflows.lists import Condition, Filter, First, Search

_ALL, _OTHER = "All", "Set a cut-off"
_MOST_VALUES = 5_000


def controls_key(run: SavedRecord) -> str:
    """The start of the key of each of a run's controls."""
    return f"{run.kind}.{run.id}.{st.session_state.get(f'cleared.{run.id}', 0)}"


def current_filter(run: SavedRecord) -> Filter:
    """What the run's toolbar last said, within the area marked on its map."""
    conditions = st.session_state.get(f"filter.{run.id}", ())
    return Filter(*conditions, *selection(run.kind, run.id).conditions())


def passing(run: SavedRecord, chosen: Filter) -> np.ndarray:
    """Which of a run's rows pass a filter. Tabs share the answer, so it must not be changed in place."""
    listed = listing(run)
    return _passing(listed.key, repr(chosen), listed.table, chosen)


@st.cache_resource(max_entries=32, show_spinner=False)
def _passing(key: str, conditions: str, _rows: pd.DataFrame, _chosen: Filter) -> np.ndarray:
    return _chosen.mask(_rows)


def column_values(run: SavedRecord, column: str) -> list[str]:
    """A column's commonest values, to choose from."""
    base = scored(run)
    return _column_values(base.key, column, base.table)


@st.cache_resource(max_entries=16, show_spinner=False)
def _column_values(key: str, column: str, _rows: pd.DataFrame) -> list[str]:
    counts = _rows[column].value_counts()
    return counts[counts > 0].index[:_MOST_VALUES].astype("str").tolist()


def choose_preset(run: SavedRecord, name: str) -> None:
    """Start the controls afresh, on one of the presets of `threshold_control`."""
    _clear(run)
    st.session_state[f"{controls_key(run)}.choice"] = name


def threshold_control(
    run: SavedRecord,
    label: str,
    presets: Mapping[str, Condition],
    typed: Callable[[float], Condition],
    start: float,
    among: Sequence[Condition] = (),
) -> list[Condition]:
    """All rows, a preset with its count, or a threshold of the user's own, which begins at `start`."""
    among = [*among, *selection(run.kind, run.id).conditions()]
    key, words = controls_key(run), {_ALL: f"{_ALL} ({passing(run, Filter(*among)).sum():,})"}
    words |= {
        name: name if isinstance(each, First) else f"{name} ({passing(run, Filter(*among, each)).sum():,})"
        for name, each in presets.items()
    }
    words[_OTHER] = _OTHER
    # Streamlit knows a choice by its label, so each set of counts has its own control.
    chosen, control = f"{key}.choice", f"{key}.threshold.{'.'.join(words.values())}"
    said = st.session_state.get(chosen, _ALL)
    choice: str = said if said in words else _ALL
    st.session_state[control] = choice
    st.segmented_control(
        label,
        words,
        required=True,
        format_func=words.__getitem__,
        label_visibility="collapsed",
        key=control,
        on_change=lambda: st.session_state.update({chosen: st.session_state[control]}),
    )
    if choice != _OTHER:
        return [] if choice == _ALL else [presets[choice]]
    value = st.number_input(
        "Cut-off",
        0.0,
        1.0 if start <= 1 else 100.0,
        start,
        0.05 if start <= 1 else 5.0,
        label_visibility="collapsed",
        key=f"{key}.typed.{label}",
        persist_state="session",
        width=140,
    )
    return [typed(round(value, 6))]


def search_and_filters(
    run: SavedRecord,
    threshold: list[Condition],
    placeholder: str,
    searched: tuple[str, ...],
    menu: Callable[[SavedRecord, str], list[Condition]],
    active: int,
) -> Filter:
    """The rest of the bar: a search, and the caller's `menu`, of whose controls `active` are set."""
    key = controls_key(run)
    words = st.text_input(
        "Search",
        type="search",
        placeholder=placeholder,
        label_visibility="collapsed",
        key=f"{key}.search",
        persist_state="session",
    ).strip()
    label = f"Filters ({active})" if active else "Filters"
    with st.popover(label, icon=":material/filter_list:", key=f"{run.kind}.filters"):
        conditions = [*threshold, *menu(run, key)]
        st.button("Clear all", on_click=_clear, args=(run,), type="tertiary", icon=":material/close:")
    st.session_state[f"filter.{run.id}"] = [*conditions, Search(words, searched)] if words else conditions
    chosen = current_filter(run)
    selection(run.kind, run.id).follow_search(words, listing(run).table.index[passing(run, chosen)])
    return chosen


def show_count(run: SavedRecord, shown: int, noun: str) -> None:
    """How many rows pass, and the way back if none does."""
    where = " in this area" if selection(run.kind, run.id).conditions() else ""
    st.markdown(f"**{shown:,}** of {counted(run.rows, noun)}{where}")
    if not shown:
        text.info(f"No {noun}s{where} pass the cut-off, filters and search.")
        st.button(f"Show all {noun}s", on_click=_clear, args=(run,))


def _clear(run: SavedRecord) -> None:
    """Leave any area, and start every control afresh by giving it a new key."""
    selection(run.kind, run.id).leave()
    st.session_state[f"cleared.{run.id}"] = st.session_state.get(f"cleared.{run.id}", 0) + 1
