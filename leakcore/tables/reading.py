"""What goes into a reader and what comes out: the file, the plan, the questions and the typed table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, Self

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError

IGNORE, OMIT, MISSING = "ignore", "omit", "missing"
"""What a header is mapped to so that it is carried, or left out; and the meaning of a word for a gap."""

SETTINGS: Mapping[str, tuple[str, ...]] = {
    **dict.fromkeys(("encoding", "separator", "sheet", "header_row", "layout", "profile", "crs"), ()),
    "decimal": ("point", "comma"),
    "dates": ("day-first", "month-first", "year-first"),
    "longitudes": ("west", "east"),
    "datum": ("NAD27", "NAD83", "WGS84"),
    "units": ("metric", "us"),
}
"""What can be said of a whole file, with the answers that each allows if they are few."""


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
        Takes a header to "field", "field:unit", "ignore" or "omit". A key such as "@dates" sets that setting,
        and one that starts "@tests " speaks of that second file.
    day_first : bool, optional
        The same as `dates`.
    values : mapping of str to str
        What words mean, as {"FAILED": "serious"}, or {"Depth:0": "missing"} for one column.
    crs, encoding, separator, sheet, header_row, layout, profile, decimal, dates, longitudes, datum, units
        The settings of the whole file, as the manual lists them. Rows count from 1; row 0 is no header.
    defaults : mapping of str to str
        Settings for a file of which neither the user nor a profile says otherwise.
    sample : bool
        Read only the start of a large text file.

    Examples
    --------
    >>> ReadOptions({"TD": "measured_depth_m:ft"}).updated(ReadOptions({"@decimal": "comma"})).decimal
    'comma'
    """

    mapping: Mapping[str, str] = field(default_factory=dict)
    crs: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    layout: str | None = None
    profile: str | None = None
    decimal: str | None = None
    dates: str | None = None
    longitudes: str | None = None
    datum: str | None = None
    units: str | None = None
    defaults: Mapping[str, str] = field(default_factory=dict)
    sample: bool = False

    def __post_init__(self) -> None:
        mapping = dict(self.mapping)
        if self.day_first is not None and self.dates is None:
            mapping.setdefault("@dates", "day-first" if self.day_first else "month-first")
        for name in SETTINGS:
            object.__setattr__(self, name, _checked(name, mapping.pop(f"@{name}", getattr(self, name))))
        object.__setattr__(self, "mapping", mapping)

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name in SETTINGS if (value := getattr(self, name)) is not None}

    def updated(self, answer: "ReadOptions") -> Self:
        """These options with whatever `answer` sets."""
        names = ("mapping", "values", "defaults")
        merged: dict[str, Any] = {name: {**getattr(self, name), **getattr(answer, name)} for name in names}
        day_first = self.day_first if answer.day_first is None else answer.day_first
        return replace(self, **merged, **answer.settings, day_first=day_first)

    def entries(self, role: str = "") -> dict[str, str]:
        """The mapping and the settings as one mapping, for the second file with this `role`, if any."""
        entries = {**self.mapping, **{f"@{name}": str(value) for name, value in self.settings.items()}}
        return {f"@{role} {name}" if role else name: value for name, value in entries.items()}

    def stated(self, name: str) -> Any:
        """A setting, if the user gave it."""
        return getattr(self, name)

    def of_second(self, role: str) -> "ReadOptions":
        """What is said of a second file. It shares the words, the defaults, and a stated CRS or encoding."""
        scope = f"@{role} "
        own = {name.removeprefix(scope): to for name, to in self.mapping.items() if name.startswith(scope)}
        crs, encoding = self.stated("crs"), self.stated("encoding")
        return ReadOptions(own, crs, self.day_first, encoding, self.values, defaults=self.defaults)


def _checked(name: str, value: Any) -> Any:
    if value in (None, ""):
        return None
    text = str(value)
    if name == "header_row":
        if not text.isdecimal():
            raise LeakcoreError(f'The header row is a number, or 0 if there is none, not "{text}".')
        return int(text)
    if name == "separator":
        if len(mark := {"tab": "\t", "space": " "}.get(text.lower(), text)) != 1 or not mark.isascii():
            raise LeakcoreError(f'The separator is one plain character, "tab" or "space", not "{text}".')
        return mark
    allowed = {word.lower(): word for word in SETTINGS[name]}
    if allowed and text.lower() not in allowed:
        raise LeakcoreError(f'@{name} is one of {listed(SETTINGS[name])}, not "{text}".')
    return allowed.get(text.lower(), text)


@dataclass(frozen=True)
class ColumnPlan:
    """What a column becomes. `use` is "used" (as `field`, in `unit`), "carried" or "not used"."""

    header: str
    use: str
    field: str = ""
    unit: str = ""
    words: Mapping[str, str] | None = None


@dataclass(frozen=True)
class ReadPlan(ReadOptions):
    """How a file is read. Give it to a reader as its options: whatever would depart from it is a question.

    Attributes
    ----------
    columns : tuple of ColumnPlan
    found : tuple of str
        The settings that the file, a profile or a default gave, and not the user.
    files : mapping of str to ReadPlan
        The plans of second files, by role.

    Examples
    --------
    >>> from leakcore.wells.reading import read_wells
    >>> plan = read_wells(Upload("wells.csv", b"Well;TD (ft)\\nA;900\\n")).plan
    >>> plan.separator, plan.columns[1].field, plan.columns[1].unit
    (';', 'measured_depth_m', 'ft')
    """

    columns: tuple[ColumnPlan, ...] = ()
    found: tuple[str, ...] = ()
    files: "Mapping[str, ReadPlan]" = field(default_factory=dict)

    def updated(self, answer: ReadOptions) -> Self:
        """An answer can change what every column means, so all that was found is then found afresh."""
        unset: dict[str, Any] = dict.fromkeys(self.found)
        return ReadOptions.updated(replace(self, columns=(), found=(), files={}, **unset), answer)

    def stated(self, name: str) -> Any:
        return None if name in self.found else getattr(self, name)

    def of_second(self, role: str) -> ReadOptions:
        return self.files.get(role) or super().of_second(role)


class Diagnostic(str):
    """A message whose `code` and `arguments` let a page or a command word the remedy in its own terms."""

    code: str
    arguments: dict[str, str]

    def __new__(cls, text: str, code: str = "", /, **arguments: str) -> Self:
        message = super().__new__(cls, text)
        message.code, message.arguments = code, arguments
        return message


@dataclass(frozen=True)
class Question:
    """A doubt, and its answers under the labels to show."""

    text: Diagnostic
    choices: Mapping[str, ReadOptions]


class Unreadable(LeakcoreError):
    """A table that opened, but that cannot be used until the user says more. It holds the plan so far."""

    layout = ""
    plan = ReadPlan()
    previews: Mapping[str, pd.DataFrame] = {}
    questions: tuple[Question, ...] = ()


class Ambiguous(Unreadable):
    """A file that can be read in more than one way. Read it again with `options.updated(choices[label])`.

    Attributes
    ----------
    questions : tuple of Question
        All that are open. `question` and `choices` are those of the first.

    Examples
    --------
    >>> print(Ambiguous(Question(Diagnostic("Is TD in feet?"), {"yes": ReadOptions(units="us")})))
    Is TD in feet? The choices are "yes".
    """

    def __init__(self, *questions: Question) -> None:
        super().__init__(*questions)
        self.questions, self.question, self.choices = questions, questions[0].text, questions[0].choices

    def __str__(self) -> str:
        return "\n".join(f"{q.text} The choices are {listed(list(q.choices))}." for q in self.questions)


Choices = Mapping[str, Mapping[str, str] | ReadOptions]


def question(text: Diagnostic, choices: Choices) -> Question:
    """A question whose answers apply to the file that `text` speaks of."""
    answers = {label: to if isinstance(to, ReadOptions) else ReadOptions(to) for label, to in choices.items()}
    role = text.arguments.get("file", "")
    return Question(
        text, {label: ReadOptions(to.entries(role), values=to.values) for label, to in answers.items()}
    )


@dataclass(frozen=True, eq=False)
class Reading:
    """A file as a typed table, with the record of how it got there.

    `data` is in each field's own unit. Row for row, `own` has the columns that became no field and `rows` the
    file's row numbers. `left_out` counts, by reason, those of the `rows_in` that were not used. `layout` is
    the same for all files with these `headers`, and `decimal` is the mark that most numbers use. `plan` reads
    the file the same way again, and `previews` are each file's first rows by role, "" for the main one.
    `lacking` has the labels, by name, of the fields that the models use and that no column gave.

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
    plan: ReadPlan = field(default_factory=ReadPlan)
    previews: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    lacking: Mapping[str, str] = field(default_factory=dict)

    def unread(self) -> list[str]:
        """A line on the columns that nobody has named, if one of them could be a field that is lacking."""
        named = {*self.plan.mapping, "synthetic", "well_key"}
        unnamed = [c.header for c in self.plan.columns if not c.field and c.header not in named]
        if not (unnamed and self.lacking):
            return []
        text = f"Not read as any field: {listed(unnamed, 100)}. The file still lacks: "
        text += f"{', '.join(self.lacking.values())}. A column may hold one under another name."
        return [Diagnostic(text, "column")]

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
            lines.append(f"Kept as they are: {listed(list(self.own.columns), 100)}.")
        if unused := [column.header for column in self.plan.columns if column.use == "not used"]:
            lines.append(f"Not used: {listed(unused, len(unused))}.")
        lines += self.unread()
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
            marks = [name for name in own.columns if name.casefold() == "synthetic"]
            ours = [n for n in marks if self.synthetic or own[n].astype("str").str.lower().eq("false").all()]
            own = own.drop(columns=ours)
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
