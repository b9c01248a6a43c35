"""Dates in any usual spelling, mixed freely in one column. The time of day is dropped."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells
from leakcore.tables.text import is_missing, normalize_unicode, take_by_code, to_mask, to_series, ungrouped

_MONTH = "(JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)(?:UARY|RUARY|CH|IL|EMBER|E|Y|UST|TEMBER|T|OBER)?"
_TIME = r"(T|,? +|:)\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]\.?M\.?)? ?(Z|[A-Z]{3}|[+-]\d\d(:?\d\d)?)?$"
_REWRITES = (
    (rf"^(MON|TUE|WED|THU|FRI|SAT|SUN)[A-Z]*,? |{_TIME}", ""),
    (r"^([12]\d{3})[-/]?(0[1-9]|1[0-2])[-/]?00$", r"\1-\2"),
    (r"^(\d{4})(\d\d)(\d\d)(\.\d|T?\d{6})?$", r"\1-\2-\3"),
    (r"(\d)(ST|ND|RD|TH)", r"\1"),
    (r"\.?[-/.,] ?| ", "-"),
    (rf"-?{_MONTH}-?", r"-\1-"),
    (r"^-([A-Z])|([A-Z])-$", r"\1\2"),
)
"""They leave a date's parts alone, between hyphens."""
_FORMATS = ("%Y-%m-%d", "%d-%b-%Y", "%b-%d-%Y", "%Y-%b-%d")
_MONTH_FORMATS = ("%Y-%m", "%Y-%b", "%b-%Y", "%m-%Y")
_SHORT = r"^(\d\d?)-(0?[1-9]|[1-9]\d)-(\d\d)$"
_SHORT_YEAR = r"^(\d\d?|[A-Z]{3})-(\d\d?|[A-Z]{3})-\d\d$"
_EARLIEST, _LATEST = np.datetime64("1801-01-01"), np.datetime64("2099-01-01")
_PLACEHOLDERS = np.array(["1899-12-30", "1899-12-31", "1900-01-01", "1901-01-01"], "datetime64[D]")
_NO_DATE = np.datetime64("NaT", "D")
_HALF_HOUR = 1_800_000
_ORDERS = _DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = "day-first", "month-first", "year-first"
_PLACEHOLDER = "a placeholder for an unknown date, left blank"


def read_dates(cells: Cells, header: str, *about: str) -> np.ndarray:
    """A column's dates. What is no date is left blank and recorded; an open day and month order is asked."""
    with cells.asking(*about):
        return _dates(cells, header)
    return np.full(len(cells), "NaT", "datetime64[s]")


def _dates(cells: Cells, header: str) -> np.ndarray:
    column = cells.column(header)
    if column.type == pa.string():
        with suppress(pa.ArrowInvalid):  # Unless all are as a program writes them.
            column = column.cast(pa.date32()).cast(pa.timestamp("s"))
    if pa.types.is_timestamp(column.type):
        dates = column.to_numpy().astype("datetime64[D]")
        unknown = _is_placeholder(dates)
        cells.note(unknown, header, _PLACEHOLDER)
        return np.where(unknown, _NO_DATE, dates).astype("datetime64[s]")
    values, codes = cells.distinct(header)
    text = _capitals(values).str.replace(r"^([12]\d{3})[-/]?00[-/]?00$", r"\1", regex=True)
    serial = _numbers(text, r"\d{1,5}", r"(?:[.,]\d+)?")
    milliseconds = _numbers(text, r"-\d{8,13}|\d{9,13}", r"(?:[.,]0+)?")
    text, short_year = _with_full_years(cells, header, values, _hyphenated(text.mask(serial >= 0)))
    by_day, by_month = _in_both_orders(text)
    doubtful = (by_day > by_month) | (by_day < by_month)
    if doubtful.any() and not _day_first(cells, header, text, values.filter(doubtful)[0].as_py()):
        by_day[doubtful] = by_month[doubtful]
    dates = np.where(np.isnat(by_day), by_month, by_day)
    dates = np.fmin(dates, _parse(text.where(np.isnat(dates)), *_FORMATS))

    counts = serial[serial > 0]
    is_year = (serial > 1800) & (serial < 2100)
    # Among a spreadsheet's day numbers, 1998 is a day in 1905.
    is_year &= 2 * is_year.sum() >= len(counts)
    is_serial = (serial > 0) & ~is_year & (np.median(counts) > 3_000 if len(counts) else False)
    middles = _parse(text.where(np.isnat(dates)), *_MONTH_FORMATS) + 14
    middles[is_year] = np.datetime64("1970-07") + 12 * (serial[is_year].astype(int) - 1970)
    no_day, dates = ~np.isnat(middles), np.fmin(dates, middles)
    dates[is_serial] = np.datetime64("1899-12-30") + serial[is_serial].astype(int)
    # ArcGIS counts milliseconds from 1970. Other long numbers do not all fall on a whole or half hour.
    if (is_count := np.abs(milliseconds) > 0).any() and not (milliseconds[is_count] % _HALF_HOUR).any():
        dates[is_count] = milliseconds[is_count].astype(np.int64).astype("datetime64[ms]")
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
        (read & short_year, "a two-digit year, read as 1930 to 2029"),
    ):
        cells.note_values(where, codes, header, action)
    if (is_serial & read).any():
        cells.notes.append(
            f'The numbers in "{header}" were read as a spreadsheet\'s dates, counted from 1900.'
        )
    return take_by_code(dates.astype("datetime64[s]"), codes, _NO_DATE)


def _is_placeholder(dates: np.ndarray) -> np.ndarray:
    return (dates < _EARLIEST) | (dates > _LATEST) | np.isin(dates, _PLACEHOLDERS)


def _capitals(values: pa.Array) -> pd.Series:
    return to_series(ungrouped(normalize_unicode(values))).str.upper()


def _numbers(text: pd.Series, digits: str, rest: str) -> np.ndarray:
    """The `digits` of the texts that are a number, and NaN for the others."""
    found = pc.extract_regex(pa.array(text), f"^(?P<digits>{digits}){rest}$")
    return pc.struct_field(found, "digits").cast(pa.float64()).to_numpy(zero_copy_only=False)


def _hyphenated(text: pd.Series) -> pd.Series:
    for pattern, replacement in _REWRITES:
        text = to_series(pc.replace_substring_regex(pa.array(text), pattern, replacement))
    return text.mask(text.str.startswith("-"))


def _parse(text: pd.Series, *formats: str) -> np.ndarray:
    """Each text's date in the first of the formats that fits."""
    dates = np.full(len(text), _NO_DATE)
    for form in formats:
        if (unread := np.isnat(dates) & text.notna().to_numpy()).any():
            dates[unread] = pd.to_datetime(text[unread], format=form, errors="coerce").to_numpy()
    return dates


def _with_full_years(
    cells: Cells, header: str, values: pa.Array, text: pd.Series
) -> tuple[pd.Series, np.ndarray]:
    """The texts with four digits to each year, and which of them had two."""
    if not (short_year := text.str.match(_SHORT_YEAR).to_numpy()).any():
        return text, short_year
    parts = text.str.extract(_SHORT).dropna()
    if len(parts) and _year_first(
        cells, header, parts.astype(int).to_numpy(), values[parts.index[0]].as_py()
    ):
        text[parts.index] = _full_year(parts[0].str.zfill(2)) + "-" + parts[1] + "-" + parts[2]
    last = text[text.str.match(_SHORT_YEAR)]
    text[last.index] = last.str[:-2] + _full_year(last.str[-2:])
    return text, short_year


def _full_year(years: pd.Series) -> pd.Series:
    return ("19" + years).mask(years < "30", "20" + years)


def _in_both_orders(text: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    text = text.where(text.str.match(r"\d\d?-\d"))
    return _parse(text, "%d-%m-%Y"), _parse(text, "%m-%d-%Y")


def _proven_orders(text: pd.Series) -> set[bool]:
    """The orders that some date proves: True for day first."""
    by_day, by_month = ~np.isnat(_in_both_orders(text))
    return set(by_day[by_day != by_month].tolist())


def _day_first(cells: Cells, header: str, text: pd.Series, example: str) -> bool:
    """The column's own values decide, then the user, then the header, then the file's other dates."""
    if len(proven := _proven_orders(text)) == 1:
        return proven.pop()
    stated = cells.options.stated("dates") if proven else _stated_order(cells, header)
    if stated in (_DAY_FIRST, _MONTH_FIRST):
        return stated == _DAY_FIRST
    if not proven:
        alike = pc.match_substring_regex(cells.sampled_text, r"^\d\d?[-/.]\d\d?[-/.]\d{4}\b")
        if len(elsewhere := _proven_orders(_hyphenated(_capitals(cells.sampled_text.filter(alike))))) == 1:
            cells.found["dates"] = _DAY_FIRST if True in elsewhere else _MONTH_FIRST
            return elsewhere.pop()
    why = "has dates in both orders" if proven else "does not show which comes first"
    question = f'Is {example} in "{header}" day first or month first? {cells.name} {why}.'
    raise cells.question(question, _choices(_DAY_FIRST, _MONTH_FIRST), header=header)


def _year_first(cells: Cells, header: str, parts: np.ndarray, example: str) -> bool:
    """Whether dates such as 21/03/05 start with their year."""
    first, middle, last = parts.T
    if ((middle > 12) | (last > 31) | (last == 0)).any():
        return False
    if ((first > 31) | (first == 0)).any():
        return True
    if stated := _stated_order(cells, header):
        return stated == _YEAR_FIRST
    orders = (_DAY_FIRST, _YEAR_FIRST) if (first > 12).any() else _ORDERS
    question = f'Which part of {example} in "{header}" comes first? {cells.name} does not show it.'
    raise cells.question(question, _choices(*orders), header=header)


def _stated_order(cells: Cells, header: str) -> str | None:
    """The order that the user gave, or else the header, as in "Date (dd/mm/yyyy)"."""
    if told := cells.options.stated("dates"):
        return told
    pattern = r"\b(dd?\W?mm?\W?yy|mm?\W?dd?\W?yy|yy\W?mm)"
    hint = re.search(pattern, f"{header} {cells.units.get(header, '')}".lower())
    return next(order for order in _ORDERS if order[0] == hint[1][0]) if hint else cells.options.dates


def _choices(*orders: str) -> dict[str, dict[str, str]]:
    return {order.replace("-", " "): {"@dates": order} for order in orders}
