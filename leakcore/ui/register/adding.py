"""Adding a file to the register without ranking it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from leakcore.store.register.origins import Imported
from leakcore.ui.register.contents import SYNTHETIC
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import workspace
from leakcore.ui.widgets.upload import Uploaded
from leakcore.wells.differences import Mode
from leakcore.workflows.register import add_read_samples, add_read_wells

TAB = "register.tab"
_ADDED = "register.added"
_MODES: dict[Mode, tuple[str, str]] = {
    "update": ("Add and update", "Wells that the file lacks stay. A blank erases nothing."),
    "replace": ("Replace the inventory", "Wells that the file lacks are retired, and keep their history."),
    "join": ("Join its columns", "Only wells that are already here get its values."),
}


def show_added() -> None:
    """Say what the file that was just added changed, and turn to the imports."""
    if imported := st.session_state.pop(_ADDED, None):
        (text.success if imported.new else text.info)(" ".join(imported.summary))
        st.session_state[TAB] = "Imports"


def offer_wells(uploaded: Uploaded) -> None:
    mode = st.radio(
        "What to do with it",
        _MODES,
        format_func=lambda each: _MODES[each][0],
        captions=[caption for _, caption in _MODES.values()],
        horizontal=True,
    )
    _add_button(uploaded, partial(add_read_wells, mode=mode))


def offer_samples(uploaded: Uploaded) -> None:
    _add_button(uploaded, add_read_samples)


def _add_button(uploaded: Uploaded, add: Callable[..., Imported]) -> None:
    if st.button("Add to the register", type="primary"):
        with text.reported(), st.spinner("Adding"):
            st.session_state[_ADDED] = add(workspace(), uploaded.inputs, uploaded.reading)
            st.session_state[SYNTHETIC] = uploaded.reading.synthetic
            st.switch_page("pages/register.py")
