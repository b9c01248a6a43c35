import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, Upload
from leakcore.tables.writing import table_bytes
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.fields import FROM_UWI, PROPERTIES, WELL_FIELDS

UWI = "00/06-12-045-08W5/0"


def read(text, options=None):
    return read_wells(Upload("wells.csv", text.encode()), options)


def column(reading, name):
    return [None if pd.isna(value) else value for value in reading.data[name]]


def same_numbers(ours, raw):
    np.testing.assert_array_equal(ours.to_numpy(float), raw.to_numpy(float))


def test_the_papers_wells(reference):
    path = reference / "wells/alberta_tested_wells.csv"
    reading, raw = read_wells(path), pd.read_csv(path)
    data = reading.data
    assert data["label"].value_counts().to_dict() == {"non serious": 413, "serious": 86, "no leak": 0}
    assert {field.name for field in PROPERTIES} <= set(reading.matches["field"]) and reading.problems.empty
    for name, header in {
        "measured_depth_m": "MD (All Wells) (m)",
        "surface_casing_weight_kg_m": "Surface-Casing Weight (kg/m)",
        "production_casing_size_mm": "Production-Casing Size (mm)",
        "bottom_hole_temperature_c": "BH Temp. (degC)",
        "cumulative_water_m3": "Cumulative WTR Prod. (m3)",
        "well_density": "No_well",
        "age_months": "Month Well Spudded",
        "production_months": "Total Production Month",
        "months_since_abandonment": "Surface Abandonment Date",
    }.items():
        same_numbers(data[name], raw[header])
    same_numbers(data["horizontal"], raw["Horizontal Hole (T/F)"] == "T")
    same_numbers(data["surface_casing_grade"] == "J55", raw["Surface-Casing Grade"].str.upper() == "J055")
    assert data["latitude"].between(54.1, 57.25).all() and data["longitude"].between(-120.01, -119.3).all()
    assert set(data["location_source"]) == {FROM_UWI}


def test_the_aer_well_list(reference):
    path = reference / "wells/aer_st37_well_list.txt"
    data, raw = read_wells(path).data, pd.read_csv(path, sep="\t", header=None, dtype=str)
    assert data["well_id"].tolist() == raw[0].tolist() and data["latitude"].between(49, 49.2).all()
    assert data["licence"].tolist() == raw[8].str.strip().tolist()
    same_numbers(data["measured_depth_m"], raw[15].astype(float).replace(0, np.nan))
    assert data["spud_date"].tolist() == pd.to_datetime(raw[14], format="%Y%m%d", errors="coerce").tolist()


def test_the_aer_well_headers(reference):
    path = reference / "wells/aer_well_headers.csv"
    data, raw = read_wells(path).data, pd.read_csv(path)
    assert (
        data["spud_date"].tolist() == pd.to_datetime(raw["07.Spud Date"], format="%m/%d/%Y %H:%M:%S").tolist()
    )
    same_numbers(data["measured_depth_m"], raw["12.Final Total Depth"])
    surveyed = read_wells(reference / "wells/duvernay_surveyed_locations.xlsx").data
    assert data["well_key"].isin(surveyed["well_key"]).all()


def test_the_surveyed_wells_stand_at_their_surface_location(reference):
    path = reference / "wells/duvernay_surveyed_locations.xlsx"
    data, raw = read_wells(path).data, pd.read_excel(path, engine="calamine")
    same_numbers(data["longitude"], raw["SurfaceLongitude_NAD83"])
    same_numbers(data["measured_depth_m"], raw["TD meters "].where(raw["TD meters "].between(1, 13_000)))


def test_new_york(reference):
    path = reference / "wells/new_york_orphans.csv"
    reading, raw = read_wells(path), pd.read_csv(path, dtype=str)
    assert reading.data["well_id"].tolist() == raw["API WELL NUMBER"].tolist()
    same_numbers(reading.data["latitude"], raw["SURFACE LATITUDE"].astype(float))
    assert reading.problems["action"].str.startswith("no location").sum() == 184
    assert reading.own["COMPANY NAME"].tolist() == raw["COMPANY NAME"].tolist()


def test_pennsylvania(reference):
    reading = read_wells(reference / "wells/pennsylvania_layout.csv")
    assert column(reading, "well_id") == ["049-00001", "105-00002", "125-00003"]
    assert column(reading, "spud_date") == [None, pd.Timestamp("1987-03-04"), pd.Timestamp("2011-11-23")]
    assert column(reading, "longitude") == [-80.095, -78.06, -80.18]
    assert column(reading, "horizontal") == [0, 0, 1]


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".parquet"])
def test_the_clean_table_reads_back_as_itself(reference, extension):
    first = read_wells(reference / "wells/aer_st37_well_list.txt").data
    again = read_wells(Upload("clean", table_bytes(first, extension)))
    pd.testing.assert_frame_equal(again.data, first, check_categorical=False)
    assert again.own.columns.empty


def test_ages_count_back_from_january_2022_and_dates_come_first():
    reading = read(
        "UWI,Spud date,Age (months),Plug date\nA,2020-01-31,5,2021-12-01\nB,,300,\nC,2023-01-01,,\n"
    )
    assert column(reading, "age_months") == [24, 300, -12]
    assert column(reading, "months_since_abandonment") == [1, None, None]


def test_the_papers_headers_take_dates_as_well_as_months():
    months = read("UWI,Month Well Spudded,Surface Abandonment Date\nA,240,24\n").data
    dates = read("UWI,Month Well Spudded,Surface Abandonment Date\nA,2002-01,2020-01-09\n").data
    for data in (months, dates):
        assert data.loc[0, ["age_months", "months_since_abandonment"]].tolist() == [240, 24]


def test_a_category_has_one_spelling():
    reading = read("UWI,Status,Surface casing grade\nA,Rec Certified,j055\nB,RECCERTIFIED.,J-55\nC,n/a,?\n")
    assert column(reading, "licence_status") == ["reccertified", "reccertified", None]
    assert column(reading, "surface_casing_grade") == ["J55", "J55", None]


def test_labels():
    reading = read(
        "UWI,Class\nA,SERIOUS\nB,non-serious\nC,Considered Non Serious\nD,No Leak\nE,\nF,Not tested\n"
    )
    assert column(reading, "label") == ["serious", "non serious", "non serious", "no leak", None, None]
    assert column(read("UWI,Serious\nA,1\nB,no\n"), "label") == ["serious", "non serious"]


@pytest.mark.parametrize("label", ["Seriuos", "1", "None", "leak", "重大"])
def test_an_unknown_label_is_an_error(label):
    with pytest.raises(Ambiguous, match=f'"{label}" mean .* first in row 3'):
        read(f"UWI,Class\nA,Serious\nB,{label}\n")


def test_each_well_takes_the_best_place_it_has():
    reading = read(
        "UWI,Lat,Long,Surface location,BH Latitude,BH Longitude\n"
        f"{UWI},52.8,-115.1,1-12-45-8W5,52.9,-115.2\n{UWI},,,1-12-45-8W5,52.9,-115.2\n"
        f"{UWI},0,0,,52.9,-115.2\n{UWI},,,somewhere,,\nA,,,,,\n"
    )
    assert column(reading, "location_source") == [
        "coordinates",
        "surface land description (approximate)",
        "bottom-hole coordinates (approximate)",
        FROM_UWI,
        None,
    ]
    assert column(reading, "longitude") == [
        -115.1,
        pytest.approx(-115.02, abs=0.01),
        -115.2,
        -115.030911,
        None,
    ]


def test_coordinates_far_from_the_uwi_are_named():
    assert "over 50 km" in read(f"UWI,Lat,Long\n{UWI},55.8,-115.1\n").problems["action"][0]


def test_a_uwi_beside_the_users_own_id_gives_the_key_and_the_place():
    reading = read(f"well_id,UWI\nW-1,{UWI}\n")
    assert reading.data.loc[0, ["well_id", "well_key", "location_source"]].tolist() == [
        "W-1",
        "100061204508W5",
        FROM_UWI,
    ]


@pytest.mark.parametrize("rest", ["", ",900"])
def test_a_bare_list_of_uwis_loses_no_row(rest):
    assert column(read(f"{UWI}{rest}\n00/07-12-045-08W5/0{rest}\n"), "well_id")[0] == UWI


def test_missing_repeated_and_damaged_ids_are_kept_and_named():
    reading = read("Well ID,TD (m)\n7,1\n,2\n7,3\n3.1001E+13,4\n3.1001E+13,5\n8.0,6\n")
    ids = column(reading, "well_id")
    assert ids[1].startswith("row 3 of file") and ids[5] == "8" and reading.data["well_key"].nunique() == 5
    assert [action[:11] for action in reading.problems["action"]] == [
        *("no well ID,", "the same ID", "an ID that ", "an ID that ")
    ]


def test_without_an_id_wells_go_by_their_licence():
    assert column(read("Licence,TD\n0012,5\n"), "well_id") == ["0012"]


@pytest.mark.parametrize("text", ["API,TD\n31-001-01072,1000\n", "Well,TD,Cum oil (bbl)\nA,1000,5\n"])
def test_a_us_file_is_not_assumed_to_be_metric(text):
    with pytest.raises(Ambiguous, match='no unit for "TD"') as asked:
        read(text)
    assert [read(text, answer).data["measured_depth_m"][0] for answer in asked.value.choices.values()] == [
        304.8,
        1000,
    ]


CELLS = (
    st.none()
    | st.text(max_size=5)
    | st.sampled_from(["0", "7", "1,5", "-115", "53.2", "2001-02-03", UWI, "F"])
)


@pytest.mark.slow
@given(st.lists(st.sampled_from([field.name for field in WELL_FIELDS]), min_size=1, unique=True), st.data())
def test_any_cells_give_a_table_or_a_message(headers, data):
    rows = data.draw(st.lists(st.tuples(*[CELLS] * len(headers)), min_size=1, max_size=3))
    try:
        reading = read_wells(pd.DataFrame(rows, columns=headers))
    except LeakcoreError as error:
        assert "table" in str(error)
    else:
        assert reading.rows_in == len(reading.data) + sum(reading.left_out.values())
        assert reading.data["well_key"].notna().all() and reading.summary()


@pytest.mark.parametrize(
    ("headers", "fields"),
    [
        (
            "Sort UWI,Lic/WA/WID/Permit #,Cur Operator Name,Date Well Spudded,Surf-Hole Latitude (NAD83)",
            "well_id licence licensee spud_date latitude",
        ),
        (
            "WellIdentifier,LicenceNumber,LicenceStatus,FinalTotalDepth,HorizontalDrill",
            "well_id licence licence_status measured_depth_m horizontal",
        ),
        (
            "API_UWI,Latitude_BH,MD_FT,CumWater_BBL,TotalProducingMonths,Trajectory",
            "well_id bottom_latitude measured_depth_m cumulative_water_m3 production_months trajectory",
        ),
        (
            "API_WellNo,Date_well_plugged,Producing_formation,Slant,Latitude (bottom hole)",
            "well_id abandonment_date formation trajectory bottom_latitude",
        ),
    ],
)
def test_vendors_headers(headers, fields):
    assert list(read(f"{headers}\nABWI100061204508W500\n").matches["field"]) == fields.split()
