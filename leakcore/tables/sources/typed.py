"""Tables whose columns already have types: data frames, Parquet and GIS layers."""

import json
import re
import shutil
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, Diagnostic, question
from leakcore.tables.sources.grid import Grid, Opener, SourceHints, check_bytes, check_shape

_SHAPEFILE_CODE = b"\x00\x00\x27\x0a"
_LINKED_CRS = re.compile(rb'(?i)"crs"\s*:\s*\{.{0,2000}?"(href|url)"\s*:', re.DOTALL)
_ASIDES = ("about", "layer_styles")


def _from_arrow(headers: list[str], columns: list[pa.ChunkedArray], crs: str | None = None) -> Grid:
    """A grid whose columns are text, numbers, truth values, times or geometry. Rows count from 1."""
    for column in columns:
        column.validate(full=True)
    count = len(columns[0]) if columns else 0
    return Grid(headers, list(map(_simplify_type, columns)), np.arange(1, count + 1, dtype=np.int32), crs=crs)


def _simplify_type(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        return _simplify_type(pa.chunked_array([chunk.storage for chunk in column.chunks], kind.storage_type))
    if pa.types.is_dictionary(kind):
        return _simplify_type(column.cast(kind.value_type))
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        # Through text, a 32-bit 139.7 stays 139.7 and does not become 139.699997.
        numbers = column if kind == pa.float64() else column.cast(pa.string()).cast(pa.float64())
        return pc.if_else(pc.is_nan(numbers), None, numbers)
    if pa.types.is_timestamp(kind):
        return pc.local_timestamp(column) if kind.tz else column
    if pa.types.is_date(kind):
        return column.cast(pa.timestamp("s"))
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return column
    if pa.types.is_binary(kind) or pa.types.is_large_binary(kind):
        return column.cast(pa.binary())
    if pa.types.is_nested(kind) or pa.types.is_fixed_size_binary(kind) or pa.types.is_duration(kind):
        return pa.chunked_array(
            [[None if cell is None else str(cell) for cell in column.to_pylist()]], pa.string()
        )
    return column.cast(pa.string())


def from_frame(name: str, frame: pd.DataFrame) -> Grid:
    """A pandas or GeoPandas frame. An index with a name is a column."""
    check_shape(name, *frame.shape)
    if named := [level for level in frame.index.names if level is not None and level not in frame.columns]:
        frame = frame.reset_index(named)
    columns, crs = [], None
    for _, column in frame.items():
        if column.dtype.name == "geometry":
            import shapely

            crs = column.array.crs and column.array.crs.to_wkt()
            values = pa.array(shapely.to_wkb(column.to_numpy()), pa.binary())
        else:
            try:
                values = pa.array(column, from_pandas=True)
            except (pa.ArrowException, OverflowError):
                values = pa.array(column.astype("str"))
        columns.append(values if isinstance(values, pa.ChunkedArray) else pa.chunked_array([values]))
    headers = [
        " ".join(map(str, title)) if isinstance(title, tuple) else str(title) for title in frame.columns
    ]
    return _from_arrow(headers, columns, crs)


def read_parquet(name: str, stream: IO[bytes]) -> Grid:
    """A Parquet or GeoParquet file."""
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(stream)
    about = file.metadata
    check_shape(name, about.num_rows, about.num_columns)
    check_bytes(name, sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)))
    batches, size = [], 0
    for batch in file.iter_batches():
        # Repeated values are stored once, so only reading shows the true size.
        size += batch.nbytes
        check_bytes(name, size)
        batches.append(batch)
    table = pa.Table.from_batches(batches, file.schema_arrow)
    crs = None
    if geo := json.loads((table.schema.metadata or {}).get(b"geo", b"{}")):
        stated = geo["columns"][geo["primary_column"]].get("crs", "OGC:CRS84")
        crs = json.dumps(stated) if isinstance(stated, dict) else stated
    return _from_arrow(table.column_names, table.columns, crs)


def read_gis(name: str, parts: Mapping[str, Opener], hints: SourceHints) -> Grid:
    """Read the dataset made of `parts`, keyed by extension with the main one first.

    GDAL also opens formats that point at other files and servers, so it is given a copy under our own name,
    and only for the format that the content has.
    """
    from pyogrio.errors import DataLayerError, DataSourceError

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        for extension, opener in parts.items():
            with opener() as source, Path(folder, f"table{extension}").open("wb") as copy:
                shutil.copyfileobj(source, copy)
        try:
            return _read_layer(name, Path(folder, f"table{next(iter(parts))}"), hints)
        except (DataSourceError, DataLayerError, IndexError) as error:
            raise LeakcoreError(
                f"{name} is damaged, or is not a GeoPackage, GeoJSON or shapefile."
            ) from error


def _read_layer(name: str, path: Path, hints: SourceHints) -> Grid:
    import pyogrio

    def read(dataset: str, layer: str | None, **options: str) -> Grid:
        about, table = pyogrio.read_arrow(dataset, layer=layer, **options)
        check_shape(name, *table.shape)
        shape = about["geometry_name"] or "wkb_geometry"
        headers = ["geometry" if header == shape else header for header in table.column_names]
        return _from_arrow(headers, table.columns, about["crs"])

    def read_layer(title: str) -> Grid:
        check_shape(name, layers[title]["features"], len(layers[title]["fields"]))
        encoding = (path.suffix == ".shp" and hints.options.encoding) or layers[title]["encoding"]
        try:
            return read(str(path), title, **({} if encoding == "UTF-8" else {"encoding": encoding}))
        except pa.ArrowInvalid as error:
            text = f"{name} is not text in {encoding} throughout. Which encoding is it in?"
            choices = {each: {"@encoding": each} for each in ("cp1252", "cp850")}
            raise Ambiguous(question(Diagnostic(text, "encoding", file=hints.role), choices)) from error

    if path.suffix == ".geojson":
        check_bytes(name, path.stat().st_size, document=True)
        if _LINKED_CRS.search(path.read_bytes()):
            raise LeakcoreError(f"{name} gives its CRS as a link. Save it with an EPSG code, or in WGS 84.")
        return read(f"GeoJSON:{path}", None, DATE_AS_STRING="YES")
    if path.suffix == ".shp":
        with path.open("rb") as file:
            if file.read(4) != _SHAPEFILE_CODE:
                raise pyogrio.errors.DataSourceError
        _dates_as_text(path.with_suffix(".dbf"))
    titles = [str(title) for title in pyogrio.list_layers(path)[:, 0]]
    titles = [title for title in titles if title.lower() not in _ASIDES] or titles
    layers = {title: pyogrio.read_info(path, layer=title) for title in titles}
    return hints.choose(name, {title: list(info["fields"]) for title, info in layers.items()}, read_layer)


def _dates_as_text(path: Path) -> None:
    """Retype the dates in our copy of a dBASE file, for GDAL makes 1970-01-01 of one such as 19310000."""
    with path.open("r+b") as file:
        file.seek(32)
        while len(column := file.read(32)) == 32 and not column.startswith(b"\r"):
            if column[11:12] == b"D":
                file.seek(-32, 1)
                file.write(column[:11] + b"C" + column[12:])
