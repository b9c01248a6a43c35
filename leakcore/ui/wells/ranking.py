"""A run's ranked wells: their toolbar, list, map and overview."""

import html
from dataclasses import replace
from functools import partial
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from leakcore.campaign.records import open_ledger
from leakcore.campaign.results import Ledger
from leakcore.metrics import percent
from leakcore.store.saved import SavedRecord
from leakcore.tables.formats import Layout
from leakcore.ui.figures.style import TIER_STYLES
from leakcore.ui.map import point_map
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import current_run, model_of, results_of, workspace
from leakcore.ui.widgets.tables import download_menu
from leakcore.ui.widgets.toolbar import controls_key, passing, search_and_filters, threshold_control
from leakcore.wells.calibration import (
    ALL_TIERS,
    LOW,
    NOT_SCORED,
    OUTSIDE_MODEL,
    TEST_FIRST,
    TEST_FIRST_ABOVE,
    TEST_NEXT,
    TEST_NEXT_ABOVE,
    WATCH,
)
from leakcore.wells.model import KIND, TierRate, load_model
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.lists import (
    STATISTICS,
    WELL_NAMES,
    AgeRange,
    Condition,
    Filter,
    OneOf,
    Threshold,
    Untested,
    about,
)
from leakcore.workflows.wells import run_warnings, save_demo

_MEAN = "balanced_probability"
_AGES = {"youngest": "Least age, years", "oldest": "Greatest age, years"}
# A starter model can leave a whole file outside it. Two sizes of ring still show where its high scores lie.
_ABOVE = f"above {TEST_NEXT_ABOVE}"
_HIGH_OUTSIDE, _LOW_OUTSIDE = f"{OUTSIDE_MODEL}, {_ABOVE}", f"{OUTSIDE_MODEL}, up to {TEST_NEXT_ABOVE}"
_RING = TIER_STYLES[OUTSIDE_MODEL]
_FLAGGED = {
    TEST_FIRST: TIER_STYLES[TEST_FIRST],
    TEST_NEXT: TIER_STYLES[TEST_NEXT],
    _HIGH_OUTSIDE: replace(_RING, radius=6),
}
_STYLES = {
    **_FLAGGED,
    **{tier: TIER_STYLES[tier] for tier in (WATCH, LOW)},
    _LOW_OUTSIDE: replace(_RING, radius=3),
    NOT_SCORED: TIER_STYLES[NOT_SCORED],
}
_FEW_WELLS = 20
_TERMS = (
    "Held-out wells were scored by a model that had not seen them. AUC is the chance that a serious well "
    "ranks above one that is not: 0.5 is a coin toss, and 1 is perfect."
)
_config = st.column_config
COLUMNS = {
    "rank": _config.NumberColumn("Rank", format="localized", width=50),
    "well_id": _config.TextColumn("Well"),
    "balanced_probability": _config.ProgressColumn(
        "Balanced",
        help="The balanced probability. It sets rank and tier, but overstates the chance.",
        format="%.2f",
        min_value=0,
        max_value=1,
        width=88,
        color="gray",
    ),
    "tier": _config.TextColumn("Tier"),
    "calibrated_probability": _config.NumberColumn(
        "Calibrated",
        help="How often held-out wells with this score were serious.",
        format="percent",
        step=0.001,
    ),
    "label": _config.TextColumn("Test result"),
    "licence": _config.TextColumn("Licence"),
    "licensee": _config.TextColumn("Licensee"),
    "reasons": _config.TextColumn("Main reasons"),
    "note": _config.TextColumn("Note"),
}


def current_wells_run() -> SavedRecord:
    """This tab's run. An empty workspace gets a synthetic one, so that there is always a map."""
    if run := current_run(KIND):
        return run
    with st.spinner("Making a synthetic demo. This happens only once."), workspace().lock():
        return current_run(KIND) or save_demo(workspace())


def field_results(run: SavedRecord) -> Ledger:
    """What crews have found, at this run's wells and at any others."""
    return open_ledger(workspace(), run.synthetic)


def toolbar(run: SavedRecord) -> Filter:
    """Draw the controls into a horizontal container, and return what they say."""
    key = controls_key(run)
    statistic = st.session_state.get(f"{key}.statistic", _MEAN)
    above = partial(Threshold, column=statistic)
    presets = {f"Above {value}": above(value) for value in (TEST_NEXT_ABOVE, TEST_FIRST_ABOVE)}
    threshold = threshold_control(run, "Balanced probability", presets, above, 0.7)
    active = sum(bool(st.session_state.get(f"{key}.{name}")) for name in ("tiers", "licensees", "untested"))
    active += any(st.session_state.get(f"{key}.{name}") is not None for name in _AGES) + (statistic != _MEAN)
    return search_and_filters(run, threshold, "Well ID, name, licence or licensee", WELL_NAMES, _menu, active)


def _menu(run: SavedRecord, key: str) -> list[Condition]:
    wells, visited = results_of(run), tuple(field_results(run).tested)
    conditions: list[Condition] = []
    st.radio(
        "What the threshold applies to",
        STATISTICS,
        format_func=STATISTICS.__getitem__,
        horizontal=True,
        key=f"{key}.statistic",
        persist_state="session",
        help="A summary of each well's realizations. The lower quartile keeps wells that are very "
        "likely high. The upper quartile adds wells that might be.",
    )
    tiers = st.pills("Tiers", ALL_TIERS, selection_mode="multi", key=f"{key}.tiers", persist_state="session")
    if tiers:
        conditions.append(OneOf("tier", tuple(tiers)))
    if "licensee" in wells:
        names = _licensees(str(run.folder), wells)
        if licensees := st.multiselect("Licensees", names, key=f"{key}.licensees", persist_state="session"):
            conditions.append(OneOf("licensee", tuple(licensees)))
    if "age_months" in wells and (ages := AgeRange(*_ages(key))) != AgeRange():
        conditions.append(ages)
    if (visited or ("label" in wells and wells["label"].notna().any())) and st.checkbox(
        "Only wells with no test result",
        help="Neither in the file nor among the field results.",
        key=f"{key}.untested",
        persist_state="session",
    ):
        conditions.append(Untested(visited))
    return conditions


def _ages(key: str) -> list[int | None]:
    with st.container(horizontal=True):
        return [
            st.number_input(
                label,
                0,
                200,
                None,
                5,
                placeholder="Any",
                help="In whole years. Wells whose age is not recorded are then left out.",
                key=f"{key}.{name}",
                persist_state="session",
            )
            for name, label in _AGES.items()
        ]


@st.cache_resource(max_entries=4, show_spinner=False)
def _licensees(folder: str, _wells: pd.DataFrame) -> list[str]:
    """Largest first."""
    return _wells["licensee"].value_counts().index.tolist()


def wells_map(run: SavedRecord, keep: np.ndarray, picked: Selection, height: int) -> None:
    """Draw the kept wells of a run."""
    point_map(
        _marked(str(run.folder), run),
        key="map",
        by="mark",
        styles=_STYLES,
        keep=keep,
        selection=picked,
        flagged=tuple(_FLAGGED),
        flagged_as=f"wells {_ABOVE}",
        height=height,
    )


@st.cache_resource(max_entries=4, show_spinner=False)
def _marked(folder: str, _run: SavedRecord) -> pd.DataFrame:
    wells = results_of(_run)
    high = (wells["tier"] == OUTSIDE_MODEL) & (wells["balanced_probability"] > TEST_NEXT_ABOVE)
    marks = wells["tier"].cat.add_categories(_HIGH_OUTSIDE).mask(high, _HIGH_OUTSIDE)
    marks = marks.cat.rename_categories({OUTSIDE_MODEL: _LOW_OUTSIDE})
    return wells[["well_id", "latitude", "longitude"]].assign(mark=marks)


def download_list(run: SavedRecord, chosen: Filter, *, primary: bool) -> None:
    """The wells as shown, with what a reader of the file needs to know about them."""
    stem = f"{PurePath(run.name).stem}_ranked"
    facts = about(run, model_of(run, load_model).card.summary(), chosen)
    wells, keep, layout = results_of(run), passing(run, chosen), Layout("Ranked wells")
    download_menu(wells, stem, key="wells.download", keep=keep, about=facts, layout=layout, primary=primary)


def overview(run: SavedRecord) -> None:
    """What each tier has meant on held-out wells, and any reason to doubt this run."""
    card = model_of(run, load_model).card
    with st.card("How far to trust it", caption=text.plain(f"Model: {card.title}"), key="overview"):
        if warnings := run_warnings(run, results_of(run), card):
            text.warning(" ".join(warnings))
        among = "leaking wells" if card.meaning == IF_IT_LEAKS else "wells"
        # Where most wells do not leak, every rate is small: the bars then fill the width all the same.
        full = 1.0 if card.meaning == IF_IT_LEAKS else max(t.rate.high for t in card.tiers if t.rate)
        rows = "".join(_tier_row(tier, full) for tier in card.tiers)
        st.html(f'<div class="rates"><p>Serious, among held-out {among} (95% interval)</p>{rows}</div>')
        trained = f"Trained on {card.wells:,} tested wells, {card.serious:,} of them serious."
        st.caption(text.plain(f"{card.skill()} {trained}"), help=_TERMS)
        st.markdown(
            "**Click a well** on the map or in the list to see why it ranks there. Tiers and thresholds "
            "follow the balanced probability, which overstates the chance."
        )
        with st.container(horizontal=True, gap="xsmall"):
            st.page_link("pages/field_plan.py", label="Plan visits", icon=":material/route:")
            st.page_link("pages/well_model.py", label="Challenge the model", icon=":material/fact_check:")


def _tier_row(tier: TierRate, full: float) -> str:
    name, colour = html.escape(tier.tier.capitalize()), TIER_STYLES[tier.tier].colour
    if (rate := tier.rate) is None:
        return f"<span>{name}</span><div></div><small>no wells</small>"
    bar = f'<i style="width:{rate.value / full:.1%};background:{colour}"></i>'
    interval = f'<u style="left:{rate.low / full:.1%};width:{(rate.high - rate.low) / full:.1%}"></u>'
    figures = f"<b>{percent(rate.value)}</b> <small>({percent(rate.low)} to {percent(rate.high)})</small>"
    if tier.wells < _FEW_WELLS:
        bar, figures = "", f"<small>{tier.serious} of only {tier.wells}</small>"
    return f"<span>{name}</span><div>{bar}{interval}</div><span>{figures}</span>"
