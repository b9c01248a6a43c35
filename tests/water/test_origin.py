import pandas as pd
import pytest

from leakcore.water import Thresholds, read_samples, score
from leakcore.water.origin import gas_origins
from tests.water.waters import read

WET = {"CH4": 16.043, "C2H6": 0.6014, "d13C_CH4": -35}
GAS = {"CH4": "", "CH4_gas": 90, "C2H6_gas": 2, "C3H8_gas": 1, "d13C_CH4": -35}


@pytest.mark.parametrize(
    ("sample", "origin"),
    [
        (WET, "thermogenic"),
        (GAS, "thermogenic"),
        (WET | {"C3H8": "<5"}, "thermogenic"),
        (WET | {"CH4": 1, "C2H6": 0.1}, "thermogenic"),
        (WET | {"d13C_CH4": -55}, "mixed"),
        (WET | {"d13C_CH4": ""}, "mixed"),
        (WET | {"C2H6": 0.29}, "mixed"),
        (WET | {"C2H6": "<5"}, "mixed"),
        (WET | {"C2H6": ""}, "mixed"),
        (WET | {"CH4_gas": 90, "C2H6_gas": 0.9}, "mixed"),
        (WET | {"C2H6": "<5", "d13C_CH4": -70}, "microbial"),
        (WET | {"C2H6": 0.01, "d13C_CH4": ""}, ""),
        (WET | {"CH4": 0.99}, ""),
        (WET | {"CH4": "<20"}, ""),
        (GAS | {"CH4_gas": 0.9}, ""),
    ],
)
def test_the_two_signs_and_the_floor(sample, origin):
    found = gas_origins(read(sample).data, Thresholds())["gas_origin"]
    assert found.astype("str").fillna("").tolist() == [origin]


def test_the_ratio_is_molar_and_a_bound_without_detected_ethane():
    found = gas_origins(read(WET, GAS, WET | {"C2H6": "<0.6014"}).data, Thresholds())
    assert found["C1_C2C3"].tolist() == pytest.approx([50, 30, 50], rel=1e-3)
    assert found["C1_C2C3_above"].tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("changed", "origin"), [({"d13c": -30}, "mixed"), ({"gas_ratio": 40}, "mixed"), ({"floor_mg_l": 20}, "")]
)
def test_an_agency_can_move_each_threshold(changed, origin):
    found = gas_origins(read(WET).data, Thresholds(**changed))["gas_origin"]
    assert found.astype("str").fillna("").tolist() == [origin]


@pytest.mark.slow
def test_colorado_is_assessed_whole_and_agrees_with_its_compilers(reference):
    path = reference / "water" / "colorado_gas.csv"
    scored, raw = score(read_samples(path)).sort_index(), pd.read_csv(path)
    assert len(scored) == len(raw) == scored["finding"].count()
    classed = raw["origin"].notna() & ((raw["methane_mgl"] >= 1) | (raw["methane_mol_pct"] >= 1))
    assert (scored["gas_origin"].astype("str") == raw["origin"])[classed].mean() >= 0.97
    assert "not assessed" not in set(scored["finding"][classed & (raw["ethane_mol_pct"] > 0)])
    origin = raw.dropna(subset="origin").groupby("site_id")["origin"].agg(lambda each: each.mode()[0])
    rose = scored.dropna(subset="methane_rise").groupby("site_id")["methane_rise"].any()
    microbial = rose[origin.reindex(rose.index) == "microbial"]
    assert len(microbial) > 200
    assert 0 < microbial.mean() <= 0.10


@pytest.mark.slow
def test_most_produced_gases_read_as_thermogenic(reference):
    scored = score(read_samples(reference / "water" / "produced_gases.csv")).dropna(
        subset=["CH4_gas", "C2H6_gas"]
    )
    shares = (scored["gas_origin"] == "thermogenic").groupby(scored["TYPE"]).mean()
    assert shares[["conventional", "shale"]].min() >= 0.70
