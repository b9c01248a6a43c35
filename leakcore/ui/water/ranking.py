"""A run's screened samples: their toolbar, list and overview."""

from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from leakcore.store.saved import SavedRecord
from leakcore.tables.formats import Layout
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import model_of, results_of
from leakcore.ui.widgets.tables import download_menu
from leakcore.ui.widgets.toolbar import controls_key, filters_menu, search_box, threshold_box
from leakcore.water import statuses
from leakcore.water.model import load_model
from leakcore.water.proximity import CAUTION, near_wells
from leakcore.water.scoring import cautions, meanings
from leakcore.workflows.lists import search_mask

_HIGH = (statuses.IMMEDIATE, statuses.WARNING)


@dataclass(frozen=True)
class SampleFilter:
    """Every condition that is set must hold."""

    at_least: float | None = None
    statuses: tuple[str, ...] = ()
    hazards: tuple[str, ...] = ()
    rule_flag: bool = False
    near_wells: bool = False
    search: str = ""
    high: bool = False

    def mask(self, samples: pd.DataFrame) -> np.ndarray:
        """Which of the scored `samples` pass."""
        keep = search_mask(samples, self.search, ("sample_id", "site_id", "nearest_well"))
        if self.at_least is not None:
            keep &= samples["likelihood"].to_numpy() >= self.at_least
        for column, allowed in (
            ("status", self.statuses),
            ("hazard", self.hazards),
            ("hazard", _HIGH * self.high),
        ):
            if allowed:
                keep &= samples[column].isin(allowed).to_numpy()
        if self.rule_flag:
            keep &= samples["rule_flag"].to_numpy(bool, na_value=False)
        if self.near_wells:
            keep &= near_wells(samples).to_numpy()
        return keep

    def conditions(self) -> list[str]:
        """Each condition in words."""
        said = {
            f"likelihood of {self.at_least} or more": self.at_least is not None,
            f"status {' or '.join(self.statuses)}": self.statuses,
            f"hazard {' or '.join(self.hazards)}": self.hazards,
            "10 mg/L of methane or more": self.high,
            "flagged by the older screen": self.rule_flag,
            "a well nearby": self.near_wells,
            f'matching "{self.search}"': self.search,
        }
        return [words for words, applies in said.items() if applies]


def toolbar(run: SavedRecord, samples: pd.DataFrame) -> SampleFilter:
    """Draw the controls into a horizontal container, and return what they say."""
    key = controls_key(run)
    presets = {
        "All": SampleFilter(),
        "High methane": SampleFilter(high=True),
        f"Likelihood ≥ {statuses.POSSIBLY_AT}": SampleFilter(statuses.POSSIBLY_AT),
        f"≥ {statuses.LIKELY_AT}": SampleFilter(statuses.LIKELY_AT),
    }
    words = {name: f"{name} ({preset.mask(samples).sum():,})" for name, preset in presets.items()}
    choice = st.segmented_control(
        "Likelihood",
        [*presets, "Other"],
        default="All",
        required=True,
        format_func=lambda name: words.get(name, name),
        label_visibility="collapsed",
        key=f"{key}.threshold",
        persist_state="session",
    )
    preset = presets.get(choice or "All") or SampleFilter(threshold_box(run, 0.3))
    search = search_box(run, "Sample or site")
    active = sum(bool(st.session_state.get(f"{key}.{name}")) for name in ("Status", "Hazard", "rule", "near"))
    with filters_menu(run, active):
        status, hazard = (
            st.pills(name, options, selection_mode="multi", key=f"{key}.{name}", persist_state="session")
            for name, options in (("Status", statuses.STATUSES), ("Hazard", statuses.HAZARDS))
        )
        rule = st.checkbox(
            "Only those that the older screen flags", key=f"{key}.rule", persist_state="session"
        )
        near = "radius_km" in run.settings and st.checkbox(
            f"Only those with a well within {run.settings['radius_km']:g} km",
            help=CAUTION,
            key=f"{key}.near",
            persist_state="session",
        )
    return SampleFilter(preset.at_least, tuple(status), tuple(hazard), rule, near, search, preset.high)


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


def download_list(run: SavedRecord, keep: np.ndarray, conditions: list[str]) -> None:
    """The samples as shown, with what a reader of the file needs to know about them."""
    samples = results_of(run)
    about = run.about() | {"Shown": "; ".join(conditions) or "all samples"} | meanings(samples)
    stem, layout = f"{PurePath(run.name).stem}_screened", Layout("Water to resample")
    download_menu(samples, stem, key="water.download", keep=keep, about=about, layout=layout)


def overview(run: SavedRecord) -> None:
    """What was found, and any reason to doubt it."""
    samples, card = results_of(run), model_of(run, load_model).card
    likely = samples["status"] == statuses.LIKELY
    with st.card("What was found", caption=text.plain(f"Model: {card.name}"), key="overview"):
        with st.container(horizontal=True):
            st.metric("Likely anomalous", f"{likely.sum():,}", help="Samples at a likelihood of 0.8 or more.")
            st.metric(
                "Immediate action",
                f"{(samples['hazard'] == statuses.IMMEDIATE).sum():,}",
                help="Samples with 28 mg/L of methane or more, which is a hazard even if it is natural.",
            )
        for caution in cautions(samples, card):
            text.warning(caution)
        text.caption(statuses.LIMITS)
        st.markdown("**Click a sample** on the map or in the list to see its vote.")
        st.page_link(
            "pages/water_model.py", label="Validation and regional rates", icon=":material/fact_check:"
        )
