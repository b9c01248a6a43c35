import pandas as pd
import pytest

from leakcore.tables.reading import ReadOptions, Upload
from leakcore.wells.reading import read_wells

PLACE = pytest.approx([52.8631, -115.0309], abs=1e-3)


def read(text):
    return read_wells(Upload("wells.csv", text.encode()))


def place(reading):
    return reading.data.loc[0, ["latitude", "longitude"]].tolist()


@pytest.mark.parametrize(
    ("headers", "cells", "source"),
    [
        ("LSD,SEC,TWP,RGE,MER", "6,12,45,8,5", "land description (approximate)"),
        ("Meridian,Range,Township,Section,Legal subdivision", "W5M,08,045,12,06", "land description"),
        ("LS,SC,TWP,RG,M", "6.0,12.0,45.0,8.0,5.0", "land description"),
        ("Surf LSD,Surf Sec,Surf Twp,Surf Rge,Surf Mer", "6,12,45,8,W5", "surface land description"),
        ("Location", "6-12-45-8 W5M", "land description"),
        ("LSD", "06-12-045-08W5", "land description"),
        ("Surface LSD", "06-12-045-08W5", "surface land description"),
        ("Coordinates", '"52.8631, -115.0309"', "coordinates"),
        ("Lat/Long", '"(52.8631,-115.0309)"', "coordinates"),
        ("Coordinates", "-115.0309 52.8631", "coordinates"),
    ],
)
def test_ways_to_give_one_place(headers, cells, source):
    reading = read(f"ID,{headers}\nA,{cells}\n")
    assert place(reading) == PLACE and reading.data["location_source"][0].startswith(source)


def test_the_parts_stay_in_the_list_and_a_wrong_one_is_recorded():
    reading = read("ID,LSD,SEC,TWP,RGE,MER\nA,6,12,45,8,5\nB,6,37,45,8,5\nC,6,,45,8,5\nD,,,,,\n")
    assert reading.data["latitude"].notna().tolist() == [True, False, False, False]
    assert reading.problems.query("column == 'LSD'")["row"].tolist() == [3, 4]
    assert list(reading.own) == ["LSD", "SEC", "TWP", "RGE", "MER"]


def test_a_missing_part_is_named_and_never_assumed():
    reading = read("ID,LSD,SEC,TWP,RGE\nA,6,12,45,8\n")
    assert reading.data["latitude"].isna().all()
    assert any("no column for the meridian" in note for note in reading.notes)


def test_a_town_or_a_township_is_only_the_users_own_column():
    reading = read("ID,Location,Township\nA,Drayton Valley,Amwell\n")
    assert list(reading.matches["field"]) == ["well_id"] and reading.problems.empty
    assert list(reading.own) == ["Location", "Township"]


def test_the_number_of_an_unnamed_column_is_no_datum():
    table = pd.DataFrame({"Well": ["A"], "Column 27": [31.9], "Longitude": [-102.1]})
    assert read_wells(table, ReadOptions({"Column 27": "latitude"})).data["latitude"][0] == 31.9
