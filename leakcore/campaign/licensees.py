"""Licensees compared: their wells, tests, serious rates and overdue repairs."""

import difflib
from itertools import product

import numpy as np
import pandas as pd
from scipy import optimize, special

from leakcore.errors import LeakcoreError
from leakcore.metrics import wilson
from leakcore.tables.reading import listed
from leakcore.wells.reading.fields import SERIOUS
from leakcore.wells.states import OPEN

NOT_NAMED = "(no licensee named)"
METHOD = (
    "The serious rate is the share of a licensee's tested wells that have ever tested serious, with its 95% "
    "interval. The order follows the cautious rate: the low end of what the true rate is likely to be, once "
    "a few tests are weighed against those of all licensees. Wells are seldom tested at random, so a rate "
    "describes the wells tested, and is no proof of fault."
)
_TAIL, _STEP = 0.025, 0.1
_USUAL_WEIGHT, _WEIGHT_SPREAD = 30.0, 1.0
"""Before the data speak, the prior is worth about 30 tests, give or take this much in its logarithm."""


def licensee_numbers(names: pd.Series) -> np.ndarray:
    """A number for each well's licensee, whatever its case or punctuation; -1 where none is named.

    >>> licensee_numbers(pd.Series(["Acme Ltd.", "Bow", "ACME LTD", None, "-"])).tolist()
    [0, 1, 0, -1, -1]
    """
    codes, spellings = pd.factorize(names)
    plain = _plain(pd.Series(spellings))
    return np.append(pd.factorize(plain.mask(plain == ""))[0], -1)[codes]


def _plain(names: pd.Series) -> pd.Series:
    return names.astype("str").str.casefold().str.replace(r"[\s.,'-]+", "", regex=True)


def _priors(serious: np.ndarray, tested: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Beta distributions that the licensees' true rates may follow: a column of each shape, and its chance.

    They lie on a grid round the one that best explains the counts under a beta-binomial likelihood. Weak
    priors on its mean and weight keep it finite where there are few licensees or no serious leak.
    """

    def shapes(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        logit, weight = points[..., :1], np.exp(points[..., 1:])
        return special.expit(logit) * weight, special.expit(-logit) * weight

    def loss(points: np.ndarray) -> np.ndarray:
        (a, b), (logit, log_weight) = shapes(points), points.T
        fit = (special.betaln(a + serious, b + tested - serious) - special.betaln(a, b)).sum(axis=-1)
        mean_prior = (special.log_expit(logit) + special.log_expit(-logit)) / 2
        return ((log_weight - np.log(_USUAL_WEIGHT)) / _WEIGHT_SPREAD) ** 2 / 2 - fit - mean_prior

    start = [special.logit((serious.sum() + 0.5) / (tested.sum() + 1)), np.log(_USUAL_WEIGHT)]
    best, steps = optimize.minimize(loss, start, method="Nelder-Mead").x, _STEP * np.eye(2)
    errors = _STEP / np.sqrt(loss(best + steps) + loss(best - steps) - 2 * loss(best))
    grid = best + errors * np.array(list(product(np.linspace(-4, 4, 13), repeat=2)))
    return *shapes(grid), special.softmax(-loss(grid))


def serious_rates(serious: np.ndarray, tested: np.ndarray) -> pd.DataFrame:
    """Each licensee's rate with Wilson's interval, and its `cautious_rate`; blank where none was tested.

    That is the 2.5% point of the true rate in a hierarchical beta-binomial model, taken from the beta
    distribution with the posterior's mean and variance. A licensee is `clearly_high` if it exceeds the mean
    of all true rates. Wells are taken as independent, so one bad field stands out as a bad licensee does.

    >>> serious_rates(np.array([1, 30, 10]), np.array([1, 200, 500]))["cautious_rate"].idxmax()
    1
    """
    a, b, chance = _priors(serious, tested)
    trials = np.where(tested > 0, tested, np.nan)
    means = (a + serious) / (a + b + trials)
    mean = chance @ means
    variance = chance @ (means * (1 - means) / (a + b + trials + 1) + (means - mean) ** 2)
    weight = mean * (1 - mean) / variance - 1
    # Rounded, so that equal counts tie exactly.
    cautious = special.betaincinv(mean * weight, (1 - mean) * weight, _TAIL).round(10)
    low, high = wilson(serious, tested)
    rates = {"serious_rate": serious / trials, "rate_low": low, "rate_high": high, "cautious_rate": cautious}
    return pd.DataFrame(rates).assign(clearly_high=cautious > chance @ (a / (a + b)))


def licensee_table(wells: pd.DataFrame) -> pd.DataFrame:
    """A row for each licensee under its `licensee_numbers`, the highest cautious rate first.

    `wells` has `licensee`, `current`, `tests`, `label`, `state` and `overdue`. The name shown is the one
    most used. Untested licensees have no rank, and wells that name none come last, in a row of their own.
    """
    numbers = licensee_numbers(wells["licensee"])
    is_open = wells["state"] == OPEN
    counts = {
        "wells": wells["current"],
        "tests": wells["tests"],
        "tested_wells": wells["label"].notna(),
        "serious_wells": wells["label"] == SERIOUS,
        "open_leaks": is_open,
        "overdue_repairs": is_open & wells["overdue"],
    }
    table = pd.DataFrame(counts).groupby(numbers).sum().astype("int64")
    named = table[table.index >= 0]
    rates = serious_rates(named["serious_wells"].to_numpy(), named["tested_wells"].to_numpy())
    table = table.join(rates.set_axis(named.index)).join(_names(wells["licensee"], numbers))
    table = table.assign(
        licensee=table["licensee"].fillna(NOT_NAMED), clearly_high=table["clearly_high"].isin([True])
    )
    order = table.assign(named=table.index >= 0).sort_values(
        ["named", "cautious_rate", "wells", "licensee"], ascending=[False, False, False, True]
    )
    table = table.loc[order.index]
    table["rank"] = table["cautious_rate"].rank(method="min", ascending=False).astype("Int64")
    *sizes, open_leaks, overdue = counts
    return table[["rank", "licensee", *sizes, *rates, open_leaks, overdue, "other_spellings"]]


def _names(spellings: pd.Series, numbers: np.ndarray) -> pd.DataFrame:
    used = pd.DataFrame({"number": numbers, "name": spellings.array})[numbers >= 0].astype({"name": "str"})
    used = used.groupby(["number", "name"]).size().sort_values(ascending=False, kind="stable").reset_index()
    is_other = used["number"].duplicated()
    others = used[is_other].groupby("number")["name"].agg("; ".join)
    names = {"licensee": used[~is_other].set_index("number")["name"], "other_spellings": others}
    return pd.DataFrame(names).astype("str")


def find_licensee(names: pd.Series, typed: str) -> int:
    """The label in `names` of the licensee with this name, in any spelling. A near miss is only offered.

    >>> find_licensee(pd.Series(["Acme Ltd.", "Bow"], [4, 2]), "acme ltd")
    4
    """
    plain, [asked] = _plain(names), _plain(pd.Series([typed]))
    if (same := plain == asked).any():
        return int(same.idxmax())
    alike = plain.str.contains(asked, regex=False) | plain.isin(difflib.get_close_matches(asked, plain))
    offer = f" Did you mean {listed(names[alike].tolist(), 5)}?" if asked and alike.any() else ""
    raise LeakcoreError(f'No well in the register has the licensee "{typed}".{offer}')
