"""The address bar names the open run and the picked row, so that a link can be shared or reloaded."""

from collections.abc import Collection

import pandas as pd
import streamlit as st

from leakcore.store.saved import SavedRecord
from leakcore.ui.map.selection import Selection
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import open_run, workspace

_RUN = "run"


def linked_run(kind: str, known: Collection[str]) -> str | None:
    """The one of the `known` runs that a link names."""
    if (asked := _asked(kind, _RUN)) is None or asked in known:
        return asked
    text.warning("The run in this link has been deleted, or is in another workspace. This is the latest.")
    return None


def open_linked_run(kind: str) -> None:
    """Open the run that a link names. Call it before asking for the current run."""
    if _asked(kind, _RUN) is not None:
        runs = {run.id: run for run in workspace().runs(kind)}
        if linked := linked_run(kind, runs):
            open_run(runs[linked])


def link_selection(
    run: SavedRecord, picked: Selection, names: pd.Series, noun: str, address: str | None = None
) -> None:
    """Pick the row whose name a link gives, and keep the address, by default the run's ID, up to date."""
    if (asked := _asked(run.kind, noun)) is not None:
        found = names.index[names == asked]
        picked.row = int(found[0]) if len(found) else None
        if not len(found):
            text.warning(f'This run has no {noun} "{asked}". Search for it, or open another run.')
    for name, value in (
        (_RUN, address or run.id),
        (noun, None if picked.row is None else str(names[picked.row])),
    ):
        st.session_state[f"address.{run.kind}.{name}"] = value
        if value is None:
            st.query_params.pop(name, None)
        elif st.query_params.get(name) != value:
            st.query_params[name] = value


def _asked(kind: str, name: str) -> str | None:
    """A value in the address that this page did not put there."""
    value = st.query_params.get(name)
    return None if value == st.session_state.get(f"address.{kind}.{name}") else value
