import itertools
import time

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod

from leakcore import LeakcoreError
from leakcore.campaign import CrewBudget, LeakRate, PlanSettings, crew_table, make_plan, summary
from leakcore.campaign.plan import with_visit, without_visits
from leakcore.campaign.routing import solver
from leakcore.campaign.selection import FieldHistory
from leakcore.campaign.sheet import about
from leakcore.wells.splits import IF_IT_LEAKS, SERIOUS_LEAK

BASE = (52.0, -114.0)
SPHERE = Geod(a=6_371_008.8, f=0)
NEVER_TESTED = FieldHistory().latest


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr(solver, "ITERATIONS", 150)


def wells_at(latitude, longitude=-114.0, chance=None):
    ids = [f"W{n}" for n in range(len(latitude))]
    chance = np.linspace(0.6, 0.1, len(ids)) if chance is None else chance
    columns = {"rank": np.arange(len(ids)) + 1, "well_id": ids, "well_key": ids, "latitude": latitude}
    return pd.DataFrame(columns).assign(
        longitude=longitude,
        balanced_probability=chance,
        calibrated_probability=chance,
        calibrated_se=0.0,
        probability_of=SERIOUS_LEAK,
    )


def province(seed, count=150):
    random = np.random.default_rng(seed)
    wells = wells_at(random.normal(52, 1.5, count), random.normal(-114, 2, count))
    wells.loc[random.random(count) < 0.05, "latitude"] = np.nan
    return wells.assign(
        licensee=random.choice(list("AABCDE"), count), age_months=random.uniform(9, 900, count)
    )


def routed(wells, days=1, *, rules=None, water=None, **budget):
    chosen = PlanSettings(**(rules or {}), budget=CrewBudget((BASE,), days, **budget))
    return make_plan(wells, chosen, water=water)


def check_limits(plan):
    """Hours and money, worked out afresh from the coordinates."""
    budget, days, table = plan.settings.budget, plan.days.set_index("day"), crew_table(plan)
    road_km = 0
    for day, path in plan.paths.items():
        km = SPHERE.line_length(path["longitude"], path["latitude"]) / 1000 * budget.road_factor
        hours = km / budget.speed_kmh + (table["day"] == day).sum() * budget.visit_hours
        # A night's place is found on a straight line in degrees, which is not quite the great circle.
        assert hours <= budget.day_hours * (1.02 if budget.nights else 1.000001)
        assert hours == pytest.approx(days["hours"][day], rel=0.02, abs=0.01)
    for _, trip in days.groupby("trip"):
        base = budget.bases[trip["base"].iloc[0] - 1]
        stops = table[table["day"].isin(trip.index)]
        path = np.vstack([base, stops[["latitude", "longitude"]], base])
        road_km += SPHERE.line_length(path[:, 1], path[:, 0]) / 1000 * budget.road_factor
        assert len(trip) <= budget.nights + 1 and trip["crew"].nunique() == 1
    nights = len(days) - days["trip"].nunique()
    cost = len(days) * budget.day_cost + nights * budget.night_cost + road_km * budget.km_cost
    cost += len(table) * budget.test_cost
    assert days.index.is_unique and days["hours"].max() <= budget.day_hours
    assert len(days) <= (budget.days or np.inf) and cost <= (budget.money or np.inf) + 1e-6
    assert (plan.effort.cost or 0) == pytest.approx(cost, rel=0.001)
    assert (table["stop"] == table.groupby("day").cumcount() + 1).all()


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 99),
    limits=st.sampled_from([(1, None), (4, None), (9, None), (None, 7_000), (6, 5_000), (None, 2_500)]),
    hours=st.sampled_from([(10, 1.5), (8, 0.75), (7.5, 3)]),
    nights=st.integers(0, 2),
    costs=st.sampled_from([(900, 0.8, 150, 200), (0, 1.1, 400, 0), (1_000, 0, 0, 0)]),
    bases=st.sampled_from([(BASE,), (BASE, (53.5, -113.5))]),
    cap=st.sampled_from([None, 1, 3]),
    audit=st.sampled_from([0, 0.2]),
)
def test_no_day_exceeds_its_hours_no_plan_its_budget_and_every_rule_holds(
    seed, limits, hours, nights, costs, bases, cap, audit
):
    wells = province(seed)
    budget = CrewBudget(bases, limits[0], *hours, 70, 1.3, nights, 2, limits[1], *costs)
    must, barred = {"W90": "complaint", "W91": "order"}, {"W0": "sold", "W1": "flooded"}
    rules = PlanSettings(0, 8, audit, cap, must, barred, seed=seed, budget=budget)
    known = FieldHistory(reserved={"W2", "W3"}, retired={"W4"})
    plan = make_plan(wells, rules, keep=np.arange(150) % 7 != 6, tested=["W5", "W8"], history=known)
    check_limits(plan)
    chosen, named = plan.wells, set(plan.missed["name"])
    assert chosen["well_id"].is_unique and not named & set(chosen["well_id"])
    assert not set(chosen["well_id"]) & {*barred, "W2", "W3", "W4", "W5", "W8"}
    assert set(must) <= named | set(chosen["well_id"])
    free = chosen[~chosen["well_id"].isin(must)]
    assert (free.index % 7 != 6).all()
    assert (chosen["licensee"].value_counts()[free["licensee"]] <= (cap or np.inf)).all()
    if len(chosen) > 1:
        check_limits(without_visits(plan, [1]))


def test_the_same_seed_gives_the_same_plan_on_a_slow_machine(monkeypatch):
    first = crew_table(routed(province(1), 5, rules={"audit_share": 0.1}))
    clock = itertools.count(step=3_600)
    monkeypatch.setattr(time, "perf_counter", lambda: next(clock))
    pd.testing.assert_frame_equal(crew_table(routed(province(1), 5, rules={"audit_share": 0.1})), first)


@pytest.mark.parametrize("seed", range(3))
def test_a_small_day_is_the_best_of_all_possible_days(seed, monkeypatch):
    monkeypatch.undo()
    wells = province(seed, 60).dropna()[:9]
    places = [BASE, *wells[["latitude", "longitude"]].to_numpy()]
    km = np.array([[SPHERE.inv(a[1], a[0], b[1], b[0])[2] / 1000 for a in places] for b in places])
    chance = np.append(0, wells["calibrated_probability"])
    days = (day for stops in range(1, 5) for day in itertools.permutations(range(1, 10), stops))
    best = max(
        chance[[*day]].sum() for day in days if km[[0, *day], [*day, 0]].sum() / 100 + 2.4 * len(day) <= 12
    )
    plan = routed(wells, day_hours=12, visit_hours=2.4, speed_kmh=130)
    assert plan.outlook.finds["This plan"].expected == pytest.approx(best)


def test_near_wells_outdo_the_best_one_which_is_named_with_its_cost():
    plan = routed(wells_at([54, *[52.1] * 6], chance=[0.6, *[0.3] * 6]), day_cost=1_000, km_cost=1)
    [missed] = plan.missed.to_dict("records")
    # Two degrees are 222.4 km, there and back, on roads 1.3 times as long.
    assert (missed["name"], missed["km"], missed["crew_days"], round(missed["cost"])) == ("W0", 578, 1, 1578)
    finds = {choice: each.expected for choice, each in plan.outlook.finds.items()}
    assert (finds["This plan"], finds["Rank first"]) == pytest.approx((1.8, 0.6))
    assert "W0: rank 1; others give more for the time" in "\n".join(summary(plan))
    assert "estimates from straight lines" in summary(plan)[-1]


def test_a_far_must_visit_is_named_until_a_night_away_reaches_it():
    wells, rules = wells_at([52.1, 52.2, 55.5, np.nan]), {"must_visit": {"W2": "order", "W3": "order"}}
    plan = routed(wells, 3, rules=rules)
    assert 'this plan: "W2" (too far for one trip); "W3" (no location).' in "\n".join(summary(plan))
    assert "2 crew-days and 1,012 km" in about(plan)["Left out: W2"]
    overnight = routed(wells, 3, rules=rules, nights=1)
    check_limits(overnight)
    assert (overnight.wells["well_id"].iloc[0], overnight.effort.nights) == ("W2", 1)


def test_the_audit_is_the_lot_of_a_plan_by_visits_with_no_well_swapped():
    wells = province(2)
    plan = routed(wells, 8, rules={"audit_share": 0.5, "seed": 4})
    reached, missed = (rows[rows["chosen_because"] == "random audit"] for rows in (plan.wells, plan.missed))
    drawn = {*reached["well_id"], *missed["name"]}
    by_visits = make_plan(wells, PlanSettings(2 * len(drawn), audit_share=0.5, seed=4)).wells
    assert len(reached) and len(missed)
    assert drawn == set(by_visits["well_id"][by_visits["chosen_because"] == "random audit"])
    assert "None was drawn in their place" in "\n".join(summary(plan))


def test_water_sites_are_stops_by_their_latest_finding():
    water = pd.DataFrame(
        [
            ("1", "Cleared", "2020-01-01", "likely new gas", "", 52.1),
            ("2", "Cleared", "2024-01-01", "no sign of new gas", "", 52.1),
            ("3", "Ranch", "2024-01-01", "possibly new gas", "Measure d13C.", 52.2),
            ("4", "Remote", "2024-01-01", "likely new gas", "", 59.0),
            ("5", "Farm", "2024-01-01", "likely new gas", "", 52.3),
        ],
        columns=["sample_id", "site_id", "sample_date", "finding", "measure_next", "latitude"],
    ).assign(longitude=-114.0)
    wells = wells_at(np.linspace(52, 53, 30))
    plan = routed(wells, 2, water=water, water_sites=2)
    check_limits(plan)
    stops = crew_table(plan).query("visit_type == 'water'")
    assert dict(stops[["site_id", "sample_for"]].to_numpy()) == {
        "Farm": "Measure dissolved methane again.",
        "Ranch": "Measure d13C.",
    }
    assert 'Water sites that are not in this plan: "Remote" (too far for one trip).' in summary(plan)
    assert routed(wells, 2, water=water).sites["site_id"].tolist() == ["Farm"]
    assert routed(wells, 2, water=water, water_sites=0).sites.empty


def test_a_priority_is_collected_and_promises_no_finds():
    wells = wells_at([52.1, 52.1, 51.9])[["rank", "well_id", "latitude", "longitude"]]
    plan = routed(wells.assign(priority=[90, 50, 0]), visit_hours=4)
    assert (plan.wells["well_id"].tolist(), plan.outlook.finds) == (["W0", "W1"], {})


def test_finds_need_a_leak_rate_as_they_do_by_visits():
    wells = wells_at([52.1, 52.2], chance=[0.5, 0.3]).assign(probability_of=IF_IT_LEAKS)
    assert routed(wells).outlook.unit == "serious leaks, if every well leaked"
    outlook = routed(wells, rules={"leak_rate": LeakRate(0.1)}).outlook
    assert (outlook.unit, outlook.finds["This plan"].expected) == ("serious leaks", pytest.approx(0.08))


def test_an_edit_keeps_the_other_days_and_the_budget():
    wells = wells_at([*np.linspace(52, 52.2, 14), 58])
    plan = routed(wells, 2)
    with pytest.raises(LeakcoreError, match="does not fit"):
        with_visit(plan, wells, "W13", "order", NEVER_TESTED)
    shorter = without_visits(plan, [3])
    assert shorter.wells["day"].equals(plan.wells["day"].drop(2))
    again = with_visit(shorter, wells, "W13", "order", NEVER_TESTED)
    check_limits(again)
    assert again.wells["day"].iloc[-1] == plan.wells["day"][2]
    with pytest.raises(LeakcoreError, match="does not fit"):
        with_visit(shorter, wells, "W13", "order", NEVER_TESTED, begun=[plan.wells["trip"][2]])


@pytest.mark.parametrize(
    ("latitude", "message"), [(30.0, "No well can be reached"), (np.nan, "no locations")]
)
def test_wells_that_cannot_be_routed_are_refused(latitude, message):
    with pytest.raises(LeakcoreError, match=message):
        routed(wells_at([latitude]))
