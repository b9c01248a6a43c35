import pytest

from leakcore.errors import LeakcoreError
from leakcore.water import fisher_p, flagged_rates, groupings, score
from tests.water.waters import BRINY, FRESH, demo_reading, read

LOW = FRESH | {"CH4": 1}


def test_the_papers_fisher_tests():
    assert fisher_p(42, 2983, 4, 795) == pytest.approx(0.043, abs=0.0005)
    assert fisher_p(42, 2983, 1, 78) == pytest.approx(1.0)


def test_rates_by_sample_and_by_site_count_every_scorable_panel():
    rows = [
        *[(FRESH, "a", "North")] * 3,
        (LOW, "b", "NORTH"),
        (BRINY, "c", "North"),
        (LOW | {"Na": ""}, "d", "North"),
        (FRESH | {"CH4": ""}, "e", "North"),
        (LOW, "f", "South"),
        (LOW, "g", "South"),
    ]
    scored = score(read(*(water | {"site_id": site, "County": county} for water, site, county in rows)))
    rates = flagged_rates(scored, "county")
    assert rates[["group", "counting", "flagged", "total"]].to_numpy().tolist() == [
        ["North", "samples", 3, 5],
        ["South", "samples", 0, 2],
        ["North", "sites", 1, 3],
        ["South", "sites", 0, 2],
    ]
    assert rates["p_value"][0] == pytest.approx(3 / 7)
    assert (rates["low"][0], rates["high"][0]) == pytest.approx((0.231, 0.882), abs=0.001)


def test_the_demos_leakiest_region_stands_out():
    scored = score(demo_reading())
    assert groupings(scored) == ["region", "map square", "sampling year"]
    worst = flagged_rates(scored, "region").query("counting == 'sites'").nlargest(1, "rate").iloc[0]
    assert worst["group"] == "West"
    assert worst["p_value"] < 0.05


@pytest.mark.parametrize("by", ["region", "map square", "sampling year", "hazard"])
def test_every_grouping_accounts_for_every_sample(by):
    scored = score(demo_reading())
    rates = flagged_rates(scored, by, threshold=0.8).query("counting == 'samples'")
    assert rates["total"].sum() == scored["scorable"].sum()
    assert rates["flagged"].sum() == (scored["status"] == "likely anomalous").sum()


def test_a_site_sampled_in_two_years_is_one_site_overall():
    scored = score(read(*(FRESH | {"site_id": "a", "sample_date": f"{year}-01-20"} for year in (2019, 2020))))
    assert flagged_rates(scored)["total"].tolist() == [2, 1]
    assert flagged_rates(scored, "sampling year")["total"].tolist() == [1, 1, 1, 1]


def test_a_map_square_is_named_by_its_centre():
    scored = score(read(FRESH | {"latitude": 40.1, "longitude": -80.2}, FRESH))
    assert set(flagged_rates(scored, "map square")["group"]) == {"40.125 N, 80.125 W", "(blank)"}


@pytest.mark.parametrize(("by", "message"), [("basin", 'no column "basin"'), ("sample_id", "at most 200")])
def test_a_column_that_cannot_group_is_refused(by, message):
    with pytest.raises(LeakcoreError, match=message):
        flagged_rates(score(demo_reading()), by)


def test_measurements_are_not_offered_as_regions():
    own = [
        {"Benzene": "<0.5", "Sr": 1.2, "District": 1, "Use": "stock"},
        {"Benzene": 0.7, "Sr": "", "District": 2, "Use": "house"},
    ]
    assert groupings(score(read(*(FRESH | columns for columns in own)))) == ["District", "Use"]
