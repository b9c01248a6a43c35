"""Groundwater: upload and screen samples, then a list, a map, and the site or sample picked on either."""

import streamlit as st

from leakcore.ui.map import viewport
from leakcore.ui.map.selection import selection
from leakcore.ui.water.actions import FLOW, upload_view, uploading
from leakcore.ui.water.details import evidence, verdict
from leakcore.ui.water.lists import has_lists, pick_list
from leakcore.ui.water.ranking import columns, download_list, overview, toolbar, water_map
from leakcore.ui.water.register import add_buttons, add_panel, thresholds_menu
from leakcore.ui.widgets import text
from leakcore.ui.widgets.address import link_selection
from leakcore.ui.widgets.panes import layout_control, panes
from leakcore.ui.widgets.tables import ranked_table
from leakcore.ui.widgets.toolbar import passing, show_count
from leakcore.water.model import KIND

if not has_lists() or uploading():
    upload_view(has_results=has_lists())
    st.stop()
FLOW.watch(st.rerun)

with st.container(horizontal=True, vertical_alignment="center"):
    title = st.container()
    listed = pick_list()
    with title:
        text.heading("Which water to follow up", synthetic=listed.synthetic)
    layout_control(KIND)
    if listed.noun == "site":
        add_buttons()
    if st.button("Upload samples", icon=":material/upload:"):
        st.switch_page("pages/upload.py")
if listed.noun == "site":
    add_panel(listed.synthetic)

picked = selection(KIND, listed.id)
with st.container(horizontal=True, vertical_alignment="center"):
    chosen = toolbar(listed)
    if listed.noun == "site":
        thresholds_menu(listed.synthetic)
    download_list(listed, chosen)
keep = passing(listed, chosen)
with st.container():
    for warning in chosen.warnings(listed.table):
        text.warning(warning)

link_selection(listed, picked, listed.names, listed.noun, listed.address)

height = viewport.fitted_height(500)
left, middle, right = panes(KIND, picked=picked.row is not None)
if left:
    with left, st.container(gap="xsmall"):
        show_count(listed, keep.sum(), listed.noun)
        if keep.any():
            known = columns(listed)
            shown = list(known)[: 3 if middle else 7]
            ranked_table(
                listed.shown, known, key="list", keep=keep, selection=picked, height=height, shown=shown
            )
if middle:
    with middle:
        water_map(listed, keep, picked, height)
if right:
    with right:
        if picked.row is None:
            overview(listed)
        else:
            verdict(listed, picked.row, picked)
if picked.row is not None:
    evidence(listed, picked.row)
