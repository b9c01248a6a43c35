import errno
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from leakcore import LeakcoreError
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.wells.model import builtin_model
from leakcore.workflows.lists import about

INPUTS = Inputs(
    Upload("../wells?.csv", b"id\n007\n"),
    ReadOptions({"TD": "measured_depth_m:ft"}, "EPSG:26911", True),
    {"tests": Upload("tests.csv", b"id,class\n007,serious\n")},
)
RESULTS = pd.DataFrame(
    {
        "rank": pd.array([1, None], "Int64"),
        "well_id": ["007", "=1"],
        "tier": pd.Categorical(["low", "watch"]),
    },
    index=[1, 0],
)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


def save_run(workspace, name="run", kind="wells", **more):
    return workspace.save_run(kind, name, RESULTS, inputs=INPUTS, model=b"model", model_name="m", **more)


def files(workspace):
    return {path: path.read_bytes() for path in workspace.root.rglob("*") if path.is_file()}


def test_a_run_comes_back_whole_after_a_restart(workspace):
    saved = save_run(workspace, settings={"seed": 3}, attachments={"more": b"x"})
    (run,) = Workspace(workspace.root).runs()
    assert run == saved
    pd.testing.assert_frame_equal(run.results(), RESULTS)
    assert run.inputs() == INPUTS
    assert (run.model_path.read_bytes(), run.attachment("more"), run.attachment("none")) == (
        b"model",
        b"x",
        None,
    )
    assert about(run)["Settings"] == "seed 3"
    assert about(run)["Tests file"] == "tests.csv"


def test_synthetic_runs_say_so(workspace):
    run = save_run(workspace, synthetic=True)
    assert "(synthetic)" in run.label
    assert "SYNTHETIC" in about(run)["Data"]


def test_lists_are_newest_first_and_by_kind(workspace):
    for name, kind in [("a", "wells"), ("b", "water"), ("c", "wells")]:
        save_run(workspace, name, kind)
    assert [run.name for run in workspace.runs()] == ["c", "b", "a"]
    assert [run.name for run in workspace.runs("wells")] == ["c", "a"]


def test_deleting_twice_is_harmless_and_a_stale_tab_is_told(workspace):
    before, run = files(workspace), save_run(workspace)
    workspace.delete(run)
    workspace.delete(run)
    assert files(workspace) == before
    with pytest.raises(LeakcoreError, match="deleted in another tab"):
        run.results()


def test_a_model_without_its_inputs_says_so(workspace):
    with pytest.raises(LeakcoreError, match="without the file"):
        workspace.save_model("wells", builtin_model()).inputs()


@pytest.mark.parametrize("record", [b"", b"[]", b'{"format": 1, "content": {"name": "x"}}'])
def test_a_damaged_record_is_named_and_hides_no_other(workspace, record):
    good, bad = save_run(workspace), save_run(workspace)
    (bad.folder / "record.json").write_bytes(record)
    assert workspace.runs() == [good]
    (fault,) = workspace.unreadable()
    assert bad.id in fault and "damaged" in fault


@pytest.mark.parametrize(("file", "read"), [("input-table", "inputs"), ("results.parquet", "results")])
def test_a_damaged_file_is_named(workspace, file, read):
    run = save_run(workspace)
    (run.folder / file).write_bytes(b"id\n008\n")
    with pytest.raises(LeakcoreError, match=f"{file} is damaged"):
        getattr(run, read)()


def test_a_newer_workspace_is_refused(workspace):
    (workspace.root / "workspace.json").write_text(json.dumps({"format": 3, "content": {}}))
    with pytest.raises(LeakcoreError, match="newer leakcore"):
        Workspace(workspace.root)


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "taken").write_text("")
    with pytest.raises(LeakcoreError, match="Could not write to the workspace"):
        Workspace(tmp_path / "taken")


@pytest.mark.parametrize(
    "write",
    [
        save_run,
        lambda ws: ws.write_document("notes", {"a": 2}),
    ],
)
def test_a_full_disk_changes_nothing(workspace, monkeypatch, write):
    save_run(workspace)
    workspace.write_document("notes", {"a": 1})
    before = files(workspace)

    def full(descriptor):
        os.ftruncate(descriptor, 3)
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(LeakcoreError, match="No space left"):
        write(workspace)
    assert files(workspace) == before


# Ends itself, with no chance to clean up, as the n-th file of a save reaches the disk.
DYING = """
import itertools, os, sys
import pandas as pd
from leakcore.store.inputs import Inputs
from leakcore.workflows.lists import about
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload

workspace, count = Workspace(sys.argv[1]), itertools.count(1)
os.fsync = lambda descriptor: next(count) == int(sys.argv[2]) and os._exit(9)
with workspace.lock():
    workspace.write_document("notes", {"a": 2})
    inputs = Inputs(Upload("a.csv", b"a"))
    workspace.save_run("wells", "cut", pd.DataFrame({"a": [1]}), inputs=inputs, model=b"m", model_name="m")
"""


@pytest.mark.slow
@pytest.mark.parametrize(("file_number", "note"), [(1, 1), (3, 2), (5, 2)])
def test_a_kill_during_a_save_leaves_the_workspace_whole(workspace, file_number, note):
    run = save_run(workspace)
    workspace.write_document("notes", {"a": 1})
    assert subprocess.run([sys.executable, "-c", DYING, workspace.root, str(file_number)]).returncode == 9
    reopened = Workspace(workspace.root)
    with reopened.lock():
        assert (reopened.runs(), reopened.unreadable()) == ([run], [])
        assert reopened.read_document("notes") == {"a": note}

    (draft,) = workspace.root.rglob(".partial-*")
    os.utime(draft, (0, time.time() - 2 * 24 * 3600))
    assert Workspace(workspace.root).runs() == [run]
    assert not draft.exists()


@pytest.mark.slow
@pytest.mark.parametrize("shared", [True, False], ids=["two tabs", "two servers"])
def test_working_at_once_loses_nothing(workspace, shared):
    def work(number):
        own = workspace if shared else Workspace(workspace.root)
        run = save_run(own, str(number))
        with own.lock(), own.lock():
            own.write_document("seen", own.read_document("seen") | {run.name: run.id})
        if number % 2:
            own.delete(run)
        return len(own.runs())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(24)))
    assert len(workspace.read_document("seen")) == 24
    assert sorted(int(run.name) for run in workspace.runs()) == list(range(0, 24, 2))
    assert workspace.unreadable() == []
