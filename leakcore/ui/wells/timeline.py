"""One well's history on a page: its timeline, and the forms that add to it or put it right."""

from collections.abc import Callable, Mapping
from datetime import date
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from leakcore.campaign.plan_records import reserved
from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.tables.reading import counted
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import workspace
from leakcore.ui.widgets.tables import ranked_table
from leakcore.wells.entries import EDITABLE
from leakcore.wells.events import RECORDED
from leakcore.wells.history import History, describe, moment, state_of, timeline_of
from leakcore.wells.reading.fields import LABELS, NO_LEAK
from leakcore.wells.reading.labels import OUTCOMES, REPAIRED
from leakcore.wells.states import DUE, LEAKING, OPEN, PLANNED
from leakcore.workflows import results

_QUESTIONS_AT_ONCE = 10
_EARLIEST = date(1850, 1, 1)
_NOTE_ONLY = "note only"
_CHOICES = (*reversed(LABELS), *OUTCOMES[len(LABELS) :], _NOTE_ONLY)
_COLOURS = {
    OPEN: "red",
    LEAKING: "orange",
    DUE: "orange",
    NO_LEAK: "green",
    REPAIRED: "blue",
    PLANNED: "blue",
}
DETAIL_COLUMNS = {
    "flow_rate_m3_d": st.column_config.NumberColumn("Flow, m³/d", format="localized"),
    "pressure_kpa": st.column_config.NumberColumn("Pressure, kPa", format="localized"),
    "crew": "Crew",
    "notes": "Notes",
}
_COLUMNS = {
    "test_date": st.column_config.DateColumn("Date"),
    "result": "Result",
    "standing": "Standing",
    **DETAIL_COLUMNS,
    "source": "Source",
    "plan": "Plan",
    "recorded_by": "Recorded by",
    "recorded_at": st.column_config.DatetimeColumn("Recorded, UTC", format="YYYY-MM-DD HH:mm"),
    "withdrawn_by": "Withdrawn by",
    "withdrawn_at": st.column_config.DatetimeColumn("Withdrawn, UTC", format="YYYY-MM-DD HH:mm"),
    "reason": "Reason",
}


def attempt(key: str, change: Callable[[], object], done: str = "") -> None:
    """A button's callback: make a change, and keep its outcome for `show_outcome`."""
    try:
        change()
        st.session_state[f"{key}.outcome"] = (text.success, done)
    except LeakcoreError as refusal:
        st.session_state[f"{key}.outcome"] = (text.error, str(refusal))


def show_outcome(key: str) -> None:
    show, words = st.session_state.pop(f"{key}.outcome", (None, ""))
    with st.container():
        if words:
            show(words)


@st.cache_resource(max_entries=2, show_spinner=False)
def _reserved(version: str, _register: Register) -> set[str]:
    return reserved(_register)


def state_line(well: History, well_key: str, synthetic: bool) -> str:
    """The well's state as a badge, with its last result and what is due, in Markdown."""
    register = workspace().register(synthetic)
    state = state_of(well, well_key in _reserved(f"{register.folder} {moment(register)}", register))
    parts = [f":{_COLOURS.get(state, 'gray')}-badge[{state.capitalize()}]"]
    for now in well.conditions.dropna(subset="last_result").to_dict("records"):
        from_field = well.events["from_field"][well.events["event"] == now["event"]].any()
        day = "" if pd.isna(now["last_test_date"]) else f", {now['last_test_date']:%Y-%m-%d}"
        parts.append(f"**{'Field' if from_field else 'Test'} result:** {now['last_result']}{day}.")
        if pd.notna(now["days_open"]):
            parts.append(f"Open for {counted(now['days_open'], 'day')}.")
        if pd.notna(now["due"]):
            task, verb = "Repair" if state == OPEN else "Retest", "was" if now["overdue"] else "is"
            parts.append(f"{task} {verb} due by {now['due']:%Y-%m-%d}.")
    return " ".join(parts)


def show_questions(known: History, synthetic: bool, key: str) -> None:
    """Each question of which result is right, with a button for each answer."""
    show_outcome(key)
    if known.questions.empty:
        return
    text.warning(
        f"Results disagree for {counted(known.questions['well_key'].nunique(), 'well')}. Nothing was "
        "overwritten. Choose which result stands."
    )
    questions = known.questions.groupby("question", sort=False)
    for _, (_, claims) in zip(range(_QUESTIONS_AT_ONCE), questions, strict=False):
        _question(known, claims, synthetic, key)
    if questions.ngroups > _QUESTIONS_AT_ONCE:
        st.caption(f"{questions.ngroups - _QUESTIONS_AT_ONCE:,} more follow as you answer these.")


def _question(known: History, claims: pd.DataFrame, synthetic: bool, key: str) -> None:
    well_key, last = claims["well_key"].iloc[0], int(claims["id"].iloc[-1])
    seen: dict[str, Any] = {"revision": known.of(well_key).revision, "synthetic": synthetic}
    settle = partial(results.settle_question, workspace(), well_key, **seen)
    answers: dict[str, Callable[[], None]] = {}
    for claim in claims.to_dict("records"):
        dated = "" if pd.isna(claim["test_date"]) else f", {claim['test_date']:%Y-%m-%d}"
        verb = "Keep" if claim["standing"] == RECORDED else "Use"
        label = f"{verb} **{claim['result']}** {text.plain('(' + claim['source'] + dated + ')')}"
        answers[label] = partial(settle, claim["id"])
    if len(claims) == 1:
        answers["Leave it withdrawn"] = partial(results.withdraw_result, workspace(), well_key, last, **seen)
    if len(claims) == claims["slot"].nunique() == 2:
        loose = claims.sort_values(["standing", "test_date"], na_position="first")["id"].iloc[0]
        answers["Both: they were two visits"] = partial(settle, loose, both=True)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(claims["well_id"].iloc[0], width=200)
        for number, (label, answer) in enumerate(answers.items()):
            st.button(label, key=f"{key}.{last}.{number}", on_click=attempt, args=(key, answer))


def show_timeline(well: History, well_id: str, well_key: str, synthetic: bool, key: str) -> None:
    """All that was reported of the well, and the ways to add to it, correct it or withdraw from it."""
    told = None if well.reports.empty else timeline_of(well)
    if told is None:
        st.caption("No test, visit or repair is on record.")
    else:
        standing = told["standing"].mask(told["is_correction"] & (told["standing"] == RECORDED), "correction")
        ranked_table(told.assign(standing=standing), _COLUMNS, key=f"{key}_timeline")
    show_outcome(key)
    # Each change gives new forms, so none offers values that are out of date.
    forms = f"{key}.{well_key}.{well.revision}"
    with st.container(horizontal=True):
        with st.popover("Record an event", icon=":material/add:", key=f"{forms}.adding"):
            _event_form(well_id, well_key, synthetic, key, f"{forms}.new")
        if told is not None and told["counts"].any():
            with st.popover("Correct or withdraw", icon=":material/edit:", key=f"{forms}.editing"):
                seen = {"revision": well.revision, "synthetic": synthetic}
                _correction_form(told[told["counts"]], well_key, seen, key, forms)


def _event_form(well_id: str, well_key: str, synthetic: bool, key: str, form: str) -> None:
    def record() -> None:
        results.add_event(workspace(), well_id, well_key, _entered(form), synthetic=synthetic)

    with st.form(form, border=False, width=440):
        _fields(form, {"test_date": date.today()}, None)
        st.form_submit_button("Record", type="primary", on_click=attempt, args=(key, record, "Recorded."))


def _correction_form(told: pd.DataFrame, well_key: str, seen: dict[str, Any], key: str, forms: str) -> None:
    reports = {row["report"]: row for row in reversed(told.to_dict("records"))}
    report = st.selectbox(
        "Event", reports, format_func=lambda each: describe(reports[each]), key=f"{forms}.which", width=440
    )
    form, values = (
        f"{forms}.{report}",
        {name: value for name, value in reports[report].items() if pd.notna(value)},
    )

    def correct() -> None:
        results.correct_result(workspace(), well_key, report, _entered(form), **seen)

    def withdraw() -> None:
        results.withdraw_result(workspace(), well_key, report, st.session_state[f"{form}.reason"], **seen)

    with st.form(form, border=False, width=440):
        _fields(form, values, _CHOICES.index(values.get("result", _NOTE_ONLY)))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.form_submit_button(
                "Save correction", type="primary", on_click=attempt, args=(key, correct, "Corrected.")
            )
            st.text_input(
                "Reason to withdraw", key=f"{form}.reason", placeholder="Reason", label_visibility="collapsed"
            )
            st.form_submit_button("Withdraw", on_click=attempt, args=(key, withdraw, "Withdrawn."))


def _fields(form: str, values: Mapping[Any, Any], choice: int | None) -> None:
    left, right = st.columns(2)
    left.selectbox("Result", _CHOICES, choice, key=f"{form}.result")
    day = values.get("test_date")
    right.date_input("Date", day, _EARLIEST, "2200-01-01", key=f"{form}.test_date", format="YYYY-MM-DD")
    for column, name, label in (
        (left, "flow_rate_m3_d", "Flow rate, m³/d"),
        (right, "pressure_kpa", "Pressure, kPa"),
    ):
        # A number box can be cleared only if its own default is blank.
        st.session_state.setdefault(f"{form}.{name}", values.get(name))
        column.number_input(label, 0.0, value=None, format="%g", key=f"{form}.{name}")
    left.text_input("Crew", values.get("crew", ""), key=f"{form}.crew")
    right.text_input("Notes", values.get("notes", ""), key=f"{form}.notes")


def _entered(form: str) -> dict[str, Any]:
    values = {name: st.session_state[f"{form}.{name}"] for name in EDITABLE}
    return values | {"result": None} if values["result"] == _NOTE_ONLY else values
