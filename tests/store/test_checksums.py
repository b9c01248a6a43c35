"""Flipped bits are refused, wherever they fall."""

import numpy as np
import pytest

from leakcore import LeakcoreError
from leakcore.store.backup import back_up
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.wells.model import builtin_model
from leakcore.wells.runs import explain_saved, score_and_save
from leakcore.workflows.register import add_samples, add_wells, exported

pytestmark = pytest.mark.slow
WELLS = b"well_id,measured_depth_m,spud_date,label\nA,2000,1980-05-20,serious\n"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    score_and_save(workspace, Inputs(Upload("wells.csv", WELLS))).attach("notes.json", b"[1, 2, 3]")
    add_wells(workspace, Upload("more.csv", WELLS.replace(b"A,", b"B,")))
    add_samples(workspace, Upload("lab.csv", b"Site,Methane (mg/L)\nW1,3\n"))
    return workspace.root


def read_tables(workspace):
    for name in ("changes", "samples"):
        exported(workspace.register(), name)
    workspace.register().check_tables()


@pytest.mark.parametrize(
    ("pattern", "read"),
    [
        ("runs/*/results.parquet", lambda workspace: workspace.runs()[0].results()),
        ("runs/*/attached-notes.json", lambda workspace: workspace.runs()[0].attachment("notes.json")),
        ("runs/*/attached-reading.parquet", lambda kept: explain_saved(kept.runs()[0], 0, builtin_model())),
        ("register/tables/*", read_tables),
        ("register/snapshots/*", lambda workspace: exported(workspace.register(), "wells")),
        ("register/register.sqlite", lambda workspace: exported(workspace.register(), "tests")),
        ("r[ue][ng]*/*/*.parquet", lambda workspace: back_up(workspace, workspace.root.parent / "out.zip")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_flipped_bits_are_refused(root, pattern, read):
    read(Workspace(root))
    paths = [path for path in root.glob(pattern) if "snapshots" in pattern or path.parent.name != "snapshots"]
    random = np.random.default_rng(0)
    for path in np.resize(paths, 12):
        whole, flipped = path.read_bytes(), bytearray(path.read_bytes())
        flipped[random.integers(len(whole))] ^= 1 << random.integers(8)
        path.write_bytes(flipped)
        try:
            with pytest.raises(LeakcoreError, match="damaged"):
                read(Workspace(root))
        finally:
            path.write_bytes(whole)
    read(Workspace(root))


def test_an_attachment_can_be_replaced(root):
    [run] = Workspace(root).runs()
    for data in (b"one", b"two"):
        run.attach("draft", data)
        assert run.attachment("draft") == data
