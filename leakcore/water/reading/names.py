"""What a column header or a laboratory's parameter name says: the analyte, its fraction and its unit.

A name counts only if every word in it is understood. "Vinyl chloride", "Temperature, air" and "Ca/Na" hold
an analyte's name but say more, so they are look-alikes. A USGS parameter code is read through its name.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from leakcore.tables.columns.fields import spellings, undecorated, words_of
from leakcore.tables.units import LAB_UNITS, PPB, PPBV, PPM, PPMV, Unit
from leakcore.water.analytes import AS_HCO3, BASES, CACO3, IN_GAS, REPORTED, Analyte, Basis, is_concentration

_LONGEST_NAME = 250
_LONGEST_PHRASE = 6
BY_VOLUME = {PPM: PPMV, PPB: PPBV}

_WORDS = {
    (
        "fraction",
        "dissolved",
    ): "dissolved|dissous|diss|dis|d|filtered|filt|fltrd|soluble|field filtered|lab filtered",
    ("fraction", "total"): "total|tot|t|unfiltered|unfilt|unfltrd|recoverable|rec|trec|extractable",
    ("place", "field"): "field|fld|in situ",
    ("place", "lab"): "lab|laboratory",
    ("calculated", True): "calculated|calc|computed|sum of constituents|estimated by regression equation",
    ("role", "censored"): "censored|cens|nd|non detect|bdl",
    ("role", "detected"): "detected|detect|detect flag",
    ("role", "qualifier"): "qualifier|qualifiers|qual|q|flag|flags|remark|remark code|rmk|sign|prefix",
    ("role", "limit"): "rl|mdl|dl|rdl|mrl|lod|loq|lor|pql|reporting limit|detection limit",
    ("role", "unit"): "unit|units|uom",
    ("filler", True): "water|groundwater|aq|aqueous|ion|concentration|conc|result|results|value|level|"
    "measured|mean|average|avg|final|as|in|of|by|method|electrometric|titration|gran|icp|icp ms|icp oes|"
    "icp aes|ic|ion chromatography|ion chromatograph|gc|gc fid|dissolved gas",
    ("role", "above"): "above",
    ("headspace", True): "headspace|head space|free gas",
    ("short", "CH4"): "c1",
    ("short", "C2H6"): "c2",
    ("short", "C3H8"): "c3",
}

# Conditions, method numbers and methane's CAS number, which would otherwise read as a second analyte or unit.
_METHOD_DETAILS = re.compile(
    r"(dried )?\b(at )?(25|105|180)( 0)? ?(deg(rees)? ?|o)?(c|celsius)\b|\bat (25|105|180)\b|\bat stp\b"
    r"|fixed endpoint|\b(to |at )?ph ?4 5\b|inflection point|incremental"
    r"|\b(cas (no )?)?74 (82 8|84 0|98 6)\b|\bam ?20 ?gax?\b|\b(pa ?)?dep 3686\b"
    r"|\b(epa|sm|sw|astm|rsk|rsk ?sop|usgs i) ?\d+( \d\b)?(m\b| ?[a-e]\b| mod(ified)?\b)?"
)
_CHARGE = re.compile(
    r"(?<![a-z])(?:(ca|mg|ba|mn|na|k) ?(?:2?\+(?:\+|2)?)|(so4|co3|hco3|cl) ?(?:2?-(?:-|2)?))(?![a-z\d])", re.I
)


_CODES = {
    "Methane, dissolved, mg/L": "68831 85574",
    "Methane, dissolved, ug/L": "61042 76994",
    "Methane, dissolved, cc/L": "85584",
    "Methane, dissolved, cc/g": "85572",
    "Methane, percent": "68823 85547",
    "Alkalinity, filtered, field, mg/L as CaCO3": "00418 29802 39036 39086",
    "Alkalinity, filtered, lab, mg/L as CaCO3": "00421 29801 29803 39087",
    "Alkalinity, unfiltered, field, mg/L as CaCO3": "00410 00419 29813",
    "Alkalinity, unfiltered, lab, mg/L as CaCO3": "00416 00417 90410 95410",
    "Alkalinity, phenolphthalein": "00415",
    "Bicarbonate, filtered, field, mg/L": "00453 29804 63786",
    "Bicarbonate, filtered, lab, mg/L": "29805 29806 63787",
    "Bicarbonate, unfiltered, field, mg/L": "00440 00450 99440",
    "Bicarbonate, unfiltered, lab, mg/L": "00449 00451 90440 95440",
    "Carbonate, filtered, field, mg/L": "00452",
    "Carbonate, unfiltered, field, mg/L": "00445 99445",
    "Calcium, filtered, mg/L": "00915",
    "Calcium, unfiltered, mg/L": "00916",
    "Magnesium, filtered, mg/L": "00925",
    "Magnesium, unfiltered, mg/L": "00927",
    "Sodium, filtered, mg/L": "00930",
    "Sodium, unfiltered, mg/L": "00929",
    "Potassium, filtered, mg/L": "00935",
    "Potassium, unfiltered, mg/L": "00937",
    "Chloride, filtered, mg/L": "00940",
    "Chloride, unfiltered, mg/L": "99220",
    "Sulfate, filtered, mg/L": "00945",
    "Sulfate, unfiltered, mg/L": "00946",
    "Barium, filtered, ug/L": "01005",
    "Barium, unfiltered, ug/L": "01007",
    "Barium, leachate": "91095",
    "Iron, filtered, ug/L": "01046",
    "Iron, unfiltered, ug/L": "01045 71885",
    "Manganese, filtered, ug/L": "01056",
    "Manganese, unfiltered, ug/L": "01055 71883",
    "Dissolved solids, mg/L": "00515 70300",
    "Dissolved solids, calculated, mg/L": "70301",
    "pH, field": "00400",
    "pH, lab": "00403",
    "pH, soil": "46253 68921",
    "Specific conductance, field, uS/cm": "00094 00095",
    "Specific conductance, lab, uS/cm": "90095",
    "Specific conductance, not corrected for temperature": "00402",
    "Temperature, deg C": "00010",
    "Temperature, deg F": "00011",
    "Turbidity, NTU": "00076 63675 63676 63680 63681",
    "Turbidity, field, NTU": "61028 72188",
    "Turbidity, lab, NTU": "82079 99872",
}
_NAMES = {code: name for name, codes in _CODES.items() for code in codes.split()}

RDB_COLUMN = re.compile(r"([pr])(\d{5})", re.I)
"""In an RDB file with a row for each sample, "p00915" holds results and "r00915" their remarks."""

_DEFINITION = re.compile(r"^#\s*P?(\d{5})\s+-\s+(.+)", re.I)


def _key(phrase: str) -> str:
    return re.sub("[ _]", "", phrase.lower().replace("\u03b4", "delta"))


_TERMS: dict[str, tuple[str, Any]] = {
    **{_key(word): term for term, words in _WORDS.items() for word in spellings(words)},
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
    calculated: bool = False
    role: str = ""
    understood: bool = True

    @property
    def is_result(self) -> bool:
        return self.analyte is not None and self.understood and not self.role

    @property
    def is_look_alike(self) -> bool:
        return self.analyte is not None and not self.understood


def _words(text: str) -> list[str]:
    """The words of any header, once charges, signs and the capitals of formulas have been dealt with."""
    text = unicodedata.normalize("NFKC", text.replace("\u00ba", "\u00b0")).replace("\u2212", "-")
    text = _CHARGE.sub(lambda ion: ion[1] or ion[2], undecorated(text))
    text = re.sub(r"(?<=[a-z\d])(?=[A-Z][^\W\d_A-Z]{2})", " ", text).lower()
    for sign, word in (
        ("\u03bc", "u"),
        ("\u03b4", "delta"),
        ("\u00b0", " deg "),
        ("%", " percent "),
        ("@", " at "),
    ):
        text = text.replace(sign, word)
    text = text.replace("\u2030", " permil ")
    return _METHOD_DETAILS.sub(" ", " ".join(words_of(text))).split()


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
        spelt = [phrase for kind, _, phrase in terms if kind == "analyte"]
        as_ion = spelt[-1] == "hco3" and "basis" not in found
        found["analyte"] = [REPORTED["Alk" if as_ion else ions.pop()]]
        found.setdefault("basis", [AS_HCO3 if as_ion else CACO3])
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
        name = replace(name, basis=AS_HCO3)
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
    return ((name.calculated * 3 + fraction) * 3 + places.index(name.place)) * 2 + converted


def parameter_names(preamble: Sequence[str]) -> dict[str, str]:
    """The name of each common code, and of any other that the comment lines of an RDB file define."""
    defined = (_DEFINITION.match(line.strip('"')) for line in preamble)
    return {found[1]: found[2] for found in defined if found} | _NAMES


def parameter_code(text: str) -> str:
    """The code with the leading zeros that a spreadsheet takes off.

    >>> parameter_code("915"), parameter_code("915.0")
    ('00915', '00915')
    """
    return text.removesuffix(".0").zfill(5)
