from pathlib import Path

import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, Upload
from leakcore.wells.reading import read_wells

FILES = Path(__file__).with_name("files")


def spud_dates(reading):
    return reading.data["spud_date"].dt.strftime("%Y-%m-%d").fillna("").tolist()


def test_a_shapefiles_partial_and_impossible_dates_are_recorded():
    reading = read_wells(FILES / "partial_dates.zip")
    assert spud_dates(reading) == ["1984-03-21", "1931-07-01", ""]
    assert {"19310000", "99999999"} <= set(reading.problems["value"])


def test_a_workbooks_dates_before_1900_are_read():
    assert spud_dates(read_wells(FILES / "dates_before_1900.xlsx")) == [
        "1884-03-21",
        "1899-06-06",
        "2001-05-06",
    ]


def test_a_zip_in_a_zip_is_opened():
    assert len(read_wells(FILES / "zip_in_zip.zip").data) == 3


def test_a_shapefile_that_is_not_in_its_stated_encoding_is_a_question():
    with pytest.raises(Ambiguous, match="encoding") as asked:
        read_wells(FILES / "one_bad_byte.zip")
    names = read_wells(FILES / "one_bad_byte.zip", asked.value.choices["cp1252"]).data["well_name"]
    assert names.tolist() == ["RIVIÈRE 1", "BIRCH 2", "CEDAR 3"]


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_huge_cell_is_refused_by_its_line(quote):
    with pytest.raises(LeakcoreError, match=r"Line 2 .* limit"):
        read_wells(Upload("t.csv", f"UWI,Notes\nA,{quote}{'x' * 3_000_000}{quote}\nB,y\n".encode()))
