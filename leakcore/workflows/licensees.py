"""The register's licensees: all of them side by side, and the list for one."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import pandas as pd

from leakcore.campaign.licensees import METHOD, find_licensee, licensee_numbers, licensee_table
from leakcore.campaign.plan_records import reserved
from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.wells import states
from leakcore.wells.events import among
from leakcore.wells.history import history, with_history
from leakcore.wells.inventory import inventory
from leakcore.wells.reading.fields import LABELS, NO_LEAK
from leakcore.wells.reading.labels import REPAIRED
from leakcore.wells.tally import Tally, before, tally
from leakcore.workflows.register import about_export, marked

NONE_NAMED = "No well in the register names a licensee. Add wells with a licensee or operator column."
_DESCRIBED = ["well_name", "licence", "licensee", "latitude", "longitude"]
_URGENT_FIRST = (
    *(states.OPEN, states.DUE, states.LEAKING, states.PLANNED, states.VISITED),
    *(REPAIRED, NO_LEAK, states.UNTESTED),
)
_LISTED = [
    *("well_id", "well_name", "licence", "licensee", "state", "last_result", "last_test_date", "tests"),
    *("label", "found", "days_open", "due", "overdue", "flow_rate_m3_d", "current", "latitude", "longitude"),
]


def well_standings(register: Register) -> pd.DataFrame:
    """Every current well, and every other that has a history, with its state, tests and any open leak."""
    known = history(register)
    wells = inventory(register, _DESCRIBED, retired=True)
    wells = wells.assign(current=~wells.pop("retired"))
    wells = wells[wells["current"] | among(wells["well_key"], known.conditions.index)]
    unlisted = known.conditions.loc[~among(known.conditions.index, wells["well_key"]), ["well_id"]]
    if len(unlisted):
        wells = pd.concat([wells, unlisted.reset_index().assign(current=False)])
    wells = wells.reindex(columns=["well_id", "well_key", *_DESCRIBED, "current"]).reset_index(drop=True)
    facts = known.conditions[["due", "overdue", "days_open"]].assign(
        found=known.conditions["since"].where(known.conditions["state"] == states.OPEN),
        flow_rate_m3_d=known.conditions["event"].map(known.events.set_index("event")["flow_rate_m3_d"]),
        tests=known.events.loc[known.events["result"].isin(LABELS), "well_key"].value_counts(),
    )
    wells = with_history(wells, register, reserved(register)).join(facts, on="well_key")
    return wells.assign(overdue=wells["overdue"].isin([True]), tests=wells["tests"].fillna(0).astype("int64"))


def check_since(since: date) -> None:
    if since > date.today():
        raise LeakcoreError(f"Changes are counted from a day that has come, and {since} has not.")


@dataclass(frozen=True, eq=False)
class Licensee:
    """One licensee's `row` of the table, among so many `ranked`, and its `wells`, the most urgent first."""

    register: Register
    row: pd.Series
    ranked: int
    wells: pd.DataFrame
    events: pd.DataFrame
    cautions: list[str]

    @property
    def name(self) -> str:
        return self.row["licensee"]

    def tally(self, day: date | None = None) -> Tally:
        """Its counts now, or at the start of a day."""
        events = before(self.events, day) if day else self.events
        return tally(events, history(self.register).intervals, day)

    def about(self) -> dict[str, str]:
        """What an export of its wells says of itself."""
        return about_export(self.register, "wells") | {"Shown": f"The wells of {self.name}"}


@dataclass(frozen=True, eq=False)
class Licensees:
    """A register's `wells`, as `well_standings` gives them, by licensee."""

    register: Register
    wells: pd.DataFrame

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each licensee. Rates run from 0 to 1."""
        return marked(licensee_table(self.wells), self.register)

    @property
    def any_named(self) -> bool:
        return bool((self.table.index >= 0).any())

    def check(self) -> None:
        """Refuse a register that has nothing to compare."""
        if not self.any_named:
            raise LeakcoreError(NONE_NAMED)

    def cautions(self) -> list[str]:
        """What would mislead a reader of the rates."""
        events = history(self.register).events
        if self.wells["label"].isna().all():
            return ["No well has a test result yet, so there are no rates, and licensees go by their wells."]
        if not (events["result"] == NO_LEAK).any():
            return [
                'No test in the register found "no leak", so each rate is the share of reported leaks that '
                "were serious, and not the share of wells that leak."
            ]
        return []

    def about(self) -> dict[str, str]:
        """What an export of the table says of itself."""
        return about_export(self.register, "licensees") | {"Method": " ".join([METHOD, *self.cautions()])}

    def one(self, name: str) -> Licensee:
        """The licensee with this name, in any case or punctuation."""
        self.check()
        number = find_licensee(self.table["licensee"], name)
        wells = self.wells[licensee_numbers(self.wells["licensee"]) == number]
        urgency = wells["state"].cat.reorder_categories(_URGENT_FIRST)
        wells = wells.assign(urgency=urgency).sort_values(["urgency", "due", "well_id"], ignore_index=True)
        events = history(self.register).events
        return Licensee(
            self.register,
            self.table.loc[number],
            int(self.table["rank"].count()),
            marked(wells[_LISTED], self.register),
            events[among(events["well_key"], wells["well_key"])],
            self.cautions(),
        )


def open_licensees(register: Register) -> Licensees:
    r"""Compare the licensees of a register's wells.

    Parameters
    ----------
    register : Register
        From `Workspace.register`.

    Returns
    -------
    Licensees
        Its `table` has a row for each, with rates from 0 to 1. `one(name)` gives a licensee's list.

    Examples
    --------
    >>> from leakcore.store.workspace import Workspace
    >>> from leakcore.tables.reading import Upload
    >>> from leakcore.workflows.register import add_wells
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> file = Upload("a.csv", b"well_id,Operator,Result\nA,Bow Ltd,serious\nB,BOW LTD.,no leak\n")
    >>> _ = add_wells(workspace, file)
    >>> open_licensees(workspace.register()).table[["wells", "serious_rate"]].to_numpy().tolist()
    [[2.0, 0.5]]
    """
    return Licensees(register, well_standings(register))
