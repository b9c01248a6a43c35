"""The files that a model or run was made from, and how they were read."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.store.clean_tables import pack_reading, unpack_reading
from leakcore.tables.reading import Reading, ReadOptions, Upload
from leakcore.tables.sources.grid import check_bytes

Reader = Callable[..., Reading]
"""`read_wells` or `read_samples`."""


@dataclass(frozen=True)
class Inputs:
    """What a model or run is made from.

    Parameters
    ----------
    file : Upload
        The table's name and bytes.
    options : ReadOptions, optional
        The user's corrections to how it is read.
    extras : mapping of str to Upload, optional
        Second files by their role: `tests` or `stations`.
    clean : bool
        Whether the file is a reading that `Inputs.of` stored, which no reader sees again.
    saved : bool
        Whether they come from a saved model or run. The register has had those, and may have undone them.

    Examples
    --------
    >>> Inputs(Upload("wells.csv", b"well_id,depth\\nA,900")).file.name
    'wells.csv'
    """

    file: Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    extras: Mapping[str, Upload] = field(default_factory=dict)
    clean: bool = False
    saved: bool = field(default=False, compare=False)

    @classmethod
    def from_files(
        cls,
        file: str | Path | Upload,
        options: ReadOptions | None = None,
        **extras: str | Path | Upload | None,
    ) -> "Inputs":
        """The inputs for files on disk or in memory. A role without a file is passed over."""
        seconds = {role: _upload(second) for role, second in extras.items() if second is not None}
        return cls(_upload(file), options or ReadOptions(), seconds)

    @classmethod
    def of(cls, reading: Reading) -> "Inputs":
        """The inputs of a model or run whose wells or samples came from the register, not from one file."""
        return cls(Upload(reading.name, pack_reading(reading)), clean=True, saved=True)

    def read(self, reader: Reader) -> Reading:
        """Read the files as they were read the first time."""
        if self.clean:
            return unpack_reading(pd.read_parquet(io.BytesIO(self.file.data)))
        return reader(self.file, self.options, **self.extras)


def _upload(file: str | Path | Upload) -> Upload:
    if isinstance(file, Upload):
        return file
    path = Path(file)
    if not path.is_file():
        raise LeakcoreError(
            f"{file} is a folder or a stream, not a file." if path.exists() else f"There is no file {file}."
        )
    try:
        check_bytes(path.name, path.stat().st_size)
        return Upload(path.name, path.read_bytes())
    except OSError as error:
        raise LeakcoreError(f"Could not read {file}: {error.strerror or error}.") from error
