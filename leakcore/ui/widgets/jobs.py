"""A tab's long jobs run beside the page, so using a widget, changing page or reloading loses nothing."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from leakcore.progress import Progress
from leakcore.ui.widgets import text
from leakcore.ui.widgets.session import workspace
from leakcore.workflows.jobs import Job, JobQueue

_POLL_S = 0.4
_GRACE_S = 0.5
_IN_ADDRESS = "job"


@st.cache_resource(show_spinner=False)
def _queue() -> JobQueue:
    return JobQueue()


def _own() -> dict[str, Job]:
    """This tab's jobs by kind. A reloaded tab finds them again by its address."""
    if "jobs" not in st.session_state:
        found = map(_queue().find, st.query_params.get_all(_IN_ADDRESS))
        st.session_state["jobs"] = {job.kind: job for job in found if job}
    return st.session_state["jobs"]


def keep_in_address() -> None:
    """Name this tab's jobs in the address bar, which a change of page empties."""
    ids = [job.id for job in _own().values()]
    if ids and ids != st.query_params.get_all(_IN_ADDRESS):
        st.query_params[_IN_ADDRESS] = ids
    elif not ids:
        st.query_params.pop(_IN_ADDRESS, None)


def running(key: str) -> bool:
    """Whether this tab has a job of this kind under way or waiting."""
    return key in _own() and not _own()[key].ended


def start(key: str, title: str, work: Callable[[Progress], Any], file: str = "") -> None:
    """Queue `work` on `file`, unless this tab already has such a job. It must not call Streamlit."""
    if not running(key):
        job = _own()[key] = _queue().submit(key, title, work, owner=workspace().user, file=file)
        keep_in_address()
        job.wait(_GRACE_S)


def watch(key: str) -> Any:
    """Show the progress or failure of this tab's job. Returns its result once, when it has ended well."""
    job = _own().get(key)
    if job is None:
        return None
    if not job.ended:
        _progress(job, key)
        return None
    del _own()[key]
    keep_in_address()
    if job.failure:
        text.error(job.failure)
    elif job.cancelled and job.result is None:
        text.info("Cancelled.")
    return job.result


def show_queue() -> None:
    """Every tab's jobs, so that one whose tab was closed can still be seen and cancelled."""
    for job in _queue().line():
        _progress(job, job.id, owned=True)


def prepared(key: str, label: str, identity: object, work: Callable[[Progress], bytes]) -> bytes | None:
    """A button that makes a file for this tab, then its progress; the file, until `identity` changes."""
    made_for, job = st.session_state.get(f"prepared.{key}", (None, None))
    if job and made_for != identity:
        job.cancel()
        del st.session_state[f"prepared.{key}"]
    elif job and not job.ended:
        _progress(job, key)
        return None
    elif job and job.result is not None:
        return job.result
    elif job and job.failure:
        text.error(job.failure)
    if st.button(f"Prepare {label}", key=f"prepare.{key}", type="tertiary"):
        # A download has a queue of its own, so that it never waits for someone's training.
        st.session_state[f"prepared.{key}"] = identity, JobQueue().submit(key, label, work)
        st.rerun()
    return None


@st.fragment(run_every=_POLL_S)
def _progress(job: Job, key: str, owned: bool = False) -> None:
    if job.ended:
        # A late poll names the page that it came from, and would blank the next: forget the fragments.
        if context := get_script_run_ctx():
            context.fragment_storage.clear()
        st.rerun()
    step = job.step
    if job.cancelled:
        step = "stopping"
    elif ahead := job.ahead:
        step = f"number {len(ahead)} in the queue, behind {ahead[0].owner}'s job ({ahead[0]})"
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.progress(job.share, text.plain(f"{job} ({job.owner}): {step}" if owned else f"{job}: {step}"))
        st.button("Cancel", key=f"cancel.{key}", on_click=job.cancel, disabled=job.cancelled)
