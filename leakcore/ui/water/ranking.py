"""A list of sites or samples: its toolbar, its columns, its map and its overview."""

from functools import partial
from pathlib import PurePath

import numpy as np
import streamlit as st

from leakcore.store.saved import SavedRecord
from leakcore.tables.formats import Layout
from leakcore.ui.figures.map_layers import points_layer
from leakcore.ui.figures.scored_map import MOST_POINTS
from leakcore.ui.figures.site import DANGER_STYLE, FINDING_STYLES
from leakcore.ui.map import point_map
from leakcore.ui.map.selection import Selection
from leakcore.ui.water.lists import WaterList
from leakcore.ui.widgets import text
from leakcore.ui.widgets.tables import download_menu
from leakcore.ui.widgets.toolbar import (
    choose_preset,
    controls_key,
    passing,
    search_and_filters,
    threshold_control,
)
from leakcore.water import findings, statuses
from leakcore.water.origin import ORIGINS
from leakcore.water.proximity import CAUTION
from leakcore.water.scoring import cautions, meanings
from leakcore.workflows.lists import SAMPLE_NAMES, Condition, Filter, NearWells, OneOf, Threshold, about

_SUSPECT = (findings.LIKELY, findings.POSSIBLY)
_DANGEROUS = OneOf("hazard", (statuses.IMMEDIATE,), "28 mg/L of methane or more")
_PRESETS: dict[str, Condition] = {
    "Likely": OneOf("finding", (findings.LIKELY,)),
    "Likely or possibly": OneOf("finding", _SUSPECT),
    "Dangerous": _DANGEROUS,
}
_CHOICES = {
    "finding": ("Finding", findings.FINDINGS),
    "hazard": ("Hazard", statuses.HAZARDS),
    "gas_origin": ("Gas origin", ORIGINS),
    "status": ("Chemistry vote", statuses.STATUSES),
}
_TICKS = {
    "methane_rise": ("Only those whose methane rose", "methane rose"),
    "rule_flag": ("Only those that the simple rule of 2019 flags", "flagged by the older screen"),
}
_config = st.column_config


def columns(listed: WaterList) -> dict[str, object]:
    """The columns to show, by their names in `listed.shown`."""
    return {
        "name": _config.TextColumn(listed.noun.capitalize(), width=120),
        "finding": _config.TextColumn("Finding", width=135),
        "methane": _config.TextColumn("Methane, mg/L", alignment="right", width=105),
        "hazard": _config.TextColumn("Hazard"),
        "sample_date": _config.DateColumn("Sampled", format="YYYY-MM-DD"),
        "methane_rise": _config.CheckboxColumn("Methane rose"),
        "gas_origin": _config.TextColumn("Gas origin"),
        "likelihood": _config.NumberColumn(
            "Chemistry vote",
            format="%.2f",
            help="From 0 to 1: how unusual methane is in water of this chemistry.",
        ),
        "site_id" if listed.noun == "sample" else "samples": "Site" if listed.noun == "sample" else "Samples",
        "nearest": _config.TextColumn("Nearest well", alignment="right"),
        "wells_nearby": _config.NumberColumn("Wells nearby"),
        "measure_next": _config.TextColumn("Measure next"),
        "note": _config.TextColumn("Note"),
    }


def toolbar(listed: WaterList) -> Filter:
    """Draw the controls into a horizontal container, and return what they say."""
    if (linked := st.query_params.pop("show", None)) is not None:
        choose_preset(listed, linked)
    among = _among(controls_key(listed))
    at_least = partial(Threshold, column="likelihood", inclusive=True)
    threshold = threshold_control(listed, "Show", _PRESETS, at_least, statuses.POSSIBLY_AT, among)
    if threshold and isinstance(threshold[0], Threshold):
        st.caption("or more of the chemistry vote", width="content")
    return search_and_filters(listed, threshold, "Sample or site", SAMPLE_NAMES, _menu, len(among))


def _among(key: str) -> list[Condition]:
    """What the menu says. The counts on the buttons need this before the menu is drawn."""
    said = {name: st.session_state.get(f"{key}.{name}") for name in (*_CHOICES, *_TICKS, "near")}
    conditions: list[Condition] = [OneOf(name, tuple(values)) for name in _CHOICES if (values := said[name])]
    conditions += [OneOf(name, (True,), words) for name, (_, words) in _TICKS.items() if said[name]]
    return [*conditions, NearWells()] if said["near"] else conditions


def _menu(run: SavedRecord, key: str) -> list[Condition]:
    for column, (label, options) in _CHOICES.items():
        st.pills(label, options, selection_mode="multi", key=f"{key}.{column}", persist_state="session")
    for column, (label, _) in _TICKS.items():
        st.checkbox(label, key=f"{key}.{column}", persist_state="session")
    if "radius_km" in run.settings:
        label = f"Only those with a well within {run.settings['radius_km']:g} km"
        st.checkbox(label, help=CAUTION, key=f"{key}.near", persist_state="session")
    else:
        st.session_state.pop(f"{key}.near", None)
    return _among(key)


def download_list(listed: WaterList, chosen: Filter) -> None:
    """The rows as shown, with what a reader of the file needs to know about them."""
    facts = about(listed, listed.model.card.summary(), chosen) | meanings(listed.table, listed.thresholds)
    stem = "water_sites" if listed.noun == "site" else f"{PurePath(listed.name).stem}_screened"
    keep, layout = passing(listed, chosen), Layout("Water to follow up")
    download_menu(listed.table, stem, key="water.download", keep=keep, about=facts, layout=layout)


def water_map(listed: WaterList, keep: np.ndarray, picked: Selection, height: int) -> None:
    """Dots by finding. A ring marks a dangerous concentration, whatever its finding."""
    dangerous = listed.shown[keep & passing(listed, Filter(_DANGEROUS))]
    point_map(
        listed.shown,
        key="map",
        by="finding",
        styles=FINDING_STYLES,
        name="name",
        noun=listed.noun,
        keep=keep,
        selection=picked,
        flagged=_SUSPECT,
        flagged_as="likely or possibly new gas",
        layers=[points_layer("dangerous", dangerous.head(MOST_POINTS), DANGER_STYLE)],
        legend={f"dangerous, 28 mg/L or more: {len(dangerous):,}": DANGER_STYLE} if len(dangerous) else {},
        height=height,
        title=f"Water {listed.noun}s by finding",
    )


def overview(listed: WaterList) -> None:
    """What was found, and any reason to doubt it."""
    table, card = listed.table, listed.model.card
    counts = table["finding"].value_counts()
    with st.card("What was found", caption=text.plain(f"Model: {card.name}"), key="overview"):
        with st.container(horizontal=True):
            st.metric("Likely new gas", f"{counts[findings.LIKELY]:,}", help="Two lines of evidence or more.")
            st.metric("Possibly", f"{counts[findings.POSSIBLY]:,}", help="One line of evidence.")
            st.metric("Dangerous", f"{passing(listed, Filter(_DANGEROUS)).sum():,}", help=statuses.DANGER)
        for caution in cautions(table, card):
            text.warning(caution)
        text.caption(findings.LIMITS)
        st.markdown(f"**Click a {listed.noun}** on the map or in the list to see its evidence.")
        st.page_link("pages/water_model.py", label="How far to trust it", icon=":material/fact_check:")
