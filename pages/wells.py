"""The ranked wells: a list, a map, and the well that is picked on either."""

import streamlit as st

from leakcore.ui.map import viewport
from leakcore.ui.map.selection import selection
from leakcore.ui.wells import priority
from leakcore.ui.wells.actions import JOB
from leakcore.ui.wells.details import evidence, verdict, warm_up
from leakcore.ui.wells.map import wells_map
from leakcore.ui.wells.ranking import COLUMNS, PRIORITY_COLUMNS, current_wells_run, download_list, overview
from leakcore.ui.wells.toolbar import toolbar
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.address import link_selection, open_linked_run
from leakcore.ui.widgets.listing import listing
from leakcore.ui.widgets.panes import layout_control, panes
from leakcore.ui.widgets.session import open_run, pick_run
from leakcore.ui.widgets.tables import ranked_table
from leakcore.ui.widgets.toolbar import passing, show_count
from leakcore.ui.widgets.upload import template_button
from leakcore.wells.model import KIND
from leakcore.wells.reading.fields import WELL_FIELDS
from leakcore.workflows.lists import Threshold
from leakcore.workflows.wells import DEMO_FILE

open_linked_run(KIND)
if ranked := jobs.watch(JOB):
    open_run(ranked)
run = current_wells_run()
is_demo = run.name == DEMO_FILE

with st.container(horizontal=True, vertical_alignment="center"):
    text.heading("Which wells to test first", synthetic=run.synthetic)
    pick_run(KIND, "wells.run")
    layout_control(KIND)
    if is_demo:
        template_button(WELL_FIELDS, "wells_template.csv", "wells")
    if st.button("Upload your wells", icon=":material/upload:", type="primary" if is_demo else "secondary"):
        st.switch_page("pages/upload.py")

with st.container(horizontal=True, vertical_alignment="center"):
    priority.ranking_controls(run)
    chosen = toolbar(run)
    download_list(run, chosen, primary=not is_demo)
ranking, picked, keep = listing(run), selection(KIND, run.id), passing(run, chosen)
if ranking.failure:
    text.warning(f"{ranking.failure} The list follows the model until you change the weights.")
wells, columns = ranking.table, PRIORITY_COLUMNS if ranking.recipe else COLUMNS
link_selection(run, picked, wells["well_id"], "well")
well = None if picked.row is None else wells.loc[picked.row]

height = viewport.fitted_height(500)
listed, mapped, detailed = panes(KIND, picked=well is not None)
if listed:
    with listed, st.container(gap="xsmall"):
        show_count(run, keep.sum(), "well")
        if keep.any():
            shown = list(columns)[: 4 if mapped else None]
            ranked_table(wells, columns, key="list", keep=keep, selection=picked, height=height, shown=shown)
if mapped:
    with mapped:
        wells_map(run, keep, picked, height)
if detailed:
    with detailed:
        if well is not None:
            thresholds = [each for each in chosen.conditions if isinstance(each, Threshold)]
            verdict(run, well, picked, thresholds[0].value if thresholds and not ranking.recipe else None)
        elif ranking.recipe:
            priority.overview(run, ranking, ranking.recipe)
        else:
            overview(run)
if well is not None:
    evidence(run, well)
warm_up(run, int(wells.index[0]))
