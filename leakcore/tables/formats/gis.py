"""GeoPackage, GeoJSON, KML and GPX, by GDAL: one layer of points in WGS 84."""

import html
import json
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.dom import minidom

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.formats import COORDINATES, NOT_XML, Document

# What a crew should see on tapping a point, as far as the table has it.
_SUMMARY = (
    *(
        "location_source",
        "tier",
        "status",
        "hazard",
        "rank",
        "trip",
        "day",
        "stop",
        "sample_for",
        "licence",
        "licensee",
    ),
    *("chosen_because", "near_water", "reasons", "synthetic"),
)
KML_FIELDS = (
    *("id", "Name", "description", "timestamp", "begin", "end", "altitudeMode", "tessellate", "extrude"),
    *("visibility", "drawOrder", "icon"),
)
"""The fields that GDAL gives every placemark."""


def write_geopackage(document: Document, path: Path) -> None:
    *names, geometry, row_id = _deduplicate([*document.frame, "geom", "fid"])
    # GIS programs built on older GDAL warn about any newer version.
    options = {"VERSION": "1.2", "FID": row_id, "GEOMETRY_NAME": geometry}
    about = dict(document.about) or None
    layer = document.layout.title.lower().replace(" ", "_")
    _write(
        document,
        path,
        "GPKG",
        layer,
        lambda rows: rows.rename_columns(names),
        layer_metadata=about,
        **options,
    )


def write_geojson(document: Document, path: Path) -> None:
    about = json.dumps({"about": dict(document.about)})
    options = {"FOREIGN_MEMBERS_COLLECTION": about, "AUTODETECT_JSON_STRINGS": "NO"}
    options |= {"RFC7946": "YES", "COORDINATE_PRECISION": "12"}
    finite = replace(document, frame=document.frame.replace([np.inf, -np.inf], np.nan))
    _write(finite, path, "GeoJSON", document.layout.title, lambda rows: rows, **options)


def write_kml(document: Document, path: Path) -> None:
    # GDAL escapes values, but not the names of fields.
    names = [html.escape(name) for name in _deduplicate([*KML_FIELDS, *document.frame])[len(KML_FIELDS) :]]

    def placemarks(rows: pa.Table) -> pa.Table:
        balloons = [html.escape(text, False).replace("\n", "<br>") for text in _summary(rows).to_pylist()]
        labels = [_names(rows, document), pa.array(balloons, pa.string())]
        return pa.table([*labels, *map(_text, rows)], ["Name", "description", *names])

    _write(document, path, "KML", document.layout.title.replace(" ", "_"), placemarks)


def write_gpx(document: Document, path: Path) -> None:
    # From Arrow, GDAL fills the standard fields only if their names differ in case from its own.
    def waypoints(rows: pa.Table) -> pa.Table:
        # One JSON field: GDAL would rename separate fields, and read an ID such as 1.10 as a number.
        cells = pa.table(list(map(_text, rows)), rows.column_names).to_pandas()
        row = pa.array(cells.to_json(orient="records", lines=True).splitlines()[: len(rows)], pa.string())
        return pa.table({"Name": _names(rows, document), "Desc": _summary(rows), "row": row})

    def route_points(rows: pa.Table) -> pa.Table:
        names = pa.array([f"{group.capitalize()} {route}" for route in rows[group].to_pylist()])
        return pa.table({"Route_fid": rows["route_fid"], "Route_name": names, "Name": _names(rows, document)})

    placed, facts = document.frame[list(COORDINATES)].notna().all(axis=1), dict(document.about)
    if not placed.all():
        facts["Without a location"] = ", ".join(
            document.frame[document.id_column][~placed].astype("str").fillna("")
        )
        document = replace(document, frame=document.frame[placed])
    about = "\n".join(f"{topic}: {text}" for topic, text in facts.items())
    options = {"METADATA_NAME": document.layout.title, "METADATA_DESCRIPTION": about}
    _write(document, path, "GPX", "waypoints", waypoints, GPX_USE_EXTENSIONS="YES", **options)
    if document.layout.route and document.frame[document.layout.route[0]].notna().any():
        group, order = document.layout.route
        stops = document.frame.dropna(subset=group).sort_values([group, order])
        stops["route_fid"] = pd.factorize(stops[group])[0]
        # pyogrio writes one layer to a GPX file, so the routes are written apart and then moved over.
        routes, gpx = path.with_name(f"routes of {path.name}"), minidom.parse(str(path))
        _write(
            replace(document, frame=stops),
            routes,
            "GPX",
            "route_points",
            route_points,
            GPX_USE_EXTENSIONS="YES",
        )
        for route in minidom.parse(str(routes)).getElementsByTagName("rte"):
            gpx.getElementsByTagName("gpx")[0].appendChild(gpx.importNode(route, True))
        path.write_bytes(gpx.toxml("utf-8"))


def _write(
    document: Document,
    path: Path,
    driver: str,
    layer: str,
    fields: Callable[[pa.Table], pa.Table],
    **options: Any,
) -> None:
    import geopandas
    import pyogrio

    def features(rows: pa.Table) -> pa.Table:
        y, x = (rows[name].to_numpy().astype(float) for name in COORDINATES)
        points = geopandas.GeoSeries.from_xy(x, y).to_wkb()
        return fields(rows).append_column(geometry, pa.array(points, pa.binary(), mask=pd.isna(x + y)))

    geometry = _deduplicate([*document.frame, "geom"])[-1]
    try:
        with document.stream(features) as rows:
            pyogrio.write_arrow(rows, path, layer, driver, geometry, "Point", "EPSG:4326", **options)
    except (pyogrio.errors.DataLayerError, pyogrio.errors.DataSourceError) as error:
        raise OSError(str(error)) from error


def _names(rows: pa.Table, document: Document) -> pa.ChunkedArray:
    """In a list of wells and water sites, a site has no well ID."""
    columns = [name for name in (document.id_column, "site_id") if name in rows.column_names]
    return pc.coalesce(*(_text(rows[name]) for name in columns))


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    text = column.cast(pa.string())
    return pc.replace_substring_regex(text, NOT_XML, "\ufffd") if column.type == pa.large_string() else text


def _summary(rows: pa.Table) -> pa.ChunkedArray:
    labels = {
        name: f"{name.replace('_', ' ').capitalize()}: " for name in _SUMMARY if name in rows.column_names
    }
    lines = [
        pc.binary_join_element_wise(label, _text(rows[name]), "\n", "") for name, label in labels.items()
    ]
    return pc.binary_join_element_wise(pa.repeat("", len(rows)), *lines, "", null_handling="skip")


def _deduplicate(names: Iterable[str]) -> list[str]:
    """GDAL and SQLite take `Latitude` and `latitude` for the same column."""
    taken: dict[str, str] = {}
    for name in names:
        while name.lower() in taken:
            name += "_"
        taken[name.lower()] = name
    return list(taken.values())
