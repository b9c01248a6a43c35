"""The fields of a clean table, and the headers that name them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from leakcore.tables.units import looks_like_unit, units_for

Kind = Literal["number", "flag", "category", "date", "id", "text"]
_NUMBERING = re.compile(r"^\s*(\d{1,3}\s*([.):_]|- )\s*(?=[^\W\d])|#\s*(?=\w))")
_COPY = re.compile(r" #\d+$|(?<=[a-z)])\.\d$")
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_DATUM = re.compile(r"(?i)(nad|wgs)[\s_-]*(?:19)?(27|83|84)")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])")
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Field:
    """One column of a clean table.

    Its name, its label and its `aliases` are headers that mean it. `fallbacks` are looser headers, best
    first, used only when the file has nothing better; those in one tuple are equally good. A value outside
    `possible` is a mistake. `usual` is where a column's median lies; it tests a unit that had to be assumed.
    A "flag" is held as 0 or 1. A header means it only if some value is like `holds`, and few like `never`.
    """

    name: str
    label: str
    unit: str = ""
    kind: Kind = "number"
    aliases: tuple[str, ...] = ()
    fallbacks: tuple[str | tuple[str, ...], ...] = ()
    possible: tuple[float, float] | None = None
    usual: tuple[float, float] | None = None
    example: str = ""
    unit_choices: tuple[str, ...] = ()
    holds: str = ""
    never: str = ""

    @property
    def units(self) -> list[str]:
        """The units that a user may say the column is in, its own first."""
        return list(self.unit_choices) or units_for(self.unit)

    @property
    def title(self) -> str:
        """The label with its unit, for an axis or a table heading."""
        return f"{self.label} ({self.unit})" if self.unit else self.label


def template(fields: Iterable[Field]) -> bytes:
    """A CSV file to fill in: a header for each field that has an `example`, and no rows.

    >>> template([Field("depth_m", "Depth", "m", example="950"), Field("rare", "Rare")])
    b'Depth (m)\\r\\n'
    """
    text = io.StringIO()
    csv.writer(text).writerow(field.title for field in fields if field.example)
    return text.getvalue().encode()


def spellings(*parts: str) -> tuple[str, ...]:
    """Every header made of one choice from each part. Choices are separated by "|" and may be empty.

    >>> spellings("spud|spudded", "date|")
    ('spud date', 'spud', 'spudded date', 'spudded')
    """
    headers = [""]
    for part in parts:
        headers = [f"{header} {choice}".strip() for header in headers for choice in part.split("|")]
    return tuple(header for header in headers if header)


@dataclass(frozen=True)
class Header:
    """`words` name the column. `unit` is a trailing unit or what the last brackets hold, and `remarks` is
    what any other brackets hold."""

    words: tuple[str, ...]
    unit: str = ""
    remarks: str = ""
    datum: str = ""

    @property
    def key(self) -> str:
        return "".join(self.words)


def words_of(text: str) -> tuple[str, ...]:
    """The lower-case words of a header, without accents or punctuation."""
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    words = _WORD.findall(_HUMP.sub(" ", text).casefold())
    return tuple("licence" if word == "license" else word for word in words)


def key(text: str) -> str:
    """What all spellings of a header have in common.

    >>> key("Spud_Date "), key("SpudDate")
    ('spuddate', 'spuddate')
    """
    return "".join(words_of(text))


def undecorated(header: str) -> str:
    """A header without its numbering, or the mark that tells it from an earlier one of the same name.

    >>> undecorated("07.Spud Date #2")
    'Spud Date'
    """
    return _COPY.sub("", _NUMBERING.sub("", header))


@lru_cache(maxsize=20_000)
def split_header(header: str) -> Header:
    """Take a header apart.

    >>> split_header("12.Final Total Depth (ft)")
    Header(words=('final', 'total', 'depth'), unit='ft', remarks='', datum='')
    >>> split_header("casing_weight_kg_m").unit
    'kg/m'
    """
    text = undecorated(unicodedata.normalize("NFKC", header[:300].replace("º", "°")))
    datum = found[1].upper() + found[2] if (found := _DATUM.search(text)) else ""
    text = _DATUM.sub(" ", text)
    brackets = [inside.strip() for inside in _BRACKETS.findall(text) if inside.strip()]
    words = words_of(_BRACKETS.sub(" ", text).replace("°", " deg "))
    units = [inside for inside in brackets if looks_like_unit(inside)]
    if not units:
        for length in (3, 2, 1):
            tail = [word for word in words[-length:] if word != "per"]
            spelled = [unit for unit in ("/".join(tail), " ".join(tail)) if _is_trailing_unit(unit)]
            if len(words) > length and spelled and words[-length] != "per":
                name = words[:-length]
                name = name[:-1] if len(name) > 1 and name[-1] == "in" else name
                return Header(name, spelled[0], " ".join(brackets), datum)
    unit = (units or brackets or [""])[-1]
    return Header(words, unit, " ".join(inside for inside in brackets if inside != unit), datum)


def _is_trailing_unit(text: str) -> bool:
    """Any two short words look like a ratio, so outside brackets only the usual ratios count."""
    if "/" in text:
        return bool(re.fullmatch(r"kg/m|lb[sm]?/ft|(mg|[uμ]g|meq|mmol)/(l|kg)|([uμm]s|[uμ]mhos?)/c?m", text))
    return looks_like_unit(text)
