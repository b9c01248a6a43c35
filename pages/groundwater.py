"""Groundwater samples: upload and screen them, then a list, a map, and the sample picked on either."""

import streamlit as st

from leakcore.ui.figures.style import STATUS_STYLES
from leakcore.ui.map import point_map, viewport
from leakcore.ui.map.selection import selection
from leakcore.ui.water.actions import show_upload, upload_view, uploading
from leakcore.ui.water.details import evidence, verdict
from leakcore.ui.water.ranking import COLUMNS, download_list, overview, toolbar
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import current_run, pick_run, results_of
from leakcore.ui.widgets.tables import ranked_table
from leakcore.ui.widgets.toolbar import passing, show_count
from leakcore.water.model import KIND
from leakcore.water.statuses import LIKELY, POSSIBLY

run = current_run(KIND)
if run is None or uploading():
    upload_view(has_results=run is not None)
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    text.heading("Which water to resample first", synthetic=run.synthetic)
    pick_run(KIND, "water.run")
    st.button("Upload samples", icon=":material/upload:", on_click=show_upload, args=(True,))

samples, picked = results_of(run), selection(KIND, run.id)
with st.container(horizontal=True, vertical_alignment="center"):
    chosen = toolbar(run)
    download_list(run, chosen)
keep = passing(run, chosen)
with st.container():
    for warning in chosen.warnings(samples):
        text.warning(warning)

height = viewport.fitted_height(500)
listed, mapped, detailed = st.columns([41, 36, 23])
with listed, st.container(gap="xsmall"):
    show_count(run, keep.sum(), "sample")
    if keep.any():
        ranked_table(samples, COLUMNS, key="list", keep=keep, selection=picked, height=height)
with mapped:
    point_map(
        samples,
        key="map",
        by="status",
        styles=STATUS_STYLES,
        name="sample_id",
        noun="sample",
        keep=keep,
        selection=picked,
        flagged=(LIKELY, POSSIBLY),
        height=height,
    )
with detailed:
    if picked.row is None:
        overview(run)
    else:
        verdict(samples.loc[picked.row], picked)
if picked.row is not None:
    evidence(run, picked.row)
