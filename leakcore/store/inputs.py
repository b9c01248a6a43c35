"""The files that a model or run was made from, and how they were read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from leakcore.store.clean_tables import pack_reading, unpack_reading
from leakcore.tables.reading import Reading, ReadOptions, Upload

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
    def of(cls, reading: Reading) -> "Inputs":
        """The inputs of a model or run whose wells or samples came from the register, not from one file."""
        return cls(Upload(reading.name, pack_reading(reading)), clean=True, saved=True)

    def read(self, reader: Reader) -> Reading:
        """Read the files as they were read the first time."""
        if self.clean:
            return unpack_reading(self.file.data)
        return reader(self.file, self.options, **self.extras)
