"""From a user's wells file to a ranked list."""

import streamlit as st

from leakcore.ui.wells.actions import FLOW, actions
from leakcore.ui.widgets import text

text.heading(
    "Upload wells", "Bring the file as you have it. You see how it was read before anything is ranked."
)
if not FLOW.show(actions, lambda: st.switch_page("pages/wells.py")):
    st.page_link(
        "pages/groundwater.py", label="Water samples go to Groundwater", icon=":material/water_drop:"
    )
