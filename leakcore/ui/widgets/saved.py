"""Saved runs and models as lists, with what can be done to each."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from leakcore.store.backup import backup_bytes
from leakcore.store.saved import SavedRecord
from leakcore.store.serialization import opening
from leakcore.tables.reading import counted
from leakcore.ui.widgets import jobs, text
from leakcore.ui.widgets.session import open_run, workspace
from leakcore.workflows.file_kinds import add_model
from leakcore.workflows.lists import about

_PAGES = {"wells": "pages/wells.py", "water": "pages/groundwater.py"}
_ICONS = {"wells": ":material/oil_barrel:", "water": ":material/water_drop:"}
_NOUNS = {"wells": "well", "water": "sample"}
_A_PAGE = 8


def saved_list(items: Sequence[SavedRecord], key: str) -> None:
    """Runs or models, a page at a time."""
    pages = -(-len(items) // _A_PAGE)
    listing = st.container(key=key)
    page = st.pagination(pages, key=f"{key}.page.{pages}") if pages > 1 else 1
    for saved in items[(page - 1) * _A_PAGE : page * _A_PAGE]:
        with listing.container(border=True, horizontal=True, vertical_alignment="center"):
            _entry(saved)


def _entry(saved: SavedRecord) -> None:
    with st.container(gap=None):
        badge = f" {text.SYNTHETIC}" if saved.synthetic else ""
        st.markdown(f"{_ICONS[saved.kind]} **{text.plain(saved.name)}**{badge}")
        if saved.rows:
            text.caption(f"{counted(saved.rows, _NOUNS[saved.kind])} · {saved.model_name} · {saved.when}")
        else:
            source = saved.input_name or "added as a file"
            text.caption(f"For {_NOUNS[saved.kind]}s · {source} · {saved.when}")
    if saved.rows and st.button("Open", key=f"open.{saved.id}"):
        open_run(saved)
        st.switch_page(_PAGES[saved.kind])
    with st.popover("Details", type="tertiary", key=f"details.{saved.id}"):
        topics = about(saved).items()
        facts = [f"{topic}: {words}" for topic, words in topics if topic not in ("Run", "Model")]
        text.lines([*saved.summary, *facts])
        st.download_button(
            "Model file",
            lambda: _model_bytes(saved),
            f"{saved.model_name}.model",
            key=f"model.{saved.id}",
            on_click="ignore",
            icon=":material/download:",
        )
    with st.popover("Delete", type="tertiary", key=f"delete.{saved.id}"):
        st.markdown(f"This cannot be undone. {_what_goes(saved)}")
        st.button("Delete for good", key=f"sure.{saved.id}", on_click=workspace().delete, args=(saved,))


def _what_goes(saved: SavedRecord) -> str:
    if not saved.rows:
        return "Runs keep their own copy of the model."
    return "The run's copy of your file goes with it. The register and your plans stay."


def _model_bytes(saved: SavedRecord) -> bytes:
    with opening(saved.model_path):
        return saved.model_path.read_bytes()


def keep_model(file: UploadedFile) -> bool:
    """Take in a model file that was trained by command, or by a colleague, and say what became of it."""
    with text.reported():
        saved, new = add_model(workspace(), file.getvalue())
        if new:
            text.success(f"Added: {saved.label}. Choose it when you upload {_NOUNS[saved.kind]}s.")
        else:
            text.info(f"The workspace already has this model: {saved.label}.")
        return True
    return False


def backup_button() -> None:
    """Make a backup as a job, and offer it until anything in the workspace changes."""
    kept = workspace()
    identity = (
        [saved.id for saved in (*kept.runs(), *kept.models())],
        [each.version for each in kept.registers()],
    )
    if data := jobs.prepared("workspace.backup", "a backup", identity, partial(backup_bytes, kept)):
        name = f"leakcore-backup-{date.today()}.zip"
        st.download_button(
            "Download the backup",
            data,
            name,
            "application/zip",
            on_click="ignore",
            icon=":material/download:",
            type="primary",
        )
    st.caption(
        "One zip of everything, checked for damage. To restore it, unzip it into an empty folder and start "
        "leakcore on that workspace."
    )
