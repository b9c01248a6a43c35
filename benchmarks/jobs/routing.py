"""Plans of 20 crew-days on synthetic provinces of 50,000 wells, judged by the wells' true risks.

Times are CPU seconds, so that other work on the machine does not count.
"""

import time
import warnings
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
import pyvrp
from pyvrp.exceptions import PenaltyBoundWarning
from pyvrp.stop import FirstFeasible, MaxIterations, MultipleCriteria

from benchmarks.harness import Row
from benchmarks.scored import quick_model, scored_province
from leakcore.campaign import CrewBudget, Plan, PlanSettings, make_plan
from leakcore.campaign.expected_finds import RANK_FIRST
from leakcore.campaign.routing.itinerary import PLACE
from leakcore.campaign.routing.missed import round_trips, within_reach
from leakcore.campaign.routing.schedule import Schedule
from leakcore.campaign.routing.solver import ITERATIONS
from leakcore.demo.wells import synthetic_wells
from leakcore.wells.scoring import score

_BASES = {"Red Deer": (52.27, -113.81), "Grande Prairie": (55.17, -118.80), "Medicine Hat": (50.04, -110.68)}
_DAYS, _SEEDS, _WELLS = 20, range(5), 50_000


def run() -> Iterator[Row]:
    trials = pd.DataFrame([trial for seed in _SEEDS for trial in _trials(seed)])
    for name, rows in [*trials.groupby("base", sort=False), ("all three bases", trials)]:
        gains = rows["ours"] / rows["top"]
        yield Row(
            f"Crew-days for each true find, from {name}",
            _DAYS / rows["ours"].mean(),
            _DAYS / rows["top"].mean(),
            1.2,
            "days",
            f"{rows['ours'].mean():.1f} finds against {rows['top'].mean():.1f} for the longest top of the "
            f"ranking that PyVRP can route; {gains.min():.2f}x to {gains.max():.2f}x in {len(rows)} plans",
        )
    yield Row(
        "Finds that the page gives rank-first, by the model",
        trials["shown"].mean(),
        trials["top_by_model"].mean(),
        unit="finds",
        note="baseline: the longest top that PyVRP can route",
    )
    province = scored_province()
    by_visits = min(_cpu_timed(partial(make_plan, province, PlanSettings(40)))[0] for _ in range(3))
    note = f"baseline: 40 visits of 600,000 wells; the slowest plan took {trials['seconds'].max():.2f}"
    yield Row("Plan 20 crew-days of 50,000 wells", trials["seconds"].mean(), by_visits, 0.1, "CPU s", note)
    settings = PlanSettings(budget=CrewBudget((_BASES["Red Deer"],), _DAYS))
    seconds, _ = _cpu_timed(partial(make_plan, province, settings))
    yield Row("Plan 20 crew-days of 600,000 wells", seconds, by_visits, unit="CPU s")


def _trials(seed: int) -> Iterator[dict[str, object]]:
    wells = synthetic_wells(_WELLS, seed, tested=False)
    scores = score(wells.reading(), quick_model(), realizations=8)
    risk = pd.Series(wells.true_risk, wells.table["well_id"])
    for name, base in _BASES.items():
        budget = CrewBudget((base,), _DAYS)
        seconds, plan = _cpu_timed(partial(make_plan, scores, PlanSettings(seed=seed, budget=budget)))
        top = _longest_top(scores, budget, seed)
        yield {
            "base": name,
            "seconds": seconds,
            "ours": risk[plan.wells["well_id"]].sum(),
            "top": risk[top["well_id"]].sum(),
            "shown": plan.outlook.finds[RANK_FIRST].expected,
            "top_by_model": top["calibrated_probability"].sum(),
        }


def _cpu_timed(work: Callable[[], Plan]) -> tuple[float, Plan]:
    start, plan = time.process_time(), work()
    return time.process_time() - start, plan


def _longest_top(scores: pd.DataFrame, budget: CrewBudget, seed: int) -> pd.DataFrame:
    """Wells that no day could reach are passed over, or the top would end at the first of them."""
    wells = scores[within_reach(round_trips(scores[PLACE].to_numpy(float), budget), budget)]
    places, counts = wells[PLACE].to_numpy(float), range(1, budget.most_stops + 1)
    return wells[: bisect_left(counts, True, key=lambda count: not _routable(places[:count], budget, seed))]


def _routable(places: np.ndarray, budget: CrewBudget, seed: int) -> bool:
    schedule = Schedule(budget, places)
    if all(schedule.add(place) for place in range(len(places))):
        return True
    data = pyvrp.ProblemData(
        [pyvrp.Location(*place) for place in schedule.places],
        [pyvrp.Client(place, service_duration=budget.visit_seconds) for place in range(len(places))],
        [pyvrp.Depot(len(places))],
        [pyvrp.VehicleType(_DAYS, shift_duration=budget.day_seconds)],
        [schedule.seconds],
        [schedule.seconds],
    )
    with warnings.catch_warnings(action="ignore", category=PenaltyBoundWarning):
        stop = MultipleCriteria([FirstFeasible(), MaxIterations(ITERATIONS)])
        return pyvrp.solve(data, stop, seed, collect_stats=False).is_feasible()
