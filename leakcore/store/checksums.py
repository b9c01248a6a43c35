"""Noticing damage: a stored file is held against its SHA-256 before it is read."""

import hashlib
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from leakcore.store.serialization import opening
from leakcore.tables.writing import write_atomically

SUFFIX = ".sha256"


def checksum_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def verify(path: Path, accepted: Collection[str]) -> None:
    """Refuse a file that has none of these checksums. An untouched file is hashed only once."""
    with opening(path):
        if _file_checksum(path) not in accepted:
            raise ValueError("The checksum differs from the record's.")


def verified(path: Path) -> Path:
    """`path`, if it matches the checksum beside it. A run that was copied in from 0.1.0 has none."""
    with opening(path):
        if _beside(path).exists():
            verify(path, _beside(path).read_text().split())
    return path


def write_with_checksum(path: Path, data: bytes) -> None:
    """Replace a file. Its old checksum stays valid too, so a kill between the two writes damages nothing."""
    with opening(path):
        earlier = [_file_checksum(path)] if _beside(path).exists() and path.exists() else []
    write_atomically(_beside(path), "\n".join([checksum_of(data), *earlier]).encode())
    write_atomically(path, data)


def add_checksum(path: Path) -> None:
    """Record the checksum of a file that has none."""
    if not _beside(path).exists():
        with opening(path):
            write_atomically(_beside(path), _file_checksum(path).encode())


def _beside(path: Path) -> Path:
    return path.with_name(path.name + SUFFIX)


def _file_checksum(path: Path) -> str:
    facts = path.stat()
    return _sha256(path, facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)


@lru_cache(maxsize=256)
def _sha256(path: Path, *version: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
