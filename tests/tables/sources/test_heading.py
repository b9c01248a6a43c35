import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Upload
from leakcore.wells.reading import read_wells


def read(text):
    return read_wells(Upload("wells.csv", text.encode()))


@pytest.mark.parametrize("rows", [1, 150])
@pytest.mark.parametrize(
    "second",
    ["ID,Spud,TD\nB,1990,1200", "Spud,TD,ID\n1990,1200,B", "id,lat,lon\nB,53,-113", "ID,TD,BHT\nB,900,40"],
)
def test_pasted_tables_with_other_columns_are_refused(rows, second):
    with pytest.raises(LeakcoreError, match=f"Row {rows + 3} of wells.csv is a second header"):
        read("ID,TD,Spud\n" + "A,1000,1985\n" * rows + f"\n{second}\n")


def test_a_table_is_not_skipped_as_the_title_of_a_wider_one():
    with pytest.raises(LeakcoreError, match=r"second header|every column a header"):
        read("id,depth\nA,1000\nB,1200\n\nid,lat,lon\nA,53,-113\nB,54,-114\n")


def test_the_same_header_again_in_another_case_is_left_out():
    reading = read("Id,Depth\nA,1000\nID,DEPTH\nB,1200\n")
    assert (list(reading.data["well_id"]), reading.left_out) == (["A", "B"], {"the header again": 1})


def test_a_value_that_is_also_a_header_is_data():
    reading = read("Well,Horizontal,Licensee\nA,Horizontal,Acme\nB,no,Acme\n")
    assert list(reading.data["horizontal"]) == [1, 0]


def test_a_wrapped_header_again_is_left_out():
    reading = read('ID,"Total\nDepth"\nA,1000\n' * 2)
    assert reading.left_out == {"the header again": 1}
