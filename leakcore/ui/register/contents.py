"""What a register holds: its counts, its tables and its log."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from leakcore.store.register import Register
from leakcore.tables.reading import counted
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import model_of, open_run, pick_model, workspace
from leakcore.ui.widgets.tables import download_menu, ranked_table
from leakcore.wells.model import KIND, WellModel, load_model
from leakcore.wells.reading.fields import WELL_FIELDS
from leakcore.workflows import register as work
from leakcore.workflows.lists import Search

SYNTHETIC = "register.synthetic"
_RANKING = "register.rank"
_DAY = partial(st.column_config.DateColumn, format="YYYY-MM-DD")
TIME = st.column_config.DatetimeColumn("When", format="YYYY-MM-DD HH:mm")
_TITLES = {each.name: f"{each.label} ({each.unit})" if each.unit else each.label for each in WELL_FIELDS}
_NOT_SHOWN = ("well_key", "age_months", "months_since_abandonment", "synthetic")
_SEARCHED = (
    "well_id",
    "well_key",
    "well_name",
    "licence",
    "licensee",
    "sample_id",
    "site_id",
    "field",
    "user",
    "detail",
)


def chosen_register() -> Register:
    return work.main_register(workspace(), st.session_state.get(SYNTHETIC, False))


def register_switch(register: Register) -> None:
    """Offered only when there is both real and synthetic data."""
    if len(work.registers_in_use(workspace())) > 1:
        st.toggle(
            "Show the synthetic register",
            register.synthetic,
            on_change=lambda: st.session_state.update({SYNTHETIC: not register.synthetic}),
            help="Synthetic data is kept apart, because a made-up well can have the ID of a real one.",
        )


def state_of(register: Register) -> tuple[str, int]:
    """The key under which what a register holds can be cached."""
    return str(register.folder), register.version


@st.cache_resource(max_entries=2, show_spinner="Opening the register")
def _counts(state: tuple[str, int], _register: Register) -> work.Holdings:
    return work.holdings(_register)


@st.cache_resource(max_entries=3, show_spinner="Opening the register")
def _table(state: tuple[str, int], name: str, _register: Register) -> pd.DataFrame:
    return work.exported(_register, name)


def overview(register: Register) -> WellModel | None:
    """The counts, and the way to a ranking of all wells. Returns the chosen model, unless built in."""
    model: WellModel | None = None
    held = _counts(state_of(register), register)
    figures, ranking = st.columns(2, vertical_alignment="bottom")
    with figures.container(horizontal=True):
        st.metric("Wells", f"{held.wells:,}")
        st.metric("Retired", f"{held.retired:,}", help="Missing from a file that replaced the inventory.")
        st.metric("Tests and visits", f"{held.tests:,}")
        st.metric("Water samples", f"{held.samples:,}")
    if held.wells:
        with ranking.container(horizontal=True, vertical_alignment="bottom"):
            if saved := pick_model(KIND, "register.model", real_only=not register.synthetic):
                model = model_of(saved, load_model)
            if st.button("Rank all wells", type="primary", disabled=jobs.running(_RANKING)):
                job = partial(work.rank_register, workspace(), model, synthetic=register.synthetic)
                jobs.start(_RANKING, "Ranking", lambda progress: job(progress=progress), "the register")
    with st.container():
        if run := jobs.watch(_RANKING):
            open_run(run)
            st.switch_page("pages/wells.py")
    return model


def listing(
    rows: pd.DataFrame,
    columns: Mapping[str, Any],
    name: str,
    noun: str,
    about: Mapping[str, str] | None = None,
) -> None:
    """A table that can be searched and downloaded."""
    with st.container(horizontal=True, vertical_alignment="center"):
        words = st.text_input(
            "Search",
            key=f"register.{name}.search",
            placeholder="Search",
            label_visibility="collapsed",
            width=280,
        )
        keep = Search(words, _SEARCHED).mask(rows) if words else None
        count = counted(len(rows), noun)
        st.markdown(count if keep is None else f"**{keep.sum():,}** of {count}", width="stretch")
        download_menu(
            rows, f"register_{name}", key=f"register.{name}.download", keep=keep, about=about, primary=False
        )
    ranked_table(rows, columns, key=f"register.{name}", keep=keep)


def _show(register: Register, name: str, noun: str, columns: Mapping[str, Any], rest: bool = False) -> None:
    rows = _table(state_of(register), name, register)
    if rows.empty:
        st.caption(f"There are no {noun}s yet. Add a file of them.")
        return
    titles = {each: _TITLES.get(each, each) for each in rows if rest and each not in (*columns, *_NOT_SHOWN)}
    others = {each: _DAY(title) if rows[each].dtype.kind == "M" else title for each, title in titles.items()}
    listing(rows, {**columns, **others}, name, noun, work.about_export(register, name))


def show_wells(register: Register) -> None:
    first = {
        "well_id": "Well",
        "state": "State",
        "label": "Worst result",
        "last_result": "Last result",
        "last_test_date": _DAY("Last test"),
        "licensee": "Licensee",
    }
    _show(register, "wells", "well", first, rest=True)


def show_tests(register: Register) -> None:
    columns = {
        "well_id": "Well",
        "test_date": _DAY("Date"),
        "result": "Result",
        "flow_rate_m3_d": "Flow (m³/d)",
        "pressure_kpa": "Pressure (kPa)",
        "crew": "Crew",
        "notes": "Notes",
        "source": "Source",
        "recorded_by": "Recorded by",
    }
    _show(register, "tests", "test", columns)


def show_samples(register: Register) -> None:
    if (
        st.segmented_control("A row for each", ("sample", "result"), default="sample", required=True)
        == "sample"
    ):
        columns = {
            "site_id": "Site",
            "sample_date": _DAY("Date"),
            "sample_id": "Sample",
            "CH4": "Methane (mg/L)",
            "CH4_censored": "Below its limit",
        }
        _show(register, "samples", "sample", columns | {"latitude": "Latitude", "longitude": "Longitude"})
        return
    columns = {
        "site_id": "Site",
        "sample_date": _DAY("Date"),
        "sample_id": "Sample",
        "analyte": "Analyte",
        "value": "Value",
        "qualifier": "Qualifier",
        "limit": "Limit",
        "unit": "Unit",
        "note": "Note",
    }
    _show(register, "water_results", "result", columns)


def local_times(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows of the register, with their `time` on the local clock."""
    zone = datetime.now().astimezone().tzinfo
    return rows.assign(time=pd.to_datetime(rows["time"], utc=True).dt.tz_convert(zone).dt.tz_localize(None))


def show_activity(register: Register) -> None:
    log = work.marked(local_times(register.activity()), register)
    listing(log, {"time": TIME, "user": "Who", "action": "What", "detail": "Detail"}, "activity", "change")
    text.caption("Every change to the register, newest first. Nothing is ever taken out of this log.")
