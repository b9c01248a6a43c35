"""What goes into a reader and what comes out: the file, the user's corrections, and the typed table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError

IGNORE = "ignore"
"""Map a header to this to keep its column as one of the user's own."""

DATES, DECIMAL, SHEET = "@dates", "@decimal", "@sheet"
"""Keys of `ReadOptions.mapping` that answer a question about the whole file rather than one column."""


@dataclass(frozen=True)
class Upload:
    """A file held in memory, which every reader takes in place of a path.

    Parameters
    ----------
    name : str
        What messages call the file. The content, not the name, decides its format.

    Examples
    --------
    >>> Upload("wells.csv", b"UWI,TD (m)\\nA,900\\n")
    Upload(name='wells.csv')
    """

    name: str
    data: bytes = field(repr=False)


Source = str | PathLike[str] | Upload | pd.DataFrame


@dataclass(frozen=True)
class ReadOptions:
    """What the user has said about a file.

    Parameters
    ----------
    mapping : mapping of str to str
        Takes a header to "field", "field:unit" or "ignore". Keys such as "@dates" answer for the whole file.
    crs : str, optional
        Of projected coordinates, such as "EPSG:26911".
    day_first : bool, optional
        Whether 03/04/2001 is in April, where the column's other dates do not show it.
    encoding : str, optional
        Of a text file, such as "cp850". UTF-8, UTF-16 and Windows-1252 need not be stated.
    values : mapping of str to str
        What the file's own words mean, as {"FAILED": "serious"}. Letter case and padding do not count.

    Examples
    --------
    >>> ReadOptions({"TD": "measured_depth_m:ft"}).updated(ReadOptions(encoding="cp850")).encoding
    'cp850'
    """

    mapping: Mapping[str, str] = field(default_factory=dict)
    crs: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    values: Mapping[str, str] = field(default_factory=dict)

    def updated(self, answer: "ReadOptions") -> "ReadOptions":
        """These options with whatever `answer` sets."""
        return ReadOptions(
            {**self.mapping, **answer.mapping},
            answer.crs or self.crs,
            self.day_first if answer.day_first is None else answer.day_first,
            answer.encoding or self.encoding,
            {**self.values, **answer.values},
        )


class Unreadable(LeakcoreError):
    """A table that opened, but that cannot be used until the user says more about its `headers`."""

    def __init__(self, message: str, layout: str = "", headers: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.layout = layout
        self.headers = tuple(headers)


class Ambiguous(Unreadable):
    """A file that can be read in more than one way. Read it again with `options.updated(choices[label])`.

    Attributes
    ----------
    choices : dict of str to ReadOptions
        Each answer, under a label to show.

    Examples
    --------
    >>> print(Ambiguous("Is TD in feet?", {"yes": ReadOptions({"TD": "measured_depth_m:ft"})}))
    Is TD in feet? Answer with --map "TD=measured_depth_m:ft" (yes).
    """

    def __init__(
        self, question: str, choices: Mapping[str, ReadOptions], layout: str = "", headers: Sequence[str] = ()
    ) -> None:
        ways = [f"{_as_arguments(answer)} ({label})" for label, answer in choices.items()]
        super().__init__(
            f"{question} Answer with {' or '.join(ways)}." if ways else question, layout, headers
        )
        self.question = question
        self.choices = dict(choices)


def _as_arguments(answer: ReadOptions) -> str:
    maps = [f'--map "{header}={target}"' for header, target in answer.mapping.items()]
    return " ".join([*maps, f"--crs {answer.crs}"] if answer.crs else maps)


@dataclass(frozen=True, eq=False)
class Reading:
    """A file as a typed table, with the record of how it got there.

    `data` is in each field's own unit. Row for row, `own` has the columns that became no field and `rows` the
    file's row numbers. `left_out` counts, by reason, those of the `rows_in` that were not used. `layout` is
    the same for all files with these `headers`, and `decimal` is the mark that most numbers use.

    >>> from leakcore.wells.reading import read_wells
    >>> read_wells(pd.DataFrame({"Well": ["A"], "TD (m)": ["deep"]})).problems.to_numpy().tolist()
    [[1, 'TD (m)', 'deep', 'not a number, left blank']]
    """

    name: str
    sha256: str
    data: pd.DataFrame
    own: pd.DataFrame
    matches: pd.DataFrame
    problems: pd.DataFrame
    layout: str
    headers: tuple[str, ...]
    rows: np.ndarray
    rows_in: int
    left_out: Mapping[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    synthetic: bool = False
    decimal: str = "."

    def summary(self) -> list[str]:
        """How the file was read, as lines of plain text."""
        lines = [f"{self.name}: {counted(self.rows_in, 'row')} in, {counted(len(self.data), 'row')} out."]
        lines += [f"{counted(count, 'row')} left out: {why}." for why, count in self.left_out.items()]
        if self.synthetic:
            lines.append("The data is marked as synthetic.")
        lines += self.notes
        for header, name, unit, assumed in self.matches[["header", "field", "unit", "assumed"]].to_numpy():
            in_unit = f" ({unit}{', assumed' if assumed else ''})" if unit else ""
            lines.append(f'"{header}" -> {name}{in_unit}')
        if len(self.own.columns):
            lines.append(f"Kept as they are: {listed(list(self.own.columns), 20)}.")
        kinds = self.problems.groupby(["column", "action"], observed=True, sort=False)
        for count, first in zip(kinds.size(), kinds.head(1).to_dict("records"), strict=True):
            where = f' in "{first["column"]}"' if first["column"] else ""
            value = f', "{_brief(first["value"])}"' if first["value"] else ""
            lines.append(f"{counted(count, 'row')}{where}: {first['action']} (row {first['row']}{value}).")
        return lines

    def beside(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame`, whose index holds positions in `data`, followed by the user's own columns."""
        own = self.own if frame.index.equals(self.own.index) else self.own.take(frame.index)
        taken = {str(name).casefold() for name in frame.columns}
        if "synthetic" in taken:
            own = own.drop(columns=[name for name in own.columns if name.casefold() == "synthetic"])
        names = []
        for name in own.columns:
            while name.casefold() in taken:
                name += " (file)"
            taken.add(name.casefold())
            names.append(name)
        added = own.set_axis(names, axis=1).reset_index(drop=True)
        return pd.concat([frame.reset_index(drop=True), added], axis=1).set_axis(frame.index)


def _brief(text: str) -> str:
    return " ".join(text[:60].split())


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    >>> counted(1, "row"), counted(2500, "row")
    ('1 row', '2,500 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Sequence[str], most: int = 8) -> str:
    """Names in quotes, for a message.

    >>> listed(["a", "b", "c"], most=2)
    '"a", "b" and 1 more'
    """
    shown = ", ".join(f'"{_brief(name)}"' for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"
