"""Write a table in the format that a file's extension names. Every export goes through here."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TypeAlias

import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, silent
from leakcore.tables.formats import COORDINATES, Document, Layout, arrow, excel, gis, printable

Table: TypeAlias = pd.DataFrame | Iterable[pd.DataFrame]
_PLAIN = Layout()


@dataclass(frozen=True)
class Format:
    """A kind of file, and what it can hold."""

    extension: str
    label: str
    mime: str
    write: Callable[[Document, Path], None]
    streams: bool = False
    """Whether chunks are written as they come, without being put together first."""
    max_rows: int | None = None
    is_map: bool = False
    holds_unplaced_rows: bool = True


_EXCEL = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_FORMATS = (
    Format(".csv", "CSV", "text/csv", partial(arrow.write_csv, separator=","), streams=True),
    Format(".xlsx", "Excel", _EXCEL, excel.write, max_rows=1_048_575),
    Format(".gpkg", "GeoPackage", "application/geopackage+sqlite3", gis.write_geopackage, is_map=True),
    Format(".geojson", "GeoJSON", "application/geo+json", gis.write_geojson, is_map=True),
    Format(".kml", "KML", "application/vnd.google-earth.kml+xml", gis.write_kml, is_map=True),
    Format(".gpx", "GPX", "application/gpx+xml", gis.write_gpx, is_map=True, holds_unplaced_rows=False),
    Format(".html", "Printable page", "text/html", printable.write, max_rows=20_000),
    Format(
        ".tsv", "TSV", "text/tab-separated-values", partial(arrow.write_csv, separator="\t"), streams=True
    ),
    Format(".parquet", "Parquet", "application/vnd.apache.parquet", arrow.write_parquet, streams=True),
)
FORMATS: Mapping[str, Format] = MappingProxyType({entry.extension: entry for entry in _FORMATS})


def format_of(extension: str) -> Format:
    """The format for an extension, with or without its dot."""
    found = FORMATS.get(f".{extension.lower().removeprefix('.')}")
    if found is None:
        asked = f"a {extension} file" if extension else "a file without an extension"
        raise LeakcoreError(f"leakcore cannot write {asked}. End the name with one of {', '.join(FORMATS)}.")
    return found


def check_output(path: str | Path, rows: int = 0) -> None:
    """Refuse, before a long job, a path that its `rows` of results could not be written to."""
    path = Path(path)
    check_writable(path)
    if reason := _row_limit_refusal(format_of(path.suffix), rows):
        raise LeakcoreError(reason)


def refusal(frame: pd.DataFrame, extension: str, layout: Layout = _PLAIN) -> str | None:
    """Why this format cannot hold this table, or None if it can.

    A list of routes is never held up by a row without a location, which is on no route. The file names it.
    """
    kind = format_of(extension)
    if kind.is_map:
        if not all(name in frame and frame[name].dtype.kind in "fiu" for name in COORDINATES):
            return f"{kind.label} is a map format, and this table has no coordinates. Use .csv or .xlsx."
        unplaced = frame[list(COORDINATES)].isna().any(axis=1).sum()
        if unplaced and not (kind.holds_unplaced_rows or layout.route):
            return (
                f"{kind.label} cannot hold a row without a location, and this table has {unplaced:,}. "
                "Use .kml, .gpkg or .geojson, which keep them."
            )
    return _row_limit_refusal(kind, len(frame))


def _row_limit_refusal(kind: Format, rows: int) -> str | None:
    if kind.max_rows is None or rows <= kind.max_rows:
        return None
    return (
        f"{kind.label} holds at most {kind.max_rows:,} rows, and this table has {rows:,}. "
        "Use .csv, .parquet or .gpkg, or export fewer rows."
    )


def write_table(
    table: Table,
    path: str | Path,
    *,
    about: Mapping[str, object] | None = None,
    layout: Layout = _PLAIN,
    progress: Progress = silent,
) -> None:
    """Write a table, or its chunks in turn, so that the file appears whole or not at all.

    Parameters
    ----------
    table : DataFrame or iterable of DataFrame
        The rows. Map formats need `latitude` and `longitude` columns, in degrees of WGS 84.
    path : str or Path
        The file to write. Its extension picks the format.
    about : mapping, optional
        Facts for a workbook's About sheet, the foot of a printed page or the file's metadata.
        CSV, TSV and KML have no place for them.
    layout : Layout, optional
        The title, the columns to fill in and the routes, in the formats that can show them.
    progress : callable, optional
        Called with the share written (0 to 1) and the step. It cancels the export by raising.
        Chunks bound for CSV, TSV or Parquet are written as they come, so their producer reports instead.

    Raises
    ------
    LeakcoreError
        If the format cannot hold the table, or the file cannot be written.

    Examples
    --------
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "wells.csv")
    ...     write_table(pd.DataFrame({"well_id": ["00420"], "rank": [1]}), path)
    ...     print(path.read_text(), end="")
    well_id,rank
    "00420",1
    """
    check_output(path)
    kind = format_of(Path(path).suffix)
    chunks = iter([table] if isinstance(table, pd.DataFrame) else table)
    first = next(chunks) if kind.streams else _concatenate(chunks, kind)
    if reason := refusal(first, kind.extension, layout):
        raise LeakcoreError(reason)
    if kind.streams and not isinstance(table, pd.DataFrame):
        progress = silent
    facts = {topic: str(text) for topic, text in (about or {}).items()}
    rest = (chunk.rename(columns=str) for chunk in chunks)
    with replacing(path) as scratch:
        kind.write(Document(first.rename(columns=str), rest, facts, layout, progress), scratch)


def _concatenate(chunks: Iterable[pd.DataFrame], kind: Format) -> pd.DataFrame:
    gathered, rows = [], 0
    for chunk in chunks:
        gathered.append(chunk)
        rows += len(chunk)
        if reason := _row_limit_refusal(kind, rows):
            raise LeakcoreError(reason)
    return pd.concat(gathered, ignore_index=True)


def table_bytes(
    table: Table,
    extension: str,
    *,
    about: Mapping[str, object] | None = None,
    layout: Layout = _PLAIN,
    progress: Progress = silent,
) -> bytes:
    """The file that `write_table` would write, for a download."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"table{format_of(extension).extension}")
        write_table(table, path, about=about, layout=layout, progress=progress)
        return path.read_bytes()


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch path with the same name; what is written there replaces `path` on success."""
    path = Path(path)
    try:
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=path.parent) as folder:
            scratch = Path(folder, path.name)
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            scratch.replace(path)
    except OSError as error:
        raise LeakcoreError(f"Could not write {path}: {error.strerror or error}.") from error


def write_atomically(path: str | Path, data: bytes) -> None:
    """Replace `path` with `data`."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def check_writable(path: Path) -> None:
    """Refuse, before a long job, a path that its result could not be written to."""
    if path.is_dir():
        raise LeakcoreError(f"{path} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise LeakcoreError(f"The folder {path.parent} does not exist. Create it, or write somewhere else.")
