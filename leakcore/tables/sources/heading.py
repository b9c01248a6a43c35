"""Telling a sheet's data from its titles, header, units row, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.errors import LeakcoreError
from leakcore.tables.sources.grid import Known, SourceHints
from leakcore.tables.text import as_text, to_mask
from leakcore.tables.units import looks_like_unit

ROWS_SEARCHED = 100

_NUMBER = re.compile(r"[<>+-]?\s*[.,]?\d[\d\s.,:/eE+-]*")
_RDB_FORMAT = re.compile(r"(\d+[sdn])+")
_NO_UNIT = re.compile(r"(?i)-+|[\u2013\u2014]|n/?a|none|[(\[]?(units?|unitless|text|date|id)[)\]:]?")

Row = Sequence[str]
Columns = Mapping[str, pa.ChunkedArray]
_TOTAL = r"(?i)(grand |sub-? ?)?(totals?|sum|count|average|mean)( ?[:(=].*|:? [\d,]+( \w+)?)?"
_FOOTNOTE = (
    r"(?is)(#|```|\*|©|\(?[\d,]+ (rows?|records?|wells?|samples?)\b|page \d|end of |total\b"
    r"|(data )?(source|notes?|generated|printed|exported|created|downloaded|copyright|disclaimer)\b).*"
)
_FOOTER_ROWS = 20


@dataclass(frozen=True)
class Heading:
    """The table's headers and units. Its heading starts at row `top` and its data at row `body`, from 0.
    `row` is the header's own, from 1; 0 if there is none."""

    headers: list[str]
    row: int
    top: int
    body: int
    units: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def find_heading(rows: Sequence[Row], hints: SourceHints, skipped: int = 0) -> Heading | None:
    """The heading of the table that starts in `rows`, below `skipped` others; None if all are empty."""
    rows = [[" ".join(cell.split()) for cell in row] for row in rows]
    filled = [sum(map(bool, row)) for row in rows]
    if not any(filled):
        return None
    usual = max(Counter(count for count in filled if count).items(), key=lambda pair: pair[0] * pair[1])[0]
    wide = [index for index, count in enumerate(filled) if count and 2 * count >= usual]

    def score(index: int) -> tuple[int, bool, bool]:
        values = _count_numbers(rows[index])
        # A single letter, such as Y or N, is as likely a value as a header.
        names = [cell for cell in rows[index] if len(cell) > 1]
        known = sum(map(hints.known, names)) if 3 * values < filled[index] or index == first else 0
        return known if known > values else 0, not values, 4 * filled[index] >= 3 * usual

    first = next(index for index in wide if 4 * filled[index] >= 3 * usual)
    at = max(wide, key=score)
    if not score(at)[0]:
        # With no header known, a row of words further down is no likelier to be the header than the first.
        at = first = first - _has_unnamed_columns(rows, first)
    else:
        at = next((index for index in wide if _heads_same_table(rows, index, at, hints.known)), at)
    names = hints.headerless(rows[first]) if score(at)[0] < 2 else None
    if (stated := hints.options.header_row) is None:
        names = names or _unnamed(rows[first], score(at)[0])
    elif stated == 0:
        names = names or [""] * len(rows[first])
    elif 0 <= (at := stated - 1 - skipped) < len(rows) and filled[at]:
        names = None
    else:
        raise LeakcoreError(f"Row {stated} is empty or too far down, so it cannot be the header.")
    if names:
        return Heading(list(names), 0, first, first, notes=["The file has no header row."])

    row, top, body, headers = skipped + at + 1, at, at + 1, list(rows[at])
    if at and not _count_numbers(rows[at - 1]) and (joined := _joined(rows[at - 1], headers, hints.known)):
        top, headers = at - 1, joined
    elif body < len(rows) and _continues(headers, rows[body], hints.known):
        headers, body = _joined(headers, rows[body], hints.known) or headers, body + 1
    if (following := next((index for index in range(body, len(rows)) if filled[index]), None)) is not None:
        cells = [cell for cell in rows[following] if cell]
        units = ["" if _NO_UNIT.fullmatch(cell) else cell.strip("()[]") for cell in rows[following]]
        if not any(units) or (len(cells) > 1 and all(map(_RDB_FORMAT.fullmatch, cells))):
            body = following + 1
        elif _are_units([unit for unit in units if unit], units[0]):
            notes = ["The row below the header gives the units."]
            return Heading(headers, row, top, following + 1, units, notes)
    return Heading(headers, row, top, body)


def _count_numbers(row: Row) -> int:
    return sum(_NUMBER.fullmatch(cell) is not None for cell in row)


def _has_unnamed_columns(rows: Sequence[Row], first: int) -> bool:
    """Whether the `first` full row is data below a header with gaps, such as pandas leaves over its index."""
    above = rows[first - 1] if first else []
    names = [cell for cell in above if cell]
    is_title = len(names) < 2 and (not names or bool(above[0]))
    return (
        not is_title
        and len(above) == len(rows[first])
        and _count_numbers(rows[first]) > 0 == _count_numbers(above)
    )


def _heads_same_table(rows: Sequence[Row], index: int, best: int, known: Known) -> bool:
    """Whether a row above the `best` header heads more such rows, which must not pass for titles."""
    if index >= best - 1 or _count_numbers(rows[index]) or not _count_numbers(rows[index + 1]):
        return False
    names = {cell.casefold() for cell in rows[index] if cell and known(cell)}
    return len(names) > 1 and any(cell.casefold() in names for cell in rows[best])


def _unnamed(row: Row, known: int) -> list[str] | None:
    """Blank headers for a row that is mostly numbers, unless they count up as years or positions do."""
    cells = [cell for cell in row if cell]
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 5]
    counting = len(numbers) == _count_numbers(cells) > 1 and set(np.diff(numbers)) == {1}
    counting = counting and (len(numbers) > 3 or numbers[0] == 0 or numbers[0] > 1800)
    return [""] * len(row) if not known and 2 * _count_numbers(cells) >= len(cells) and not counting else None


def _are_units(cells: Row, first: str) -> bool:
    """A row of a well's ID and its flags, T and F, must not pass for one."""
    sure = sum(looks_like_unit(cell) and cell not in ("F", "C") for cell in cells)
    if first and not looks_like_unit(first):
        return False
    return sure > 0 and 2 * sum(map(looks_like_unit, cells)) > len(cells) and not _count_numbers(cells)


def _continues(headers: Row, below: Row, known: Known) -> bool:
    """Whether the row `below` holds the column names of groups in `headers`."""
    if _count_numbers(below) or "" not in headers or not any(below) or below[0]:
        return False
    joined = _joined(headers, below, known)
    return joined is not None and not _are_units([cell for cell in below if cell], "")


def _joined(groups: Row, names: Row, known: Known) -> list[str] | None:
    """Names with the group above them, where that is what they need: "Surface casing" over "Depth"."""
    width = max(len(groups), len(names))
    groups, names = ([*row, *[""] * (width - len(row))] for row in (groups, names))
    repeats = Counter(names)
    joined, group, helped = [], "", False
    for above, name in zip(groups, names, strict=True):
        group = above or group
        both = f"{group} {name}"
        meant = bool(name and group) and known(both)
        helped |= meant and (not known(name) or sum(map(bool, groups)) > 1)
        joined.append(both if meant or (name and group and repeats[name] > 1) else name or above)
    return joined if helped else None


def header_rows(columns: Columns) -> tuple[np.ndarray, np.ndarray]:
    """The positions of rows that repeat the header, and of those that head other columns.

    Both come of pasting files together. Below the second kind, values stand under the wrong names.
    """
    named = {h: column for h, column in columns.items() if not h.startswith("Column ")}
    text = [column for column in named.values() if column.type == pa.string()]
    if not text:
        return np.zeros(0, int), np.zeros(0, int)
    spellings = pa.array([case(h) for h in named for case in (str, str.lower, str.upper, str.title)])
    found = np.flatnonzero(
        np.logical_or.reduce([to_mask(pc.is_in(column, spellings)) for column in text[:2]])
    )
    filled, in_place, moved, opens, numbers = np.zeros((5, len(found)), int)
    for place, (header, column) in enumerate(named.items() if len(found) else ()):
        cells = pc.replace_substring_regex(pc.utf8_lower(as_text(column.take(found))), r"\s+", " ")
        is_header = to_mask(pc.is_in(cells, spellings))
        # A header may have been joined to the name of the group above it.
        words = re.sub(r" #\d+$", "", header).lower().split()
        is_own = to_mask(pc.is_in(cells, pa.array([" ".join(words[at:]) for at in range(len(words))])))
        filled += to_mask(cells.is_valid())
        in_place += is_own
        moved += is_header & ~is_own
        opens += (is_header | is_own) & (place == 0)
        numbers += to_mask(pc.match_substring_regex(cells, r"^\W*\d[\d\W]*$")) & ~is_header
    again = (in_place == filled) & (in_place >= min(2, len(named)))
    return found[again], found[~again & (filled > 1) & (numbers == 0) & ((opens > 0) | (moved > 1))]


def footer_rows(columns: Columns) -> Iterator[tuple[int, str]]:
    """The totals and notes below the table: how far each is from the end, and the header over its text."""
    tail = [as_text(column[-_FOOTER_ROWS:]).to_pylist() for column in columns.values()]
    for back, row in enumerate(reversed(list(zip(*tail, strict=True))), start=1):
        cells = [(header, cell) for header, cell in zip(columns, row, strict=True) if cell]
        header, first = cells[0]
        is_total = re.fullmatch(_TOTAL, first) and not any(
            re.search(r"[^\W\d_eE]", cell) for _, cell in cells[1:]
        )
        if not (is_total or (len(cells) == 1 < len(row) and re.fullmatch(_FOOTNOTE, first))):
            break
        yield back, header
