import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.geo.grid import Area
from leakcore.water import score
from leakcore.workflows.lists import (
    SAMPLE_NAMES,
    AgeRange,
    Filter,
    NearWells,
    OneOf,
    Search,
    Threshold,
    Untested,
    Within,
)
from tests.water.waters import BRINY, FRESH, read

WELLS = pd.DataFrame(
    {
        "well_id": ["100/06-12-045-08W5/00", "37-125-00001", "a.c (Élan)", "abc"],
        "licensee": pd.Categorical(["Acme", None, "Brown", "Acme"]),
        "tier": pd.Categorical(["test first", "outside model", "watch", "not scored"]),
        "balanced_probability": [0.9, 0.7, 0.6, np.nan],
        "p25": [0.85, 0.5, 0.6, np.nan],
        "well_key": ["a", "b", "c", "d"],
        "spud_date": pd.Timestamp.today()
        - pd.to_timedelta(365.25 * np.array([30.01, 29.95, 30.95, np.nan]), "D"),
        "latitude": [54, 55, np.nan, 54],
        "longitude": [-114, -114, np.nan, -120],
        "label": pd.Categorical(["serious", None, None, None]),
    }
)


HIGH = OneOf("hazard", ("immediate action", "warning"))


@pytest.mark.parametrize(
    ("conditions", "rows"),
    [
        ([], [0, 1, 2, 3]),
        ([Threshold(0.6)], [0, 1]),
        ([Threshold(0.6, inclusive=True)], [0, 1, 2]),
        ([Threshold(0.0)], [0, 1, 2]),
        ([Threshold(0.6, "p25")], [0]),
        ([Threshold(0.6), Untested()], [1]),
        ([OneOf("licensee", ("Acme",)), OneOf("tier", ("not scored",))], [3]),
        ([Untested()], [1, 2, 3]),
        ([AgeRange(youngest=30)], [0, 2]),
        ([AgeRange(oldest=29)], [1]),
        ([AgeRange(30, 30)], [0, 2]),
        ([AgeRange(youngest=0)], [0, 1, 2]),
        ([Within(Area(-115, 53, -113, 54))], [0]),
        ([Search("100061204508w500")], [0]),
        ([Search("37 125")], [1]),
        ([Search("a.c (élan")], [2]),
        ([Search("ACME")], [0, 3]),
        ([Search("nan")], []),
    ],
)
def test_which_wells_pass(conditions, rows):
    chosen = Filter(*conditions)
    assert np.flatnonzero(chosen.mask(WELLS)).tolist() == rows
    assert bool(str(chosen)) == bool(conditions)


@given(st.text(st.characters(codec="utf-8"), max_size=12))
def test_any_id_finds_itself(well_id):
    assert Search(well_id).mask(pd.DataFrame({"well_id": [well_id]})).all()


def test_only_the_conditions_on_the_score_are_dropped_for_a_plan():
    others = (OneOf("licensee", ("Acme",)), AgeRange(30), Search("a"), Untested(), Within(Area(0, 0, 1, 1)))
    chosen = Filter(Threshold(0.6, "p25"), *others, OneOf("tier", ("watch",)))
    assert chosen.without_score() == Filter(*others)
    assert str(chosen).startswith(
        "lower quartile of the balanced probability above 0.6; licensee Acme; at least"
    )


@pytest.fixture(scope="module")
def samples():
    scored = score(read(FRESH, BRINY, FRESH | {"CH4": 1}, FRESH | {"Na": ""})).sort_index()
    return scored.assign(wells_nearby=pd.array([2, 0, 0, None], "Int64"))


@pytest.mark.parametrize(
    ("conditions", "rows"),
    [
        ([Threshold(0.0, "likelihood", inclusive=True)], [0, 1]),
        ([Threshold(0.8, "likelihood", inclusive=True)], [0]),
        ([HIGH], [0, 1, 3]),
        ([HIGH, OneOf("hazard", ("immediate action", "low"))], [1]),
        ([OneOf("status", ("insufficient data",))], [3]),
        ([OneOf("rule_flag", (True,))], [0]),
        ([Search("S2", SAMPLE_NAMES)], [2]),
        ([NearWells()], [0]),
    ],
)
def test_which_samples_pass(samples, conditions, rows):
    assert np.flatnonzero(Filter(*conditions).mask(samples)).tolist() == rows


def test_high_methane_hidden_for_want_of_a_nearby_well_is_named(samples):
    (warning,) = Filter(NearWells()).warnings(samples)
    assert "2 samples with 10 mg/L" in warning and "1 for lack of a location" in warning
    assert Filter(NearWells(), Search("S2", SAMPLE_NAMES)).warnings(samples) == []
    assert Filter(OneOf("status", ("insufficient data",))).warnings(samples) == []
