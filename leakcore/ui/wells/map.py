"""The map of a run's wells, coloured by tier, priority, state or any column."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from leakcore.priority.ranking import BANDS, bands
from leakcore.store.saved import SavedRecord
from leakcore.ui.figures.style import COLUMN_COLOURS, GREY, PRIORITY_STYLES, STATE_STYLES, TIER_STYLES, Style
from leakcore.ui.map import point_map
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets.listing import listing
from leakcore.wells.calibration import NOT_SCORED, OUTSIDE_MODEL, TEST_NEXT_ABOVE, tiers_of
from leakcore.workflows.lists import OTHER, classes_of, own_columns

_TIER, _PRIORITY, _STATE = "tier", "priority", "state"
_NAMES = {_TIER: "The model's tier", _PRIORITY: "Priority", _STATE: "State"}


@dataclass(frozen=True, eq=False)
class _Colouring:
    """The wells with a `mark` each. A grid is shaded by the `flagged` marks, which are its `words`."""

    wells: pd.DataFrame
    styles: Mapping[str, Style]
    flagged: tuple[str, ...] = ()
    words: str = ""


def wells_map(run: SavedRecord, keep: np.ndarray, picked: Selection, height: int) -> None:
    """Draw the kept wells of a run."""
    listed = listing(run)
    choices = list(
        dict.fromkeys([*([_PRIORITY] if listed.recipe else []), _TIER, _STATE, *own_columns(listed.table)])
    )
    key = f"colour.{run.id}.{choices[0]}"
    by = st.session_state.get(key, choices[0])
    colouring = _colouring(listed.key, by, listed.table)
    point_map(
        colouring.wells,
        key="map",
        by="mark",
        styles=colouring.styles,
        keep=keep,
        selection=picked,
        flagged=colouring.flagged,
        flagged_as=colouring.words,
        height=height,
        title=f"{run.name}, by {_NAMES.get(by, by).lower()}",
        more_controls=partial(_colour_control, choices, key),
    )


def _colour_control(choices: list[str], key: str) -> None:
    st.selectbox(
        "Colour by",
        choices,
        format_func=lambda name: _NAMES.get(name, name),
        key=key,
        persist_state="session",
    )


@st.cache_resource(max_entries=4, show_spinner=False)
def _colouring(key: str, by: str, _wells: pd.DataFrame) -> _Colouring:
    mark = _wells[["well_id", "latitude", "longitude", "synthetic"]].assign
    if by == _PRIORITY:
        return _Colouring(mark(mark=bands(_wells)), PRIORITY_STYLES, BANDS[:2], "wells in the top tenth")
    if by == _STATE:
        return _Colouring(mark(mark=_wells[by]), STATE_STYLES, tuple(STATE_STYLES)[:1], "open serious leaks")
    if by == _TIER:
        marks, styles = _tiers(_wells)
        return _Colouring(mark(mark=marks), styles, tuple(styles)[:4], f"wells above {TEST_NEXT_ABOVE}")
    classes = classes_of(_wells, by, len(COLUMN_COLOURS))
    colours = dict(zip(classes.categories, COLUMN_COLOURS, strict=False))
    styles = {
        name: Style(GREY, 2.4) if name == OTHER else Style(colours[name], 3.4) for name in classes.categories
    }
    return _Colouring(mark(mark=classes), styles)


def _tiers(wells: pd.DataFrame) -> tuple[pd.Categorical, dict[str, Style]]:
    """A well outside the model keeps the colour of the tier that its score falls in, and is hollow."""
    styles: dict[str, Style] = {}
    tiers = tiers_of(wells["balanced_probability"].to_numpy(float))
    for tier, style in TIER_STYLES.items():
        if tier not in (OUTSIDE_MODEL, NOT_SCORED):
            styles |= {tier: style, f"{tier}, {OUTSIDE_MODEL}": replace(style, hollow=True)}
    styles[NOT_SCORED] = replace(TIER_STYLES[NOT_SCORED], radius=1.6)
    codes = pd.Index(list(styles)).get_indexer(tiers.categories)[tiers.codes] + (
        wells["tier"] == OUTSIDE_MODEL
    )
    return pd.Categorical.from_codes(codes, list(styles)), styles
