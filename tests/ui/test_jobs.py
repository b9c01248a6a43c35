import threading

import pytest

from leakcore import LeakcoreError
from leakcore.ui.widgets.jobs import UNEXPECTED, Job


def test_a_job_reports_progress_and_stops_when_cancelled():
    reported, resume = threading.Event(), threading.Event()

    def work(progress):
        progress(0.4, "Halfway")
        reported.set()
        resume.wait()
        progress(0.9, "Saving")
        return "saved"

    job = Job("Test", work)
    reported.wait()
    assert (job.share, job.step) == (0.4, "Halfway")
    job.cancelled.set()
    resume.set()
    job.thread.join()
    assert (job.result, job.failure) == (None, None)


@pytest.mark.parametrize(
    ("error", "shown"), [(LeakcoreError("Too few."), "Too few."), (KeyError(), UNEXPECTED)]
)
def test_a_failure_becomes_a_message(error, shown):
    def work(progress):
        raise error

    job = Job("Test", work)
    job.thread.join()
    assert job.failure == shown
