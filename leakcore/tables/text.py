"""Columns of text: tidying them, telling how their numbers are written, and escaping would-be formulas."""

import unicodedata
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Text: TypeAlias = pa.Array | pa.ChunkedArray

YES = frozenset({"t", "true", "y", "yes", "1", "1.0", "1,0", "-1", "x"})
NO = frozenset({"f", "false", "n", "no", "0", "0.0", "0,0"})
"""The lower-case words for yes and for no, in any column that holds one or the other."""

_INVISIBLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\x{200b}\x{feff}]"
_ODD_SPACE = r"[\x{a0}\x{2007}\x{2009}\x{202f}]"
_ERROR = r"^#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY)!|#{2,})$"
_NO_VALUE = (
    "|-|--|---|\u2013|\u2014|.|?|na|n/a|n.a.|#n/a|nan|nat|<na>|null|<null>|(null)|\\n|none|unknown|unk|missing"
    "|not available|no data|(blank)"
)
_MISSING = pa.array([*_NO_VALUE.split("|"), None])
_FORMULA = r"^'*\s*[=+\-@]"
_HARMLESS = r"^\s*([+-]?(\d[\d,]*\.?\d*|[.,]\d+)([eE][+-]?\d+)?|-+)\s*$"
OTHER_MARK = {".": ",", ",": "."}
_EXPONENT = r"([eE][+-]?\d{1,3})?"


def keyword(text: str) -> str:
    """What all spellings of a word have in common: "Cement  And Plate." is "cement and plate"."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".")


def clean_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text without padding or invisible characters, with accents composed and blanks as nulls."""
    return pa.chunked_array([_clean_chunk(chunk) for chunk in column.chunks], pa.string())


def _clean_chunk(text: pa.Array) -> pa.Array:
    data = np.frombuffer(text.buffers()[2] or b"", np.uint8)
    lowest, highest = data.min(initial=255), data.max(initial=0)
    if lowest < ord(" ") or highest > ord("~"):
        text = pc.replace_substring_regex(pc.replace_substring_regex(text, _INVISIBLE, ""), _ODD_SPACE, " ")
        if pc.any(pc.match_substring_regex(text, r"\p{Mn}")).as_py():
            text = pa.array([cell and unicodedata.normalize("NFC", cell) for cell in text.to_pylist()])
    if lowest <= ord("'") or highest > ord("~"):
        text = pc.utf8_trim_whitespace(unescape_formulas(text))
    if pc.min(pc.binary_length(text)).as_py() == 0:
        text = pc.if_else(pc.equal(text, ""), None, text)
    return text


def as_text(column: Text) -> Text:
    """Any column as text. Whole numbers keep all their digits, as an ID needs."""
    if pa.types.is_floating(column.type):
        whole = pc.and_(pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), 1e18))
        digits = pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string())
        return pc.coalesce(digits, column.cast(pa.string()))
    if pa.types.is_binary(column.type):
        return pc.if_else(pc.is_valid(column), "(geometry)", None)
    return column.cast(pa.string())


def factorize(text: Text) -> tuple[pa.Array, np.ndarray]:
    """The distinct values, and each cell's position among them; -1 for a blank.

    >>> values, codes = factorize(pa.array(["a", None, "b", "a"]))
    >>> values.to_pylist(), codes.tolist()
    (['a', 'b'], [0, -1, 1, 0])
    """
    encoded = text.dictionary_encode()
    encoded = encoded.combine_chunks() if isinstance(encoded, pa.ChunkedArray) else encoded
    return encoded.dictionary, encoded.indices.fill_null(-1).to_numpy()


def take_by_code(values: np.ndarray, codes: np.ndarray, blank: object) -> np.ndarray:
    """A result for each distinct value as a result for each cell."""
    return np.append(values, np.array([blank], values.dtype))[codes]


def to_mask(answers: Text) -> np.ndarray:
    """An Arrow test's answers as a mask, false where the cell was blank."""
    return np.asarray(answers.fill_null(False).to_numpy(zero_copy_only=False), bool)


def chunks_of(text: Text) -> list[pa.Array]:
    return text.chunks if isinstance(text, pa.ChunkedArray) else [text]


def contains_byte(text: Text, character: bytes) -> bool:
    """A quick look at the raw bytes: false only if no cell has the character."""
    return any(character in bytes(chunk.buffers()[2] or b"") for chunk in chunks_of(text))


def is_missing(text: Text) -> np.ndarray:
    """Where a cell is blank, or says in words that it has no value.

    >>> is_missing(pa.array(["N/A", None, "0"])).tolist()
    [True, True, False]
    """
    found = [
        to_mask(pc.is_in(pc.ascii_lower(chunk.cast(pa.string())), _MISSING)) for chunk in chunks_of(text)
    ]
    return np.concatenate([np.zeros(0, bool), *found])


def formula_errors(text: Text) -> np.ndarray:
    """Where a spreadsheet shows an error in place of a value.

    >>> formula_errors(pa.array(["#DIV/0!", "#N/A", "#1", None])).tolist()
    [True, True, False, False]
    """
    if not contains_byte(text, b"#"):
        return np.zeros(len(text), bool)
    return to_mask(pc.match_substring_regex(text, _ERROR))


def normalize_unicode(text: Text) -> Text:
    """Full-width and typographic characters as their plain forms."""
    if pc.all(pc.string_is_ascii(text)).as_py() is not False:
        return text
    for pattern, plain in (
        ("[\u2010-\u2015\u2212]", "-"),
        ("[\u2018\u2019\u2032]", "'"),
        ("[\u201d\u2033]", '"'),
    ):
        text = pc.replace_substring_regex(text, pattern, plain)
    text = pc.replace_substring_regex(text, "([\u00bc-\u00be\u215b-\u215e])", r" \1")
    text = pc.replace_substring_regex(text, "([\u00b2\u00b3\u00b9\u2070-\u2079]+)", r"^\1")
    text = pc.utf8_normalize(pc.replace_substring_regex(text, "[º˚]", "°"), "NFKC")
    return pc.replace_substring(text, "\u2044", "/")


def to_series(text: Text) -> pd.Series:
    """Arrow text as a pandas column, without copying the characters."""
    return pd.Series(pd.array(text.cast(pa.large_string()), dtype="str"), copy=False)


def escape_formulas(text: pa.Array) -> pa.Array:
    """Put an apostrophe before each would-be formula. Numbers are left alone.

    This is OWASP's advice for CSV files. Text that already looks escaped gets one more apostrophe, so that
    reading takes one off and every cell comes back as it was.

    >>> escape_formulas(pa.array(["=SUM(1)", "-114.5", "O'Neil"])).to_pylist()
    ["'=SUM(1)", '-114.5', "O'Neil"]
    """
    if not pc.any(pc.is_in(pc.utf8_slice_codeunits(text, 0, 1), pa.array("'=+-@ \t\r\n\f"))).as_py():
        return text
    risky = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(text, 0, 0, "'"), text)


def unescape_formulas(text: Text) -> Text:
    """Undo `escape_formulas`."""
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, f"^'({_FORMULA[1:]})", r"\1")


def number_pattern(decimal: str) -> str:
    """A pattern for a whole number or decimal, with the other mark or spaces between its thousands."""
    grouped = rf"[1-9]\d{{0,2}}(([{OTHER_MARK[decimal]}]\d{{3}})+|([ ']\d{{3}})+)"
    return rf"^[+-]?((\d+|{grouped})([{decimal}]\d*)?|[{decimal}]\d+){_EXPONENT}$"


def normalize_sign(text: Text) -> Text:
    """Negative numbers with a plain minus in front, in place of brackets or a minus behind."""
    text = normalize_unicode(text)
    if pc.any(pc.or_(pc.ends_with(text, ")"), pc.ends_with(text, "-"))).as_py():
        return pc.replace_substring_regex(text, r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", r"-\1\2")
    return text


def ungrouped(text: Text) -> Text:
    """Codes without the marks that a spreadsheet put between their thousands, as in 31,001,010,720,000."""
    if any(contains_byte(text, mark) for mark in (b",", b".", b" ")):
        grouped = pc.match_substring_regex(text, r"^[1-9]\d{0,2}([,. ]\d{3}){2,}$")
        if pc.any(grouped).as_py():
            return pc.if_else(grouped, pc.replace_substring_regex(text, r"\D", ""), text)
    return text


def decimal_votes(values: Text) -> tuple[dict[str, int], Text]:
    """How many values fit only one decimal mark, and the values that fit both and differ, as 1,234 does."""
    values = values.filter(pc.or_(pc.match_substring(values, "."), pc.match_substring(values, ",")))
    values = normalize_sign(values)
    point, comma = (to_mask(pc.match_substring_regex(values, number_pattern(mark))) for mark in ".,")
    return {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}, values.filter(point & comma)
