"""Deciding which column is which field."""

import difflib
from collections.abc import Collection, Iterable, Sequence
from functools import cache

import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import Field, key, split_header
from leakcore.tables.reading import IGNORE, listed
from leakcore.tables.sources.grid import Known
from leakcore.tables.text import as_text, is_missing, normalize_unicode
from leakcore.tables.units import WITH_UNIT, find_unit, looks_like_unit, units_for

Rank = tuple[int, bool, bool]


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


def mapped(cells: Cells) -> dict[str, tuple[str, str]]:
    """The user's mapping as (field, unit) under the file's own spelling of each header."""
    found = {}
    for asked, target in cells.options.mapping.items():
        if asked.startswith("@") and asked not in cells.headers:
            continue
        headers = headers_called(cells, asked)
        if len(headers) != 1:
            near = difflib.get_close_matches(asked, cells.headers, 8, cutoff=0)
            raise cells.refusal(
                f'{cells.name} has no single column "{asked}". The nearest are {listed(near)}.'
            )
        name, _, unit = target.partition(":")
        found[headers[0]] = (name.strip() or IGNORE, unit.strip())
    return found


def headers_called(cells: Cells, asked: str) -> list[str]:
    """The headers that the user may mean by `asked`."""
    return [asked] if asked in cells.headers else [h for h in cells.headers if key(h) == key(asked)]


def match_headers(
    cells: Cells,
    fields: Sequence[Field],
    *,
    others: Collection[str] = (),
    headers: Sequence[str] | None = None,
) -> dict[str, Match]:
    """The column of each field that the file has, among `headers` if given.

    The user's mapping comes first; what it maps to one of `others` is left to the caller. Then each field in
    turn takes its best header. Equally good headers over different values are a question.
    """
    by_name = {key(field.name): field for field in fields}
    told = mapped(cells)
    matches: dict[str, Match] = {}
    for header, (name, unit) in told.items():
        if key(name) in {IGNORE, *map(key, others)}:
            continue
        if (field := by_name.get(key(name))) is None:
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
        if field.name not in matches and ranks:
            header = _best(cells, field, ranks)
            matches[field.name] = _match(cells, header, field, "")
            del free[header]
    return dict(sorted(matches.items(), key=lambda item: cells.headers.index(item[1].header)))


def _best(cells: Cells, field: Field, ranks: dict[str, Rank]) -> str:
    filled = {h: rank for h, rank in ranks.items() if cells.column(h).null_count < len(cells)} or ranks
    tied = [header for header, rank in filled.items() if rank == min(filled.values())]
    if field.unit and len({split_header(header).key for header in tied}) == 1:
        own = find_unit(field.unit)
        tied = [header for header in tied if find_unit(stated_unit(cells, header)) == own] or tied
    if all(cells.text(header).equals(cells.text(tied[0])) for header in tied[1:]):
        return tied[0]
    raise cells.question(
        f"{listed(tied)} in {cells.name} could each be the {field.label.lower()}. Which one is?",
        {header: {header: field.name} for header in tied},
    )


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
        return Match(header, field.name, field.unit, assumed=not named)
    raise cells.question(
        f'"{header}" in {cells.name} looks like the {field.label.lower()}, but "{stated}" is not a unit '
        "of it. Which unit is it in?",
        unit_choices(header, field, units),
    )


def unit_choices(header: str, field: Field, units: Iterable[str]) -> dict[str, dict[str, str]]:
    """The answers to a question about a column's unit."""
    return {**{unit: {header: f"{field.name}:{unit}"} for unit in units}, "something else": {header: IGNORE}}
