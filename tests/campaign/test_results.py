import io
from datetime import datetime

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leakcore import LeakcoreError
from leakcore.campaign import (
    Ledger,
    PlanSettings,
    crew_table,
    hit_rates,
    leak_rates,
    make_plan,
    measured_leak_rates,
    read_results,
    write_plan,
)
from leakcore.campaign.results import Change
from leakcore.tables.reading import Upload
from leakcore.wells.splits import IF_IT_LEAKS, SERIOUS_LEAK


def test_a_workbook_edited_in_a_spreadsheet_comes_back_with_its_predictions(scores, tmp_path):
    scores = scores.assign(Result="their own", Outcome="also theirs")
    write_plan(make_plan(scores, PlanSettings(4)), tmp_path / "plan.xlsx")
    book = openpyxl.load_workbook(tmp_path / "plan.xlsx")
    sheet = book["Field plan"]
    column = [cell.value for cell in sheet[1]].index("result") + 1
    for row, cells in {
        2: ["Serious ", datetime(2024, 5, 1), "=bubbles"],
        4: ["NO LEAK"],
        5: ["Non-serious"],
    }.items():
        for offset, value in enumerate(cells):
            sheet.cell(row, column + offset, value).data_type = "s" if isinstance(value, str) else "d"
    book.save(buffer := io.BytesIO())
    reading = read_results(Upload("back.xlsx", buffer.getvalue()))
    assert reading.data[
        ["well_id", "result", "chosen_because", "calibrated_probability"]
    ].to_numpy().tolist() == [
        ["W001", "serious", "rank", 0.4975],
        ["W003", "no leak", "rank", 0.4875],
        ["W004", "non serious", "rank", 0.4825],
    ]
    assert reading.data.loc[0, ["test_date", "field_notes"]].tolist() == [
        pd.Timestamp("2024-05-01"),
        "=bubbles",
    ]
    assert (reading.rows_in, reading.left_out) == (4, {"no result yet": 1})


@pytest.mark.parametrize("extension", ["csv", "tsv", "parquet", "gpkg", "geojson"])
def test_other_formats_come_back_alike(filled, extension):
    results = ["serious", None, "no leak"]
    pd.testing.assert_frame_equal(filled(results, f"back.{extension}").data, filled(results).data)


def test_a_typed_table_needs_only_ids_and_results():
    text = "Spring campaign\n\nUWI;Field Result;Comments\n00420;no leak;\n\n00421;SERIOUS;vent open\n"
    data = read_results(Upload("typed.csv", text.encode())).data
    assert data[["well_id", "result"]].to_numpy().tolist() == [["00420", "no leak"], ["00421", "serious"]]
    assert data["tier"].isna().all()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("well_id,result\nA,\nB,\n", "no results yet"),
        ("well_id,depth\nA,1\n", "no result column"),
        ("result,notes\nserious,x\n", "no well ID column"),
        ("well_id,result\nA,serious\n,serious\n", "Row 3 of bad.csv has a result but no well ID"),
        ("well_id,result\nA,serious\nB,gate locked\n", "gate locked"),
    ],
)
def test_a_file_that_cannot_be_recorded_is_refused_by_its_cause(text, cause):
    with pytest.raises(LeakcoreError, match=cause):
        read_results(Upload("bad.csv", text.encode()))


def test_a_column_of_the_users_own_is_not_taken_for_an_unfilled_result(scores):
    with pytest.raises(LeakcoreError, match="no results yet"):
        read_results(crew_table(make_plan(scores.assign(Outcome="serious"), PlanSettings(4))))


def typed(text, name="typed.csv"):
    return read_results(Upload(name, text.encode()))


def standing(ledger):
    return dict(ledger.results[["well_id", "result"]].to_numpy())


def test_a_file_imported_twice_changes_nothing(filled):
    reading = filled(["serious", "no leak", None, "non serious"])
    once, first = Ledger().add(reading)
    twice, second = once.add(reading)
    assert (first, second) == (Change(3, 0, 0), Change(0, 3, 0))
    pd.testing.assert_frame_equal(once.history.reports, twice.history.reports)
    assert standing(twice) == {"W001": "serious", "W002": "no leak", "W004": "non serious"}


def test_a_fuller_copy_adds_only_what_is_new(filled):
    ledger, _ = Ledger().add(filled(["serious", None]))
    ledger, change = ledger.add(filled(["serious", "no leak"]))
    assert (change, standing(ledger)) == (Change(1, 1, 0), {"W001": "serious", "W002": "no leak"})


def test_copies_of_a_result_fill_in_each_others_blanks(filled):
    ledger, _ = Ledger().add(typed("well,result,test date\nW001,serious,2024-05-01\n"))
    [row] = ledger.add(filled(["serious"]))[0].results.to_dict("records")
    assert (row["test_date"], row["tier"]) == (pd.Timestamp("2024-05-01"), "test first")


def test_a_conflict_is_shown_not_overwritten_and_raised_again_by_a_later_file(filled):
    ledger, _ = Ledger().add(filled(["serious", "no leak"]))
    ledger, change = ledger.add(typed("well,result\nW001,no leak\n"))
    assert (change, standing(ledger)["W001"]) == (Change(0, 0, 1), "serious")
    assert ledger.conflicts[["result", "file", "standing"]].to_numpy().tolist() == [
        ["serious", "filled.xlsx", "recorded"],
        ["no leak", "typed.csv", "in conflict"],
    ]
    key = ledger.conflicts["well_key"].iloc[0]
    settled = ledger.settle(key, "no leak")
    assert (standing(settled)["W001"], len(settled.conflicts)) == ("no leak", 0)
    again, change = settled.add(filled(["serious", "no leak"], "again.csv"))
    assert (standing(again)["W001"], change) == ("no leak", Change(0, 1, 1))
    with pytest.raises(LeakcoreError, match='No file gave "non serious"'):
        ledger.settle(key, "non serious")


def test_of_two_results_in_one_file_neither_stands_but_the_well_was_visited():
    ledger, change = Ledger().add(
        typed("well,result\n100/06-12-045-08W5/00,serious\n100061204508W502,no leak\n")
    )
    assert (change, standing(ledger), len(ledger.tested)) == (Change(0, 0, 2), {}, 1)


def test_a_retest_gives_the_label_and_the_first_test_the_hit_rate():
    rows = "A,no leak,2023-05-01\nA,serious,2024-05-01\nB,no access,2024-05-01\n"
    ledger, _ = Ledger().add(typed("well,result,test date\n" + rows))
    assert (standing(ledger), ledger.tested) == ({"A": "serious"}, ["A"])
    assert ledger.first_results["result"].tolist() == ["no leak"]


claims = st.lists(
    st.tuples(st.sampled_from("ABC"), st.sampled_from(["serious", "no leak"])), min_size=1, max_size=3
)


@settings(max_examples=20, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(claims, min_size=1, max_size=3))
def test_no_import_changes_a_standing_result_or_hides_a_disagreement(files):
    ledger, told = Ledger(), {}
    for rows in files:
        before = standing(ledger)
        ledger, _ = ledger.add(
            typed("well id,result\n" + "".join(f"{well},{result}\n" for well, result in rows))
        )
        for well, result in rows:
            told.setdefault(well, set()).add(result)
        assert before.items() <= standing(ledger).items()
        assert set(ledger.conflicts["well_id"]) == {well for well in told if len(told[well]) > 1}


@pytest.fixture
def results():
    rows = [
        ("serious", "rank", "test first", 0.6),
        ("non serious", "RANK", "test first", 0.4),
        ("no leak", "rank", "test first", 0.2),
        ("no leak", "random audit", "low", 0.1),
        ("serious", "must visit: complaint", "outside model", None),
        ("serious", None, None, None),
    ]
    columns = ["result", "chosen_because", "tier", "calibrated_probability"]
    return pd.DataFrame(rows, columns=columns).assign(model="m", probability_of=SERIOUS_LEAK)


def test_hit_rates_stand_beside_the_prediction_with_audit_wells_apart(results):
    rates = hit_rates(results)
    assert rates[["group", "tier", "wells", "serious"]].to_numpy().tolist() == [
        ["chosen by rank", "test first", 3, 1],
        ["random audit", "low", 1, 0],
        ["chosen otherwise", "outside model", 1, 1],
    ]
    assert rates.loc[0, ["predicted", "rate", "low", "high"]].tolist() == pytest.approx(
        [0.4, 1 / 3, 0.0615, 0.7923], abs=1e-4
    )


def test_an_if_it_leaks_model_is_judged_on_leaking_wells_alone(results):
    rates = hit_rates(results.assign(probability_of=IF_IT_LEAKS))
    assert rates.loc[0, ["visited", "wells", "predicted", "rate"]].tolist() == [3, 2, 0.5, 0.5]
    assert pd.isna(rates.loc[1, "rate"])


def test_each_group_has_its_own_leak_rate_and_special_visits_feed_no_plan(results):
    assert leak_rates(results)[["tested", "leaking"]].to_numpy().tolist() == [[3, 2], [1, 0], [2, 2]]
    measured = measured_leak_rates(results)
    assert {group: rate.rate for group, rate in measured.items()} == {
        "chosen by rank": 0.625,
        "random audit": 0.25,
    }


def test_no_results_give_empty_tables():
    none = Ledger().results
    assert (len(hit_rates(none)), len(leak_rates(none)), measured_leak_rates(none)) == (0, 0, {})
