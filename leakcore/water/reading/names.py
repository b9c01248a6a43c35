"""What a column header or a laboratory's parameter name says: the analyte, its fraction and its unit.

A name counts only if every word in it is understood. "Vinyl chloride", "Temperature, air" and "Ca/Na" hold
an analyte's name but say more, so they are look-alikes. A USGS parameter code is read through its name.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from leakcore.tables.columns.fields import spellings, undecorated, words_of
from leakcore.tables.units import LAB_UNITS, PPB, PPBV, PPM, PPMV, Unit
from leakcore.water.analytes import AS_ION, BASES, CACO3, IN_GAS, REPORTED, Analyte, Basis, is_concentration
from leakcore.water.reading.profiles import PATTERNS, WORDS

_LONGEST_NAME = 250
_LONGEST_PHRASE = 6
BY_VOLUME = {PPM: PPMV, PPB: PPBV}

_SIGNS = str.maketrans(
    {"\u03bc": "u", "\u03b4": "delta", "\u00b0": " deg ", "%": " percent ", "@": " at ", "\u2030": " permil "}
)
_BASIS_INSIDE = re.compile(r"\b([mu]g) (caco3|hco3|co3|so4|s|c) l\b")  # "mg CaCO3/L"
_CHARGE = re.compile(
    r"(?<![a-z])(?:(ca|mg|ba|mn|na|k) ?(?:2?\+(?:\+|2)?)|(so4|co3|hco3|cl) ?(?:2?-(?:-|2)?))(?![a-z\d])", re.I
)


RDB_COLUMN = re.compile(r"([pr])(\d{5})", re.I)
"""In an RDB file with a row for each sample, "p00915" holds results and "r00915" their remarks."""


def _key(phrase: str) -> str:
    return re.sub("[ _]", "", phrase.lower().replace("\u03b4", "delta"))


_TERMS: dict[str, tuple[str, Any]] = {
    **{
        _key(w): (kind, to)
        for kind, said in WORDS["names"].items()
        for to in said
        for w in spellings(said[to])
    },
    **{word: ("unit", unit) for unit in LAB_UNITS.values() for word in unit.spellings.split()},
    **{_key(word): ("basis", basis) for basis, words in BASES.items() for word in words},
    **{_key(word): ("analyte", a) for a in REPORTED.values() for word in (a.name, a.label, *a.aliases)},
}


@dataclass(frozen=True)
class Name:
    """The parts of a name. A `role` marks a column about the results, such as their qualifiers."""

    analyte: Analyte | None = None
    unit: Unit | None = None
    basis: Basis | None = None
    fraction: str = ""
    place: str = ""
    calculated: str = ""
    role: str = ""
    understood: bool = True

    @property
    def is_result(self) -> bool:
        return self.analyte is not None and self.understood and not self.role

    @property
    def is_look_alike(self) -> bool:
        return self.analyte is not None and not self.understood

    def in_unit(self, said: "Name") -> "Name":
        """This name with the unit, and any basis, of another."""
        return in_phase(replace(self, unit=said.unit, basis=said.basis or self.basis))


def _words(text: str) -> list[str]:
    """The words of any header, once charges, signs and the capitals of formulas have been dealt with."""
    text = unicodedata.normalize("NFKC", text.replace("\u00ba", "\u00b0")).replace("\u2212", "-")
    text = _CHARGE.sub(lambda ion: ion[1] or ion[2], undecorated(text))
    text = re.sub(r"(?<=[a-z\d])(?=[A-Z][^\W\d_A-Z]{2})", " ", text).lower()
    words = " ".join(words_of(text.translate(_SIGNS)))
    return PATTERNS["method_details"].sub(" ", _BASIS_INSIDE.sub(r"\1 l as \2", words)).split()


def _run_together(word: str) -> list[str]:
    """Two terms written as one word, such as "ch4mgl" or "labph". Two short ones would match by chance."""
    for cut in range(2, len(word)):
        first, second = word[:cut], word[cut:]
        if first in _TERMS and second in _TERMS and (len(first) > 2 or _TERMS[second][0] == "unit"):
            kinds = _TERMS[first][0], _TERMS[second][0]
            if len(second) > 2 or (len(first) > 2 and kinds in (("place", "analyte"), ("analyte", "unit"))):
                return [first, second]
    return [word]


def _terms(text: str) -> list[tuple[str, Any, str]]:
    """The kind, meaning and spelling of each phrase, taking the longest that is known."""
    words, terms = _words(text), []
    while words:
        for size in range(min(len(words), _LONGEST_PHRASE), 0, -1):
            if (phrase := "".join(words[:size])) in _TERMS:
                terms.append((*_TERMS[phrase], phrase))
                break
        else:
            terms += [(*_TERMS.get(part, ("unknown", part)), part) for part in _run_together(words[0])]
        words = words[size:]
    return terms


@lru_cache(maxsize=4096)
def parse_name(text: str) -> Name:
    """Take a name apart.

    >>> name = parse_name("Iron, dissolved (ug/L)")
    >>> name.analyte.name, name.fraction, name.unit.name
    ('Fe', 'dissolved', 'ug/L')
    >>> parse_name("Sodium adsorption ratio").is_look_alike
    True
    """
    if len(text) > _LONGEST_NAME:
        return Name(understood=False)
    terms = _terms(text)
    found: dict[str, list[Any]] = {}
    for kind, meaning, _ in terms:
        if meaning not in found.setdefault(kind, []):
            found[kind].append(meaning)
    analytes = {analyte.name for analyte in found.get("analyte", [])}
    if "Alk" in analytes and len(analytes) == 2 and (ions := analytes & {"HCO3", "CO3"}):
        # "Alkalinity (HCO3)" is all of it, as that ion. "Bicarbonate alkalinity" is a part, as CaCO3.
        ion, spelt = ions.pop(), [phrase for kind, _, phrase in terms if kind == "analyte"]
        as_ion = spelt[-1] == ion.lower() and "basis" not in found
        found["analyte"] = [REPORTED["Alk" if as_ion and ion == "HCO3" and len(spelt) == 2 else ion]]
        found.setdefault("basis", [AS_ION[ion] if as_ion and (ion == "HCO3" or spelt[2:]) else CACO3])
    if not analytes and [phrase for _, _, phrase in terms[:1]] == ["t"] and "unit" in found:
        found["analyte"] = [REPORTED["Temp"]] if found["unit"][0].kind == "temperature" else []
    if "short" in found and "unit" in found and not analytes:  # "C1" alone may be anything
        found["analyte"] = [REPORTED[short] for short in found["short"]]
    if "headspace" in found and [unit.kind for unit in found.get("unit", [])] != ["share"]:
        found["unknown"] = []
    if "dissolved" in found.get("fraction", []):
        found["fraction"] = ["dissolved"]
    parts = {
        kind: meanings[0] for kind, meanings in found.items() if meanings and kind in Name.__annotations__
    }
    single = all(len(meanings) <= 1 for meanings in found.values())
    return _in_context(Name(**parts, understood=single and "unknown" not in found))


def _in_context(name: Name) -> Name:
    analyte = name.analyte.name if name.analyte else ""
    if analyte == "Temp" and name.place == "lab":  # of the bottle, not of the aquifer
        return replace(name, understood=False)
    if name.role == "unit" and (analyte == "pH" or name.unit):
        return replace(name, role="")
    return in_phase(name)


def in_phase(name: Name) -> Name:
    """The unit says whether a gas is dissolved or a share of a gas, whichever the name says.

    >>> parse_name("Ethane (mol %)").analyte.name, parse_name("CH4 gas (mg/L)").analyte.name
    ('C2H6_gas', 'CH4')
    """
    gas = name.analyte.name.removesuffix("_gas") if name.analyte else ""
    if gas not in IN_GAS or name.unit is None:
        return name
    if name.analyte == IN_GAS[gas] and name.unit in BY_VOLUME:
        return replace(name, unit=BY_VOLUME[name.unit])
    return replace(name, analyte=IN_GAS[gas] if name.unit.kind == "share" else REPORTED[gas])


def parse_with_unit(text: str, unit: str) -> Name:
    """A name that may need the unit beside it to be understood, as "C1" does."""
    name = parse_name(text)
    if unit and not name.is_result and (both := parse_name(f"{text} {unit}")).is_result and parse_unit(unit):
        return both
    return name


def lists_analytes(values: list[str]) -> bool:
    """Whether some of a column's values name an analyte. "CA" and "MN" alone may be states."""
    return any((len(text) > 3 or text == "CH4") and parse_name(text).is_result for text in values[:500])


def parse_unit(text: str) -> Name | None:
    """A unit with its basis, if the text says that and no more.

    >>> unit = parse_unit("mg/l CaCO3")
    >>> unit.unit.name, unit.basis.name, parse_unit("furlongs")
    ('mg/L', 'CaCO3', None)
    """
    if _key(re.sub(r"[\W_]", "", text)) in ("ph", "phunit", "phunits", "unit", "units"):
        text = "unitless"
    name = parse_name(text)
    if name.analyte and name.analyte.name == "HCO3":
        name = replace(name, basis=AS_ION["HCO3"])
    return name if name.unit and name.understood and not name.role else None


def preference(name: Name) -> int:
    """The order in which an analyte's results are preferred; the lowest is used.

    Measured comes before calculated; dissolved before unstated before total; for what changes in the bottle,
    field before laboratory, and otherwise the reverse; and a mass before the same result in other units.
    """
    assert name.analyte
    filterable = bool(name.analyte.charge)
    perishable = name.analyte.name in ("Alk", "HCO3", "CO3") or not is_concentration(name.analyte)
    places = ("field", "", "lab") if perishable else ("lab", "", "field")
    fraction = ("dissolved", "", "total").index(name.fraction) if filterable else 0
    converted = name.unit is not None and (name.unit.kind in ("moles", "equivalents") or name.unit.shift != 0)
    return ((bool(name.calculated) * 3 + fraction) * 3 + places.index(name.place)) * 2 + converted
