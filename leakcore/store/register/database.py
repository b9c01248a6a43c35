"""The register's SQLite file: its connections, transactions and migrations."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import cast

import sqlalchemy as sa

from leakcore.errors import LeakcoreError
from leakcore.store.register.seal import Seal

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
        self._open, self._seal = threading.local(), Seal(path)
        self._upgrade()

    @contextmanager
    def connection(self, *, write: bool) -> Iterator[sa.Connection]:
        """This thread's open transaction, or a new one. A writer takes the lock before it reads anything."""
        if outer := getattr(self._open, "connection", None):
            yield outer
            return
        try:
            with self._engine.connect() as connection, ExitStack() as afterwards, connection.begin():
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                self._seal.check(_driver(connection))
                if write:
                    self._seal.remove()
                    afterwards.callback(self._seal.renew, _driver(connection))
                    self._open.connection = connection
                yield connection
        except (sa.exc.DatabaseError, sqlite3.DatabaseError) as error:
            cause = getattr(error, "orig", error)
            if (message := self._explanation(getattr(cause, "sqlite_errorname", ""))) is None:
                raise
            raise LeakcoreError(message) from error
        finally:
            self._open.connection = None

    def copy(self) -> bytes:
        """The file's bytes, between two changes."""
        with self.connection(write=False) as connection:
            return _driver(connection).serialize()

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


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)
