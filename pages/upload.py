"""From a user's wells file to a ranked list."""

import streamlit as st

from leakcore.ui.wells.actions import JOB, actions
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import open_run
from leakcore.ui.widgets.upload import show_reading, upload_table
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.fields import WELL_FIELDS

NEEDS = {
    "Identity and place": "A UWI, API number or any other ID. Latitude and longitude, or an Alberta UWI.",
    "Properties": "Any of spud date, depth, casing, deviation, formation, status, abandonment and "
    "production. Gaps are fine: they are imputed, and the uncertainty is shown.",
    "Test results, to train a model": "Serious, non serious or no leak: in a column, or in a second file "
    "such as the AER vent-flow report, joined by licence or UWI.",
}

text.heading(
    "Upload wells", "Bring the file as you have it. You see how it was read before anything is ranked."
)
uploaded = upload_table(
    "wells.file",
    "Wells",
    read_wells,
    WELL_FIELDS,
    extras={"tests": "Test results, if they are in another file (optional)"},
    template_name="wells_template.csv",
)
if uploaded:
    with st.container(), text.reported():
        actions(uploaded)
with st.container():
    if run := jobs.watch(JOB):
        open_run(run)
        st.switch_page("pages/wells.py")
if uploaded:
    show_reading(uploaded, WELL_FIELDS, "wells.file")
else:
    st.subheader("What a file needs", anchor=False)
    for column, (title, words) in zip(st.columns(len(NEEDS)), NEEDS.items(), strict=True):
        column.card(title).markdown(words)
    st.page_link(
        "pages/groundwater.py", label="Water samples go to Groundwater", icon=":material/water_drop:"
    )
