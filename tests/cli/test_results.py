import pandas as pd
import pytest

from leakcore.campaign import open_ledger
from leakcore.store.workspace import Workspace
from leakcore.wells.model import load_model
from leakcore.workflows.wells import save_demo


def test_a_wells_life_by_command(leakcore, tmp_path):
    def run(*words):
        return leakcore(*words, "--workspace", tmp_path / "work")

    (tmp_path / "crew.csv").write_text("Well,Result,Date\nA,FAILED,2024-05-01\nB,serious,2024-05-02\n")
    asked = run("add", "tests", tmp_path / "crew.csv")
    assert (asked.status, "--value" in asked.err) == (2, True)
    assert "2 new results" in run("add", "tests", tmp_path / "crew.csv", "--value", "failed=serious").out
    assert "A: serious and open" in run("wells", "correct", "A", "--flow-rate", "310").out
    assert "B: untested" in run("wells", "withdraw", "B", "--reason", "Wrong well").out
    assert "1 serious leak open, 1 overdue" in run("wells", "leaks", "-o", tmp_path / "leaks.csv").out
    [leak] = pd.read_csv(tmp_path / "leaks.csv").to_dict("records")
    assert (leak["well_id"], leak["found"], leak["flow_rate_m3_d"]) == ("A", "2024-05-01", 310)
    assert "A: no leak" in run("wells", "record", "A", "--date", "2024-06-01", "--result", "no leak").out
    assert "Name one by its date" in run("wells", "withdraw", "A").err
    assert "A: serious and open" in run("wells", "withdraw", "A", "--on", "2024-06-01").out
    assert "no run of wells" in run("wells", "retrain").err


@pytest.mark.slow
def test_retraining_by_command_follows_results_that_contradict_the_forecast(leakcore, tmp_path):
    workspace = Workspace(tmp_path / "work")
    before = save_demo(workspace).results()
    found = before[["well_id"]][:60].assign(
        result="non serious", test_date=f"{pd.Timestamp.today():%Y-%m-%d}"
    )
    found.to_csv(tmp_path / "crew.csv", index=False)
    leakcore("add", "tests", tmp_path / "crew.csv", "--workspace", workspace.root)
    recorded = open_ledger(workspace, synthetic=True).results.set_index("well_id")
    assert recorded["tier"][found["well_id"]].tolist() == before["tier"][:60].tolist()

    done = leakcore("wells", "retrain", "-o", tmp_path / "new.model", "--workspace", workspace.root)
    assert "60 field results added" in done.out
    assert load_model(tmp_path / "new.model").card.update.wells == 60
    after = workspace.runs("wells")[0].results()
    were, are = (each["calibrated_probability"][before.index[60:120]].mean() for each in (before, after))
    assert are < 0.75 * were
