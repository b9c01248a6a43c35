"""The map of a run's wells: by tier, by priority or by state."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from leakcore.priority.ranking import BANDS, bands
from leakcore.store.saved import SavedRecord
from leakcore.ui.figures.style import PRIORITY_STYLES, STATE_STYLES, TIER_STYLES, Style
from leakcore.ui.map import point_map
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets.listing import listing
from leakcore.ui.widgets.toolbar import (
    column_values,
)
from leakcore.wells.calibration import (
    LOW,
    NOT_SCORED,
    OUTSIDE_MODEL,
    TEST_FIRST,
    TEST_NEXT,
    TEST_NEXT_ABOVE,
    WATCH,
)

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
_BY_RANK, _BY_STATE = "Rank", "State"


def wells_map(run: SavedRecord, keep: np.ndarray, picked: Selection, height: int) -> None:
    """Draw the kept wells of a run."""
    listed, key = listing(run), f"colour.{run.id}"
    styles: Mapping[str, Style]
    if st.session_state.get(key) == _BY_STATE:
        by, styles, flagged, words = "state", STATE_STYLES, tuple(STATE_STYLES)[:1], "open serious leaks"
    elif listed.recipe:
        by, styles, flagged, words = "priority", PRIORITY_STYLES, BANDS[:2], "wells in the top tenth"
    else:
        by, styles, flagged, words = "tier", _STYLES, tuple(_FLAGGED), f"wells {_ABOVE}"
    marked = _marked(listed.key, by, listed.table)
    point_map(
        marked,
        key="map",
        by="mark",
        styles=styles,
        keep=keep,
        selection=picked,
        flagged=flagged,
        flagged_as=words,
        height=height,
    )
    if len(column_values(run, "state")) > 1:
        st.radio("Colour by", (_BY_RANK, _BY_STATE), horizontal=True, key=key, persist_state="session")


@st.cache_resource(max_entries=4, show_spinner=False)
def _marked(key: str, by: str, _wells: pd.DataFrame) -> pd.DataFrame:
    marks = bands(_wells) if by == "priority" else _wells[by]
    if by == "tier":
        high = (marks == OUTSIDE_MODEL) & (_wells["balanced_probability"] > TEST_NEXT_ABOVE)
        marks = marks.cat.add_categories(_HIGH_OUTSIDE).mask(high, _HIGH_OUTSIDE)
        marks = marks.cat.rename_categories({OUTSIDE_MODEL: _LOW_OUTSIDE})
    return _wells[["well_id", "latitude", "longitude"]].assign(mark=marks)
