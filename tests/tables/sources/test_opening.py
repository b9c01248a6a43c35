import datetime
import gzip
import hashlib
import io
import json
import zipfile

import geopandas
import openpyxl
import pandas as pd
import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, ReadOptions, Upload
from leakcore.tables.sources import grid as limits
from leakcore.tables.writing import table_bytes
from leakcore.wells.reading import read_wells

WELLS = pd.DataFrame(
    {
        "well_id": ["0071", "=SUM(1)"],
        "latitude": [53.5, 54.25],
        "longitude": [-115.5, -116.125],
        "spud_date": pd.to_datetime(["1998-03-04", None]),
        "TD": [1850.5, 900],
        "County": ["Côté", "<b>&"],
    }
)
CSV = WELLS.to_csv(index=False).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for place, value in rows.items() if isinstance(rows, dict) else ():
            sheet[place] = value
        for row in rows if isinstance(rows, list) else ():
            sheet.append(row)
    book.save(buffer)
    return Upload("book.xlsx", buffer.getvalue())


def layer(crs):
    points = geopandas.points_from_xy(WELLS["longitude"], WELLS["latitude"], crs=4326)
    table = WELLS.drop(columns=["latitude", "longitude"]).astype({"spud_date": "str"})
    return geopandas.GeoDataFrame(table, geometry=points).to_crs(crs)


def shapefile(folder, without=()):
    layer(26911).to_file(folder / "wells.shp")
    parts = {
        f"data/{part.name}": part.read_bytes() for part in folder.iterdir() if part.suffix not in without
    }
    return Upload("wells.zip", zipped(parts))


def assert_the_wells(reading):
    data = reading.data
    assert data["well_id"].tolist() == WELLS["well_id"].tolist()
    assert data["latitude"].tolist() == pytest.approx(WELLS["latitude"].tolist(), abs=1e-7)
    assert data["longitude"].tolist() == pytest.approx(WELLS["longitude"].tolist(), abs=1e-7)
    assert data["spud_date"].tolist() == WELLS["spud_date"].tolist()
    assert data["measured_depth_m"].tolist() == [1850.5, 900]
    assert reading.own.to_dict("list") == {"County": ["Côté", "<b>&"]}
    assert reading.problems.empty


@pytest.mark.parametrize("extension", [".csv", ".tsv", ".xlsx", ".parquet", ".gpkg", ".geojson"])
def test_our_own_exports_read_back_whatever_they_are_called(extension):
    data = table_bytes(WELLS, extension, about={"Model": "one"})
    reading = read_wells(Upload("download", data))
    assert_the_wells(reading)
    assert reading.sha256 == hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(CSV),
        zipped({"a/wells.csv": CSV, "__MACOSX/a/._wells.csv": b"\0", "README.txt": "About the wells\n"}),
        zipped({"wells.xlsx": table_bytes(WELLS, ".xlsx")}),
    ],
    ids=["gzip", "zip with a readme", "zipped workbook"],
)
def test_archives(data):
    assert_the_wells(read_wells(Upload("wells", data)))


@pytest.mark.parametrize("name", ["wells.gpkg", "wells.geojson", "wells.parquet"])
def test_a_gis_file_brings_its_own_crs(tmp_path, name):
    frame = layer(3400)
    (frame.to_parquet if name.endswith("parquet") else frame.to_file)(tmp_path / name)
    assert_the_wells(read_wells(tmp_path / name))


def test_frames():
    assert_the_wells(read_wells(WELLS.set_index("well_id")))
    assert_the_wells(read_wells(layer(26911)))
    assert read_wells(WELLS).sha256 == read_wells(WELLS.copy()).sha256 != read_wells(WELLS[:1]).sha256


def test_a_zipped_shapefile(tmp_path):
    assert_the_wells(read_wells(shapefile(tmp_path)))


def test_a_shapefile_without_its_projection_needs_a_crs(tmp_path):
    upload = shapefile(tmp_path, without=[".prj"])
    with pytest.raises(Ambiguous, match="CRS"):
        read_wells(upload)
    assert_the_wells(read_wells(upload, ReadOptions(crs="EPSG:26911")))


def test_a_workbook_as_people_make_it():
    rows = [
        [],
        [None, "Inventory"],
        [None, "API", "Spud date", "Surface casing", None],
        [None, None, None, "Depth", "Size"],
        [None, None, None, "ft", "in"],
        [None, 31001010720000, datetime.datetime(1998, 3, 4), 1000, "9 5/8"],
        [None, "31-001-01073", "5 March 1999", "=1/0", 8.625],
    ]
    reading = read_wells(workbook(Notes=[["Read me first"], ["Anything"]], Wells=rows))
    assert reading.data["well_id"].tolist() == ["31001010720000", "31-001-01073"]
    assert reading.data["spud_date"].astype(str).tolist() == ["1998-03-04", "1999-03-05"]
    assert reading.data["surface_casing_depth_m"][0] == 304.8
    assert reading.data["surface_casing_size_mm"].tolist() == [244.5, 219.1]
    assert reading.rows.tolist() == [6, 7]
    assert 'Read "Wells", and not "Notes".' in reading.summary()


@pytest.mark.parametrize(
    "upload",
    [
        workbook(North=[["UWI", "TD"], ["A", 1]], South=[["UWI", "TD"], ["B", 2]]),
        Upload("two.zip", zipped({"north.csv": "UWI,TD\nA,1\n", "south.csv": "UWI,TD\nB,2\n"})),
    ],
    ids=["sheets", "zipped files"],
)
def test_two_likely_tables_are_a_question(upload):
    with pytest.raises(Ambiguous, match="several tables") as asked:
        read_wells(upload)
    ids = [read_wells(upload, answer).data["well_id"][0] for answer in asked.value.choices.values()]
    assert ids == ["A", "B"]


LINKED = {"type": "FeatureCollection", "crs": {"type": "link", "properties": {"href": "crs.txt"}}}
REFUSED = {
    "a PDF": b"%PDF-1.7\n",
    "a web page": b"\n<!doctype html><table>",
    "not text|not a table": bytes(range(256)) * 4,
    "damaged, incomplete": table_bytes(WELLS, ".xlsx")[:-200],
    "damaged": table_bytes(WELLS, ".parquet")[:-9],
    "incomplete": gzip.compress(CSV)[:-12],
    "password": b"\xd0\xcf\x11\xe0" + bytes(600),
    "not a GeoPackage": b"SQLite format 3\0" + bytes(600),
    "GeoJSON": b'{"wells": [1, 2]}',
    "as a link": json.dumps(LINKED).encode(),
    "holds no table": zipped({"photo.jpg": b"1"}),
    "lacks its .shx and .dbf": zipped({"wells.shp": b"1"}),
    "two archives deep": zipped({"a.zip": zipped({"b.zip": zipped({"wells.csv": CSV})})}),
}


@pytest.mark.parametrize(("cause", "data"), REFUSED.items(), ids=REFUSED)
def test_what_is_no_table_is_refused_by_name(cause, data):
    with pytest.raises(LeakcoreError, match=cause):
        read_wells(Upload("wells.csv", data))


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(LeakcoreError, match="There is no file"):
        read_wells(tmp_path / "none.csv")
    with pytest.raises(LeakcoreError, match="folder"):
        read_wells(tmp_path)


BIG = b"UWI,TD\n" + b"A,1\n" * 5_000


@pytest.mark.parametrize(
    ("limit", "most", "data", "cause"),
    [
        ("MAX_BYTES", 10_000, BIG, "GB"),
        ("MAX_BYTES", 10_000, gzip.compress(BIG), "GB"),
        ("MAX_BYTES", 10_000, zipped({"wells.csv": BIG}), "GB"),
        ("MAX_BYTES", 10_000, pd.DataFrame({"UWI": ["A" * 100] * 1000}).to_parquet(), "GB"),
        ("MAX_DOCUMENT_BYTES", 1_000, table_bytes(WELLS, ".xlsx"), "Save it as CSV"),
        ("MAX_ROWS", 4_999, BIG, "4,999 rows"),
        ("MAX_ROWS", 1, table_bytes(WELLS, ".parquet"), "1 rows"),
        ("MAX_ROWS", 1, table_bytes(WELLS, ".gpkg"), "1 rows"),
        ("MAX_CELLS", 9_000, BIG, "9,000 cells"),
        ("MAX_COLUMNS", 5, CSV, "5 columns"),
    ],
    ids=range(10),
)
def test_limits(monkeypatch, limit, most, data, cause):
    monkeypatch.setattr(limits, limit, most)
    with pytest.raises(LeakcoreError, match=f"more than the limit of .*{cause}"):
        read_wells(Upload("wells", data))


def test_a_table_at_the_limit_reads(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 5_000)
    assert len(read_wells(Upload("wells", BIG)).data) == 5_000


def test_a_stray_cell_in_the_far_corner_does_not_fill_the_memory():
    with pytest.raises(LeakcoreError, match="stray cells"):
        read_wells(workbook(Wells={"A1": "UWI", "A2": "A", "XFD1048576": "x"}))


def test_a_shapefile_in_windows_text_that_does_not_say_so(tmp_path):
    layer(26911).to_file(tmp_path / "wells.shp", encoding="cp1252")
    parts = {part.name: part.read_bytes() for part in tmp_path.iterdir() if part.suffix != ".cpg"}
    assert_the_wells(read_wells(Upload("wells.zip", zipped(parts))))


def test_parquet_with_broken_text_is_refused():
    data = WELLS.to_parquet(compression=None).replace("Côté".encode(), b"C\xf4\xf4t\xe9\xe9")
    with pytest.raises(LeakcoreError, match="damaged"):
        read_wells(Upload("wells.parquet", data))
