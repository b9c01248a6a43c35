"""Everything that has been saved: reopen it, take it out, or delete it."""

import streamlit as st

from leakcore.ui.widgets import text
from leakcore.ui.widgets.saved import model_importer, saved_list
from leakcore.ui.widgets.session import workspace

text.heading("Workspace", f"Everything is kept in {workspace().root}. Copy that folder to back it up.")
for fault in workspace().unreadable():
    text.warning(fault)

runs, models = st.columns(2, gap="large")
with runs:
    st.subheader("Runs", anchor=False)
    if saved := workspace().runs():
        saved_list(saved, "runs")
    else:
        st.caption("Nothing has been scored yet.")
        st.page_link("pages/upload.py", label="Upload wells", icon=":material/upload:")
with models:
    st.subheader("Models", anchor=False)
    if saved := workspace().models():
        saved_list(saved, "models")
    else:
        st.caption("No model has been trained yet. The built-in ones are always there.")
    model_importer()
