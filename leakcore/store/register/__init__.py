"""The register: what an agency knows of its wells and water sites, whichever file it came from.

Events live in SQLite, and big tables in Parquet files named by their checksum. A table is written before the
transaction that refers to it, so a killed process leaves a change whole or absent.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd
import sqlalchemy as sa

from leakcore.errors import LeakcoreError
from leakcore.store.register import schema
from leakcore.store.register.database import Database
from leakcore.store.register.tables import Snapshots, TableStore, checked

DATABASE, TABLES, SNAPSHOTS = "register.sqlite", "tables", "snapshots"


class Register:
    """One register, in `folder`, as `user` sees and changes it. Get it from `Workspace.register`."""

    def __init__(self, folder: Path, user: str, synthetic: bool = False) -> None:
        self.folder, self.user, self.synthetic = folder, user, synthetic
        self.tables, self.snapshots = TableStore(folder / TABLES), Snapshots(folder / SNAPSHOTS)
        self._database = Database(folder / DATABASE)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """Make changes whole or not at all, one writer at a time. A nested call joins the outer one."""
        with self._database.connection(write=True) as connection:
            yield connection

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Make changes to see what they would give, and take them back."""
        with self.transaction() as connection, connection.begin_nested() as savepoint:
            yield
            savepoint.rollback()

    def copy(self) -> bytes:
        """The database as it is now."""
        return self._database.copy()

    def check_tables(self) -> None:
        """Refuse a register in which the table of an import in force is damaged or gone."""
        for (checksum,) in self.rows(sa.select(schema.imports.c.clean_table).where(~schema.imports.c.undone)):
            if checksum:
                checked(self.tables.path(checksum))

    def query(self, statement: sa.Select | sa.CompoundSelect) -> pd.DataFrame:
        """The rows of a query. Inside a transaction it sees that transaction's changes."""
        with self._database.connection(write=False) as connection:
            return pd.read_sql(statement, connection)

    def rows(self, statement: sa.Select) -> list[sa.Row]:
        """The same as plain rows, which is quicker for a few."""
        with self._database.connection(write=False) as connection:
            return list(connection.execute(statement))

    def log(self, action: str, detail: str = "") -> None:
        """Record who did what. Every change calls this within its transaction."""
        with self.transaction() as connection:
            connection.execute(
                sa.insert(schema.activity), {"action": action, "detail": detail, **self.stamp()}
            )

    def stamp(self) -> dict[str, Any]:
        """The `user` and UTC `time` of a change."""
        return {"user": self.user, "time": datetime.now(UTC).replace(tzinfo=None)}

    def activity(self, most: int | None = None) -> pd.DataFrame:
        """The log, newest first."""
        return self.query(sa.select(schema.activity).order_by(schema.activity.c.id.desc()).limit(most))

    @property
    def version(self) -> int:
        """The key under which anything derived can be cached. A restored backup never reuses one."""
        last = self.rows(sa.select(schema.activity).order_by(schema.activity.c.id.desc()).limit(1))
        return last[0].id + round(last[0].time.replace(tzinfo=UTC).timestamp() * 1e6) if last else 0

    def add_import(self, kind: str, name: str, sha256: str, rows: int, **columns: Any) -> int:
        """Record that a file was taken in, and return the ID that its contents refer to."""
        row = {"kind": kind, "name": name, "sha256": sha256, "rows": rows, **columns, **self.stamp()}
        with self.transaction() as connection:
            self.log(f"added {kind}", name)
            return connection.execute(
                sa.insert(schema.imports).returning(schema.imports.c.id), row
            ).scalar_one()

    def imports(self, kind: str | None = None) -> pd.DataFrame:
        """Every import, oldest first. One that was `undone` stays on record, and counts for nothing."""
        chosen = sa.select(schema.imports).order_by(schema.imports.c.id)
        return self.query(chosen if kind is None else chosen.where(schema.imports.c.kind == kind))

    def undo_import(self, import_id: int, undone: bool = True) -> None:
        """Take an import back, or restore it."""
        change = sa.update(schema.imports).where(schema.imports.c.id == import_id).values(undone=undone)
        with self.transaction() as connection:
            name = connection.scalar(change.returning(schema.imports.c.name))
            if name is None:
                raise LeakcoreError(f"The register has no import number {import_id}.")
            self.log("undid an import" if undone else "restored an import", name)

    def setting(self, name: str, default: Any = None) -> Any:
        """One of the agency's settings."""
        with self._database.connection(write=False) as connection:
            value = connection.scalar(
                sa.select(schema.settings.c.value).where(schema.settings.c.name == name)
            )
        return default if value is None else value

    def set_setting(self, name: str, value: Any) -> None:
        """Keep any value that JSON can hold. None brings the default back."""
        with self.transaction() as connection:
            if self.setting(name) != value:
                connection.execute(sa.delete(schema.settings).where(schema.settings.c.name == name))
                connection.execute(sa.insert(schema.settings), {"name": name, "value": value})
                self.log("changed a setting", name)
