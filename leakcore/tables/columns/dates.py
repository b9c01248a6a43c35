"""Dates in any usual spelling, mixed freely in one column. The time of day is dropped."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells, ungrouped
from leakcore.tables.reading import DATES, listed
from leakcore.tables.shapes import Parts
from leakcore.tables.text import Text, is_missing, normalize_unicode, take_by_code, to_mask

_MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"
_NAME = rf"(?P<name>{_MONTHS.replace(' ', '|')})(?:UARY|RUARY|CH|IL|E|Y|UST|T|TEMBER|OBER|EMBER)?\.?"
_GAP = r"(?:[-/.,] ?| )"
_TIME = r"(?:(?:T|,? +|:)9{1,2}:99(?::99(?:[.,]9+)?)? ?(?:[AP]\.?M\.?)? ?(?:Z|[A-Z]{3}|[+-]99(?::?99)?)?)?"
_WEEKDAY = r"(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? )?"
_DAY, _YEAR = r"(?P<day>99?)(?:ST|ND|RD|TH)?", r"(?P<year>9999|99)"
_PATTERNS = (
    rf"(?P<day>99?){_GAP}(?P<month>99?){_GAP}{_YEAR}{_TIME}",
    r"(?P<serial>9{1,5})(?:[.,]9+)?",
    rf"(?P<year>9999){_GAP}(?P<month>99?)(?:{_GAP}(?P<day>99?){_TIME})?",
    rf"(?P<year>9999)(?P<month>99)(?P<day>99)(?:\.9|T?9{{6}}|{_TIME})",
    rf"{_WEEKDAY}{_DAY}{_GAP}?{_NAME}{_GAP}?{_YEAR}{_TIME}",
    rf"{_WEEKDAY}{_NAME}{_GAP}{_DAY}{_GAP}{_YEAR}{_TIME}",
    rf"(?P<year>9999){_GAP}{_NAME}(?:{_GAP}{_DAY}{_TIME})?",
    rf"(?:{_NAME}|(?P<month>99?)){_GAP}(?P<year>9999)",
    r"(?P<before>-)?(?P<milliseconds>9{8,13})",
)
_EITHER_ORDER = 0
_EARLIEST, _LATEST = np.datetime64("1801-01-01"), np.datetime64("2099-01-01")
_PLACEHOLDERS = np.array(["1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01"], "datetime64[D]")
_NO_DATE = np.datetime64("NaT", "D")
_CENTURY_TURNS_AT = 30
_HALF_HOUR = 1_800_000
_ORDERS = _DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = "day-first", "month-first", "year-first"
_PLACEHOLDER = "a placeholder for an unknown date, left blank"


@dataclass(frozen=True)
class _Written:
    """The parts of each text, -1 where absent. Where the order is open, `day` is the first number."""

    year: np.ndarray
    month: np.ndarray
    day: np.ndarray
    serial: np.ndarray
    milliseconds: np.ndarray
    short_year: np.ndarray
    either_order: np.ndarray

    @classmethod
    def of(cls, text: Text) -> "_Written":
        parts = Parts(ungrouped(normalize_unicode(text)), _PATTERNS)
        month, letters = parts.number("month"), parts.characters("name", 3).T
        for number, name in enumerate(_MONTHS.split() if parts.width("name").any() else (), start=1):
            month[(letters == list(name.encode())).all(axis=1)] = number
        year, short = parts.number("year"), parts.width("year") == 2
        count = parts.number("milliseconds")
        milliseconds = np.where(count > 0, np.where(parts.width("before"), -count, count), 0)
        either_order = parts.pattern == _EITHER_ORDER
        return cls(
            year, month, parts.number("day"), parts.number("serial"), milliseconds, short, either_order
        )

    def orders(self) -> set[bool]:
        """The orders that some value proves: True for day first."""
        real = self.either_order & (np.maximum(self.day, self.month) <= 31)
        proofs = {True: (self.day > 12) & (self.month <= 12), False: (self.month > 12) & (self.day <= 12)}
        return {order for order, proof in proofs.items() if (real & proof).any()}


def read_dates(cells: Cells, header: str) -> np.ndarray:
    """A column's dates. What is no date is left blank and recorded; an open day and month order is asked."""
    column = cells.column(header)
    if pa.types.is_timestamp(column.type):
        dates = column.to_numpy().astype("datetime64[D]")
        unknown = _is_placeholder(dates)
        cells.note(unknown, header, _PLACEHOLDER)
        return np.where(unknown, _NO_DATE, dates).astype("datetime64[s]")
    values, codes = cells.distinct(header)
    parts = _Written.of(values)
    short = parts.either_order & parts.short_year & (parts.month > 0)
    if short.any() and _year_first(cells, header, parts, short, values.filter(short)[0].as_py()):
        year, day = np.where(short, parts.day, parts.year), np.where(short, parts.year, parts.day)
        parts = replace(parts, year=year, day=day, either_order=parts.either_order & ~short)
    year = parts.year + parts.short_year * np.where(parts.year < _CENTURY_TURNS_AT, 2000, 1900)
    month, day = parts.month, parts.day
    doubtful = parts.either_order & (np.maximum(day, month) <= 12) & (day != month) & (day * month > 0)
    swap = parts.either_order & (month > 12)
    if doubtful.any() and not _day_first(cells, header, parts, values.filter(doubtful)[0].as_py()):
        swap |= doubtful
    month, day = np.where(swap, day, month), np.where(swap, month, day)

    counts = parts.serial[parts.serial > 0]
    is_year = (parts.serial > 1800) & (parts.serial < 2100)
    # Among a spreadsheet's day numbers, 1998 is a day in 1905.
    is_year &= 2 * is_year.sum() >= len(counts)
    is_serial = (parts.serial > 0) & ~is_year & (np.median(counts) > 3_000 if len(counts) else False)
    year, month = np.where(is_year, parts.serial, year), np.where(is_year, 7, month)
    no_day = (year > 0) & (day < 0)
    dates = _calendar(year, month, np.where(no_day, np.where(is_year, 1, 15), day))
    dates[is_serial] = np.datetime64("1899-12-30") + parts.serial[is_serial]
    # ArcGIS counts milliseconds from 1970. Other long numbers do not all fall on a whole or half hour.
    if (is_count := parts.milliseconds != 0).any() and not (parts.milliseconds % _HALF_HOUR).any():
        dates[is_count] = parts.milliseconds[is_count].astype("datetime64[ms]")
        cells.notes.append(f'The numbers in "{header}" were read as milliseconds from 1970.')

    unknown = _is_placeholder(dates) | to_mask(
        pc.match_substring_regex(values, r"^[0\W]*0[0\W]*$|^[9\W]{4,}$")
    )
    dates[unknown] = _NO_DATE
    read = ~np.isnat(dates)
    for where, action in (
        (unknown, _PLACEHOLDER),
        (~read & ~unknown & ~is_missing(values), "not a date, left blank"),
        (read & no_day, "no day given, so the middle of the month or year was taken"),
        (
            read & parts.short_year,
            f"a two-digit year, read as 19{_CENTURY_TURNS_AT} to 20{_CENTURY_TURNS_AT - 1}",
        ),
    ):
        if where.any():
            cells.note(take_by_code(where, codes, False), header, action)
    if (is_serial & read).any():
        cells.notes.append(
            f'The numbers in "{header}" were read as a spreadsheet\'s dates, counted from 1900.'
        )
    return take_by_code(dates.astype("datetime64[s]"), codes, _NO_DATE)


def _is_placeholder(dates: np.ndarray) -> np.ndarray:
    return (dates < _EARLIEST) | (dates > _LATEST) | np.isin(dates, _PLACEHOLDERS)


def _calendar(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = months.astype("datetime64[D]") + (day - 1)
    real = (year > 0) & (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == months)
    return np.where(real, dates, _NO_DATE)


def _day_first(cells: Cells, header: str, parts: _Written, example: str) -> bool:
    """The column's own values decide, then the user, then the header, then the file's other dates."""
    if len(proven := parts.orders()) == 1:
        return proven.pop()
    if (stated := _stated_order(cells, header)) in (_DAY_FIRST, _MONTH_FIRST):
        return stated == _DAY_FIRST
    if not proven:
        alike = pc.match_substring_regex(cells.sampled_text, r"^\d\d?[-/.]\d\d?[-/.]\d{4}\b")
        if len(elsewhere := _Written.of(cells.sampled_text.filter(alike)).orders()) == 1:
            return elsewhere.pop()
    why = "has dates in both orders" if proven else "does not show which comes first"
    question = f'Is {example} in "{header}" day first or month first? {cells.name} {why}.'
    raise cells.question(question, _choices(_DAY_FIRST, _MONTH_FIRST))


def _year_first(cells: Cells, header: str, parts: _Written, short: np.ndarray, example: str) -> bool:
    """Whether dates such as 21/03/05 start with their year."""
    first, middle, last = parts.day[short], parts.month[short], parts.year[short]
    if ((middle > 12) | (last > 31) | (last == 0)).any():
        return False
    if ((first > 31) | (first == 0)).any():
        return True
    if stated := _stated_order(cells, header):
        return stated == _YEAR_FIRST
    orders = (_DAY_FIRST, _YEAR_FIRST) if (first > 12).any() else _ORDERS
    question = f'Which part of {example} in "{header}" comes first? {cells.name} does not show it.'
    raise cells.question(question, _choices(*orders))


def _stated_order(cells: Cells, header: str) -> str | None:
    """The order that the user gave, or else the header, as in "Date (dd/mm/yyyy)"."""
    if (told := cells.options.mapping.get(DATES)) is not None:
        if told.lower() not in _ORDERS:
            raise cells.refusal(f'{DATES} is one of {listed(_ORDERS)}, not "{told}".')
        return told.lower()
    if cells.options.day_first is not None:
        return _DAY_FIRST if cells.options.day_first else _MONTH_FIRST
    pattern = r"\b(dd?\W?mm?\W?yy|mm?\W?dd?\W?yy|yy\W?mm)"
    hint = re.search(pattern, f"{header} {cells.units.get(header, '')}".lower())
    return next(order for order in _ORDERS if order[0] == hint[1][0]) if hint else None


def _choices(*orders: str) -> dict[str, dict[str, str]]:
    return {order.replace("-", " "): {DATES: order} for order in orders}
