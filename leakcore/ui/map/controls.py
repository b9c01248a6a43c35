"""The menus under a map: the area that narrows the list, and the layers. All of it works by keyboard."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from leakcore.errors import LeakcoreError
from leakcore.geo import areas
from leakcore.geo.grid import Area
from leakcore.geo.layers import Layer
from leakcore.ui.map.overlays import Overlay, overlays, switch
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import workspace
from leakcore.workflows import maps
from leakcore.workflows.priority import layers

_MOST_LISTED = 3_000


def drawing_tools(shown: Sequence[Overlay]) -> list[str]:
    """The names, in map.js, of the tools that can mark out an area."""
    return ["polygon", "circle", *(["shape"] if _with_polygons(shown) else [])]


def mark_out(selection: Selection, drawn: dict[str, Any] | None, shown: Sequence[Overlay]) -> None:
    """Narrow the list to what was drawn or picked on the map."""
    if not drawn:
        return
    try:
        selection.area = maps.marked_area(drawn["tool"], drawn["corners"], _with_polygons(shown))
    except LeakcoreError as error:
        st.toast(text.plain(error))


def _with_polygons(shown: Sequence[Overlay]) -> list[Layer]:
    return [each.source for each in shown if each.source and len(each.source.polygons)]


def area_menu(selection: Selection, key: str, extent: Area) -> None:
    """Choose, type, save or clear the area, and let the list follow the view."""
    menu = st.popover(
        "Area", icon=":material/highlight_alt:", key=f"{key}.area", on_change="rerun", size="small"
    )
    if menu.open:
        with menu, st.container(width=460, gap="xsmall"), text.reported():
            _area_controls(selection, key, extent)
    if selection.area or selection.follows_view:
        st.button(
            "Clear area", icon=":material/close:", on_click=selection.leave, key=f"{key}.clear", size="small"
        )


def _area_controls(selection: Selection, key: str, extent: Area) -> None:
    follow = f"{key}.follow"
    st.session_state[follow] = selection.follows_view
    st.toggle(
        "List only what is in view",
        key=follow,
        on_change=lambda: setattr(selection, "follows_view", st.session_state[follow]),
    )
    st.caption("Draw an area with the tools on the map, or give one here.")
    found = {
        name: layer.shapes[at]
        for layer in layers(workspace()).values()
        for at, name in list(areas.polygon_names(layer).items())[:_MOST_LISTED]
    }
    if found:
        chosen = f"{key}.polygon"
        st.selectbox(
            "A saved area, or a layer's polygon",
            found,
            None,
            key=chosen,
            on_change=lambda: selection.choose(
                areas.of_shape(found[name], name) if (name := st.session_state[chosen]) else None
            ),
        )
    with st.form(f"{key}.circle", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        latitude = st.number_input("Latitude", -85.0, 85.0, extent.centre[0], format="%.4f", width=110)
        longitude = st.number_input("Longitude", -180.0, 180.0, extent.centre[1], format="%.4f", width=110)
        km = st.number_input("Radius (km)", 0.01, None, 10.0, width=100)
        if st.form_submit_button("Use circle"):
            selection.choose(areas.circle(latitude, longitude, km))
            st.rerun()
    with st.form(f"{key}.corners", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input("Corners", placeholder="52.1, -114.3; 52.1, -114; 52.4, -114")
        if st.form_submit_button("Use polygon"):
            selection.choose(maps.typed_polygon(typed))
            st.rerun()
    if selection.area:
        with st.form(f"{key}.save", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name of this area", max_chars=40)
            if st.form_submit_button("Save area"):
                selection.area = maps.save_area(workspace(), selection.area, name)
                st.rerun()


def layers_menu(own: str, rows: pd.DataFrame, key: str, more: Callable[[], None] | None) -> maps.Tiles | None:
    """A switch for each overlay, and for the tiles. Returns the tiles that are switched on."""
    agency = maps.agency_tiles(workspace())
    with (
        st.popover("Layers", icon=":material/layers:", key=f"{own}.layers", size="small"),
        st.container(width=380, gap="xsmall"),
    ):
        if more:
            more()
        for overlay in overlays(rows, key):
            name, starts_on = switch(own, overlay)
            st.toggle(text.plain(overlay.name), starts_on, key=name, persist_state="session")
        shown = st.toggle(
            "Our tile server" if agency else "Street map",
            agency is not None,
            key=f"{own}.tiles.{agency is not None}",
            persist_state="session",
            help=None if agency else "Fetches tiles from CARTO, which then sees the area that you look at.",
        )
        with st.expander("Set our own tile server"), st.form(f"{own}.server", border=False), text.reported():
            address = st.text_input(
                "Address", agency.address if agency else "", placeholder=maps.EXAMPLE_ADDRESS
            )
            credit = st.text_input("Credit", agency.credit if agency else "")
            if st.form_submit_button("Save for everyone"):
                maps.set_agency_tiles(workspace(), address, credit)
                st.rerun()
    return (agency or maps.street_tiles(st.context.theme.type == "dark")) if shown else None
