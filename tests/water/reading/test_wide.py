import math

import pandas as pd
import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, ReadOptions, Upload
from leakcore.water.reading import read_samples


def read(*lines, mapping=None):
    return read_samples(Upload("lab.csv", "\n".join(lines).encode()), ReadOptions(mapping or {}))


def question(*lines):
    with pytest.raises(Ambiguous) as asked:
        read(*lines)
    return asked.value


def answered(lines, choice):
    return read(*lines, mapping=question(*lines).choices[choice].mapping)


def test_units_in_headers_in_a_row_and_assumed():
    reading = read("Sample,Methane,Na (ug/L),SC,Temp,Cl", ",ug/L,,mS/cm,°F,", "007,17100,18600,0.41,50,19")
    assert reading.data.loc[0, ["sample_id", "CH4", "Na", "SC", "Temp", "Cl"]].tolist() == [
        "007", 17.1, 18.6, 410, 10, 19,
    ]  # fmt: skip
    assert reading.matches.query("assumed")["field"].tolist() == ["Cl"]


def test_micrograms_and_milligrams_give_the_same_numbers():
    micro = read("CH4 ug/L,Fe ug/L", *(f"{n},<{n}" for n in range(1, 300)))
    milli = read("CH4 mg/L,Fe mg/L", *(f"{n / 1000},<{n / 1000}" for n in range(1, 300)))
    pd.testing.assert_frame_equal(micro.data, milli.data, check_exact=True)


def test_decimal_commas_with_non_detects():
    data = read("Sample;Methane;Fe", "A;17,1;<0,005", "B;0,2;<0,005").data
    assert data[["CH4", "Fe", "Fe_censored"]].to_numpy().tolist() == [[17.1, 0.005, True], [0.2, 0.005, True]]


@pytest.mark.parametrize(
    ("lines", "choice", "analyte", "expected"),
    [
        (["Sample,Methane", "A,17100", "B,260"], "ug/L", "CH4", 17.1),
        (["Sample,Methane", "A,17100", *["B,26"] * 30], "ug/L", "CH4", 17.1),
        (["Sample,Ba", "A,110"], "mg/L", "Ba", 110),
        (["Sample,Conductivity", "A,0.5"], "mS/cm", "SC", 500),
        (["Sample,Temperature", "A,50"], "deg F", "Temp", 10),
        (["All results in µg/L", "Sample,Methane,Site", "A,26,x", "B,5,y"], "ug/L", "CH4", 0.026),
        (["Sample,Methane (mg/L),Na", ",ug/L,mg/L", "A,26,9"], "ug/L", "CH4", 0.026),
        (["Sample,Methane (ppm)", "A,12"], "dissolved (mg/L)", "CH4", 12),
    ],
)
def test_a_doubtful_unit_is_asked_about(lines, choice, analyte, expected):
    assert answered(lines, choice).data[analyte][0] == expected


def test_gas_phase_methane_is_a_share_of_the_gas():
    for reading in (read("Na,Methane (mol %)", "9,45"), answered(["Na,Methane (ppm)", "9,450000"], "a gas")):
        assert reading.data["CH4"].isna().all() and reading.data["CH4_gas"][0] == 45


def test_dissolved_is_preferred_and_total_fills_its_gaps():
    data = read("Id,Iron total,Iron dissolved", "A,3,0.2", "B,4,", "C,5,<0.1").data
    assert data[["Fe", "Fe_censored"]].to_numpy().tolist() == [[0.2, False], [4, False], [0.1, True]]


def test_bicarbonate_and_carbonate_stand_in_for_alkalinity():
    data = read("Alkalinity,HCO3,CO3", "90,244,0", ",244,0", ",244,30", ",244,<5", ",,30").data
    assert data["Alk"].tolist() == pytest.approx([90, 200.1, 250.2, 200.1, math.nan], abs=0.06, nan_ok=True)


@pytest.mark.parametrize(
    ("choice", "expected"), [('"CH4"', 12), ('"Methane"', 14), ("both, as replicates", 13)]
)
def test_rival_columns_are_asked_about(choice, expected):
    assert answered(["Id,CH4,Methane", "A,12,14"], choice).data["CH4"][0] == expected


def test_a_repeated_header_is_a_rival_too():
    assert "methane" in question("Id,Methane,Methane", "A,12,14").question


def test_columns_that_agree_are_no_rivals():
    assert read("Id,CH4,Methane", "A,12,12", "B,,3").data["CH4"].tolist() == [12, 3]


@pytest.mark.parametrize(
    "lines",
    [
        ["Id,Methane,Methane qualifier,Na", "A,0.5,U,9", "B,12,J,9"],
        ["Id,CH4_flag,CH4,Na", "A,<,0.5,9", "B,,12,9"],
        ["Id,Methane,Q,Na,Q", "A,0.5,U,9,", "B,12,,9,J"],
        ["Id,Methane,Methane RL,Na", "A,ND,0.5,9", "B,12,0.5,9"],
        ["Id,Methane,Methane detected,Na", "A,0.5,N,9", "B,12,Y,9"],
        ["Id,Methane,Methane units,Na", "A,<500,ug/L,9", "B,12,mg/L,9"],
        ["Id,Methane,Na,Units", "A,<500,9000,ug/L", "B,12,9,mg/L"],
    ],
)
def test_columns_that_describe_a_result(lines):
    reading = read(*lines)
    columns = ["CH4", "CH4_censored", "Na", "Na_censored"]
    assert reading.data[columns].to_numpy().tolist() == [[0.5, True, 9, False], [12, False, 9, False]]
    assert reading.own.columns.empty


def test_one_column_of_remarks_is_about_the_sample():
    reading = read("Id,Na,Methane,Remark", "A,9,12,below the barn")
    assert not reading.data["CH4_censored"][0] and list(reading.own.columns) == ["Remark"]


def test_a_row_full_of_na_is_not_taken_for_the_header():
    assert read("Id,Methane,Owner,Use,Depth", "A,NA,NA,NA,NA", "B,12,NA,NA,NA").data["CH4"][1] == 12


def test_look_alikes_stay_the_users_own_until_mapped():
    lines = ["Id,Chloride,Vinyl chloride,Methane by our rig,Cond,Unit", "A,19,0.001,12,good,Catskill"]
    reading = read(*lines)
    assert list(reading.own.columns) == ["Vinyl chloride", "Methane by our rig", "Cond", "Unit"]
    assert reading.data["Cl"][0] == 19 and "Methane by our rig" in " ".join(reading.notes)
    assert read(*lines, mapping={"Methane by our rig": "ch4:ug/L"}).data["CH4"][0] == 0.012


def test_a_mapped_unit_must_fit_the_analyte():
    with pytest.raises(LeakcoreError, match="not a unit of methane"):
        read("Id,Gas", "A,1", mapping={"Gas": "CH4:NTU"})


def test_labels():
    data = read("Label,Na", "Impacted,1", "NATURAL,1", "non-impacted,1", "unlabelled,1", ",1").data
    assert data["label"].fillna("").tolist() == ["impacted", "natural", "natural", "", ""]
    assert read("Impacted,Na", "yes,1", "no,1").data["label"].tolist() == ["impacted", "natural"]
    with pytest.raises(LeakcoreError, match=r'"impcated".* in row 3'):
        read("Label,Na", "impacted,1", "impcated,1")


def test_a_label_column_of_bottle_names_is_the_users_own():
    reading = read("Label,Na", "kitchen tap,1", "barn,1")
    assert reading.data["label"].isna().all() and list(reading.own.columns) == ["Label"]


def test_blanks_and_soil_gas_are_left_out_and_counted():
    reading = read(
        "Sample,Matrix,Sample type,Methane",
        *("A,Groundwater,Normal,12", "B,Soil gas,Normal,95", "C,Water,Matrix spike,5"),
        *("Trip Blank 1,Water,,0.1", "D,Water,Field duplicate,13", "E,Water,control,1"),
    )
    assert reading.data["sample_id"].tolist() == ["A", "D", "E"]
    assert reading.rows.tolist() == [2, 6, 7] and reading.own["Sample type"].tolist()[1] == "Field duplicate"
    assert reading.rows_in == len(reading.data) + sum(reading.left_out.values())


def test_samples_without_an_id_are_named():
    data = read("Well,Date,Na", "W1,2020-05-01,1", "W1,2020-05-01 14:30,1", "W2,,1", ",,1").data
    assert data["sample_id"].tolist() == ["W1 2020-05-01", "W1 2020-05-01 14:30", "W2", "sample 4"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["UWI,Depth", "100,950"], "no column of a water analyte"),
        (["Sample,Matrix,Methane", "A,Soil,95"], "not a sample of water"),
    ],
)
def test_refusals_name_their_cause(lines, cause):
    with pytest.raises(LeakcoreError, match=cause):
        read(*lines)


@pytest.mark.parametrize(
    ("lines", "limit"),
    [
        (["Sample,Methane (mg/L),Methane RL (ug/L)", "A,ND,26"], 0.026),
        (["Sample,Methane (ug/L),Methane RL (mg/L)", "A,ND,20"], 20),
        (["Sample,Methane,Methane RL", ",mg/L,ug/L", "A,ND,26"], 0.026),
        (["Sample,Methane (mg/L),Methane RL", "A,ND,26 ug/L"], 0.026),
        (["Sample,Analyte,Result (mg/L),RL (ug/L)", "A,Methane,ND,26"], 0.026),
    ],
)
def test_a_limit_keeps_its_own_unit(lines, limit):
    assert read(*lines).data[["CH4", "CH4_censored"]].to_numpy().tolist() == [[limit, True]]


@pytest.mark.parametrize(
    ("cell", "value", "censored"),
    [
        *(
            (cell, 35, False)
            for cell in ("35 J+", "35 J-", "35 (J)", "35 mg/L J", "35 mg/l (est)", "35 D mg/L")
        ),
        ("35000 ug/L D", 35, False),
        ("5 ug/L U", 0.005, True),
    ],
)
def test_a_qualifier_beside_a_unit_or_with_a_sign(cell, value, censored):
    data = read("Sample,Methane (mg/L)", f"A,{cell}").data
    assert data[["CH4", "CH4_censored"]].to_numpy().tolist() == [[value, censored]]


def test_a_laboratory_result_does_not_hide_a_dangerous_field_one():
    data = read("Sample,Methane field (mg/L),Methane lab (mg/L)", "A,35,4", "B,3,4").data
    assert data["CH4"].tolist() == [35, 4]


def test_rows_of_limits_are_not_samples():
    data = read("Sample,Methane", "Action level,28", "EPA MCL,", "Standard Oil 1,2").data
    assert data["sample_id"].tolist() == ["Standard Oil 1"]


def test_an_isotope_laboratorys_table():
    data = read(
        "Sample Name,C1,C2,C3,δ13C1,δDC1", ",%,%,ppmv,‰,‰", "A,61.2,1.5,300,-41.5,-180", "B,1,0,0,0,0"
    ).data
    gases = data[["CH4_gas", "C2H6_gas", "C3H8_gas", "d13C_CH4", "d2H_CH4"]]
    assert gases.loc[0].tolist() == [61.2, 1.5, 0.03, -41.5, -180] and gases.loc[1].count() == 1


def test_a_gas_sample_without_a_unit_gives_no_dissolved_methane():
    data = read("Sample,Matrix,Methane", "A,Water,12", "B,Gas,95").data
    assert data["CH4"].count() == 1 and "no unit" in data["CH4_note"][1]


def test_a_lower_bound_is_marked():
    assert read("Sample,Methane (mg/L)", "A,>28", "B,28").data["CH4_above"].tolist() == [True, False]


def test_a_high_limit_on_chloride_is_no_doubt_about_its_unit():
    data = read("Sample,Methane,Cl", *(f"S{at},12,<250" for at in range(30))).data
    assert data[["Cl", "Cl_censored"]].drop_duplicates().to_numpy().tolist() == [[250, True]]
