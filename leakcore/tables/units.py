"""Units of measure, of wells and of laboratories: their spellings, and conversion within one kind."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import product

import numpy as np

WITH_UNIT = r"^(?P<number>[^a-zA-Z]*[\d.])\s*(?P<unit>[a-zA-Z°\"'#][^,]{0,12})$"
"""A cell that has its unit typed beside its number."""

_FOOT, _POUND, _BARREL = 0.3048, 0.45359237, 0.158987294928
_CUBIC_FOOT = _FOOT**3
_CC_PER_MMOL = 22.414  # an ideal gas at 0 deg C and one atmosphere
_CC = "cc cm3 ml ccstp cm3stp mlstp"


@dataclass(frozen=True)
class Unit:
    """A value in this unit is `(value + shift) * size` in the base unit of its `kind`.

    `spellings` are separated by spaces, and have none inside.
    """

    name: str
    kind: str
    size: float
    spellings: str = field(repr=False)
    shift: float = 0.0


def _joined(*parts: str) -> str:
    """Every spelling made of one word from each part, in which "-" stands for none."""
    return " ".join("".join(words).replace("-", "") for words in product(*map(str.split, parts)))


def _per_litre(amounts: str, others: str = "") -> str:
    return f"{_joined(amounts, '- per', 'l l1 liter litre dm3')} {others}"


def _per_cm(amounts: str, others: str = "") -> str:
    return f"{_joined(amounts, '- per', 'cm cm1 centimeter centimetre')} {amounts} {others}"


def _per_day(amounts: str) -> str:
    return _joined(amounts, "- / p per", "d day")


PPM = Unit("ppm", "mass", 1, "ppm partspermillion")
PPB = Unit("ppb", "mass", 1e-3, "ppb partsperbillion")
PPMV = Unit("ppmv", "share", 1e-4, "ppmv ppmvv ppmmol ull")
PPBV = Unit("ppbv", "share", 1e-7, "ppbv ppbvv")
NO_UNIT = Unit("none given", "other", 1, "")
OTHER_UNIT = Unit(
    "other",
    "other",
    1,
    _joined("tons shorttons lb pounds kg", "- per", "day acft acrefoot") + " mgkg mgg ugkg ugg jtu pcil mv",
)

_UNITS = (
    Unit("m", "length", 1, "metre metres meter meters mkb mmd"),
    Unit("ft", "length", _FOOT, "feet foot ' ftkb ftus usft"),
    Unit("mm", "length", 0.001, "millimetre millimetres millimeter millimeters"),
    Unit("in", "length", 0.0254, "inch inches \" ''"),
    Unit("cm", "length", 0.01, "centimetres centimeters"),
    Unit("km", "length", 1000, "kilometres kilometers"),
    Unit("kg/m", "weight", 1, "kgm kgperm"),
    Unit("lb/ft", "weight", _POUND / _FOOT, "lbft lbsft lbs/ft lbm/ft ppf #/ft # lbperft lb lbs"),
    Unit("deg C", "temperature", 1, _joined("- o deg degree degrees", "c celsius centigrade")),
    Unit("deg F", "temperature", 5 / 9, _joined("- o deg degree degrees", "f fahrenheit"), shift=-32),
    Unit("m3", "volume", 1, "cubicmetres cubicmeters sm3"),
    Unit("bbl", "volume", _BARREL, "bbls barrel barrels stb bo bw"),
    Unit("e3m3", "volume", 1000, "103m3 1000m3 dam3"),
    Unit("Mcf", "volume", 1e3 * _CUBIC_FOOT, "mscf"),
    Unit("MMcf", "volume", 1e6 * _CUBIC_FOOT, "mmscf"),
    Unit("Bcf", "volume", 1e9 * _CUBIC_FOOT, "bscf"),
    Unit("cf", "volume", _CUBIC_FOOT, "scf ft3 cubicfeet"),
    Unit("Mbbl", "volume", 1e3 * _BARREL, "mbbls mstb mbo"),
    Unit("e6m3", "volume", 1e6, "106m3"),
    Unit("months", "time", 1, "month mo mos mths"),
    Unit("years", "time", 12, "year yr yrs"),
    Unit("days", "time", 12 / 365.25, "day"),
    Unit("hours", "time", 12 / 365.25 / 24, "hour hr hrs"),
    Unit("kPa", "pressure", 1, "kpag"),
    Unit("psi", "pressure", 6.894757, "psig"),
    Unit("MPa", "pressure", 1000, "mpag"),
    Unit("bar", "pressure", 100, "barg"),
    Unit("m3/d", "flow", 1, _per_day("m3")),
    Unit("e3m3/d", "flow", 1000, _per_day("e3m3 103m3")),
    Unit("Mcf/d", "flow", 1e3 * _CUBIC_FOOT, _per_day("mcf mscf")),
    Unit("cf/d", "flow", _CUBIC_FOOT, _per_day("cf scf")),
    Unit("L/min", "flow", 1.44, "lmin lpm"),
    Unit("mg/L", "mass", 1, _per_litre("mg milligram milligrams", "gm3 ugml")),
    Unit("ug/L", "mass", 1e-3, _per_litre("ug mcg microgram micrograms", "ngml")),
    Unit("ng/L", "mass", 1e-6, _per_litre("ng nanograms")),
    Unit("g/L", "mass", 1e3, _per_litre("g grams", "mgml")),
    PPM,
    PPB,
    Unit("mol/L", "moles", 1e3, _per_litre("mol moles")),
    Unit("mmol/L", "moles", 1, _per_litre("mmol millimoles", "mm mmolkg")),
    Unit("umol/L", "moles", 1e-3, _per_litre("umol micromoles", "um umolkg")),
    Unit("nmol/L", "moles", 1e-6, _per_litre("nmol nanomoles", "nm nmolkg")),
    Unit("meq/L", "equivalents", 1, _per_litre("meq milliequivalents", "epm meqkg")),
    Unit("ueq/L", "equivalents", 1e-3, _per_litre("ueq microequivalents")),
    Unit("cc/L", "gas volume", 1 / _CC_PER_MMOL, _joined(_CC, "l kg", "- stp")),
    Unit("cc/g", "gas volume", 1e3 / _CC_PER_MMOL, _joined(_CC, "g", "- stp")),
    Unit("uS/cm", "conductance", 1, _per_cm("us umho umhos microsiemens micromhos")),
    Unit("mS/cm", "conductance", 1e3, _per_cm("ms mmho mmhos millisiemens", "dsm")),
    Unit("mS/m", "conductance", 10, "msm"),
    Unit("S/m", "conductance", 1e4, "sm"),
    Unit("NTU", "turbidity", 1, "ntu ntru fnu fnru ftu nephelometricturbidityunits"),
    Unit("", "none", 1, "su unitless none stdunit stdunits standardunit standardunits"),
    Unit(
        "mol %", "share", 1, _joined("- mol mole molar vol volume", "percent pct", "- v vol vv mol byvolume")
    ),
    PPMV,
    PPBV,
    Unit("in air", "air", 1, "lel percentlel pctlel ugm3 mgm3"),
    Unit(
        "per mil", "isotope ratio", 1, _joined("permil permill permille ooo", "- vs", "- vpdb pdb vsmow smow")
    ),
    OTHER_UNIT,
)
# A spelling is looked up among the units of wells or of laboratories: "mm" is a length, or millimolar.
_WELL_KINDS = ("length", "weight", "temperature", "volume", "time", "pressure", "flow")
LAB_UNITS = {u.name: u for u in _UNITS if u.kind == "temperature" or u.kind not in _WELL_KINDS}
"""The base units are mg/L, mmol/L (for gas volumes too), meq/L, uS/cm, deg C, NTU, mol % and per mil."""

_OTHER_UNITS = re.compile(
    r"[a-zμ%#]{1,6}\d?/[a-z]{1,4}\d?(as\w+|caco3|@?(at)?25\w*)?|pp[mbt]v?|(mole?|vol)%|(‰|permill?e?)(v?pdb|v?smow)?|su|(std|standard|ph)units"
    r"|[nfj][tn]r?u|%|deg(rees?)?|dd|decimaldegrees|[km]?pa|psi[ag]?|mv|[ymd]{1,4}([-/][ymd]{1,4}){2}|yyyymmdd"
)


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text.replace("º", "°")).casefold().replace("°", "deg")
    return re.sub(r"[\s_.^()\[\]]", "", text)


_BY_SPELLING = {
    _plain(word): unit
    for unit in _UNITS
    if unit.kind in _WELL_KINDS
    for word in (unit.name, *unit.spellings.split())
}


def find_unit(text: str) -> Unit | None:
    """The unit that `text` spells, if it is one of those that wells are measured in.

    >>> find_unit("°F").name, find_unit("10³ m³").name, find_unit("furlongs")
    ('deg F', 'e3m3', None)
    """
    return _BY_SPELLING.get(_plain(text))


def looks_like_unit(text: str) -> bool:
    """Whether `text` is a unit of any sort, a laboratory's included."""
    return find_unit(text) is not None or _OTHER_UNITS.fullmatch(_plain(text)) is not None


def units_for(name: str) -> list[str]:
    """The units that convert to the unit `name`, itself first."""
    own = find_unit(name)
    return [name, *(unit.name for unit in _UNITS if unit.kind == own.kind and unit != own)] if own else []


def to_base(values: np.ndarray, size: float | np.ndarray, shift: float | np.ndarray) -> np.ndarray:
    """The rule of every conversion. `size` and `shift` may differ from value to value."""
    with np.errstate(over="ignore", invalid="ignore"):
        return (values + shift) * size


def convert(values: np.ndarray, source: str, target: str) -> np.ndarray:
    """Values in another unit of the same kind.

    >>> convert(np.array([212.0]), "deg F", "deg C").tolist()
    [100.0]
    """
    old, new = _BY_SPELLING[_plain(source)], _BY_SPELLING[_plain(target)]
    if old == new:
        return values
    with np.errstate(over="ignore"):
        return np.round(to_base(values, old.size / new.size, old.shift) - new.shift, 9)
