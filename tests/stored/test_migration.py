"""A workspace of 0.1.0 enters the register whole, and a kill during that or an import loses nothing."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from leakcore import LeakcoreError, campaign
from leakcore.campaign.plan_records import plans
from leakcore.store.backup import back_up
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.wells import history
from leakcore.workflows import migration
from leakcore.workflows.register import TABLES, add_wells, exported, holdings
from tests.stored.killing import JOBS

pytestmark = pytest.mark.slow
HERE = Path(__file__).parent
RELEASED, CONFLICTS = HERE / "0.1.0" / "workspace", HERE / "conflicts-0.1.0" / "workspace"
KILLS = os.environ.get("LEAKCORE_KILLS", "6")
"""How many points to kill at, evenly spread. Set it to 1000 to try every one."""


def opened(source, folder):
    return Workspace(shutil.copytree(source, folder / "workspace"))


def contents(workspace, synthetic=True):
    register = workspace.register(synthetic)
    tables = [
        exported(register, name).drop(columns="recorded_at", errors="ignore").to_csv() for name in TABLES
    ]
    saved = [each.id for each in (*workspace.runs(), *workspace.models())]
    return (
        tables,
        saved,
        len(register.imports()),
        len(plans(register)),
        len(history.history(register).questions),
    )


def killed(job, source, folder):
    """The workspace after the whole job, and each copy that was killed during it."""
    subprocess.run(
        [sys.executable, HERE / "killing.py", job, source, folder, KILLS], check=True, timeout=1500
    )
    copies = sorted(folder.glob("killed-*"))
    assert len(copies) >= 6
    return Workspace(folder / "whole"), copies


def test_the_released_workspace_migrates_whole_and_only_once(tmp_path):
    workspace = opened(RELEASED, tmp_path)
    register = workspace.register(synthetic=True)
    assert vars(holdings(register)) == {"wells": 250 + 60, "retired": 0, "tests": 250 + 8, "samples": 700}
    assert len(plans(register)) == 1 and workspace.register().imports().empty
    assert json.loads((workspace.root / "workspace.json").read_text())["format"] == 2
    for path in (path for path in RELEASED.glob("*/**/*") if path.is_file()):
        assert (workspace.root / path.relative_to(RELEASED)).read_bytes() == path.read_bytes()
    assert Workspace(workspace.root).register(synthetic=True).version == register.version


def test_migrated_results_have_a_checksum(tmp_path):
    [run] = opened(RELEASED, tmp_path).runs("wells")
    run.results().iloc[::-1].to_parquet(run.folder / "results.parquet")
    with pytest.raises(LeakcoreError, match="damaged"):
        run.results()


def test_conflicts_corrections_and_later_files_keep_their_meaning(tmp_path):
    workspace = opened(CONFLICTS, tmp_path)
    register = workspace.register(synthetic=True)
    wells = exported(register, "wells").set_index("well_id")
    assert len(wells) == 250 + 30
    assert wells["measured_depth_m"][wells["District"] == "North"].tolist() == [1234] * 20
    assert wells["label"][["SYN-U2-000017", "SYN-U2-000028"]].tolist() == ["serious", "no leak"]
    assert len(campaign.open_ledger(workspace, synthetic=True).tested) == 250 + 6
    for disputed in ("SYN-U2-000028", "SYN-U2-000029", "SYN-U2-000026", "SYN-U2-000016"):
        assert history.timeline(register, disputed)["result"].nunique() == 2
    assert not register.imports()["name"].str.contains("field result").any()


def test_a_file_that_todays_reader_refuses_enters_as_it_was_read_then(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise LeakcoreError("Is it in feet?")

    monkeypatch.setattr(migration, "read_wells", refuse)
    monkeypatch.setattr(migration, "read_samples", refuse)
    register = opened(RELEASED, tmp_path).register(synthetic=True)
    assert exported(register, "wells")["Crew"].tolist() == ["=A"] * 60
    assert exported(register, "samples")["CH4"].count() > 150
    assert register.activity()["detail"].str.contains("synthetic_history.csv: Is it in feet").any()


def test_a_kill_during_the_migration_loses_nothing(tmp_path):
    whole, copies = killed("migrate", CONFLICTS, tmp_path)
    expected = contents(whole)
    for copy in copies:
        assert contents(Workspace(copy)) == expected, copy.name
        back_up(Workspace(copy), tmp_path / "checked.zip")


def test_a_kill_during_an_import_leaves_it_whole_or_absent(tmp_path):
    start = Workspace(tmp_path / "start")
    add_wells(start, Upload("may.csv", b"well_id,TD (m),Result\nA,900,\nB,1200,serious\n"))
    whole, copies = killed("refresh", start.root, tmp_path)
    before, after, seen = contents(start, False), contents(whole, False), []
    for copy in copies:
        seen.append([before, after].index(contents(Workspace(copy), False)))
        JOBS["refresh"](copy)
        assert contents(Workspace(copy), False) == after
    assert set(seen) == {0, 1}
