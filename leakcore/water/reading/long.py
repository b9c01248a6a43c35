"""A row for each result: the Water Quality Portal, EQuIS, Colorado's ECMC, NWIS and other laboratories."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import mapped, recogniser, sampled_values, stated_unit
from leakcore.tables.reading import IGNORE
from leakcore.water.reading.fields import FIELDS, LIMITS, QUALIFIERS, combine, per_row, text_column
from leakcore.water.reading.headings import AnalyteHeader, corrected, note_look_alikes
from leakcore.water.reading.names import Name, lists_analytes, parse_name, parse_unit, parse_with_unit
from leakcore.water.reading.profiles import lists_codes, parameter_names
from leakcore.water.reading.quality_control import QUALITY_CONTROL, says
from leakcore.water.reading.remarks import parse_yes_no
from leakcore.water.reading.results import ResultColumn

_LETTERS = {"true": "total", "f": "dissolved", "false": "dissolved"}  # T and F, or as Excel reads them
_SPIKES = ("sc", "sur", "surr", "is", "tic", "spike", "surrogate")
_ANALYTE, _RESULT = recogniser([FIELDS["analyte"], FIELDS["parameter_code"]]), recogniser([FIELDS["result"]])


def is_long(cells: Cells) -> bool:
    """Whether one column names analytes and another holds their results, whatever they are called."""
    told = mapped(cells, profile=False)
    if any(to in ("analyte", "result") for to, _ in told.values()):
        return True
    free = [header for header in cells.headers if header not in told]
    called = [any(map(means, free)) for means in (_ANALYTE, _RESULT)]
    if all(called):
        return True
    if not any(called) and any(parse_name(header).is_result for header in cells.headers):
        return False
    return any(lists(sampled_values(cells, h)) for h in free for lists in (lists_analytes, lists_codes))


def result_column(cells: Cells, headers: Mapping[str, str]) -> ResultColumn:
    """The one column of results, with those that describe it. `headers` are by field."""
    if "result" not in headers or not {"analyte", "parameter_code"} & headers.keys():
        raise cells.refusal(
            f"{cells.name} has a row for each result, which needs two columns: the analyte and the result.",
            "column",
            field="analyte" if "result" in headers else "result",
        )
    roles = {role: [headers[role]] for role in ("unit", "censored", "detected") if role in headers}
    roles["qualifier"] = [headers[name] for name in QUALIFIERS if name in headers]
    limits = {headers[name]: name for name in LIMITS if name in headers}
    units = {h: headers.get(f"{name}_unit") or headers.get("limit_unit") for h, name in limits.items()}
    types = {h: headers.get(f"{name}_type") or headers.get("limit_type") for h, name in limits.items()}
    roles["reporting_limit"] = list(limits)
    return ResultColumn(headers["result"], _headings(cells, headers), roles, units, types)


def _headings(cells: Cells, headers: Mapping[str, str]) -> pd.Categorical:
    """What each row is a result of. The user corrects a name by mapping it with "@" in front."""
    defined = parameter_names(cells.preamble)
    corrections = {key(name): to for name, to in cells.options.mapping.items() if name.startswith("@")}
    _, mapped_unit = mapped(cells).get(headers["result"], ("", ""))
    default = parse_unit(mapped_unit or stated_unit(cells, headers["result"])) or Name()
    if mapped_unit and not default.unit:
        raise cells.refusal(f'"{mapped_unit}" is not a unit of concentration. Use mg/L or ug/L.')

    def heading(text: str, code: str, fraction: str, speciation: str, row_unit: str) -> AnalyteHeader:
        # A spreadsheet takes the leading zeros off a code.
        coded_as = parse_name(defined.get((code or text).removesuffix(".0").zfill(5), ""))
        name = parse_with_unit(text, row_unit) if text and not text.isdigit() else coded_as
        if name.analyte and name.analyte == coded_as.analyte:
            name = replace(
                coded_as, unit=name.unit or coded_as.unit, understood=name.understood and coded_as.understood
            )
        basis = parse_name(speciation).basis or name.basis or default.basis
        name = _with_fraction(name, fraction).in_unit(Name(unit=name.unit or default.unit, basis=basis))
        found = AnalyteHeader(f"@{text or code}", name)
        target, _, unit = corrections.get(key(found.key), "").partition(":")
        if key(target) == IGNORE:
            return replace(found, name=Name())
        return corrected(cells, found, target, unit) if target else found

    names = text_column(cells, headers.get("analyte"), keep_markers=True)  # "NA" is sodium
    fields = ("parameter_code", "fraction", "speciation", "unit")
    return combine(heading, names, *(text_column(cells, headers.get(field)) for field in fields))


def _with_fraction(name: Name, text: str) -> Name:
    if says(text, "not_in_the_water"):
        return replace(name, understood=False)
    parsed = _LETTERS.get(key(text)) or parse_name(text).fraction
    return name if name.fraction == "dissolved" or not parsed else replace(name, fraction=parsed)


def exclusions(
    cells: Cells, headers: Mapping[str, str], headings: pd.Categorical, about: pd.DataFrame
) -> Iterator[tuple[np.ndarray, str, str]]:
    """The rows to leave out before their results are read, each time with the reason and the header."""
    kind, reportable = headers.get("result_type", ""), headers.get("reportable", "")
    named = headers.get("analyte") or headers["parameter_code"]
    note_look_alikes(cells, list(dict.fromkeys(h.key for h in headings.categories if h.name.is_look_alike)))
    yield per_row(text_column(cells, kind or None), lambda text: key(text) in _SPIKES), QUALITY_CONTROL, kind
    look_alike = per_row(headings, lambda heading: heading.name.is_look_alike)
    yield look_alike, "its name holds an analyte's, but it measures something else", named
    yield per_row(headings, lambda h: not h.name.is_result), "not an analyte that the screening uses", named
    withheld = per_row(text_column(cells, reportable or None), lambda text: parse_yes_no(text) is False)
    yield withheld, "marked as not reportable", reportable
    yield about[["sample_id", "site_id"]].isna().all(axis=1).to_numpy(), "no sample ID and no site", ""
