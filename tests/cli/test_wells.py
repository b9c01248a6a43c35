import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from leakcore.demo import synthetic_wells
from leakcore.wells import load_model


@pytest.fixture
def tested(tmp_path):
    synthetic_wells(400, tested=True).table.to_csv(tmp_path / "tested.csv", index=False)
    return tmp_path / "tested.csv"


@pytest.mark.slow
def test_the_real_wells_check_train_and_score_unedited(leakcore, reference, tmp_path):
    wells = reference / "wells" / "alberta_tested_wells.csv"
    clean, model, ranked = tmp_path / "clean.csv", tmp_path / "alberta.model", tmp_path / "ranked.csv"
    assert leakcore("wells", "check", wells, "-o", clean).status == 0
    trained = leakcore("wells", "train", wells, "-o", model)
    assert "499 tested wells, 86 serious" in trained.out and "age alone gives 0.6" in trained.out
    assert leakcore("wells", "score", wells, "-o", ranked, "--model", model).status == 0
    scored = pd.read_csv(ranked)
    assert len(scored) == 499 and scored["balanced_probability"].notna().all()
    assert scored["latitude"].between(54.0, 57.3).all() and scored["longitude"].between(-120.1, -119.2).all()
    for source in (clean, ranked):
        leakcore("wells", "score", source, "-o", tmp_path / "again.csv", "--model", model)
        columns = ["well_id", "balanced_probability", "location_source"]
        pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "again.csv")[columns], scored[columns])


@pytest.mark.slow
def test_training_options_reach_the_model(leakcore, tested, tmp_path):
    options = (
        "--member",
        "sgd",
        "--member",
        "Decision tree",
        "--ratio",
        1.5,
        "--feature",
        "licensee",
        "--seed",
        7,
    )
    assert leakcore("wells", "train", tested, "-o", tmp_path / "m.model", *options).status == 0
    settings = load_model(tmp_path / "m.model").card.settings
    assert tuple(vars(settings).values()) == (("sgd", "decision_tree"), 1.5, ("licensee",), 7, (), ())


@pytest.mark.slow
def test_scoring_uses_the_starter_model_and_says_what_it_is(leakcore, tested, tmp_path):
    outcome = leakcore("wells", "score", tested, "-o", tmp_path / "top.xlsx", "--above", 0.6)
    top = pd.read_excel(tmp_path / "top.xlsx", engine="openpyxl")
    assert 0 < len(top) < 400 and (top["balanced_probability"] > 0.6).all()
    assert set(top["model"]) == {"Built-in starter model"} and "your own test history" in outcome.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("score", "tested.csv", "-o", "tested.csv"), "would be overwritten"),
        (("train", "tested.csv", "-o", "tested.csv"), "would be overwritten"),
        (("train", "tested.csv", "-o", "nowhere/m.model"), "does not exist"),
        (("score", "tested.csv", "-o", "out.docx"), "cannot write"),
        (("score", "tested.csv", "-o", "out.csv", "--above", 60), "from 0 to 1"),
        (("score", "tested.csv", "-o", "out.csv", "--realizations", 10**9), "from 1 to 10,000"),
        (("score", "tested.csv", "-o", "out.csv", "--seed", -1), "zero or more"),
        (("score", "tested.csv", "-o", "out.csv", "--model", "tested.csv"), "not a leakcore model"),
        (("score", "absent.csv", "-o", "out.csv"), "absent.csv"),
        (("check", "tested.csv", "--map", "Depth"), "Their header=field"),
    ],
)
def test_a_mistake_is_one_message_and_changes_no_file(leakcore, tested, monkeypatch, arguments, cause):
    monkeypatch.chdir(tested.parent)
    before = tested.read_bytes()
    outcome = leakcore("wells", *arguments)
    assert outcome.status == 2 and cause in outcome.err and outcome.err.count("\n") == 1
    assert list(tested.parent.iterdir()) == [tested] and tested.read_bytes() == before


def test_the_demo_is_marked_and_never_replaces_real_files(leakcore, tmp_path):
    sizes = ("--tested", 30, "--untested", 20, "--samples", 100)
    assert [leakcore("demo", tmp_path, *sizes).status for _ in range(2)] == [0, 0]
    tables = [
        pd.read_csv(tmp_path / f"{name}.csv") for name in ("tested_wells", "untested_wells", "water_samples")
    ]
    assert [len(table) for table in tables] == [30, 20, 100] and all(t["synthetic"].all() for t in tables)
    (tmp_path / "tested_wells.csv").write_text("UWI,Class\n")
    assert "not demo data" in leakcore("demo", tmp_path, *sizes).err
    assert (tmp_path / "tested_wells.csv").read_text() == "UWI,Class\n"


def test_impute_fills_numbers_and_leaves_the_rest(leakcore, tmp_path):
    x = np.arange(1.0, 61)
    table = pd.DataFrame(
        {"x": x, "site": [f"{n:03}" for n in range(60)], "y": np.where(x % 4, 2.5 * x, np.nan)}
    )
    table.to_csv(tmp_path / "in.csv", index=False)
    outcome = leakcore("impute", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--realizations", 3)
    filled = pd.read_csv(tmp_path / "out.csv", dtype={"site": str})
    assert "Filled 15 gaps" in outcome.out and list(filled) == ["realization", "x", "site", "y"]
    assert list(filled["realization"]) == [1] * 60 + [2] * 60 + [3] * 60
    assert list(filled["site"]) == list(table["site"]) * 3
    known = filled[filled["x"] % 4 > 0]
    assert (known["y"] == 2.5 * known["x"]).all() and filled["y"].corr(filled["x"]) > 0.95
    assert filled["y"].notna().all()


@pytest.mark.parametrize("kind", ["wells", "water"])
def test_a_stated_encoding_is_used(leakcore, tmp_path, kind):
    headers = {"wells": "well_id,measured_depth_m", "water": "sample_id,CH4"}[kind]
    (tmp_path / "in.csv").write_text(f"{headers}\nŁódź,12\n", "cp1250")
    leakcore(kind, "check", tmp_path / "in.csv", "--encoding", "cp1250", "-o", tmp_path / "out.csv")
    assert "Łódź" in (tmp_path / "out.csv").read_text("utf-8")


@pytest.mark.slow
def test_help_imports_nothing_heavy():
    script = "import sys, leakcore.cli; print(*{'numpy', 'pandas', 'numba', 'streamlit'} & set(sys.modules))"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
        == "\n"
    )


@pytest.mark.slow
def test_a_list_cut_at_a_threshold_gives_no_random_audit(leakcore, tested, tmp_path):
    model, cut = tmp_path / "m.model", tmp_path / "cut.csv"
    leakcore("wells", "train", tested, "-o", model, "--member", "logistic", "--ratio", 1)
    leakcore("wells", "score", tested, "--model", model, "--above", 0.6, "-o", cut)
    plan = ("plan", cut, "--visits", 10, "-o", tmp_path / "plan.csv")
    assert "without --above" in leakcore(*plan, "--audit-share", 0.2).err
    assert "only the wells above a threshold" in leakcore(*plan).out
