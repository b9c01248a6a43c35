"""What a result is a result of, with the user's corrections, and when its unit must be asked about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.fields import key
from leakcore.tables.reading import IGNORE, listed
from leakcore.tables.text import as_text
from leakcore.tables.units import LAB_UNITS, NO_UNIT, OTHER_UNIT, PPM
from leakcore.water.analytes import (
    IN_GAS,
    PER_MIL,
    REPORTED,
    WRONG_UNIT,
    Analyte,
    conversion,
    is_concentration,
)
from leakcore.water.reading.names import BY_VOLUME, Name, in_phase, parse_unit

_LIKELY_UNITS = {"uS/cm": ("uS/cm", "mS/cm", "mS/m"), "deg C": ("deg C", "deg F"), "mol %": ("mol %", "ppmv")}
_LAST_ROWS = 20
_MICROGRAMS = re.compile(r"\b([u\u00b5\u03bc]g ?/ ?l|ppb|micrograms|m(eq|mol) ?/ ?l)\b", re.I)


class Matrix(IntEnum):
    """What a sample is of."""

    UNSTATED = 0
    WATER = 1
    GAS = 2
    OTHER = 3
    CONTROL = 4


@dataclass(frozen=True)
class AnalyteHeader:
    """A name in the file. `key` is what the user maps to correct it.

    `mapped` says that the user named its analyte, and `corrected` that they gave its unit too.
    """

    key: str
    name: Name
    mapped: bool = False
    corrected: bool = False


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
    name = name.in_unit(parse_unit(unit) or Name(unit=OTHER_UNIT))
    if conversion(name.analyte or analyte, name.unit or OTHER_UNIT, name.basis).refusal == WRONG_UNIT:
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


def stated(heading: AnalyteHeader, unit: str, matrix: Matrix, units_given: bool) -> AnalyteHeader:
    """The heading of one result, in the light of the unit on its row and of its sample's matrix."""
    name = _with_unit(heading, unit, units_given)
    assert name.analyte
    gas, by_mass = name.analyte.name in IN_GAS, is_concentration(name.analyte)
    if matrix == Matrix.WATER and gas:
        name = replace(name, fraction="dissolved")
    elif matrix == Matrix.GAS and by_mass and name.fraction != "dissolved":
        in_gas = BY_VOLUME.get(name.unit, LAB_UNITS["in air"]) if name.unit else NO_UNIT
        name = in_phase(replace(name, unit=in_gas if gas else OTHER_UNIT))
    return replace(heading, name=name)


def _with_unit(heading: AnalyteHeader, text: str, expected: bool) -> Name:
    """A result's own unit overrides its heading's. The user's settles one that is blank or unclear."""
    name, parsed = heading.name, parse_unit(text)
    assert name.analyte
    if not text:
        lacking = expected and not name.unit and is_concentration(name.analyte)
        return replace(name, unit=NO_UNIT) if lacking else name
    if parsed is None:
        one_scale = name.analyte.unit in ("", PER_MIL)  # whatever it is called
        return name if heading.corrected or one_scale else replace(name, unit=OTHER_UNIT)
    return name.in_unit(parsed)


def check_unit(cells: Cells, heading: AnalyteHeader, numbers: np.ndarray) -> None:
    """Ask about a unit that could mean two things, or that is not given and does not fit the numbers."""
    name, analyte = heading.name, heading.name.analyte
    assert analyte
    if heading.corrected or np.isnan(numbers).all():
        return
    if analyte.name in IN_GAS and name.unit in BY_VOLUME and not name.fraction:
        dissolved = "mg/L" if name.unit == PPM else "ug/L"
        cells.ask(
            f"{analyte.label} is given in {name.unit.name}. Is it dissolved in water, or a share of a gas?",
            {
                f"dissolved ({dissolved})": {heading.key: f"{analyte.name}:{dissolved}"},
                "a gas": {heading.key: f"{analyte.name}:{BY_VOLUME[name.unit].name}"},
            },
        )
    units = unit_choices(analyte)
    if name.unit is None and units[1:] and (reason := _implausibility(cells, analyte, numbers)):
        ask_unit(cells, heading, f"gives no unit, and {reason}", units)


def ask_unit(cells: Cells, heading: AnalyteHeader, reason: str, units: Sequence[str]) -> None:
    """Ask for the unit of a heading that names an analyte."""
    analyte = heading.name.analyte
    assert analyte
    choices = {unit: {heading.key: f"{analyte.name}:{unit}"} for unit in units}
    choices[f"it is not {analyte.label.lower()}"] = {heading.key: IGNORE}
    cells.ask(
        f'"{heading.key.removeprefix("@")}" {reason}. Which unit is it in?', choices, header=heading.key
    )


def lines_around(cells: Cells) -> list[str]:
    """The titles above a table and the notes below it, either of which may state the units."""
    ends = (as_text(cells.column(header)[-_LAST_ROWS:]).to_pylist() for header in cells.headers)
    filled = (list(filter(None, row)) for row in zip(*ends, strict=True))
    return [*cells.preamble, *(row[0] for row in filled if len(row) == 1 < len(cells.headers)), *cells.footer]


def _implausibility(cells: Cells, analyte: Analyte, numbers: np.ndarray) -> str:
    if is_concentration(analyte) and (other := _MICROGRAMS.search("\n".join(lines_around(cells)))):
        return f"a line above or below the table mentions {other[0]}"
    measured = numbers[(numbers > 0) & np.isfinite(numbers)]
    if not measured.size:
        return ""
    low, high = analyte.usual
    median, top = np.quantile(measured, [0.5, 0.95], method="lower")
    unit = unit_choices(analyte)[0]
    if not low <= median <= high:
        return f"its median, {median:,g}, is unlikely in {unit}"
    if top > 3 * high or np.mean(measured > analyte.possible[1]) > 0.01:
        return f"values such as {measured.max():,g} are unlikely in {unit}"
    return ""
