"""A run's ranked wells: their toolbar, list, map and overview."""

import html
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from leakcore.campaign.records import open_ledger
from leakcore.campaign.results import Ledger
from leakcore.demo.wells import synthetic_wells
from leakcore.metrics import percent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.formats import Layout
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.ui.figures.style import TIER_STYLES
from leakcore.ui.map import point_map
from leakcore.ui.map.selection import Selection, selection
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import current_run, model_of, results_of, workspace
from leakcore.ui.widgets.tables import download_menu
from leakcore.ui.widgets.toolbar import controls_key, filters_menu, search_box, threshold_box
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
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.model import KIND, Card, TierRate, load_model
from leakcore.wells.runs import score_and_save, train_and_save
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.lists import STATISTICS, WellFilter

DEMO_FILE = "Synthetic demo wells.csv"
_DEMO_TESTED, _DEMO_UNTESTED = 3_000, 1_500
# One linear member at the paper's ratio trains in a moment.
_DEMO_SETTINGS = TrainSettings(members=("logistic",), ratio=1.27)


def current_wells_run() -> SavedRecord:
    """This tab's run. An empty workspace gets a synthetic one, so that there is always a map."""
    if run := current_run(KIND):
        return run
    with st.spinner("Making a synthetic demo. This happens only once."), workspace().lock():
        return current_run(KIND) or save_demo(workspace())


def save_demo(into: Workspace) -> SavedRecord:
    """Train on synthetic tested wells, and score synthetic untested ones."""

    def inputs(name: str, wells: int, tested: bool) -> Inputs:
        return Inputs(Upload(name, table_bytes(synthetic_wells(wells, tested=tested).table, ".csv")))

    history = inputs("Synthetic demo history.csv", _DEMO_TESTED, True)
    model = load_model(train_and_save(into, history, _DEMO_SETTINGS, name="Demo").model_path)
    return score_and_save(into, inputs(DEMO_FILE, _DEMO_UNTESTED, False), model)


def field_results(run: SavedRecord) -> Ledger:
    """What crews have found, at this run's wells and at any others."""
    return open_ledger(workspace(), run.synthetic)


def wells_selection(run: SavedRecord) -> Selection:
    return selection(KIND, run.id)


def use_filter(run: SavedRecord, chosen: WellFilter) -> None:
    st.session_state[f"filter.{run.id}"] = chosen


def _filter(run: SavedRecord) -> WellFilter:
    return st.session_state.get(f"filter.{run.id}", WellFilter())


def passing(run: SavedRecord, chosen: WellFilter) -> np.ndarray:
    """Which of a run's wells pass a filter. Tabs share the answer, so it must not be changed in place."""
    return _passing(str(run.folder), repr(chosen), run, chosen)


@st.cache_resource(max_entries=32, show_spinner=False)
def _passing(folder: str, conditions: str, _run: SavedRecord, _chosen: WellFilter) -> np.ndarray:
    return _chosen.mask(results_of(_run))


def shown_mask(run: SavedRecord) -> np.ndarray:
    """Which wells pass the Wells page's threshold, filters and area."""
    return _mask(run, _filter(run))


def describe_shown(run: SavedRecord) -> str:
    """Those conditions in words."""
    return _describe(run, _filter(run)) or "all wells"


def scope_mask(run: SavedRecord) -> np.ndarray:
    """`shown_mask` without the conditions on the score, so that a random sample of these wells is fair."""
    return _mask(run, _scope(run))


def describe_scope(run: SavedRecord) -> str:
    """Those conditions in words; empty if there are none."""
    return _describe(run, _scope(run))


def _scope(run: SavedRecord) -> WellFilter:
    return replace(_filter(run), above=None, tiers=())


def _mask(run: SavedRecord, chosen: WellFilter) -> np.ndarray:
    return passing(run, chosen) & wells_selection(run).within(results_of(run))


def _describe(run: SavedRecord, chosen: WellFilter) -> str:
    conditions = chosen.conditions()
    if area := wells_selection(run).area:
        conditions.append(str(area))
    return "; ".join(conditions)


_ALL, _OTHER = "all", "other"
_PRESETS = (TEST_NEXT_ABOVE, TEST_FIRST_ABOVE)
_AGES = {"youngest": "Least age, years", "oldest": "Greatest age, years"}


def toolbar(run: SavedRecord, wells: pd.DataFrame) -> WellFilter:
    """Draw the controls into a horizontal container, and return what they say."""
    key = controls_key(run)
    statistic = st.session_state.get(f"{key}.statistic", WellFilter.statistic)
    above = _threshold(run, statistic, key)
    search = search_box(run, "Well ID, name, licence or licensee")
    active = sum(bool(st.session_state.get(f"{key}.{name}")) for name in ("tiers", "licensees", "untested"))
    active += any(st.session_state.get(f"{key}.{name}") is not None for name in _AGES)
    with filters_menu(run, active + (statistic != WellFilter.statistic)):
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
        tiers = st.pills(
            "Tiers", ALL_TIERS, selection_mode="multi", key=f"{key}.tiers", persist_state="session"
        )
        licensees = "licensee" in wells and st.multiselect(
            "Licensees", _licensees(str(run.folder), wells), key=f"{key}.licensees", persist_state="session"
        )
        youngest, oldest = _ages(key) if "age_months" in wells else (None, None)
        visited = tuple(field_results(run).tested)
        untested = (bool(visited) or ("label" in wells and wells["label"].notna().any())) and st.checkbox(
            "Only wells with no test result",
            help="Neither in the file nor among the field results.",
            key=f"{key}.untested",
            persist_state="session",
        )
    chosen = WellFilter(
        above, statistic, search, tuple(tiers), tuple(licensees or ()), youngest=youngest, oldest=oldest
    )
    return replace(chosen, untested=True, visited=visited) if untested else chosen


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


def _threshold(run: SavedRecord, statistic: str, key: str) -> float | None:
    words: dict[str | float, str] = {_ALL: f"All ({run.rows:,})"}
    for preset in _PRESETS:
        words[preset] = f"Above {preset} ({passing(run, WellFilter(preset, statistic)).sum():,})"
    words[_OTHER] = "Other"
    # Streamlit knows a choice by its label, and these change with the statistic: each has its own control.
    chosen, control = f"{key}.choice", f"{key}.threshold.{statistic}"
    choice = st.session_state[control] = st.session_state.get(chosen, _ALL)
    st.segmented_control(
        "Balanced probability",
        words,
        required=True,
        format_func=words.__getitem__,
        label_visibility="collapsed",
        key=control,
        on_change=lambda: st.session_state.update({chosen: st.session_state[control]}),
    )
    if choice != _OTHER:
        return None if choice == _ALL else choice
    return threshold_box(run, 0.7)


@st.cache_resource(max_entries=4, show_spinner=False)
def _licensees(folder: str, _wells: pd.DataFrame) -> list[str]:
    """Largest first."""
    return _wells["licensee"].value_counts().index.tolist()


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


_FEW_WELLS = 20
_MANY_OUTSIDE = 0.05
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


def download_list(run: SavedRecord, keep: np.ndarray, *, primary: bool) -> None:
    """The wells as shown, with what a reader of the file needs to know about them."""
    about = run.about() | {"Shown": describe_shown(run), "About the model": "\n".join(run.summary)}
    stem = f"{PurePath(run.name).stem}_ranked"
    download_menu(
        results_of(run),
        stem,
        key="wells.download",
        keep=keep,
        about=about,
        layout=Layout("Ranked wells"),
        primary=primary,
    )


def overview(run: SavedRecord) -> None:
    """What each tier has meant on held-out wells, and any reason to doubt this run."""
    card = model_of(run, load_model).card
    with st.card("How far to trust it", caption=text.plain(f"Model: {card.title}"), key="overview"):
        if doubts := _doubts(run, card, results_of(run)):
            text.warning(" ".join(doubts))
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


def _doubts(run: SavedRecord, card: Card, wells: pd.DataFrame) -> list[str]:
    doubts = [] if run.name == DEMO_FILE else card.cautions()
    if card.input_sha256 == run.input_sha256:
        doubts.append("The tested wells here trained the model, so their own scores flatter it.")
        doubts += card.unused
    if (outside := (wells["tier"] == OUTSIDE_MODEL).sum()) > _MANY_OUTSIDE * len(wells):
        doubts.append(f"Outside the model, so ranked but not vouched for: {text.counted(outside, 'wells')}.")
    return doubts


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
