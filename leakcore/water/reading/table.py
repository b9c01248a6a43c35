"""The one way from columns of results, in any layout, to the clean table."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from leakcore.geo.coordinates import COORDINATE_FIELDS
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import mapped, match_headers
from leakcore.tables.reading import IGNORE, Reading, counted, listed
from leakcore.tables.text import is_missing
from leakcore.water.analytes import ANALYTES, METHANE_NOTE, MOL_PERCENT, PER_MIL, REPORTED, SUSPECTED_CONTROL
from leakcore.water.reading.fields import ABOUT_RESULT, ABOUT_SAMPLE, FIELDS, IDENTITY, group_numbers, per_row
from leakcore.water.reading.headings import Matrix
from leakcore.water.reading.long import exclusions, result_column
from leakcore.water.reading.names import RDB_COLUMN
from leakcore.water.reading.proposals import propose_by_rows, propose_columns, propose_names
from leakcore.water.reading.quality_control import note_surface_water, suspected_controls, water_rows
from leakcore.water.reading.replicates import methane_notes, select_results
from leakcore.water.reading.results import NO_RESULT, UNREADABLE, ResultColumn, read_results
from leakcore.water.reading.samples import block_heads, group_results, identities, row_samples
from leakcore.water.reading.wide import ROLES, result_columns

_OF_GAS = np.array([analyte.unit in (MOL_PERCENT, PER_MIL) for analyte in REPORTED.values()])


def read_table(cells: Cells, *, long: bool) -> Reading:
    """Melt the file to a row for each result, and gather those of each sample.

    A `long` file has one column of results, and names each row's sample. A wide one has many, and each row
    is a sample. Every result ends in a sample's value, or is recorded with the reason why not.
    """
    fields = (*IDENTITY, *ABOUT_SAMPLE, *(ABOUT_RESULT if long else ()))
    matches = match_headers(cells, fields, others=() if long else (*REPORTED, *ROLES))
    if long and (ids := matches.get("sample_id")) and _numbers_rows(cells, ids.header):
        del matches["sample_id"]
    headers = {field: match.header for field, match in matches.items()}
    if long and "site_id" not in headers and cells.needs is not None:
        cells.needs = {*cells.needs, *(field.name for field in COORDINATE_FIELDS)}  # they tell samples apart
    if METHANE_NOTE not in cells.headers:  # In a table of ours, the other columns were asked about before.
        propose_columns(cells, matches, [field.name for field in fields])
    columns = [result_column(cells, headers)] if long else result_columns(cells, headers.values())
    kept, matrix = water_rows(cells, headers)
    about = identities(cells, matches)
    if long:
        about = _keep_results(cells, headers, columns[0], about, kept)
    if not (rows := np.flatnonzero(kept)).size:
        why = " ".join(f"{counted(count, 'row')}: {why}." for why, count in cells.left_out.items())
        raise cells.refusal(f"{cells.name} holds no result for methane or another analyte in water. {why}")

    results, found, taken = _melt(cells, columns, rows, matrix[rows], long)
    if long:
        gas, of_gas = per_row(matrix[rows], Matrix.GAS.__eq__), _OF_GAS[results["analyte"]]
        sample, samples = group_results(cells, headers, about.take(rows), gas, of_gas)
        positions = rows[group_numbers(sample)[1]]
        propose_by_rows(cells, headers, results, sample)
    else:
        sample, samples, positions = results.index.to_numpy(), row_samples(cells, headers, about, rows), rows
    usable = (results["fault"] == "").to_numpy()
    values, used = select_results(cells, results[usable], sample[usable], len(samples))

    carried = {"visit", *(field.name for field in ABOUT_SAMPLE)}
    taken |= {match.header for match in matches.values() if match.field not in carried}
    own = [header for header in cells.headers if header not in {*taken, METHANE_NOTE, SUSPECTED_CONTROL}]
    if long:
        named = headers.get("analyte") or headers["parameter_code"]
        cells.leave_out(rows[usable][~used], "the sample has a result that is preferred", named)
        cells.notes.insert(0, f"{counted(used.sum(), 'result')} used, in {counted(len(samples), 'sample')}.")
        own = [header for header in own if _of_the_sample(cells, header, rows, positions[sample])]
    propose_names(cells, headers, own, positions, samples)
    note_surface_water(cells, headers, positions)
    data = samples.join(values)
    data[METHANE_NOTE] = methane_notes(cells, results, sample, values)
    data[SUSPECTED_CONTROL] = suspected_controls(cells, samples)
    for header in {METHANE_NOTE, SUSPECTED_CONTROL} & set(cells.headers):  # one of our own tables
        data[header] = pd.Series(cells.text(header).take(positions), dtype="str").fillna(data[header])
        found.append(Match(header, header))
    lacking = [FIELDS[name] for name in ANALYTES if not long and data[name].isna().all()]
    return cells.reading(data, dict.fromkeys([*matches.values(), *found]), positions, own, lacking)


def _numbers_rows(cells: Cells, header: str) -> bool:
    """Whether a column called only "ID" differs on every row, so that it may be the result's."""
    return (
        key(header) == "id" and header not in mapped(cells) and len(cells.distinct(header)[0]) == len(cells)
    )


def _keep_results(
    cells: Cells, headers: Mapping[str, str], column: ResultColumn, about: pd.DataFrame, kept: np.ndarray
) -> pd.DataFrame:
    """Narrow `kept` to the rows of a long file that are to be read, and say which sample each is from."""
    if not {"sample_id", "site_id"} & headers.keys():
        doubt = f"{cells.name} has a row for each result, but no column says which sample a result is from."
        if unknown := [header for header in cells.headers if header not in headers.values()]:
            raise cells.question(
                f"{doubt} Is it {listed(unknown)}?", {h: {h: "sample_id"} for h in unknown[:8]}
            )
        raise cells.refusal(doubt, "column", field="sample_id")
    if (heads := block_heads(cells, about, column.headings.codes)) is not None:
        about = about.fillna(about.take(heads).reset_index(drop=True))
        cells.leave_out(kept & ~kept[heads], "its sample is left out")
        kept &= kept[heads]
    for excluded, why, header in exclusions(cells, headers, column.headings, about):
        cells.leave_out(excluded & kept, why, header)
        kept &= ~excluded
    return about


def _melt(
    cells: Cells, columns: Sequence[ResultColumn], rows: np.ndarray, matrix: pd.Categorical, long: bool
) -> tuple[pd.DataFrame, list[Match], set[str]]:
    """The results of all columns, indexed by their place in `rows`; their matches; and the headers used."""
    tables, found, taken = {}, [], set()
    methane = [
        each.header for each in columns if not long and each.headings[0].name.analyte == REPORTED["CH4"]
    ]
    for column in columns:
        header, (table, matches) = column.header, read_results(cells, column, rows, matrix)
        fault = table["fault"]
        # The only column of methane stays even so, for its samples to say what became of their results.
        dispensable = not long and methane != [header]
        if dispensable and (fault == UNREADABLE).any() and fault.isin((UNREADABLE, NO_RESULT)).all():
            cells.notes.append(f'"{header}" holds no numbers, so it is not read as an analyte.')
            continue
        for why in filter(None, fault.unique()):
            if long:
                cells.leave_out(rows[fault == why], why, header)
            elif why != NO_RESULT:
                cells.note(rows[fault == why], header, f"{why}; left blank")
        tables[header] = table
        describing = [Match(h, role) for role, described in column.roles.items() for h in described]
        found += matches if long else [*matches, *describing]
        taken |= {header, *(match.header for match in describing)}
    if not tables:
        lack = f"{cells.name} has no column of a water analyte, such as Methane, Na or Chloride (mg/L)."
        raise cells.refusal(" ".join([lack, f"Its headers are {listed(cells.headers)}.", *cells.notes]))
    unconfirmed = (
        c.header for c in columns if not (long or c.headings[0].mapped or RDB_COLUMN.fullmatch(c.header))
    )
    _ask_about_rivals(cells, {header: tables[header] for header in unconfirmed if header in tables})
    names = pd.CategoricalDtype(list(tables))
    return pd.concat([table.astype({"header": names}) for table in tables.values()]), found, taken


def _ask_about_rivals(cells: Cells, tables: Mapping[str, pd.DataFrame]) -> None:
    """Two columns with an equal claim to an analyte must agree."""
    claims: dict[tuple[int, int], dict[str, pd.Series]] = {}
    for header, table in tables.items():
        if (usable := table["fault"] == "").any():
            first = table.iloc[usable.argmax()]
            claims.setdefault((first["analyte"], first["rank"]), {})[header] = table["value"].where(usable)
    for (position, _), rivals in claims.items():
        analyte, names = list(REPORTED.values())[position], list(rivals)
        if names[1:] and ((values := pd.DataFrame(rivals)).max(axis=1) > values.min(axis=1)).any():
            choices = {f'"{one}"': {other: IGNORE for other in names if other != one} for one in names[:8]}
            both = "both, as replicates" if analyte.name == "CH4" else "their mean"
            asked = f"{listed(names)} could each be {analyte.label.lower()}, and they differ. Which is it?"
            cells.ask(asked, choices | {both: dict.fromkeys(names, analyte.name)})


def _of_the_sample(cells: Cells, header: str, rows: np.ndarray, first: np.ndarray) -> bool:
    """Whether a column says something, and the same thing on all the rows of each sample."""
    text, codes = cells.distinct(header)
    given = np.append(~is_missing(text), False)[codes[rows]]
    return bool(given.any() and (codes[rows] == codes[first])[given].all())
