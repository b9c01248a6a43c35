"""GeoPackage: one layer of points in WGS 84."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from leakcore.tables.formats import Document, date_columns, to_batch

_WKB_POINT = np.dtype([("little_endian", "u1"), ("kind", "<u4"), ("x", "<f8"), ("y", "<f8")])


def write(document: Document, path: Path) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    frame = document.first
    *names, geometry, row_id = _distinct_ignoring_case([*document.columns, "geom", "fid"])

    def located(batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.RecordBatch.from_arrays([*batch.columns, _points(batch)], [*names, geometry])

    schema = located(to_batch(frame.iloc[:1000], date_columns(frame))).schema
    batches = (batch.cast(schema) for batch in document.rendered(located))
    try:
        pyogrio.write_arrow(
            pa.RecordBatchReader.from_batches(schema, batches),
            path,
            layer=document.layout.title.lower().replace(" ", "_"),
            driver="GPKG",
            geometry_name=geometry,
            geometry_type="Point",
            crs="EPSG:4326",
            layer_metadata=dict(document.about) or None,
            # GIS programs built on older GDAL warn about anything newer.
            dataset_options={"VERSION": "1.2"},
            layer_options={"FID": row_id, "GEOMETRY_NAME": geometry},
        )
    except (DataLayerError, DataSourceError) as error:
        raise OSError(str(error)) from error


def _points(batch: pa.RecordBatch) -> pa.Array:
    points = np.ones(len(batch), _WKB_POINT)
    points["x"] = batch["longitude"].to_numpy(zero_copy_only=False)
    points["y"] = batch["latitude"].to_numpy(zero_copy_only=False)
    unplaced = np.isnan(points["x"] + points["y"])
    size = _WKB_POINT.itemsize
    return pa.array(points.view(f"S{size}"), pa.binary(size), mask=unplaced).cast(pa.binary())


def _distinct_ignoring_case(names: list[str]) -> list[str]:
    """SQLite takes `Latitude` and `latitude` for the same column."""
    taken: dict[str, str] = {}
    for name in names:
        while name.lower() in taken:
            name += "_"
        taken[name.lower()] = name
    return list(taken.values())
