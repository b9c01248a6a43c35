import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.workflows.lists import WellFilter

WELLS = pd.DataFrame(
    {
        "well_id": ["100/06-12-045-08W5/00", "37-125-00001", "a.c (Élan)", "abc"],
        "licensee": pd.Categorical(["Acme", None, "Brown", "Acme"]),
        "tier": pd.Categorical(["test first", "outside model", "watch", "not scored"]),
        "balanced_probability": [0.9, 0.7, 0.6, np.nan],
        "p25": [0.85, 0.5, 0.6, np.nan],
        "well_key": ["a", "b", "c", "d"],
        "age_months": [360, 359.5, 371.9, np.nan],
        "label": pd.Categorical(["serious", None, None, None]),
    }
)


@pytest.mark.parametrize(
    ("chosen", "rows"),
    [
        (WellFilter(), [0, 1, 2, 3]),
        (WellFilter(0.6), [0, 1]),
        (WellFilter(0.0), [0, 1, 2]),
        (WellFilter(0.6, "p25"), [0]),
        (WellFilter(0.6, untested=True), [1]),
        (WellFilter(licensees=("Acme",), tiers=("not scored",)), [3]),
        (WellFilter(untested=True, visited=("b", "z")), [2, 3]),
        (WellFilter(youngest=30), [0, 2]),
        (WellFilter(oldest=29), [1]),
        (WellFilter(youngest=30, oldest=30), [0, 2]),
        (WellFilter(youngest=0), [0, 1, 2]),
        (WellFilter(search="100061204508w500"), [0]),
        (WellFilter(search="37 125"), [1]),
        (WellFilter(search="a.c (élan"), [2]),
        (WellFilter(search="ACME"), [0, 3]),
        (WellFilter(search="nan"), []),
    ],
)
def test_which_wells_pass(chosen, rows):
    assert np.flatnonzero(chosen.mask(WELLS)).tolist() == rows
    assert bool(chosen.conditions()) == (chosen != WellFilter())


@given(st.text(st.characters(codec="utf-8"), max_size=12))
def test_any_id_finds_itself(well_id):
    assert WellFilter(search=well_id).mask(pd.DataFrame({"well_id": [well_id]})).all()
