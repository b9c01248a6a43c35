"""How many serious leaks a list should turn up, and how sure that is."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

from leakcore.campaign.settings import LeakRate
from leakcore.wells.ages import age_years
from leakcore.wells.splits import IF_IT_LEAKS

LEVEL = 0.9
PLAN, RANK_FIRST, OLDEST_FIRST, RANDOM = "This plan", "Rank first", "Oldest first", "Random"
FINDS, PER_100_LEAKING = "serious leaks", "serious per 100 leaking wells"
IF_ALL_LEAKED = "serious leaks, if every well leaked"
_BUDGETS = 30
NUMBERS = ["calibrated_probability", "calibrated_se"]


@dataclass(frozen=True)
class Finds:
    """An expected figure with its 90% interval."""

    expected: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.expected:,.1f} (90% interval {self.low:,.0f} to {self.high:,.0f})"


@dataclass(frozen=True)
class Outlook:
    """What a plan should yield, beside other ways to spend the same visits."""

    unit: str
    """`FINDS`; or, if the model needs a leak rate and has none, `PER_100_LEAKING` or `IF_ALL_LEAKED`."""
    finds: dict[str, Finds]
    """By way of choosing. Empty if no planned well has a calibrated probability."""
    curve: pd.DataFrame
    """`choice`, the `measure`, `expected`, `low` and `high`, at budgets up to and beyond the plan's."""
    uncounted: int
    """Planned wells that are outside the model or not scored. They add nothing, on any side."""
    measure: str
    """What the budget is counted in: visits, crew-days or money."""
    budget: float


def expected_finds(probability: np.ndarray, error: np.ndarray, leak_rate: LeakRate | None = None) -> Finds:
    """The number of serious wells among wells with these probabilities, each with its standard error.

    Three things are uncertain: each well's luck; the calibration, whose error the wells share and which
    therefore does not average out; and a measured leak rate. The count is taken as beta-binomial, with the
    mean and variance that these give. Counts are whole, so each end is where its tail is nearest 5%. It
    fails where the wells differ from the training wells in ways that the model cannot see.

    >>> expected_finds(np.full(100, 0.5), np.zeros(100))
    Finds(expected=50.0, low=42, high=58)
    """
    rate, total = leak_rate.rate if leak_rate else 1.0, probability.sum()
    if rate * total == 0:
        return Finds(0.0, 0, 0)
    spread = (1 + (error.sum() / total) ** 2) * (1 + (leak_rate.relative_variance if leak_rate else 0)) - 1
    trials = int(np.ceil(total**2 / (probability**2).sum() - 1e-9))
    chance = min(rate * total / trials, 1 - 1e-9)
    weight = max((1 - chance) / (chance * max(spread, 1e-12)) - 1, 1e-3)
    below = np.append(0, np.cumsum(_beta_binomial(trials, chance * weight, (1 - chance) * weight)))
    low, beyond = (int(np.abs(below - share).argmin()) for share in ((1 - LEVEL) / 2, (1 + LEVEL) / 2))
    return Finds(float(rate * total), min(low, trials), max(beyond - 1, min(low, trials)))


def _beta_binomial(trials: int, a: float, b: float) -> np.ndarray:
    """The chance of each count, from the ratio of each to the one before, which holds for any `a` and `b`."""
    k = np.arange(trials)
    logs = np.append(0, np.cumsum(np.log((trials - k) * (k + a) / ((k + 1) * (trials - k - 1 + b)))))
    chances = np.exp(logs - logs.max())
    return chances / chances.sum()


def serious_per_100(probability: np.ndarray, error: np.ndarray) -> Finds:
    """The rate among such wells that leak. Its interval is that of the calibration alone."""
    mean, half = 100 * probability.mean(), 100 * error.mean() * NormalDist().inv_cdf((1 + LEVEL) / 2)
    return Finds(float(mean), float(max(mean - half, 0)), float(min(mean + half, 100)))


def alternatives(reserve: pd.DataFrame, pool: pd.DataFrame, most: int) -> pd.DataFrame:
    """The probabilities of up to `most` wells for each `choice`: all that an outlook needs of the pool.

    `reserve` holds the wells that more visits would go to. The one row for `RANDOM` is the pool's mean.
    """
    lists = {PLAN: reserve}
    pool = pool[pool["calibrated_probability"].notna()]
    if len(pool):
        lists[OLDEST_FIRST] = oldest_first(pool, most)
        lists[RANDOM] = pd.DataFrame([numbers_of(pool).mean(axis=1)], columns=NUMBERS)
    parts = [wells[NUMBERS].astype(float).assign(choice=choice) for choice, wells in lists.items()]
    return pd.concat(parts, ignore_index=True)


def oldest_first(pool: pd.DataFrame, most: int) -> pd.DataFrame:
    """Wells of one age are taken by ID: left in rank order, they would borrow the model's skill."""
    aged = pool.assign(age=age_years(pool)).dropna(subset="age").nlargest(most, "age", keep="all")
    return aged.sort_values(["age", "well_id"], ascending=[False, True])[:most]


def outlook(wells: pd.DataFrame, others: pd.DataFrame, meaning: str, leak_rate: LeakRate | None) -> Outlook:
    """The yield of the planned `wells`, and of as many chosen in the other ways that `alternatives` gave."""
    as_rate, visits = meaning == IF_IT_LEAKS and leak_rate is None, len(wells)
    queue = pd.concat([wells[NUMBERS].astype(float), others.loc[others["choice"] == PLAN, NUMBERS]])
    known = queue["calibrated_probability"].notna().to_numpy()
    lists = {PLAN: numbers_of(queue[known])}
    for choice, copies in ((OLDEST_FIRST, 1), (RANDOM, len(queue))):
        lists[choice] = np.repeat(numbers_of(others[others["choice"] == choice]), copies, axis=1)

    def estimate(numbers: np.ndarray) -> Finds:
        if as_rate:
            return serious_per_100(*numbers)
        return expected_finds(numbers[0], numbers[1], leak_rate if meaning == IF_IT_LEAKS else None)

    budgets = np.union1d(np.linspace(1, len(queue), _BUDGETS).round().astype(int), [visits])
    counted = dict(zip(budgets.tolist(), np.cumsum(known)[budgets - 1], strict=True))
    points = {
        (choice, budget): estimate(numbers[:, :count])
        for choice, numbers in lists.items()
        for budget, count in counted.items()
        if 0 < count <= numbers.shape[1]
    }
    rows = [(*where, finds.expected, finds.low, finds.high) for where, finds in points.items()]
    return Outlook(
        PER_100_LEAKING if as_rate else FINDS,
        {choice: finds for (choice, budget), finds in points.items() if budget == visits},
        pd.DataFrame(rows, columns=["choice", "visits", "expected", "low", "high"]),
        int(visits - counted[visits]),
        "visits",
        visits,
    )


def numbers_of(wells: pd.DataFrame) -> np.ndarray:
    """The probabilities and their standard errors, as two rows."""
    return np.nan_to_num(wells[NUMBERS].to_numpy(float).T)
