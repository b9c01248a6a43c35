"""KML for Google Earth and GPX for handheld GPS units. Every column goes with its point."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.formats import Document, to_batch
from leakcore.tables.formats.text import join, lines, xml, xml_text

KML = "http://www.opengis.net/kml/2.2"
GPX = "http://www.topografix.com/GPX/1/1"
GPX_FIELDS = "urn:leakcore:fields"

# What a crew should see on tapping a point, as far as the table has it.
_SUMMARY = (
    *("location_source", "tier", "status", "hazard", "rank", "trip", "stop", "licence", "licensee"),
    *("chosen_because", "near_water", "reasons", "synthetic"),
)
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'


def write_kml(document: Document, path: Path) -> None:
    def placemarks(batch: pa.RecordBatch) -> pa.Buffer:
        # A balloon is HTML inside XML, so its text is escaped twice.
        name = batch[document.naming_column]
        balloon = join("<b>", xml(name), "</b><br>", *_summary(batch, "<br>"), blanks="replace")
        point = join(_degrees(batch["longitude"]), ",", _degrees(batch["latitude"]))
        return lines(
            join("<Placemark><name>", xml(name).fill_null(""), "</name><description>"),
            xml(balloon),
            "</description><styleUrl>#point</styleUrl><ExtendedData>",
            *_fields(batch, '<Data name="{}"><value>', "</value></Data>"),
            "</ExtendedData>",
            join("<Point><coordinates>", point, "</coordinates></Point>"),
            "</Placemark>\n",
        )

    about = "<br>".join(xml_text(f"{topic}: {text}") for topic, text in document.about.items())
    with path.open("wb") as file:
        file.write(
            f'{_DECLARATION}<kml xmlns="{KML}"><Document><name>{xml_text(document.layout.title)}</name>'
            f"<description>{xml_text(about)}</description>"
            '<Style id="point"><BalloonStyle><text>$[description]</text></BalloonStyle></Style>\n'.encode()
        )
        file.writelines(document.rendered(placemarks))
        file.write(b"</Document></kml>\n")


def write_gpx(document: Document, path: Path) -> None:
    def opening(tag: str, batch: pa.RecordBatch) -> pa.Array:
        place = join('lat="', _degrees(batch["latitude"]), '" lon="', _degrees(batch["longitude"]), '"')
        return join(f"<{tag} ", place, "><name>", xml(batch[document.naming_column]).fill_null(""), "</name>")

    def waypoints(batch: pa.RecordBatch) -> pa.Buffer:
        return lines(
            opening("wpt", batch),
            "<desc>",
            *_summary(batch, "\n"),
            "</desc><extensions>",
            *_fields(batch, '<l:field name="{}">', "</l:field>"),
            "</extensions></wpt>\n",
        )

    about = "\n".join(f"{topic}: {text}" for topic, text in document.about.items())
    with path.open("wb") as file:
        file.write(
            f'{_DECLARATION}<gpx version="1.1" creator="leakcore" xmlns="{GPX}" xmlns:l="{GPX_FIELDS}">'
            f"<metadata><name>{xml_text(document.layout.title)}</name>"
            f"<desc>{xml_text(about)}</desc></metadata>\n".encode()
        )
        file.writelines(document.rendered(waypoints))
        if document.layout.route:
            group, order = document.layout.route
            for route, stops in document.first.sort_values(order).groupby(group):
                file.write(f"<rte><name>{xml_text(f'{group.capitalize()} {route}')}</name>".encode())
                file.write(lines(opening("rtept", to_batch(stops)), "</rtept>"))
                file.write(b"</rte>\n")
        file.write(b"</gpx>\n")


def _degrees(column: pa.Array) -> pa.Array:
    """Rounded only where Arrow would write an exponent, which these formats do not allow."""
    return pc.if_else(pc.less(pc.abs(column), 1e-6), 0, column)


def _summary(batch: pa.RecordBatch, line_end: str) -> list[pa.Array]:
    present = [name for name in _SUMMARY if name in batch.schema.names]
    return [join(f"{name.replace('_', ' ').capitalize()}: ", xml(batch[name]), line_end) for name in present]


def _fields(batch: pa.RecordBatch, opening: str, closing: str) -> list[str | pa.Array]:
    """Blank cells are written too, so that every point lists every column."""
    parts: list[str | pa.Array] = []
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        parts += [opening.format(xml_text(name)), xml(column), closing]
    return parts
