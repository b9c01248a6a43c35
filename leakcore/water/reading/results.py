"""A column of results, with the columns that describe it, as values in each analyte's own unit."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd

from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.units import PPB, PPM, to_base
from leakcore.water.analytes import (
    GAS_PHASE,
    PER_MIL,
    REPORTED,
    UNIT_MISSING,
    WRONG_UNIT,
    conversion,
    own_unit,
)
from leakcore.water.reading.fields import categorical, combine, constant, per_row, text_column
from leakcore.water.reading.headings import AnalyteHeader, check_unit, stated
from leakcore.water.reading.names import parse_name, preference
from leakcore.water.reading.quality_control import says
from leakcore.water.reading.remarks import Remark, parse_yes_no, qualifier, read_qualifiers, read_written
from leakcore.water.statuses import HIGH_METHANE

NO_RESULT = "no result given"
UNREADABLE = "not a number"
NO_LIMIT = ("not detected, and no reporting limit given", "above the measuring range, and no limit given")
ABOVE_RANGE = "above the measuring range, so taken at its limit"
_FAULTS = (
    "",
    "rejected by the laboratory or the validator",
    UNREADABLE,
    *NO_LIMIT,
    NO_RESULT,
    "zero or negative, so not a measurement",
    "outside what is possible in water",
    f"methane above a limit that is under {HIGH_METHANE:g} mg/L, so it could be high or low",
)
_REASONS = (*_FAULTS, UNIT_MISSING, GAS_PHASE, WRONG_UNIT)
_COLUMN = {name: position for position, name in enumerate(REPORTED)}
METHANE = _COLUMN["CH4"]


@dataclass
class ResultColumn:
    """A column of results. `headings` says what each row's is a result of.

    `roles` has the headers of the columns that describe it: "qualifier", "unit", "censored", "detected",
    "above" and "reporting_limit". `limit_units` and `limit_types` describe the limits in turn.
    """

    header: str
    headings: pd.Categorical
    roles: dict[str, list[str]] = field(default_factory=dict)
    limit_units: dict[str, str | None] = field(default_factory=dict)
    limit_types: dict[str, str | None] = field(default_factory=dict)


def read_results(
    cells: Cells, column: ResultColumn, rows: np.ndarray, matrix: pd.Categorical
) -> tuple[pd.DataFrame, list[Match]]:
    """The results in these `rows`, and what they were taken as.

    The table has row, header, analyte (its place in `REPORTED`), rank, value, remark, and fault, which
    is "" or the reason that the result cannot be used.
    """
    written = read_written(cells, column.header)
    number = written.number[rows]
    remark = np.maximum(written.remark, _remarks(cells, column.roles))[rows]
    unit_header = column.roles.get("unit", [None])[-1]
    unit = combine(
        lambda typed, given: typed or given, written.unit[rows], text_column(cells, unit_header)[rows]
    )
    for header in column.roles.get("reporting_limit", []):
        if (wanted := np.isin(remark, (Remark.BELOW, Remark.ABOVE)) & ~(number > 0)).any():
            limit = read_written(cells, header)
            side = per_row(text_column(cells, column.limit_types.get(header)), _side, np.int8)
            wanted &= (limit.number[rows] > 0) & (side[rows] == remark)
            number = np.where(wanted, limit.number[rows], number)
            chosen = categorical((False, True), wanted.astype(np.int8))
            limit_unit = _limit_unit(cells, header, limit.unit, column.limit_units.get(header))[rows]
            unit = combine(lambda own, its, used: (used and its) or own, unit, limit_unit, chosen)

    units_given = unit_header is not None and any(unit.categories)
    headings = combine(partial(stated, units_given=units_given), column.headings[rows], unit, matrix)
    for code, heading in enumerate(headings.categories):
        if heading.name.unit in (None, PPM, PPB):
            check_unit(cells, heading, number[headings.codes == code])
    table = _converted(headings, number, remark).assign(row=rows, header=constant(column.header, len(rows)))
    cells.note(rows[(remark == Remark.ABOVE) & (table["fault"] == "").to_numpy()], column.header, ABOVE_RANGE)
    return table, list(filter(None, map(_match, headings.categories)))


def _side(limit_type: str) -> Remark:
    """The results for which a type of limit can stand."""
    if says(limit_type, "other_limit_type"):
        return Remark.NONE
    return Remark.ABOVE if "upper" in limit_type.lower() else Remark.BELOW


def _limit_unit(cells: Cells, header: str, typed: pd.Categorical, unit_header: str | None) -> pd.Categorical:
    """A limit's unit: typed beside it, in a column of units, or in its header. Else the result's."""
    unit = parse_name(header).unit or parse_name(cells.units.get(header, "")).unit
    in_header = unit.name if unit else ""
    return combine(lambda beside, given: beside or given or in_header, typed, text_column(cells, unit_header))


def _remarks(cells: Cells, roles: dict[str, list[str]]) -> np.ndarray:
    remarks = [
        np.zeros(len(cells), np.int8),
        *(read_qualifiers(cells, h) for h in roles.get("qualifier", [])),
    ]
    for role, answer, remark in (
        ("censored", True, Remark.BELOW),
        ("detected", False, Remark.BELOW),
        ("above", True, Remark.ABOVE),
    ):
        for header in roles.get(role, []):
            said = text_column(cells, header)
            remarks += [
                per_row(said, qualifier, np.int8),
                (per_row(said, parse_yes_no, float) == answer) * np.int8(remark),
            ]
    return np.maximum.reduce(remarks)


def _match(heading: AnalyteHeader) -> Match | None:
    name = heading.name
    assert name.analyte
    unit = name.unit or own_unit(name.analyte)
    if conversion(name.analyte, unit, name.basis).refusal:
        return None
    shown = name.analyte.unit if unit == own_unit(name.analyte) else unit.name
    shown = f"{unit.name} as {name.basis.name}" if name.basis else shown
    return Match(heading.key, name.analyte.name, shown, assumed=not name.unit and bool(shown))


def _converted(headings: pd.Categorical, number: np.ndarray, remark: np.ndarray) -> pd.DataFrame:
    names = [heading.name for heading in headings.categories]
    analytes = [name.analyte or REPORTED["CH4"] for name in names]
    conversions = [
        conversion(a, n.unit or own_unit(a), n.basis) for a, n in zip(analytes, names, strict=True)
    ]
    size = np.array([one.size for one in conversions])[headings.codes]
    shift = np.array([one.shift for one in conversions])[headings.codes]
    value = np.where(size == 1, number, round_significant(to_base(number, size, shift)))
    analyte = np.array([_COLUMN[a.name] for a in analytes], np.int8)[headings.codes]
    low, high = np.array([a.possible for a in REPORTED.values()])[analyte].T
    blank, below = np.isnan(number), remark == Remark.BELOW
    not_positive = (low == 0) & (value <= 0) & ~((analyte == _COLUMN["CO3"]) & (value == 0))
    not_positive |= (value == 0) & np.array([a.unit == PER_MIL for a in REPORTED.values()])[analyte]
    fault = np.select(
        [
            remark == Remark.REJECTED,
            remark == Remark.UNREADABLE,
            below & (blank | not_positive),
            blank & (remark == Remark.ABOVE),
            blank,
            not_positive,
            (value < low) | (value > high) | np.isinf(number),
            (remark == Remark.ABOVE) & (analyte == METHANE) & (value < HIGH_METHANE),
        ],
        range(1, len(_FAULTS)),
        np.array([_REASONS.index(one.refusal) for one in conversions], int)[headings.codes],
    )
    rank = per_row(headings, lambda heading: 2 * preference(heading.name) + (not heading.mapped), np.int16)
    columns = {"analyte": analyte, "rank": rank, "value": value, "remark": remark}
    return pd.DataFrame({**columns, "fault": pd.Categorical.from_codes(fault, _REASONS)})


def round_significant(values: np.ndarray) -> np.ndarray:
    """Round away the noise of arithmetic, so that 9 ug/L and 0.009 mg/L are the same number.

    >>> 9 * 1e-3, round_significant(np.array([9 * 1e-3])).item()
    (0.009000000000000001, 0.009)
    """
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        shift = 10.0 ** np.clip(11 - np.floor(np.log10(np.abs(values))), 0, 22)
        return np.round(values * shift) / shift
