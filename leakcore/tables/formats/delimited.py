"""CSV and TSV."""

import codecs
import shutil
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from leakcore.tables.formats import Document
from leakcore.tables.formats.text import is_text
from leakcore.tables.text import escape_formulas


def write(document: Document, path: Path, separator: str) -> None:
    def render(batch: pa.RecordBatch) -> bytes:
        cells = [escape_formulas(column) if is_text(column) else column for column in batch.columns]
        sink = pa.BufferOutputStream()
        options = csv.WriteOptions(include_header=False, delimiter=separator, batch_size=4096)
        csv.write_csv(pa.RecordBatch.from_arrays(cells, batch.schema.names), sink, options)
        return sink.getvalue().to_pybytes()

    header = pd.DataFrame([escape_formulas(pa.array(document.columns)).to_pylist()])
    heading = header.to_csv(sep=separator, header=False, index=False, lineterminator="\r\n")
    pieces = chain([heading.removesuffix("\r\n").encode() + b"\n"], document.rendered(render))
    with path.open("wb") as file:
        for piece in pieces:
            file.write(piece)
            if not piece.isascii():
                break
        else:
            return
    # Without the mark Excel garbles accents; with it, some scripts misread the first header.
    unmarked = path.rename(path.with_name("unmarked"))
    with path.open("wb") as file, unmarked.open("rb") as start:
        file.write(codecs.BOM_UTF8)
        shutil.copyfileobj(start, file)
        file.writelines(pieces)
    unmarked.unlink()
