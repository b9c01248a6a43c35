"""For each format, a reader that shares no code with its writer."""

import csv
import json
import sqlite3
from contextlib import closing
from html.parser import HTMLParser
from xml.etree import ElementTree

import gpxpy
import openpyxl
import shapely
from pyarrow import parquet

KML = {"": "http://www.opengis.net/kml/2.2"}


def from_delimited(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


def from_workbook(path):
    header, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [dict(zip(header, row, strict=True)) for row in rows]


def from_geopackage(path):
    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        [layer] = database.execute("select table_name from gpkg_contents").fetchone()
        rows = [dict(row) for row in database.execute(f"select * from {layer} order by fid")]
    return [row | place(*shapely.from_wkb(row["geom"][8:]).coords[0]) for row in rows]


def from_geojson(path):
    features = json.loads(path.read_bytes())["features"]
    return [feature["properties"] | place(*feature["geometry"]["coordinates"]) for feature in features]


def from_kml(path):
    root = ElementTree.parse(path)
    blank = {field.get("name"): None for field in root.iterfind(".//SimpleField", KML)}
    return [
        blank
        | {data.get("name"): data.text for data in mark.iterfind(".//SimpleData", KML)}
        | {"well_id": mark.findtext("name", namespaces=KML)}
        | place(*mark.findtext(".//coordinates", namespaces=KML).split(","))
        for mark in root.iterfind(".//Placemark", KML)
    ]


def from_gpx(path):
    return [
        json.loads(point.extensions[0].text)
        | {"well_id": point.name}
        | place(point.longitude, point.latitude)
        for point in gpxpy.parse(path.read_text(encoding="utf-8")).waypoints
    ]


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.rows, self.tags, self.in_cell = [], set(), False
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self.in_cell = True

    def handle_endtag(self, tag):
        self.in_cell = self.in_cell and tag not in ("td", "th")

    def handle_data(self, data):
        if self.in_cell:
            self.rows[-1][-1] += data


def from_page(path):
    header, *rows = Page(path).rows
    return [dict(zip(header, row, strict=True)) for row in rows if row != header]


def place(longitude, latitude):
    return {"longitude": longitude, "latitude": latitude}


READERS = {
    ".csv": from_delimited,
    ".tsv": from_delimited,
    ".parquet": lambda path: parquet.read_table(path).to_pylist(),
    ".xlsx": from_workbook,
    ".gpkg": from_geopackage,
    ".geojson": from_geojson,
    ".kml": from_kml,
    ".gpx": from_gpx,
    ".html": from_page,
}
