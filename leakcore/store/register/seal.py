"""A checksum of the register's database, because SQLite notices damage to its structure but not to a value.

The seal is broken before a change and made again after it, each under the writer's lock. A kill in between
leaves no seal, which is no damage. Nor is a change by another SQLite program, which raises its counter.
"""

import sqlite3
import zlib
from pathlib import Path

from leakcore.errors import LeakcoreError

SEAL_SUFFIX = ".seal"
_NO_DAMAGE = ("SQLITE_BUSY", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_FULL")
_CHANGE_COUNTER = slice(24, 28)


class Seal:
    """The seal of the database at `path`."""

    def __init__(self, path: Path) -> None:
        self._database, self._file = path, path.with_suffix(SEAL_SUFFIX)
        self._trusted: tuple[int, ...] | None = None

    def check(self, connection: sqlite3.Connection) -> None:
        """Refuse a damaged database. Call it within a transaction. An untouched file is read only once."""
        try:
            intact = self._intact(connection)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(_NO_DAMAGE):
                raise
            intact = False
        if not intact:
            raise LeakcoreError(f"{self._database} is damaged. Restore the workspace from a backup.")

    def _intact(self, connection: sqlite3.Connection) -> bool:
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()  # takes the reader's lock
        if (state := self._state()) == self._trusted:
            return True
        try:
            sealed = self._file.read_bytes()
        except FileNotFoundError:
            return True
        found = _summary(connection)
        if len(sealed) == len(found) and sealed[:4] == found[:4] and sealed != found:
            return False
        self._trusted = state
        return True

    def remove(self) -> None:
        self._file.unlink(missing_ok=True)

    def renew(self, connection: sqlite3.Connection) -> None:
        """Seal the database as it is, unless another writer has begun, who will do so."""
        try:
            connection.execute("PRAGMA busy_timeout = 0")
            connection.execute("BEGIN IMMEDIATE")
            self._file.write_bytes(_summary(connection))
            self._trusted = self._state()
        except (sqlite3.Error, OSError):
            pass  # The change itself is safe, and the next one makes a seal.
        finally:
            connection.rollback()

    def _state(self) -> tuple[int, ...]:
        facts = self._database.stat()
        return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns


def _summary(connection: sqlite3.Connection) -> bytes:
    """Read through SQLite: closing a second handle on the file would drop this process's locks."""
    return seal_of(connection.serialize())


def seal_of(database: bytes) -> bytes:
    return database[_CHANGE_COUNTER] + zlib.crc32(database).to_bytes(4)
