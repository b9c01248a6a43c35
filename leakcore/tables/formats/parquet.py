"""Parquet."""

import json
from itertools import chain
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from leakcore.parallel import slices
from leakcore.tables.formats import Document, to_batch

_ROWS_IN_A_GROUP = 131_072


def write(document: Document, path: Path) -> None:
    schema = to_batch(document.first.iloc[:_ROWS_IN_A_GROUP]).schema
    schema = schema.with_metadata({"leakcore": json.dumps(dict(document.about))})
    # A small limit gives up early on a dictionary of IDs or measurements, which would only cost time.
    with parquet.ParquetWriter(path, schema, dictionary_pagesize_limit=32_768) as writer:
        for chunk in chain([document.first], document.later):
            for part in slices(len(chunk), _ROWS_IN_A_GROUP):
                writer.write_table(pa.table(to_batch(chunk.iloc[part])).cast(schema))
