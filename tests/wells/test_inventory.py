import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leakcore import LeakcoreError
from leakcore.demo.wells import synthetic_wells
from leakcore.store.clean_tables import stored_plan
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.wells import history, read_wells, score
from leakcore.wells.importing import add_wells, with_register_labels
from leakcore.wells.inventory import as_reading, changes, inventory, well

MAY = "well_id,TD (m),Licensee\nA,900,Acme\nB,1200,Brown\nC,500,Acme\n"
JUNE = "well_id,TD (m),Licensee\nA,950,Acme\nC,,Acme\nD,700,Dale\n"


@pytest.fixture
def register(tmp_path):
    return Workspace(tmp_path).register()


def inputs(text, mapping=None, tests=None):
    extras = {"tests": Upload("tests.csv", tests.encode())} if tests else {}
    return Inputs(Upload("wells.csv", text.encode()), ReadOptions(mapping or {}), extras)


def add(register, text, mode="update", **more):
    files = inputs(text, **more)
    return add_wells(register, files.read(read_wells), files, mode)


def values(register, column="measured_depth_m"):
    return inventory(register).set_index("well_id")[column].dropna().to_dict()


def listed(register, number=None):
    return changes(register, number).iloc[:, :5].astype("str").fillna("").to_numpy().tolist()


def test_an_update_keeps_absent_wells_and_a_blank_erases_nothing(register):
    add(register, MAY)
    assert add(register, JUNE).summary == ("1 well added, 0 retired, 1 changed.",)
    assert values(register) == {"A": 950, "B": 1200, "C": 500, "D": 700}


def test_a_replacement_retires_and_erases_and_says_so(register):
    first = add(register, MAY).id
    add(register, JUNE, "replace")
    assert listed(register) == [
        ["D", "added", "", "", ""],
        ["B", "retired", "", "", ""],
        ["A", "changed", "measured_depth_m", "900", "950"],
        ["C", "changed", "measured_depth_m", "500", ""],
    ]
    assert [row[1] for row in listed(register, first)] == ["added"] * 3
    assert well(register, "B")[["measured_depth_m", "retired"]].tolist() == [1200, True]
    assert well(register, "Z") is None


def test_the_same_file_again_changes_nothing_even_after_a_later_one(register):
    add(register, MAY), add(register, JUNE, "replace")
    version = register.version
    assert not add(register, JUNE, "replace").new and not add(register, MAY).new
    assert register.version == version


def test_an_earlier_file_can_replace_the_inventory_again(register):
    add(register, MAY), add(register, JUNE, "replace"), add(register, MAY, "replace")
    assert values(register) == {"A": 900, "B": 1200, "C": 500}


def test_joined_columns_survive_a_refresh_and_add_no_wells(register):
    add(register, MAY)
    joined = add(register, "well_id,Crew\na,north\nZ,south\n", "join")
    assert "not joined: 1 well" in joined.summary[1]
    add(register, JUNE, "replace")
    assert (values(register, "Crew"), inventory(register)["well_id"].tolist()) == (
        {"A": "north"},
        ["A", "C", "D"],
    )
    add(register, "well_id,CREW\nA,west\n")
    assert listed(register) == [["A", "changed", "Crew", "north", "west"]]
    with pytest.raises(LeakcoreError, match="nothing to join"):
        add(register, "well_id,Crew\nZ9,north\n", "join")


def test_a_file_with_only_licence_numbers_finds_its_wells(register):
    add(register, "well_id,Licence\nA,0012\nB,0012\nC,0013\n")
    add(register, "Licence,Crew,Result\n12,north,serious\n")
    assert values(register, "Crew") == {"A": "north", "B": "north"}
    assert history.labels(register).to_dict() == {"A": "serious", "B": "serious"}
    assert [row[2] for row in listed(register)] == ["Crew", "Crew"]


def test_the_place_in_a_uwi_never_overrules_coordinates(register):
    add(register, "UWI,Latitude,Longitude\n100/06-12-045-08W5/00,52.8612,-115.0301\n")
    add(register, "UWI,Crew\n00/6-12-45-8W5/0,north\n", "replace")
    assert values(register, "latitude") == {"100/06-12-045-08W5/00": 52.8612}


def test_another_unit_or_kind_of_file_is_no_change(register):
    add(register, "well_id,TD (m),Rating,Spud date\nA,304.8,5,1990-01-01\n")
    table = pd.DataFrame({"well_id": ["A"], "TD (ft)": [1000], "Rating": [5.0], "Spud date": ["1991-01-01"]})
    add_wells(register, read_wells(table))
    assert listed(register) == [["A", "changed", "spud_date", "1990-01-01", "1991-01-01"]]


def test_a_file_read_with_other_corrections_takes_the_place_of_its_first_reading(register):
    text = "well_id,TD (m),Result\nA,1000,serious\n"
    add(register, text)
    add(register, text, mapping={"TD (m)": "measured_depth_m:ft", "Result": "ignore"})
    assert values(register) == {"A": pytest.approx(304.8)} and history.labels(register).empty
    plan = stored_plan(register.imports()["details"].iloc[-1]["plan"])
    assert read_wells(inputs(text).file, plan).data["measured_depth_m"][0] == pytest.approx(304.8)


def test_a_column_that_was_set_aside_stays_the_users_own(register):
    add(register, MAY, mapping={"Licensee": "ignore"})
    reading = as_reading(register)
    assert "licensee" not in reading.data and list(reading.own) == ["Licensee"]


def test_new_tests_with_an_old_file_leave_newer_values_alone(register):
    add(register, MAY), add(register, JUNE)
    add(register, MAY, tests="well_id,Result\nB,serious\n")
    assert (values(register)["A"], history.labels(register).to_dict()) == (950, {"B": "serious"})


def test_a_well_known_only_by_its_row_has_no_history(register):
    assert "lack of a well ID: 1 row" in add(register, "well_id,TD (m),Result\nA,1,\n,2,serious\n").summary[1]
    assert add(register, "TD (m),Result\n2,serious\n").id is None
    assert (len(inventory(register)), len(history.tests(register))) == (1, 0)


def test_a_failure_among_the_tests_leaves_no_wells(register, monkeypatch):
    monkeypatch.setattr(history, "add_tests", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        add(register, "well_id,Result\nA,serious\n")
    assert register.imports().empty and inventory(register).empty


def test_labels_come_from_any_file_and_asking_changes_nothing(register):
    add(register, "well_id,Result,Test date\nA,serious,2020-01-02\nB,no leak,2020-01-02\n")
    version = register.version
    files = inputs(
        "well_id,Result,Test date\nA,no leak,2021-01-01\nB,,\nC,non serious,2021-01-01\n,serious,\n"
    )
    data = with_register_labels(register, files.read(read_wells), files).data
    assert data["label"].tolist() == ["serious", "no leak", "non serious", "serious"]
    assert data["test_date"].dt.year.tolist()[:3] == [2020, 2020, 2021]
    assert register.version == version


def test_dry_visits_do_not_join_a_file_that_lists_only_leaks(register):
    add(register, "well_id,Result\nB,no leak\nC,serious\n")
    reading = with_register_labels(register, inputs("well_id,Result\nA,serious\nB,\nC,\n").read(read_wells))
    assert reading.data["label"].notna().tolist() == [True, False, True]
    assert "lists only leaks" in reading.notes[-1]


@pytest.mark.slow
def test_the_register_ranks_as_the_file_does_and_finds_any_well(register):
    reading = synthetic_wells(17_000, tested=False).reading()
    add_wells(register, reading)
    columns = ["well_id", "balanced_probability", "reasons"]
    ours, theirs = (
        score(each, realizations=5)[columns].to_csv(index=False) for each in (as_reading(register), reading)
    )
    assert ours == theirs
    for key in inventory(register, [])["well_key"][[0, 16_383, 16_384, 16_999]]:
        assert well(register, key)["well_key"] == key


FILES = st.tuples(
    st.dictionaries(st.sampled_from("ABCD"), st.sampled_from([None, 100, 200]), min_size=1),
    st.sampled_from(["update", "replace"]),
)


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(FILES, min_size=2, max_size=4), st.integers(0, 3))
def test_undoing_any_import_is_as_if_it_had_never_been(tmp_path_factory, files, undone):
    register, undone, expected = Workspace(tmp_path_factory.mktemp("w")).register(), undone % len(files), {}
    for number, (depths, mode) in enumerate(files):
        rows = "".join(f"{name},{depth or ''},{number}\n" for name, depth in depths.items())
        add(register, f"well_id,TD (m),File\n{rows}", mode)
        if number != undone:
            erases = mode == "replace" and any(depths.values())
            expected = {name: (depth, now and mode == "update") for name, (depth, now) in expected.items()}
            for name, depth in depths.items():
                expected[name] = depth or (None if erases else expected.get(name, [None])[0]), True
    register.undo_import(undone + 1)
    assert set(inventory(register)["well_id"]) == {name for name, (_, now) in expected.items() if now}
    assert values(register) == {name: depth for name, (depth, now) in expected.items() if now and depth}
