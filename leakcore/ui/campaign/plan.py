"""A field plan on the page: its budget and rules, yield, map, list and download."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import streamlit as st

from leakcore.campaign import plan_records, sheet
from leakcore.campaign.expected_finds import FINDS
from leakcore.campaign.plan import Plan
from leakcore.campaign.plan_records import SavedPlan
from leakcore.campaign.results import measured_leak_rates
from leakcore.campaign.selection import find_well, unknown_ids
from leakcore.campaign.settings import MAX_AUDIT_SHARE, MAX_TRIP_SIZE, MAX_VISITS, LeakRate, PlanSettings
from leakcore.store.saved import SavedRecord
from leakcore.tables.writing import FORMATS
from leakcore.ui.figures.campaign import plan_layers, yield_curve
from leakcore.ui.figures.style import TIER_STYLES
from leakcore.ui.map import point_map
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import chart
from leakcore.ui.widgets.session import model_of, results_of, workspace
from leakcore.ui.widgets.tables import download_menu, ranked_table
from leakcore.water.proximity import CAUTION, RADIUS_KM
from leakcore.wells.model import load_model
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.lists import Filter, about
from leakcore.workflows.wells import plan_among

ORDERS = {"must_visit": "Must visit", "excluded": "Exclude"}
_NONE = "none"
_EXCEL_FIRST = sorted(FORMATS, key=lambda extension: extension != ".xlsx")
_WORDS = {
    "chosen_because": "Chosen because",
    "near_water": "Near anomalous water",
    "licence": "Licence",
    "licensee": "Licensee",
    "reasons": "Main reasons",
    "location_source": "Location",
    "note": "Note",
}


@dataclass(frozen=True)
class Controls:
    """The settings on the page, and the water run that goes with them."""

    settings: PlanSettings
    water: SavedRecord | None


def plan_controls(run: SavedRecord, results: pd.DataFrame) -> Controls:
    """A row of widgets. `results` are the standing field results, which may give a leak rate."""
    visits = st.number_input(
        "Visits", 1, MAX_VISITS, 40, key="plan.visits", width=130, persist_state="session"
    )
    size = st.number_input(
        "Wells per trip", 1, MAX_TRIP_SIZE, 8, key="plan.trip", width=130, persist_state="session"
    )
    with st.popover("Rules", icon=":material/tune:"):
        audit = st.slider(
            "Random audit (% of visits)",
            0,
            round(100 * MAX_AUDIT_SHARE),
            key="plan.audit",
            persist_state="session",
            help="Wells drawn by lot show what the ranking misses, and give a fair leak rate.",
        )
        seed = st.number_input("Seed of the audit's draw", 0, key="plan.seed", persist_state="session")
        cap = st.number_input(
            "Most visits to one licensee",
            1,
            MAX_VISITS,
            None,
            placeholder="No cap",
            key="plan.cap",
            persist_state="session",
        )
        skip = st.toggle("Leave out wells already tested", True, key="plan.skip", persist_state="session")
    leak_rate = None
    if results_of(run)["probability_of"].iloc[0] == IF_IT_LEAKS:
        with st.popover("Leak rate", icon=":material/percent:"):
            leak_rate = _leak_rate(results)
    with st.popover("Water", icon=":material/water_drop:"):
        water, km, kept = _water(run)
    with st.popover("Add or exclude", icon=":material/edit_location_alt:"):
        orders = _orders(run)
    pinned, excluded = orders["must_visit"], orders["excluded"]
    settings = PlanSettings(
        visits, size, audit / 100, cap, pinned, excluded, skip, km, min(kept, visits), leak_rate, seed
    )
    return Controls(settings, water)


def _leak_rate(results: pd.DataFrame) -> LeakRate | None:
    st.caption(
        "This model gives the chance that a leak is serious. To count finds, it needs the share that leak."
    )
    percent = st.number_input(
        "Wells that leak (%)",
        0.01,
        100.0,
        None,
        1.0,
        placeholder="Your own figure",
        key="plan.leaking",
        persist_state="session",
    )
    if percent is not None:
        return LeakRate(percent / 100)
    measured = measured_leak_rates(results)
    if not measured:
        return None
    group = st.radio(
        "Or from field results",
        measured,
        format_func=lambda group: f"{group.capitalize()}: {measured[group]}",
        key=f"plan.leak group.{len(measured)}",
        persist_state="session",
    )
    return measured[group]


def _water(run: SavedRecord) -> tuple[SavedRecord | None, float, int]:
    runs = {each.id: each for each in workspace().runs("water") if each.synthetic == run.synthetic}
    if not runs:
        st.caption("Score water samples first. Wells near the likely-anomalous ones are then marked here.")
        st.page_link("pages/groundwater.py", label="Groundwater", icon=":material/water_drop:")
        return None, RADIUS_KM, 0
    chosen = st.selectbox(
        "Water samples",
        [*runs, _NONE],
        format_func=lambda run_id: runs[run_id].label if run_id in runs else "None",
        key=f"plan.water.{next(iter(runs))}",
        persist_state="session",
    )
    km = st.number_input(
        "Mark wells within (km)", 0.1, 100.0, RADIUS_KM, 0.5, key="plan.km", persist_state="session"
    )
    kept = st.number_input(
        "Visits kept for those wells",
        0,
        MAX_VISITS,
        key="plan.water visits",
        persist_state="session",
        help="They go round the anomalous sites, each taking its best-ranked well in turn.",
    )
    text.caption(CAUTION)
    return runs.get(chosen), km, kept if chosen in runs else 0


def _orders(run: SavedRecord) -> dict[str, dict[str, str]]:
    """The standing orders for wells of this run, with a way to add to them and to withdraw one."""
    order_form(run, None, "plan.order")
    orders = plan_records.standing_orders(workspace(), run.synthetic)
    for kind, reasons in orders.items():
        for well in unknown_ids(results_of(run), reasons):
            del reasons[well]
        for well, reason in reasons.items():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(f"{ORDERS[kind]} {well}: {reason}", width="stretch")
                undo = (workspace(), run.synthetic, well, None)
                st.button(
                    "Undo",
                    key=f"plan.undo.{well}",
                    type="tertiary",
                    on_click=plan_records.set_order,
                    args=undo,
                )
    return orders


def order_form(run: SavedRecord, well: str | None, key: str) -> None:
    """Record that a well must or must not be visited. The form asks which well, unless it is given."""
    with st.form(key, clear_on_submit=True, border=False, enter_to_submit=False):
        with st.container(horizontal=well is not None, vertical_alignment="bottom"):
            typed = well or st.text_input("Well ID or licence", key=f"{key}.well")
            reason = st.text_input("Reason", key=f"{key}.reason", max_chars=300, placeholder="Kept on record")
            with st.container(horizontal=True, width="content"):
                pressed = [kind for kind, label in ORDERS.items() if st.form_submit_button(label)]
        if pressed:
            with text.reported():
                found = find_well(results_of(run), typed)
                plan_records.set_order(workspace(), run.synthetic, found, pressed[0], reason)
                st.rerun()


def current_plan(run: SavedRecord, controls: Controls, among: Filter, tested: Sequence[str]) -> Plan:
    """The plan for what the page shows. Picking a row does not make it again."""
    return _plan(repr((run.folder, controls, among, tested)), run, controls, among, tested)


@st.cache_resource(max_entries=8, show_spinner=False)
def _plan(facts: str, _run: SavedRecord, _controls: Controls, _among: Filter, _tested: Sequence[str]) -> Plan:
    water = results_of(_controls.water) if _controls.water else None
    return plan_among(results_of(_run), _controls.settings, _among, tested=_tested, water=water)


def reopened_plan(run: SavedRecord, saved: SavedPlan) -> Plan:
    """A saved plan, made again from its record."""
    return _reopened(str(run.folder), saved.created, run, saved)


@st.cache_resource(max_entries=4, show_spinner=False)
def _reopened(folder: str, created: str, _run: SavedRecord, _saved: SavedPlan) -> Plan:
    return _saved.repeat(results_of(_run))


def plan_download(plan: Plan, run: SavedRecord, scope: str) -> None:
    """The crews' list in every format."""
    facts = sheet.about(plan, about(run, run.summary) | {"Chosen among": scope})
    stem = "synthetic_field_plan" if plan.synthetic else "field_plan"
    table = sheet.crew_table(plan)
    download_menu(table, stem, key="plan.download", about=facts, layout=sheet.LAYOUT, extensions=_EXCEL_FIRST)


def show_map(plan: Plan, picked: Selection, height: int) -> None:
    """The visits in their trips, with any anomalous water."""
    layers, legend = plan_layers(plan, st.context.theme.type == "dark")
    point_map(
        plan.wells,
        key="plan_map",
        by="tier",
        styles=TIER_STYLES,
        selection=picked,
        layers=layers,
        legend=legend,
        height=height,
    )


def show_yield(plan: Plan, run: SavedRecord, height: int) -> None:
    """The expected finds beside the other ways to choose, and what more or fewer visits would find."""
    outlook = plan.outlook
    title = f"Expected {outlook.unit}" if outlook.unit == FINDS else outlook.unit.capitalize()
    with st.card(title, key="plan_yield"):
        if not outlook.finds:
            st.markdown(
                "There is no estimate, because every planned well is outside the model. The list still "
                "follows the ranking, and its results are what a model of these wells needs."
            )
            st.page_link("pages/upload.py", label="Train on wells like these", icon=":material/upload:")
            return
        for column, (choice, finds) in zip(st.columns(3), outlook.finds.items(), strict=False):
            with column, st.container(gap=None):
                st.metric(choice, f"{finds.expected:,.1f}")
                st.caption(f"90% interval: {finds.low:,.0f} to {finds.high:,.0f}")
        basis = "Give a leak rate, above, to turn these into finds." if outlook.unit != FINDS else ""
        if plan.meaning == IF_IT_LEAKS and plan.settings.leak_rate:
            basis = f"Leak rate {plan.settings.leak_rate}."
        skill = model_of(run, load_model).card.skill()
        band = f"The band is this plan's 90% interval. {basis} These are the model's own estimates."
        chart(yield_curve(plan), f"{band} {skill}", key="plan_curve", height=height - 185)


def show_picked(plan: Plan, run: SavedRecord, picked: Selection, *, editable: bool) -> None:
    """Why the picked well is on the list, and a way to strike it off or pin it."""
    well = plan.wells.loc[picked.row]
    card = st.card(text.plain(well["well_id"]), key="plan_picked")
    card.header_extras.button("Close", icon=":material/close:", type="tertiary", on_click=picked.clear)
    with card:
        facts = {
            "Visit": f"{well['visit']}, rank {well['rank']}, {well['tier']}",
            "Trip": None if pd.isna(well["trip"]) else f"{well['trip']}, stop {well['stop']}",
            **{label: well[name] for name, label in _WORDS.items()},
        }
        text.lines(f"{label}: {value}" for label, value in facts.items() if pd.notna(value) and value)
        if editable:
            order_form(run, well["well_id"], "plan.picked")


def show_list(plan: Plan, picked: Selection) -> None:
    """The visits, in order of priority."""
    chance = "Serious, if it leaks" if plan.meaning == IF_IT_LEAKS else "Chance of a serious leak"
    columns = {
        "visit": "Visit",
        "well_id": "Well",
        "trip": "Trip",
        "stop": "Stop",
        "tier": "Tier",
        "rank": "Rank",
        "calibrated_probability": st.column_config.NumberColumn(chance, format="percent", step=0.001),
        **_WORDS,
    }
    filled = {name: column for name, column in columns.items() if name not in sheet.unused_columns(plan)}
    ranked_table(plan.wells, filled, key="plan_list", selection=picked)


def show_cautions(plan: Plan) -> None:
    """What to know before sending the list out, unless the page says so elsewhere."""
    said = (sheet.SYNTHETIC, sheet.NO_LEAK_RATE)
    if cautions := [each for each in sheet.cautions(plan) if each not in said]:
        text.warning("\n".join(cautions))
