import geopandas as gpd
import pandas as pd
import pytest
import shapely

from leakcore import LeakcoreError
from leakcore.wells import read_wells
from leakcore.workflows.lists import parse_filter

WELLS = pd.DataFrame(
    {
        "well_id": list("ABCD"),
        "COUNTY": ["Erie", " erie", "Allegany", None],
        "Holes": ["9", "10", "1200", None],
        "spud_date": pd.to_datetime(["1950-01-01", "1990-06-01", None, "2001-01-01"]),
        "latitude": [42.5, 43.5, None, 42.0],
        "longitude": [-78.5, -78.5, None, -78.5],
    }
)


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["county=ERIE"], "AB"),
        (["COUNTY=Erie", "county=allegany"], "ABC"),
        (["COUNTY != Erie"], "CD"),
        (["COUNTY!=Erie", "COUNTY!=Allegany"], "D"),
        (["COUNTY="], "D"),
        (["Holes>9"], "BC"),
        (["Holes>9", "Holes<100"], "B"),
        (["spud date<1990-06-01"], "A"),
        (["latitude=42.50"], "A"),
    ],
)
def test_any_column_keeps_its_rows(where, kept):
    assert "".join(WELLS["well_id"][parse_filter(where).mask(WELLS)]) == kept


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("COUNTY", "not a condition"),
        ("Holes>=9", "not a condition"),
        ("Holes>1,200", "a number such as"),
        ("spud_date>03/04/2001", "a date such as"),
        ("COUNTY>Erie", "neither numbers nor dates"),
        ("Parish=Erie", "Parish"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(LeakcoreError, match=message):
        parse_filter([text]).mask(WELLS)


def test_leaving_out_a_misspelt_value_is_said():
    assert "Eire" in parse_filter(["COUNTY!=Eire"]).warnings(WELLS)[0]
    assert parse_filter(["COUNTY!=Erie"]).warnings(WELLS) == []


def test_a_polygon_keeps_what_is_inside_or_on_its_edge():
    area = gpd.GeoDataFrame({"Name": ["x"]}, geometry=[shapely.box(-79, 42, -78, 43)], crs=4326)
    assert parse_filter(within=area).mask(WELLS).tolist() == [True, False, False, True]
    with pytest.raises(LeakcoreError, match="no polygons"):
        parse_filter(within=WELLS)


def test_the_files_own_header_is_compared_in_its_own_unit():
    reading = read_wells(pd.DataFrame({"Well ID": ["A", "B"], "Total depth (ft)": [2000, 4000]}))
    chosen = parse_filter(["Total depth (ft)>3000"]).for_file(reading)
    assert chosen.mask(reading.data).tolist() == [False, True]


def test_a_condition_on_the_score_is_dropped_for_an_audit():
    assert str(parse_filter(["Tier=watch", "priority>50", "COUNTY=Erie"]).without_score()) == "COUNTY is Erie"
