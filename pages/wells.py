"""The ranked wells: a list, a map, and the well that is picked on either."""

import streamlit as st

from leakcore.ui.map import viewport
from leakcore.ui.map.selection import selection
from leakcore.ui.wells.actions import JOB
from leakcore.ui.wells.details import evidence, verdict, warm_up
from leakcore.ui.wells.ranking import COLUMNS, current_wells_run, download_list, overview, toolbar, wells_map
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import open_run, pick_run, results_of
from leakcore.ui.widgets.tables import ranked_table
from leakcore.ui.widgets.toolbar import passing, show_count
from leakcore.ui.widgets.upload import template_button
from leakcore.wells.model import KIND
from leakcore.wells.reading.fields import WELL_FIELDS
from leakcore.workflows.lists import Threshold
from leakcore.workflows.wells import DEMO_FILE

if ranked := jobs.watch(JOB):
    open_run(ranked)
run = current_wells_run()
is_demo = run.name == DEMO_FILE

with st.container(horizontal=True, vertical_alignment="center"):
    text.heading("Which wells to test first", synthetic=run.synthetic)
    pick_run(KIND, "wells.run")
    if is_demo:
        template_button(WELL_FIELDS, "wells_template.csv", "wells")
    if st.button("Upload your wells", icon=":material/upload:", type="primary" if is_demo else "secondary"):
        st.switch_page("pages/upload.py")

wells, picked = results_of(run), selection(KIND, run.id)
with st.container(horizontal=True, vertical_alignment="center"):
    chosen = toolbar(run)
    download_list(run, chosen, primary=not is_demo)
keep = passing(run, chosen)
well = None if picked.row is None else wells.loc[picked.row]

height = viewport.fitted_height(500)
listed, mapped, detailed = st.columns([33, 39, 28])
with listed, st.container(gap="xsmall"):
    show_count(run, keep.sum(), "well")
    if keep.any():
        ranked_table(wells, COLUMNS, key="list", keep=keep, selection=picked, height=height)
with mapped:
    wells_map(run, keep, picked, height)
with detailed:
    if well is None:
        overview(run)
    else:
        above = next((each.value for each in chosen.conditions if isinstance(each, Threshold)), None)
        verdict(run, well, picked, above)
if well is not None:
    evidence(run, well)
warm_up(run, int(wells.index[0]))
