"""The wells' tests, visits and repairs in a register, and all that follows from them."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict
from datetime import date
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.store.register.events import append_reports, next_id, read_reports, undone_wells
from leakcore.store.register.schema import activity
from leakcore.wells import entries
from leakcore.wells.entries import Change
from leakcore.wells.events import (
    BY_HAND,
    COPY,
    DETAILS,
    FROM_FIELD,
    IN_CONFLICT,
    RECORDED,
    WITH_WELLS,
    WITHDRAWAL,
    among,
    as_reports,
    events_of,
    questions_of,
    resolve,
)
from leakcore.wells.reading.fields import LABELS
from leakcore.wells.reading.labels import LABEL_TYPE
from leakcore.wells.states import (
    DUE,
    OPEN,
    PLANNED,
    STATE_TYPE,
    STATES,
    UNTESTED,
    VISITED,
    Intervals,
    conditions,
)

__all__ = ["STATES", "add_tests", "labels", "open_leaks", "states", "tests", "timeline", "with_history"]

_INTERVALS = "intervals"
_KEYS_IN_A_QUERY = 500
_DETAIL_FORMS = {
    "flow_rate_m3_d": "{:,g} m³/d",
    "pressure_kpa": "{:,g} kPa",
    "crew": "crew {}",
    "notes": '"{}"',
}


class History:
    """Resolved `reports` and the tables that follow from them. All are shared: change none in place."""

    def __init__(
        self, reports: pd.DataFrame, intervals: Intervals | None = None, today: date | None = None
    ) -> None:
        self.reports, self.intervals, self.today = reports, intervals or Intervals(), today

    @cached_property
    def events(self) -> pd.DataFrame:
        return events_of(self.reports)

    @cached_property
    def questions(self) -> pd.DataFrame:
        return questions_of(self.reports)

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """A well whose only results are in question counts as visited."""
        known = conditions(self.events, self.intervals, self.today)
        asked = self.questions.drop_duplicates("well_key").set_index("well_key")
        visited = asked[["well_id"]][~asked.index.isin(known.index)].assign(
            state=VISITED, overdue=False, event=0
        )
        return pd.concat([known, visited]).astype(known.dtypes) if len(visited) else known

    def of(self, well_key: str) -> "History":
        """The part that tells of one well."""
        return History(self.reports[self.reports["well_key"] == well_key], self.intervals, self.today)

    @property
    def revision(self) -> int:
        """Differs after any change to these reports."""
        return int(self.reports["id"].sum())


def history(register: Register) -> History:
    """The history of all wells, worked out once for each change to the register."""
    return _history(register, moment(register))


@lru_cache(maxsize=2)
def _history(register: Register, at: str) -> History:
    return History(resolved_reports(register), intervals(register))


def moment(register: Register) -> str:
    """A cache key for states. Unlike the version, it differs each day, and after a restore or a rollback."""
    last = register.rows(sa.select(activity.c.id, activity.c.time).order_by(activity.c.id.desc()).limit(1))
    return f"{date.today()} {last}"


def well_history(register: Register, well_key: str) -> History:
    """The history of one well. It takes as long in a large register as in a small one."""
    reports = read_reports(register, [well_key])
    return History(resolve(as_reports(reports)), intervals(register)) if len(reports) else no_history()


@cache
def no_history() -> History:
    """Most wells have none, so they share one, whose tables are worked out once."""
    return History(resolve(as_reports(pd.DataFrame())))


def resolved_reports(register: Register, well_keys: Collection[str] | None = None) -> pd.DataFrame:
    few = well_keys is not None and len(well_keys) <= _KEYS_IN_A_QUERY
    reports = as_reports(read_reports(register, well_keys if few else None))
    return resolve(reports if few or well_keys is None else reports[among(reports["well_key"], well_keys)])


def add_tests(register: Register, tests: pd.DataFrame, import_id: int, origin: str = WITH_WELLS) -> Change:
    """Add the reports of an import, as `leakcore.wells.reading.tests_of` gives them."""
    with register.transaction():
        before = resolved_reports(register, tests["well_key"].dropna().unique().tolist())
        new = entries.from_file(before, tests, origin, next_id(register))
        new = as_reports(new.assign(import_id=import_id, time=register.stamp()["time"]))
        if len(new):
            append_reports(register, new)
            register.log("added test results", f"{len(new):,} from {new['source'].iloc[-1]}")
    return entries.change_by(before, new)


def are_known(register: Register, tests: pd.DataFrame) -> bool:
    """Whether a file of results only repeats what stands."""
    before = resolved_reports(register, tests["well_key"].unique().tolist())
    return bool(entries.from_file(before, tests, FROM_FIELD, 0)["repeats"].notna().all())


def enter(
    register: Register,
    well_key: str,
    revision: int | None,
    action: str,
    entry: Callable[[pd.DataFrame], pd.DataFrame],
) -> None:
    """Append what `entry` makes of the well's reports, unless they changed since `revision` was seen."""
    with register.transaction():
        now = well_history(register, well_key)
        if revision not in (None, now.revision):
            last = now.reports.tail(1)["user"].tolist()
            raise LeakcoreError(
                f"This well's history was changed{f' by {last[0]}' if last else ''} after you opened it, so "
                "nothing was saved. Look at it again."
            )
        new = entry(now.reports)
        append_reports(register, new.assign(id=next_id(register) + np.arange(len(new))))
        register.log(action, new["well_id"].iloc[0])


def tests(register: Register) -> pd.DataFrame:
    """Every test, visit, repair and remark that stands, each well's in order.

    Returns
    -------
    pandas.DataFrame
        `well_id`, `test_date`, `result`, `source`, `recorded_by`, `recorded_at` (UTC), `flow_rate_m3_d`
        (m3/d), `pressure_kpa` (kPa), `crew`, `notes`, the plan and prediction before the visit, and
        `well_key`.

    Examples
    --------
    >>> from leakcore.store.workspace import Workspace
    >>> tests(Workspace(getfixture("tmp_path")).register()).columns[:3].tolist()
    ['well_id', 'test_date', 'result']
    """
    return history(register).events.drop(columns=["event", "from_field"])


def labels(register: Register) -> pd.Series:
    """The worst result that each tested well has had, by well key."""
    return history(register).conditions["label"].dropna().astype(LABEL_TYPE)


def states(register: Register, planned: Collection[str] = ()) -> pd.Series:
    """Each well's state by its key; one that is absent is untested. No plan hides an open serious leak."""
    state, keys = history(register).conditions["state"], pd.Index(set(planned), dtype="str", name="well_key")
    state = state.reindex(state.index.union(keys, sort=False))
    return state.mask(among(state.index, keys) & (state != OPEN), PLANNED)


def state_of(well: History, planned: bool = False) -> str:
    """The state of the one well in a `well_history`."""
    state = next(iter(well.conditions["state"]), UNTESTED)
    return PLANNED if planned and state != OPEN else state


def with_history(table: pd.DataFrame, register: Register, planned: Collection[str] = ()) -> pd.DataFrame:
    """A table of wells with `state`, `label`, `last_result` and `last_test_date` from the register.

    `well_key` is a column or the index. A well of which the register never heard keeps the table's own label.
    """
    known = history(register)
    keys = pd.Index(table.get("well_key", table.index))
    found = known.conditions[["label", "last_result", "last_test_date"]].reindex(keys).set_axis(table.index)
    state = states(register, planned).reindex(keys).fillna(UNTESTED).astype(STATE_TYPE)
    label = found["label"].astype(LABEL_TYPE)
    if "label" in table:
        label = label.where(among(keys, decided_wells(register)), table["label"].astype(LABEL_TYPE))
    return table.assign(**found.assign(label=label), state=state.array)


def decided_wells(register: Register) -> pd.Index:
    """The wells whose label is the register's to say, if only because their results were taken back."""
    known = history(register)
    reported = known.reports["well_key"][known.reports["result"].isin(LABELS)]
    undecided = pd.Index(known.questions["well_key"]).difference(labels(register).index, sort=False)
    return pd.Index(reported).union(undone_wells(register), sort=False).difference(undecided, sort=False)


def timeline(register: Register, well_key: str) -> pd.DataFrame:
    """All that was reported of a well, oldest first, with each report's `standing`."""
    return timeline_of(well_history(register, well_key))


def timeline_of(well: History) -> pd.DataFrame:
    """A well's events, with the reports that they superseded and those withdrawn or in question."""
    reports = well.reports.set_index("id")
    reports.update(well.events.set_index("event")[list(DETAILS)])
    marks = reports[reports["standing"] == WITHDRAWAL].drop_duplicates("withdraws").set_index("withdraws")
    marks = marks[["user", "time", "notes"]].set_axis(["withdrawn_by", "withdrawn_at", "reason"], axis=1)
    shown = reports[~reports["standing"].isin([COPY, WITHDRAWAL])].join(marks)
    shown["place"] = pd.Series(range(len(well.events)), well.events["event"])
    shown = shown.sort_values(["test_date", "place"], na_position="first", kind="stable")
    shown["is_correction"] = (shown["origin"] == BY_HAND) & shown["corrects"].notna()
    shown["counts"] = shown["standing"].isin([RECORDED, IN_CONFLICT])
    shown = shown.rename(columns={"user": "recorded_by", "time": "recorded_at"})
    columns = ["test_date", "result", "standing", *DETAILS, "source", "plan", "recorded_by", "recorded_at"]
    return shown[[*columns, "is_correction", "counts", "slot", *marks.columns]].reset_index(names="report")


def timeline_lines(well: History) -> list[str]:
    """A well's timeline in words, a line for each report."""
    return [describe(report) for report in timeline_of(well).to_dict("records")]


def describe(report: Mapping[Any, Any]) -> str:
    """One row of a timeline in words."""
    known = {name: value for name, value in report.items() if pd.notna(value)}
    day = f"{known['test_date']:%Y-%m-%d}" if "test_date" in known else "Undated"
    standing = "" if known["standing"] == RECORDED else f" ({known['standing']})"
    details = [form.format(known[name]) for name, form in _DETAIL_FORMS.items() if name in known]
    return ", ".join([f"{day}: {known.get('result', 'note')}{standing}", *details])


def open_leaks(register: Register) -> pd.DataFrame:
    """The serious leaks that no repair or later test has closed, the longest open first.

    Returns
    -------
    pandas.DataFrame
        `well_id`, the date `found`, `days_open`, when the repair is `due`, whether it is `overdue`, and the
        latest test's `flow_rate_m3_d` (m3/d), `pressure_kpa` (kPa), `crew` and `notes`.

    Examples
    --------
    >>> from leakcore.store.workspace import Workspace
    >>> len(open_leaks(Workspace(getfixture("tmp_path")).register()))
    0
    """
    known = history(register)
    leaks = known.conditions[known.conditions["state"] == OPEN].rename(columns={"since": "found"})
    leaks = leaks.join(known.events.set_index("event")[list(DETAILS)], on="event").reset_index()
    columns = ["well_id", "found", "days_open", "due", "overdue", *DETAILS, "well_key"]
    return leaks[columns].sort_values("found", kind="stable", ignore_index=True)


def due_for_retest(register: Register) -> pd.DataFrame:
    """The wells whose retest interval has run out, the longest overdue first."""
    known = history(register).conditions
    due = known[known["state"] == DUE].sort_values("due", kind="stable").reset_index()
    return due[["well_id", "last_result", "last_test_date", "due", "well_key"]]


def intervals(register: Register) -> Intervals:
    """The agency's repair and retest intervals."""
    return Intervals(**register.setting(_INTERVALS, {}))


def set_intervals(register: Register, chosen: Intervals) -> None:
    register.set_setting(_INTERVALS, asdict(chosen))
