import math
import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, ReadOptions, Upload
from leakcore.water.reading import read_samples

PLAIN = "Sample,Analyte,Result,Unit"


def read(*lines, mapping=None):
    return read_samples(Upload("lab.csv", "\n".join(lines).encode()), ReadOptions(mapping or {}))


def reasons(reading):
    return dict(zip(reading.problems["row"], reading.problems["action"], strict=True))


def test_colorado_keeps_methane_in_water_apart_from_gas():
    reading = read(
        "SampleID,FacilityID,Latitude83,Longitude83,County,Sample.Date,Matrix,ResultID,ParamDescription,"
        "ResultValue,Qualifier,Units,FractionType,DetectionLimit",
        *(
            f"{sample},70,40.1,-104.7,WELD,5/21/2011 0:00:00,{matrix},{number},{rest}"
            for number, (sample, matrix, rest) in enumerate(
                [
                    (1, "WATER", "METHANE,14000,,ug/l,DISSOLVED,"),
                    (1, "WATER", "METHANE,61,,MOL %,,"),
                    (2, "GAS", "METHANE,610000,,ppm,,"),
                    (1, "WATER", "SULFATE,0,ND,mg/L,,0.5"),
                    (1, "WATER", "BICARBONATE ALKALINITY as CACO3,300,,mg/L,,"),
                    (1, "WATER", "CARBONATE ALKALINITY AS CACO3,20,,mg/L,,"),
                    (1, "WATER", '"BACTERIA, IRON RELATED",9000,,cfu/ml,,'),
                    (1, "WATER", "BENZENE,1,U,ug/L,,1"),
                ]
            )
        ),
    )
    sample, gas = reading.data.itertuples()
    assert sample.CH4_gas == gas.CH4_gas == 61 and math.isnan(gas.CH4)
    assert (sample.CH4, sample.SO4, sample.SO4_censored, sample.Alk) == (14, 0.5, True, pytest.approx(320))
    assert (sample.site_id, sample.latitude, sample.sample_date) == ("70", 40.1, pd.Timestamp("2011-05-21"))
    assert math.isnan(sample.Fe) and list(reading.own.columns) == ["County", "Matrix"]
    assert "BACTERIA, IRON RELATED" in " ".join(reading.notes)
    why = reasons(reading)
    assert "something else" in why[8] and "not an" in why[9]


def test_equis_flags():
    reading = read(
        "#sys_sample_code,sample_type_code,chemical_name,total_or_dissolved,result_value,result_unit,"
        "result_type_code,reportable_result,detect_flag,validator_qualifiers,method_detection_limit,"
        "reporting_detection_limit,detection_limit_unit",
        "A,N,Methane,N,9000,ug/l,TRG,No,Y,,,,",
        "A,N,Methane,N,21000,ug/l,TRG,Yes,Y,,,,",
        "A,N,Iron,T,900,ug/l,TRG,Yes,Y,,,,",
        "A,N,Iron,D,,mg/l,TRG,Yes,N,,13,100,ug/l",
        "A,N,Barium,D,50,ug/l,TRG,Yes,Y,R,,,",
        "A,N,Sodium,D,50,mg/l,SC,Yes,Y,,,,",
        "A-MS,MS,Methane,N,30000,ug/l,TRG,Yes,Y,,,,",
        "A-DUP,FD,Methane,N,20000,ug/l,TRG,Yes,Y,,,,",
    )
    data = reading.data.set_index("sample_id")
    assert data["CH4"].to_dict() == {"A": 21, "A-DUP": 20}
    assert data.loc["A", ["Fe", "Fe_censored"]].tolist() == [0.1, True]
    assert data[["Ba", "Na"]].isna().all(axis=None)
    assert sorted(reasons(reading)) == [2, 4, 6, 7, 8]


def test_nwis_with_a_row_for_each_result():
    data = read(
        "site_no,sample_dt,sample_tm,medium_cd,parm_cd,remark_cd,result_va,dqi_cd,rpt_lev_va",
        "0412,2020-05-01,0930,WG,76994,,14000,R,",
        "0412,2020-05-01,0930,WG,1046,<,4,S,4",
        "0412,2020-05-01,0930,WG,00930,,99,Q,",
        "0412,2020-05-01,0935,OAQ,76994,,1,R,",
        "0412,2020-05-01,1400,WG,68831,E,2,R,",
    ).data
    assert data["sample_id"].tolist() == ["0412 2020-05-01 09:30", "0412 2020-05-01 14:00"]
    assert data["CH4"].tolist() == [14, 2] and data["Na"].isna().all()
    assert data.loc[0, ["Fe", "Fe_censored"]].tolist() == [0.004, True]


@pytest.mark.parametrize(
    ("results", "value", "censored"),
    [
        (["10", "14"], 12, False),
        (["<5", "1"], 1, False),
        (["<5", "<0.5"], 0.5, True),
        (["0", "3"], 3, False),
        ([">10", "45"], 45, False),
        ([">10", "<1"], 10, False),
        (["12", "7"], 12, False),
        (["35", "2"], 35, False),
        (["20", "29", "31"], 30, False),
        ([">28", "5"], 28, False),
        ([">10", "12"], 12, False),
        (["<50", "12"], 12, False),
    ],
)
def test_replicates(results, value, censored):
    data = read(PLAIN, *(f"A,Methane,{result},mg/L" for result in results)).data
    assert data[["CH4", "CH4_censored"]].to_numpy().tolist() == [[value, censored]]


def test_replicates_that_disagree_are_named():
    assert "more than twice" in reasons(read(PLAIN, "A,Sodium,1,mg/L", "A,Sodium,30,mg/L"))[2]
    assert "higher hazard level" in read(PLAIN, "A,Methane,1,mg/L", "A,Methane,30,mg/L").problems["action"][0]


def test_a_sample_named_on_its_first_row_only():
    reading = read(
        "Sample,Date,Analyte,Result,Unit",
        *("A,2020-05-01,Sodium,3,mg/L", ",,Methane,35,mg/L", "Trip blank,,Sodium,1,mg/L", ",,Methane,1,mg/L"),
        *("A,2021-05-01,Sodium,4,mg/L", ",,Methane,40,mg/L"),
    )
    assert reading.data[["sample_id", "CH4", "Na"]].to_numpy().tolist() == [["A", 35, 3], ["A", 40, 4]]
    assert sum(reading.left_out.values()) == 2


def test_a_stray_row_without_a_name_joins_no_sample():
    reading = read(PLAIN, "A,Sodium,3,mg/L", "A,Iron,1,mg/L", ",Methane,35,mg/L")
    assert reading.data["CH4"].isna().all() and "no sample ID" in reasons(reading)[4]


def test_letter_case_does_not_split_a_sample():
    data = read(PLAIN, "MW-1,Methane,35,mg/L", "mw-1,Sodium,3,mg/L").data
    assert data[["sample_id", "CH4", "Na"]].to_numpy().tolist() == [["MW-1", 35, 3]]


@pytest.mark.parametrize("name", ["Méthane dissous", "Methane 74-82-8", "Methane (AM20GAX)"])
def test_methane_as_laboratories_name_it(name):
    assert read(PLAIN, f"A,{name},35,mg/L").data["CH4"].tolist() == [35]


def test_one_id_on_two_days_is_two_samples():
    data = read(
        "Sample,Date,Analyte,Result,Unit",
        *("MW-1,2020-05-01,Methane,1,mg/L", "MW-1,,NA,40,mg/L", "MW-1,2021-05-01,Methane,30,mg/L"),
    ).data
    assert data["CH4"].tolist() == [1, 30] and data["Na"][0] == 40


def test_field_measurements_join_the_one_sample_of_their_visit():
    data = read(
        "ActivityIdentifier,ActivityTypeCode,MonitoringLocationIdentifier,ActivityStartDate,"
        "CharacteristicName,ResultMeasureValue,ResultMeasure/MeasureUnitCode",
        "F1,Field Msr/Obs,W1,2020-05-01,pH,8.1,None",
        "L1,Sample-Routine,W1,2020-05-01,Methane,12,mg/L",
        "F2,Field Msr/Obs,W1,2020-06-01,pH,7.7,None",
    ).data
    assert data[["sample_id", "pH"]].to_numpy().tolist() == [["L1", 8.1], ["F2", 7.7]]
    assert data["CH4"][0] == 12


def test_a_blank_unit_among_given_ones_is_not_guessed():
    lines = [PLAIN, "A,Methane,26,ug/L", "B,Methane,26,"]
    assert "no unit" in reasons(read(*lines))[3]
    assert read(*lines, mapping={"@Methane": "CH4:ug/L"}).data["CH4"].tolist() == [0.026, 0.026]


@pytest.mark.parametrize(("choice", "expected"), [("dissolved (mg/L)", [12, 3]), ("a gas", [math.nan, 3])])
def test_methane_in_ppm_is_asked_about(choice, expected):
    lines = [PLAIN, "A,Methane,12,ppm", "B,Methane,3000,ug/L"]
    with pytest.raises(Ambiguous) as asked:
        read(*lines)
    data = read(*lines, mapping=asked.value.choices[choice].mapping).data
    assert data["CH4"].tolist() == pytest.approx(expected, nan_ok=True)


def test_names_and_columns_can_be_mapped():
    mapping = {"Bottle": "sample_id", "What": "analyte", "How much": "result:ug/L", "@marsh gas": "CH4"}
    lines = ["Bottle,What,How much", "A,Marsh gas,12000", "A,Iron,300", "A,Sodium,9000"]
    data = read(*lines, mapping={**mapping, "@Sodium": "ignore"}).data
    assert data.loc[0, ["CH4", "Fe"]].tolist() == [12, 0.3] and data["Na"].isna().all()


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ({"@Methane": "Gas"}, 'no analyte "Gas"'),
        ({"Result": "result:pints"}, "pints"),
        ({"Result": "ignore", "Analyte": "analyte"}, "two columns"),
    ],
)
def test_a_mistaken_mapping_is_named(mapping, cause):
    with pytest.raises(LeakcoreError, match=cause):
        read(PLAIN, "A,Methane,1,mg/L", mapping=mapping)


def test_results_without_a_sample_are_refused():
    with pytest.raises(LeakcoreError, match="which sample"):
        read("Analyte,Result,Unit", "Methane,1,mg/L", "Methane,30,mg/L")


_ROWS = st.tuples(
    st.sampled_from(["A", "B", "Trip blank", ""]),
    st.sampled_from(["Methane", "Iron", "Iron dissolved", "Bicarbonate", "Alkalinity", "Benzene", "Fe(II)"]),
    st.sampled_from(["1.5", "20", "<0.5", "<2", "ND", "0", "", "x"]),
    st.sampled_from(["mg/L", "ug/L", "%", ""]),
).map(",".join)


@pytest.mark.slow
@given(st.lists(_ROWS, max_size=25))
def test_rows_are_accounted_for_and_their_order_is_no_matter(rows):
    rows = ["A,Sodium,9,mg/L", "A,Calcium,9,mg/L", *rows]
    reading = read(PLAIN, *rows)
    used = int(reading.notes[0].split()[0])
    assert reading.rows_in == len(rows) == used + sum(reading.left_out.values())
    shuffled = read(PLAIN, *random.Random(0).sample(rows, len(rows)))
    first, second = (r.data.set_index("sample_id").sort_index() for r in (reading, shuffled))
    pd.testing.assert_frame_equal(first, second)


def test_a_gas_sample_joins_the_water_sample_of_its_visit():
    data = read(
        "Sample,Site,Date,Matrix,Analyte,Result,Unit",
        *("W1,A,2020-05-01,WATER,METHANE,14,mg/L", "G1,A,2020-05-01,GAS,DELTA 13C C1,-41,per mil VPDB"),
        "G2,A,2021-05-01,GAS,C1,61,MOL %",
    ).data.set_index("sample_id")
    assert data.loc["W1", ["CH4", "d13C_CH4"]].tolist() == [14, -41] and data["CH4_gas"]["G2"] == 61


def test_one_name_at_two_places_is_two_samples():
    lines = ["Tap,41.5,-76.5,Methane,1,mg/L", "Tap,,,Sodium,9,mg/L", "Tap,41.6,-76.5,Methane,8,mg/L"]
    assert read("Sample,Lat,Lon,Analyte,Result,Unit", *lines).data["CH4"].tolist() == [1, 8]


def test_the_portals_qualifiers(reference):
    codes = pd.read_csv(reference / "water/formats/wqx_qualifier_codes.csv", keep_default_na=False)
    rows = {
        "Sample": "S " + codes["Code"],
        "Analyte": "Iron",
        "Result (mg/L)": 1,
        "MeasureQualifierCode": codes["Code"],
    }
    data = read_samples(pd.DataFrame(rows)).data
    below = set(codes["Code"][codes.iloc[:, -1] == "Non-Detect"])
    # D>T and LTGTE come with a measured value. "Less than" and "trace" are not flagged in the list.
    assert set(data["sample_id"][data["Fe_censored"]].str[2:]) == below - {"D>T", "LTGTE"} | {"LT", "TR"}
    assert set(codes["Code"]) - set(data["sample_id"][data["Fe"] == 1].str[2:]) == {
        "R",
        "EER",
        "NLBL",
        "NLRO",
    }


def test_the_layout_can_be_stated():
    lines = ["Sample,Parameter,Value,Methane (mg/L)", "A,depth,30,12"]
    assert read(*lines, mapping={"@layout": "wide"}).data["CH4"].tolist() == [12]
    with pytest.raises(LeakcoreError, match="layout of a water file"):
        read(*lines, mapping={"@layout": "round"})
