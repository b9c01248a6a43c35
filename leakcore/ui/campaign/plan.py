"""A field plan on the page: its map, yield, progress, list and download."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from leakcore.campaign import sheet
from leakcore.campaign.expected_finds import FINDS
from leakcore.campaign.outcomes import TO_DO, PlanProgress
from leakcore.campaign.plan import Plan
from leakcore.campaign.plan_records import Proposal, SavedPlan
from leakcore.store.saved import SavedRecord
from leakcore.tables.writing import FORMATS
from leakcore.ui.campaign.days import crew_downloads
from leakcore.ui.figures.campaign import plan_layers, visit_marks, yield_curve
from leakcore.ui.map import point_map
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import chart
from leakcore.ui.widgets.session import model_of
from leakcore.ui.widgets.tables import download_menu, ranked_table
from leakcore.wells.model import load_model
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.plans import PlanExport

_EXCEL_FIRST = sorted(FORMATS, key=lambda extension: extension != ".xlsx")
_WORDS = {
    "chosen_because": "Chosen because",
    "label": "Earlier result",
    "near_water": "Near anomalous water",
    "licence": "Licence",
    "licensee": "Licensee",
    "reasons": "Main reasons",
    "location_source": "Location",
    "note": "Note",
}


def plan_download(shown: Proposal | SavedPlan, run: SavedRecord | None) -> None:
    """The crews' list in every format."""
    export = PlanExport.of(shown, run)
    stem = f"{'synthetic_' if shown.plan.synthetic else ''}field_plan"
    if isinstance(shown, SavedPlan):
        stem += "_" + "".join(letter if letter.isalnum() else "_" for letter in shown.name)
    if export.crews:
        crew_downloads(export, stem)
    download_menu(
        export.table,
        stem,
        key="plan.download",
        about=export.about,
        layout=sheet.layout_of(shown.plan),
        extensions=[each for each in _EXCEL_FIRST if not (export.crews and each == ".html")],
    )


def show_map(plan: Plan, progress: PlanProgress | None, picked: Selection, height: int) -> None:
    """The visits in their trips, with any anomalous water."""
    layers, legend = plan_layers(plan, st.context.theme.type == "dark")
    marks, styles = visit_marks(plan, progress)
    point_map(
        plan.wells.assign(mark=marks),
        key="plan_map",
        by="mark",
        styles=styles,
        selection=picked,
        layers=layers,
        legend=legend,
        height=height,
    )


def show_yield(plan: Plan, run: SavedRecord | None, height: int) -> None:
    """The expected finds beside the other ways to choose, and what more or fewer visits would find."""
    outlook = plan.outlook
    title = f"Expected {outlook.unit}" if outlook.unit == FINDS else outlook.unit.capitalize()
    if plan.by_priority and not outlook.finds:
        with st.card("Chosen by priority", key="plan_yield"):
            st.markdown(
                "A priority is your policy on which wells come first. It does not say how many leak, so no "
                "finds are expected of it. The results of these visits are what a model of these wells needs."
            )
            st.page_link("pages/wells.py", label="Change the priority", icon=":material/tune:")
        return
    with st.card(title, key="plan_yield"):
        if not outlook.finds:
            st.markdown(
                "There is no estimate, because every planned well is outside the model. The list still "
                "follows the ranking, and its results are what a model of these wells needs."
            )
            st.page_link("pages/upload.py", label="Train on wells like these", icon=":material/upload:")
            return
        for column, (choice, finds) in zip(
            st.columns(max(len(outlook.finds), 3)), outlook.finds.items(), strict=False
        ):
            with column, st.container(gap=None):
                st.metric(choice, f"{finds.expected:,.1f}")
                st.caption(f"90%: {finds.low:,.0f} to {finds.high:,.0f}")
        basis = "A plan made with a leak rate turns these into finds." if outlook.unit != FINDS else ""
        if plan.meaning == IF_IT_LEAKS and plan.settings.leak_rate:
            basis = f"Leak rate {plan.settings.leak_rate}."
        if plan.days is not None:
            basis += " The other three go down their lists, each well fitted where it costs least."
        skill = model_of(run, load_model).card.skill() if run else ""
        band = f"The band is this plan's 90% interval. {basis} These are the model's own estimates."
        chart(yield_curve(plan), f"{band} {skill}", key="plan_curve", height=height - 185)


def show_progress(progress: PlanProgress) -> None:
    """How far the crews have got, and what they found against what was expected."""
    counts = {"Tested": progress.tested, "Not reached": progress.unreached, "To do": progress.to_do}
    with st.card("Progress", key="plan_progress"):
        for column, (label, count) in zip(st.columns(3), counts.items(), strict=True):
            column.metric(label, f"{count:,}")
        found, judged, expecting = st.columns(3)
        found.metric("Serious leaks found", f"{progress.serious:,}")
        if expected := progress.expected:
            judged.metric("With a prediction", f"{progress.found:,}")
            expecting.metric("Expected of those wells", f"{expected.expected:,.1f}")
        text.caption("\n".join(progress.summary()))
        st.page_link("pages/field_results.py", label="Record results", icon=":material/assignment_turned_in:")


def show_picked(plan: Plan, progress: PlanProgress | None, picked: Selection) -> DeltaGenerator:
    """Why the picked well is on the list. Returns its card, for what can be done with it."""
    well = plan.wells.loc[picked.row]
    card = st.card(text.plain(well["well_id"]), key="plan_picked")
    card.header_extras.button("Close", icon=":material/close:", type="tertiary", on_click=picked.clear)
    rank = "not ranked" if pd.isna(well["rank"]) else f"rank {well['rank']}"
    facts = {
        "Visit": f"{well['visit']}, {rank}",
        "Priority" if plan.by_priority else "Tier": well["priority" if plan.by_priority else "tier"],
        "Progress": progress and progress.visits["result"].fillna(TO_DO)[picked.row],
        "Day": None if plan.days is None else f"{well['day']}, stop {well['stop']}, {well['crew']}",
        "Trip": None
        if plan.days is not None or pd.isna(well["trip"])
        else f"{well['trip']}, stop {well['stop']}",
        **{label: well[name] for name, label in _WORDS.items()},
    }
    if pd.notna(well.get("earlier_date")):
        facts["Earlier result"] += f", {well['earlier_date']:%Y-%m-%d}"
    with card:
        text.lines(f"{label}: {value}" for label, value in facts.items() if pd.notna(value) and value != "")
    return card


def show_list(plan: Plan, progress: PlanProgress | None, picked: Selection) -> None:
    """The visits, the most urgent first."""
    chance = "Serious, if it leaks" if plan.meaning == IF_IT_LEAKS else "Chance of a serious leak"
    columns = {
        "visit": "Visit",
        "well_id": "Well",
        **({"progress": "Progress"} if progress else {}),
        **({"trip": "Trip"} if plan.days is None else {"crew": "Crew", "day": "Day"}),
        "stop": "Stop",
        **({"priority": "Priority"} if plan.by_priority else {"tier": "Tier"}),
        "rank": "Rank",
        "calibrated_probability": st.column_config.NumberColumn(chance, format="percent", step=0.001),
        **_WORDS,
    }
    filled = {name: column for name, column in columns.items() if name not in sheet.unused_columns(plan)}
    wells = plan.wells.assign(progress=progress.visits["result"].fillna(TO_DO)) if progress else plan.wells
    ranked_table(wells, filled, key="plan_list", selection=picked)


def show_cautions(plan: Plan) -> None:
    """What to know before sending the list out, unless the page says so elsewhere."""
    said = (sheet.SYNTHETIC, sheet.NO_LEAK_RATE)
    if cautions := [each for each in sheet.cautions(plan) if each not in said]:
        text.warning("\n".join(cautions))
