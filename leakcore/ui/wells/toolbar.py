"""The threshold, search and filters above the wells map."""

from functools import partial

import streamlit as st

from leakcore.priority.ranking import TOP
from leakcore.store.saved import SavedRecord
from leakcore.ui.widgets import text
from leakcore.ui.widgets.listing import listing, rank_among, scored
from leakcore.ui.widgets.session import workspace
from leakcore.ui.widgets.toolbar import column_values, controls_key, search_and_filters, threshold_control
from leakcore.wells.calibration import (
    ALL_TIERS,
    TEST_FIRST_ABOVE,
    TEST_NEXT_ABOVE,
)
from leakcore.wells.history import STATES
from leakcore.workflows.lists import (
    OPERATORS,
    STATISTICS,
    WELL_NAMES,
    AgeRange,
    Comparison,
    Condition,
    Filter,
    First,
    Inside,
    OneOf,
    Threshold,
    Untested,
    own_columns,
)
from leakcore.workflows.priority import layers

_MEAN = "balanced_probability"
_AGES = {"youngest": "Least age, years", "oldest": "Greatest age, years"}


def toolbar(run: SavedRecord) -> Filter:
    """Draw the controls into a horizontal container, and return what they say."""
    key = controls_key(run)
    among, statistic = _among(run, key), st.session_state.get(f"{key}.statistic", _MEAN)
    rank_among(run, Filter(*among))
    presets: dict[str, Condition]
    if listing(run).recipe:
        presets = {f"First {count:,}": First(count) for count in (TOP, 10 * TOP) if count < run.rows}
        threshold = threshold_control(
            run, "Priority", presets, partial(Threshold, column="priority"), 80.0, among
        )
    else:
        above = partial(Threshold, column=statistic)
        presets = {f"Above {value}": above(value) for value in (TEST_NEXT_ABOVE, TEST_FIRST_ABOVE)}
        threshold = threshold_control(run, "Score", presets, above, 0.7, among)
    active = len(among) + bool(st.session_state.get(f"{key}.tiers")) + (statistic != _MEAN)
    return search_and_filters(run, threshold, "Well ID, name or licensee", WELL_NAMES, _menu, active)


def _among(run: SavedRecord, key: str) -> list[Condition]:
    """What the menu says of the wells themselves. The ranking needs this before the menu is drawn."""
    said, conditions = st.session_state, list[Condition]()
    for column in ("state", "licensee"):
        if values := said.get(f"{key}.{column}"):
            conditions.append(OneOf(column, tuple(values)))
    if (ages := AgeRange(*(said.get(f"{key}.{name}") for name in _AGES))) != AgeRange():
        conditions.append(ages)
    if said.get(f"{key}.untested"):
        conditions.append(Untested())
    if layer := layers(workspace()).get(said.get(f"{key}.inside", "")):
        conditions.append(Inside(layer))
    return [*conditions, *said.get(f"{key}.columns", [])]


def _menu(run: SavedRecord, key: str) -> list[Condition]:
    wells = scored(run).table
    with st.container(width=560, gap="xsmall"):
        _any_column(run, key)
        if len(states := [state for state in STATES if state in column_values(run, "state")]) > 1:
            st.pills("State", states, selection_mode="multi", key=f"{key}.state", persist_state="session")
            st.checkbox("Only wells with no test result", key=f"{key}.untested", persist_state="session")
        with st.container(horizontal=True):
            if "licensee" in wells:
                names = column_values(run, "licensee")
                st.multiselect("Licensees", names, key=f"{key}.licensee", persist_state="session")
            if areas := [name for name, layer in layers(workspace()).items() if len(layer.polygons)]:
                st.selectbox(
                    "Inside",
                    areas,
                    None,
                    key=f"{key}.inside",
                    placeholder="Anywhere",
                    persist_state="session",
                )
        if "age_months" in wells:
            _ages(key)
        tiers = st.pills(
            "The model's tiers",
            ALL_TIERS,
            selection_mode="multi",
            key=f"{key}.tiers",
            persist_state="session",
        )
        if not listing(run).recipe:
            st.radio(
                "Which score the cut-off applies to",
                STATISTICS,
                format_func=STATISTICS.__getitem__,
                horizontal=True,
                key=f"{key}.statistic",
                persist_state="session",
                help="A well with gaps in its record has a range of scores. The lower quartile keeps wells "
                "that are very likely high. The upper quartile adds wells that might be.",
            )
    return [*([OneOf("tier", tuple(tiers))] if tiers else []), *_among(run, key)]


def _any_column(run: SavedRecord, key: str) -> None:
    """The conditions on columns so far, and a row of controls that adds one."""
    wells, conditions = scored(run).table, st.session_state.setdefault(f"{key}.columns", [])
    for condition in conditions:
        words, icon = text.plain(condition), ":material/close:"
        st.button(
            words, icon=icon, key=f"{key}.drop.{condition!r}", on_click=conditions.remove, args=(condition,)
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        new = f"{key}.new.{len(conditions)}"
        column = st.selectbox("Any column", own_columns(wells), None, key=new, placeholder="Such as status")
        operator = st.selectbox(
            "Test", OPERATORS, format_func=OPERATORS.__getitem__, key=f"{new}.test", width=120
        )
        if column and operator in ("=", "!="):
            options = column_values(run, column)
            values = st.multiselect("Values", options, key=f"{new}.{column}", accept_new_options=True)
        else:
            values = st.text_input("Values", key=f"{new}.typed", disabled=not column).split()[:1]
        asked = st.button("Apply", key=f"{new}.apply")
    if asked and column and values:
        with text.reported():
            condition = Comparison(column, operator, tuple(values))
            condition.mask(wells)
            if condition not in conditions:
                conditions.append(condition)
            st.rerun()


def _ages(key: str) -> None:
    hint = "In whole years, today. Wells whose age is not recorded are then left out."
    with st.container(horizontal=True):
        for name, label in _AGES.items():
            st.number_input(
                label,
                0,
                200,
                None,
                5,
                placeholder="Any",
                help=hint,
                key=f"{key}.{name}",
                persist_state="session",
            )
