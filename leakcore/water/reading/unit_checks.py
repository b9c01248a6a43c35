"""What a result is a result of, with the user's corrections, and when its unit must be asked about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import key
from leakcore.tables.reading import IGNORE, Ambiguous, listed
from leakcore.tables.text import as_text
from leakcore.tables.units import PPB, PPM
from leakcore.water.analytes import (
    IN_GAS,
    REPORTED,
    WRONG_UNIT,
    Analyte,
    conversion,
    is_concentration,
    own_unit,
)
from leakcore.water.reading.names import Name, in_phase, parse_unit

_LIKELY_UNITS = {"uS/cm": ("uS/cm", "mS/cm", "mS/m"), "deg C": ("deg C", "deg F"), "mol %": ("mol %", "ppmv")}
_LAST_ROWS = 20
_MICROGRAMS = re.compile(r"\b([u\u00b5\u03bc]g ?/ ?l|ppb|micrograms|m(eq|mol) ?/ ?l)\b", re.I)


@dataclass(frozen=True)
class AnalyteHeader:
    """A name in the file. `key` is what the user maps to correct it.

    `mapped` says that the user named its analyte, `corrected` that they gave its unit too, and `in_water`
    that the file calls the sample water.
    """

    key: str
    name: Name
    mapped: bool = False
    corrected: bool = False
    in_water: bool = False
    in_gas: bool = False


def analyte_called(target: str) -> Analyte | None:
    """The analyte that a mapping names."""
    return next((analyte for name, analyte in REPORTED.items() if key(name) == key(target)), None)


def corrected(cells: Cells, heading: AnalyteHeader, target: str, unit: str) -> AnalyteHeader:
    """The heading, now that the user has mapped it to the analyte `target` and perhaps to a unit."""
    analyte = analyte_called(target)
    if analyte is None:
        raise cells.refusal(f'There is no analyte "{target}". They are {", ".join(REPORTED)}.')
    name = heading.name if heading.name.analyte in (analyte, None) else Name(unit=heading.name.unit)
    name = in_phase(replace(name, analyte=analyte, role="", understood=True))
    heading = replace(heading, name=name, mapped=True)
    if not unit:
        return heading
    parsed = parse_unit(unit)
    if parsed:
        name = in_phase(replace(name, unit=parsed.unit, basis=parsed.basis or name.basis))
    if (
        not (parsed and name.unit)
        or conversion(name.analyte or analyte, name.unit, name.basis).refusal == WRONG_UNIT
    ):
        raise cells.refusal(
            f'"{unit}" is not a unit of {analyte.label.lower()}. Use {" or ".join(unit_choices(analyte))}.'
        )
    return replace(heading, name=name, corrected=True)


def note_look_alikes(cells: Cells, names: Sequence[str]) -> None:
    """List what was passed over for its name, in case it is an analyte after all."""
    if names:
        cells.notes.append(
            f"Not read, since the name says more than an analyte's: {listed(names, 20)}. "
            "If one of them is the analyte itself, map it."
        )


def unit_choices(analyte: Analyte) -> tuple[str, ...]:
    """The units in which an analyte is usually reported, its own first."""
    if not is_concentration(analyte):
        return _LIKELY_UNITS.get(analyte.unit, (analyte.unit or "no unit",))
    return ("mg/L", "ug/L", *(["meq/L"] if analyte.charge else []))


def check_unit(cells: Cells, heading: AnalyteHeader, numbers: np.ndarray) -> None:
    """Ask about a unit that could mean two things, or that is not given and does not fit the numbers."""
    name, analyte = heading.name, heading.name.analyte
    assert analyte
    if heading.corrected or np.isnan(numbers).all():
        return
    if analyte.name in IN_GAS and name.unit in (PPM, PPB) and not (heading.in_water or name.fraction):
        assert name.unit
        dissolved = "mg/L" if name.unit == PPM else "ug/L"
        raise cells.question(
            f"{analyte.label} is given in {name.unit.name}. Is it dissolved in water, or a share of a gas?",
            {
                f"dissolved ({dissolved})": {heading.key: f"{analyte.name}:{dissolved}"},
                "a gas": {heading.key: f"{analyte.name}:{name.unit.name}v"},
            },
        )
    if (
        name.unit is None
        and len(units := unit_choices(analyte)) > 1
        and (reason := _implausibility(cells, analyte, numbers))
    ):
        raise unit_question(cells, heading, f"gives no unit, and {reason}", units)


def unit_question(cells: Cells, heading: AnalyteHeader, reason: str, units: Sequence[str]) -> Ambiguous:
    """The question about the unit of a heading that names an analyte."""
    analyte = heading.name.analyte
    assert analyte
    choices = {unit: {heading.key: f"{analyte.name}:{unit}"} for unit in units}
    choices[f"it is not {analyte.label.lower()}"] = {heading.key: IGNORE}
    return cells.question(f'"{heading.key.removeprefix("@")}" {reason}. Which unit is it in?', choices)


def lines_around(cells: Cells) -> list[str]:
    """The titles above a table and the notes below it, either of which may state the units."""
    ends = (as_text(cells.column(header)[-_LAST_ROWS:]).to_pylist() for header in cells.headers)
    filled = (list(filter(None, row)) for row in zip(*ends, strict=True))
    lines = [*cells.preamble, *(row[0] for row in filled if len(row) == 1 < len(cells.headers))]
    if any("below the table" in why for why in cells.left_out):
        problems = cells.problems.frame()
        lines += problems.loc[problems["action"].str.contains("below the table"), "value"].tolist()
    return lines


def _implausibility(cells: Cells, analyte: Analyte, numbers: np.ndarray) -> str:
    if is_concentration(analyte) and (other := _MICROGRAMS.search("\n".join(lines_around(cells)))):
        return f"a line above or below the table mentions {other[0]}"
    measured = numbers[(numbers > 0) & np.isfinite(numbers)]
    if not measured.size:
        return ""
    low, high = analyte.usual
    median, top = np.quantile(measured, [0.5, 0.95], method="lower")
    unit = own_unit(analyte).name
    if not low <= median <= high:
        return f"its median, {median:,g}, is unlikely in {unit}"
    if top > 3 * high or np.mean(measured > analyte.possible[1]) > 0.01:
        return f"values such as {measured.max():,g} are unlikely in {unit}"
    return ""
