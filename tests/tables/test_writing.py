"""Every format is read back by a reader that shares no code with its writer."""

import io
import json
from datetime import datetime
from xml.etree import ElementTree

import gpxpy
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from leakcore.campaign.scores import read_scores
from leakcore.errors import LeakcoreError
from leakcore.tables import formats as document
from leakcore.tables.formats import Layout
from leakcore.tables.reading import Upload
from leakcore.tables.writing import FORMATS, check_output, refusal, table_bytes, write_table
from tests.tables.formats.readers import KML, READERS, Page

APPROXIMATE = "UWI (bottom-hole, approximate)"
NAMES = ["=SUM(1)", "<b>&", 'Société "A", Ltd.\nUnit 2', "back\\slash ]]>"]


@pytest.fixture
def wells():
    return pd.DataFrame(
        {
            "rank": [1, 2, 3, 4],
            "well_id": ["003-00012", "00420", "100/06-12-045-03W5/00", "1E5"],
            "licensee": NAMES,
            "tier": pd.Categorical(["test first", "low", None, "low"]),
            "calibrated_probability": [0.4125, 0.25, np.nan, 1e-9],
            "in_domain": [True, True, False, True],
            "latitude": [54.123456, 49.0, 52.5, -33.25],
            "longitude": [-119.654321, -110.0, -114.5, 151.125],
            "location_source": ["surface", "surface", APPROXIMATE, "surface"],
            "spud_date": pd.to_datetime(["1984-02-29", None, "2001-12-31", "1950-01-01"]),
            "Elevation": ["-12.5", "800", None, "3"],
        }
    )


def written(table, folder, extension, **options):
    path = folder / f"out{extension}"
    write_table(table, path, **options)
    return path


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("cells_at_once", [11, 400_000])
def test_ids_order_coordinates_and_text_read_back(wells, tmp_path, monkeypatch, extension, cells_at_once):
    monkeypatch.setattr(document, "_BATCH_CELLS", cells_at_once)
    rows = READERS[extension](written(wells, tmp_path, extension, about={"Model": "<b>&"}))
    assert [row["well_id"] for row in rows] == list(wells.well_id)
    assert [float(row["latitude"]) for row in rows] == list(wells.latitude)
    assert [float(row["longitude"]) for row in rows] == list(wells.longitude)
    guard = "'" if extension in (".csv", ".tsv") else ""
    assert [row["licensee"] for row in rows] == [guard + NAMES[0], *NAMES[1:]]
    assert float(rows[0]["Elevation"]) == -12.5
    assert float(rows[3]["calibrated_probability"]) == pytest.approx(1e-9)
    assert rows[2]["calibrated_probability"] in (None, "")
    assert rows[2]["location_source"] == APPROXIMATE
    assert str(rows[0]["spud_date"]).startswith("1984-02-29")


@pytest.mark.parametrize("extension", [".gpkg", ".geojson", ".kml", ".gpx"])
def test_gdal_sees_the_same_points(wells, tmp_path, extension):
    points = pyogrio.read_dataframe(written(wells, tmp_path, extension), layer=0)
    assert points.crs.to_epsg() == 4326
    assert list(points.geometry.x) == list(wells.longitude)
    assert list(points.geometry.y) == list(wells.latitude)


@pytest.mark.parametrize("extension", FORMATS)
def test_chunks_give_the_same_rows_as_one_frame(wells, tmp_path, extension):
    whole = READERS[extension](written(wells, tmp_path, extension))
    chunks = (wells.iloc[start : start + 2] for start in (0, 2))
    assert READERS[extension](written(chunks, tmp_path, extension)) == whole


@pytest.mark.parametrize("extension", FORMATS)
def test_a_table_without_rows_is_a_valid_file(wells, tmp_path, extension):
    assert READERS[extension](written(wells.iloc[:0], tmp_path, extension)) == []


def test_workbook_cells_have_their_types_and_none_is_a_formula(wells, tmp_path):
    layout = Layout("Field plan", entries={"result": ("serious", "no leak")})
    path = written(wells.assign(result=None), tmp_path, ".xlsx", about={"Model": "=1+1"}, layout=layout)
    book = openpyxl.load_workbook(path)
    sheet = book["Field plan"]
    assert (sheet["B3"].value, sheet["B3"].data_type, sheet["B3"].number_format) == ("00420", "s", "@")
    assert (sheet["C2"].value, sheet["C2"].data_type) == ("=SUM(1)", "s")
    assert (sheet["F4"].value, sheet["J2"].value, sheet["K2"].value) == (False, datetime(1984, 2, 29), -12.5)
    assert (sheet["L2"].value, sheet.column_dimensions["L"].fill.fgColor.rgb) == (None, "FFFFF8DC")
    [choices] = sheet.data_validations.dataValidation
    assert (str(choices.sqref), choices.formula1) == ("L2:L5", '"serious,no leak"')
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", "A1:L5")
    assert [(cell.value, cell.data_type) for cell in book["About"][2]] == [("Model", "s"), ("=1+1", "s")]


def test_workbook_keeps_what_excel_would_mangle():
    frame = pd.DataFrame(
        {
            "well_id": ["1.10", "-5"],
            "code": ["_x0041_", " padded "],
            "count": ["12", "13"],
            "spud_date": pd.to_datetime(["1859-08-27", "2001-01-01"]),
            "ratio": [np.inf, 1.5],
        }
    )
    book = CalamineWorkbook.from_filelike(io.BytesIO(table_bytes(frame, "xlsx")))
    sheet = book.get_sheet_by_index(0, load_merged_cells=False)
    assert sheet.to_python()[1:] == [
        ["1.10", "_x0041_", "12", "1859-08-27", ""],
        ["-5", " padded ", "13", "2001-01-01", 1.5],
    ]


def test_markup_in_a_name_is_never_markup_in_a_page_or_balloon(wells, tmp_path):
    page = written(wells, tmp_path, ".html", about={"<i>": "<script>"})
    assert not Page(page).tags & {"b", "i", "script"}
    marks = ElementTree.parse(written(wells, tmp_path, ".kml")).findall(".//Placemark", KML)
    assert "Licensee: &lt;b&gt;&amp;<br>" in marks[1].findtext("description", namespaces=KML)
    assert APPROXIMATE in marks[2].findtext("description", namespaces=KML)
    assert APPROXIMATE in gpxpy.parse(table_bytes(wells, "gpx").decode()).waypoints[2].description


def test_routes_follow_their_stops(wells, tmp_path):
    plan, layout = wells.assign(trip=[1, 2, 1, 2], stop=[2, 1, 1, 2]), Layout(route=("trip", "stop"))
    routes = gpxpy.parse(table_bytes(plan, "gpx", layout=layout).decode()).routes
    ids = list(wells.well_id)
    assert {route.name: [point.name for point in route.points] for route in routes} == {
        "Trip 1": [ids[2], ids[0]],
        "Trip 2": [ids[1], ids[3]],
    }
    printed = Page(written(plan, tmp_path, ".html", layout=layout)).rows
    assert [row[1] for row in printed] == ["well_id", ids[2], ids[0], "well_id", ids[1], ids[3]]


def test_rows_without_a_location_are_kept_or_refused_but_never_dropped(wells, tmp_path):
    wells.loc[1, "latitude"] = np.nan
    for extension in (".gpkg", ".geojson"):
        points = pyogrio.read_dataframe(written(wells, tmp_path, extension))
        assert list(points.geometry.isna()) == [False, True, False, False]
    marks = ElementTree.parse(written(wells, tmp_path, ".kml")).findall(".//Placemark", KML)
    assert [mark.find("Point", KML) is None for mark in marks] == [False, True, False, False]
    with pytest.raises(LeakcoreError, match="without a location, and this table has 1"):
        written(wells, tmp_path, ".gpx")
    assert "no coordinates" in refusal(wells.drop(columns="latitude"), "kml")


def test_geopackage_keeps_columns_that_sqlite_would_confuse(wells, tmp_path):
    frame = wells.assign(Latitude="54 N", FID="a", geom="b")
    first = pyogrio.read_dataframe(written(frame, tmp_path, ".gpkg")).iloc[0]
    assert list(first[["latitude", "Latitude_", "FID", "geom"]]) == [54.123456, "54 N", "a", "b"]


def test_only_a_csv_with_accents_gets_a_byte_order_mark(wells):
    assert table_bytes(wells, "csv").startswith(b"\xef\xbb\xbfrank,well_id,")
    assert table_bytes(wells.iloc[:2], "csv").startswith(b"rank,well_id,")


def test_an_accent_in_a_late_chunk_still_gets_the_mark(wells):
    assert table_bytes(iter([wells.iloc[:2], wells.iloc[2:]]), "csv") == table_bytes(wells, "csv")


def test_a_header_is_text_too():
    assert table_bytes(pd.DataFrame({"=A1": [-1.5], "a\nb": [2]}), "csv") == b'\'=A1,"a\nb"\n-1.5,2\n'


@pytest.mark.parametrize(
    ("name", "rows", "cause"),
    [
        ("out.docx", 1, "cannot write a .docx file"),
        ("out", 1, "without an extension"),
        ("missing/out.csv", 1, "does not exist"),
        (".", 1, "is a folder"),
        ("out.XLSX", 1_048_576, "at most 1,048,575 rows"),
        ("out.html", 20_001, "at most 20,000 rows"),
    ],
)
def test_an_impossible_output_is_refused_beforehand(tmp_path, name, rows, cause):
    with pytest.raises(LeakcoreError, match=cause):
        check_output(tmp_path / name, rows)


def test_a_failed_write_leaves_the_old_file(wells, tmp_path):
    path = written(wells, tmp_path, ".xlsx")
    before = path.read_bytes()
    with pytest.raises(LeakcoreError, match="column licensee is longer"):
        write_table(wells.assign(licensee="x" * 40_000), path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@given(st.lists(st.text(st.characters(codec="utf-8", min_codepoint=1)), min_size=1, max_size=4))
def test_any_text_gives_valid_json_and_xml(texts):
    frame = pd.DataFrame({"well_id": texts, "latitude": 1e-9, "longitude": 2.0})
    features = json.loads(table_bytes(frame, "geojson"))["features"]
    assert [feature["properties"]["well_id"] for feature in features] == texts
    assert len(ElementTree.fromstring(table_bytes(frame, "kml")).findall(".//Placemark", KML)) == len(texts)


@pytest.mark.parametrize("extension", [".kml", ".gpx", ".html"])
def test_our_own_markup_reads_back_and_a_cut_copy_is_refused(wells, tmp_path, extension):
    wells['Tract <"A"> & B'] = ["1.10", "12.100", "1E5", "37125200010000"]
    wells["note"] = ["<a>b</a>", "&lt;a&gt;", '{"a": 1}', "<![CDATA["]
    path = written(wells, tmp_path, extension)
    texts = ["well_id", "licensee", 'Tract <"A"> & B', "note"]
    for source in (path, Upload(path.name, path.read_bytes())):
        back = read_scores(source)
        assert list(back.columns) == list(wells.columns)
        assert back[texts].to_dict("list") == wells[texts].to_dict("list")
        assert list(back.tier.isna()) == [False, False, True, False]
    for damaged in (path.read_bytes()[:-400], b"<?xml version='1.0'?><other/>", b""):
        with pytest.raises(LeakcoreError, match="Export it again"):
            read_scores(Upload(path.name, damaged))


@pytest.mark.parametrize("extension", FORMATS)
def test_narrow_number_types_keep_their_values(wells, tmp_path, extension):
    frame = wells.assign(size=np.float32(139.7), count=np.uint8(7), gaps=pd.array([1, None, 2, 3], "Int16"))
    row = READERS[extension](written(frame, tmp_path, extension))[0]
    stored = float(np.float32(139.7)) if extension in (".parquet", ".gpkg") else 139.7
    assert [float(row[name]) for name in ("size", "count", "gaps")] == [stored, 7, 1]


def test_names_like_numbers_stay_as_they_are_in_a_workbook(tmp_path):
    frame = pd.DataFrame({"Well name": ["1.10", "1.1", "2.20"], "Tract": ["12.100", "12.1", "13.010"]})
    assert READERS[".xlsx"](written(frame, tmp_path, ".xlsx")) == frame.to_dict("records")


@pytest.mark.parametrize("extension", [".gpkg", ".geojson", ".kml", ".gpx"])
def test_columns_named_like_a_formats_own_fields_are_kept(wells, tmp_path, extension):
    own = {name: f"my {name}" for name in ("Name", "description", "id", "desc", "row", "time")}
    path = written(wells.assign(**own, ratio=np.inf), tmp_path, extension)
    row = READERS[extension](path)[0]
    assert row["well_id"] == wells.well_id[0]
    assert set(own.values()) <= set(row.values())


@pytest.mark.parametrize("extension", FORMATS)
@pytest.mark.parametrize("cancellation", [RuntimeError, KeyboardInterrupt])
def test_an_export_reports_progress_and_can_be_cancelled(
    wells, tmp_path, monkeypatch, extension, cancellation
):
    monkeypatch.setattr(document, "_BATCH_CELLS", 11)
    shares = []

    def progress(share, step):
        shares.append(share)
        if share >= 0.5 or extension == ".parquet":
            raise cancellation

    with pytest.raises(cancellation):
        written(wells, tmp_path, extension, progress=progress)
    assert shares == ([0] if extension == ".parquet" else [0, 0.25, 0.5])
    assert list(tmp_path.iterdir()) == []
