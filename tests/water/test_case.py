import pandas as pd
import pytest
from pyproj import Geod

from leakcore.water.case import around, wells_to_inspect

SEEN = pd.Timestamp("2020-06-01")
WELLS = pd.DataFrame(
    [
        ("after", 0.05, "2020-07-01", True),
        ("next door", 0.1, "1970-01-01", False),
        ("undated", 0.5, None, False),
        ("old", 0.8, "1990-01-01", False),
        ("new", 1.2, "2020-02-01", False),
        ("leaking", 1.8, "1980-01-01", True),
        ("new and far", 4.9, "2020-05-31", False),
    ],
    columns=["well_id", "distance_km", "spud_date", "leaked"],
).astype({"spud_date": "datetime64[s]"})


def test_a_new_well_and_a_leaking_one_move_up_and_a_later_one_goes_last():
    found = wells_to_inspect(WELLS, SEEN).set_index("well_id")
    assert found.index.tolist() == ["next door", "new", "undated", "leaking", "old", "new and far", "after"]
    assert found.at["new", "spudded"] == "2020-02-01, 4 months before the gas"


def test_without_a_sign_of_gas_spud_dates_do_not_count():
    found = wells_to_inspect(WELLS, pd.NaT)
    assert found["well_id"].tolist()[:5] == ["after", "next door", "undated", "leaking", "old"]


def test_distances_agree_with_pyproj_and_an_unplaced_row_is_never_near():
    places = pd.DataFrame({"latitude": [54.03, 54.0003, 55, None], "longitude": -115.0})
    found = around(pd.Series({"latitude": 54.0, "longitude": -115.0}), places, 5)
    true = [Geod(ellps="WGS84").inv(-115, 54, -115, latitude)[2] / 1000 for latitude in (54.0003, 54.03)]
    assert found["distance_km"].tolist() == pytest.approx(true, rel=0.005)
