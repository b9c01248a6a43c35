"""A row for each sample and a column for each analyte. NWIS RDB files are of this kind."""

from collections.abc import Collection
from dataclasses import replace

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import key, words_of
from leakcore.tables.columns.matching import ask_about, mapped, sampled_values, share
from leakcore.tables.units import OTHER_UNIT
from leakcore.water.analytes import MEASURED, METHANE_ABOVE, METHANE_NOTE, conversion, is_concentration
from leakcore.water.reading.fields import constant, text_column
from leakcore.water.reading.headings import (
    AnalyteHeader,
    analyte_called,
    ask_unit,
    corrected,
    note_look_alikes,
)
from leakcore.water.reading.names import RDB_COLUMN, Name, parse_name, parse_unit, parse_with_unit
from leakcore.water.reading.profiles import parameter_names
from leakcore.water.reading.proposals import holds_codes, holds_qualifiers, holds_units
from leakcore.water.reading.quality_control import says
from leakcore.water.reading.results import ResultColumn

ROLES = ("qualifier", "unit", "censored", "detected", "reporting_limit")
"""A column that describes results is mapped to one of these, and to an analyte or "all": "qualifier:CH4"."""

_ALL = "all"
_TELLING_UNITS = ("uS/cm", "deg C", "NTU")
Headings = dict[str, AnalyteHeader]


def result_columns(cells: Cells, matched: Collection[str]) -> list[ResultColumn]:
    """The columns of results, each with those that describe it."""
    headings, columns = _headings(cells, matched), {}
    for header, heading in headings.items():
        name = heading.name
        if name.is_result and name.analyte:
            if name.unit and (why := conversion(name.analyte, name.unit, name.basis).refusal):
                cells.notes.append(f'"{header}" is not read as {name.analyte.name}: {why}.')
            else:
                columns[header] = ResultColumn(header, constant(heading, len(cells)))
    look_alikes = [h for h, one in headings.items() if one.name.is_look_alike and not RDB_COLUMN.fullmatch(h)]
    note_look_alikes(cells, look_alikes)
    for header, heading in headings.items():
        described = _described_by(cells, header, headings, list(columns))
        for result in described:
            columns[result].roles.setdefault(heading.name.role, []).append(header)
        if not (described or heading.name.is_result or RDB_COLUMN.fullmatch(header)):
            _propose_role(cells, header, headings, list(columns))
    if METHANE_NOTE not in cells.headers:
        _propose_analytes(cells, headings)
    return list(columns.values())


def _headings(cells: Cells, matched: Collection[str]) -> Headings:
    """What each header says, with its cell of the units row and the user's corrections."""
    defined, corrections = parameter_names(cells.preamble), mapped(cells)
    headings = {}
    for header in cells.headers:
        target, detail = corrections.get(header, ("", ""))
        if target in ROLES:
            name = Name(analyte_called(detail), role=target)
            headings[header] = AnalyteHeader(header, name, mapped=detail == _ALL)
        elif header not in {*matched, METHANE_NOTE} and (not target or analyte_called(target)):
            name = parse_with_unit(header, cells.units.get(header, ""))
            if code := RDB_COLUMN.fullmatch(header):
                name = parse_name(defined.get(code[2], "")) if code[1] in "pP" else Name(role="qualifier")
            heading = AnalyteHeader(header, name)
            heading = corrected(cells, heading, target, detail) if target else heading
            headings[header] = _with_units_row(cells, heading)
    return _as_exported(headings)


def _with_units_row(cells: Cells, heading: AnalyteHeader) -> AnalyteHeader:
    name, text = heading.name, cells.units.get(heading.key)
    if not (text and name.is_result and name.analyte and name.analyte.unit) or heading.corrected:
        return heading
    parsed = parse_unit(text) or Name(unit=name.unit or OTHER_UNIT)
    if name.unit and parsed.unit and name.unit.size != parsed.unit.size:
        ask_unit(cells, heading, f"has {text} below it", (name.unit.name, parsed.unit.name))
    return replace(heading, name=name.in_unit(parsed))


def _as_exported(headings: Headings) -> Headings:
    """Our own tables have "CH4_censored". In them a column such as "Ba" has a known unit and no rival."""
    if not {"CH4", "CH4_censored"} <= headings.keys():
        return headings
    ours = {}
    for header, heading in headings.items():
        analyte = heading.name.analyte
        if not analyte or analyte.name not in headings or heading.mapped:
            ours[header] = heading
        elif header in (analyte.name, analyte.censored, METHANE_ABOVE):
            ours[header] = replace(heading, corrected=True)
    return ours


def _described_by(cells: Cells, header: str, headings: Headings, results: list[str]) -> list[str]:
    """The columns of results to which a column of qualifiers, limits or units belongs."""
    name, for_all = headings[header].name, headings[header].mapped
    if not (name.role and name.understood):
        return []
    if code := RDB_COLUMN.fullmatch(header):
        return [result for result in results if result[1:] == code[2]]
    names = {result: headings[result].name for result in results}
    if name.analyte:
        same = {r: (n.fraction, n.place) for r, n in names.items() if n.analyte == name.analyte}
        own = [result for result, part in same.items() if part == (name.fraction, name.place)]
        return own or [r for r in same if len(same) == 1 or r in _beside(cells, header, headings)][:1]
    if name.role == "unit" and (for_all or sum(h.name.role == "unit" for h in headings.values()) == 1):
        if not any(map(parse_unit, text_column(cells, header).categories)):  # such as a geological unit
            return []
        return [r for r, n in names.items() if n.analyte and is_concentration(n.analyte) and not n.unit]
    if for_all or (len(results) > 1 and _is_alone(header, headings)):
        return results if for_all else []  # one column of flags among many analytes may be about any
    return [before for before in _beside(cells, header, headings)[:1] if before in results]


def _is_alone(header: str, headings: Headings) -> bool:
    return sum(heading.name == headings[header].name for heading in headings.values()) == 1


def _beside(cells: Cells, header: str, headings: Headings) -> list[str]:
    """The headers before and after, passing over those that only describe results."""
    others = ["", *(h for h in cells.headers if h == header or not (h in headings and headings[h].name.role))]
    return others[others.index(header) - 1 : others.index(header) + 2 : 2]


def _propose_role(cells: Cells, header: str, headings: Headings, results: list[str]) -> None:
    """Ask about a column of qualifiers or units that may belong to a result, and does not say to which."""
    name, beside = headings[header].name, _beside(cells, header, headings)
    owners = [r for r in results if r in beside or headings[r].name.analyte == name.analyte]
    if name.role and name.understood and not name.analyte:
        owners = results if _is_alone(header, headings) else []
    if not owners or any(key(header).startswith(key(h)) for h in beside if words_of(h) and h not in results):
        return  # "Benzene flag" is about "Benzene"
    values = sampled_values(cells, header)
    if holds_qualifiers(values) if name.role else holds_codes(values):
        role = "qualifier"
    elif holds_units(values) and not all(headings[owner].name.unit for owner in owners):
        role = "unit"
    else:
        return
    analytes = filter(None, (headings[owner].name.analyte for owner in owners))
    choices = {f"{role} of {a.label.lower()}": {header: f"{role}:{a.name}"} for a in analytes}
    ask_about(cells, header, values, choices | {f"{role} of every analyte": {header: f"{role}:{_ALL}"}})


def _propose_analytes(cells: Cells, headings: Headings) -> None:
    """Ask about a column of an unknown name whose unit fits only analytes that the file lacks.

    A concentration could be of any substance, so the reading only lists such a column as not read.
    """
    given = [heading.name.analyte for heading in headings.values() if heading.name.is_result]
    lacking = [a for a in MEASURED.values() if a not in given and a.unit in _TELLING_UNITS]
    for header, heading in headings.items():
        unit = heading.name.unit or parse_name(cells.units.get(header, "")).unit
        if unit and not (heading.name.analyte or heading.name.role or says(header, "not_of_the_water")):
            fitting = [analyte for analyte in lacking if not conversion(analyte, unit).refusal]
            if fitting and share(values := sampled_values(cells, header), r"\W*\d.*") > 0.5:
                ask_about(cells, header, values, {a.label: {header: a.name} for a in fitting})
