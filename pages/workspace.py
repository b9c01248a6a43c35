"""Everything that has been saved: reopen it, take it out, or delete it."""

import streamlit as st

from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.saved import backup_button, saved_list
from leakcore.ui.widgets.session import workspace
from leakcore.ui.widgets.upload import defaults_form

text.heading("Workspace", f"Everything is kept in {workspace().root}.")
for fault in workspace().unreadable():
    text.warning(fault)
jobs.show_queue()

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
    st.page_link("pages/upload.py", label="Upload a model file", icon=":material/upload:")

backup, defaults = st.columns(2, gap="large")
with backup, st.card("Backup"), text.reported():
    backup_button()
with defaults:
    defaults_form()
