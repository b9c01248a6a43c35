"""Results as laboratories write them, with their remarks, as values in each analyte's own unit."""

import re
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.numbers import decimal_mark, parse_numbers, plain_numbers
from leakcore.tables.text import NO, YES, is_missing, normalize_unicode
from leakcore.tables.units import LAB_UNITS, NO_UNIT, OTHER_UNIT, PPB, PPM, to_base
from leakcore.water.analytes import IN_GAS, PER_MIL, REPORTED, conversion, is_concentration, own_unit
from leakcore.water.reading.fields import categorical, combine, constant, per_row, text_column
from leakcore.water.reading.names import BY_VOLUME, Name, in_phase, parse_name, parse_unit, preference
from leakcore.water.reading.unit_checks import AnalyteHeader, check_unit
from leakcore.water.statuses import HIGH_METHANE

NO_RESULT = "no result given"
UNREADABLE = "not a number"
REJECTED = "rejected by the laboratory or the validator"
ABOVE_RANGE = "above the measuring range, so taken at its limit"
FAULTS = (
    "",
    REJECTED,
    UNREADABLE,
    "not detected, and no reporting limit given",
    "above the measuring range, and no limit given",
    NO_RESULT,
    "zero or negative, so not a measurement",
    "outside what is possible in water",
    f"methane above a limit that is under {HIGH_METHANE:g} mg/L, so it could be high or low",
)
_COLUMN = {name: position for position, name in enumerate(REPORTED)}
METHANE = _COLUMN["CH4"]


class Remark(IntEnum):
    """Of several remarks on one result, the highest counts."""

    NONE = 0
    ABOVE = 1
    BELOW = 2
    UNREADABLE = 3
    REJECTED = 4


_PARTS = r"^(?P<before>\D*?)(?P<number>[-+]?[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)(?P<after>.*)$"
_PLAIN = r"^[\d.,]*\d$"
_LIMIT = r"([mrl]?dl|m?rl|l?lo[dqr]|[pm]?ql|detection( limit)?|reporting limit)"
_NON_DETECT = (
    rf"n ?d|b ?d|b ?(m ?)?[drq] ?l|blo[dq]|(<|below|less than|lt) ?{_LIMIT}?|(non|not|un) ?detect(ed|able|s)?"
    r"|none detected|not present|trace|tr"
)
_BESIDE_A_NUMBER = {
    Remark.BELOW: re.compile(rf"(({_NON_DETECT}|u[jbdh]?|ju|at) ?)+"),
    Remark.ABOVE: re.compile(r"(>|greater than|gt) ?[jbdeh]?"),
    Remark.REJECTED: re.compile(r"u?r"),
    Remark.NONE: re.compile(r"([jbdeh] ?){0,3}|est"),
}
# As a qualifier, "BD" is a detection: B for a trace in the blank, and D for a dilution.
_IN_A_QUALIFIER = {
    Remark.REJECTED: re.compile(r"\b(u?r|rej|rejected)\b"),
    Remark.BELOW: re.compile(
        rf"<|\b(?!bd\b)({_NON_DETECT}|u[bdhjlmn]?|[bdhj]u|not quantified|between inst)\b"
    ),
    Remark.ABOVE: re.compile(r">|\b(above|greater than|gt)\b"),
}
# Signs that belong to a qualifier: "J+" and "J-" are estimates biased high and low.
_VALIDATED = re.compile(r"(?<![a-z])(j)[+-]|[(\[]([a-z]{1,3})[)\]]", re.I)
_NOT_ANALYSED = re.compile(r"n ?[amrst]|not (analy[sz]ed|measured|sampled|tested|reported|available)|no data")


def _plain(text: str) -> str:
    text = text.lower().replace("\u2264", "<").replace("\u2265", ">")
    return " ".join(re.sub(r"[^\w<>]+", " ", text).split())


def qualifier(text: str) -> Remark:
    """What a qualifier or a detection condition says. Most, such as "J", leave the result as it is.

    >>> [qualifier(text).name for text in ("UJ", "Present Above Quantification Limit", "J")]
    ['BELOW', 'ABOVE', 'NONE']
    """
    text = _plain(text[:200])
    return next((remark for remark, words in _IN_A_QUALIFIER.items() if words.search(text)), Remark.NONE)


def _unit_in(text: str) -> tuple[str, str]:
    """The unit in what follows a number, and the qualifier before or after that unit."""
    first, _, others = text.strip().partition(" ")
    most, _, last = text.strip().rpartition(" ")
    for unit, rest in ((most, last), (others, first), (text.strip(), "")):
        flagged = any(form.fullmatch(_plain(rest)) for form in _BESIDE_A_NUMBER.values())
        if flagged and parse_unit(unit):
            return unit, rest
    return "", text


def _around(before: str, after: str, has_number: bool) -> tuple[Remark, str]:
    """The remark and the unit that the rest of a cell gives."""
    if len(before) + len(after) > 40:
        return Remark.UNREADABLE, ""
    unit, after = _unit_in(after)
    rest = _VALIDATED.sub(lambda flag: flag[1] or flag[2], f"{before} {after}")
    words = _plain(rest)
    if not has_number and _NOT_ANALYSED.fullmatch(words):
        return Remark.NONE, ""
    remark = next((r for r, form in _BESIDE_A_NUMBER.items() if form.fullmatch(words)), Remark.UNREADABLE)
    if remark == Remark.NONE and (not has_number or re.search(r"[^\w\s*~=]", rest)):
        return Remark.UNREADABLE, ""
    return remark, unit


@dataclass(frozen=True)
class WrittenResults:
    """A column of results. A blank cell has no number and no remark."""

    number: np.ndarray
    remark: np.ndarray
    unit: pd.Categorical


def read_written(cells: Cells, header: str) -> WrittenResults:
    """Take each cell apart into its number, its remark and any unit typed after it."""
    plain = plain_numbers(cells.column(header))
    if plain is not None and decimal_mark(cells, header) == ".":
        return WrittenResults(plain, np.zeros(len(cells), np.int8), constant("", len(cells)))
    values, codes = cells.distinct(header)
    text: pa.Array = normalize_unicode(values)
    odd = np.flatnonzero(~np.asarray(pc.match_substring_regex(text, _PLAIN)) & ~is_missing(text))
    parts = pc.extract_regex(text.take(odd), _PARTS)
    before, digits, after = (pc.struct_field(parts, name) for name in ("before", "number", "after"))
    replaced = np.zeros(len(text), bool)
    replaced[odd] = True
    bare = pc.replace_with_mask(text, pa.array(replaced), digits) if len(odd) else text
    number = np.append(parse_numbers(bare, decimal_mark(cells, header, bare)), np.nan)

    pieces = [pc.coalesce(before, text.take(odd)), after.fill_null(""), digits.is_valid()]
    encoded = [piece.dictionary_encode() for piece in pieces]
    rest = combine(_around, *(categorical(e.dictionary.to_pylist(), np.asarray(e.indices)) for e in encoded))
    remark = np.zeros(len(number), np.int8)
    remark[odd] = per_row(rest, lambda found: found[0], np.int8)
    remark[:-1][np.isnan(number[:-1]) & ~is_missing(bare)] = Remark.UNREADABLE
    unit = np.zeros(len(number), np.int32)
    unit[odd] = rest.codes + 1
    units = ["", *(found[1] for found in rest.categories)]
    typed = categorical(units, unit[codes]) if any(units) else constant("", len(cells))
    return WrittenResults(number[codes], remark[codes], typed)


@dataclass
class ResultMetadata:
    """The headers of the columns that describe some results. Each limit comes with its unit's header."""

    unit: str | None = None
    qualifiers: list[str] = field(default_factory=list)
    censored: str | None = None
    detected: str | None = None
    limits: list[tuple[str, str | None]] = field(default_factory=list)
    above: str | None = None

    def add(self, role: str, header: str) -> None:
        if role == "qualifier":
            self.qualifiers.append(header)
        elif role == "limit":
            self.limits.append((header, None))
        else:
            setattr(self, role, header)

    @property
    def headers(self) -> list[str]:
        limits = (header for header, _ in self.limits)
        return list(
            filter(None, (self.unit, *self.qualifiers, self.censored, self.detected, self.above, *limits))
        )


@dataclass(frozen=True)
class Results:
    """`table` has a row for each result: row, header, analyte (its place in `REPORTED`), rank, value, remark,
    and fault, which is "" or the reason that the result cannot be used."""

    table: pd.DataFrame
    matches: list[Match]


def parse_yes_no(text: str) -> bool | None:
    """True for a word for yes, False for one for no, and None for any other text."""
    word = text.lower()
    return word in YES if word in YES or word in NO else None


def read_results(
    cells: Cells, header: str, rows: np.ndarray, headings: pd.Categorical, by: ResultMetadata
) -> Results:
    """The results in these `rows` of a column. `headings` says what each is a result of."""
    written = read_written(cells, header)
    number = written.number[rows]
    remark = np.maximum(written.remark, _remarks(cells, by))[rows]
    unit = combine(lambda typed, given: typed or given, written.unit[rows], text_column(cells, by.unit)[rows])
    for limit_header, unit_header in by.limits:
        if (wanted := (remark == Remark.BELOW) & ~(number > 0)).any():
            limit = read_written(cells, limit_header)
            wanted &= limit.number[rows] > 0
            number = np.where(wanted, limit.number[rows], number)
            chosen = categorical((False, True), wanted.astype(np.int8))
            limit_unit = _limit_unit(cells, limit_header, limit.unit, unit_header)[rows]
            unit = combine(lambda own, its, used: (used and its) or own, unit, limit_unit, chosen)

    unit_expected = by.unit is not None and any(unit.categories)
    stated = combine(
        lambda heading, text: _of_matrix(_with_unit(heading, text, unit_expected)), headings, unit
    )
    matches = []
    for code, heading in enumerate(stated.categories):
        if match := _match(heading):
            if heading.name.unit in (None, PPM, PPB):
                check_unit(cells, heading, number[stated.codes == code])
            matches.append(match)
    table = _converted(stated, number, remark).assign(row=rows, header=header)
    kept = (remark == Remark.ABOVE) & (table["fault"] == "").to_numpy()
    cells.note(rows[kept], header, ABOVE_RANGE)
    return Results(table, list(dict.fromkeys(matches)))


def _limit_unit(cells: Cells, header: str, typed: pd.Categorical, unit_header: str | None) -> pd.Categorical:
    """A limit's unit: typed beside it, in a column of units, or in its header. Else the result's."""
    unit = parse_name(header).unit or parse_name(cells.units.get(header, "")).unit
    stated = unit.name if unit else ""
    return combine(lambda beside, given: beside or given or stated, typed, text_column(cells, unit_header))


def _remarks(cells: Cells, by: ResultMetadata) -> np.ndarray:
    remarks = np.zeros(len(cells), np.int8)
    for header in (*by.qualifiers, *filter(None, [by.censored])):
        written = text_column(cells, header, keep_markers=True)
        remarks = np.maximum(remarks, per_row(written, qualifier, np.int8))
    below = per_row(text_column(cells, by.censored), lambda text: parse_yes_no(text) is True)
    below |= per_row(
        text_column(cells, by.detected),
        lambda text: parse_yes_no(text) is False or qualifier(text) == Remark.BELOW,
    )
    remarks = np.maximum(
        remarks, per_row(text_column(cells, by.above), lambda text: bool(parse_yes_no(text)))
    )
    return np.maximum(remarks, below * np.int8(Remark.BELOW))


def _with_unit(heading: AnalyteHeader, text: str, expected: bool) -> AnalyteHeader:
    """A result's own unit overrides its heading's. The user's settles one that is blank or unclear."""
    name = heading.name
    assert name.analyte
    parsed = parse_unit(text)
    if not text:
        if name.unit or not (expected and is_concentration(name.analyte)):
            return heading
        parsed = Name(unit=NO_UNIT)
    elif parsed is None:
        if heading.corrected or name.analyte.unit in ("", PER_MIL):  # one scale, whatever it is called
            return heading
        parsed = Name(unit=OTHER_UNIT)
    elif parsed.unit in (PPM, PPB) and name.unit and name.unit.kind == "share":
        return heading
    return replace(heading, name=in_phase(replace(name, unit=parsed.unit, basis=parsed.basis or name.basis)))


def _of_matrix(heading: AnalyteHeader) -> AnalyteHeader:
    """In a sample of gas, ppm are by volume, and nothing is dissolved unless the file says so."""
    name = heading.name
    if (
        not (heading.in_gas and name.analyte and is_concentration(name.analyte))
        or name.fraction == "dissolved"
    ):
        return heading
    if name.analyte.name not in IN_GAS:
        return replace(heading, name=replace(name, unit=OTHER_UNIT))
    unit = BY_VOLUME.get(name.unit, LAB_UNITS["in air"]) if name.unit else NO_UNIT
    return replace(heading, name=in_phase(replace(name, unit=unit)))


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
    refusals = [one.refusal for one in conversions]
    reasons = list(dict.fromkeys([*FAULTS, *refusals]))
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
        range(1, len(FAULTS)),
        np.array([reasons.index(refusal) for refusal in refusals], int)[headings.codes],
    )
    rank = per_row(headings, lambda heading: 2 * preference(heading.name) + (not heading.mapped), np.int16)
    columns = {"analyte": analyte, "rank": rank, "value": value, "remark": remark}
    return pd.DataFrame({**columns, "fault": pd.Categorical.from_codes(fault, reasons)})


def round_significant(values: np.ndarray) -> np.ndarray:
    """Round away the noise of arithmetic, so that 9 ug/L and 0.009 mg/L are the same number.

    >>> 9 * 1e-3, round_significant(np.array([9 * 1e-3])).item()
    (0.009000000000000001, 0.009)
    """
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        shift = 10.0 ** np.clip(11 - np.floor(np.log10(np.abs(values))), 0, 22)
        return np.round(values * shift) / shift
