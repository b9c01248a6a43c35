import numpy as np
import pytest
from scipy import stats

from leakcore import LeakcoreError
from leakcore.campaign import LeakRate, PlanSettings, make_plan, summary
from leakcore.campaign.expected_finds import (
    FINDS,
    OLDEST_FIRST,
    PER_100_LEAKING,
    PLAN,
    RANDOM,
    expected_finds,
)
from leakcore.wells.splits import IF_IT_LEAKS


def expected(plan):
    return {choice: finds.expected for choice, finds in plan.outlook.finds.items()}


def test_the_plan_stands_beside_oldest_first_and_random(scores):
    plan = make_plan(scores, PlanSettings(10))
    assert plan.outlook.unit == FINDS
    assert expected(plan) == pytest.approx({PLAN: 4.75, OLDEST_FIRST: 0.25, RANDOM: 2.5})


def test_wells_of_one_age_do_not_lend_the_models_order_to_oldest_first(scores):
    scores = scores.assign(age_months=50.0, well_id=scores["well_id"].to_numpy()[::-1])
    assert expected(make_plan(scores, PlanSettings(10)))[OLDEST_FIRST] == pytest.approx(0.25)


def test_the_curve_rises_through_the_plan_and_beyond(scores):
    plan = make_plan(scores, PlanSettings(20, audit_share=0.1))
    curve = plan.outlook.curve.query("choice == @PLAN").set_index("visits")["expected"]
    assert curve.is_monotonic_increasing
    assert (curve[20], curve.index[-1]) == (pytest.approx(plan.wells["calibrated_probability"].sum()), 50)


def test_an_if_it_leaks_model_gives_finds_only_with_a_leak_rate(scores):
    scores["probability_of"] = IF_IT_LEAKS
    without, given = (make_plan(scores, PlanSettings(10, leak_rate=rate)) for rate in (None, LeakRate(0.1)))
    assert (without.outlook.unit, expected(without)[PLAN]) == (PER_100_LEAKING, pytest.approx(47.5))
    assert any("Expected finds need a leak rate" in line for line in summary(without))
    assert (given.outlook.unit, expected(given)[PLAN]) == (FINDS, pytest.approx(0.475))


def test_a_table_that_does_not_say_what_its_probability_is_of_promises_no_finds(scores):
    assert make_plan(scores.drop(columns="probability_of"), PlanSettings(5)).outlook.unit == PER_100_LEAKING
    assert (
        make_plan(scores.assign(probability_of=IF_IT_LEAKS.upper()), PlanSettings(5)).outlook.unit
        == PER_100_LEAKING
    )


def test_a_leak_rate_is_not_applied_twice(scores):
    assert expected(make_plan(scores, PlanSettings(10, leak_rate=LeakRate(0.1))))[PLAN] == pytest.approx(4.75)


def test_wells_outside_the_model_give_no_finds(scores):
    scores.loc[:3, "calibrated_probability"] = np.nan
    plan = make_plan(scores, PlanSettings(10))
    assert (plan.outlook.uncounted, expected(plan)[PLAN]) == (4, pytest.approx(2.79))
    assert make_plan(scores, PlanSettings(4)).outlook.finds == {}
    assert make_plan(scores.assign(calibrated_probability=np.nan), PlanSettings(4)).outlook.curve.empty


@pytest.mark.parametrize("wells", [40, 400, 4000])
def test_the_interval_holds_90_percent_of_the_exact_distribution(wells):
    probability = np.random.default_rng(wells).uniform(0.05, 0.9, wells)
    finds, exact = expected_finds(probability, np.zeros(wells)), stats.poisson_binom(probability)
    assert exact.cdf(finds.high) - exact.cdf(finds.low - 1) == pytest.approx(0.9, abs=0.25 / wells**0.5)


@pytest.mark.parametrize("visits", [100, 2000])
def test_the_interval_allows_for_shared_calibration_error_and_a_measured_leak_rate(visits):
    random, held = np.random.default_rng(visits), []
    for _ in range(600):
        stated, leak_rate = random.uniform(0.2, 0.6, visits), random.uniform(0.1, 0.4)
        found = (random.random(visits) < leak_rate * stated * (1 + 0.15 * random.normal())).sum()
        measured = LeakRate.measured(random.binomial(60, leak_rate), 60)
        finds = expected_finds(stated, 0.15 * stated, measured)
        held.append(finds.low <= found <= finds.high)
    assert np.mean(held) == pytest.approx(0.9, abs=0.035)


@pytest.mark.parametrize(("probability", "ends"), [(0.0, (0, 0)), (1.0, (5, 5)), (1e-6, (0, 0))])
def test_certainty_has_no_width(probability, ends):
    finds = expected_finds(np.full(5, probability), np.zeros(5))
    assert (finds.low, finds.high) == ends


@pytest.mark.parametrize("rate", [0, 5, float("nan")])
def test_a_leak_rate_is_a_share(rate):
    with pytest.raises(LeakcoreError, match="share above 0 and at most 1"):
        LeakRate(rate)
