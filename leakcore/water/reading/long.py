"""A row for each result: the Water Quality Portal, EQuIS, Colorado's ECMC, NWIS and other laboratories."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import mapped, match_headers, recogniser, stated_unit
from leakcore.tables.reading import IGNORE, counted
from leakcore.tables.text import is_missing
from leakcore.water.analytes import METHANE_NOTE, SUSPECTED_CONTROL
from leakcore.water.reading.fields import (
    ABOUT_RESULT,
    ABOUT_SAMPLE,
    ANALYTE,
    IDENTITY,
    LIMITS,
    PARAMETER_CODE,
    QUALIFIERS,
    RESULT,
    categorical,
    combine,
    per_row,
    text_column,
)
from leakcore.water.reading.names import (
    Name,
    parameter_code,
    parameter_names,
    parse_name,
    parse_unit,
    parse_with_unit,
)
from leakcore.water.reading.quality_control import (
    QUALITY_CONTROL,
    called_gas,
    called_water,
    exclusion_summary,
    note_surface_water,
    water_rows,
)
from leakcore.water.reading.replicates import methane_notes, select_results
from leakcore.water.reading.results import REJECTED, ResultMetadata, parse_yes_no, read_results
from leakcore.water.reading.samples import Samples, block_heads, group_results, identities
from leakcore.water.reading.unit_checks import AnalyteHeader, corrected, note_look_alikes

OTHER_ANALYTE = "not an analyte that the screening uses"
LOOK_ALIKE = "its name holds an analyte's, but it measures something else"
_NOT_IN_THE_WATER = re.compile("suspended|sediment|particulate|vapou?r|leach|tclp|splp|solid")
_SPIKES = ("sc", "sur", "surr", "is", "tic", "spike", "surrogate")
_REJECTIONS = ("rejected", "q", "x")  # the last two are the USGS's data quality indicators


def is_long(cells: Cells) -> bool:
    """Whether one column names analytes and another holds their results."""
    corrections = mapped(cells)
    free = [header for header in cells.headers if header not in corrections]
    targets = {target for target, _ in corrections.values()}
    return all(
        any(field.name in targets for field in fields) or any(map(recogniser(fields), free))
        for fields in ((ANALYTE, PARAMETER_CODE), (RESULT,))
    )


def read_long(cells: Cells) -> Samples:
    """Gather the results of each sample. Every row ends in a sample's value or is left out with a reason."""
    matches = match_headers(cells, (*IDENTITY, *ABOUT_SAMPLE, *ABOUT_RESULT))
    headers = {field: match.header for field, match in matches.items()}
    if not {"sample_id", "site_id"} & headers.keys():
        raise cells.refusal(
            f"{cells.name} has a row for each result, but no column says which sample a result is from. "
            'Name it with --map "Their header=sample_id".'
        )
    kept = water_rows(cells, headers)
    headings = _headings(cells, headers)
    look_alikes = (heading.key for heading in headings[kept].unique() if heading.name.is_look_alike)
    note_look_alikes(cells, list(dict.fromkeys(look_alikes)))
    about = identities(cells, matches)
    if (heads := block_heads(cells, about, headings.codes)) is not None:
        about = about.fillna(about.take(heads).reset_index(drop=True))
        cells.leave_out(kept & ~kept[heads], "its sample is left out")
        kept &= kept[heads]
    for why, header, excluded in _exclusions(cells, headers, headings, about):
        cells.leave_out(excluded & kept, why, header)
        kept &= ~excluded
    rows = np.flatnonzero(kept)
    if not rows.size:
        raise cells.refusal(
            f"{cells.name} holds no result for methane or another analyte in water. "
            f"{exclusion_summary(cells)}"
        )

    results = read_results(cells, headers["result"], rows, headings[rows], _result_metadata(headers))
    fault = results.table["fault"]
    for why in filter(None, fault.unique()):
        cells.leave_out(rows[fault == why], why, headers["result"])
    sample, samples = group_results(cells, headers, about.take(rows))
    usable = (fault == "").to_numpy()
    chosen = select_results(cells, results.table[usable], sample[usable], len(samples))
    named = headers.get("analyte") or headers["parameter_code"]
    cells.leave_out(rows[usable][~chosen.used], "the sample has a result that is preferred", named)

    used = counted(chosen.used.sum(), "result")
    cells.notes.insert(0, f"{used} used, in {counted(len(samples), 'sample')}.")

    positions = rows[np.unique(sample, return_index=True)[1]]
    note_surface_water(cells, headers, positions)
    taken = {m.header for m in matches.values() if m.field not in {field.name for field in ABOUT_SAMPLE}}
    own = [h for h in cells.headers if h not in taken and _of_the_sample(cells, h, rows, positions[sample])]
    data = samples.join(chosen.values)
    data[METHANE_NOTE] = methane_notes(cells, results.table, sample, chosen.values)
    data[SUSPECTED_CONTROL] = pd.Series(None, data.index, "str")
    return Samples(data, positions, [*matches.values(), *results.matches], own)


def _headings(cells: Cells, headers: Mapping[str, str]) -> pd.Categorical:
    """What each row is a result of. The user corrects a name by mapping it with "@" in front."""
    defined = parameter_names(cells.preamble)
    corrections = {key(name): to for name, to in cells.options.mapping.items() if name.startswith("@")}
    _, mapped_unit = mapped(cells).get(headers["result"], ("", ""))
    default = parse_unit(mapped_unit or stated_unit(cells, headers["result"])) or Name()
    if mapped_unit and not default.unit:
        raise cells.refusal(f'"{mapped_unit}" is not a unit of concentration. Use mg/L or ug/L.')

    def heading(
        text: str, code: str, fraction: str, speciation: str, unit: str, in_water: bool, in_gas: bool
    ) -> AnalyteHeader:
        coded_as = parse_name(defined.get(parameter_code(code or text), ""))
        name = parse_with_unit(text, unit) if text and not text.isdigit() else coded_as
        if name.analyte and name.analyte == coded_as.analyte:
            name = replace(
                coded_as, unit=name.unit or coded_as.unit, understood=name.understood and coded_as.understood
            )
        name = _with_fraction(name, fraction)
        name = replace(
            name,
            unit=name.unit or default.unit,
            basis=parse_name(speciation).basis or name.basis or default.basis,
        )
        found = AnalyteHeader(f"@{text or code}", name, in_water=in_water, in_gas=in_gas)
        target, _, unit = corrections.get(key(found.key), "").partition(":")
        if key(target) == IGNORE:
            return replace(found, name=Name())
        return corrected(cells, found, target, unit) if target else found

    names = text_column(cells, headers.get("analyte"), keep_markers=True)  # "NA" is sodium
    described = (
        text_column(cells, headers.get(field))
        for field in ("parameter_code", "fraction", "speciation", "unit")
    )
    in_water = categorical((False, True), called_water(cells, headers).astype(np.int8))
    in_gas = categorical((False, True), called_gas(cells, headers).astype(np.int8))
    return combine(heading, names, *described, in_water, in_gas)


def _with_fraction(name: Name, text: str) -> Name:
    if _NOT_IN_THE_WATER.search(key(text)):
        return replace(name, understood=False)
    parsed = "total" if key(text) == "true" else parse_name(text).fraction  # a spreadsheet's reading of "T"
    return name if name.fraction == "dissolved" or not parsed else replace(name, fraction=parsed)


def _exclusions(
    cells: Cells, headers: Mapping[str, str], headings: pd.Categorical, about: pd.DataFrame
) -> list[tuple[str, str, np.ndarray]]:
    """Each reason to leave a row out before its result is read, with the header and the rows concerned."""

    def where(field: str, values: tuple[str, ...]) -> tuple[str, np.ndarray]:
        header = headers.get(field)
        return header or "", per_row(text_column(cells, header), lambda text: key(text) in values)

    named = headers.get("analyte") or headers["parameter_code"]
    unreportable = per_row(
        text_column(cells, headers.get("reportable")), lambda text: parse_yes_no(text) is False
    )
    return [
        (QUALITY_CONTROL, *where("result_type", _SPIKES)),
        (LOOK_ALIKE, named, per_row(headings, lambda heading: heading.name.is_look_alike)),
        (OTHER_ANALYTE, named, per_row(headings, lambda heading: not heading.name.is_result)),
        ("marked as not reportable", headers.get("reportable", ""), unreportable),
        (REJECTED, *where("result_status", _REJECTIONS)),
        ("no sample ID and no site", "", about[["sample_id", "site_id"]].isna().all(axis=1).to_numpy()),
    ]


def _result_metadata(headers: Mapping[str, str]) -> ResultMetadata:
    limits = [limit.name for limit in LIMITS if limit.name in headers]
    return ResultMetadata(
        headers.get("unit"),
        [headers[field.name] for field in QUALIFIERS if field.name in headers],
        headers.get("censored"),
        headers.get("detected"),
        [(headers[name], headers.get(f"{name}_unit") or headers.get("limit_unit")) for name in limits],
    )


def _of_the_sample(cells: Cells, header: str, rows: np.ndarray, first: np.ndarray) -> bool:
    """Whether a column says something, and the same thing on all the rows of each sample."""
    text, codes = cells.distinct(header)
    given = np.append(~is_missing(text), False)[codes[rows]]
    return bool(given.any() and (codes[rows] == codes[first])[given].all())
