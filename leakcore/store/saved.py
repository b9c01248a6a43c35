"""A model or a run in the workspace: one folder that holds all that is needed to make it again."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.store.checksums import SUFFIX, checksum_of, verified, verify, write_with_checksum
from leakcore.store.clean_tables import pack_reading, unpack_reading
from leakcore.store.inputs import Inputs, Reader
from leakcore.store.serialization import from_plain, opening, read_json, to_plain
from leakcore.tables.reading import Reading, ReadOptions, Upload

RECORD, MODEL, RESULTS = "record.json", "model.leakcore", "results.parquet"
_MAIN_INPUT, _FORM, _READING = "table", "form", "reading.parquet"


@dataclass(frozen=True)
class SavedRecord:
    """The record of a model or run. Its tables and files are read when asked for."""

    folder: Path
    kind: str
    name: str
    created: datetime
    written_by: str
    synthetic: bool
    settings: Mapping[str, Any]
    summary: tuple[str, ...]
    model_name: str
    rows: int
    files: Mapping[str, Mapping[str, str]]
    """The name and SHA-256 of each input file, by its role."""
    options: Mapping[str, Any]

    @classmethod
    def open(cls, folder: Path) -> "SavedRecord":
        """Read the record in `folder`."""
        record = read_json(folder / RECORD)
        with opening(folder / RECORD):
            return from_plain(cls, record | {"folder": folder})

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def when(self) -> str:
        """The time of saving, on the local clock."""
        return f"{self.created.astimezone():%Y-%m-%d %H:%M:%S}"

    @property
    def label(self) -> str:
        """What tells this one from the others in a list."""
        marked = self.synthetic and "synthetic" not in self.name.lower()
        return f"{self.name}{' (synthetic)' if marked else ''} · {self.when}"

    @property
    def model_path(self) -> Path:
        return self.folder / MODEL

    def has_model(self, data: bytes) -> bool:
        """Whether its model file has exactly these bytes."""
        with suppress(LeakcoreError):
            verify(self.model_path, [checksum_of(data)])
            return True
        return False

    @property
    def has_inputs(self) -> bool:
        """False for a model that was brought in as a file."""
        return bool(self.files)

    @property
    def input_name(self) -> str:
        return self.files[_MAIN_INPUT]["name"] if self.files else ""

    @property
    def input_sha256(self) -> str:
        return self.files[_MAIN_INPUT]["sha256"] if self.files else ""

    def inputs(self) -> Inputs:
        """The files exactly as they were uploaded, with the corrections that they were read with."""
        if not self.files:
            raise LeakcoreError(f"{self.name} was saved without the file that it was made from.")
        uploads = {role: self._input(role) for role in self.files}
        with opening(self.folder / RECORD):
            options, clean = from_plain(ReadOptions, self.options), _FORM in self.files[_MAIN_INPUT]
        return Inputs(uploads.pop(_MAIN_INPUT), options, uploads, clean, saved=True)

    def _input(self, role: str) -> Upload:
        path = self.folder / _input_file(role)
        verify(path, [self.files[role]["sha256"]])
        with opening(path):
            return Upload(self.files[role]["name"], path.read_bytes())

    def check(self) -> None:
        """Refuse it if any of its files is damaged."""
        for role, file in self.files.items():
            verify(self.folder / _input_file(role), [file["sha256"]])
        for path in self.contents():
            verified(path)

    def contents(self) -> list[Path]:
        """The files that have a checksum beside them: the model, the results and the attachments."""
        attached = [path for path in self.folder.glob(attachment_file("*")) if path.suffix != SUFFIX]
        return [path for path in (self.model_path, self.folder / RESULTS, *attached) if path.exists()]

    def reading(self, reader: Reader) -> Reading:
        """Its wells or samples as they were read then. Only one saved without them reads its file again."""
        if (path := self.reading_path()) is None:
            return self.inputs().read(reader)
        with opening(path):
            return unpack_reading(pd.read_parquet(path))

    def reading_path(self) -> Path | None:
        """The undamaged file that holds its reading, if it has one."""
        if _FORM in self.files.get(_MAIN_INPUT, {}):
            verify(path := self.folder / _input_file(_MAIN_INPUT), [self.input_sha256])
            return path
        path = self.folder / attachment_file(_READING)
        return verified(path) if path.exists() else None

    def results(self) -> pd.DataFrame:
        """A run's scored table."""
        with opening(self.folder / RESULTS):
            return pd.read_parquet(verified(self.folder / RESULTS))

    def attach(self, name: str, data: bytes) -> None:
        """Keep a file, such as a model's studies, with this one."""
        write_with_checksum(self.folder / attachment_file(name), data)

    def attachment(self, name: str) -> bytes | None:
        """What was attached under `name`, if anything."""
        path = self.folder / attachment_file(name)
        with opening(path):
            return verified(path).read_bytes() if path.exists() else None


def attachment_file(name: str) -> str:
    return f"attached-{name}"


def stored_reading(inputs: Inputs | None, reading: Reading | None) -> dict[str, bytes]:
    """The file that keeps a reading, unless the inputs are that file."""
    if reading is None or (inputs and inputs.clean):
        return {}
    return {attachment_file(_READING): pack_reading(reading)}


def _input_file(role: str) -> str:
    return f"input-{role}"


def stored_inputs(inputs: Inputs | None) -> tuple[dict[str, Any], dict[str, bytes]]:
    """What the record says of `inputs`, and the files to keep beside it. Their own names are never paths."""
    if inputs is None:
        return {"files": {}, "options": {}}, {}
    uploads = {_MAIN_INPUT: inputs.file, **inputs.extras}
    files = {
        role: {"name": upload.name, "sha256": checksum_of(upload.data)} for role, upload in uploads.items()
    }
    if inputs.clean:
        files[_MAIN_INPUT][_FORM] = "clean"
    contents = {_input_file(role): upload.data for role, upload in uploads.items()}
    return {"files": files, "options": to_plain(inputs.options)}, contents
