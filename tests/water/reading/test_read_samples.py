"""The real files, with values held against the raw text, and our own exports read back."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leakcore.errors import LeakcoreError
from leakcore.tables.columns.fields import template
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.water.analytes import ANALYTES, GASES
from leakcore.water.builtin import builtin_model
from leakcore.water.reading import SAMPLE_FIELDS, read_samples
from leakcore.water.scoring import score


@pytest.fixture
def both(reference):
    """A reference file as we read it, and as raw text."""

    def read(name, **how):
        path = reference / "water" / name
        return read_samples(path), pd.read_csv(path, dtype=str, keep_default_na=False, **how)

    return read


def numbers(text):
    return pd.to_numeric(text.str.lstrip("<"), errors="coerce")


def same(ours, theirs):
    np.testing.assert_allclose(ours.to_numpy(float), theirs.to_numpy(float), rtol=1e-9)


def used(reading):
    return reading.rows_in - sum(reading.left_out.values())


def test_washington_county(both):
    reading, raw = both("washington_county_pa.csv")
    data = reading.data
    headers = {
        "CH4": "Methane",
        "C2H6": "Ethane",
        "C3H8": "Propane",
        "Alk": "Alkalinity",
        "pH": "Lab pH",
        "latitude": "Latitude",
        "longitude": "Longitude",
    }
    headers |= {name: name for name in ("Ba", "Ca", "Cl", "Fe", "Mg", "Mn", "K", "Na", "SC", "SO4")}
    for name, header in headers.items():
        same(data[name], numbers(raw[header]))
    assert (len(data), (data["CH4"] >= 10).sum()) == (5485, 121)
    assert data["sample_id"].tolist() == raw["SN sample"].tolist()
    assert data["sample_date"].dt.strftime("%Y-%m-%d").fillna("").tolist() == raw["Date"].tolist()
    assert data[["TDS", "Temp", "Turbidity", "label", "site_id"]].isna().all(axis=None)
    assert set(reading.own.columns) == set(raw.columns) - {*headers.values(), "SN sample", "Date"}


def test_paradise_road(both):
    reading, raw = both("paradise_road_and_salt_spring.csv")
    data, raw = reading.data, raw.rename(columns={"CH4_mgL": "CH4"})
    for name in ("CH4", "Ba", "Ca", "Fe", "K", "Mg", "Na", "Cl", "SO4"):
        same(data[name], numbers(raw[name]))
        assert data[f"{name}_censored"].tolist() == raw[name].str.startswith("<").tolist()
    assert data["site_id"].tolist() == raw["site"].tolist()
    assert data["label"].value_counts().to_dict() == {"natural": 6, "impacted": 4}
    assert list(reading.own.columns) == ["CH4_replicates", "Sr", "Br", "note"]


def test_portal_legacy(both):
    reading, raw = both("formats/wqp_legacy_results.csv")
    data = reading.data.set_index("sample_id")
    below = raw["ResultDetectionConditionText"] == "Not Detected"
    raw["value"] = numbers(
        raw["ResultMeasureValue"].mask(below, raw["DetectionQuantitationLimitMeasure/MeasureValue"])
    )
    values, censored = (
        raw.assign(of=of)
        .pivot(index="ActivityIdentifier", columns="USGSPCode", values="of")
        .reindex(data.index)
        for of in (raw["value"], below)
    )
    values[["01005", "01046", "01056", "82032"]] /= 1000
    best_first = {
        "Alk": ["39086", "00421", "29801"], "Ba": ["01005"], "Ca": ["00915", "82032"], "Fe": ["01046"],
        "Mg": ["00925"], "Mn": ["01056"], "Na": ["00930"], "SC": ["00095"], "pH": ["00400"],
        "SO4": ["00945", "00946"], "Temp": ["00010"], "TDS": ["70300", "70301"],
        "Turbidity": ["63680", "63676", "99872"], "Cl": ["00940", "99220"],
    }  # fmt: skip
    values.loc[values["01056"].isna(), "01056"] = values["01055"] / 1000
    censored["01056"] = censored["01056"].fillna(censored["01055"])
    for name, codes in best_first.items():
        same(data[name], values[codes].bfill(axis=1).iloc[:, 0])
        assert data[f"{name}_censored"].tolist() == censored[codes].bfill(axis=1).iloc[:, 0].eq(True).tolist()
    assert (len(data), data["site_id"].nunique(), reading.rows_in) == (63, 33, 1201)
    assert used(reading) == data[list(ANALYTES)].count().sum() and data["CH4"].isna().all()


def test_portal_stations(reference):
    path = reference / "water/formats/wqp_legacy_stations.csv"
    raw = pd.read_csv(path)
    results = pd.DataFrame({"MonitoringLocationIdentifier": raw["MonitoringLocationIdentifier"], "pH": 7.0})
    data = read_samples(results, stations=path).data
    same(data["latitude"], raw["LatitudeMeasure"])
    same(data["longitude"], raw["LongitudeMeasure"])
    with pytest.raises(LeakcoreError, match="none of the 33 sites"):
        read_samples(reference / "water/formats/wqp_legacy_results.csv", stations=path)
    with pytest.raises(LeakcoreError, match="no column of a water analyte"):
        read_samples(path)


def test_portal_wqx3(both):
    reading, raw = both("formats/wqp_wqx3_results.csv")
    data = reading.data
    for name, header in {
        "SC": "Result_Measure",
        "latitude": "Location_Latitude",
        "longitude": "Location_Longitude",
    }.items():
        same(data[name], numbers(raw[header]))
    assert data["sample_id"].tolist() == raw["Activity_ActivityIdentifier"].tolist()
    assert data["sample_date"].tolist() == pd.to_datetime(raw["Activity_StartDate"]).tolist()
    assert "Surface water: 5 samples" in " ".join(reading.notes)


@pytest.mark.slow
def test_nwis(both):
    reading, raw = both("formats/nwis_wide.rdb", sep="\t", comment="#")
    raw = raw.iloc[1:]
    assert reading.rows_in == len(raw) == len(reading.data) + 7
    data, raw = reading.data, raw[raw["medium_cd"].isin(["WS", "ON"])]
    assert data["site_id"].tolist() == raw["site_no"].tolist() and data["sample_id"].is_unique

    def first(*codes):
        values = pd.concat([numbers(raw[f"p{code}"]) for code in codes], axis=1)
        return values.where(values > 0).bfill(axis=1).iloc[:, 0]

    for name, code in {
        "Ca": "00915",
        "Mg": "00925",
        "Na": "00930",
        "K": "00935",
        "Cl": "00940",
        "SO4": "00945",
    }.items():
        same(data[name], first(code))
    same(data["Fe"], first("01046", "01045", "71885") / 1000)
    same(data["Mn"], first("01056", "01055") / 1000)
    same(data["Ba"], first("01005", "01007") / 1000)
    same(data["SC"], first("00095", "90095"))
    same(data["pH"], first("00400", "00403"))
    same(data["TDS"], first("70300", "00515", "70301"))
    same(data["Temp"], numbers(raw["p00010"]).fillna((numbers(raw["p00011"]) - 32) / 1.8))
    alkalinity = first("39086", "29801", "00410", "00419", "00417", "90410", "95410")
    same(
        data["Alk"], alkalinity.fillna(first("00453", "00440", "00450", "99440", "00449") * 100.087 / 122.034)
    )
    assert data["Ba_censored"].tolist() == (raw["r01005"] == "<").tolist()


def test_equis(both):
    reading, raw = both("formats/equis_edd.csv")
    data = reading.data.set_index("sample_id")
    normal = raw[raw["sample_type_code"] == "N"]
    below = normal["detect_flag"] == "N"
    normal = normal.assign(
        value=numbers(normal["result_value"].mask(below, normal["reporting_detection_limit"]))
    )
    theirs = normal.pivot(index="sys_sample_code", columns="chemical_name", values="value")
    theirs = theirs[["ALKALINITY, TOTAL (AS CaCO3)", "SULFATE (AS SO4)", "Iron", "Manganese"]].dropna(
        how="all"
    )
    same(data.sort_index()[["Alk", "SO4", "Fe", "Mn"]], theirs / [1, 1, 1000, 1000])
    assert data["SO4_censored"].sum() == 4 and data["pH"].isna().all()
    assert reading.left_out["quality control, not a sample"] == len(raw) - len(normal) == 166
    assert used(reading) == theirs.count().sum()


def test_colorado_isotopes(both):
    reading, raw = both("formats/colorado_ecmc_long.csv")
    theirs = (
        numbers(raw["ResultValue"])[raw["ParamDescription"] == "DELTA 13C C1"].groupby(raw["SampleID"]).mean()
    )
    same(reading.data.set_index("sample_id")["d13C_CH4"].sort_index(), theirs)


@pytest.mark.parametrize(
    ("name", "headers"),
    [
        (
            "colorado_gas.csv",
            "methane_mgl ethane_mgl propane_mgl "
            "methane_mol_pct ethane_mol_pct propane_mol_pct delta_13c_c1 -",
        ),
        ("produced_gases.csv", "- - - C1_pct C2_pct C3_pct d13C_CH4 d2H_CH4"),
    ],
)
def test_gases_without_ions(both, name, headers):
    reading, raw = both(name)
    for analyte, header in zip(["CH4", *GASES], headers.split(), strict=True):
        theirs = numbers(raw.assign(**{"-": ""})[header])
        same(reading.data[analyte], theirs.mask((theirs == 0) | (theirs > 2000)))
    assert not reading.data.filter(like="_censored").any(axis=None)


def test_every_usgs_code_gives_its_own_unit_or_is_left_out(reference):
    codes = pd.read_csv(reference / "water/formats/usgs_pcodes_our_analytes.csv", dtype=str).dropna(
        subset="characteristicname"
    )
    results = codes.set_axis(["USGSPCode", "Text", "Given", "CharacteristicName", "Unit", "Fraction"], axis=1)
    results = results.assign(Sample=results["USGSPCode"], Result="7").drop(columns=["Text", "Given"])
    data = read_samples(results).data.set_index("sample_id")[list(ANALYTES)]
    values = data.max(axis=1).dropna()
    assert not {"68823", "85547", "70303", "70302", "00415", "46253", "00191", "00070", "91095"} & set(
        values.index
    )
    assert values[["68831", "76994", "85584", "01046", "00409", "00440"]].tolist() == pytest.approx(
        [7, 0.007, 5.01, 0.007, 0.3503, 5.741], rel=1e-3
    )
    bare = results.drop(columns=["CharacteristicName", "Unit", "Fraction"])
    by_code = read_samples(bare).data.set_index("sample_id")[list(ANALYTES)].dropna(how="all")
    shared = by_code.index.intersection(values.index)
    assert len(shared) > 60
    same(by_code.loc[shared], data.loc[shared])


LAB = Upload(
    "brines.csv",
    b"Sample,Well,Date,Lat,Lon,Label,Methane (ug/L),Ba (mg/L),Ca,Fe total,Fe dissolved,Na,Cl,HCO3,Temp (F),"
    b"Ca/Na,Owner\n"
    b"007,=W1,2020-05-01,41.9,-75.8,natural,35000,120,350,2,<0.01,1700,2500,200,31,0.2,@home\n"
    b"008,W2,,,,,<20000,95,300,1.5,,1500,2400,<5,50,0.2,\n",
)


@pytest.mark.parametrize("extension", [".csv", ".xlsx", ".parquet", ".gpkg"])
def test_a_clean_export_reads_back_the_same(extension):
    reading = read_samples(LAB)
    again = read_samples(Upload(f"clean{extension}", table_bytes(reading.beside(reading.data), extension)))
    pd.testing.assert_frame_equal(again.data, reading.data)
    pd.testing.assert_frame_equal(again.own, reading.own)


@pytest.mark.slow
@pytest.mark.parametrize("extension", [".csv", ".xlsx"])
def test_a_scored_export_reads_back_the_same(extension):
    reading = read_samples(LAB)
    scored = score(reading, builtin_model())
    again = read_samples(Upload(f"scored{extension}", table_bytes(scored, extension)))
    shared = [name for name in reading.data if name in scored]
    assert {"sample_id", "CH4", "CH4_censored"} <= set(shared)
    pd.testing.assert_frame_equal(
        again.data[shared], reading.data.loc[scored.index, shared].reset_index(drop=True)
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        "washington_county_pa.csv",
        "formats/wqp_legacy_results.csv",
        "formats/wqp_wqx3_results.csv",
        "formats/nwis_wide.rdb",
        "formats/equis_edd.csv",
    ],
)
def test_real_files_read_back_from_their_clean_tables(reference, name):
    reading = read_samples(reference / "water" / name)
    again = read_samples(Upload("clean.csv", table_bytes(reading.beside(reading.data), ".csv")))
    pd.testing.assert_frame_equal(again.data, reading.data)


def test_the_template_reads_with_no_unit_assumed():
    header = template(SAMPLE_FIELDS)
    row = b"A,W1,2024-06-30,41.5,-76.2,natural" + b",7" * len(ANALYTES)
    reading = read_samples(Upload("template.csv", header + row))
    assert (reading.data[list(ANALYTES)] == 7).all(axis=None)
    assert reading.data.columns[reading.data.isna().any()].tolist() == [
        *GASES,
        "CH4_note",
        "suspected_control",
    ]
    assert not reading.matches["assumed"].any() and reading.own.columns.empty


_HEADERS = [
    "Sample", "Site", "Date", "Time", "Label", "Matrix", "Lat", "Lon", "Methane", "CH4", "CH4_censored", "Q",
    "Fe total", "Fe (ug/L)", "Iron RL", "HCO3", "CO3", "pH", "Temp", "Units", "Analyte", "Result", "RL",
    "p00915",
]  # fmt: skip
_CELLS = [
    "",
    "",
    "1",
    "12.5",
    "0",
    "-3",
    "<2",
    "ND",
    "U",
    "1e999",
    "mg/L",
    "ppm",
    "Iron",
    "gas",
    "natural",
    "9:30",
]


@pytest.mark.slow
@pytest.mark.parametrize("first", [[], ["Sample", "Analyte", "Result"]], ids=["wide", "long"])
@settings(max_examples=100)
@given(st.data())
def test_any_table_is_read_or_refused_by_name(first, data):
    headers = first + data.draw(st.lists(st.sampled_from(_HEADERS), min_size=1, max_size=7))
    row = st.tuples(*(st.just("Iron") if h == "Analyte" else st.sampled_from(_CELLS) for h in headers))
    lines = map(",".join, [headers, *data.draw(st.lists(row, min_size=1, max_size=5))])
    try:
        reading = read_samples(Upload("any.csv", "\n".join(lines).encode()))
    except LeakcoreError:
        return
    assert (
        len(reading.data) == len(reading.own) == len(reading.rows) and reading.data["sample_id"].notna().all()
    )
    for name, analyte in ANALYTES.items():
        values = reading.data[name]
        assert values.dropna().between(*analyte.possible).all() and (
            name == "Temp" or not (values == 0).any()
        )
        assert not (reading.data[analyte.censored] & values.isna()).any()
