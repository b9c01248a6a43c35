"""A laboratory report: analytes down the side and a column for each sample, melted to a row a result."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from leakcore.tables.columns.cells import Cells, read_cells
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import ask_about, recogniser
from leakcore.tables.reading import IGNORE, Source, counted, listed
from leakcore.tables.sources.grid import Grid, text_columns
from leakcore.water.analytes import is_concentration
from leakcore.water.reading.fields import ABOUT_RESULT, ABOUT_SAMPLE, FIELDS, IDENTITY, SAMPLE_ID, SITE_ID
from leakcore.water.reading.headings import lines_around
from leakcore.water.reading.names import parse_name, parse_unit, parse_with_unit
from leakcore.water.reading.profiles import PATTERNS
from leakcore.water.reading.proposals import holds_codes
from leakcore.water.reading.remarks import Remark, qualifier

_MOST_ROWS = 1_000
_NAME_COLUMNS = 4
_MOST_REPEATS = 3  # of one name: dissolved, total and a dilution
_NAMES = "Sample name"
_UNIT, _QUALIFIER, _FRACTION, _UNKNOWN = "unit", "qualifier", "fraction", "unknown"
_ANALYTE, _RESULT = "analyte", "result"
_UNREAD = (IGNORE, _UNKNOWN)
_STATED_UNIT = re.compile(r"\b([mnu\u00b5\u03bc](g|eq|mol) ?/ ?l|pp[mb])\b", re.I)
_NUMBER = re.compile(r"(nd|[<>\u2264\u2265(~ ])*-?[.,]?\d", re.I)

_is_name = recogniser((SAMPLE_ID, SITE_ID))
_is_date = recogniser([FIELDS["sample_date"]])
_is_about_sample = recogniser((*IDENTITY, *ABOUT_SAMPLE))
_ROLES = {field.name: recogniser((field,)) for field in ABOUT_RESULT}


@dataclass(frozen=True)
class _Sheet:
    """All the cells as text, the header first. `numbers` are the file's for the other lines.

    Column `side` names analytes, in the lines `analytes`.
    """

    lines: list[list[str]]
    numbers: list[int]
    side: int
    analytes: list[int]

    def heading(self, column: int) -> list[str]:
        """What stands above the results."""
        return [line[column] for line in self.lines[: self.analytes[0]]]

    def results(self, column: int) -> list[str]:
        return [text for row in self.analytes if (text := self.lines[row][column])]


def transposed_to_long(source: Source, opened: Cells) -> Cells | None:
    """The cells of a report with a row for each result, or None if the file is no such report."""
    targets = {key(target.partition(":")[0]) for target in opened.options.mapping.values()}
    if len(opened) > _MOST_ROWS or targets & {_ANALYTE, _RESULT} or not _may_be_report(opened):
        return None
    # The row that names the samples often stands above the one that was taken for the header.
    cells = min(opened, read_cells(source, opened.options, known=_is_name), key=lambda read: read.rows[0])
    if (sheet := _sheet(cells)) is None:
        return None
    told = {a: key(to) for a, to in cells.options.mapping.items() if key(to) in (IGNORE, _QUALIFIER)}
    titled = [{a for a in told if _is_titled(sheet, at, a)} for at in range(len(cells.headers))]
    roles = [told[min(asked)] if asked else _role(sheet, at) for at, asked in enumerate(titled)]
    if _RESULT in roles:
        roles = [role or _UNKNOWN for role in roles]
    samples = [at for at, role in enumerate(roles) if role in ("", _RESULT)]
    if not samples:
        return None
    columns = {at: _describing(sheet, roles, samples, at) for at in samples}
    about = _above_the_header(cells, len(samples)) | _about_samples(sheet, roles, columns)
    named = [label for label in about if _is_name(label)]
    repeats = len(set(sheet.results(sheet.side))) < len(sheet.analytes)
    if named == [_NAMES] and repeats and _UNKNOWN in roles:
        return None  # that column may say which sample each result is from
    if not named:
        if samples[1:]:
            raise cells.refusal(
                f"{cells.name} has a column for each sample, but no row that names them was found. Put their "
                'names in the header row, in place of "Result", or in a row that begins "Sample ID".'
            )
        if repeats or _UNKNOWN in roles:
            return None
        about[_NAMES] = ["sample 1"]

    for at, role in enumerate(roles):
        if role in ("", _UNKNOWN) and holds_codes(codes := sheet.results(at)):
            title = next(filter(None, reversed(sheet.heading(at))), cells.headers[at])
            ask_about(opened, title, codes, {"Qualifier": {title: _QUALIFIER}})
    grid = _grid(cells, sheet, columns, about)
    grid.notes.append(f"Read as a report of {counted(len(samples), 'sample')}: each result counts as a row.")
    unread = [sheet.lines[0][at] or cells.headers[at] for at, role in enumerate(roles) if role in _UNREAD]
    if unread:
        grid.notes.append(f"Not read as samples: {listed(unread, 20)}.")
    settled = set().union(*titled)
    mapping = {asked: target for asked, target in cells.options.mapping.items() if asked not in settled}
    long = opened.reshaped(grid, replace(cells.options, mapping=mapping))
    long.preamble = lines_around(cells)
    return long


def _is_titled(sheet: _Sheet, column: int, asked: str) -> bool:
    titles = map(key, sheet.heading(column))
    return column != sheet.side and not (asked.startswith("@") or _is_name(asked)) and key(asked) in titles


def _may_be_report(cells: Cells) -> bool:
    """A quick test, which spares a second reading of most files."""
    if any(map(_is_name, cells.headers)) and any(map(_ROLES[_ANALYTE], cells.headers)):
        return False
    side = cells.headers[:_NAME_COLUMNS]
    texts = [text for header in side for text in cells.distinct(header)[0].to_pylist()]
    if cells.preamble:  # any row of words, such as one of non-detects, can pass for the header
        texts += [side[0], *(line.split(cells.separator or "\t")[0] for line in cells.preamble)]
    return any(parse_name(text).is_result for text in texts)


def _sheet(cells: Cells) -> _Sheet | None:
    columns = [cells.text(header).fill_null("").to_pylist() for header in cells.headers]
    lines = [[_as_written(header, cells) for header in cells.headers], *map(list, zip(*columns, strict=True))]
    numbers = cells.rows.tolist()
    if not any(lines[0]):  # samples with numbers for names do not look like a header
        lines, numbers = lines[1:], numbers[1:]
    found = [
        [
            row
            for row, line in enumerate(lines)
            if row and parse_with_unit(line[at], "".join(line[at + 1 : at + 2])).is_result
        ]
        for at in range(min(_NAME_COLUMNS, len(columns)))
    ]
    side = max(range(len(found)), key=lambda at: len(found[at]))
    sheet, names = _Sheet(lines, numbers, side, found[side]), [lines[row][side] for row in found[side]]
    if not names or max(map(names.count, names)) > _MOST_REPEATS:
        return None
    for at, header in enumerate(lines[0]):
        labels_a_row = any(_ROLES[role](text) for text in sheet.heading(at) for role in _ROLES)
        if parse_name(header).is_result or (
            at != side and _is_name(header) and sheet.results(at) and not labels_a_row
        ):
            return None  # a table of samples, or of results
    return sheet


def _as_written(header: str, cells: Cells) -> str:
    """A header without the name or number that made it distinct."""
    first = re.sub(r" #\d+$", "", header)
    return "" if re.fullmatch(r"Column \d+", header) else first if first in cells.headers else header


def _role(sheet: _Sheet, column: int) -> str:
    """The field of a long file that a column holds, one of `_UNREAD`, or "" if it is a sample."""
    if column == sheet.side:
        return _ANALYTE
    labels = sheet.heading(sheet.side)
    titles = [
        text
        for row, (text, label) in enumerate(zip(sheet.heading(column), labels, strict=True))
        if text and (not (row and label) or _ROLES[_ANALYTE](label))
    ]
    for title in reversed(titles):
        if role := next((role for role, means in _ROLES.items() if means(title)), ""):
            return role if role != _ANALYTE else IGNORE
    results = sheet.results(column)
    if results and 2 * sum(bool(parse_unit(text)) for text in results) > len(results):
        return _UNIT
    words = (" ".join(re.findall(r"\w+", re.sub(r"\(.*\)", "", title.lower()))) for title in titles)
    dated = any(text and _is_date(label) for text, label in zip(sheet.heading(column), labels, strict=True))
    if any(map(PATTERNS["no_sample"].fullmatch, words)) and not dated:
        return IGNORE
    if column < sheet.side:
        return _UNKNOWN
    if any(map(_NUMBER.match, results)):
        return ""
    if not titles or set(results) <= {"<", ">"}:
        return _QUALIFIER if results or not titles else ""
    return "" if any(qualifier(text) == Remark.BELOW or key(text) == "bd" for text in results) else _UNKNOWN


def _describing(sheet: _Sheet, roles: list[str], samples: list[int], sample: int) -> dict[str, int]:
    """The columns that describe one sample's results, by role."""
    found = {}
    describing = (role for role in roles if role not in ("", *_UNREAD, _ANALYTE, _RESULT))
    for role in dict.fromkeys(describing):
        columns = [at for at, other in enumerate(roles) if other == role]
        for place, at in enumerate(columns):
            signs = set(sheet.results(at))
            if len(columns) == len(samples):
                owner = samples[place]
            elif len(columns) == 1 and role != _QUALIFIER:
                owner = sample
            elif signs and signs <= {"<", ">"}:
                owner = next((other for other in samples if other > at), samples[-1])
            else:
                owner = max((other for other in samples if other < at), default=sample)
            if owner == sample:
                found[role] = at
    return found


def _label(line: list[str], sheet: _Sheet, first_sample: int) -> str:
    """What a row is about. Above the results, that may stand anywhere left of the samples."""
    return next(filter(_is_about_sample, line[:first_sample]), line[sheet.side])


def _above_the_header(cells: Cells, samples: int) -> dict[str, list[str]]:
    """The skipped lines that hold a label and one value for each sample, from that of their IDs on."""
    about: dict[str, list[str]] = {}
    for line in cells.preamble:
        parts = [part.strip() for part in line.split(cells.separator or "\t") if part.strip()]
        label, values = " ".join(parts[:-samples]), parts[-samples:]
        if _is_about_sample(label) if about else _is_name(label):
            about.setdefault(label, values)
    return about


def _about_samples(
    sheet: _Sheet, roles: list[str], columns: dict[int, dict[str, int]]
) -> dict[str, list[str]]:
    """The rows that describe samples, by label: names, dates and whatever else stands above the results."""
    about: dict[str, list[str]] = {}
    units = [at for at, role in enumerate(roles) if role == _UNIT]
    for row, line in enumerate(sheet.lines):
        label = _label(line, sheet, min(columns))
        if any(_ROLES[_RESULT](line[at]) for at in columns):
            continue
        if not row and not _is_about_sample(label):
            label = _NAMES
        elif not _is_about_sample(label) and (row >= sheet.analytes[0] or any(line[at] for at in units)):
            continue
        # A cell merged over a sample's columns is stored in the first of them.
        values = [
            line[at] or (line[at - 1] if at - 1 in own.values() and line[at - 1] != label else "")
            for at, own in columns.items()
        ]
        if label == _NAMES or (not row and _is_name(label)):
            values = [value or f"column {at + 1}" for value, at in zip(values, columns, strict=True)]
        if label and any(values) and not _ROLES[_ANALYTE](label):
            about.setdefault(label, values)
    return about


def _grid(
    cells: Cells, sheet: _Sheet, columns: dict[int, dict[str, int]], about: dict[str, list[str]]
) -> Grid:
    """A row for each filled result. A heading such as "Dissolved metals (ug/L)" holds until the next."""
    roles = list(dict.fromkeys([_UNIT, _FRACTION, *(role for own in columns.values() for role in own)]))
    about = {label: values for label, values in about.items() if not _ROLES[_UNIT](label)}
    corner = sheet.heading(sheet.side)
    above = {
        at: _unit_in([cells.units.get(cells.headers[at], ""), *sheet.heading(at), corner[0]])
        for at in columns
    }
    results, section = [], ""
    for line, number in zip(sheet.lines[1:], sheet.numbers, strict=True):
        name, label = parse_name(line[sheet.side]), _label(line, sheet, min(columns))
        if sum(map(bool, line)) == 1 and not parse_name(max(line)).is_result:
            section = max(line)
        if not line[sheet.side] or label in about or _ROLES[_ANALYTE](label) or _ROLES[_UNIT](label):
            continue
        for place, (at, own) in enumerate(columns.items()):
            said = {role: line[column] for role, column in own.items()}
            if not (line[at] or said.get(_QUALIFIER)):
                continue
            # A unit stated for many rows is that of their concentrations, not of pH or temperature.
            if not (said.get(_UNIT) or name.unit) and name.analyte and is_concentration(name.analyte):
                said[_UNIT] = _unit_in([section]) or above[at]
            said[_FRACTION] = said.get(_FRACTION) or parse_name(section).fraction
            sample = [values[place] for values in about.values()]
            row = [*sample, line[sheet.side], line[at], *(said.get(role, "") for role in roles)]
            results.append((place, number, row))
    results.sort()
    rows, numbers = [row for _, _, row in results], np.array([number for _, number, _ in results], np.int32)
    headers = [*about, "Analyte", "Result", *(_title(sheet, columns, role) for role in roles)]
    headers = [header if any(row[at] for row in rows) else "" for at, header in enumerate(headers)]
    text = [pa.chunked_array([column]) for column in text_columns(rows, len(headers))]
    grid = Grid(headers, text, numbers, separator=cells.separator, problems=cells.problems)
    grid.notes = [note for note in cells.notes if getattr(note, "code", "") != "preamble"]
    return grid


def _unit_in(titles: list[str]) -> str:
    return next((found[0] for found in map(_STATED_UNIT.search, titles) if found), "")


def _title(sheet: _Sheet, columns: dict[int, dict[str, int]], role: str) -> str:
    """The header of the report's column, since "RL (ug/L)" gives a unit; or else the field's name."""
    own = (text for at in columns.values() if role in at for text in sheet.heading(at[role]))
    return next(filter(_ROLES[role], own), role)
