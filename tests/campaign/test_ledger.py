import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leakcore import LeakcoreError
from leakcore.campaign import Ledger, read_results
from leakcore.campaign.results import Change
from leakcore.tables.reading import Upload


def typed(text, name="typed.csv"):
    return read_results(Upload(name, text.encode()))


def standing(ledger):
    return dict(ledger.results[["well_id", "result"]].to_numpy())


def test_a_file_imported_twice_changes_nothing(filled):
    reading = filled(["serious", "no leak", None, "non serious"])
    once, first = Ledger().add(reading)
    twice, second = once.add(reading)
    assert (first, second) == (Change(3, 0, 0), Change(0, 3, 0))
    pd.testing.assert_frame_equal(once.rows, twice.rows)
    assert standing(twice) == {"W001": "serious", "W002": "no leak", "W004": "non serious"}


def test_a_fuller_copy_adds_only_what_is_new(filled):
    ledger, _ = Ledger().add(filled(["serious", None]))
    ledger, change = ledger.add(filled(["serious", "no leak"]))
    assert (change, standing(ledger)) == (Change(1, 1, 0), {"W001": "serious", "W002": "no leak"})


def test_copies_of_a_result_fill_in_each_others_blanks(filled):
    ledger, _ = Ledger().add(typed("well,result,test date\nW001,serious,2024-05-01\n"))
    [row] = ledger.add(filled(["serious"]))[0].results.to_dict("records")
    assert (row["test_date"], row["tier"]) == (pd.Timestamp("2024-05-01"), "test first")


def test_a_conflict_is_shown_not_overwritten_and_stays_settled(filled):
    ledger, _ = Ledger().add(filled(["serious", "no leak"]))
    ledger, change = ledger.add(typed("well,result\nW001,no leak\n"))
    assert (change, standing(ledger)["W001"]) == (Change(0, 0, 1), "serious")
    assert ledger.conflicts[["result", "file", "standing"]].to_numpy().tolist() == [
        ["serious", "filled.xlsx", "recorded"],
        ["no leak", "typed.csv", "in conflict"],
    ]
    key = ledger.conflicts["well_key"].iloc[0]
    ledger, _ = ledger.settle(key, "no leak").add(filled(["serious", "no leak"], "again.csv"))
    assert (standing(ledger)["W001"], len(ledger.conflicts)) == ("no leak", 0)
    with pytest.raises(LeakcoreError, match='No file gave "non serious"'):
        ledger.settle(key, "non serious")


def test_of_two_results_in_one_file_neither_stands_but_the_well_was_visited():
    ledger, change = Ledger().add(
        typed("well,result\n100/06-12-045-08W5/00,serious\n100061204508W502,no leak\n")
    )
    assert (change, standing(ledger), len(ledger.tested)) == (Change(0, 0, 2), {}, 1)


def test_taking_a_file_back_lets_the_other_result_stand(filled):
    wrong = filled(["serious", "no leak"])
    ledger, _ = Ledger().add(wrong)[0].add(typed("well,result\nW001,no leak\n"))
    assert standing(ledger.without(wrong.sha256)) == {"W001": "no leak"}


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
