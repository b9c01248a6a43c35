"""Habits of vendors' exports and of files typed by hand."""

import numpy as np
import pandas as pd
import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.columns import read_own
from leakcore.tables.reading import Ambiguous, Upload
from leakcore.wells.reading import read_wells


def read(text, tests=None):
    return read_wells(Upload("wells.csv", text.encode()), tests=tests and Upload("tests.csv", tests.encode()))


@pytest.mark.parametrize(
    ("header", "cell", "field", "value"),
    [
        ("TD (m)", '"1,234"', "measured_depth_m", 1234),
        ("TD (ft)", '"12,500"', "measured_depth_m", 3810),
        ("TD (m)", '"850,250"', "measured_depth_m", 850.25),
        ("Licence", '="0012345"', "licence", "0012345"),
        ("Spud date", "986256000000", "spud_date", pd.Timestamp("2001-04-03")),
        ("Spud date", "-315594000000", "spud_date", pd.Timestamp("1960-01-01")),
        ("Spud date", "19850403", "spud_date", pd.Timestamp("1985-04-03")),
    ],
)
def test_a_cell_with_one_meaning_needs_no_question(header, cell, field, value):
    assert read(f"ID,{header}\nA,{cell}\n").data[field][0] == value


@pytest.mark.parametrize(
    ("header", "cell", "field"),
    [
        ("Spud date", "198504031030", "spud_date"),
        ("Class", "#REF!", "label"),
        ("Formation", "#REF!", "formation"),
    ],
)
def test_a_cell_without_a_meaning_is_blank_and_recorded(header, cell, field):
    reading = read(f"ID,{header}\nA,{cell}\n")
    assert reading.data[field].isna().all() and list(reading.problems["value"]) == [cell]


@pytest.mark.parametrize("header", ["Cum gas (e3m3)", "TD"])
def test_a_number_that_could_be_either_is_still_asked(header):
    with pytest.raises(Ambiguous, match="decimal mark"):
        read(f'ID,{header}\nA,"12,500"\n')


def test_a_depth_is_not_offered_in_millimetres():
    with pytest.raises(Ambiguous) as asked:
        read("ID,TD\nA,8500\n")
    assert list(asked.value.choices) == ["ft", "m", "something else"]


def test_a_classification_by_purpose_is_no_test_result():
    reading = read("ID,Classification\nA,Development\nB,New Pool Wildcat\n")
    assert reading.data["label"].isna().all() and list(reading.own) == ["Classification"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("UWI,100/06-12-045-08W5/00\nSpud date,1985-03-14\nDepth,1200\n", "down the first column"),
        ("Well ID   Total Depth\nA         1000\n", "lined up with spaces"),
        ('[{"id": "A", "depth": 1000}]', "JSON, but not GeoJSON"),
        ("ID,Class\nA,1\nB,0\n", 'What does "1" mean'),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(LeakcoreError, match=cause):
        read(text)


def test_the_date_of_a_report_is_its_test_date():
    reading = read("Licence,TD\n12,900\n", "Licence,Result,Date\n0012,serious,2020-01-05\n")
    assert reading.data["test_date"][0] == pd.Timestamp("2020-01-05")


def test_a_column_of_the_users_own_has_no_placeholders():
    reading = read("ID,Cement top,Cemented\nA,-999,1985-03-04\nB,120,04-Mar-1990\n")
    np.testing.assert_array_equal(read_own(reading.own, "Cement top").values, [np.nan, 120])
    assert read_own(reading.own, "Cemented").field.kind == "date"
