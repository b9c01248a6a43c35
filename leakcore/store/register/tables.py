"""The register's big tables: Parquet files that never change, each named by its SHA-256."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from leakcore.store.checksums import checksum_of, verify
from leakcore.store.clean_tables import grouped_parquet, rows_with
from leakcore.store.serialization import opening
from leakcore.tables.writing import write_atomically

_SNAPSHOTS_KEPT = 3


class TableStore:
    """The tables in one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def put(self, table: pd.DataFrame) -> str:
        """Keep a table, without its index, and return its checksum."""
        data = grouped_parquet(table)
        write_atomically(self.path(checksum := checksum_of(data)), data)
        return checksum

    def get(self, checksum: str, **selection: Any) -> pd.DataFrame:
        """A table, or the `columns` and `filters` of it. Damage is refused."""
        return read_table(self.path(checksum), **selection)

    def path(self, checksum: str) -> Path:
        return self.folder / f"{checksum}.parquet"


class Snapshots:
    """The last few tables that were worked out from others, each under a key. Any can be made again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def find(self, key: str) -> Path | None:
        return next(self.folder.glob(f"{key}.*.parquet"), None)

    def keep(self, key: str, table: pd.DataFrame) -> Path:
        data = grouped_parquet(table)
        write_atomically(path := self.folder / f"{key}.{checksum_of(data)}.parquet", data)
        # Another process may be pruning too.
        with suppress(OSError):
            newest = sorted(self.folder.glob("*.parquet"), key=lambda each: -each.stat().st_mtime_ns)
            for old in [each for each in newest if each != path][_SNAPSHOTS_KEPT - 1 :]:
                old.unlink()
        return path


def checked(path: Path) -> Path:
    """`path`, if the file has the checksum that its name ends in."""
    verify(path, [path.stem.rpartition(".")[2]])
    return path


def read_table(path: Path, **selection: Any) -> pd.DataFrame:
    with opening(path):
        return pd.read_parquet(checked(path), **selection)


def read_row(path: Path, column: str, value: Any) -> pd.DataFrame:
    """One row, or none, of a table that is sorted by `column`, in a time that does not grow with it."""
    with opening(path):
        return rows_with(checked(path), column, value)
