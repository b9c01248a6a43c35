"""The rules of a well's history: which reports stand as events, are superseded, or raise a question.

A report is one row of a file, or one entry by a person. Reports are only ever appended, and all else is
derived from them, so taking one back gives the history that there would have been without it.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.wells.reading.fields import LABELS, NO_LEAK
from leakcore.wells.reading.labels import LABEL_TYPE, NOT_TESTED, REPAIRED

WITH_WELLS, FROM_FIELD, BY_HAND, DISPUTED = "wells file", "results file", "by hand", "disputed"
"""A report's `origin`. A disputed one was in conflict when it was carried over from an older workspace."""
RECORDED, COPY, IN_CONFLICT = "recorded", "copy", "in conflict"
SUPERSEDED, WITHDRAWN, WITHDRAWAL = "superseded", "withdrawn", "withdrawal"

CLAIM = ["well_key", "test_date", "result"]
DETAILS = {"flow_rate_m3_d": "float64", "pressure_kpa": "float64", "crew": "str", "notes": "str"}
PREDICTION = {
    **dict.fromkeys(("plan", "chosen_because", "tier", "model", "probability_of"), "str"),
    "calibrated_probability": "float64",
}
"""What was said of a well before its visit, as the plan's own columns carry it."""
_REPORT = {
    **dict.fromkeys(("id", "import_id", "repeats", "corrects", "withdraws"), "Int64"),
    **dict.fromkeys(("origin", "well_key", "well_id", "result", "source", "user"), "str"),
    "test_date": "datetime64[s]",
    "time": "datetime64[us]",
    **DETAILS,
    **PREDICTION,
}
SEVERITY = {label: rank for rank, label in enumerate(LABELS)}


def among(keys: pd.Series | pd.Index, wanted: Collection[str]) -> np.ndarray:
    """`keys.isin(wanted)`. For text, pandas takes a second for every 100,000 that are wanted."""
    ours, theirs = (pa.array(pd.Index(each, dtype="str").array) for each in (keys, wanted))
    return np.asarray(pc.is_in(ours, theirs, skip_nulls=True))


def as_reports(table: pd.DataFrame) -> pd.DataFrame:
    """A table with just the columns of reports, each of its type. A test's date is a whole day."""
    blank = {
        name: pd.Series(index=table.index, dtype=kind) for name, kind in _REPORT.items() if name not in table
    }
    reports = table.filter(_REPORT).assign(**blank)[list(_REPORT)].astype(_REPORT).reset_index(drop=True)
    return reports.assign(test_date=reports["test_date"].dt.normalize())


def resolve(reports: pd.DataFrame) -> pd.DataFrame:
    """`reports`, in order, each with its `standing`, the `event` that it tells of and any `question`.

    Reports compete only within a `slot`: a well's test on one day, or its undated test.
    """
    reports = reports.reset_index(drop=True)
    ids, marks = reports["id"].to_numpy(np.int64), reports["withdraws"].notna().to_numpy()
    withdrawn = reports["id"].isin(reports["withdraws"].dropna()).to_numpy(bool)
    slots, loose = _slots(reports, ~marks & ~withdrawn)
    standing = np.select([marks, withdrawn], [WITHDRAWAL, WITHDRAWN], RECORDED).astype(object)
    event, question = np.where(marks | withdrawn, 0, ids), np.zeros(len(ids), np.int64)

    wells = pd.Series(pd.factorize(reports["well_key"])[0])
    contested = pd.Series(slots).duplicated() | (loose & wells.duplicated(keep=False))
    contested |= reports["origin"].isin([BY_HAND, DISPUTED])
    rows = np.flatnonzero(wells.isin(wells[contested]) & ~marks)
    by_well = defaultdict(list)
    for report in _as_objects(reports.assign(slot=slots, loose=loose, standing=standing).take(rows)):
        by_well[report.well_key].append(report)
    for theirs in by_well.values():
        _resolve_well(theirs)
        for each in theirs:
            standing[each.row], slots[each.row] = each.standing, each.slot
            event[each.row], question[each.row] = each.event, each.question
    return reports.assign(slot=slots, standing=pd.array(standing, "str"), event=event, question=question)


def _slots(reports: pd.DataFrame, live: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Number the sets of reports that can contradict one another; and say which are undated tests.

    A repair contradicts no test, nor does the clean test that follows it on the same day. A remark, or a
    visit on an unknown day that came to nothing, contradicts nothing.
    """
    result, day = reports["result"], reports["test_date"].mask(reports["origin"] == DISPUTED)
    days = reports.groupby([reports["well_key"], day], dropna=False, sort=False).ngroup()
    apart = (result == REPAIRED) | ((result == NO_LEAK) & days.isin(days[(result == REPAIRED) & live]))
    apart |= day.isna() & ~result.isin([*LABELS, NOT_TESTED])
    kind = result.where(apart, "").mask(result.isna(), "remark: " + reports["notes"].fillna(""))
    slots = days.groupby([days, kind], sort=False).ngroup()
    return slots.to_numpy(copy=True), (day.isna() & (kind == "")).to_numpy()


@dataclass(eq=False, slots=True)
class _Report:
    row: int
    id: int
    import_id: int
    corrects: int
    well_key: str
    origin: str
    result: str
    plan: str
    slot: int
    loose: bool
    standing: str
    test_date: float
    time: float
    event: int = 0
    question: int = 0


def _as_objects(reports: pd.DataFrame) -> list[_Report]:
    numbers = [reports[name].fillna(0) for name in ("id", "import_id", "corrects")]
    texts = [reports[name].fillna("") for name in ("well_key", "origin", "result", "plan")]
    seconds = [(reports[name] - pd.Timestamp(0)).dt.total_seconds() for name in ("test_date", "time")]
    columns = [
        reports.index,
        *numbers,
        *texts,
        reports["slot"],
        reports["loose"],
        reports["standing"],
        *seconds,
    ]
    return list(map(_Report, *(column.tolist() for column in columns)))


@dataclass(slots=True)
class _Slot:
    """The reports of one slot, taken in the order of their arrival."""

    dated: bool
    agreed: list[_Report] = field(default_factory=list)
    disputed: list[_Report] = field(default_factory=list)
    overruled: set[str] = field(default_factory=set)
    """Results that a person put aside. A file that brings one back raises a question."""

    @property
    def result(self) -> str | None:
        return self.agreed[0].result if self.agreed else None

    def take(self, batch: list[_Report]) -> None:
        """Take in what one file says. It corrects earlier files if it is dated, but never itself."""
        said = {each.result for each in batch if each.origin != DISPUTED} - self.overruled
        vacant = self.result == NOT_TESTED or not (self.agreed or self.disputed)
        winner = self.result
        if said and (self.dated or (vacant and len(said) == 1)):
            winner = max(sorted(said), key=lambda result: SEVERITY.get(result, -1))
            self._replace_with(winner)
        for each in batch:
            (self.agreed if each.result == winner else self.disputed).append(each)

    def rule(self, entry: _Report | None) -> None:
        """A person's entry supersedes all before it. None is one that moved the event to another day."""
        self.overruled |= {each.result for each in (*self.agreed, *self.disputed)}
        self._replace_with(None)
        if entry:
            self.overruled.discard(entry.result)
            self.agreed = [entry]

    def _replace_with(self, result: str | None) -> None:
        kept = self.agreed if result == self.result else []
        for each in self.disputed if kept else (*self.agreed, *self.disputed):
            each.standing = SUPERSEDED
        self.agreed, self.disputed = kept, []

    def close(self) -> None:
        for each in self.agreed:
            each.standing, each.event = RECORDED if each is self.agreed[0] else COPY, self.agreed[0].id
        for each in self.disputed:
            each.standing = IN_CONFLICT
        if self.disputed:
            _ask([*self.agreed, *self.disputed])


def _ask(reports: list[_Report]) -> None:
    question = min(each.question or each.id for each in reports)
    for each in reports:
        each.question = question


def _resolve_well(reports: list[_Report]) -> None:
    slots: dict[int, list[_Report]] = defaultdict(list)
    slot_of = {each.id: each.slot for each in reports}
    for each in reports:
        slots[each.slot].append(each)
        if each.standing != WITHDRAWN and slot_of.get(each.corrects, each.slot) != each.slot:
            slots[slot_of[each.corrects]].append(each)
    loose = next((each.slot for each in reports if each.loose), None)
    for slot, theirs in slots.items():
        if slot != loose:
            _fold(slot, theirs, _Slot(dated=True))
    if loose is not None:
        dated = [each for each in reports if not each.loose and each.result in (*LABELS, REPAIRED)]
        undated = _Slot(dated=False)
        _fold(loose, [each for each in slots[loose] if not _joins_dated(each, reports)], undated)
        _hold_against_dated(undated, [each for each in dated if each.standing == RECORDED])


def _fold(number: int, reports: list[_Report], slot: _Slot) -> None:
    for (origin, _), group in groupby(reports, lambda each: (each.origin, each.import_id)):
        batch = []
        for each in group:
            if each.standing == WITHDRAWN and each.slot == number:
                slot.overruled |= {each.result} - {slot.result or ""}
            elif origin == BY_HAND:
                slot.rule(each if each.slot == number else None)
            else:
                batch.append(each)
        if batch:
            slot.take(batch)
    slot.close()


def _joins_dated(report: _Report, reports: list[_Report]) -> bool:
    """Take an undated report as a copy of a dated one with its result, whose fate it then shares."""
    if report.origin in (BY_HAND, DISPUTED) or report.standing == WITHDRAWN:
        return False
    alike = [
        each
        for each in reports
        if not each.loose
        and each.result == report.result
        and (each.plan == report.plan or not (each.plan and report.plan))
    ]
    if twin := next((each for each in reversed(alike) if each.standing == RECORDED), None):
        report.standing, report.event, report.slot = COPY, twin.id, twin.slot
        return True
    corrected = {each.slot for each in alike if each.standing == SUPERSEDED}
    if any(each.slot in corrected and each.standing == RECORDED and each.id > report.id for each in reports):
        report.standing = SUPERSEDED
        return True
    return False


def _hold_against_dated(undated: _Slot, dated: list[_Report]) -> None:
    """An undated result that no dated test bears out may be another test or a correction, so ask.

    It is plainly history if a person entered it, a repair explains it, or it was on record before those
    tests.
    """
    tests = [each for each in dated if each.result != REPAIRED]
    if not tests:
        return
    latest = max(tests, key=lambda each: each.test_date)
    if undated.disputed:
        _ask([latest, *undated.agreed, *undated.disputed])
    if not undated.agreed:
        return
    first = undated.agreed[0]
    came_first = first.id < min(each.id for each in tests)
    if first.result == NOT_TESTED:
        is_history = came_first or (first.plan and first.plan not in {each.plan for each in tests})
    else:
        is_history = len(tests) < len(dated) or first.time < min(each.test_date for each in tests)
    if is_history or first.origin == BY_HAND:
        return
    _ask([latest, *undated.agreed, *undated.disputed])
    for each in () if came_first else undated.agreed:
        each.standing, each.event = IN_CONFLICT, 0


def events_of(resolved: pd.DataFrame) -> pd.DataFrame:
    """One row for each event that stands, each well's in the order in which they happened.

    Copies fill in and update its details, though never over a person's entry. Its prediction is the first
    that was made for the visit. An undated event goes after those that were on record before it.
    """
    told = resolved[resolved["event"] > 0]
    events = told[told["standing"] == RECORDED].set_index("event")
    copied = told[told["event"].duplicated(keep=False)]
    merged = copied.sort_values("origin", key=lambda origin: origin == BY_HAND, kind="stable").groupby(
        "event"
    )
    events.update(merged[list(DETAILS)].last())
    events["from_field"] = events.index.isin(told["event"][told["origin"] != WITH_WELLS])

    predicted = resolved[resolved[["plan", "chosen_because", "tier"]].notna().any(axis=1)]
    predicted = predicted.sort_values("chosen_because", key=pd.isna, kind="stable").drop_duplicates("slot")
    prediction = predicted.set_index("slot")[list(PREDICTION)].reindex(events["slot"])
    events[list(PREDICTION)] = prediction.set_axis(events.index)

    wells, undated = pd.factorize(events["well_key"], sort=True)[0], events["test_date"].isna().to_numpy()
    days = pd.Series(events["test_date"].to_numpy().astype(np.int64))
    days = days.mask(undated, days.groupby(wells).cummax())
    within_day = np.select([events["result"] == NO_LEAK, events["result"] == REPAIRED], [2, 1], 0)
    events = events.take(np.lexsort((within_day, undated, days, wells)))
    events = events.rename(columns={"user": "recorded_by", "time": "recorded_at"}).reset_index()
    shown = ["well_id", "test_date", "result", "source", "recorded_by", "recorded_at", *DETAILS, *PREDICTION]
    return events[[*shown, "well_key", "event", "from_field"]]


def questions_of(resolved: pd.DataFrame) -> pd.DataFrame:
    """For each open `question`, one report of each result that was given."""
    asked = resolved[resolved["question"] > 0].drop_duplicates(["question", "test_date", "result"])
    return asked.sort_values(["well_key", "question"], kind="stable")


def _severity(results: pd.Series) -> pd.Series:
    return results.astype(LABEL_TYPE)


def worst_tests(events: pd.DataFrame) -> pd.DataFrame:
    """Each tested well's first test with its worst result. That is its label, which no repair erases."""
    tests = events[events["result"].isin(LABELS)]
    worst_first = tests.sort_values("result", key=_severity, ascending=False, kind="stable")
    return worst_first.drop_duplicates("well_key").sort_index()
