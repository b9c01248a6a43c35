import threading

import pytest

from leakcore import LeakcoreError
from leakcore.workflows.jobs import UNEXPECTED, JobQueue


class Held:
    """Work that stops halfway until it is let go."""

    def __init__(self):
        self.began, self.go = threading.Event(), threading.Event()

    def __call__(self, progress):
        progress(0.4, "Halfway")
        self.began.set()
        self.go.wait()
        progress(0.9, "Saving")
        return "saved"


def test_a_job_reports_progress_and_stops_when_cancelled():
    job = JobQueue().submit("rank", "Ranking", work := Held())
    work.began.wait()
    assert (job.share, job.step) == (0.4, "Halfway")
    job.cancel()
    work.go.set()
    job.wait()
    assert (job.result, job.failure) == (None, None)


def test_jobs_take_turns_and_one_cancelled_in_the_line_never_starts():
    queue, works = JobQueue(), [Held(), Held(), Held()]
    first, second, third = (
        queue.submit("rank", "Ranking", work, owner=name, file=f"{name}.csv")
        for name, work in zip("abc", works, strict=True)
    )
    works[0].began.wait()
    assert [(job.owner, str(job)) for job in third.ahead] == [("a", "Ranking a.csv"), ("b", "Ranking b.csv")]
    second.cancel()
    second.wait()
    assert (queue.line(), works[2].began.is_set()) == ([first, third], False)
    for work in works:
        work.go.set()
    third.wait()
    assert [job.result for job in (first, second, third)] == ["saved", None, "saved"]
    assert (works[1].began.is_set(), queue.line(), queue.find(first.id)) == (False, [], first)


@pytest.mark.parametrize(
    ("error", "shown"), [(LeakcoreError("Too few."), "Too few."), (KeyError(), UNEXPECTED)]
)
def test_a_failure_becomes_a_message_and_the_next_job_runs(error, shown):
    def work(progress):
        raise error

    queue = JobQueue()
    failed, after = queue.submit("rank", "Ranking", work), queue.submit("rank", "Ranking", lambda _: 1)
    after.wait()
    assert (failed.failure, after.result) == (shown, 1)
