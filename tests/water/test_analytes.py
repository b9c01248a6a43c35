import pytest

from leakcore.tables.units import to_base
from leakcore.water.analytes import GAS_PHASE, REPORTED, WRONG_UNIT, conversion
from leakcore.water.reading.names import parse_unit


def converted(analyte, text):
    said = parse_unit(text)
    return conversion(REPORTED[analyte], said.unit, said.basis)


@pytest.mark.parametrize(
    ("analyte", "value", "unit", "expected"),
    [
        ("CH4", 28_000, "ug/L", 28),
        ("CH4", 1, "mmol/L", 16.04),
        ("CH4", 40, "cc STP/kg", 28.63),
        ("CH4", 0.04, "cm3/g @STP", 28.63),
        ("CH4", 12.011, "mg/L as C", 16.04),
        ("Alk", 2, "meq/L", 100.09),
        ("Alk", 2, "mmol/L", 100.09),
        ("Alk", 2000, "ueq/L", 100.09),
        ("Alk", 122.03, "mg/L as HCO3", 100.09),
        ("Alk", 100, "mg/l CaCO3", 100),
        ("HCO3", 100, "mg/L as CaCO3", 121.93),
        ("Ca", 250, "mg/l CaCO3", 100.1),
        ("Mg", 100, "mg/L as CaCO3", 24.28),
        ("SO4", 10, "mg/L as S", 29.96),
        ("SO4", 1, "meq/L", 48.03),
        ("Cl", 100, "mg/L as NaCl", 60.66),
        ("TDS", 1.2, "g/L", 1200),
        ("SC", 0.5, "mS/cm", 500),
        ("SC", 50, "mS/m", 500),
        ("SC", 500, "uS/cm @25C", 500),
        ("C2H6_gas", 5000, "ppmv", 0.5),
        ("C2H6", 1, "mmol/L", 30.07),
        ("Temp", 50, "deg F", 10),
        ("Turbidity", 3, "FNU", 3),
    ],
)
def test_conversions(analyte, value, unit, expected):
    way = converted(analyte, unit)
    assert to_base(value, way.size, way.shift) == pytest.approx(expected, rel=3e-4)


@pytest.mark.parametrize(
    ("analyte", "unit", "why"),
    [
        ("CH4", "ug/m3", GAS_PHASE),
        ("CH4", "% LEL", GAS_PHASE),
        ("CH4", "meq/L", WRONG_UNIT),
        ("Na", "%", WRONG_UNIT),
        ("Na", "mg/L as CaCO3", WRONG_UNIT),
        ("Ba", "mg/kg", WRONG_UNIT),
        ("TDS", "tons/ac ft", WRONG_UNIT),
        ("SC", "mg/L", WRONG_UNIT),
        ("pH", "mV", WRONG_UNIT),
    ],
)
def test_refusals(analyte, unit, why):
    assert converted(analyte, unit).refusal == why
