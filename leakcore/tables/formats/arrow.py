"""CSV, TSV and Parquet, by Arrow's writers."""

import codecs
import json
import shutil
from itertools import chain, islice
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from leakcore.parallel import CORES, map_in_threads
from leakcore.tables.formats import Document
from leakcore.tables.text import escape_formulas


def write_csv(document: Document, path: Path, separator: str) -> None:
    def encode(table: pa.Table) -> bytes:
        cells = [escape_formulas(column) if column.type == pa.large_string() else column for column in table]
        sink = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=False, batch_size=4096, delimiter=separator)
        csv.write_csv(pa.table(cells, table.column_names), sink, options)
        return sink.getvalue().to_pybytes()

    # Arrow would quote every header.
    names = pd.DataFrame([escape_formulas(pa.array(list(document.frame))).to_pylist()])
    header = names.to_csv(sep=separator, header=False, index=False, lineterminator="\r\n")[:-2] + "\n"
    batches = document.batches()
    groups = iter(lambda: map_in_threads(encode, list(islice(batches, 2 * CORES))), [])
    pieces = chain([header.encode()], chain.from_iterable(groups))
    with path.open("wb") as file:
        for piece in pieces:
            file.write(piece)
            if not piece.isascii():
                break
        else:
            return
    # Without a byte order mark Excel garbles accents; with one, some scripts misread the first header.
    unmarked = path.rename(path.with_name("unmarked"))
    with path.open("wb") as file, unmarked.open("rb") as start:
        file.write(codecs.BOM_UTF8)
        shutil.copyfileobj(start, file)
        file.writelines(pieces)


def write_parquet(document: Document, path: Path) -> None:
    row_groups = document.batches(131_072 * document.frame.shape[1], dates=False)
    first = next(row_groups)
    schema = first.schema.with_metadata({"leakcore": json.dumps(dict(document.about))})
    # A small limit gives up early on a dictionary of IDs or measurements, which would only cost time.
    with parquet.ParquetWriter(path, schema, dictionary_pagesize_limit=32_768) as writer:
        for table in chain([first], row_groups):
            writer.write_table(table.cast(schema))
