"""Licensees compared: their wells, tests, serious rates and overdue repairs."""

import difflib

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
_TAIL = 0.025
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


def beta_prior(serious: np.ndarray, tested: np.ndarray) -> tuple[float, float]:
    """The beta distribution of licensees' true rates that best explains their counts (empirical Bayes).

    It maximises the beta-binomial likelihood. Weak priors on its mean and weight keep it finite where there
    are few licensees or no serious leak. It takes wells as independent, so one bad field can stand out as
    a bad licensee does.
    """

    def shape(point: np.ndarray) -> tuple[float, float]:
        mean, weight = special.expit(point[0]), np.exp(point[1])
        return float(mean * weight), float((1 - mean) * weight)

    def loss(point: np.ndarray) -> float:
        a, b = shape(point)
        fit = (special.betaln(a + serious, b + tested - serious) - special.betaln(a, b)).sum()
        mean_prior = (special.log_expit(point[0]) + special.log_expit(-point[0])) / 2
        return ((point[1] - np.log(_USUAL_WEIGHT)) / _WEIGHT_SPREAD) ** 2 / 2 - fit - mean_prior

    start = [special.logit((serious.sum() + 0.5) / (tested.sum() + 1)), np.log(_USUAL_WEIGHT)]
    return shape(optimize.minimize(loss, start, method="Nelder-Mead").x)


def serious_rates(serious: np.ndarray, tested: np.ndarray) -> pd.DataFrame:
    """Each licensee's rate with Wilson's interval, and the 2.5% point of its posterior; blank if untested.

    A licensee is `clearly_high` if that `cautious_rate` exceeds the mean of the licensees' true rates.

    >>> serious_rates(np.array([1, 30, 10]), np.array([1, 200, 500]))["cautious_rate"].idxmax()
    1
    """
    a, b = beta_prior(serious, tested)
    low, high = wilson(serious, tested)
    trials = np.where(tested > 0, tested, np.nan)
    cautious = special.betaincinv(a + serious, b + trials - serious, _TAIL)
    rates = {"serious_rate": serious / trials, "rate_low": low, "rate_high": high, "cautious_rate": cautious}
    return pd.DataFrame(rates).assign(clearly_high=cautious > a / (a + b))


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
