"""What needs attention today, each with the way to act on it."""

import streamlit as st

from leakcore.ui import overview
from leakcore.ui.widgets import text

today = overview.current()
text.heading("What needs attention", synthetic=today.register.synthetic)
if today.last_import is None and not (today.issued or today.drafts or len(today.leaks)):
    text.info("The register is empty. Leaks, water findings and plans show here once you add a file.")
    st.page_link("pages/upload.py", label="Upload a file", icon=":material/upload:")
    st.stop()

leaks, dangerous, new_gas = st.columns(3)
with leaks:
    overview.show_leaks(today)
with dangerous:
    overview.show_dangerous(today)
with new_gas:
    overview.show_new_gas(today)
plans, last_import = st.columns([2, 1])
with plans:
    overview.show_plans(today)
with last_import:
    overview.show_last_import(today)
