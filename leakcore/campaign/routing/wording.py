"""What is said of a plan by crew-days or money. Of a plan by visits, each function says nothing."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from leakcore.campaign.routing.budget import CrewBudget
from leakcore.campaign.routing.missed import NO_LOCATION, NO_ROOM, TOO_FAR
from leakcore.campaign.routing.selection import WATER
from leakcore.campaign.selection import AUDIT, DUE, MUST_VISIT, NEAR_WATER, RANK
from leakcore.tables.reading import counted, listed

if TYPE_CHECKING:
    from leakcore.campaign.plan import Plan

_CLAIMS = {
    MUST_VISIT: "Must-visit wells",
    AUDIT: "Wells drawn for the audit",
    WATER: "Water sites",
    DUE: "Wells due for retest",
    NEAR_WATER: "Wells near anomalous water",
}
_NAMED_IN_SUMMARY = 5
_UNSPENT = 0.9


def effort(plan: "Plan") -> str:
    """What follows the number of visits in a headline."""
    if (spent := plan.effort) is None or plan.sites is None:
        return ""
    water = f"and {counted(len(plan.sites), 'water stop')} " if len(plan.sites) else ""
    parts = [f"about {spent.km:,.0f} km by road"]
    if spent.nights:
        parts.append(f"{counted(spent.nights, 'night')} away")
    if spent.cost is not None:
        parts.append(f"cost {spent.cost:,.0f}")
    return f"{water}in {counted(spent.crew_days, 'crew-day')} ({', '.join(parts)})"


def travel(budget: CrewBudget) -> str:
    """How far the hours can be trusted."""
    return (
        f"Travel times are estimates from straight lines, times {budget.road_factor:g} for the roads, at "
        f"{budget.speed_kmh:g} km/h. They know no river, locked gate or winter road."
    )


def cautions(plan: "Plan") -> list[str]:
    """The stops that the rules asked for and the plan lacks, and any budget that is left."""
    missed, budget, spent = plan.missed, plan.settings.budget, plan.effort
    if missed is None or budget is None or spent is None:
        return []
    said, kinds = [], missed["chosen_because"].mask(missed["visit_type"] == WATER, WATER)
    for kind, words in _CLAIMS.items():
        stops = missed[kinds == kind]
        named = {why: stops["name"][stops["why"] == why].tolist() for why in (TOO_FAR, NO_ROOM, NO_LOCATION)}
        if causes := [f"{listed(names)} ({why})" for why, names in named.items() if names]:
            said.append(f"{words} that are not in this plan: {'; '.join(causes)}.")
        if causes and kind == AUDIT:
            said[-1] += " None was drawn in their place, so the audit speaks only for wells within reach."
    days_left = budget.days is None or spent.crew_days < budget.days
    if days_left and (budget.money is None or (spent.cost or 0) < _UNSPENT * budget.money):
        said.append(f"The plan takes less than its budget of {_allowed(budget)}.")
    return said


def notes(plan: "Plan") -> list[str]:
    """The best wells that were left out for distance, and how travel was estimated."""
    if plan.missed is None or plan.settings.budget is None:
        return []
    said, ranked = [], plan.missed[plan.missed["chosen_because"] == RANK]
    if len(ranked):
        said.append(f"Left out for distance: {counted(len(ranked), 'high-ranked well')}. The best of them:")
        said += [
            f"  {row['name']}: {_reaching(row)}" for row in ranked[:_NAMED_IN_SUMMARY].to_dict("records")
        ]
    if plan.sites_left:
        said.append(f"With signs of new gas, and not in this plan: {counted(plan.sites_left, 'water site')}.")
    return [*said, travel(plan.settings.budget)]


def _reaching(missed: dict[Any, Any]) -> str:
    why = f"rank {missed['rank']:,.0f}" if missed["chosen_because"] == RANK else missed["chosen_because"]
    if missed["why"] == NO_LOCATION:
        return f"{why}; {NO_LOCATION}."
    cost = "" if pd.isna(missed["cost"]) else f", and cost {missed['cost']:,.0f}"
    return (
        f"{why}; {missed['why']}. It would add {missed['detour_hours']:.1f} hours to the nearest trip, or "
        f"alone take {counted(int(missed['crew_days']), 'crew-day')} and {missed['km']:,.0f} km{cost}."
    )


def _allowed(budget: CrewBudget) -> str:
    limits = [] if budget.days is None else [counted(budget.days, "crew-day")]
    return " and ".join(limits if budget.money is None else [*limits, f"{budget.money:,.0f} in money"])


def facts(plan: "Plan") -> dict[str, object]:
    """For the About sheet, where every stop that was left out is named."""
    if plan.missed is None or (budget := plan.settings.budget) is None:
        return {}
    bases = (f"{number}: {north}, {east}" for number, (north, east) in enumerate(budget.bases, 1))
    return {
        "Budget": _allowed(budget),
        "Bases": "\n".join(bases),
        "Days": f"At most {budget.day_hours:g} hours, with {budget.visit_hours:g} at each stop, and "
        f"{counted(budget.nights, 'night')} away in a trip. leg_km is the straight line from the stop "
        "before, or from the base.",
        "Travel": travel(budget),
        "Costs": budget.priced
        and f"{budget.day_cost:,.2f} a day, {budget.km_cost:,.2f} a km, {budget.test_cost:,.2f} a test and "
        f"{budget.night_cost:,.2f} a night away",
        "Water sites with signs of new gas, not in this plan": plan.sites_left or "",
        **{f"Left out: {row['name']}": _reaching(row) for row in plan.missed.to_dict("records")},
    }
