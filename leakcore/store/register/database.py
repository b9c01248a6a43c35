"""The register's SQLite file: its connections, transactions and migrations."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa

from leakcore.errors import LeakcoreError

MIGRATIONS = Path(__file__).with_name("migrations")
_WAIT_S = 60
_UPGRADING = threading.Lock()
"""Alembic keeps the running migration in module-level state."""


class Database:
    """Creates or upgrades the file on opening. Threads and processes may share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The driver's own transactions begin late and leave out changes to the schema, so ours are explicit.
        self._engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _WAIT_S, "isolation_level": None},
            poolclass=sa.NullPool,
        )
        self._open = threading.local()
        self._upgrade()

    @contextmanager
    def connection(self, *, write: bool) -> Iterator[sa.Connection]:
        """This thread's open transaction, or a new one. A writer takes the lock before it reads anything."""
        if outer := getattr(self._open, "connection", None):
            yield outer
            return
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                self._open.connection = connection if write else None
                yield connection
        except sa.exc.DatabaseError as error:
            if (message := self._explanation(getattr(error.orig, "sqlite_errorname", ""))) is None:
                raise
            raise LeakcoreError(message) from error
        finally:
            self._open.connection = None

    def _explanation(self, code: str) -> str | None:
        if code.startswith("SQLITE_BUSY"):
            return "Another tab or process is holding the register. Try again."
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return f"{self.path} is damaged. Restore the workspace from a backup."
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN")):
            return f"Could not use {self.path}. Check the disk. What was saved before is untouched."
        return None

    def _upgrade(self) -> None:
        """Alembic is slow to import, so it is loaded only when there is something to do."""
        known = sorted(path.name.partition("_")[0] for path in MIGRATIONS.glob("versions/[0-9]*.py"))
        with self.connection(write=False) as connection:
            stored = None
            if sa.inspect(connection).has_table("alembic_version"):
                stored = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        if stored == known[-1]:
            return
        if stored not in (None, *known):
            raise LeakcoreError(f"{self.path} was written by a newer leakcore. Upgrade leakcore to open it.")
        from alembic import command
        from alembic.config import Config

        with _UPGRADING, self.connection(write=True) as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
