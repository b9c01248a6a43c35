"""The analytes, each declared once: names, unit and possible values, and the chemistry of converting them."""

from dataclasses import dataclass
from typing import Literal

from leakcore.tables.columns.fields import spellings
from leakcore.tables.units import LAB_UNITS, NO_UNIT, Unit

MG_L = "mg/L"
AS_CACO3 = "mg/L as CaCO3"
MOL_PERCENT = "mol %"
PER_MIL = "per mil"

IMPACTED = "impacted"
NATURAL = "natural"

METHANE_NOTE = "CH4_note"
"""The clean table's column that says why methane is blank, or only a lower bound."""

METHANE_ABOVE = "CH4_above"
"""The clean table's column that is true where methane is a lower bound, as in ">28"."""

SUSPECTED_CONTROL = "suspected_control"
"""The clean table's column that says why a sample may be a blank, a spike or a limit."""

GAS_PHASE = "a gas-phase result that is neither a concentration in water nor a share of the gas"
UNIT_MISSING = "no unit given"
WRONG_UNIT = "its unit does not convert to the analyte's"


@dataclass(frozen=True)
class Analyte:
    """Something measured in water, under its column name in the clean table.

    A single result outside `possible` is a mistake. `usual` is where the median of a groundwater survey
    lies; it tests a unit that had to be assumed. `molar_mass` (g/mol) and `charge` are those of the species
    in which `unit` is expressed, so alkalinity has calcium carbonate's mass and carbonate's charge.
    """

    name: str
    label: str
    aliases: tuple[str, ...]
    possible: tuple[float, float]
    usual: tuple[float, float]
    unit: str = MG_L
    group: Literal["salinity", "redox", "other"] = "other"
    molar_mass: float | None = None
    charge: int = 0

    @property
    def title(self) -> str:
        """The label with its unit, for an axis or a table heading."""
        return f"{self.label} ({self.unit})" if self.unit else self.label

    @property
    def censored(self) -> str:
        """The clean table's column that is true where the value is a reporting limit."""
        return f"{self.name}_censored"

    @property
    def meq_per_mg(self) -> float:
        """Signed milliequivalents in one milligram; zero for what is not an ion.

        >>> round(ANALYTES["Ca"].meq_per_mg * 40.078, 3)
        2.0
        """
        return self.charge / self.molar_mass if self.molar_mass else 0.0


def _isotope_names(ratio: str) -> tuple[str, ...]:
    methane = "ch4|c1|methane"
    return (*spellings(ratio, "|of|in", methane), *spellings(methane, ratio))


_CARBON = (*_isotope_names("d13c|del13c|delta13c|13c|dc13|deltac13"), "d13c1", "delta13c1")
_HYDROGEN = _isotope_names("d2h|del2h|delta2h|2h|dd|deld|deltad|deuterium")

# fmt: off
_PAPER = (
    Analyte("CH4", "Methane", ("methane gas",), (0, 2_000), (0, 120), molar_mass=16.043),
    Analyte("Alk", "Alkalinity", ("acid neutralizing capacity", "ANC", "TAlk", "alkal", "M alkalinity"),
            (0, 100_000), (0, 5_000), AS_CACO3, "salinity", 100.087, -2),
    Analyte("Ca", "Calcium", (), (0, 150_000), (0, 3_000), MG_L, "salinity", 40.078, 2),
    Analyte("Cl", "Chloride", (), (0, 350_000), (0, 40_000), MG_L, "salinity", 35.453, -1),
    Analyte("Mg", "Magnesium", (), (0, 100_000), (0, 2_000), MG_L, "salinity", 24.305, 2),
    Analyte("Na", "Sodium", (), (0, 200_000), (0, 15_000), MG_L, "salinity", 22.990, 1),
    Analyte("SO4", "Sulfate", ("sulphate",), (0, 200_000), (0, 8_000), MG_L, "redox", 96.06, -2),
    Analyte("TDS", "Total dissolved solids",
            ("dissolved solids", "solids dissolved", "solids total dissolved", "total diss solids",
             "filterable residue", "residue filterable", "residue total filterable"),
            (0, 600_000), (5, 70_000), MG_L, "salinity"),
    Analyte("Ba", "Barium", (), (0, 30_000), (0, 15), MG_L, "salinity", 137.327, 2),
    Analyte("Fe", "Iron", (), (0, 30_000), (0, 30), MG_L, "redox", 55.845, 2),
    Analyte("Mn", "Manganese", (), (0, 10_000), (0, 8), MG_L, "redox", 54.938, 2),
    Analyte("pH", "pH", (), (0, 14), (0, 14), ""),
    Analyte("SC", "Specific conductance",
            ("specific conductivity", "conductivity", "conductance", "electrical conductivity",
             "electrical conductance", "specific electrical conductance", "EC", "SpC", "SpCond",
             "spec cond", "specific cond", "sp conductance", "spec conductance", "cond", "EC25", "SC25"),
            (0, 400_000), (8, 100_000), "uS/cm", "salinity"),
    Analyte("Temp", "Temperature", ("temperature", "wtemp"), (-5, 100), (-5, 40), "deg C"),
    Analyte("Turbidity", "Turbidity", ("turb",), (0, 100_000), (0, 100_000), "NTU"),
)

POTASSIUM = Analyte("K", "Potassium", (), (0, 100_000), (0, 500), MG_L, "salinity", 39.098, 1)
BICARBONATE = Analyte("HCO3", "Bicarbonate", ("hydrogen carbonate",), (0, 120_000), (0, 6_000),
                      molar_mass=61.017, charge=-1)
CARBONATE = Analyte("CO3", "Carbonate", (), (0, 60_000), (0, 1_000), molar_mass=60.009, charge=-2)
_GASES = (
    Analyte("C2H6", "Ethane", ("ethane gas",), (0, 2_000), (0, 20), molar_mass=30.069),
    Analyte("C3H8", "Propane", ("propane gas", "n propane"), (0, 2_000), (0, 20), molar_mass=44.096),
    Analyte("CH4_gas", "Methane in gas", (), (0, 101), (0, 100), MOL_PERCENT),
    Analyte("C2H6_gas", "Ethane in gas", (), (0, 101), (0, 100), MOL_PERCENT),
    Analyte("C3H8_gas", "Propane in gas", (), (0, 101), (0, 100), MOL_PERCENT),
    Analyte("d13C_CH4", "\u03b413C of methane", _CARBON, (-130, 20), (-130, 20), PER_MIL),
    Analyte("d2H_CH4", "\u03b42H of methane", _HYDROGEN, (-600, 100), (-600, 100), PER_MIL),
)
# fmt: on

ANALYTES = {analyte.name: analyte for analyte in (*_PAPER, POTASSIUM)}
"""The water's chemistry: methane, the model's fourteen, and potassium for the ion balance."""

GASES = {analyte.name: analyte for analyte in _GASES}
"""What tells a gas's origin: heavier gases in the water, its composition, and methane's isotopes."""

MEASURED = ANALYTES | GASES
"""The clean table's analytes."""

IN_GAS = {name: GASES[f"{name}_gas"] for name in ("CH4", "C2H6", "C3H8")}
"""For each dissolved gas, the analyte that is its share of a gas."""

REPORTED = {**MEASURED, "HCO3": BICARBONATE, "CO3": CARBONATE}
"""What is read from a file. Bicarbonate and carbonate stand in for a missing alkalinity."""

PREDICTORS = tuple(analyte.name for analyte in _PAPER[1:])
"""The measured features of Wen et al. (2021). Their fifteenth, the hydrogen ion, follows from pH."""


@dataclass(frozen=True)
class Basis:
    """The species in which a mass is expressed: its grams for each mole of the analytes it can stand for."""

    name: str
    grams: tuple[tuple[str, float], ...]


CACO3 = Basis("CaCO3", (*((name, 100.087) for name in ("Alk", "CO3", "Ca", "Mg")), ("HCO3", 100.087 / 2)))
AS_ION = {
    "HCO3": Basis("HCO3", (("Alk", 2 * 61.017), ("HCO3", 61.017))),
    "CO3": Basis("CO3", (("CO3", 60.009),)),
}

BASES: dict[Basis, tuple[str, ...]] = {
    CACO3: spellings("|as", "caco3|calcium carbonate"),
    AS_ION["HCO3"]: spellings("as", "hco3|bicarbonate"),
    AS_ION["CO3"]: spellings("as", "co3|carbonate"),
    Basis("S", (("SO4", 32.06),)): ("as s", "as sulfur", "as sulphur", "s"),
    Basis("NaCl", (("Cl", 58.443),)): ("as nacl",),
    Basis("C", (("CH4", 12.011),)): ("as c", "as carbon"),
}


@dataclass(frozen=True)
class Conversion:
    """`(value + shift) * size` is in the analyte's unit, unless there is a `refusal`."""

    size: float = float("nan")
    shift: float = 0.0
    refusal: str = ""


def is_concentration(analyte: Analyte) -> bool:
    return analyte.unit in (MG_L, AS_CACO3)


def own_unit(analyte: Analyte) -> Unit:
    """The unit of the clean table."""
    return LAB_UNITS[MG_L if is_concentration(analyte) else analyte.unit]


def conversion(analyte: Analyte, unit: Unit, basis: Basis | None = None) -> Conversion:
    """How a result in `unit`, expressed as `basis`, becomes one in the analyte's unit.

    >>> round(conversion(ANALYTES["Ca"], LAB_UNITS["meq/L"]).size, 3)
    20.039
    """
    if not is_concentration(analyte) and unit.kind == own_unit(analyte).kind:
        return Conversion(unit.size, unit.shift)
    gas, mass = analyte.name in IN_GAS, analyte.molar_mass
    if unit.kind == "mass" and is_concentration(analyte):
        if basis is None:
            return Conversion(unit.size)
        if mass and (grams := dict(basis.grams).get(analyte.name)):
            return Conversion(unit.size * (mass / grams))
    elif mass and unit.kind == "equivalents" and analyte.charge:
        return Conversion(unit.size * mass / abs(analyte.charge))
    elif mass and unit.kind == "moles" and analyte.name == "Alk" and basis is not CACO3:
        return Conversion(unit.size * mass / 2)  # titrated alkalinity is counted in moles of charge
    elif mass and (unit.kind == "moles" or (unit.kind == "gas volume" and gas)):
        return Conversion(unit.size * mass)
    elif analyte.unit == PER_MIL and unit.name == MOL_PERCENT:  # the per mil sign is often typed as "%"
        return Conversion(1)
    if unit == NO_UNIT:
        return Conversion(refusal=UNIT_MISSING)
    return Conversion(refusal=GAS_PHASE if gas and unit.kind == "air" else WRONG_UNIT)
