"""The map of wells or samples. A click picks a dot, or drills into a cell of the grid."""

from collections.abc import Mapping, Sequence
from functools import partial
from types import MappingProxyType

import numpy as np
import pandas as pd
import pydeck as pdk
import streamlit as st

from leakcore.geo.grid import Area, drill
from leakcore.tables.reading import counted
from leakcore.ui.figures.map_layers import (
    MOST_POINTS,
    POINTS_OVER_GRID,
    deck,
    degrees_per_pixel,
    dots,
    ground,
    legend_html,
    paths_layer,
    points_layer,
    shading,
    towns,
)
from leakcore.ui.figures.style import GREY, Style
from leakcore.ui.map import viewport
from leakcore.ui.map.selection import Selection, coordinates
from leakcore.ui.widgets import text

_PICKED = Style("#1a9bf0", 11, hollow=True)
_NARROWEST_PX = 460
_DOTS, _CELLS = "dots", "cells"
_NO_MORE: Mapping[str, Style] = MappingProxyType({})


def point_map(
    rows: pd.DataFrame,
    *,
    key: str,
    by: str,
    styles: Mapping[str, Style],
    name: str = "well_id",
    noun: str = "well",
    keep: np.ndarray | None = None,
    selection: Selection | None = None,
    flagged: Sequence[str] = (),
    flagged_as: str = "",
    layers: Sequence[pdk.Layer] = (),
    legend: Mapping[str, Style] = _NO_MORE,
    height: int = 520,
) -> None:
    """Draw the kept `rows`, most urgent first, in the style of their category in column `by`.

    The view frames all rows, so it holds still while filters change. A grid is shaded by its rows in the
    `flagged` categories. `layers` go under the dots, but their words on top, and `legend` names them.
    """
    latitude, longitude = coordinates(rows)
    drilled = selection.area if selection else None
    area = drilled or Area.around(latitude, longitude)
    if area is None:
        text.info(f"These {noun}s have no locations, so there is no map. The list is complete.")
        return
    keep = np.ones(len(rows), bool) if keep is None else keep
    drawn = np.flatnonzero(keep & area.holds(latitude, longitude))
    latitude, longitude = latitude[drawn], longitude[drawn]
    scale = degrees_per_pixel(area, viewport.fitted_width(_NARROWEST_PX), height)
    # Streamlit dims every other dot while it holds a selection. New layer names make it let go after a click.
    turn = selection.clicks if selection else 0

    shaded = None
    if len(drawn) > MOST_POINTS:
        urgent, urgency = rows[by].isin(flagged).to_numpy()[drawn], flagged_as or " or ".join(flagged)
        nouns, cells = f"{noun}s", f"{_CELLS} {turn}"
        shaded = shading(latitude, longitude, urgent, area, scale, noun=nouns, urgency=urgency, name=cells)
    dotted = rows[[name, by, "latitude", "longitude"]].iloc[drawn[:POINTS_OVER_GRID] if shaded else drawn]
    picked = [selection.row] if selection and selection.row in rows.index else []

    with st.container(key=key, gap="xsmall"):
        counts = {str(label): count for label, count in rows[by][keep].value_counts().items() if count}
        present = {label: style for label, style in styles.items() if label in counts}
        st.html(legend_html({**present, **legend}, counts))
        dark = st.context.theme.type == "dark"
        tiles = ("dark" if dark else "road") if st.session_state.get(f"{key}.streets") else None
        marks = dots(dotted, by, styles, name, f"{_DOTS} {turn} ")
        stack = [
            *(() if tiles else ground(area, scale)),
            *([shaded.layer] if shaded else []),
            *([paths_layer("area", [drilled.outline], [GREY])] if drilled else []),
            *(layer for layer in layers if layer.type != "TextLayer"),
            *marks[:-1],
            *(() if tiles else towns(area, scale, dark)),
            *marks[-1:],
            *(layer for layer in layers if layer.type == "TextLayer"),
            points_layer("picked", rows[["latitude", "longitude"]].loc[picked], _PICKED),
        ]
        # Another area is another chart, or a view that the user had dragged would only partly follow.
        chart = f"{key}.{hash((area, scale))}"
        frame = st.container(key=f"map-frame-{key}", gap=None)
        frame.pydeck_chart(
            deck(stack, area, scale, tiles),
            height=height,
            key=chart,
            on_select=partial(_clicked, chart, selection, latitude, longitude) if selection else "ignore",
            alt=f"Map of {counted(len(drawn), noun)}",
        )
        if selection and drilled:
            frame.button(
                "Zoom out", icon=":material/zoom_out:", on_click=selection.leave, key=f"map-out-{key}"
            )
        if shaded:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(shaded.legend, width="content")
                st.caption("Click a cell to drill in." if selection else "")
        _footer(key, noun, drilled, unplaced=int(keep.sum()) - len(drawn), gridded=shaded is not None)


def _clicked(chart: str, selection: Selection, latitude: np.ndarray, longitude: np.ndarray) -> None:
    for layer, (mark, *_) in st.session_state[chart]["selection"]["objects"].items():
        if layer.startswith(_DOTS):
            selection.row = mark["i"]
        elif layer.startswith(_CELLS):
            selection.enter(drill(Area(*mark["b"]), latitude, longitude, MOST_POINTS))
        selection.clicks += 1


def _footer(key: str, noun: str, drilled: Area | None, *, unplaced: int, gridded: bool) -> None:
    notes = [f"{str(drilled).capitalize()}."] if drilled else []
    if gridded:
        notes.append(f"The grid counts all {noun}s; the first {POINTS_OVER_GRID} are also dots.")
    if unplaced:
        notes.append(f"Listed, but not on this map: {unplaced:,}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        text.caption(" ".join(notes) or "Map: Natural Earth, US Census Bureau, GeoNames.")
        st.toggle(
            "Street map",
            key=f"{key}.streets",
            persist_state="session",
            help="Fetches tiles from CARTO over the internet, which tells CARTO the area that you look at. "
            "Your data is not sent.",
        )
