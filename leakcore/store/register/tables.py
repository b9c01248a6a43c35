"""The register's big tables: Parquet files that never change, each named by its SHA-256."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Any

import pandas as pd

from leakcore.store.serialization import opening
from leakcore.tables.writing import write_atomically

_ROW_GROUP = 4_096


class TableStore:
    """The tables in one folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def put(self, table: pd.DataFrame) -> str:
        """Keep a table, without its index, and return its checksum."""
        data = table.to_parquet(index=False, compression="zstd", row_group_size=_ROW_GROUP)
        checksum = hashlib.sha256(data).hexdigest()
        write_atomically(self._path(checksum), data)
        return checksum

    def get(self, checksum: str, **selection: Any) -> pd.DataFrame:
        """A table, or the `columns` and `filters` of it. Damage is refused."""
        path = self._path(checksum)
        with opening(path):
            verify(path, checksum)
            return pd.read_parquet(path, **selection)

    def _path(self, checksum: str) -> Path:
        return self.folder / f"{checksum}.parquet"


def verify(path: Path, checksum: str) -> None:
    """Raise `ValueError` unless the file has this SHA-256. An untouched file is hashed only once."""
    facts = path.stat()
    if _sha256(path, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns) != checksum:
        raise ValueError("The checksum differs from the record's.")


@lru_cache(maxsize=256)
def _sha256(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
