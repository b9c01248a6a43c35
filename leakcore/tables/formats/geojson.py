"""GeoJSON (RFC 7946), one feature to a line."""

import json
from pathlib import Path

import pyarrow as pa

from leakcore.tables.formats import Document
from leakcore.tables.formats.text import join, json_values, lines


def write(document: Document, path: Path) -> None:
    head = {"type": "FeatureCollection", "name": document.layout.title, "about": dict(document.about)}
    with path.open("wb") as file:
        file.write(json.dumps(head).removesuffix("}").encode() + b', "features": [')
        for index, features in enumerate(document.rendered(_features)):
            file.write(features if index else features[1:])
        file.write(b"\n]}\n")


def _features(batch: pa.RecordBatch) -> pa.Buffer:
    """Each feature has a comma in front."""
    point = join('{"type":"Point","coordinates":[', batch["longitude"], ",", batch["latitude"], "]}")
    properties = []
    for position, name in enumerate(batch.schema.names):
        properties += [f"{',' if position else ''}{json.dumps(name)}:", json_values(batch.column(position))]
    return lines(
        ',\n{"type":"Feature","geometry":', point.fill_null("null"), ',"properties":{', *properties, "}}"
    )
