"""The folder on the user's machine that keeps models, runs and the register.

A model or run is built in a hidden folder and then renamed into place, and a document replaces its
predecessor in one step. A killed process or a full disk therefore leaves each thing whole or absent.
"""

import getpass
import glob
import io
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Protocol

import pandas as pd
from filelock import FileLock, Timeout

from leakcore import __version__
from leakcore.errors import LeakcoreError
from leakcore.store.checksums import SUFFIX, checksum_of
from leakcore.store.inputs import Inputs
from leakcore.store.saved import (
    MODEL,
    RECORD,
    RESULTS,
    SavedRecord,
    attachment_file,
    stored_inputs,
    stored_reading,
)
from leakcore.store.serialization import opening, read_json, to_json, to_plain
from leakcore.tables.reading import Reading
from leakcore.tables.writing import write_atomically

if TYPE_CHECKING:
    from leakcore.store.register import Register

FOLDER_VARIABLE = "LEAKCORE_WORKSPACE"
_MODELS, _RUNS, DOCUMENTS = "models", "runs", "documents"
MARKER = "workspace.json"
_MIGRATED = "has_register"
_REGISTERS = {False: "register", True: "synthetic-register"}
_PARTIAL = ".partial-"
_ABANDONED_AFTER_S = 24 * 3600
_LOCK_WAIT_S = 60
_NOTHING: Mapping[str, Any] = MappingProxyType({})


def default_folder() -> Path:
    """The folder named by `LEAKCORE_WORKSPACE`, or `leakcore-workspace` in the user's home.

    Examples
    --------
    The workspace that `leakcore app` opens::

        Workspace(default_folder())
    """
    return Path(os.environ.get(FOLDER_VARIABLE) or Path.home() / "leakcore-workspace")


class Model(Protocol):
    """A well or water model. Its card has a `name`, `settings`, `synthetic` and `summary()`."""

    @property
    def card(self) -> Any: ...

    def to_bytes(self) -> bytes: ...


class Workspace:
    """Saved models, runs and documents.

    Parameters
    ----------
    root : str or Path
        The folder, which is created if need be. Threads and processes may share it.
    user : str, optional
        Who the register says made each change; else this machine's account.

    Examples
    --------
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     Workspace(folder).runs("wells")
    []
    """

    def __init__(self, root: str | Path, user: str | None = None) -> None:
        self.root, self.user = Path(root).expanduser().resolve(), user or getpass.getuser()
        self._registers: dict[bool, Register] = {}
        marker = self.root / MARKER
        facts = read_json(marker) if marker.exists() else None
        with self._writing():
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            for shelf in (_MODELS, _RUNS, DOCUMENTS):
                (self.root / shelf).mkdir(exist_ok=True)
        self._lock = FileLock(self.root / ".lock", timeout=_LOCK_WAIT_S)
        if facts is None and not self._matching(f"*/*/{RECORD}"):
            write_atomically(marker, to_json({"created_by": __version__, _MIGRATED: True}))
        elif not (facts and facts.get(_MIGRATED)):
            self._migrate()
        self._sweep()

    def _migrate(self) -> None:
        """Migrate a workspace of 0.1.0. Any way of opening it must, hence this one import from above."""
        from leakcore.workflows.migration import migrate

        with self.lock():
            marker = self.root / MARKER
            facts = read_json(marker) if marker.exists() else {}
            if not facts.get(_MIGRATED):
                # The new format's number goes first, so that 0.1.0 adds nothing to a half-migrated workspace.
                write_atomically(marker, to_json(facts))
                migrate(self)
                write_atomically(marker, to_json(facts | {_MIGRATED: True}))

    def registers(self) -> list["Register"]:
        """Those of the real and the synthetic register that exist."""
        return [
            self.register(synthetic) for synthetic, name in _REGISTERS.items() if (self.root / name).is_dir()
        ]

    def register(self, synthetic: bool = False) -> "Register":
        """The register, made on first use. A synthetic well can have a real one's ID, so it has its own."""
        from leakcore.store.register import DATABASE, SNAPSHOTS, TABLES, Register

        synthetic = bool(synthetic)
        folder = self.root / _REGISTERS[synthetic]
        # The folder may have been emptied, or restored from a backup, under a running dashboard.
        if not all((folder / part).exists() for part in (DATABASE, TABLES, SNAPSHOTS)):
            self._registers.pop(synthetic, None)
        if (register := self._registers.get(synthetic)) is None:
            with self._writing():
                for part in (TABLES, SNAPSHOTS):
                    (folder / part).mkdir(parents=True, exist_ok=True)
            register = self._registers.setdefault(synthetic, Register(folder, self.user, synthetic))
        return register

    def save_model(
        self, kind: str, model: Model, inputs: Inputs | None = None, reading: Reading | None = None
    ) -> SavedRecord:
        """Keep a model. With its `inputs` and their `reading`, it can be studied and retrained later.

        A model that the workspace already has is not kept twice.
        """
        card, data = model.card, model.to_bytes()
        record = _record(
            kind, card.name, card.name, to_plain(card.settings), card.summary(), card.synthetic, 0
        )
        with self.lock():
            for saved in self.models(kind):
                if saved.name == card.name and saved.has_model(data) and (saved.has_inputs or inputs is None):
                    return saved
            return self._save(_MODELS, record, inputs, {MODEL: data} | stored_reading(inputs, reading))

    def save_run(
        self,
        kind: str,
        name: str,
        results: pd.DataFrame,
        *,
        inputs: Inputs,
        model: bytes,
        model_name: str,
        settings: Mapping[str, Any] = _NOTHING,
        summary: Sequence[str] = (),
        synthetic: bool = False,
        attachments: Mapping[str, bytes] = _NOTHING,
        reading: Reading | None = None,
    ) -> SavedRecord:
        """Keep a scored table, with its own copy of the model and the files that gave it."""
        record = _record(kind, name, model_name, settings, summary, synthetic, rows=len(results))
        files = {attachment_file(name): data for name, data in attachments.items()}
        files |= stored_reading(inputs, reading)
        return self._save(
            _RUNS, record, inputs, files | {MODEL: model, RESULTS: results.to_parquet(compression="zstd")}
        )

    def models(self, kind: str | None = None) -> list[SavedRecord]:
        """The saved models, newest first."""
        return self._list(_MODELS, kind)[0]

    def runs(self, kind: str | None = None) -> list[SavedRecord]:
        """The saved runs, newest first."""
        return self._list(_RUNS, kind)[0]

    def unreadable(self) -> list[str]:
        """Why any saved model or run is missing from those lists."""
        return self._list(_MODELS, None)[1] + self._list(_RUNS, None)[1]

    def delete(self, saved: SavedRecord) -> None:
        """Remove a model or run for good. It leaves the lists before its first file goes."""
        doomed = saved.folder.with_name(f"{_PARTIAL}{saved.id}")
        with self._writing(), suppress(FileNotFoundError):
            saved.folder.rename(doomed)
            shutil.rmtree(doomed)

    def read_document(self, name: str) -> dict[str, Any]:
        """A small JSON document; empty if it was never written."""
        path = self.root / DOCUMENTS / f"{name}.json"
        return read_json(path) if path.exists() else {}

    def write_document(self, name: str, content: Mapping[str, Any]) -> None:
        write_atomically(self.root / DOCUMENTS / f"{name}.json", to_json(content))

    def read_table(self, name: str) -> pd.DataFrame | None:
        """A table that 0.1.0 kept among the documents, if there is one."""
        path = self.root / DOCUMENTS / f"{name}.parquet"
        with opening(path):
            return pd.read_parquet(io.BytesIO(path.read_bytes())) if path.exists() else None

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep other tabs and processes out while a document is read, changed and written back."""
        with self._writing():
            try:
                self._lock.acquire()
            except Timeout:
                raise LeakcoreError("Another tab or process is holding the workspace. Try again.") from None
        try:
            yield
        finally:
            self._lock.release()

    def _save(
        self, shelf: str, record: dict[str, Any], inputs: Inputs | None, files: Mapping[str, bytes]
    ) -> SavedRecord:
        now = datetime.now(UTC)
        described, contents = stored_inputs(inputs)
        checksums = {name + SUFFIX: checksum_of(data).encode() for name, data in files.items()}
        document = to_json(record | described | {"created": now.isoformat()})
        folder = self.root / shelf / f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
        with self._writing(), tempfile.TemporaryDirectory(prefix=_PARTIAL, dir=folder.parent) as scratch:
            draft = Path(scratch, folder.name)
            draft.mkdir()
            for name, data in {**files, **checksums, **contents, RECORD: document}.items():
                with (draft / name).open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
            draft.rename(folder)
        return SavedRecord.open(folder)

    def _list(self, shelf: str, kind: str | None) -> tuple[list[SavedRecord], list[str]]:
        found, faults = [], []
        for record in self._matching(f"{shelf}/*/{RECORD}"):
            try:
                found.append(SavedRecord.open(record.parent))
            except LeakcoreError as error:
                if record.exists():
                    faults.append(str(error))
        wanted = [saved for saved in found if kind in (None, saved.kind)]
        return sorted(wanted, key=lambda saved: saved.created, reverse=True), faults

    def _sweep(self) -> None:
        """Clear what a killed process left half written. A recent draft may be another process's."""
        for draft in [*self._matching(f"*/{_PARTIAL}*"), *self._matching(f"*/*/{_PARTIAL}*")]:
            with suppress(OSError):
                if time.time() - draft.stat().st_mtime > _ABANDONED_AFTER_S:
                    shutil.rmtree(draft)

    def _matching(self, pattern: str) -> list[Path]:
        """Unlike `Path.glob`, this passes over hidden folders, and any that another tab removes meanwhile."""
        return [self.root / found for found in glob.glob(pattern, root_dir=self.root)]  # noqa: PTH207

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LeakcoreError(
                f"Could not write to the workspace {self.root}: {error.strerror or error}. "
                "What was saved before is untouched."
            ) from error


def _record(
    kind: str,
    name: str,
    model_name: str,
    settings: Mapping[str, Any],
    summary: Sequence[str],
    synthetic: bool,
    rows: int,
) -> dict[str, Any]:
    return {
        "kind": kind,
        "name": name,
        "written_by": __version__,
        "synthetic": bool(synthetic),
        "settings": dict(settings),
        "summary": list(summary),
        "model_name": model_name,
        "rows": rows,
    }
