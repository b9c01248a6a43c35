"""Long jobs, which run one at a time in the order in which they were asked for."""

import logging
import secrets
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress

UNEXPECTED = (
    "Something went wrong that leakcore did not expect. Your saved work is untouched. "
    "The details are in the terminal that started the dashboard."
)
_ENDED_JOBS_KEPT = 50


class Job:
    """One call of `work` for an `owner`, on a `file` if it has one. Get it from `JobQueue.submit`."""

    def __init__(self, queue: "JobQueue", kind: str, title: str, owner: str, file: str) -> None:
        self.id = secrets.token_hex(4)
        self.kind, self.title, self.owner, self.file = kind, title, owner, file
        self.share, self.step = 0.0, "Starting"
        self.result: Any = None
        self.failure: str | None = None
        self.cancelled = False
        self._queue, self._ended = queue, threading.Event()

    def __str__(self) -> str:
        return f"{self.title} {self.file}".strip()

    @property
    def ended(self) -> bool:
        """Whether it has finished, failed or stopped."""
        return self._ended.is_set()

    @property
    def ahead(self) -> list["Job"]:
        """The jobs that it waits for, the running one first."""
        line = self._queue.line()
        return line[: line.index(self)] if self in line else []

    def wait(self, seconds: float | None = None) -> None:
        """Return when the job has ended, or after this long."""
        self._ended.wait(seconds)

    def cancel(self) -> None:
        """A waiting job never starts. A running one stops when it next reports its progress."""
        with self._queue.moved:
            self.cancelled = True
            self._queue.moved.notify_all()

    def run(self, work: Callable[[Progress], Any]) -> None:
        """Wait for this job's turn, and do it. A failure becomes a message."""
        try:
            with self._queue.moved:
                self._queue.moved.wait_for(lambda: self.cancelled or not self.ahead)
            self._report(0.0, "")
            self.result = work(self._report)
        except CancelledError:
            pass
        except LeakcoreError as error:
            self.failure = str(error)
        except Exception:
            logging.getLogger(__name__).exception("%s failed", self)
            self.failure = UNEXPECTED
        finally:
            with self._queue.moved:
                self._ended.set()
                self._queue.moved.notify_all()

    def _report(self, share: float, step: str) -> None:
        if self.cancelled:
            raise CancelledError
        self.share, self.step = min(max(share, 0.0), 1.0), step or self.step


class JobQueue:
    """Each job uses every core, so they take turns. None keeps the program from ending.

    Examples
    --------
    >>> job = JobQueue().submit("rank", "Ranking", lambda progress: 42, owner="analyst", file="wells.csv")
    >>> job.wait()
    >>> str(job), job.result
    ('Ranking wells.csv', 42)
    """

    def __init__(self) -> None:
        self.moved = threading.Condition()
        self._jobs: dict[str, Job] = {}

    def submit(
        self, kind: str, title: str, work: Callable[[Progress], Any], *, owner: str = "", file: str = ""
    ) -> Job:
        """Put `work` at the end of the line. It is called with a `Progress`, and saves its own result."""
        job = Job(self, kind, title, owner, file)
        with self.moved:
            for old in [each for each in self._jobs.values() if each.ended][:-_ENDED_JOBS_KEPT]:
                del self._jobs[old.id]
            self._jobs[job.id] = job
        threading.Thread(target=job.run, args=(work,), daemon=True).start()
        return job

    def line(self) -> list[Job]:
        """The running job, then those that wait."""
        with self.moved:
            return [job for job in self._jobs.values() if not job.ended]

    def find(self, job_id: str) -> Job | None:
        """A job that is in the line, or that ended lately."""
        return self._jobs.get(job_id)
