"""The register at a province's size: a monthly refresh against scoring the file, and opening one well."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.harness import Row, timed
from leakcore.demo import synthetic_wells
from leakcore.store.workspace import Workspace
from leakcore.tables.writing import write_table
from leakcore.wells import history, inventory
from leakcore.workflows.register import add_wells

WELLS, SMALL = 600_000, 1_000
_JOBS = {
    "refresh": "workspace = Workspace('large'); add_wells(workspace, 'june.csv', mode='replace');"
    "exported(workspace.register(synthetic=True), 'changes')",
    "score": "score(read_wells('june.csv'))",
}
_MEASURE = """
import re, time
from leakcore.demo import synthetic_wells
from leakcore.store.workspace import Workspace
from leakcore.wells import read_wells, score
from leakcore.workflows.register import add_wells, exported
score(synthetic_wells(100, tested=False).reading())
start = time.perf_counter()
{}
print(time.perf_counter() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def prepare(folder: Path, name: str, wells: int) -> None:
    """A register with a test for one well in six, and next month's file.

    That retires 1% of the wells, adds 1%, gives 2% another licensee and 30% more production.
    """
    table, random = synthetic_wells(wells + wells // 100, tested=True).table, np.random.default_rng(0)
    tests = table[["well_id", "test_date", "label"]].head(wells // 6)
    table = table.drop(columns=["test_date", "label"]).astype({"licensee": "str"})
    write_table(table.head(wells), folder / "may.csv")
    write_table(tests, folder / "tests.csv")
    add_wells(Workspace(folder / name), folder / "may.csv", tests=folder / "tests.csv")
    june = table.tail(wells)
    june["licensee"] = june["licensee"].mask(random.random(wells) < 0.02, "New owner")
    june["cumulative_gas_e3m3"] += 10.0 * (random.random(wells) < 0.3)
    write_table(june, folder / "june.csv")


def opening(folder: Path) -> float:
    """The median seconds to get a tested well's values and its timeline."""
    register = Workspace(folder).register(synthetic=True)
    keys = pd.Series(history.labels(register).index).sample(40, random_state=0)
    return median(
        timed(lambda key=key: (inventory.well(register, key), history.timeline(register, key)), 1)[0]
        for key in keys
    )


def run() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        prepare(folder, "small", SMALL)
        add_wells(Workspace(folder / "small"), folder / "june.csv", mode="replace")
        prepare(folder, "large", WELLS)
        (refresh, kibibytes), (scoring, _) = (
            map(
                float,
                subprocess.check_output([sys.executable, "-c", _MEASURE.format(job)], cwd=folder).split(),
            )
            for job in _JOBS.values()
        )
        yield Row(
            f"Refresh {WELLS:,} wells, with the differences",
            refresh,
            scoring,
            1,
            note="reading and scoring the file",
        )
        yield Row("Peak memory of that refresh", kibibytes * 1024 / 1e9, 2, 1, "GB", "the limit")
        large, small = opening(folder / "large"), opening(folder / "small")
        yield Row(f"Open a well among {WELLS:,}", large, small, 0.5, note=f"in a register of {SMALL:,}")
