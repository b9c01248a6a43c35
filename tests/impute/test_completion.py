import pytest

from leakcore.errors import LeakcoreError
from leakcore.impute.completion import complete_table, read_numbers
from leakcore.tables.reading import ReadOptions, Upload
from leakcore.tables.writing import table_bytes


def test_numbers_are_data_and_the_rest_is_kept():
    text = b"code;name;x;y;z\n007;a;1,5;-999;1\n008;b;NA;1.200;2\n"
    reading = read_numbers(Upload("t.csv", text), ReadOptions({"z": "ignore"}))
    assert reading.data.fillna(0).to_dict("list") == {"x": [1.5, 0], "y": [0, 1200]}
    assert reading.own.to_dict("list") == {"code": ["007", "008"], "name": ["a", "b"], "z": ["1", "2"]}
    assert reading.decimal == ","


def test_a_row_of_gaps_in_a_numbered_table_is_kept():
    assert len(read_numbers(Upload("t.csv", b"0,1\n1.5,2\nNA,NA\n")).data) == 2


def test_a_table_without_numbers_is_refused():
    with pytest.raises(LeakcoreError, match="no column of numbers"):
        read_numbers(Upload("t.csv", b"a,b\nx,y\n"))


def numbers(text):
    return read_numbers(Upload("t.csv", text.encode()))


@pytest.mark.parametrize(
    ("text", "headers"),
    [
        (",a\n0,1.5\n1,2.5\n2,3\n", ("Column 1", "a")),
        (",a,b\n0,1,2\n1,2,3\n2,3,4\n", ("Column 1", "a", "b")),
        ("a,b,\n1,2,3\n2,5,4\n3,4,5\n", ("a", "b", "Column 3")),
        ("1,2\n2,\n3,6\n", ("Column 1", "Column 2")),
        ("My data,\n1,5\n2,3\n3,6\n", ("Column 1", "Column 2")),
        ("2019,2020\n1,2\n2,\n3,6\n", ("2019", "2020")),
    ],
)
def test_no_row_of_a_narrow_table_is_taken_for_its_header(text, headers):
    reading = numbers(text)
    assert (reading.headers, len(reading.data)) == (headers, 3)


def test_a_placeholder_is_a_recorded_gap_unless_the_column_has_values_like_it():
    reading = numbers("porosity,elevation\n-999.25,-999\n0.2,-870\n")
    assert reading.data.fillna(0).to_dict("list") == {"porosity": [0, 0.2], "elevation": [-999, -870]}
    assert reading.problems[["row", "column"]].to_numpy().tolist() == [[2, "porosity"]]


def test_long_whole_numbers_keep_every_digit():
    reading = numbers("serial,api,x\n31001010720000123,31001010720000,1\n5,31001010730000,\n6,7,2\n")
    lines = table_bytes(next(complete_table(reading)), ".csv").decode().replace('"', "").splitlines()
    assert lines[1] == "1,31001010720000123,31001010720000,1"


def test_what_will_not_be_filled_is_said():
    notes = "\n".join(numbers("a,b\n1,<0.5\n,\n3,4\n").notes)
    assert "1 empty row" in notes and '"b" is taken as text' in notes


def test_a_bound_is_never_filled_like_a_gap():
    with pytest.raises(LeakcoreError, match=r'Row 3 .* "<0.3" in "b"'):
        numbers("a,b\n1,0.5\n2,<0.3\n" + "3,0.9\n" * 20)


def test_a_missing_identifier_is_not_borrowed_from_another_row():
    reading = numbers("API,Site ID,x\n3712520001,1,1\n,,2\n3712520003,3,\n")
    assert list(reading.data) == ["x"] and list(reading.own["API"].isna()) == [False, True, False]
