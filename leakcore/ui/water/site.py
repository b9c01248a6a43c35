"""The parts of a site's page: choosing the site, and sending its wells to a plan."""

import streamlit as st

from leakcore.ui.figures.map_layers import labels_layer
from leakcore.ui.figures.site import PLACE_STYLES, places, well_names
from leakcore.ui.map import point_map
from leakcore.ui.reports import site as report
from leakcore.ui.water.lists import site_address
from leakcore.ui.widgets import text
from leakcore.ui.widgets.charts import show_blocks
from leakcore.ui.widgets.session import workspace
from leakcore.water.case import WELLS_LISTED, Case
from leakcore.workflows.sites import Sites, send_wells_to_plan

_OFFERED, _SENT_AT_FIRST = 2_000, 5


def pick_site(sites: Sites) -> str:
    """The site in the address, else the last one shown, else the most urgent."""
    names, remembered = sites.table["site"].head(_OFFERED).tolist(), f"site.last.{sites.register.synthetic}"
    last = st.session_state.get(remembered)
    name = str(st.query_params.get("site") or (last if last in names else names[0]))
    st.session_state[remembered] = st.session_state["site.choice"] = name
    st.query_params.update(site_address(name, sites.register.synthetic))
    st.selectbox(
        "Site",
        names if name in names else [name, *names],
        key="site.choice",
        on_change=lambda: st.query_params.update(site=st.session_state["site.choice"]),
        accept_new_options=len(sites.table) > _OFFERED,
        label_visibility="collapsed",
        icon=":material/search:",
        width=220,
    )
    return name


def wells_to_inspect(case: Case) -> None:
    """The wells, listed and drawn, and the one step that puts them in the next plan."""
    if case.wells.empty:
        show_blocks([report.wells_block(case)], "wells")
        return
    listed, mapped = st.columns([62, 38])
    with listed:
        show_blocks([report.wells_block(case)], "wells")
    with mapped:
        rows, dark = places(case), st.context.theme.type == "dark"
        marked = rows.dropna(subset="mark")
        numbers = labels_layer("numbers", marked, marked["mark"], "#ffffff" if dark else "#1c2733", dark)
        point_map(
            rows,
            key="site-map",
            by="role",
            styles=PLACE_STYLES,
            name="name",
            noun="place",
            layers=[numbers],
            height=380,
        )
    wells = case.wells.head(WELLS_LISTED).set_index("well_key", drop=False)
    names = wells["order"].astype("str") + ". " + well_names(wells)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        keys = st.multiselect(
            "Wells to visit",
            wells.index,
            wells.index[:_SENT_AT_FIRST],
            format_func=names.__getitem__,
            key=f"site.send.{case.name}.{hash(tuple(wells.index))}",
        )
        send = st.button("Send to the next plan", type="primary", icon=":material/route:", disabled=not keys)
    if send:
        text.success(" ".join(send_wells_to_plan(workspace(), case, keys)))
        st.page_link("pages/field_plan.py", label="Open the field plan", icon=":material/route:")
