"""A run's screened samples: their toolbar, list and overview."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from leakcore.store.saved import SavedRecord
from leakcore.tables.formats import Layout
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import model_of, results_of
from leakcore.ui.widgets.tables import download_menu
from leakcore.ui.widgets.toolbar import controls_key, passing, search_and_filters, threshold_control
from leakcore.water import statuses
from leakcore.water.model import load_model
from leakcore.water.proximity import CAUTION
from leakcore.water.scoring import cautions, meanings
from leakcore.water.thresholds import Thresholds
from leakcore.workflows.lists import SAMPLE_NAMES, Condition, Filter, NearWells, OneOf, Threshold, about

_HIGH = OneOf("hazard", (statuses.IMMEDIATE, statuses.WARNING), "10 mg/L of methane or more")
_config = st.column_config
COLUMNS = {
    "sample_id": _config.TextColumn("Sample"),
    "likelihood": _config.ProgressColumn(
        "Likelihood", format="%.2f", min_value=0, max_value=1, width=88, color="gray"
    ),
    "CH4": _config.NumberColumn("CH4, mg/L", format="plain", width=76),
    "status": _config.TextColumn("Status"),
    "hazard": _config.TextColumn("Hazard"),
    "site_id": _config.TextColumn("Site"),
    "sample_date": _config.DateColumn("Date", format="YYYY-MM-DD"),
    "nearest_well_km": _config.NumberColumn("Nearest well, km", format="%.1f"),
    "wells_nearby": _config.NumberColumn("Wells nearby"),
    "CH4_censored": _config.CheckboxColumn("Not detected", help="The methane shown is the reporting limit."),
    "note": _config.TextColumn("Note"),
}


def toolbar(run: SavedRecord) -> Filter:
    """Draw the controls into a horizontal container, and return what they say."""
    key, at_least = controls_key(run), partial(Threshold, column="likelihood", inclusive=True)
    presets: dict[str, Condition] = {
        "High methane": _HIGH,
        f"Likelihood ≥ {statuses.POSSIBLY_AT}": at_least(statuses.POSSIBLY_AT),
        f"≥ {statuses.LIKELY_AT}": at_least(statuses.LIKELY_AT),
    }
    threshold = threshold_control(run, "Likelihood", presets, at_least, 0.3)
    active = sum(bool(st.session_state.get(f"{key}.{name}")) for name in ("Status", "Hazard", "rule", "near"))
    return search_and_filters(run, threshold, "Sample or site", SAMPLE_NAMES, _menu, active)


def _menu(run: SavedRecord, key: str) -> list[Condition]:
    conditions: list[Condition] = []
    for name, options in (("Status", statuses.STATUSES), ("Hazard", statuses.HAZARDS)):
        values = st.pills(name, options, selection_mode="multi", key=f"{key}.{name}", persist_state="session")
        if values:
            conditions.append(OneOf(name.lower(), tuple(values)))
    if st.checkbox("Only those that the older screen flags", key=f"{key}.rule", persist_state="session"):
        conditions.append(OneOf("rule_flag", (True,), "flagged by the older screen"))
    if "radius_km" in run.settings and st.checkbox(
        f"Only those with a well within {run.settings['radius_km']:g} km",
        help=CAUTION,
        key=f"{key}.near",
        persist_state="session",
    ):
        conditions.append(NearWells())
    return conditions


def download_list(run: SavedRecord, chosen: Filter) -> None:
    """The samples as shown, with what a reader of the file needs to know about them."""
    samples = results_of(run)
    facts = about(run, model_of(run, load_model).card.summary(), chosen) | meanings(samples, Thresholds())
    stem, layout = f"{PurePath(run.name).stem}_screened", Layout("Water to resample")
    download_menu(samples, stem, key="water.download", keep=passing(run, chosen), about=facts, layout=layout)


def overview(run: SavedRecord) -> None:
    """What was found, and any reason to doubt it."""
    samples, card = results_of(run), model_of(run, load_model).card
    likely = samples["status"] == statuses.LIKELY
    with st.card("What was found", caption=text.plain(f"Model: {card.name}"), key="overview"):
        with st.container(horizontal=True):
            st.metric("Likely anomalous", f"{likely.sum():,}", help="Samples at a likelihood of 0.8 or more.")
            hazard = "Samples with 28 mg/L of methane or more, which is a hazard even if it is natural."
            st.metric("Immediate action", f"{(samples['hazard'] == statuses.IMMEDIATE).sum():,}", help=hazard)
        for caution in cautions(samples, card):
            text.warning(caution)
        text.caption(statuses.LIMITS)
        st.markdown("**Click a sample** on the map or in the list to see its vote.")
        st.page_link(
            "pages/water_model.py", label="Validation and regional rates", icon=":material/fact_check:"
        )
