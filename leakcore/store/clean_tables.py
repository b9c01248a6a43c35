"""A reading as one stored table: its clean columns, then the user's own under a prefix."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leakcore.store.serialization import from_plain
from leakcore.tables.reading import ColumnPlan, Reading, ReadOptions, ReadPlan

OWN, POSITION = "own:", "__position__"
_ROW_GROUP = 16_384


def own_columns(reading: Reading) -> pd.DataFrame:
    """The user's columns as they are stored, in types that can hold a blank."""
    own = reading.own[[name for name in reading.own if name.casefold() != "synthetic"]]
    whole = own.select_dtypes(["bool", "integer"]).convert_dtypes()
    return own.astype(whole.dtypes.to_dict()).add_prefix(OWN).reset_index(drop=True)


def reading_of(table: pd.DataFrame, name: str, sha256: str, synthetic: bool) -> Reading:
    """A stored table as the reading that training and scoring take."""
    table = table.reset_index(drop=True)
    own = [column for column in table if column.startswith(OWN)]
    return Reading(
        name,
        sha256,
        table.drop(columns=own),
        table[own].rename(columns=lambda column: column.removeprefix(OWN)),
        matches=pd.DataFrame(columns=["header", "field", "unit", "assumed"]),
        problems=pd.DataFrame(columns=["row", "column", "value", "action"]),
        layout="",
        headers=(),
        rows=np.arange(len(table)) + 1,
        rows_in=len(table),
        synthetic=synthetic,
    )


def shown(table: pd.DataFrame) -> pd.DataFrame:
    """A stored table with the user's columns under their own names."""
    reading = reading_of(table, "", "", False)
    return reading.beside(reading.data)


def pack_reading(reading: Reading) -> bytes:
    """A reading as Parquet, from which `unpack_reading` gives it back without any reader."""
    table = pd.concat([reading.data.reset_index(drop=True), own_columns(reading)], axis=1)
    table[POSITION] = np.arange(len(table))
    table.attrs = {
        "reading": {"name": reading.name, "sha256": reading.sha256, "synthetic": bool(reading.synthetic)},
        "matches": reading.matches.to_dict("list"),
        "decimal": reading.decimal,
        "plan": asdict(reading.plan),
    }
    return grouped_parquet(table)


def unpack_reading(table: pd.DataFrame) -> Reading:
    """The reading in what `pack_reading` wrote, or in some rows of it."""
    facts, table.attrs = table.attrs, {}
    reading = reading_of(in_seconds(table.drop(columns=POSITION)), **facts["reading"])
    plan = stored_plan(facts["plan"])
    return replace(reading, matches=pd.DataFrame(facts["matches"]), decimal=facts["decimal"], plan=plan)


def stored_plan(plain: Mapping[str, Any]) -> ReadPlan:
    """A read plan, with those of its second files."""
    files = {role: stored_plan(each) for role, each in plain["files"].items()}
    columns, found = from_plain(tuple[ColumnPlan, ...], plain["columns"]), tuple(plain["found"])
    options = from_plain(
        ReadOptions, {name: plain[name] for name in plain.keys() - {"files", "columns", "found"}}
    )
    return ReadPlan(**vars(options), columns=columns, found=found, files=files)


def in_seconds(table: pd.DataFrame) -> pd.DataFrame:
    """Clean dates in the readers' unit, which Parquet lacks."""
    dates = [name for name in table.select_dtypes("datetime") if not name.startswith(OWN)]
    return table.astype(dict.fromkeys(dates, "datetime64[s]"))


def grouped_parquet(table: pd.DataFrame) -> bytes:
    """Parquet in small row groups, so that `rows_with` reads little."""
    repeating = list(table.select_dtypes("category"))
    return table.to_parquet(
        index=False, compression="zstd", row_group_size=_ROW_GROUP, use_dictionary=repeating
    )


def rows_with(path: Path, column: str, value: Any) -> pd.DataFrame:
    """The row with this value, if any, of a table that is sorted by a column of distinct values."""
    metadata, firsts = _row_groups(path, path.stat().st_mtime_ns, column)
    with pq.ParquetFile(path, metadata=metadata) as file:
        group = file.read_row_group(max(bisect_right(firsts, value) - 1, 0), use_threads=False)
    return group.filter(pc.equal(group[column], value)).to_pandas()


@lru_cache(maxsize=16)
def _row_groups(path: Path, version: int, column: str) -> tuple[pq.FileMetaData, list[Any]]:
    metadata = pq.read_metadata(path)
    place = [metadata.schema.column(each).path for each in range(metadata.num_columns)].index(column)
    groups = (metadata.row_group(each) for each in range(metadata.num_row_groups))
    return metadata, [group.column(place).statistics.min for group in groups]
