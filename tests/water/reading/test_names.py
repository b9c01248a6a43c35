import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.water.analytes import REPORTED
from leakcore.water.reading.names import parse_name, parse_unit, preference


@pytest.mark.parametrize(
    ("text", "analyte", "unit"),
    [
        ("CH4_mgL", "CH4", "mg/L"),
        ("CH₄ (µg/L)", "CH4", "ug/L"),
        ("Methane [mg L⁻¹]", "CH4", "mg/L"),
        ("Methane by RSK-175, ug/l", "CH4", "ug/L"),
        ("DissolvedMethane", "CH4", None),
        ("CH4MGL", "CH4", "mg/L"),
        ("Mg mg/L", "Mg", "mg/L"),
        ("MG_MG_L", "Mg", "mg/L"),
        ("Ca..mg.L.", "Ca", "mg/L"),
        ("Calcium (Ca)", "Ca", None),
        ("Ca²⁺ (meq/L)", "Ca", "meq/L"),
        ("Na+", "Na", None),
        ("NA", "Na", None),
        ("SO42-", "SO4", None),
        ("SO4 2- mg/L", "SO4", "mg/L"),
        ("Sulphate as SO4", "SO4", None),
        ("Cl-", "Cl", None),
        ("Chloride EPA 300.0", "Cl", None),
        ("Solids, total dissolved", "TDS", None),
        ("TDS @180°C", "TDS", None),
        ("Residue, Total Filterable", "TDS", None),
        ("Specific Conductance @ 25.0 C", "SC", None),
        ("ALKALINITY AS CACO3 @ pH 4.5", "Alk", None),
        ("Calcium (Ca)-Dissolved", "Ca", None),
        ("Methane, RSK-175M", "CH4", None),
        ("07. Methane (C1), dissolved gas", "CH4", None),
        *((text, "d13C_CH4", None) for text in ("d13C-CH4", "δ¹³C₁", "DELTA 13C C1", "Methane δ13C")),
        *((text, "d2H_CH4", "per mil") for text in ("δD CH4 (‰ VSMOW)", "dDC1 permil", "d2H_CH4, per mil")),
        ("C2_pct", "C2H6_gas", "mol %"),
        ("Headspace methane (ppmv)", "CH4_gas", "ppmv"),
        ("Propane, dissolved (ug/L)", "C3H8", "ug/L"),
        ("Lab pH", "pH", None),
        ("LabpH", "pH", None),
        ("pH (std. units)", "pH", ""),
        ("pH (pH units)", "pH", None),
        ("Sp. Cond. (umhos/cm)", "SC", "uS/cm"),
        ("EC @ 25 °C (dS/m)", "SC", "mS/cm"),
        ("Water temperature (ºF)", "Temp", "deg F"),
        ("T (°C)", "Temp", "deg C"),
        ("Alkalinity, bicarbonate", "HCO3", None),
        ("Alkalinity (mg/L HCO3)", "Alk", "mg/L"),
    ],
)
def test_spellings_of_an_analyte(text, analyte, unit):
    name = parse_name(text)
    assert name.is_result
    assert (name.analyte.name, name.unit and name.unit.name) == (analyte, unit)


@pytest.mark.parametrize(
    "text",
    [
        "Vinyl chloride", "Temperature, air", "Lab temperature", "Sodium, percent total cations", "Ca/Na",
        "Na + K", "Fe2+", "Fe(II)", "Potassium-40", "d13C-DIC", "δD H2O", "CH4_replicates", "C1", "d13C C2",
        "Headspace methane", "Calcium hardness", "Calcium carbonate", "Phenolphthalein alkalinity",
        "pH of color analysis", "Total suspended solids", "Canal", "Case", "Name", "Bank", "Section", "As",
    ],
)  # fmt: skip
def test_what_only_resembles_an_analyte(text):
    assert not parse_name(text).is_result


@pytest.mark.parametrize("analyte", REPORTED.values(), ids=REPORTED)
def test_our_own_headers(analyte):
    assert {parse_name(text).analyte for text in (analyte.name, analyte.label, analyte.title)} == {analyte}
    assert parse_name(analyte.title).is_result
    assert parse_name(analyte.censored).role == "censored"


@pytest.mark.parametrize(
    "best_first",
    [
        ["Fe dissolved", "Fe", "Fe total"],
        ["pH field", "pH", "pH lab"],
        ["Methane lab", "Methane", "Methane field"],
        ["TDS", "TDS calculated"],
        ["Ca mg/L", "Ca meq/L"],
    ],
)
def test_preference(best_first):
    ranks = [preference(parse_name(text)) for text in best_first]
    assert ranks == sorted(set(ranks))


def test_colorado_names(reference):
    names = pd.read_csv(reference / "water/formats/cogcc_analyte_names.csv").iloc[:, 0]
    read = [parse_name(text).analyte.name for text in names if parse_name(text).is_result]
    # Model-labelled from the list: the other names are different substances, ratios or bacteria.
    assert pd.Series(read).value_counts().to_dict() == {
        **{"pH": 3, "TDS": 3},
        **dict.fromkeys(("CH4", "Alk", "Cl", "SO4", "Fe", "SC", "Temp", "Turbidity", "CO3"), 2),
        **dict.fromkeys(
            ("Ca", "Mg", "Na", "K", "Ba", "Mn", "HCO3", "C2H6", "C3H8", "d13C_CH4", "d2H_CH4"), 1
        ),
    }


_FRACTIONS = {"": "", "Dissolved": "dissolved", "filtered": "dissolved", "Total": "total"}


@given(
    st.sampled_from(["CH4", "Ca", "Cl", "Mg", "Na", "SO4", "Ba", "Fe", "Mn"]),
    st.sampled_from(["name", "label"]),
    st.sampled_from(list(_FRACTIONS)),
    st.sampled_from(["mg/L", "ug/L", "mmol/L", "ppb"]),
    st.sampled_from(["{0}, {1} ({2})", "{1} {0} [{2}]", "{0}_{1}_{2}"]),
    st.sampled_from([str, str.upper, str.lower]),
)
def test_a_name_gives_back_its_parts_and_an_unknown_word_spoils_it(
    analyte, called, fraction, unit, form, case
):
    text = case(form.format(getattr(REPORTED[analyte], called), fraction, unit))
    name = parse_name(text)
    assert name.is_result
    assert (name.analyte.name, name.fraction, name.unit.name) == (analyte, _FRACTIONS[fraction], unit)
    assert parse_name(f"{text} sediment").is_look_alike


@given(st.text())
def test_a_word_that_is_not_understood_makes_any_text_neither_result_nor_unit(text):
    assert not parse_name(f"sediment {text}").is_result
    assert parse_unit(f"sediment {text}") is None
