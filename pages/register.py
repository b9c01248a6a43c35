"""What the workspace knows of wells and water, whichever file it came from."""

import streamlit as st

from leakcore.ui.register import adding, contents, imports
from leakcore.ui.widgets import text

register = contents.chosen_register()
with st.container(horizontal=True, vertical_alignment="center"):
    text.heading(
        "Register",
        "Every well, test and water sample that you have brought in, whichever file it came from.",
        synthetic=register.synthetic,
    )
    st.page_link("pages/upload.py", label="Upload a file", icon=":material/upload:")
contents.register_switch(register)
if register.imports().empty:
    text.info("The register is empty. Any file that you rank, train on or screen enters it.")
else:
    adding.show_added()
    model = contents.overview(register)
    parts = {
        "Imports": lambda _: imports.show_imports(register, model),
        "Wells": contents.show_wells,
        "Tests": contents.show_tests,
        "Samples": contents.show_samples,
        "Activity": contents.show_activity,
    }
    tabs = st.tabs(list(parts), key=adding.TAB, on_change="rerun")
    for tab, show in zip(tabs, parts.values(), strict=True):
        if tab.open:
            with tab, text.reported():
                show(register)
