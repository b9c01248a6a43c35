"""Telling what kind of file a source is, from its content and never its name, and opening it."""

import gzip
import hashlib
import io
import re
import zipfile
import zlib
from functools import partial
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Source, Upload
from leakcore.tables.sources import delimited, typed, workbook
from leakcore.tables.sources.grid import Grid, Opener, SourceHints, check_bytes

_ZIP, _GZIP, _OLE, _SQLITE = b"PK", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"SQLite format 3"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_TEXT = (".csv", ".tsv", ".txt", ".tab", ".rdb", ".dat", ".psv")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TABLES = (*_TEXT, *_WORKBOOKS, ".parquet", ".gpkg", ".geojson", ".json", ".shp", ".zip", ".gz")
_MOST_ARCHIVES = 2
_SHAPEFILE = (".shp", ".shx", ".dbf", ".prj", ".cpg")
_NOT_TABLES = {
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"<": "a web page or XML",
    b"7z\xbc": "a 7-Zip archive",
    b"Rar!": "a RAR archive",
    b"\x00\x00\x27\x0a": "one part of a shapefile (zip it with its .dbf, .shx and .prj)",
}
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, CalamineError, pa.ArrowException)


def open_grid(source: Source, hints: SourceHints) -> tuple[str, str, Grid]:
    """A source's name, its SHA-256 and its table."""
    if isinstance(source, pd.DataFrame):
        grid = typed.from_frame("The table", source)
        digest = hashlib.sha256()
        for batch in pa.table(grid.columns, grid.headers).to_batches(100_000):
            digest.update(batch.serialize())
        digest.update(repr(grid.headers).encode())
        return "table", digest.hexdigest(), grid
    name = source.name if isinstance(source, Upload) else Path(source).name
    try:
        if not isinstance(source, Upload) and Path(source).exists() and not Path(source).is_file():
            raise LeakcoreError(f"{source} is a folder or a stream, not a file.")
        opener = partial(_bytes_of, source)
        size = len(source.data) if isinstance(source, Upload) else Path(source).stat().st_size
        check_bytes(name, size)
        grid = _open(name, opener, hints, depth=0)
        with opener() as stream:
            return name, hashlib.file_digest(stream, "sha256").hexdigest(), grid  # type: ignore[call-overload]
    except FileNotFoundError as error:
        raise LeakcoreError(f"There is no file {source}.") from error
    except PermissionError as error:
        raise LeakcoreError(f"{name} cannot be opened: permission is denied, or it is in use.") from error
    except (*_DAMAGE, OSError, UnicodeError, NotImplementedError) as error:
        raise LeakcoreError(
            f"{name} is damaged, incomplete or protected by a password. Save or download it again."
        ) from error


def _bytes_of(source: str | PathLike[str] | Upload) -> IO[bytes]:
    return io.BytesIO(source.data) if isinstance(source, Upload) else Path(source).open("rb")


def _open(name: str, opener: Opener, hints: SourceHints, *, depth: int) -> Grid:
    with opener() as stream:
        start = stream.read(512)
        stream.seek(0)
        if start.startswith(b"PAR1"):
            return typed.read_parquet(name, stream)
        if start.startswith(_OLE):
            return workbook.read(name, stream, hints)
        if start.startswith((_ZIP + b"\x03\x04", _ZIP + b"\x05\x06")):
            archive = zipfile.ZipFile(io.BytesIO(stream.read()) if depth else stream)
            if _WORKBOOK_PARTS & set(archive.namelist()):
                workbook.check_extent(name, archive)
                stream.seek(0)
                return workbook.read(name, stream, hints)
            if depth < _MOST_ARCHIVES:
                return _open_archive(name, archive, hints, depth + 1)
        if start.startswith(_GZIP) and depth < _MOST_ARCHIVES:
            return delimited.read(name, lambda: gzip.open(opener()), hints)  # type: ignore[arg-type,return-value]
    if start.startswith((_ZIP + b"\x03\x04", _GZIP)):
        raise LeakcoreError(f"{name} is packed more than two archives deep. Unzip it first.")
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    if start.startswith(_SQLITE):
        return typed.read_gis(name, {".gpkg": opener}, hints)
    if start.startswith(b"{") and start[1:].lstrip().startswith(b'"'):
        return typed.read_gis(name, {".geojson": opener}, hints)
    if re.match(rb"\[\s*[{\[]", start):
        raise LeakcoreError(f"{name} is JSON, but not GeoJSON. Save it as CSV or as GeoJSON.")
    for signature, kind in _NOT_TABLES.items():
        if start.startswith(signature) and not start.startswith(b"<\0"):
            raise LeakcoreError(f"{name} is {kind}, not a table. Use CSV, Excel, Parquet, zip or a GIS file.")
    return delimited.read(name, opener, hints)


def _open_archive(name: str, archive: zipfile.ZipFile, hints: SourceHints, depth: int) -> Grid:
    check_bytes(name, sum(member.file_size for member in archive.infolist()))
    if any(member.flag_bits & 1 for member in archive.infolist()):
        raise LeakcoreError(f"{name} is protected by a password. Unzip it first.")
    members = [member for member in archive.namelist() if not PurePosixPath(member).name.startswith(".")]
    openers: dict[str, Opener] = {member.lower(): partial(archive.open, member) for member in members}
    tables = [member for member in members if member.lower().endswith(_TABLES)]

    def read(member: str) -> Grid:
        if not member.lower().endswith(".shp"):
            return _open(f"{member} in {name}", openers[member.lower()], hints, depth=depth)
        stem = member.lower().removesuffix(".shp")
        if lacking := [part for part in _SHAPEFILE[:3] if stem + part not in openers]:
            raise LeakcoreError(f"The shapefile in {name} lacks its {' and '.join(lacking)} file.")
        parts = {part: openers[stem + part] for part in _SHAPEFILE if stem + part in openers}
        return typed.read_gis(name, parts, hints)

    def headers(member: str) -> list[str]:
        try:
            if member.lower().endswith(_TEXT):
                return delimited.headers_of(member, openers[member.lower()], hints)
            return read(member).headers
        except LeakcoreError:
            return []

    return hints.choose(name, {member: headers(member) if tables[1:] else [] for member in tables}, read)
