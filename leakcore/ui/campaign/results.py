"""Field results on the page: hit rates, open leaks, one well, every result, and two runs side by side."""

from dataclasses import asdict
from functools import partial

import pandas as pd
import streamlit as st

from leakcore.campaign import records
from leakcore.campaign.results import BY_AUDIT, BY_RANK, OTHERWISE, hit_rates, leak_rates
from leakcore.campaign.retraining import compare_runs
from leakcore.campaign.settings import MAX_VISITS
from leakcore.metrics import percent
from leakcore.store.register.origins import in_force
from leakcore.store.saved import SavedRecord
from leakcore.tables.reading import counted
from leakcore.ui.figures.campaign import hit_rate_chart
from leakcore.ui.wells.timeline import (
    DETAIL_COLUMNS,
    attempt,
    show_outcome,
    show_questions,
    show_timeline,
    state_line,
)
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import chart
from leakcore.ui.widgets.session import results_of, workspace
from leakcore.ui.widgets.tables import download_menu, ranked_table
from leakcore.wells import history
from leakcore.wells.reading.fields import LABELS
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.wells.states import DUE, MOST_DAYS, Intervals
from leakcore.workflows import results as workflow

_INTERVALS = {
    "repair": "To repair a serious leak",
    "retest_repaired": "To retest after a repair",
    "retest_leaking": "To retest a non-serious leak",
    "retest_clean": "To retest a well with no leak",
}
_CHOSEN = {BY_RANK: "top of the list", BY_AUDIT: "random audit", OTHERWISE: "any other reason"}
_TABLES = (".xlsx", ".csv")


def _percent(label: str) -> object:
    return st.column_config.NumberColumn(label, format="percent", step=0.001)


def _worded(rates: pd.DataFrame) -> pd.DataFrame:
    return rates.assign(group=rates["group"].map(_CHOSEN))


def _with_interval(rates: pd.DataFrame) -> pd.DataFrame:
    ends = rates[["rate", "low", "high"]].to_numpy()
    words = [f"{percent(rate)} ({percent(low)} to {percent(high)})" for rate, low, high in ends]
    return rates.assign(rate=pd.Series(words, rates.index).where(rates["rate"].notna()))


def show_counts(results: pd.DataFrame) -> None:
    """How many wells had each result."""
    with st.container(horizontal=True, key="results_counts"):
        st.metric("Wells tested", f"{len(results):,}", border=True)
        for label in reversed(LABELS):
            st.metric(label.capitalize(), f"{(results['result'] == label).sum():,}", border=True)


def show_rates(results: pd.DataFrame) -> None:
    """Hit rates against prediction for each model, then the leak rates."""
    rates = _worded(hit_rates(results))
    if unpredicted := len(results) - rates["visited"].sum():
        text.caption(f"{counted(unpredicted, 'result')} had no prediction. See them under All results.")
    for number, ((model, meaning), rows) in enumerate(rates.groupby(["model", "probability_of"])):
        st.markdown(f"**Hit rate against prediction: {text.plain(model)}**")
        columns = {"group": "Why visited", "tier": "Tier", "visited": "Tested"}
        columns |= {"wells": "Leaking"} if meaning == IF_IT_LEAKS else {}
        columns |= {"serious": "Serious", "rate": "Found (95% interval)"}
        left, right = st.columns([3, 2])
        with left:
            shown = columns | {"predicted": _percent("Predicted")}
            ranked_table(_with_interval(rows), shown, key=f"results_hits_{number}")
            if meaning == IF_IT_LEAKS:
                st.caption(
                    'This model predicts "serious, if it leaks", so it is judged on the wells that leaked.'
                )
        if rows["wells"].any():
            with right:
                reading = (
                    "A diamond off its bar is a prediction that the results contradict. Retrain, and later "
                    "forecasts follow them."
                    if rows["predicted"].notna().any()
                    else "The bar is the 95% interval. The model made no prediction for these wells."
                )
                height = 110 + 44 * int((rows["wells"] > 0).sum())
                chart(hit_rate_chart(rows), reading, key=f"results_chart_{number}", height=height)
    st.markdown("**Leak rate**")
    columns = {
        "group": "Why visited",
        "tested": "Tested",
        "leaking": "Leaking",
        "rate": "Leak rate (95% interval)",
    }
    with st.columns([3, 2])[0]:
        ranked_table(_with_interval(_worded(leak_rates(results))), columns, key="results_leaks")
    st.caption(
        "Only a random audit says how often wells leak in general. "
        "Wells from the top of the list say what the next plan can expect. Those visited for any other "
        "reason, such as a complaint, say neither: add a random audit to your next plan."
    )


def show_open_leaks(synthetic: bool) -> None:
    """The open serious leaks, the wells due for a retest, and the intervals that both are held against."""
    register = workspace().register(synthetic)
    leaks, due = workflow.open_leaks(workspace(), synthetic), history.due_for_retest(register)
    with st.container(horizontal=True, vertical_alignment="bottom", key="leak_counts"):
        st.metric("Open serious leaks", f"{len(leaks):,}", border=True, width=200)
        st.metric("Overdue for repair", f"{leaks['overdue'].sum():,}", border=True, width=200)
        st.metric(DUE.capitalize(), f"{len(due):,}", border=True, width=200)
        st.space("stretch")
        _intervals_form(history.intervals(register), synthetic)
        download_menu(leaks.assign(synthetic=synthetic), "open_leaks", key="leaks.download", primary=False)
    show_outcome("intervals")
    day, wells = st.column_config.DateColumn, {"well_id": "Well", "licensee": "Operator"}
    if len(leaks):
        columns = {
            "found": day("Found"),
            "days_open": "Days open",
            "due": day("Repair due"),
            "overdue": "Overdue",
        }
        ranked_table(leaks, wells | columns | DETAIL_COLUMNS, key="leaks_list")
        st.caption(
            "A leak is open until a repair or a later test is recorded. An undated one has no days open, and "
            "falls due from the day it was recorded."
        )
    if len(due):
        st.markdown("**Due for retest**")
        columns = {"last_result": "Last result", "last_test_date": day("On"), "due": day("Retest due")}
        ranked_table(due, wells | columns, key="retest_list")


def _intervals_form(now: Intervals, synthetic: bool) -> None:
    def save() -> None:
        chosen = {name: st.session_state[f"intervals.{name}.{now}"] for name in _INTERVALS}
        workflow.set_intervals(workspace(), Intervals(**chosen), synthetic)

    with (
        st.popover("Intervals", icon=":material/schedule:", key=f"intervals.{now}"),
        st.form("intervals", border=False),
    ):
        st.caption("The days that your agency allows. Leave one blank if nothing falls due.")
        for column, (name, days) in zip([*st.columns(2), *st.columns(2)], asdict(now).items(), strict=True):
            # A number box can be left blank only if its own default is blank.
            key = f"intervals.{name}.{now}"
            st.session_state.setdefault(key, days)
            column.number_input(_INTERVALS[name], 1, MOST_DAYS, None, key=key, placeholder="Never")
        st.form_submit_button(
            "Save intervals", on_click=attempt, args=("intervals", save, "Intervals saved.")
        )


def show_one_well(synthetic: bool) -> None:
    """Look a well up, to see its timeline, add to it or correct it."""
    typed = st.text_input("Well ID or licence", key="results.well", width=360, persist_state="session")
    if not typed.strip():
        st.caption("Find a well to see its history, record a repair or a test, or correct a result.")
        return
    with text.reported():
        well_id, well_key = workflow.well_called(workspace(), typed, synthetic)
        well = history.well_history(workspace().register(synthetic), well_key)
        st.markdown(f"**{text.plain(well_id)}** {state_line(well, well_key, synthetic)}")
        show_timeline(well, well_id, well_key, synthetic, "results_well")


def show_unranked(key: str) -> None:
    """The real register's leaks and histories, while no real wells have been ranked."""
    text.heading("Field results", "Rank your wells to hold these results against a prediction.")
    st.page_link(
        "pages/register.py", label="Rank the register's wells", icon=":material/format_list_numbered:"
    )
    show_questions(history.history(workspace().register()), False, "results.settle")
    parts = {"Open leaks": show_open_leaks, "One well": show_one_well, "All results": show_records}
    for tab, show in zip(st.tabs(list(parts), key=key, on_change="rerun"), parts.values(), strict=True):
        if tab.open:
            with tab:
                show(False)


def show_records(synthetic: bool) -> None:
    """Every event that stands, the latest first, and the files of results that can be taken back."""
    register = workspace().register(synthetic)
    columns = {
        "well_id": "Well",
        "test_date": st.column_config.DateColumn("Date"),
        "result": "Result",
        **DETAIL_COLUMNS,
        "tier": "Tier",
        "calibrated_probability": _percent("Predicted"),
        "chosen_because": "Chosen because",
        "plan": "Plan",
        "source": "Source",
        "recorded_by": "Recorded by",
    }
    tests = history.tests(register).drop(columns="well_key").assign(synthetic=synthetic)
    tests = tests.sort_values("recorded_at", ascending=False, kind="stable")
    download_menu(tests, "field_results", key="results.download", extensions=_TABLES, primary=False)
    ranked_table(tests, columns, key="results_list")
    show_outcome("files")
    if files := in_force(register, records.KIND):
        st.markdown("**Files of results**")
    for file in reversed(files):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.text(f"{file.name}: {counted(file.rows, 'row')}, added by {file.user} on {file.time:%Y-%m-%d}")
            with st.popover("Take back", type="tertiary", key=f"results.back.{file.id}"):
                st.caption("Its results stop counting, and any that it corrected stand again.")
                undo = partial(workflow.take_back_file, workspace(), file.id, synthetic)
                done = f"{file.name} was taken back."
                st.button(
                    "Take back this file",
                    key=f"results.{file.id}",
                    on_click=attempt,
                    args=("files", undo, done),
                )


def show_comparison(run: SavedRecord, tested: list[str]) -> None:
    """Who entered or left the list between another run and this one."""
    others = [other for other in workspace().runs(run.kind) if other.id != run.id]
    # First the latest earlier run of the same file, which is the one that a retrained run replaces.
    others.sort(key=lambda other: (other.input_sha256 != run.input_sha256, other.created > run.created))
    runs = {other.id: other for other in others if other.synthetic == run.synthetic}
    if not runs:
        st.caption("There is no other run to compare with. Retrain, or score the wells with another model.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Compare with",
            runs,
            format_func=lambda key: f"{runs[key].label} · {runs[key].model_name}",
            key=f"compare.{run.id}",
            width=560,
        )
        visits = st.number_input("Length of the list", 1, MAX_VISITS, 40, key="compare.visits", width=150)
        before = runs[chosen]
        compared = _compared(str(before.folder), str(run.folder), visits, "\n".join(tested), before, run)
        st.space("stretch")
        about = {"Before": runs[chosen].label, "After": run.label, "Length of the list": visits}
        download_menu(
            compared, "comparison", key="compare.download", about=about, extensions=_TABLES, primary=False
        )
    changes = compared["change"].value_counts(sort=False)
    counts = ", ".join(f"{count:,} {change}" for change, count in changes.items())
    text.caption(
        f"From {runs[chosen].model_name} to {run.model_name}: {counts}. Tested wells are "
        "on neither list, and a blank rank means that the run lacks the well."
    )
    columns = {
        "change": "Change",
        "well_id": "Well",
        "licensee": "Licensee",
        "rank_before": "Rank before",
        "rank_after": "Rank now",
        "tier_before": "Tier before",
        "tier_after": "Tier now",
    }
    ranked_table(compared, columns, key="compare_list")


@st.cache_resource(max_entries=4, show_spinner=False)
def _compared(
    before: str, after: str, visits: int, tested: str, _before: SavedRecord, _after: SavedRecord
) -> pd.DataFrame:
    return compare_runs(results_of(_before), results_of(_after), visits, tested=tested.splitlines())
