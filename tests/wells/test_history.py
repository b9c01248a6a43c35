import random
from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leakcore import LeakcoreError
from leakcore.store.workspace import Workspace
from leakcore.wells import history
from leakcore.wells.entries import Change
from leakcore.wells.events import FROM_FIELD, WITH_WELLS
from leakcore.wells.reading import read_wells, reports
from leakcore.wells.reading.labels import OUTCOMES
from leakcore.wells.states import Intervals

MAY, JUNE, JULY = "2024-05-01", "2024-06-01", "2024-07-01"


@pytest.fixture
def register(tmp_path):
    return Workspace(tmp_path, "ana").register()


def add(register, *rows, origin=FROM_FIELD, **columns):
    table = pd.DataFrame(rows, columns=["well_key", "result", "test_date"])
    table = table.assign(well_id=table["well_key"], source="file", **columns)
    return history.add_tests(register, table, register.add_import("tests", "file", "", len(rows)), origin)


def results(register):
    return history.tests(register)["result"].tolist()


def ago(days):
    return str(date.today() - timedelta(days))


def test_a_later_date_is_a_retest_and_no_repair_erases_the_label(register):
    add(register, ("A", "no leak", JULY))
    assert add(register, ("A", "repaired", JUNE), ("A", "serious", MAY)) == Change(2, 0, 0)
    assert results(register) == ["serious", "repaired", "no leak"]
    assert (history.labels(register)["A"], history.states(register)["A"]) == ("serious", "no leak")
    assert history.history(register).questions.empty


def test_a_leak_found_repaired_and_retested_in_a_day_is_three_events(register):
    add(register, ("A", "no leak", MAY), ("A", "serious", MAY), ("A", "repaired", MAY))
    assert results(register) == ["serious", "repaired", "no leak"]


@pytest.mark.parametrize("last", ["serious", "not tested"])
def test_a_result_can_be_corrected_back_or_to_not_tested(register, last):
    add(register, ("A", "serious", MAY))
    add(register, ("A", "no leak", MAY))
    assert add(register, ("A", last, MAY)) == Change(0, 0, 0, 1)
    assert results(register) == [last]
    assert ("A" in history.labels(register)) == ("A" in history.states(register)) == (last == "serious")


def test_an_old_file_of_wells_undoes_no_correction(register):
    add(register, ("A", "serious", MAY), origin=WITH_WELLS)
    add(register, ("A", "no leak", MAY))
    assert add(register, ("A", "serious", MAY), origin=WITH_WELLS, notes="reworded") == Change(0, 1, 0)
    assert results(register) == ["no leak"]


def test_a_corrected_measurement_counts_and_a_blank_erases_nothing(register):
    add(register, ("A", "serious", MAY), flow_rate_m3_d=310.0, crew="North")
    assert add(register, ("A", "serious", MAY), flow_rate_m3_d=31.0) == Change(0, 0, 0, 1)
    assert history.tests(register)[["flow_rate_m3_d", "crew"]].to_numpy().tolist() == [[31.0, "North"]]


def test_a_correction_keeps_the_prediction_made_before_the_visit(register):
    add(register, ("A", "no leak", MAY), tier="low")
    add(register, ("A", "serious", MAY), tier="test first")
    assert history.tests(register)["tier"].tolist() == ["low"]


def test_of_two_results_of_one_day_in_one_file_the_worse_stands_meanwhile(register):
    for _ in range(2):
        add(register, ("A", "non serious", MAY), ("A", "serious", MAY))
        assert (results(register), len(history.history(register).questions)) == (["serious"], 2)


@pytest.mark.parametrize(
    ("files", "standing", "asked"),
    [
        ([("serious", None), ("no leak", None)], ["serious"], True),
        ([("serious", None), ("not tested", None)], ["serious"], True),
        ([("serious", MAY), ("no leak", None)], ["serious"], True),
        ([("serious", MAY), ("not tested", None)], ["serious"], True),
        ([("serious", None), ("no leak", MAY)], ["serious", "no leak"], True),
        ([("serious", None), ("no leak", ago(-1))], ["serious", "no leak"], False),
        ([("serious", None), ("serious", MAY)], ["serious"], False),
        ([("serious", None), ("serious", MAY), ("no leak", MAY)], ["no leak"], False),
        ([("not tested", None), ("serious", None)], ["serious"], False),
        ([("no access", None), ("serious", None)], ["no access", "serious"], False),
        (
            [("serious", None), ("repaired", MAY), ("no leak", JUNE)],
            ["serious", "repaired", "no leak"],
            False,
        ),
        (
            [("serious", MAY), ("repaired", None), ("no leak", None)],
            ["serious", "repaired", "no leak"],
            False,
        ),
    ],
)
def test_undated_results_are_a_question_only_where_they_may_disagree(register, files, standing, asked):
    for result, day in files:
        add(register, ("A", result, day))
    assert (results(register), not history.history(register).questions.empty) == (standing, asked)


def test_undoing_an_import_gives_the_history_without_it(register):
    add(register, ("A", "serious", MAY), ("B", "no leak", MAY))
    add(register, ("B", "no leak", MAY))
    add(register, ("A", "non serious", MAY))
    register.undo_import(3)
    assert results(register) == ["serious", "no leak"]
    register.undo_import(1)
    assert history.labels(register).to_dict() == {"B": "no leak"}
    table = pd.DataFrame({"well_key": ["A", "B", "C"], "label": "serious"})
    assert history.with_history(table, register)["label"].astype("str").fillna("").tolist() == [
        "",
        "no leak",
        "serious",
    ]


def test_states_follow_the_events_and_the_agencys_intervals(register):
    add(
        register,
        *[("open", "serious", ago(100)), ("open", "serious", ago(10)), ("open", "no access", ago(5))],
        *[("again", "serious", ago(400)), ("again", "repaired", ago(300)), ("again", "serious", ago(90))],
        *[("fixed", "serious", ago(50)), ("fixed", "repaired", ago(40))],
        *[("minor", "non serious", ago(20)), ("stale", "non serious", ago(366))],
        *[("clean", "no leak", ago(4000)), ("lost", "could not locate", ago(3))],
    )
    assert history.states(register, planned=["new", "open"]).to_dict() == {
        "again": "serious and open",
        "clean": "no leak",
        "fixed": "repaired",
        "lost": "visited without a result",
        "minor": "leaking",
        "open": "serious and open",
        "stale": "due for retest",
        "new": "planned",
    }
    leaks = history.open_leaks(register)[["well_id", "days_open", "overdue"]]
    assert leaks.to_numpy().tolist() == [["open", 100, True], ["again", 90, False]]
    history.set_intervals(register, Intervals(None, 30, None, 3650))
    assert history.due_for_retest(register)["well_id"].tolist() == ["clean", "fixed"]
    assert not history.open_leaks(register)["overdue"].any()
    with pytest.raises(LeakcoreError, match="An interval is from 1"):
        Intervals(repair=0)


def test_a_change_that_is_rolled_back_is_not_remembered(register):
    with pytest.raises(KeyboardInterrupt), register.transaction():
        add(register, ("A", "serious", MAY))
        assert results(register) == ["serious"]
        raise KeyboardInterrupt
    add(register, ("B", "no leak", MAY))
    assert results(register) == ["no leak"]


@pytest.mark.slow
@settings(max_examples=10, deadline=None)
@given(
    st.dictionaries(
        st.tuples(st.sampled_from("ABC"), st.sampled_from([MAY, JUNE, JULY])),
        st.sampled_from(OUTCOMES),
        min_size=2,
    ),
    st.integers(0, 99),
)
def test_files_that_do_not_correct_one_another_give_one_history_in_any_order(tmp_path_factory, truth, seed):
    draw, rows = random.Random(seed), [(well, result, day) for (well, day), result in truth.items()]
    files = [draw.sample(rows, draw.randint(1, len(rows))) for _ in range(2)] + [rows[::2], rows[1::2]]
    histories = []
    for order in (files, draw.sample(files * 2, 8)):
        register = Workspace(tmp_path_factory.mktemp("order")).register()
        for file in order:
            add(register, *file, origin=draw.choice([FROM_FIELD, WITH_WELLS]))
        assert history.history(register).questions.empty
        histories.append((history.tests(register).drop(columns="recorded_at"), history.states(register)))
    pd.testing.assert_frame_equal(histories[0][0], histories[1][0])
    pd.testing.assert_series_equal(histories[0][1], histories[1][1])
    assert results(register) == [truth[when] for when in sorted(truth)]


@pytest.mark.slow
def test_a_real_history_gives_the_labels_that_its_file_gives(register, reference):
    reading = read_wells(reference / "wells/alberta_tested_wells.csv")
    history.add_tests(register, reports.tests_of(reading), register.add_import("wells", "file", "", 0))
    labelled = history.with_history(reading.data, register)
    assert labelled["label"].tolist() == reading.data["label"].tolist()
    assert "untested" not in set(labelled["state"])
