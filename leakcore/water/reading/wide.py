"""A row for each sample and a column for each analyte. NWIS RDB files are of this kind."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.matching import mapped, match_headers
from leakcore.tables.reading import IGNORE, listed
from leakcore.tables.units import OTHER_UNIT
from leakcore.water.analytes import (
    METHANE_ABOVE,
    METHANE_NOTE,
    REPORTED,
    SUSPECTED_CONTROL,
    conversion,
    is_concentration,
)
from leakcore.water.reading.fields import (
    ABOUT_RESULT,
    ABOUT_SAMPLE,
    IDENTITY,
    categorical,
    per_row,
    text_column,
)
from leakcore.water.reading.names import (
    RDB_COLUMN,
    Name,
    in_phase,
    parameter_names,
    parse_name,
    parse_unit,
    parse_with_unit,
)
from leakcore.water.reading.quality_control import (
    called_gas,
    exclusion_summary,
    note_surface_water,
    water_rows,
)
from leakcore.water.reading.replicates import methane_notes, select_results
from leakcore.water.reading.results import NO_RESULT, UNREADABLE, ResultMetadata, read_results
from leakcore.water.reading.samples import Samples, identities, times, with_ids
from leakcore.water.reading.unit_checks import (
    AnalyteHeader,
    analyte_called,
    corrected,
    note_look_alikes,
    unit_question,
)

_LONG_MAPPING = 'one to "analyte" and one to "result"'


def read_wide(cells: Cells) -> Samples:
    """Read a table in which each row is a sample."""
    if any(target == field.name for target, _ in mapped(cells).values() for field in ABOUT_RESULT):
        raise cells.refusal(f"A file with a row for each result needs two columns mapped: {_LONG_MAPPING}.")
    matches = match_headers(cells, (*IDENTITY, *ABOUT_SAMPLE), others=REPORTED)
    headings = _headings(cells, {match.header for match in matches.values()})
    columns = _result_columns(cells, headings)
    headers = {field: match.header for field, match in matches.items()}
    rows = np.flatnonzero(water_rows(cells, headers))
    if not rows.size:
        raise cells.refusal(f"{cells.name} holds no sample of water. {exclusion_summary(cells)}")
    samples = identities(cells, matches).take(rows).reset_index(drop=True)
    note_surface_water(cells, headers, rows)

    in_gas = called_gas(cells, headers)[rows].astype(np.int8)
    tables, found, taken, methane = {}, [], set(), []
    for header, described in columns.items():
        either = (headings[header], replace(headings[header], in_gas=True))
        results = read_results(cells, header, rows, categorical(either, in_gas), described)
        fault = results.table["fault"]
        if headings[header].name.analyte == REPORTED["CH4"]:
            methane.append(results.table.astype({"fault": "str"}))
        if (fault == UNREADABLE).any() and fault.isin((UNREADABLE, NO_RESULT)).all():
            cells.notes.append(f'"{header}" holds no numbers, so it is not read as an analyte.')
            continue
        for why in set(fault.unique()) - {"", NO_RESULT}:
            cells.note(rows[fault == why], header, f"{why}; left blank")
        tables[header] = results.table[fault == ""]
        found += results.matches
        taken |= {header, *described.headers}
    if not tables:
        raise cells.refusal(_no_analytes(cells))
    _ask_about_duplicates(cells, tables, headings)

    usable = pd.concat([table.drop(columns="fault") for table in tables.values()])
    chosen = select_results(cells, usable, usable.index.to_numpy(), len(rows))
    if samples["sample_id"].isna().any():
        samples = with_ids(samples, times(cells, headers).take(rows).reset_index(drop=True))
    if "sample_id" in headers:
        again = samples.duplicated(["sample_id", "site_id", "sample_date"]).to_numpy()
        cells.note(rows[again], headers["sample_id"], "the same sample as an earlier row; both are kept")
    identity = [match for match in matches.values() if match.field in {field.name for field in IDENTITY}]
    taken |= {match.header for match in identity}
    own = [header for header in cells.headers if header not in {*taken, METHANE_NOTE, SUSPECTED_CONTROL}]
    data = samples.join(chosen.values)
    data[METHANE_NOTE] = _methane_notes(cells, methane, rows, chosen.values)
    data[SUSPECTED_CONTROL] = pd.Series(None, data.index, "str")
    return Samples(data, rows, [*matches.values(), *found], own)


def _methane_notes(
    cells: Cells, tables: list[pd.DataFrame], rows: np.ndarray, chosen: pd.DataFrame
) -> pd.Series:
    """The notes on this file's methane, and those that one of our own tables already has."""
    kept = text_column(cells, METHANE_NOTE if METHANE_NOTE in cells.headers else None)[rows]
    notes = pd.Series(per_row(kept, lambda text: text or None, object), dtype="str")
    if not tables:
        return notes
    results = pd.concat(tables)
    return notes.fillna(methane_notes(cells, results, results.index.to_numpy(), chosen))


def _headings(cells: Cells, matched: set[str]) -> dict[str, AnalyteHeader]:
    """What each header says, with its cell of the units row and the user's corrections."""
    defined, corrections = parameter_names(cells.preamble), mapped(cells)
    headings = {}
    for header in cells.headers:
        target, unit = corrections.get(header, ("", ""))
        if header in {*matched, METHANE_NOTE} or (target and not analyte_called(target)):
            continue
        name = parse_with_unit(header, cells.units.get(header, ""))
        if code := RDB_COLUMN.fullmatch(header):
            name = parse_name(defined.get(code[2], "")) if code[1] in "pP" else Name(role="qualifier")
        heading = AnalyteHeader(header, name)
        if target:
            heading = corrected(cells, heading, target, unit)
        headings[header] = _with_units_row(cells, heading)
    return _as_exported(headings)


def _with_units_row(cells: Cells, heading: AnalyteHeader) -> AnalyteHeader:
    name, text = heading.name, cells.units.get(heading.key)
    if not (text and name.is_result and name.analyte and name.analyte.unit) or heading.corrected:
        return heading
    parsed = parse_unit(text) or Name(unit=name.unit or OTHER_UNIT)
    if name.unit and parsed.unit and name.unit.size != parsed.unit.size:
        raise unit_question(cells, heading, f"has {text} below it", (name.unit.name, parsed.unit.name))
    return replace(heading, name=in_phase(replace(name, unit=parsed.unit, basis=parsed.basis or name.basis)))


def _as_exported(headings: dict[str, AnalyteHeader]) -> dict[str, AnalyteHeader]:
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


def _result_columns(cells: Cells, headings: Mapping[str, AnalyteHeader]) -> dict[str, ResultMetadata]:
    """The columns of results, each with those that describe it."""
    columns, look_alikes = {}, []
    for header, heading in headings.items():
        name = heading.name
        if name.is_look_alike:
            look_alikes.append(header)
        elif name.is_result and name.analyte:
            if name.unit and (why := conversion(name.analyte, name.unit, name.basis).refusal):
                cells.notes.append(f'"{header}" is not read as {name.analyte.name}: {why}.')
            else:
                columns[header] = ResultMetadata()
    note_look_alikes(cells, [header for header in look_alikes if not RDB_COLUMN.fullmatch(header)])
    for header, heading in headings.items():
        if heading.name.role and heading.name.understood:
            for result in _described_by(cells, header, headings, list(columns)):
                columns[result].add(heading.name.role, header)
    return columns


def _described_by(
    cells: Cells, header: str, headings: Mapping[str, AnalyteHeader], results: list[str]
) -> list[str]:
    """The columns of results to which a column of qualifiers, limits or units belongs."""
    name = headings[header].name
    if code := RDB_COLUMN.fullmatch(header):
        return [result for result in results if result[1:] == code[2]]
    if name.analyte:
        same = [result for result in results if headings[result].name.analyte == name.analyte]
        part = name.fraction, name.place
        return [
            r for r in same if (headings[r].name.fraction, headings[r].name.place) == part or len(same) == 1
        ]
    if name.role == "unit" and sum(h.name.role == "unit" for h in headings.values()) == 1:
        if not any(map(parse_unit, text_column(cells, header).categories)):  # such as a geological unit
            return []
        names = {result: headings[result].name for result in results}
        return [r for r, n in names.items() if n.analyte and is_concentration(n.analyte) and not n.unit]
    if len(results) > 1 and sum(heading.name == name for heading in headings.values()) == 1:
        return []  # one column of flags among many analytes is about the whole sample
    for before in reversed(cells.headers[: cells.headers.index(header)]):
        if before not in headings or not headings[before].name.role:
            return [before] if before in results else []
    return []


def _ask_about_duplicates(
    cells: Cells, tables: Mapping[str, pd.DataFrame], headings: Mapping[str, AnalyteHeader]
) -> None:
    """Two columns with an equal claim to an analyte must agree, unless they are declared as measuring it."""
    candidates: dict[tuple[int, int], list[str]] = {}
    for header, table in tables.items():
        if len(table) and not headings[header].mapped and not RDB_COLUMN.fullmatch(header):
            candidates.setdefault((table["analyte"].iloc[0], table["rank"].iloc[0]), []).append(header)
    for (position, _), duplicates in candidates.items():
        analyte = list(REPORTED.values())[position]
        if len(duplicates) == 1:
            continue
        values = pd.concat([tables[header]["value"] for header in duplicates]).groupby(level=0)
        if (values.max() != values.min()).any():
            choices = {
                f'"{one}"': {other: IGNORE for other in duplicates if other != one} for one in duplicates[:8]
            }
            choices["both, as replicates" if analyte.name == "CH4" else "their mean"] = dict.fromkeys(
                duplicates, analyte.name
            )
            raise cells.question(
                f"{listed(duplicates)} could each be {analyte.label.lower()}, and they differ. Which is it?",
                choices,
            )


def _no_analytes(cells: Cells) -> str:
    for header in cells.headers[:4]:
        names = map(parse_name, text_column(cells, header).categories[:500])
        if len({name.analyte for name in names if name.is_result}) > 1:
            return (
                f'{cells.name} lists analytes down the column "{header}". If each row is one result, map two '
                f"columns: {_LONG_MAPPING}. If each sample has a column of its own, put its name at the top."
            )
    lack = f"{cells.name} has no column of a water analyte, such as Methane, Na or Chloride (mg/L)."
    return " ".join([lack, f"Its headers are {listed(cells.headers)}.", *cells.notes])
