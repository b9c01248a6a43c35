"""The controls for what a plan may spend: visits, crew-days or money."""

from typing import Any

import streamlit as st

from leakcore.campaign.routing.budget import MAX_CREWS, MAX_DAYS, MAX_NIGHTS, CrewBudget, parse_base
from leakcore.campaign.routing.comparison import CREW_DAYS, MONEY
from leakcore.campaign.settings import MAX_TRIP_SIZE, MAX_VISITS, PlanSettings
from leakcore.errors import LeakcoreError

VISITS = "visits"
# Each field's label, least, most and step.
_WORK: dict[str, Any] = {
    "crews": ("Crews at each base", 1, MAX_CREWS, 1),
    "day_hours": ("Hours in a day", 1.0, 24.0, 0.5),
    "visit_hours": ("Hours at each stop", 0.05, 23.0, 0.25),
    "nights": ("Most nights away in a trip", 0, MAX_NIGHTS, 1),
    "speed_kmh": ("Driving speed (km/h)", 1.0, 300.0, 5.0),
    "road_factor": ("Road km for each straight km", 1.0, 5.0, 0.1),
}
_COSTS: dict[str, Any] = {
    "day_cost": ("Cost of a crew-day", 0.0, None, 100.0),
    "km_cost": ("Cost of a kilometre", 0.0, None, 0.1),
    "test_cost": ("Cost of a test or sample", 0.0, None, 50.0),
    "night_cost": ("Cost of a night away", 0.0, None, 50.0),
}
_STARTS = {"visits": 40, "trip": 8, "days": 20, "money": 50_000.0} | {
    name: getattr(CrewBudget, name) for name in _WORK | _COSTS
}


def budget_controls() -> dict[str, Any]:
    """A row of widgets, and what they hold: `visits` and `trip_size`, or else a `CrewBudget`'s fields."""
    for name, start in _STARTS.items():
        st.session_state.setdefault(f"plan.{name}", start)
    by = st.selectbox(
        "Plan by", (VISITS, CREW_DAYS, MONEY), format_func=str.capitalize, width=125, **_kept("by")
    )
    if by == VISITS:
        return {
            VISITS: st.number_input("Visits", 1, MAX_VISITS, width=130, **_kept("visits")),
            "trip_size": st.number_input("Wells per trip", 1, MAX_TRIP_SIZE, width=130, **_kept("trip")),
        }
    stated: dict[str, Any] = {}
    if by == CREW_DAYS:
        stated["days"] = st.number_input("Crew-days", 1, MAX_DAYS, width=100, **_kept("days"))
    else:
        stated["money"] = st.number_input("Money", 1.0, step=1e3, format="%.0f", width=110, **_kept("money"))
    hint = "A town, or a latitude and longitude such as 52.27, -113.81. Put a semicolon between bases."
    stated["bases"] = st.text_input(
        "Bases", placeholder="Town, or lat, lon", help=hint, width=170, **_kept("bases")
    )
    with st.popover("Hours and costs", icon=":material/schedule:"):
        for column, inputs in zip(st.columns(2), (_WORK, _COSTS), strict=True):
            for name, (label, least, most, step) in inputs.items():
                stated[name] = column.number_input(label, least, most, step=step, **_kept(name))
        if by == CREW_DAYS:
            stated["money"] = column.number_input(
                "Most to spend", 1.0, None, None, placeholder="No limit", **_kept("most money")
            )
        else:
            stated["days"] = column.number_input(
                "Most crew-days", 1, MAX_DAYS, None, placeholder="No limit", **_kept("most days")
            )
    return stated


def _kept(name: str) -> dict[str, Any]:
    return {"key": f"plan.{name}", "persist_state": "session"}


class NoBaseError(LeakcoreError):
    """Nothing is wrong yet: the page is waiting for a base."""


def crew_budget(stated: dict[str, Any], water_sites: int | None) -> CrewBudget:
    """From what `budget_controls` gave."""
    bases = tuple(parse_base(each) for each in stated["bases"].split(";") if each.strip())
    if not bases:
        raise NoBaseError(
            "Under Bases, type the town that the crews start from, or its latitude and longitude."
        )
    others = {name: value for name, value in stated.items() if name != "bases"}
    return CrewBudget(bases, water_sites=water_sites, **others)


def budget_values(settings: PlanSettings) -> dict[str, Any]:
    """What the controls must hold to show a saved plan's budget."""
    if (budget := settings.budget) is None:
        return {"by": VISITS, "visits": settings.visits, "trip": settings.trip_size}
    values = {name: getattr(budget, name) for name in _WORK | _COSTS}
    values |= {
        "bases": "; ".join(f"{north}, {east}" for north, east in budget.bases),
        "water sites": budget.water_sites,
    }
    if budget.days is None:
        return values | {"by": MONEY, "money": budget.money, "most days": None}
    return values | {"by": CREW_DAYS, "days": budget.days, "most money": budget.money}
