"""A file's cells under their headers, and the record kept while they are given a meaning."""

import difflib
import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.errors import LeakcoreError
from leakcore.tables.columns.fields import Field, key
from leakcore.tables.profiles import Profile
from leakcore.tables.reading import (
    IGNORE,
    MISSING,
    OMIT,
    SETTINGS,
    Ambiguous,
    Choices,
    ColumnPlan,
    Diagnostic,
    Question,
    Reading,
    ReadOptions,
    ReadPlan,
    Source,
    Unreadable,
    counted,
    listed,
    question,
)
from leakcore.tables.sources import open_grid
from leakcore.tables.sources.grid import Grid, Headerless, Known, SourceHints
from leakcore.tables.sources.table import Table
from leakcore.tables.text import YES, formula_errors, keyword, to_mask, to_series

_MOST_WORDS = 12
_SAMPLED_ROWS = 2_000


@dataclass(frozen=True)
class Match:
    """A column taken as a field. Its `unit` is `assumed` if nothing stated it."""

    header: str
    field: str
    unit: str = ""
    assumed: bool = False


class Cells(Table):
    """A table, what the user and a profile say of it, and its questions.

    Within `with`, questions are gathered, and raised together at its end. Elsewhere each is raised at once.
    """

    def __init__(self, name: str, sha256: str, grid: Grid, options: ReadOptions, role: str = "") -> None:
        super().__init__(name, grid)
        self.sha256, self.options, self.role = sha256, options, role
        self.layout = hashlib.sha256("\n".join(sorted(map(key, self.headers))).encode()).hexdigest()[:16]
        self.found: dict[str, Any] = grid.found
        self.needs: Collection[str] | None = None
        self.profile: Profile | None = None
        self.matches: list[Match] = []
        self._stated, self._is_sample = options, grid.sample
        self._questions: list[Question] | None = None
        self._seconds: dict[str, Cells] = {}

    def tidy(self) -> Self:
        """Drop the omitted columns and what is no row, and blank what is no value."""
        for asked, target in self.options.mapping.items():
            if target == OMIT and not asked.startswith("@"):
                del self._columns[header_called(list(self._columns), asked, self.name)]
        self.headers = list(self._columns)
        self.trim()
        return self.blank_gaps()

    def blank_gaps(self) -> Self:
        """Blank the errors of formulas, and the words that the user or the profile calls missing."""
        for header, column in self._columns.items():
            if column.type == pa.string():
                self._blank(header, formula_errors(column), "a formula's error, left blank")
            if markers := [word for word, to in self.words(header).items() if keyword(to) == MISSING]:
                values, codes = self.distinct(header)
                marked = [at for at, text in enumerate(values.to_pylist()) if keyword(text) in markers]
                self._blank(header, np.isin(codes, marked), "said to mean no value, left blank")
        self.sample = {header: column[:_SAMPLED_ROWS] for header, column in self._columns.items()}
        return self

    def __enter__(self) -> Self:
        self._questions = []
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        """A refusal gives way to open questions, since their answers may lift it."""
        asked, self._questions = [*(self._questions or ()), *getattr(error, "questions", ())], None
        if asked and (error is None or isinstance(error, LeakcoreError)):
            # Two columns can raise one doubt about the whole file, which must not get two answers.
            answers = [list(each.choices.values()) for each in asked]
            distinct = [each for at, each in enumerate(asked) if answers.index(answers[at]) == at]
            raise self._with_plan(Ambiguous(*distinct)) from None
        if isinstance(error, Unreadable):
            self._with_plan(error)

    def diagnostic(self, text: str, code: str = "", **arguments: str) -> Diagnostic:
        return Diagnostic(text, code, **arguments, file=self.role)

    def refusal(self, text: str, code: str = "", **arguments: str) -> Unreadable:
        return self._with_plan(Unreadable(self.diagnostic(text, code, **arguments)))

    def question(self, text: str, choices: Choices, code: str = "", header: str = "") -> Unreadable:
        """A question to raise. Its answers are options, or entries of their mapping."""
        return self._with_plan(Ambiguous(question(self.diagnostic(text, code, header=header), choices)))

    def needed(self, *fields: str) -> bool:
        return self.needs is None or not fields or any(name in self.needs for name in fields)

    @contextmanager
    def asking(self, *about: str) -> Iterator[None]:
        """Gather a question that the block raises. One `about` fields that are not needed is a note."""
        try:
            yield
        except Ambiguous as doubt:
            if not self.needed(*about):
                self.notes += [f"Left open, as this job does not need it: {q.text}" for q in doubt.questions]
            elif self._questions is None:
                raise
            else:
                self._questions += doubt.questions

    def ask(self, text: str, choices: Choices, *about: str, code: str = "", header: str = "") -> None:
        """Ask, and go on without the thing in doubt."""
        with self.asking(*about):
            raise self.question(text, choices, code, header)

    def ask_words(
        self, header: str, words: Sequence[str], meanings: Sequence[str], *about: str, otherwise: str = ""
    ) -> None:
        """Ask what each word of a column means. `otherwise` labels the answer that the column is not used."""
        for word in words[:_MOST_WORDS]:
            choices = {to: ReadOptions(values={f"{header}:{word}": to}) for to in meanings}
            choices |= {otherwise: ReadOptions({header: IGNORE})} if otherwise else {}
            row = self.rows[to_mask(pc.equal(self.text(header), word)).argmax()]
            text = f'What does {listed([word])} mean in "{header}" of {self.name}? It is first in row {row}.'
            self.ask(text, choices, *about, code="word", header=header)

    def words(self, header: str, *, own: bool = False) -> dict[str, str]:
        """What the profile and the user say that words mean here; with `own`, only what names this column."""
        given = self.profile.words if self.profile else {}
        words = {word: to for h in given if key(h) == key(header) for word, to in given[h].items()}
        for entry, meaning in sorted(self.options.values.items(), key=lambda item: ":" in item[0]):
            splits = [at for at, mark in enumerate(entry) if mark == ":" and key(entry[:at]) == key(header)]
            if splits:
                words[entry[splits[0] + 1 :]] = meaning
            elif not own and (":" not in entry or key(entry.partition(":")[0]) not in map(key, self.preview)):
                words[entry] = meaning
        return {keyword(word): meaning for word, meaning in words.items()}

    def second(self, source: Source, role: str, **hints: Any) -> "Cells":
        """Open a second file, and hand it the entries of the mapping that name its columns and none here."""
        cells = self._seconds[role] = read_cells(source, self._stated, role=role, needs=self.needs, **hints)
        cells._questions, mapping = self._questions, self.options.mapping
        only = set(map(key, cells.headers)) - set(map(key, self.preview))
        theirs = {h: to for h, to in mapping.items() if key(h) in only and not h.startswith("@")}
        cells.options = replace(cells.options, mapping={**theirs, **cells.options.mapping})
        self.options = replace(self.options, mapping={h: to for h, to in mapping.items() if h not in theirs})
        return cells

    def include(self, second: "Cells") -> None:
        """Take in the record of a second file, under its name."""
        self.problems.include(second.problems, second.name)
        lines = [f"{counted(count, 'row')} left out: {why}." for why, count in second.left_out.items()]
        lines += [f'"{match.header}" -> {match.field}' for match in second.matches]
        for line in (*lines, *second.notes):
            code, arguments = (line.code, line.arguments) if isinstance(line, Diagnostic) else ("", {})
            self.notes.append(Diagnostic(f"{second.name}: {line}", code, **arguments))

    def reshaped(self, grid: Grid, options: ReadOptions | None = None) -> "Cells":
        """The same file in another shape."""
        cells = Cells(self.name, self.sha256, grid, options or self.options, self.role).tidy()
        for name in ("found", "needs", "profile", "footer", "_stated", "_questions", "_seconds"):
            setattr(cells, name, getattr(self, name))
        return cells

    def plan(self, carried: Collection[str] | None = None) -> ReadPlan:
        """How the file has been read so far. Columns that are not used are `carried`, by default all."""
        columns = [ColumnPlan(m.header, "used", m.field, m.unit, self.words(m.header)) for m in self.matches]
        used, carried = {match.header for match in self.matches}, self.headers if carried is None else carried
        columns += [
            ColumnPlan(h, "carried" if h in carried else "not used") for h in self.preview if h not in used
        ]
        stated = {name: value for name in SETTINGS if (value := self._stated.stated(name)) is not None}
        settings = {**self.options.settings, **self.found, **stated}
        return ReadPlan(
            self._stated.mapping, day_first=self._stated.day_first, values=self._stated.values,
            defaults=self._stated.defaults, sample=self._is_sample, **settings, columns=tuple(columns),
            found=tuple(sorted(settings.keys() - stated.keys())),
            files={role: cells.plan(()) for role, cells in self._seconds.items()},
        )  # fmt: skip

    def _with_plan(self, error: Unreadable) -> Unreadable:
        error.layout, error.plan, error.previews = self.layout, self.plan(), self._previews()
        return error

    def _previews(self) -> dict[str, pd.DataFrame]:
        return {cells.role: cells.preview for cells in (self, *self._seconds.values())}

    def _hold_to_plan(self) -> None:
        """Ask about a column that the whole file would read otherwise than a plan says."""
        now = {(match.header, match.field, match.unit) for match in self.matches}
        used = {match.header for match in self.matches}
        for column in self._stated.columns if isinstance(self._stated, ReadPlan) else ():
            header, target = column.header, f"{column.field}:{column.unit}".rstrip(":") or IGNORE
            agrees = (header, column.field, column.unit) in now if column.field else header not in used
            if header in self.headers and not agrees:
                text = (
                    f'The plan reads "{header}" as {target}, but {self.name} suggests otherwise. Which holds?'
                )
                self.ask(text, {"the plan": {header: target}, "the file": {}}, header=header)

    def reading(
        self,
        data: pd.DataFrame,
        matches: Iterable[Match],
        positions: np.ndarray | None = None,
        own: Sequence[str] | None = None,
        lacking: Iterable[Field] = (),
    ) -> Reading:
        """The finished reading. `positions` names the row that stands for each row of `data`, and `own` the
        columns to keep as they are: by default every row, and every column that is no field. `lacking` are
        the fields that a column with an unknown header may yet hold."""
        self.matches = matches = list(matches)
        for cells in (self, *self._seconds.values()):
            cells._hold_to_plan()
        used = {match.header for match in matches}
        kept = {}
        for header in [header for header in self.headers if header not in used] if own is None else own:
            column = self._columns[header] if positions is None else self._columns[header].take(positions)
            if column.type != pa.binary():
                kept[header] = to_series(column) if column.type == pa.string() else _typed_series(column)
        return Reading(
            self.name,
            self.sha256,
            data,
            pd.DataFrame(kept, pd.RangeIndex(len(data)), copy=False),
            pd.DataFrame(map(vars, matches), columns=["header", "field", "unit", "assumed"]),
            self.problems.frame(),
            self.layout,
            tuple(self.headers),
            self.rows if positions is None else self.rows[positions],
            self.rows_in,
            dict(self.left_out),
            tuple(self.notes),
            any(self._is_our_mark(header) for header in self._columns if key(header) == "synthetic"),
            "," if self.options.decimal == "comma" else [*self.decimal_marks, "."][0],
            self.plan(kept),
            self._previews(),
            {field.name: field.label for field in lacking},
        )

    def _is_our_mark(self, header: str) -> bool:
        """We write "true" under "synthetic". Respelled by a spreadsheet, it must be in every row."""
        said = {str(text).lower() for text in self.text(header).unique().to_pylist()}
        return (header == "synthetic" and "true" in said) or said <= {*YES, "synthetic"}


def _typed_series(column: pa.ChunkedArray) -> pd.Series:
    """Whole numbers and truth values stay so when some are blank."""
    nullable = {pa.int64(): pd.Int64Dtype(), pa.int32(): pd.Int32Dtype(), pa.bool_(): pd.BooleanDtype()}
    return column.to_pandas(types_mapper=nullable.get if column.null_count else None)


def headers_called(headers: Sequence[str], asked: str) -> list[str]:
    """The headers that the user may mean by `asked`."""
    return [asked] if asked in headers else [header for header in headers if key(header) == key(asked)]


def header_called(headers: Sequence[str], asked: str, file: str = "The table") -> str:
    """The one header that `asked` spells."""
    if len(found := headers_called(headers, asked)) != 1:
        near = difflib.get_close_matches(asked, headers, 8, cutoff=0)
        raise Unreadable(f'{file} has no single column "{asked}". The nearest are {listed(near)}.')
    return found[0]


def read_cells(
    source: Source,
    options: ReadOptions | None = None,
    *,
    known: Known | None = None,
    headerless: Headerless | None = None,
    role: str = "",
    profiles: Sequence[Profile] = (),
    needs: Collection[str] | None = None,
) -> Cells:
    """Open any table, helped by `known` and `headerless` as `SourceHints` describes.

    A second file has a `role`, such as "tests". `needs` are the fields worth a question; by default all are.
    """
    options = (options or ReadOptions()).of_second(role) if role else options or ReadOptions()
    if named := options.stated("profile"):
        if named not in (names := [*(profile.name for profile in profiles), "none"]):
            raise LeakcoreError(f'There is no profile "{named}". There are {listed(names, len(names))}.')
        profiles = [profile for profile in profiles if profile.name == named]
    told = [header for header in options.mapping if not header.startswith("@")]
    keys = set(map(key, [*told, *(header for profile in profiles for header in profile.recognise)])) - {""}

    def is_known(header: str) -> bool:
        return (bool(keys) and key(header[:300]) in keys) or (known is not None and known(header))

    def headers_for(row: Sequence[str]) -> Sequence[str] | None:
        fitting = [profile.headers for profile in profiles if profile.starts_with(row)]
        return [*fitting[0], *[""] * len(row)][: len(row)] if fitting else headerless and headerless(row)

    name, sha256, grid = open_grid(source, SourceHints(is_known, headers_for, options, role))
    if (sheet := options.stated("sheet")) and sheet.casefold() != grid.found.get("sheet", sheet).casefold():
        raise LeakcoreError(f'{name} has no table "{sheet}". {grid.notes[-1]}')
    cells, present = Cells(name, sha256, grid, options, role), set(map(key, grid.headers))
    cells.needs, settings = needs, dict(options.defaults)
    for profile in profiles:
        if named or set() < set(map(key, profile.recognise or profile.headers)) <= present:
            cells.profile, settings = profile, {**settings, **profile.settings, "profile": profile.name}
            cells.notes.append(f"Read with the profile for {profile.title}.")
            break
    unsaid = {f"@{name}": value for name, value in settings.items() if getattr(options, name) is None}
    cells.options = replace(options, mapping={**options.mapping, **unsaid})
    if above := sum(map(bool, cells.preamble)):
        cells.notes.append(Diagnostic(f"Skipped {counted(above, 'line')} above the header.", "preamble"))
    _check_one_table(cells, grid.headers)
    return cells.tidy()


def _check_one_table(cells: Cells, headers: Sequence[str]) -> None:
    """Ask about a table that stands to the right of an empty column and repeats the first header."""
    gaps = (at for at, h in enumerate(headers) if at and not h and f"Column {at + 1}" not in cells.headers)
    right, again = cells.headers[next(gaps, len(headers)) :], "".join(cells.headers[:1]) + " #2"
    if again in right and key(again) not in map(key, cells.options.mapping):
        raise cells.question(
            f"{cells.name} seems to hold a second table beside the first: {listed(right)}. Its rows need not "
            "belong to the rows beside them. Leave it out, and give it as a file of its own if you need it.",
            {"leave it out": dict.fromkeys(right, OMIT), "they are one table": {again: IGNORE}},
        )
