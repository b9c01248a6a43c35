from datetime import date

import pandas as pd
import pytest

from leakcore import LeakcoreError
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Ambiguous, ReadOptions, Upload
from leakcore.wells import history
from leakcore.wells.importing import add_wells
from leakcore.wells.reading import read_wells
from leakcore.workflows import results

MAY = date(2024, 5, 1)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace", "ana")


def add(workspace, *rows, header="well,result,test date", options=None):
    file = Upload("crew.csv", "\n".join([header, *rows]).encode())
    return results.add_tests(workspace, file, options)


def standing(workspace):
    tests = history.tests(workspace.register())
    return list(zip(tests["test_date"].dt.strftime("%m-%d").fillna(""), tests["result"], strict=True))


def questions(workspace):
    return history.history(workspace.register()).questions


def test_a_file_added_twice_is_one_import(workspace):
    first, second = (add(workspace, "A,serious,2024-05-01", "B,could not locate,") for _ in range(2))
    assert (first.new, second.new, second.id) == (True, False, first.id)
    results.take_back_file(workspace, first.id)
    assert standing(workspace) == []


def test_the_very_same_file_corrects_a_result_back(workspace):
    for result in ("serious", "no leak", "serious"):
        said = add(workspace, f"A,{result},2024-05-01").summary[-1]
    assert (standing(workspace), "1 corrected" in said) == ([("05-01", "serious")], True)


def test_each_sheet_of_a_workbook_is_recorded(workspace, tmp_path):
    with pd.ExcelWriter(tmp_path / "crews.xlsx") as book:
        for sheet in ("North", "South"):
            pd.DataFrame({"Well": [sheet], "Result": "serious"}).to_excel(book, sheet_name=sheet, index=False)
    for sheet in ("North", "South"):
        results.add_tests(workspace, tmp_path / "crews.xlsx", ReadOptions({"@sheet": sheet}))
    assert history.tests(workspace.register())["well_id"].tolist() == ["North", "South"]


def test_a_file_read_again_with_its_dates_put_right_replaces_its_first_reading(workspace):
    for day_first in (False, True):
        add(workspace, "A,serious,03/04/2024", options=ReadOptions(day_first=day_first))
    assert standing(workspace) == [("04-03", "serious")]


@pytest.mark.parametrize("header", ["well,result,test date,notes", "well_id,result,test_date,field_notes"])
class TestEitherKindOfFile:
    def test_a_date_in_the_future_is_refused(self, workspace, header):
        with pytest.raises(LeakcoreError, match=r"2072-05-01.*future"):
            add(workspace, "A,serious,2024-05-01,", "B,serious,2072-05-01,", header=header)
        assert standing(workspace) == []

    def test_a_note_on_an_untested_well_is_kept(self, workspace, header):
        add(workspace, "A,serious,,", "B,,,Bull in the field", "C,,,", header=header)
        assert history.timeline(workspace.register(), "B")["notes"].tolist() == ["Bull in the field"]
        assert list(history.states(workspace.register()).index) == ["A"]

    def test_an_unknown_word_is_a_question(self, workspace, header):
        rows = ("A,serious,,", "B,Gate locked,,")
        with pytest.raises(Ambiguous, match="Gate locked"):
            add(workspace, *rows, header=header)
        add(workspace, *rows, header=header, options=ReadOptions(values={"gate locked": "no access"}))
        assert standing(workspace) == [("", "serious"), ("", "no access")]

    def test_measurements_are_kept_in_metric_units(self, workspace, header):
        add(workspace, "A,serious,,,North,310,500", header=f"{header},crew,flow_rate_m3_d,pressure_kpa")
        [test] = history.tests(workspace.register()).to_dict("records")
        assert [test[name] for name in ("crew", "flow_rate_m3_d", "pressure_kpa", "recorded_by")] == [
            "North",
            310,
            500,
            "ana",
        ]


def test_results_find_their_wells_by_licence_or_by_the_agencys_own_id(workspace):
    wells = pd.DataFrame({"well_id": ["X1", "X2"], "UWI": ["100/01-02-003-04W5/00", "100/01-02-004-04W5/00"]})
    add_wells(workspace.register(), read_wells(wells.assign(Licence=["0011", "0012"])))
    add(workspace, "11,serious", header="licence,result")
    said = add(workspace, "X2,no leak,", "X3,no leak,").summary
    assert list(history.labels(workspace.register()).index) == ["100010200304W5", "100010200404W5", "X3"]
    assert any('not known here: "X3"' in line for line in said)


def test_an_unmarked_file_of_synthetic_wells_stays_out_of_the_real_register(workspace):
    wells = read_wells(pd.DataFrame({"Well ID": ["S1"], "TD (m)": [900], "synthetic": True}))
    add_wells(workspace.register(synthetic=True), wells)
    add(workspace, "S1,serious,")
    assert (len(history.tests(workspace.register(synthetic=True))), standing(workspace)) == (1, [])


def test_a_correction_keeps_who_and_when_and_can_be_withdrawn(workspace):
    add(workspace, "A,serious,2024-05-01")
    other = Workspace(workspace.root, "ben")
    changes = {"result": "no leak", "test_date": "2024-05-02"}
    results.correct_result(other, *results.result_on(other, "a", None), changes)
    assert standing(workspace) == [("05-02", "no leak")]
    results.withdraw_result(workspace, *results.result_on(workspace, "A", None), "Wrong well")
    told = history.timeline(workspace.register(), "A").fillna({"withdrawn_by": "", "reason": ""})
    assert told[["result", "standing", "recorded_by", "withdrawn_by", "reason"]].to_numpy().tolist() == [
        ["serious", "recorded", "ana", "", ""],
        ["no leak", "withdrawn", "ben", "ana", "Wrong well"],
    ]
    assert told["recorded_at"].is_monotonic_increasing


def test_an_edit_from_a_stale_view_is_refused(workspace):
    add(workspace, "A,serious,2024-05-01")
    key, report = results.result_on(workspace, "A", MAY)
    seen = history.well_history(workspace.register(), key).revision
    add(workspace, "B,serious,2024-05-01")
    results.correct_result(Workspace(workspace.root, "ben"), key, report, {"notes": "Hissing"}, revision=seen)
    with pytest.raises(LeakcoreError, match="changed by ben"):
        results.withdraw_result(workspace, key, report, revision=seen)
    with pytest.raises(LeakcoreError, match="no longer stands"):
        results.correct_result(workspace, key, report, {"result": "no leak"})


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_file_that_brings_back_what_a_person_overruled_is_a_question(workspace, withdrawn):
    add(workspace, "A,serious,2024-05-01")
    target = results.result_on(workspace, "A", MAY)
    if withdrawn:
        results.withdraw_result(workspace, *target)
    else:
        results.correct_result(workspace, *target, {"result": "no leak"})
    before = standing(workspace)
    assert "1 in conflict" in add(workspace, "A,serious,2024-05-01").summary[-1]
    assert standing(workspace) == before
    results.settle_question(workspace, "A", questions(workspace)["id"].iloc[-1])
    assert (standing(workspace), len(questions(workspace))) == ([("05-01", "serious")], 0)


@pytest.mark.parametrize("undated_first", [False, True])
@pytest.mark.parametrize(
    ("chosen", "both", "expected"),
    [
        ("serious", False, {("05-01", "serious")}),
        ("no leak", False, {("05-01", "no leak")}),
        ("no leak", True, {("05-01", "serious"), ("", "no leak")}),
    ],
)
def test_each_answer_to_an_undated_result(workspace, undated_first, chosen, both, expected):
    for row in sorted(["A,serious,2024-05-01", "A,no leak,"], reverse=not undated_first):
        add(workspace, row)
    asked = questions(workspace).set_index("result")["id"]
    results.settle_question(workspace, "A", asked[chosen], both=both)
    assert (set(standing(workspace)), len(questions(workspace))) == (expected, 0)


@pytest.mark.parametrize(
    ("well", "result", "day", "details", "cause"),
    [
        ("Z", "serious", MAY, {}, "not the ID or licence"),
        ("A", "bad", "2024-06-01", {}, "one of the results"),
        ("A", None, "2024-06-01", {"notes": " "}, "Give a note"),
        ("A", "repaired", "2072-01-01", {}, "future"),
        ("A", "serious", "2024-06-01", {"pressure_kpa": -1}, "zero or more"),
        ("A", "serious", "2024-06-01", {"colour": "red"}, 'no "colour"'),
        ("A", "no leak", MAY, {}, "already has a result on that day"),
    ],
)
def test_an_event_that_cannot_be_right_is_refused(workspace, well, result, day, details, cause):
    add(workspace, "A,serious,2024-05-01")
    with pytest.raises(LeakcoreError, match=cause):
        results.record_event(workspace, well, result, day, **details)
    results.record_event(workspace, "A", "repaired", MAY, crew="North")
    assert standing(workspace) == [("05-01", "serious"), ("05-01", "repaired")]


def test_a_correction_never_displaces_another_days_test(workspace):
    add(workspace, "A,serious,2024-05-01", "A,no leak,2024-06-01")
    with pytest.raises(LeakcoreError, match="Name one by its date"):
        results.result_on(workspace, "A", None)
    target = results.result_on(workspace, "A", MAY)
    with pytest.raises(LeakcoreError, match="another result on that day"):
        results.correct_result(workspace, *target, {"test_date": "2024-06-01"})
    with pytest.raises(LeakcoreError, match="Nothing was changed"):
        results.correct_result(workspace, *target, {"result": "serious"})
