"""The reports that a file or a person adds to a well's history, and what they change."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import counted, listed
from leakcore.wells.events import (
    BY_HAND,
    CLAIM,
    COPY,
    DETAILS,
    IN_CONFLICT,
    PREDICTION,
    RECORDED,
    SUPERSEDED,
    WITH_WELLS,
    WITHDRAWAL,
    among,
    as_reports,
    events_of,
    resolve,
)
from leakcore.wells.reading.labels import NOT_TESTED, OUTCOMES

EDITABLE = ("result", "test_date", *DETAILS)
ENTERED_BY_HAND, SET_ASIDE = "entered by hand", "Set aside for another result"


@dataclass(frozen=True)
class Change:
    """What a file did to the history, counted in its rows."""

    recorded: int
    known: int
    conflicting: int
    corrected: int = 0

    def __str__(self) -> str:
        corrected = f"{self.corrected:,} corrected, " if self.corrected else ""
        return (
            f"{counted(self.recorded, 'new result')} recorded, {corrected}{self.known:,} already known, "
            f"{self.conflicting:,} in conflict."
        )


def from_file(resolved: pd.DataFrame, tests: pd.DataFrame, origin: str, first_id: int) -> pd.DataFrame:
    """A file's rows as reports, each marked if it only `repeats` one on record.

    A file of results says what is true now, so it can correct a result back. A file of wells only carries its
    history along, so ranking an old one again undoes no correction.
    """
    new = as_reports(tests).assign(origin=origin)
    if origin == WITH_WELLS:
        new = new[(new["result"] != NOT_TESTED) | new["notes"].notna() | new["test_date"].notna()]
        known = resolved[resolved["standing"] != WITHDRAWAL]
        overruled = known[~known["standing"].isin([RECORDED, COPY, IN_CONFLICT])]
        repeats = _twins(new, known, [*CLAIM, *DETAILS]).fillna(_twins(new, overruled, CLAIM))
    else:
        check_dates(new)
        known = resolved[resolved["standing"].isin([RECORDED, COPY, IN_CONFLICT])]
        latest = known[known["origin"] != WITH_WELLS].drop_duplicates(CLAIM, keep="last")
        repeats = _twins(new, latest, [*CLAIM, *DETAILS, *PREDICTION])
    # A day's rows are weighed together, so one that is new brings the others with it.
    all_known = repeats.notna().groupby([new["well_key"], new["test_date"]], dropna=False).transform("all")
    return as_reports(new.assign(id=first_id + np.arange(len(new)), repeats=repeats.where(all_known)))


def _twins(new: pd.DataFrame, known: pd.DataFrame, columns: list[str]) -> pd.Series:
    found = new[columns].merge(known[[*columns, "id"]].drop_duplicates(columns), "left", columns)
    return found["id"].set_axis(new.index)


def check_dates(reports: pd.DataFrame) -> None:
    """Refuse a test that has not happened yet. It may already be tomorrow where the crew is."""
    tomorrow = pd.Timestamp.today() + pd.Timedelta(days=1)
    if len(late := reports[reports["test_date"] > tomorrow]):
        raise LeakcoreError(
            f"{listed(late['well_id'].tolist()[:1])} has the test date {late['test_date'].iloc[0]:%Y-%m-%d}, "
            "which is in the future. Correct it, or leave it blank."
        )


def extended(resolved: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The history with these reports added."""
    return resolve(pd.concat([as_reports(resolved), new[new["repeats"].isna()]]))


def change_by(before: pd.DataFrame, new: pd.DataFrame) -> Change:
    """What the `new` reports do to the history `before` them."""
    fresh = new[new["repeats"].isna()]
    if fresh.empty:
        return Change(0, len(new), 0)
    before = before[among(before["well_key"], fresh["well_key"])]
    after = extended(before, fresh)
    old, added = after[: len(before)], after[len(before) :]
    stood = (before["standing"] == RECORDED).to_numpy()
    replaced = old["slot"][stood & (old["standing"] == SUPERSEDED) & (old["result"] != NOT_TESTED)]
    dated_at_last = old["event"][stood & (old["standing"] == COPY)]
    first = added[(added["standing"] == RECORDED) & ~added["event"].isin(dated_at_last)]
    corrections = int(first["slot"].isin(replaced).sum())

    were, are = (events_of(each).set_index("event")[list(DETAILS)] for each in (before, after))
    were = were[were.index.isin(are.index)]
    updates = int((were.notna() & (were != are.loc[were.index])).any(axis=1).sum())
    conflicts = int((added["standing"] == IN_CONFLICT).sum())
    known = len(new) - len(first) - conflicts - updates
    return Change(len(first) - corrections, known, conflicts, corrections + updates)


def by_hand(values: dict[str, Any]) -> pd.DataFrame:
    """One event as a person typed it, refused if it cannot be right."""
    values = {
        name: (value.strip() or None) if isinstance(value, str) else value for name, value in values.items()
    }
    entry = as_reports(pd.DataFrame([values])).assign(origin=BY_HAND)
    result, notes = entry.loc[0, ["result", "notes"]]
    if result not in OUTCOMES and (pd.notna(result) or pd.isna(notes)):
        raise LeakcoreError(f"Give a note, or one of the results {listed(OUTCOMES)}.")
    measured = entry[["flow_rate_m3_d", "pressure_kpa"]].to_numpy()
    if ((measured < 0) | np.isinf(measured)).any():
        raise LeakcoreError("A flow rate or a pressure is a number of zero or more.")
    check_dates(entry)
    return entry


def addition(resolved: pd.DataFrame, well: dict[str, str], values: dict[str, Any]) -> pd.DataFrame:
    """The report of an event that is new. It never supersedes one unasked."""
    _check_names(values)
    entry = by_hand(values | well | {"source": ENTERED_BY_HAND})
    if _takes_place_of(resolved, entry):
        raise LeakcoreError("The well already has a result on that day. Correct that one instead.")
    return entry


def correction(resolved: pd.DataFrame, event: int, changes: dict[str, Any]) -> pd.DataFrame:
    """The report that supersedes an event, with `changes` to any of `EDITABLE`."""
    _check_names(changes)
    chosen = _report(resolved, event, RECORDED, IN_CONFLICT)
    stands = events_of(resolved) if chosen["event"] else resolved.assign(event=resolved["id"])
    stands = stands.set_index("event").loc[[event]]
    values = {str(name): value for name, value in stands.iloc[0].items()}
    entry = by_hand(values | changes | {"corrects": event, "source": ENTERED_BY_HAND})
    if not chosen["question"] and entry[list(EDITABLE)].equals(as_reports(stands)[list(EDITABLE)]):
        raise LeakcoreError("Nothing was changed.")
    if _takes_place_of(resolved, entry) - {event}:
        raise LeakcoreError("The well has another result on that day. Correct or withdraw that one first.")
    return as_reports(entry.assign(import_id=pd.NA, repeats=pd.NA))


def _check_names(values: dict[str, Any]) -> None:
    if unknown := [name for name in values if name not in EDITABLE]:
        raise LeakcoreError(f"An event has no {listed(unknown)}. It has {listed(EDITABLE)}.")


def _takes_place_of(resolved: pd.DataFrame, entry: pd.DataFrame) -> set[int]:
    after = extended(resolved, entry.assign(id=resolved["id"].sum() + 1))
    superseded = after["id"][after["standing"] == SUPERSEDED]
    return set(resolved["id"][(resolved["standing"] == RECORDED) & resolved["id"].isin(superseded)])


def withdrawal(resolved: pd.DataFrame, report: int, reason: str = "") -> pd.DataFrame:
    """The reports that take back an event, or one side of a question. What it had superseded stands again."""
    chosen = _report(resolved, report, RECORDED, IN_CONFLICT)
    if chosen["standing"] == RECORDED:
        targets = resolved[resolved["event"] == chosen["event"]]
    else:
        alike = (resolved["slot"] == chosen["slot"]) & (resolved["result"] == chosen["result"])
        targets = resolved[alike & (resolved["standing"] == IN_CONFLICT)]
    return withdrawal_of(targets, reason)


def withdrawal_of(reports: pd.DataFrame, reason: str) -> pd.DataFrame:
    """A report that withdraws each of these."""
    marks = reports[[*CLAIM, "well_id"]].assign(withdraws=reports["id"], notes=reason.strip() or None)
    return as_reports(marks.assign(origin=BY_HAND, source=ENTERED_BY_HAND))


def settlement(resolved: pd.DataFrame, report: int, *, both: bool = False) -> pd.DataFrame:
    """The reports that answer a question: this one is right, or with `both` it is a test of its own."""
    chosen = _report(resolved, report, RECORDED, IN_CONFLICT)
    if not chosen["question"]:
        raise LeakcoreError("That question has been answered. Look at the well's history again.")
    asked = resolved[resolved["question"] == chosen["question"]]
    entry = as_reports(asked[asked["id"] == report]).assign(origin=BY_HAND, corrects=report, repeats=pd.NA)
    elsewhere = asked[asked["slot"] != chosen["slot"]]
    if both or elsewhere.empty:
        return as_reports(entry)
    dated = asked[asked["test_date"].notna() & (asked["standing"] == RECORDED)]
    if chosen["standing"] == RECORDED and pd.notna(chosen["test_date"]):
        return withdrawal_of(elsewhere, SET_ASIDE)
    entry["test_date"] = entry["test_date"].fillna(dated["test_date"].iloc[0])
    other_days = dated[dated["test_date"] != entry["test_date"].iloc[0]]
    others = resolved[resolved["event"].isin(other_days["event"])]
    return as_reports(pd.concat([entry, withdrawal_of(others, SET_ASIDE)]))


def _report(resolved: pd.DataFrame, report: int, *standings: str) -> pd.Series:
    found = resolved[(resolved["id"] == report) & resolved["standing"].isin(standings)]
    if found.empty:
        raise LeakcoreError("That result no longer stands. Look at the well's history again.")
    return found.iloc[0]
