"""Invented files, each of which stands for a kind of fault."""

import math
from pathlib import Path

import pandas as pd
import pytest

from leakcore.tables.reading import Ambiguous, ReadOptions
from leakcore.water.reading import read_samples

CASES = Path(__file__).with_name("cases")


def read(name, options=None):
    return read_samples(CASES / f"{name}.csv", options)


def results(name, *columns):
    return read(name).data.set_index("sample_id")[list(columns)].T.to_dict("list")


def test_qualifiers_and_sample_kinds_under_other_headers():
    reading = read("lab_other_headers")
    data = reading.data.set_index("sample_id")
    assert data.loc["MW5-2021", ["CH4", "CH4_censored"]].tolist() == [20, True]
    assert math.isnan(data["CH4"]["MW8-2021"]) and "rejected" in data["CH4_note"]["MW8-2021"]
    assert data.loc[data["CH4_above"], "CH4"].to_dict() == {"MW7-2021": 28}
    assert len(data) == 14 and reading.left_out["quality control, not a sample"] == 4


def test_visits_that_share_an_id_and_a_place_stay_apart():
    data = read("lab_repeat_visits").data
    assert (len(data), data["sample_date"].count(), data["sample_id"].nunique()) == (13, 13, 8)
    assert data["CH4"][:4].tolist() == [0.005, 0.85, 17.1, 31.2]


def test_a_column_of_signs():
    data = read("sign_column").data.set_index("sample_id")
    assert data.loc["A", ["CH4", "CH4_censored", "SO4", "SO4_censored"]].tolist() == [15, False, 2, True]
    assert data.loc["B", ["CH4", "CH4_censored"]].tolist() == [0.5, True]
    assert math.isnan(data["CH4"]["C"]) and "high or low" in data["CH4_note"]["C"]


def test_methane_above_the_upper_limit():
    assert results("methane_above_limit", "CH4", "CH4_above") == {"A1": [30, True], "A2": [0.4, False]}


def test_british_columbia():
    reading = read("bc_ems")
    data = reading.data
    assert data[["CH4", "CH4_censored", "SO4", "SO4_censored"]].to_numpy().tolist() == [
        [0.005, True, 40, False],
        [18, False, 0.5, True],
    ]
    assert data["sample_date"].dt.year.tolist() == [2019, 2023] and data["Alk"][1] == 310
    assert data["site_id"].tolist() == ["E900001"] * 2 and reading.plan.profile == "bc_ems"


def test_the_portals_codes():
    assert results("wqx_codes", "CH4", "CH4_censored") | {"A5": None} == {
        "A1": [0.004, False],
        **{name: [0.5, True] for name in ("A2", "A3", "A4")},
        "A5": None,
        "A7": [0.005, True],
    }
    reading = read("wqx_codes")
    assert reading.data.loc[4, ["Fe", "Fe_censored"]].tolist() == [0.5, False]
    assert reading.problems["value"].tolist() == ["Sample-Positive Control"]


def test_a_non_detect_takes_a_lower_limit_and_each_row_its_datum():
    data = read("wqx3_limit_and_datum").data
    assert data.loc[0, ["CH4", "CH4_censored"]].tolist() == [0.002, True]
    # NAD27 places in northern California lie about 95 m further west.
    assert data["longitude"].tolist() == pytest.approx([-121.5011, -121.5011, -121.5], abs=1e-4)


def test_alkalinity_and_its_species():
    assert read("alkalinity_species").data["Alk"].tolist() == pytest.approx([500] * 4, abs=0.5)


def test_a_second_table_gives_no_sample_its_place():
    options = ReadOptions(crs="EPSG:26911")
    with pytest.raises(Ambiguous, match="second table") as asked:
        read("side_by_side", options)
    samples = read("side_by_side", options.updated(asked.value.choices["leave it out"])).data
    assert samples["CH4"].tolist() == [15, 0.2, 0.1] and samples["latitude"].isna().all()


def test_the_complaints_gases():
    reading = read("complaint_samples")
    raw = pd.read_csv(CASES / "complaint_samples.csv", dtype=str)
    for name, header in zip(("CH4", "C2H6", "C3H8", "d13C_CH4", "d2H_CH4"), raw.columns[5:], strict=False):
        pd.testing.assert_series_equal(
            reading.data[name], raw[header].str.lstrip("<").astype(float), check_names=False
        )
        assert reading.data[f"{name}_censored"].tolist() == raw[header].str.startswith("<").tolist()
    assert list(reading.own.columns) == ["Well depth (m)"]
