"""Deciding which column is which field."""

import difflib
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells, Match, header_called, headers_called
from leakcore.tables.columns.fields import Field, key, split_header, words_of
from leakcore.tables.reading import IGNORE, OMIT, Choices, listed
from leakcore.tables.sources.grid import Known
from leakcore.tables.text import as_text, is_missing, normalize_unicode
from leakcore.tables.units import WITH_UNIT, find_unit, looks_like_unit, units_for

Rank = tuple[int, bool, bool]
US_UNITS = {"m": "ft", "mm": "in", "kg/m": "lb/ft", "deg C": "deg F", "m3": "bbl", "e3m3": "Mcf"}
_DATE = r"(?i)(\d{1,4}([-/. ])(\d\d?|[a-z]{3,9})\2|[a-z]+ \d\d?, )\d{1,4}([ T].*)?|[12]\d{3}[01]\d[0-3]\d"


@cache
def _ranks(field: Field) -> dict[str, int]:
    """How good each header is for the field; 0 is best."""
    ranks = dict.fromkeys(map(key, (field.name, field.label, *field.aliases)), 0)
    ranks[key(field.name.removesuffix("_" + field.unit.replace("/", "_")))] = 0
    looser: dict[str, int] = {}
    for rank, tier in enumerate(field.fallbacks, start=1):
        for header in (tier,) if isinstance(tier, str) else tier:
            looser.setdefault(key(header), rank)
    return ranks | looser


def _readings(header: str) -> list[tuple[str, bool]]:
    """The keys that a header may stand for, each with whether part of it had to be passed over."""
    parts = split_header(header)
    unit, remarks = key(parts.unit), key(parts.remarks)
    is_unit = looks_like_unit(parts.unit)
    whole = [parts.key + remarks + unit, unit + parts.key + remarks]
    without_unit = [(parts.key + remarks, not is_unit), (remarks + parts.key, not is_unit)]
    return [
        *((text, False) for text in whole),
        *without_unit,
        *([] if remarks and is_unit else [(parts.key, True)]),
    ]


def _rank(header: str, readings: list[tuple[str, bool]], field: Field) -> Rank | None:
    if header == field.name and "_" in header:
        return -1, False, False
    ranks = _ranks(field)
    for text, loose in readings:
        if text in ranks:
            return ranks[text], loose, split_header(header).datum == "NAD27"
    return None


def _keys(fields: Iterable[Field]) -> set[str]:
    return {text for field in fields for text in _ranks(field)}


def recogniser(fields: Iterable[Field]) -> Known:
    """A test of whether a header means one of `fields`."""
    keys = _keys(fields)
    return lambda header: len(header) < 100 and any(text in keys for text, _ in _readings(header))


def mapped(cells: Cells, *, profile: bool = True) -> dict[str, tuple[str, str]]:
    """The user's mapping, then the profile's, as (field, unit) under the file's own headers."""
    targets = {
        header_called(cells.headers, asked, cells.name): target
        for asked, target in cells.options.mapping.items()
        if target != OMIT and (asked in cells.headers or not asked.startswith("@"))
    }
    taken = {key(target.partition(":")[0]) for target in targets.values()} - {IGNORE}
    for asked, target in cells.profile.columns.items() if cells.profile and profile else ():
        if (headers := headers_called(cells.headers, asked)) and key(target.partition(":")[0]) not in taken:
            targets.setdefault(headers[0], target)
    parts = {header: target.partition(":") for header, target in targets.items()}
    return {header: (name.strip() or IGNORE, unit.strip()) for header, (name, _, unit) in parts.items()}


def match_headers(
    cells: Cells,
    fields: Sequence[Field],
    *,
    others: Collection[str] = (),
    headers: Sequence[str] | None = None,
    optional: Collection[str] = (),
) -> dict[str, Match]:
    """The column of each field that the file has, among `headers` if given.

    The user's mapping comes first; what it maps to one of `others` is left to the caller. Then each field in
    turn takes its best header. Equally good headers over different values are a question, unless the field
    is `optional`.
    """
    by_name = {key(field.name): field for field in fields}
    told, by_user = mapped(cells), mapped(cells, profile=False)
    matches: dict[str, Match] = {}
    for header, (name, unit) in told.items():
        if key(name) in {IGNORE, *map(key, others)}:
            continue
        field = by_name.get(key(name))
        if header not in by_user and (field is None or field.name in matches):
            continue
        if field is None:
            names = [*(field.name for field in fields), *others]
            near = difflib.get_close_matches(name, names, 5, cutoff=0)
            raise cells.refusal(f'There is no field "{name}". The nearest are {listed(near)}.')
        if field.name in matches:
            raise cells.refusal(
                f'"{matches[field.name].header}" and "{header}" are both mapped to {field.name}.'
            )
        matches[field.name] = _match(cells, header, field, unit)
    free = {h: _readings(h) for h in (cells.headers if headers is None else headers) if h not in told}
    keys = _keys(fields)
    for header, readings in free.items():
        # "Latitude (bottom hole)" is not loosely the latitude if it is exactly something else.
        free[header] = [(text, loose) for text, loose in readings if text in keys and not loose] or readings
    for field in fields:
        ranks = {header: rank for header in free if (rank := _rank(header, free[header], field))}
        ranks = {header: rank for header, rank in ranks.items() if _could_hold(cells, header, field)}
        if field.name not in matches and ranks:
            header, *rivals = tied = _best(cells, field, ranks)
            doubt = f"{listed(tied)} in {cells.name} could each be the {field.label.lower()}."
            if rivals and field.name in optional:
                cells.notes.append(f"{doubt} Neither is used.")
                continue
            if rivals:
                cells.ask(f"{doubt} Which one is?", {each: {each: field.name} for each in tied}, field.name)
            if not rivals or cells.needed(field.name):
                matches[field.name] = _match(cells, header, field, "")
                del free[header]
    cells.matches = sorted(matches.values(), key=lambda match: cells.headers.index(match.header))
    return {match.field: match for match in cells.matches}


def sampled_values(cells: Cells, header: str) -> list[str]:
    """The distinct texts of a column's first values; of all, if they are codes, for some are rare."""
    column = cells.column(header)
    text = as_text(column.drop_null()[:2_000]).unique()
    text = as_text(column.unique()) if len(text) < 50 else text
    return text.filter(~is_missing(text))[:2_000].to_pylist()


def _could_hold(cells: Cells, header: str, field: Field) -> bool:
    if not (field.holds or field.never) or not (values := sampled_values(cells, header)):
        return True
    return share(values, f"(?is){field.holds or '.*'}") > 0 and share(values, f"(?is){field.never}") <= 0.5


def _best(cells: Cells, field: Field, ranks: dict[str, Rank]) -> list[str]:
    filled = {h: rank for h, rank in ranks.items() if cells.column(h).null_count < len(cells)} or ranks
    tied = [header for header, rank in filled.items() if rank == min(filled.values())]
    if field.unit and len({split_header(header).key for header in tied}) == 1:
        own = find_unit(field.unit)
        tied = [header for header in tied if find_unit(stated_unit(cells, header)) == own] or tied
    return tied[:1] if all(cells.text(header).equals(cells.text(tied[0])) for header in tied[1:]) else tied


def stated_unit(cells: Cells, header: str) -> str:
    """What the header, or else the units row, gives as a column's unit."""
    unit = split_header(header).unit
    return unit if looks_like_unit(unit) else cells.units.get(header, unit)


def _unit_in_cells(cells: Cells, header: str) -> str:
    """The one unit that is typed beside every number, if there is one."""
    text = normalize_unicode(as_text(cells.sample[header]))
    spelled = pc.struct_field(pc.extract_regex(text.filter(~is_missing(text)), WITH_UNIT), "unit").unique()
    units = {unit and find_unit(unit) for unit in spelled.to_pylist()}
    return spelled[0].as_py() if len(units) == 1 and None not in units else ""


def _match(cells: Cells, header: str, field: Field, told: str) -> Match:
    units = units_for(field.unit)
    if not units:
        return Match(header, field.name, field.unit)
    stated = told or stated_unit(cells, header) or _unit_in_cells(cells, header)
    if (unit := find_unit(stated)) and unit.name in units:
        below = find_unit(cells.units.get(header, ""))
        if told or below in (None, unit):
            return Match(header, field.name, unit.name)
        stated = f"{stated} and {cells.units[header]}"
    parts = split_header(header)
    if not told and (not stated or parts.key + key(parts.remarks) + key(stated) in _ranks(field)):
        named = any(find_unit(word) == find_unit(field.unit) for word in parts.words)
        default = US_UNITS.get(field.unit, field.unit) if cells.options.units == "us" else field.unit
        return Match(header, field.name, field.unit if named else default, assumed=not named)
    text = f'"{header}" in {cells.name} looks like the {field.label.lower()}, but "{stated}" '
    text += "is not a unit of it. Which unit is it in?"
    cells.ask(text, unit_choices(header, field, likely_units(field)), field.name, header=header)
    return Match(header, field.name)


def likely_units(field: Field) -> list[str]:
    """Those to offer: nobody gives a depth in millimetres."""
    return [unit for unit in units_for(field.unit) if field.unit != "m" or unit not in ("mm", "cm", "in")]


def unit_choices(header: str, field: Field, units: Iterable[str]) -> dict[str, dict[str, str]]:
    """The answers to a question about a column's unit."""
    return {**{unit: {header: f"{field.name}:{unit}"} for unit in units}, "something else": {header: IGNORE}}


@dataclass(frozen=True)
class Clue:
    """Signs that a column is `field`: a pattern in its `header`'s words, and a test of its distinct `values`.

    One that `changes` results is a question, and any other a note.
    """

    field: Field
    header: str = ""
    values: Callable[[list[str]], bool] | None = None
    changes: bool = True


def share(values: Sequence[str], pattern: str) -> float:
    """The share of `values` that match in full."""
    return sum(map(bool, map(re.compile(pattern).fullmatch, values))) / max(len(values), 1)


def holds_dates(values: Sequence[str]) -> bool:
    return share(values, _DATE) > 0.8


def propose(cells: Cells, clues: Sequence[Clue], matches: Iterable[Match]) -> None:
    """Say what each column that nobody has named may be. None is used until the user confirms it."""
    matches = list(matches)
    named, taken = {*mapped(cells), *(match.header for match in matches)}, {match.field for match in matches}
    for header in [header for header in cells.headers if header not in named]:
        words = " ".join(words_of(header))
        likely = [c for c in clues if c.field.name not in taken and re.search(c.header, words)]
        values = sampled_values(cells, header) if likely else []
        if likely := [clue for clue in likely if values and (clue.values is None or clue.values(values))]:
            choices = {clue.field.label: {header: clue.field.name} for clue in likely}
            if changing := [clue.field.name for clue in likely if clue.changes]:
                ask_about(cells, header, values, choices, *changing)
            else:
                text = _proposal(cells, header, values, choices)
                cells.notes.append(
                    cells.diagnostic(text, "column", header=header, field=likely[0].field.name)
                )


def ask_about(cells: Cells, header: str, values: Sequence[str], choices: Choices, *about: str) -> None:
    """Ask which of the `choices`, if any, a column with these `values` is."""
    text = f"{_proposal(cells, header, values, choices)} What is it?"
    cells.ask(text, {**choices, "something else": {header: IGNORE}}, *about, code="proposal", header=header)


def _proposal(cells: Cells, header: str, values: Sequence[str], labels: Iterable[str]) -> str:
    shown, fields = listed(list(dict.fromkeys(values)), 3), " or the ".join(labels).lower()
    return f'"{header}" in {cells.name} holds {shown}, and may be the {fields}.'
