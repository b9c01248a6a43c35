import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leakcore import LeakcoreError
from leakcore.campaign import PlanSettings, make_plan
from leakcore.campaign.near_water import near_water
from leakcore.geo.neighbours import neighbours
from leakcore.wells.reading.identifiers import well_keys


def test_the_best_wells_are_chosen_in_order(planned):
    assert planned(3) == ["W001", "W002", "W003"]


def test_filters_follow_the_rows_in_any_order(scores):
    shuffled = scores.sample(frac=1, random_state=0)
    plan = make_plan(shuffled, PlanSettings(2), keep=(shuffled["rank"] % 10 == 0).to_numpy())
    assert plan.wells["well_id"].to_dict() == {9: "W010", 19: "W020"}
    assert plan.left_out == {"outside the filters or area": 90}


def test_tested_labelled_and_excluded_wells_are_left_out_and_counted(scores):
    scores["label"] = pd.Series({1: "non serious"})
    rules = PlanSettings(2, excluded={"W004": "flooded road"})
    plan = make_plan(scores, rules, tested=[scores["well_key"][0]])
    assert plan.wells["well_id"].tolist() == ["W003", "W005"]
    assert plan.left_out == {"already tested": 2, "excluded": 1}


def test_wells_that_were_not_scored_get_the_visits_that_are_left(scores):
    scores.loc[2:, ["rank", "balanced_probability", "calibrated_probability"]] = np.nan
    plan = make_plan(scores, PlanSettings(3))
    assert plan.wells["chosen_because"].tolist() == ["rank", "rank", "no ranked well left"]
    assert plan.outlook.uncounted == 1


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 99), st.integers(0, 2**40))
def test_no_other_well_and_no_ranking_changes_a_wells_lot(scores, row, seed):
    def audit(table, **rules):
        wells = make_plan(table, PlanSettings(20, audit_share=0.5, seed=seed, **rules)).wells
        return set(wells["well_id"][wells["chosen_because"] == "random audit"])

    drawn, other = audit(scores), scores["well_id"][row]
    assert drawn - audit(scores, excluded={other: "sold"}) == drawn & {other}
    assert audit(scores.assign(rank=101 - scores["rank"])) == drawn


def test_tested_wells_can_be_chosen_again(planned, scores):
    assert planned(1, tested=[scores["well_key"][0]], skip_tested=False) == ["W001"]


def test_a_must_visit_well_passes_every_sieve_and_carries_its_reason(scores):
    rules = PlanSettings(2, must_visit={"W090": "landowner complaint"})
    plan = make_plan(scores, rules, keep=np.arange(100) < 5, tested=[scores["well_key"][89]])
    assert plan.wells[["well_id", "chosen_because"]].to_numpy().tolist() == [
        ["W090", "must visit: landowner complaint"],
        ["W001", "rank"],
    ]


def test_two_events_of_one_well_get_one_visit_and_any_spelling_names_it(scores, planned):
    scores.loc[:1, "well_id"] = ["100/06-12-045-08W5/00", "100/06-12-045-08W5/02"]
    scores["well_key"] = well_keys(scores["well_id"])
    assert planned(2) == ["100/06-12-045-08W5/00", "W003"]
    assert planned(2, excluded={"100061204508W500": "sold"}) == ["W003", "W004"]


def test_the_cap_holds_across_spellings_and_counts_must_visits(scores, planned):
    scores.loc[1, "licensee"], scores.loc[2, "licensee"] = "BIG OIL  LTD", None
    assert planned(4, licensee_cap=2, must_visit={"W009": "order"}) == ["W009", "W001", "W003", "W011"]


def test_the_audit_is_a_fair_sample_of_all_wells_the_best_included(scores):
    plans = (make_plan(scores, PlanSettings(20, audit_share=0.5, seed=seed)).wells for seed in range(40))
    ranks = np.concatenate([wells["rank"][wells["chosen_because"] == "random audit"] for wells in plans])
    # 400 draws: 100 a quarter, give or take 9.
    assert np.histogram(ranks, [1, 26, 51, 76, 101])[0] == pytest.approx([100] * 4, abs=25)
    assert (ranks <= 10).sum() > 20


def test_a_small_audit_share_still_gives_one_visit():
    assert [PlanSettings(n, audit_share=0.1).audit_visits for n in (3, 25, 40)] == [1, 3, 4]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"visits": 0}, "number of visits must be from 1"),
        ({"visits": 5, "audit_share": 10}, "audit share must be from 0 to 0.5"),
        ({"visits": 5, "audit_share": float("nan")}, "audit share"),
        ({"visits": 5, "licensee_cap": 0}, "cap for each licensee"),
        ({"visits": 5, "excluded": {"W001": " "}}, "Give a reason"),
        ({"visits": 5, "excluded": {"W0001": "typo"}}, 'No scored well has the ID "W0001"'),
        ({"visits": 5, "excluded": {"W001": "a"}, "must_visit": {"W001": "b"}}, "cannot be both"),
        ({"visits": 1, "must_visit": {"W001": "a", "W002": "b"}}, "Raise the number of visits"),
        ({"visits": 5, "water_visits": 2}, "need scored water samples"),
        ({"visits": 5, "keep": np.zeros(100, bool)}, "No well is left to visit: 100 outside"),
    ],
)
def test_an_impossible_plan_is_refused_by_its_cause(planned, rules, cause):
    with pytest.raises(LeakcoreError, match=cause):
        planned(**rules)


def test_a_cap_needs_licensees_and_ranks_need_one_model(scores):
    with pytest.raises(LeakcoreError, match="name no licensee"):
        make_plan(scores.drop(columns="licensee"), PlanSettings(5, licensee_cap=1))
    with pytest.raises(LeakcoreError, match="more than one model"):
        make_plan(pd.concat([scores, scores.assign(model="other")]), PlanSettings(5))


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 130), st.floats(0, 0.5), st.integers(1, 5), st.integers(0, 9))
def test_any_plan_fills_what_it_can_within_its_rules(scores, visits, audit_share, cap, seed):
    rules = PlanSettings(visits, audit_share=audit_share, licensee_cap=cap, seed=seed)
    before = scores.copy()
    wells = make_plan(scores, rules).wells
    assert len(wells) == min(visits, scores["licensee"].value_counts().clip(upper=cap).sum())
    assert wells["well_id"].is_unique
    assert wells["licensee"].value_counts().max() <= cap
    pd.testing.assert_frame_equal(scores, before)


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


def test_the_finding_leads_and_a_sites_samples_share_one_turn(scores, planned, water):
    water = water.assign(finding=["likely new gas"] * 2 + ["no sign of new gas"], status="below 10 mg/L")
    assert planned(2, water=water, water_km=2, water_visits=2) == ["W050", "W080"]
    assert planned(2, water=water.assign(site_id="Farm"), water_km=2, water_visits=2) == ["W050", "W051"]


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
