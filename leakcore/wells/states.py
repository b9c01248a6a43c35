"""Where each well stands, as follows from its events and the agency's intervals."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.wells.events import among, worst_tests
from leakcore.wells.reading.fields import LABELS, NO_LEAK, NON_SERIOUS, SERIOUS
from leakcore.wells.reading.labels import NO_ACCESS, NOT_FOUND, REPAIRED

UNTESTED, PLANNED, VISITED = "untested", "planned", "visited without a result"
LEAKING, OPEN, DUE = "leaking", "serious and open", "due for retest"
STATES = (UNTESTED, PLANNED, VISITED, NO_LEAK, LEAKING, OPEN, REPAIRED, DUE)
STATE_TYPE = pd.CategoricalDtype(pd.Index(STATES, dtype="str"))
MOST_DAYS = 36_500

_STATE_AFTER = {NO_LEAK: NO_LEAK, NON_SERIOUS: LEAKING, SERIOUS: OPEN, REPAIRED: REPAIRED}
_STATE_AFTER |= dict.fromkeys((NO_ACCESS, NOT_FOUND), VISITED)


@dataclass(frozen=True)
class Intervals:
    """How long the agency allows, in days. None means that nothing falls due.

    Parameters
    ----------
    repair : int or None
        To repair a serious leak, from the test that found it.
    retest_repaired, retest_leaking, retest_clean : int or None
        To test a well again after a repair, a non-serious leak, or a test that found no leak.

    Examples
    --------
    >>> Intervals(repair=60).retest_leaking
    365
    """

    repair: int | None = 90
    retest_repaired: int | None = 365
    retest_leaking: int | None = 365
    retest_clean: int | None = None

    def __post_init__(self) -> None:
        if any(days is not None and not 1 <= days <= MOST_DAYS for days in vars(self).values()):
            raise LeakcoreError(f"An interval is from 1 to {MOST_DAYS:,} days.")


def conditions(events: pd.DataFrame, intervals: Intervals, today: date | None = None) -> pd.DataFrame:
    """By well key: `state`, `label`, `last_result`, `last_test_date`, and when a repair or retest is `due`.

    A serious leak is open `since` the first test of its present spell, and `days_open` counts from then. Time
    runs for an undated result from the day on which it was recorded. A visit without a result changes no
    earlier finding.
    """
    now = pd.Timestamp(today or date.today())
    visits = events[events["result"].isin(_STATE_AFTER)]
    findings = visits[visits["result"].isin([*LABELS, REPAIRED])]
    told = pd.concat([findings, visits[~among(visits["well_key"], findings["well_key"])]])
    spell = (told[["well_key", "result"]] != told[["well_key", "result"]].shift()).any(axis=1).cumsum()
    told["since"] = told["test_date"].where(
        told["result"] != SERIOUS, told["test_date"].groupby(spell).transform("min")
    )
    last = told.drop_duplicates("well_key", keep="last").set_index("well_key")

    allowed = {
        SERIOUS: intervals.repair,
        REPAIRED: intervals.retest_repaired,
        NON_SERIOUS: intervals.retest_leaking,
        NO_LEAK: intervals.retest_clean,
    }
    days = pd.to_timedelta(last["result"].astype(object).map(allowed).astype(float), unit="D")
    due = last["since"].fillna(last["recorded_at"].dt.normalize()) + days
    is_open, overdue = last["result"] == SERIOUS, due < now
    state = last["result"].map(_STATE_AFTER).astype(STATE_TYPE).mask(overdue & ~is_open, DUE)
    return pd.DataFrame(
        {
            "well_id": last["well_id"],
            "state": state,
            "label": worst_tests(events).set_index("well_key")["result"].reindex(last.index),
            "last_result": last["result"],
            "last_test_date": last["test_date"],
            "since": last["since"],
            "days_open": np.maximum((now - last["since"]).dt.days, 0).where(is_open).astype("Int64"),
            "due": due.astype("datetime64[s]"),
            "overdue": overdue,
            "event": last["event"],
        }
    )
