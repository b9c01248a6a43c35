"""Each export of 20,000 scored wells, beside the fastest library writer given a ready Arrow table."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import geopandas
import pyarrow as pa
import pyogrio
from pyarrow import csv, parquet
from rustpy_xlsxwriter import write_worksheet

from benchmarks.harness import Row, timed
from benchmarks.scored import scored_province
from leakcore.tables.writing import FORMATS, write_table

_WELLS = 20_000


def _by_gdal(table: pa.Table, path: str, **options: str) -> None:
    points = geopandas.GeoSeries.from_xy(table["longitude"].to_numpy(), table["latitude"].to_numpy())
    table = table.append_column("geom", pa.array(points.to_wkb()))
    pyogrio.write_arrow(table, path, geometry_name="geom", geometry_type="Point", crs="EPSG:4326", **options)


_BASELINES: dict[str, tuple[str, Callable[[pa.Table, str], object]]] = {
    ".csv": ("Arrow", csv.write_csv),
    ".parquet": ("Arrow", parquet.write_table),
    ".xlsx": ("rustpy-xlsxwriter", write_worksheet),
    ".gpkg": ("pyogrio with Arrow", _by_gdal),
    ".geojson": ("pyogrio with Arrow", _by_gdal),
    ".kml": ("pyogrio with Arrow", partial(_by_gdal, driver="KML")),
    ".gpx": ("pyogrio with Arrow", partial(_by_gdal, driver="GPX", GPX_USE_EXTENSIONS="YES")),
    ".html": ("pandas", lambda table, path: table.to_pandas().to_html(path, index=False)),
}


def run() -> Iterator[Row]:
    for extension, (peer, baseline) in _BASELINES.items():
        frame = scored_province(_WELLS)[: FORMATS[extension].max_rows]
        categories = dict.fromkeys(frame.select_dtypes("category"), "str")
        table = pa.Table.from_pandas(frame.astype(categories), preserve_index=False)
        with tempfile.TemporaryDirectory() as folder:
            ours, _ = timed(partial(write_table, frame, Path(folder, f"ours{extension}")), repeats=1)
            theirs, _ = timed(partial(baseline, table, f"{folder}/theirs{extension}"), repeats=1)
        yield Row(f"Export {len(frame):,} scored wells: {FORMATS[extension].label}", ours, theirs, note=peer)
