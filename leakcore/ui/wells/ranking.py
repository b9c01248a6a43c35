"""A run's ranked wells: their list, download and overview."""

import html
from pathlib import PurePath

import streamlit as st

from leakcore.metrics import percent
from leakcore.priority.ranking import MEANING, TOP
from leakcore.store.saved import SavedRecord
from leakcore.tables.formats import Layout
from leakcore.ui.figures.style import TIER_STYLES
from leakcore.ui.widgets import text
from leakcore.ui.widgets.listing import listing
from leakcore.ui.widgets.session import current_run, model_of, results_of, workspace
from leakcore.ui.widgets.tables import download_menu
from leakcore.ui.widgets.toolbar import (
    passing,
)
from leakcore.wells.model import KIND, TierRate, load_model
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.lists import (
    Filter,
    about,
)
from leakcore.workflows.wells import run_warnings, save_demo

_FEW_WELLS = 20
_TERMS = (
    "Each tested well was scored by a model that had not seen it. AUC is the chance that a serious well "
    "ranks above one that is not: 0.5 is a coin toss, and 1 is perfect."
)
_config = st.column_config
COLUMNS = {
    "rank": _config.NumberColumn("Rank", format="localized", width=50),
    "well_id": _config.TextColumn("Well"),
    "balanced_probability": _config.ProgressColumn(
        "Score",
        help="From 0 to 1. It sets rank and tier, but is higher than the real chance. Downloads call it "
        "balanced_probability.",
        format="%.2f",
        min_value=0,
        max_value=1,
        width=88,
        color="gray",
    ),
    "tier": _config.TextColumn("Tier"),
    "calibrated_probability": _config.NumberColumn(
        "Chance",
        help="How often tested wells with this score were serious. Downloads call it calibrated_probability.",
        format="percent",
        step=0.001,
    ),
    "state": _config.TextColumn("State"),
    "label": _config.TextColumn("Test result"),
    "licence": _config.TextColumn("Licence"),
    "licensee": _config.TextColumn("Licensee"),
    "reasons": _config.TextColumn("Main reasons"),
    "note": _config.TextColumn("Note"),
}
PRIORITY_COLUMNS = {
    **{name: COLUMNS[name] for name in ("rank", "well_id")},
    "priority": _config.ProgressColumn(
        "Priority", help=MEANING, format="%.0f", min_value=0, max_value=100, width=88, color="gray"
    ),
    "stays_in_top": _config.NumberColumn(
        f"Stays in top {TOP}", help="How often, when the weights move at random.", format="percent", step=0.01
    ),
    **{name: COLUMNS[name] for name in ("state", "licence", "licensee", "reasons")},
}


def current_wells_run() -> SavedRecord:
    """This tab's run. An empty workspace gets a synthetic one, so that there is always a map."""
    if run := current_run(KIND):
        return run
    with st.spinner("Making a synthetic demo. This happens only once."), workspace().lock():
        return current_run(KIND) or save_demo(workspace())


def download_list(run: SavedRecord, chosen: Filter, *, primary: bool) -> None:
    """The wells as shown, with what a reader of the file needs to know about them."""
    stem = f"{PurePath(run.name).stem}_ranked"
    listed = listing(run)
    facts = about(run, model_of(run, load_model).card.summary(), chosen) | listed.about
    wells, keep, layout = listed.table, passing(run, chosen), Layout("Ranked wells")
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
        st.html(f'<div class="rates"><p>Found serious, of tested {among} (95% interval)</p>{rows}</div>')
        trained = f"Trained on {card.wells:,} tested wells, {card.serious:,} of them serious."
        st.caption(text.plain(f"{card.skill()} {trained}"), help=_TERMS)
        st.markdown(
            "**Click a well** on the map or in the list to see why it ranks there. Its score sets its "
            "tier, and is higher than the real chance: go by the rates above."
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
