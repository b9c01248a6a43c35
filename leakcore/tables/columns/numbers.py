"""Numbers as people write them, and measurements in their units."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.parallel import slices
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import Field
from leakcore.tables.columns.matching import likely_units, mapped, unit_choices
from leakcore.tables.text import (
    OTHER_MARK,
    Text,
    as_text,
    contains_byte,
    decimal_votes,
    factorize,
    is_missing,
    normalize_sign,
    normalize_unicode,
    number_pattern,
    take_by_code,
    to_mask,
)
from leakcore.tables.units import WITH_UNIT, convert, find_unit, units_for

Likely = Callable[[np.ndarray], bool]

_SAMPLED = 2_000
_MARKS = {"point": ".", "comma": ","}
_PLACEHOLDER = "a placeholder for an unknown value, left blank"
_FRACTION = r"^(?P<whole>\d{1,3})[ -]+(?P<above>\d{1,2})/(?P<below>2|4|8|16|32)$"
_NO_VALUE = (-999, -999.25, -999.99, -9999, -99999)
_CHECKED_FOR_UNIT = 20_000
_LEAST_LIKELY = 40
"""A depth of 1,234 is not 1.234 m, nor is one of 12,500 (in feet, unsaid) 12.5 m."""


def plain_numbers(column: Text) -> np.ndarray | None:
    """The column as numbers if every cell is blank or a finite number as a program writes it."""
    if pa.types.is_timestamp(column.type) or column.type == pa.binary():
        return None
    values = np.empty(len(column))
    for part in [slice(0, 64), *slices(len(column), 250_000)]:
        try:
            numbers = column[part].cast(pa.float64(), safe=False)
        except pa.ArrowInvalid:
            return None
        if pc.all(pc.is_finite(numbers)).as_py() is False:
            return None
        values[part] = numbers.to_numpy(zero_copy_only=False)
    return values


def parse_numbers(text: Text, decimal: str = ".") -> np.ndarray:
    """Each cell's number, or NaN.

    >>> parse_numbers(pa.array(["1.234,5", "(7)", "deep", None]), ",").tolist()
    [1234.5, -7.0, nan, nan]
    """
    if decimal == "." and (plain := plain_numbers(text)) is not None:
        return plain
    values, codes = factorize(text)
    values = normalize_sign(values)
    values = pc.if_else(pc.match_substring_regex(values, number_pattern(decimal)), values, None)
    for mark, plain_mark in ((OTHER_MARK[decimal], ""), (" ", ""), ("'", ""), (decimal, ".")):
        values = pc.replace_substring(values, mark, plain_mark)
    numbers = values.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return take_by_code(np.where(np.isfinite(numbers), numbers, np.nan), codes, np.nan)


def sampled_sizes(cells: Cells, header: str) -> np.ndarray:
    """The size of a column's first values under the mark that makes each least; NaN for other text."""
    text = as_text(cells.column(header).drop_null()[:_SAMPLED])
    text = text.filter(~is_missing(text))
    return np.fmin(*(np.abs(parse_numbers(text, mark)) for mark in ".,"))


def decimal_mark(
    cells: Cells, header: str, text: Text | None = None, likely_size: Likely | None = None
) -> str:
    """The decimal mark of a column, or of `text` taken from it.

    The column's own values decide, then the user, then the rest of the file. Otherwise 1.234 has a decimal
    point unless the file is separated by semicolons, and 1,234 is a question, unless only one reading is of a
    `likely_size`.
    """
    if cells.column(header).type != pa.string():
        return "."
    text = cells.column(header) if text is None else text
    has_commas = contains_byte(text, b",")
    if not has_commas and (not contains_byte(text, b".") or decimal_votes(text[:200])[0]["."]):
        return "."
    votes, doubtful = decimal_votes(pc.unique(text).drop_null())
    likely = max(votes, key=votes.__getitem__)
    if len(doubtful) == 0 or (votes[likely] and not votes[OTHER_MARK[likely]]):
        return likely
    if told := cells.options.stated("decimal") if votes[likely] else cells.options.decimal:
        return _MARKS[told]
    if votes[likely]:
        doubtful = doubtful.filter(pc.match_substring(doubtful, OTHER_MARK[likely]))
        if len(doubtful) == 0:
            return likely
    else:
        if len(elsewhere := cells.decimal_marks) == 1:
            cells.found["decimal"] = "point" if elsewhere[0] == "." else "comma"
            return elsewhere[0]
        if not has_commas and cells.separator != ";" and (not elsewhere or cells.separator == ","):
            return "."
        if likely_size:
            fitting = [mark for mark in ".," if likely_size(parse_numbers(doubtful, mark))]
            if len(fitting) == 1:
                return fitting[0]
    example = doubtful[:1]
    meanings = {f"{parse_numbers(example, mark)[0]:g}, decimal {word}": word for word, mark in _MARKS.items()}
    raise cells.question(
        f'"{header}" in {cells.name} has numbers such as {example[0]}, and the file does not show whether '
        "its decimal mark is a point or a comma. What is that number?",
        {label: {"@decimal": word} for label, word in meanings.items()},
        header=header,
    )


def read_quantity(cells: Cells, match: Match, field: Field) -> np.ndarray:
    """A column's numbers. What is not a possible number is left blank and recorded."""
    header = match.header
    if units_for(field.unit) and not match.unit:
        return np.full(len(cells), np.nan)
    numbers, own_unit = plain_numbers(cells.column(header)), None
    if numbers is None or decimal_mark(cells, header, None, _likely_size(match, field)) != ".":
        numbers, own_unit = _written_numbers(cells, match, field)
    nines = (9_999,) if field.usual and match.unit == field.unit else ()
    unknown = np.isin(numbers, _NO_VALUE + nines) if field.possible else placeholders(numbers)
    cells.note(unknown, header, _PLACEHOLDER)
    numbers[unknown] = np.nan
    if units_for(field.unit):
        _check_unit(cells, match, field, numbers if own_unit is None else numbers[~own_unit])
        converted = convert(numbers, match.unit, field.unit)
        numbers = converted if own_unit is None else np.where(own_unit, numbers, converted)
    if field.possible:
        low, high = field.possible
        impossible = (numbers < low) | (numbers > high)
        cells.note(
            impossible, header, f"not within {low:,.0f} to {high:,.0f} {field.unit}".strip() + ", left blank"
        )
        numbers[impossible] = np.nan
    return numbers


def placeholders(numbers: np.ndarray) -> np.ndarray:
    """Where a column of unknown meaning has a code such as -999, far below all its other values.

    >>> placeholders(np.array([-999.0, 3, -20])).tolist(), placeholders(np.array([-999.0, -950])).tolist()
    ([True, False, False], [False, False])
    """
    coded = np.isin(numbers, _NO_VALUE)
    return coded & (numbers < 2 * np.nanmin(numbers[~coded], initial=0))


def _likely_size(match: Match, field: Field) -> Likely | None:
    if field.usual is None:
        return None
    least, most = max(field.usual[0], _LEAST_LIKELY), field.usual[1]
    return lambda numbers: bool(least <= np.median(convert(numbers, match.unit, field.unit)) <= most)


def _written_numbers(cells: Cells, match: Match, field: Field) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and which cells named a unit of their own and so are in the field's unit already."""
    header = match.header
    values, codes = cells.distinct(header)
    text, units = normalize_unicode(values), np.full(len(values), "", object)
    split = pc.extract_regex(text, WITH_UNIT)
    if split.null_count < len(split):
        spelled = pc.struct_field(split, "unit")
        for spelling in spelled.unique().drop_null().to_pylist():
            if (unit := find_unit(spelling)) and unit.name in units_for(field.unit):
                units[to_mask(pc.equal(spelled, spelling))] = unit.name
        text = pc.if_else(pa.array(units != ""), pc.struct_field(split, "number"), text)
    numbers = parse_numbers(text, decimal_mark(cells, header, text, _likely_size(match, field)))
    if np.isnan(numbers).any():
        fraction = pc.extract_regex(text, _FRACTION)
        whole, above, below = (parse_numbers(pc.struct_field(fraction, place)) for place in range(3))
        numbers = np.where(above < below, whole + above / below, numbers)
    for name in set(units) - {""}:
        numbers[units == name] = convert(numbers[units == name], name, field.unit)
    cells.note_values(np.isnan(numbers) & ~is_missing(values), codes, header, "not a number, left blank")
    if named := sorted(set(units) - {""}):
        cells.notes.append(f'Cells of "{header}" that name their unit ({", ".join(named)}) were read in it.')
    return take_by_code(numbers, codes, np.nan), take_by_code(units != "", codes, False)


def _check_unit(cells: Cells, match: Match, field: Field, numbers: np.ndarray) -> None:
    """Ask about a unit that the values contradict and another unit would explain."""
    if field.possible is None or mapped(cells).get(match.header, ("", ""))[1]:
        return
    sample = numbers[:: max(1, len(numbers) // _CHECKED_FOR_UNIT)]
    sample = sample[(sample > 0) & (sample < 1e100)]
    if len(sample) == 0:
        return
    (low, high), (least, most) = field.possible, field.usual or field.possible

    def misfit(unit: str) -> tuple[float, bool]:
        values = convert(sample, unit, field.unit)
        return float(np.mean((values < low) | (values > high))), not least <= np.median(values) <= most

    impossible, unusual = misfit(match.unit)
    if not ((unusual or impossible > 0.05) if match.assumed else impossible > 0.5):
        return
    fits = {unit: misfit(unit) for unit in likely_units(field) if unit != match.unit}
    better = [unit for unit, (share, odd) in fits.items() if not odd and (unusual or share < impossible / 2)]
    if better:
        raise cells.question(
            f'"{match.header}" in {cells.name} has a median of {np.median(sample):,.6g} and a highest '
            f"value of {sample.max():,.6g}, which is unlikely for {field.label.lower()} in {match.unit}. "
            "Which unit is it in?",
            unit_choices(match.header, field, [*better, match.unit]),
            header=match.header,
        )
