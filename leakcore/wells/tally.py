"""What a programme has found and mended, counted from the wells' events."""

from dataclasses import dataclass
from datetime import date

import pandas as pd

from leakcore.wells.events import among
from leakcore.wells.reading.fields import LABELS, NO_LEAK, NON_SERIOUS, SERIOUS
from leakcore.wells.reading.labels import REPAIRED
from leakcore.wells.states import OPEN, Intervals, conditions

_FLOW = "flow_rate_m3_d"


@dataclass(frozen=True)
class Flow:
    """The sum of the rates, in m3/d, of those leaks that were `measured`. The rest add nothing."""

    m3_d: float
    measured: int

    @classmethod
    def of(cls, rates: pd.Series) -> "Flow":
        return cls(float(rates.sum()), int(rates.count()))


@dataclass(frozen=True)
class Tally:
    """Counts of wells, but for `tests`. Each `serious` well is `open`, `serious_repaired` or `cleared`."""

    tests: int
    tested: int
    serious: int
    open: int
    overdue: int
    repaired: int
    serious_repaired: int
    confirmed: int
    """Repaired wells that have since tested free of leaks."""
    stopped: Flow
    flowing: Flow
    """From the open serious leaks."""

    @property
    def cleared(self) -> int:
        """Wells once serious whose last test was milder, and which no repair stands to explain."""
        return self.serious - self.open - self.serious_repaired


def repairs(events: pd.DataFrame) -> pd.DataFrame:
    """By well key, the wells that were repaired and have not leaked since.

    `flow_rate_m3_d` is the last rate measured on the leak that the repair ended, so a well that was repaired
    twice counts once. A repair is `confirmed` by a later test that found no leak.
    """
    told = events.loc[events["result"].isin([*LABELS, REPAIRED]), ["well_key", "result", _FLOW]]
    told = told[among(told["well_key"], told["well_key"][told["result"] == REPAIRED])].reset_index(drop=True)
    place, leaks = told.index.to_series(), told["result"].isin([SERIOUS, NON_SERIOUS])

    def last(rows: pd.Series) -> pd.Series:
        return place.where(rows, -1).groupby(told["well_key"]).transform("max")

    last_leak, repair = last(leaks), last(told["result"] == REPAIRED)
    spell = leaks & (place > last(~leaks & (place < last_leak)))
    facts = {_FLOW: told[_FLOW].where(spell), "confirmed": last(told["result"] == NO_LEAK) > repair}
    return pd.DataFrame(facts)[repair > last_leak].groupby(told["well_key"]).last()


def before(events: pd.DataFrame, day: date) -> pd.DataFrame:
    """The events up to the start of a day.

    An undated field result goes by the day on which it was recorded. Undated history is older than any day.
    """
    when = events["test_date"].fillna(events["recorded_at"].where(events["from_field"]))
    return events[~(when >= pd.Timestamp(day))]


def tally(events: pd.DataFrame, intervals: Intervals, today: date | None = None) -> Tally:
    """Count these events, as `History.events` gives them. `today` decides what is overdue."""
    wells, mended = conditions(events, intervals, today), repairs(events)
    serious, leaks = wells.index[wells["label"] == SERIOUS], wells[wells["state"] == OPEN]
    return Tally(
        tests=int(events["result"].isin(LABELS).sum()),
        tested=int(wells["label"].count()),
        serious=len(serious),
        open=len(leaks),
        overdue=int(leaks["overdue"].sum()),
        repaired=len(mended),
        serious_repaired=int(among(mended.index, serious).sum()),
        confirmed=int(mended["confirmed"].sum()),
        stopped=Flow.of(mended[_FLOW]),
        flowing=Flow.of(events.loc[events["event"].isin(leaks["event"]), _FLOW]),
    )
