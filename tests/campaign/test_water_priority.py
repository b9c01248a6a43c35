import numpy as np
import pandas as pd
import pytest

from leakcore import LeakcoreError
from leakcore.campaign import PlanSettings, make_plan
from leakcore.campaign.selection import near_water
from leakcore.geo.neighbours import neighbours


@pytest.fixture
def water():
    """Samples on top of W051, W081 and W001."""
    return pd.DataFrame(
        {
            "sample_id": ["A", "B", "C"],
            "status": ["likely anomalous", "likely anomalous", "possibly anomalous"],
            "latitude": [52.5, 52.8, 52.0],
            "longitude": -114.0,
            "sample_date": pd.to_datetime(["2020-01-01", None, "2020-01-01"]),
        }
    )


def test_wells_are_marked_without_changing_the_list_or_a_probability(scores, water):
    marked, plain = (make_plan(scores, PlanSettings(60, water_km=2), water=each) for each in (water, None))
    assert marked.wells.set_index("well_id")["near_water"].dropna().to_dict() == {
        "W050": "1.1 km from sample A",
        "W051": "0.0 km from sample A",
        "W052": "1.1 km from sample A",
    }
    pd.testing.assert_frame_equal(*(plan.wells.drop(columns="near_water") for plan in (marked, plain)))
    assert marked.outlook.finds == plain.outlook.finds


def test_water_visits_go_round_the_sites_as_a_reason_of_their_own(scores, water):
    wells = make_plan(scores, PlanSettings(4, water_km=2, water_visits=3), water=water).wells
    assert wells["well_id"].tolist() == ["W050", "W051", "W080", "W001"]
    assert wells["chosen_because"].tolist() == ["near anomalous water"] * 3 + ["rank"]
    assert wells["calibrated_probability"].equals(scores["calibrated_probability"][wells.index])


def test_a_well_drilled_after_the_sample_is_not_near_it(scores, planned, water):
    scores.loc[[49, 79], "age_months"] = 6
    assert planned(2, water=water, water_km=2, water_visits=2) == ["W051", "W080"]


@pytest.mark.parametrize("change", [{"status": "below 10 mg/L"}, {"latitude": float("nan")}])
def test_unusable_water_visits_return_to_the_ranking(planned, water, change):
    assert planned(2, water=water.assign(**change), water_visits=2) == ["W001", "W002"]


def test_synthetic_or_unscored_water_is_refused(planned, water):
    with pytest.raises(LeakcoreError, match="synthetic"):
        planned(2, water=water.assign(synthetic=True))
    with pytest.raises(LeakcoreError, match="no status column"):
        planned(2, water=water.drop(columns="status"))


@pytest.mark.parametrize("radius_km", [0.01, 2, 30])
def test_the_quick_sieve_loses_no_well(radius_km):
    random = np.random.default_rng(0)
    wells, samples = (
        pd.DataFrame(random.normal([52, -114], radius_km / 20, (n, 2)), columns=["latitude", "longitude"])
        for n in (2000, 30)
    )
    near = near_water(
        wells.assign(age_months=np.nan), samples.assign(sample_id="", sample_date=pd.NaT), radius_km
    )
    assert near.index.tolist() == np.flatnonzero(neighbours(wells, samples, radius_km).within).tolist() != []
