"""Run a job on copies of a workspace, and kill each at another of the points where it writes.

Usage: killing.py JOB WORKSPACE COPIES KILLS. The copies that were killed are left in the folder COPIES.
"""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

import alembic.command  # noqa: F401  (so that no child has to import it)
import numpy as np
import sqlalchemy as sa

import leakcore.workflows.migration  # noqa: F401
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.workflows.register import add_wells

JUNE = Upload(
    "june.csv", b"well_id,TD (m),Result,Test date\nA,950,serious,2024-06-03\nC,700,no leak,2024-06-03\n"
)
JOBS = {"migrate": Workspace, "refresh": lambda root: add_wells(Workspace(root), JUNE, mode="replace")}


def run(job, root, fatal, tally):
    """Points lie before and after each file's write, and each SQL change and commit."""
    count = itertools.count(1)

    def point(*_):
        if next(count) == fatal:
            os.kill(os.getpid(), signal.SIGKILL)

    def watched(function):
        def call(*arguments, **named):
            point()
            result = function(*arguments, **named)
            point()
            return result

        return call

    def statement(connection, cursor, text, *_):
        if text.lstrip().startswith(("INSERT", "UPDATE", "DELETE", "CREATE")):
            point()

    os.replace, Path.write_bytes = watched(os.replace), watched(Path.write_bytes)
    sa.event.listen(sa.Engine, "after_cursor_execute", statement)
    sa.event.listen(sa.Engine, "commit", point)
    JOBS[job](root)
    tally.write_text(str(next(count) - 1))


def in_child(job, source, root, fatal):
    shutil.copytree(source, root)
    if (child := os.fork()) == 0:
        run(job, root, fatal, root.parent / "points")
        os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    job, source, copies, kills = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), int(sys.argv[4])
    assert in_child(job, source, copies / "whole", 0) == 0
    points = int((copies / "points").read_text())
    for fatal in np.unique(np.linspace(1, points, kills).round().astype(int)):
        assert in_child(job, source, copies / f"killed-{fatal}", fatal) == -signal.SIGKILL
