"""The files that a model or run was made from, and how they were read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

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

    Examples
    --------
    >>> Inputs(Upload("wells.csv", b"well_id,depth\\nA,900")).file.name
    'wells.csv'
    """

    file: Upload
    options: ReadOptions = field(default_factory=ReadOptions)
    extras: Mapping[str, Upload] = field(default_factory=dict)

    def read(self, reader: Reader) -> Reading:
        """Read the files as they were read the first time."""
        return reader(self.file, self.options, **self.extras)
