"""A user's map layer, such as homes, streams or parks: points, lines or polygons from a file in any CRS."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import PurePath

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely

from leakcore import ASSETS
from leakcore.errors import LeakcoreError
from leakcore.geo.coordinates import COORDINATE_FIELDS, locate
from leakcore.geo.distances import ShapeIndex
from leakcore.tables.columns.cells import Cells, read_cells
from leakcore.tables.columns.matching import match_headers, recogniser
from leakcore.tables.reading import ReadOptions, Source, counted, listed

TOWNS = "towns"
MAX_VERTICES = 20_000_000
_KINDS = ("point", "line", "polygon")
_WKT_SHAPE = r"(?i)(MULTI\w+|LINESTRING|POLYGON|GEOMETRYCOLLECTION) ?Z? ?\("


@dataclass(frozen=True, eq=False)
class Layer:
    """`shapes` in WGS 84 longitude and latitude, with the file's other columns as `attributes`."""

    name: str
    shapes: np.ndarray
    attributes: pd.DataFrame
    source: str = ""
    sha256: str = ""
    unplaced: int = 0
    """Rows of the file that had no shape."""

    @cached_property
    def index(self) -> ShapeIndex:
        return ShapeIndex(self.shapes)

    @cached_property
    def polygons(self) -> np.ndarray:
        """The positions of the shapes that enclose an area."""
        return np.flatnonzero(shapely.get_dimensions(self.shapes) == 2)

    @cached_property
    def bounds(self) -> np.ndarray:
        """Each shape's west, south, east and north."""
        return shapely.bounds(self.shapes)

    def summary(self) -> str:
        """What the layer holds, in a sentence."""
        counts = np.bincount(shapely.get_dimensions(self.shapes), minlength=3)
        kinds = ", ".join(
            counted(int(count), kind) for count, kind in zip(counts, _KINDS, strict=True) if count
        )
        unplaced = (
            f" Left out, for want of a location: {counted(self.unplaced, 'row')}." if self.unplaced else ""
        )
        return f"{self.name}: {kinds}, from {self.source}.{unplaced}"


def read_layer(source: Source, name: str | None = None, options: ReadOptions | None = None) -> Layer:
    """Read a layer from a GIS file in any CRS, or from a table with coordinates.

    Parameters
    ----------
    source : path, Upload or DataFrame
        A zipped shapefile, GeoPackage, GeoJSON, GeoParquet, GeoDataFrame, or any table of places.
    name : str, optional
        What criteria call it; else the file's name.
    options : ReadOptions, optional
        Its `crs` is needed where the file names none.

    Examples
    --------
    >>> homes = pd.DataFrame({"Latitude": [52.1, None], "Longitude": [-114.2, None], "No": [1, 2]})
    >>> read_layer(homes, "homes").summary()
    'homes: 1 point, from table. Left out, for want of a location: 1 row.'
    """
    cells = read_cells(source, options, known=recogniser(COORDINATE_FIELDS))
    name = layer_name(name or PurePath(cells.name).stem)
    shapes, used = _shapes(cells)
    placed = ~(shapely.is_missing(shapes) | shapely.is_empty(shapes))
    if not placed.any():
        raise LeakcoreError(
            f"No row of {cells.name} has a location. Its columns are {listed(cells.headers)}."
        )
    if shapely.get_num_coordinates(shapes).sum() > MAX_VERTICES:
        raise LeakcoreError(f"{cells.name} has over {MAX_VERTICES:,} vertices. Simplify it, or clip it.")
    attributes = pd.DataFrame(
        {header: pd.array(cells.text(header), "str") for header in cells.headers if header not in used},
        pd.RangeIndex(len(cells)),
    )
    kept = attributes[placed].reset_index(drop=True)
    return Layer(name, shapes[placed], kept, cells.name, cells.sha256, int((~placed).sum()))


def layer_name(name: str) -> str:
    """A name that a criterion can hold."""
    if not name.strip() or set(name) & set(":="):
        raise LeakcoreError(f'A layer needs a name with no colon or equals sign, not "{name}".')
    return name.strip()


def find_layer(name: str, layers: Mapping[str, Layer]) -> Layer:
    """The layer of this name, whatever its letter case. `towns` is built in."""
    found = {each.casefold(): layer for each, layer in layers.items()}.get(name.casefold())
    if found is None and name.casefold() != TOWNS:
        raise LeakcoreError(f'There is no layer "{name}". The layers are {listed([*layers, TOWNS])}.')
    return found or _towns()


@cache
def _towns() -> Layer:
    towns = pd.read_parquet(ASSETS / "towns.parquet")
    points = shapely.points(towns[["longitude", "latitude"]].to_numpy(float))
    return Layer(TOWNS, points, towns[["name"]], "GeoNames")


def _shapes(cells: Cells) -> tuple[np.ndarray, list[str]]:
    """Each row's shape, and the columns that gave it. Geometry comes before any coordinates beside it."""
    for header in cells.headers:
        column = cells.column(header)
        if column.type == pa.binary():
            return _in_degrees(cells, shapely.from_wkb(column.to_numpy(), on_invalid="fix"), cells.crs), [
                header
            ]
        if column.type == pa.string() and pd.Series(column[:200], dtype="str").str.match(_WKT_SHAPE).any():
            shapes = shapely.from_wkt(column.to_numpy(), on_invalid="ignore")
            return _in_degrees(cells, shapes, "EPSG:4326"), [header]
    matches = match_headers(cells, COORDINATE_FIELDS)
    places = locate(cells, matches)
    points = np.asarray(shapely.points(places.longitude, places.latitude))
    points[~places.known] = None
    return points, [match.header for match in matches.values()]


def _in_degrees(cells: Cells, shapes: np.ndarray, own_crs: str | None) -> np.ndarray:
    import geopandas
    from pyproj.exceptions import CRSError

    if (crs := cells.options.crs or own_crs) is None:
        raise LeakcoreError(f"{cells.name} does not name its CRS. State it, or add the .prj file.")
    try:
        degrees = geopandas.GeoSeries(shapely.force_2d(shapes), crs=crs).to_crs("EPSG:4326").to_numpy()
    except CRSError as error:
        raise LeakcoreError(f'"{crs[:60]}" is not a CRS that leakcore knows. Give an EPSG code.') from error
    if not (np.abs(shapely.get_coordinates(degrees)) <= (360, 90)).all():
        raise LeakcoreError(f"The coordinates in {cells.name} do not fit its CRS. State the right one.")
    broken = ~shapely.is_valid(degrees) & ~shapely.is_missing(degrees)
    degrees[broken] = shapely.make_valid(degrees[broken])
    return degrees
