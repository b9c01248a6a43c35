import hashlib

import openpyxl
import pandas as pd
import pytest

from leakcore.demo.wells import synthetic_wells
from leakcore.store.workspace import Workspace
from leakcore.tables.writing import FORMATS, write_table
from leakcore.wells.reading import read_wells
from leakcore.wells.scoring import score
from leakcore.wells.training import TrainSettings, train
from leakcore.workflows.plans import all_plans


@pytest.fixture(scope="module")
def scores():
    model = train(synthetic_wells(600, tested=True).reading(), TrainSettings(("logistic",), 1.27))
    table = synthetic_wells(200, tested=False).table.assign(Area="=north")
    return score(read_wells(table), model, realizations=8)


@pytest.fixture
def plan(leakcore, scores, tmp_path):
    """Plan from a scores file, and give the list and what was printed."""
    write_table(scores, tmp_path / "scores.csv")

    def run(*options, source="scores.csv"):
        outcome = leakcore("plan", tmp_path / source, "--visits", 20, "-o", tmp_path / "plan.csv", *options)
        assert outcome.status == 0, outcome.err
        return pd.read_csv(tmp_path / "plan.csv", dtype={"licence": str}), outcome.out

    return run


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.slow
def test_scores_in_any_format_give_the_best_wells(plan, scores, tmp_path, extension):
    write_table(scores, tmp_path / f"in{extension}", about={"Model": "m"})
    wells, said = plan(source=f"in{extension}")
    assert (
        wells[["well_id", "licence"]].to_numpy().tolist()
        == scores[["well_id", "licence"]][:20].to_numpy().tolist()
    )
    assert wells["latitude"].tolist() == pytest.approx(scores["latitude"][:20].tolist())
    assert (set(wells["Area"]), set(wells["synthetic"])) == ({"'=north"}, {True})
    assert "Expected serious per 100 leaking wells" in said
    assert "synthetic" in said


def test_scores_resorted_and_saved_by_a_european_spreadsheet_give_the_same_plan(plan, scores, tmp_path):
    table = scores.sort_values("well_id").rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    (tmp_path / "saved.csv").write_text(f"Spring list\n\n{table}\n")
    (theirs, said), (ours, expected) = plan(source="saved.csv"), plan()
    pd.testing.assert_frame_equal(theirs.iloc[:, :20], ours.iloc[:, :20])
    assert said == expected


def test_rules_reach_the_list(plan, scores):
    best, worst = scores["well_id"].iloc[[0, -1]]
    wells, said = plan(
        *("--must", f"{worst}=a = b", "--exclude", f"{best}=sold", "--audit-share", 0.1),
        *("--licensee-cap", 2, "--trip-size", 3, "--leak-rate", 0.1),
    )
    assert wells["chosen_because"].tolist() == ["must visit: a = b", *["rank"] * 17, *["random audit"] * 2]
    assert best not in set(wells["well_id"])
    assert (wells["licensee"].value_counts().max(), wells["stop"].max()) == (2, 3)
    assert f"Expected serious leaks: {wells['calibrated_probability'].sum() / 10:.1f} (90%" in said


@pytest.mark.slow
def test_a_filled_plan_moves_the_next_one_on_and_gives_its_leak_rate(plan, leakcore, scores, tmp_path):
    first, _ = plan()
    first.assign(result=["serious"] * 4 + ["no leak"] * 15 + [None]).to_csv(
        tmp_path / "filled.csv", index=False
    )
    second, said = plan("--results", tmp_path / "filled.csv")
    assert second["rank"].tolist() == list(range(20, 40))
    assert f"Expected serious leaks: {second['calibrated_probability'].sum() * 4.5 / 20:.1f}" in said


def test_water_is_read_from_its_scored_file(plan, scores, tmp_path):
    samples = scores[["latitude", "longitude"]][-1:].assign(sample_id="007", status="likely anomalous")
    write_table(samples.assign(sample_date=pd.Timestamp("2023-01-02")), tmp_path / "water.xlsx")
    wells, _ = plan("--water", tmp_path / "water.xlsx", "--water-km", 0.05, "--water-visits", 1)
    assert wells.loc[0, ["rank", "near_water"]].tolist() == [200, "0.0 km from sample 007"]


@pytest.mark.slow
def test_the_workbook_names_its_input(plan, leakcore, tmp_path):
    leakcore("plan", tmp_path / "scores.csv", "--visits", 5, "-o", tmp_path / "plan.xlsx")
    about = dict(openpyxl.load_workbook(tmp_path / "plan.xlsx")["About"].values)
    assert about["Scores SHA-256"] == hashlib.sha256((tmp_path / "scores.csv").read_bytes()).hexdigest()


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("well_id,depth\nA,1\n", [], "not a table of scored wells"),
        (
            "rank,well_id,balanced_probability\n1,A,85\n",
            [],
            'Row 2 of in.csv has "85" as its balanced_probability',
        ),
        ("rank,well_id,balanced_probability\n1,A,0.5\n", ["--must", "A"], "takes a well and a reason"),
        ("rank,well_id,balanced_probability\n1,A,0.5\n", ["-o", "in.csv"], "would be overwritten"),
    ],
)
def test_a_mistake_is_one_message(leakcore, tmp_path, monkeypatch, text, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(text)
    outcome = leakcore("plan", "in.csv", "--visits", 5, "-o", "out.csv", *options)
    assert (outcome.status, cause in outcome.err, (tmp_path / "out.csv").exists()) == (2, True, False)


def test_a_filled_plan_is_never_overwritten(plan, leakcore, tmp_path):
    plan()
    wells, _ = plan()
    wells.assign(result="serious").to_csv(tmp_path / "plan.csv", index=False)
    outcome = leakcore("plan", tmp_path / "scores.csv", "--visits", 5, "-o", tmp_path / "plan.csv")
    assert (outcome.status, "has been filled in" in outcome.err) == (2, True)
    assert set(pd.read_csv(tmp_path / "plan.csv")["result"]) == {"serious"}


def test_renamed_columns_are_mapped_in_each_file(plan, scores, tmp_path):
    write_table(scores.rename(columns={"rank": "Order"}), tmp_path / "renamed.csv")
    (tmp_path / "found.csv").write_text(f"well_id,Verdict\n{scores['well_id'].iloc[0]},serious\n")
    maps = ("--map", "Order=rank", "--map", "@results Verdict=result")
    wells, _ = plan("--results", tmp_path / "found.csv", *maps, source="renamed.csv")
    assert wells["rank"].tolist() == list(range(2, 22))


@pytest.mark.slow
def test_the_real_wells_give_a_plan_of_retests_marked_as_approximate(plan, leakcore, reference, tmp_path):
    leakcore("wells", "score", reference / "wells/alberta_tested_wells.csv", "-o", tmp_path / "real.csv")
    wells, said = plan(source="real.csv")
    assert set(wells["location_source"]) == {"UWI (bottom-hole, approximate)"}
    assert (len(wells), wells["earlier_result"].notna().all(), wells["result"].isna().all()) == (
        20,
        True,
        True,
    )
    assert "this is a retest: 20 planned wells" in said


@pytest.mark.slow
def test_with_a_workspace_the_plan_is_kept_and_the_next_takes_other_wells(plan, leakcore, tmp_path):
    folder = ("--workspace", tmp_path / "agency")
    first, said = plan(*folder, "--name", "Spring", "--issue")
    second, _ = plan(*folder)
    assert (second["rank"].tolist(), 'Saved as "Spring"' in said) == (list(range(21, 41)), True)
    assert plan()[0]["well_id"].tolist() == first["well_id"].tolist()
    unwritable = leakcore(
        "plan", tmp_path / "scores.csv", "--visits", 5, "-o", tmp_path / "no/plan.csv", *folder
    )
    kept = [each.label for each in all_plans(Workspace(tmp_path / "agency"))]
    assert (unwritable.status, kept) == (2, ["Plan 1 · draft · 20 visits", "Spring · issued · 20 visits"])


def test_conditions_narrow_the_plan_but_never_bias_its_audit(plan, scores):
    licensee = scores["licensee"].mode()[0]
    assert set(plan("--where", f"licensee={licensee}")[0]["licensee"]) == {licensee}
    assert len(plan("--where", "rank<6")[0]) == 5
    wells, said = plan("--where", "rank<6", "--audit-share", 0.2)
    assert (len(wells), "Conditions on the score were dropped" in said) == (20, True)


@pytest.mark.slow
def test_orphan_wells_that_no_model_can_score_give_a_plan(plan, leakcore, reference, tmp_path):
    orphans = reference / "wells/new_york_orphans.csv"
    assert leakcore("wells", "rank", orphans, "--by", "near:towns", "-o", tmp_path / "ranked.csv").status == 0
    wells, said = plan("--audit-share", 0.1, source="ranked.csv")
    assert (len(wells), wells["trip"].notna().all(), "18 by priority" in said) == (20, True, True)
    assert "probabilit" not in f"{said} {list(wells)}"
