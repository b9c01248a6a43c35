"""Results as laboratories write them: a number, and the signs, codes and words that qualify it."""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells
from leakcore.tables.columns.numbers import decimal_mark, parse_numbers, plain_numbers
from leakcore.tables.reading import listed
from leakcore.tables.text import NO, YES, is_missing, keyword, normalize_unicode
from leakcore.water.reading.fields import categorical, combine, constant, per_row, text_column
from leakcore.water.reading.names import parse_unit
from leakcore.water.reading.profiles import PATTERNS, published_headers, published_words, words_under


class Remark(IntEnum):
    """Of several remarks on one result, the highest counts."""

    NONE = 0
    ABOVE = 1
    BELOW = 2
    UNREADABLE = 3
    REJECTED = 4


_PARTS = r"^(?P<before>\D*?)(?P<number>[-+]?[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?)(?P<after>.*)$"
_PLAIN = r"^[\d.,]*\d$"
_MEANINGS = {to: Remark[to.upper()] for to in ("below", "above", "rejected")} | {"detected": Remark.NONE}
_BESIDE_A_NUMBER = {remark: PATTERNS[f"{remark.name.lower()}_in_a_cell"] for remark in _MEANINGS.values()}
_IN_A_QUALIFIER = {Remark[to.upper()]: PATTERNS[f"{to}_qualifier"] for to in ("rejected", "below", "above")}
# Signs that belong to a qualifier: "J+" and "J-" are estimates biased high and low.
_VALIDATED = re.compile(r"(?<![a-z])(j)[+-]|[(\[]([a-z]{1,3})[)\]]", re.I)
_LOCAL_CODES = set(published_words(*published_headers("qualifier")))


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
    if not has_number and PATTERNS["not_analysed"].fullmatch(words):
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


def parse_yes_no(text: str) -> bool | None:
    """True for a word for yes, False for one for no, and None for any other text."""
    word = text.lower()
    return word in YES if word in YES or word in NO else None


def _codes(text: str) -> list[str]:
    return re.findall(r"[^\s,;/|]+", keyword(text[:200]))


def is_qualifier(text: str) -> bool:
    """Whether a text is nothing but qualifier codes, or the words of a detection condition."""
    return all(code in _LOCAL_CODES or PATTERNS["qualifying"].fullmatch(code) for code in _codes(text))


def changes_result(text: str) -> bool:
    """Whether a qualifier says that its result is no plain detection, in some laboratory's usage."""
    return qualifier(text) != Remark.NONE or any(code in _LOCAL_CODES for code in _codes(text))


def read_qualifiers(cells: Cells, header: str) -> np.ndarray:
    """Each row's remark in a column of qualifiers. A code that laboratories use differently is a question."""
    written, words = text_column(cells, header, keep_markers=True), words_under(cells, header)

    def remark(text: str) -> Remark:
        codes = [keyword(text)] if keyword(text) in words else _codes(text)
        said = [words[code] for code in codes if code in words]
        if unknown := set(said) - set(_MEANINGS):
            raise cells.refusal(
                f'A code in "{header}" means one of {listed(list(_MEANINGS))}, not "{min(unknown)}".'
            )
        rest = " ".join(code for code in codes if code not in words)
        return max([qualifier(rest), *(_MEANINGS[meaning] for meaning in said)])

    codes = {code for text in written.categories if keyword(text) not in words for code in _codes(text)}
    if doubtful := sorted(code.upper() for code in codes & _LOCAL_CODES - set(words)):
        cells.ask_words(header, doubtful, list(_MEANINGS))
    return per_row(written, remark, np.int8)
