"""A history of 100,000 tests: recording it, recording it again, and working out every well's state."""

import tempfile
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Row, timed
from leakcore.store.workspace import Workspace
from leakcore.wells import history
from leakcore.wells.reading.fields import LABELS

TESTS, WELLS = 100_000, 70_000


def run() -> Iterator[Row]:
    random = np.random.default_rng(0)
    keys = pd.Series(random.integers(0, WELLS, TESTS)).astype("str")
    days = pd.Timestamp("2000") + pd.to_timedelta(random.integers(0, 9_000, TESTS), "D")
    tests = pd.DataFrame(
        {"well_key": keys, "well_id": keys, "result": random.choice(LABELS, TESTS), "test_date": days}
    )
    with tempfile.TemporaryDirectory() as folder:
        register = Workspace(folder).register(synthetic=True)
        for again in ("", " again"):
            number = register.add_import("tests", "tests", "", TESTS)
            add = partial(history.add_tests, register, tests.assign(source="tests"), number)
            yield Row(f"Record {TESTS:,} tests{again}", timed(add, 1)[0])
        yield Row("Work out every state after a change", timed(partial(history.states, register), 1)[0])
        yield Row("Every state, with no change", timed(partial(history.states, register))[0])
