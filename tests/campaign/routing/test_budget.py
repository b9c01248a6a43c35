import pytest

from leakcore import LeakcoreError
from leakcore.campaign import CrewBudget, PlanSettings
from leakcore.campaign.routing.budget import parse_base

BASES = ((52.27, -113.81),)


@pytest.mark.parametrize("typed", ["52.27,-113.81", " 52.27  \N{MINUS SIGN}113.81", "red deer"])
def test_a_base_is_degrees_or_a_town(typed):
    assert parse_base(typed) == pytest.approx(BASES[0], abs=0.05)


@pytest.mark.parametrize("typed", ["52,27,-113,81", "52.27", "Nowhere at all"])
def test_another_base_is_refused(typed):
    with pytest.raises(LeakcoreError, match="latitude and a longitude"):
        parse_base(typed)


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({}, "crew-days, an amount of money"),
        ({"days": 0}, "crew-days must be from 1"),
        ({"days": 1, "bases": ()}, "needs a base"),
        ({"days": 1, "bases": ((-113.81, 52.27),)}, "comes first"),
        ({"days": 1, "speed_kmh": float("nan")}, "driving speed"),
        ({"days": 1, "visit_hours": 10}, "no time to drive"),
        ({"days": 900}, "at most 2,500"),
        ({"money": 900, "km_cost": 1}, "cost of a day or of a test"),
        ({"days": 5, "money": 900}, "give a cost"),
        ({"money": 900, "day_cost": 1_000}, "does not pay"),
    ],
)
def test_a_budget_that_cannot_be_used_says_why(stated, message):
    with pytest.raises(LeakcoreError, match=message):
        CrewBudget(**{"bases": BASES} | stated)


def test_a_plan_has_one_kind_of_budget():
    with pytest.raises(LeakcoreError, match="not by both"):
        PlanSettings(5, budget=CrewBudget(BASES, 1))
