"""Long jobs run beside the page, so that touching a widget, changing page or refreshing loses nothing."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress
from leakcore.ui.widgets import text

UNEXPECTED = (
    "Something went wrong that leakcore did not expect. Your saved work is untouched. "
    "The details are in the terminal that started the dashboard."
)
_POLL_S = 0.4
_GRACE_S = 0.5


class Job:
    """One call of `work` on a thread of its own, which never keeps the server from stopping."""

    def __init__(self, title: str, work: Callable[[Progress], Any]) -> None:
        self.title = title
        self.share, self.step = 0.0, "Starting"
        self.result: Any = None
        self.failure: str | None = None
        self.cancelled = threading.Event()
        self.thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self.thread.start()

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result = work(self._report)
        except CancelledError:
            pass
        except LeakcoreError as error:
            self.failure = str(error)
        except Exception:
            logging.getLogger(__name__).exception("%s failed", self.title)
            self.failure = UNEXPECTED

    def _report(self, share: float, step: str) -> None:
        if self.cancelled.is_set():
            raise CancelledError
        self.share, self.step = min(max(share, 0.0), 1.0), step or self.step


@st.cache_resource(show_spinner=False)
def _latest() -> dict[str, Job]:
    """The last job under each key, whichever tab started it: a refreshed tab finds its job again here."""
    return {}


def _followed(key: str) -> Job | None:
    name = f"job.{key}"
    latest = _latest().get(key)
    if name not in st.session_state and latest and latest.thread.is_alive():
        st.session_state[name] = latest
    return st.session_state.get(name)


def running(key: str) -> bool:
    """Whether a job is under way."""
    job = _followed(key)
    return job is not None and job.thread.is_alive()


def start(key: str, title: str, work: Callable[[Progress], Any]) -> None:
    """Begin `work`, unless a job is under way. It must not call Streamlit, and saves its own result."""
    if not running(key):
        job = st.session_state[f"job.{key}"] = _latest()[key] = Job(title, work)
        job.thread.join(_GRACE_S)


def watch(key: str) -> Any:
    """Show a job's progress or failure. Returns its result once, when it has ended well; else None."""
    job = _followed(key)
    if job is None:
        return None
    if job.thread.is_alive():
        _progress(job, key)
        return None
    del st.session_state[f"job.{key}"]
    if job.failure:
        text.error(job.failure)
    elif job.cancelled.is_set() and job.result is None:
        text.info("Cancelled.")
    return job.result


def prepared(key: str, label: str, identity: object, work: Callable[[Progress], bytes]) -> bytes | None:
    """A button that makes a file for this tab, then its progress; the file, until `identity` changes."""
    made_for, job = st.session_state.get(f"prepared.{key}", (None, None))
    if job and made_for != identity:
        job.cancelled.set()
        del st.session_state[f"prepared.{key}"]
    elif job and job.thread.is_alive():
        _progress(job, key)
        return None
    elif job and job.result is not None:
        return job.result
    elif job and job.failure:
        text.error(job.failure)
    if st.button(f"Prepare {label}", key=f"prepare.{key}", type="tertiary"):
        st.session_state[f"prepared.{key}"] = identity, Job(label, work)
        st.rerun()
    return None


@st.fragment(run_every=_POLL_S)
def _progress(job: Job, key: str) -> None:
    if not job.thread.is_alive():
        # A late poll names the page that it came from, and would blank the next: forget the fragments.
        if context := get_script_run_ctx():
            context.fragment_storage.clear()
        st.rerun()
    stopping = job.cancelled.is_set()
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.progress(job.share, text.plain(f"{job.title}: {'stopping' if stopping else job.step}"))
        st.button("Cancel", key=f"cancel.{key}", on_click=job.cancelled.set, disabled=stopping)
