"""Plans in the register. Each holds its own list, so that no later run, model or version changes it."""

import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from leakcore.campaign.outcomes import PlanProgress, outcomes
from leakcore.campaign.plan import Plan, plan_of_visits
from leakcore.campaign.routing.itinerary import STOP_COLUMNS
from leakcore.campaign.routing.selection import WELL
from leakcore.campaign.routing.water_stops import site_names
from leakcore.campaign.settings import PlanSettings
from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.store.register import plans as stored
from leakcore.store.saved import SavedRecord
from leakcore.store.serialization import from_plain, to_plain
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import counted, listed
from leakcore.water.history import samples
from leakcore.water.sites import site_key
from leakcore.wells.history import history

DRAFT, ISSUED, CLOSED = "draft", "issued", "closed"
MAX_NAME_LENGTH = 80
_TABLES = ("wells", "alternatives", "water", "days", "sites", "missed")
_FACTS = ("meaning", "candidates", "left_out", "synthetic", "from_cut_list", "by_priority", "sites_left")


@dataclass(frozen=True, eq=False)
class Proposal:
    """A plan that is not kept yet, with what it was chosen among and where its scores came from."""

    plan: Plan
    keep: np.ndarray
    withheld: Collection[str]
    """The keys of the wells that were not open to choice."""
    scope: str
    """The filters and area, in words."""
    source: Mapping[str, str] = field(default_factory=dict)
    run_id: str | None = None


@dataclass(frozen=True)
class SavedPlan:
    """A plan as it stood at one `revision`. Times are in UTC, and `status` is draft, issued or closed."""

    register: Register = field(repr=False, compare=False)
    id: str
    name: str
    status: str
    revision: int
    run_id: str | None
    contents: Mapping[str, Any] = field(repr=False)
    owner: str
    created: datetime
    changed_by: str
    changed: datetime
    issued: datetime | None

    @cached_property
    def plan(self) -> Plan:
        """The visits, rules and forecast, as they were saved."""
        tables = {name: self._table(name) for name in _TABLES}
        return Plan(settings=self.settings, **tables, **{name: self.contents[name] for name in _FACTS})

    @property
    def settings(self) -> PlanSettings:
        return from_plain(PlanSettings, self.contents["settings"])

    @property
    def scope(self) -> str:
        """The filters and area, in words."""
        return self.contents["scope"]

    @property
    def source(self) -> dict[str, str]:
        """Where its scores came from."""
        return self.contents["source"]

    @property
    def well_ids(self) -> list[str]:
        return _ids(self.plan)

    @property
    def label(self) -> str:
        """What tells this plan from the others."""
        return f"{self.name} · {self.status} · {counted(self.contents['visits'], 'visit')}"

    def progress(self) -> PlanProgress:
        """What has come of each visit so far."""
        asked = _visits(self.register, stored.plans.c.id == self.id).set_index("visit")
        asked = asked.reindex(self.plan.wells["visit"]).set_axis(self.plan.wells.index)
        return PlanProgress(self.plan, outcomes(history(self.register), asked), self.sampled())

    def sampled(self) -> pd.Series:
        """For each water stop, the date of the site's first sample since the plan was made, if it has one."""
        sites = self.plan.sites
        if sites is None or sites.empty:
            return pd.Series(dtype="datetime64[s]")
        taken = samples(self.register)
        taken = taken[taken["sample_date"] >= pd.Timestamp(self.created.astimezone().date())]
        first = taken["sample_date"].groupby(site_key(site_names(taken))).min()
        return first.reindex(sites["site_key"]).set_axis(sites.index)

    def repeat(self, scores: pd.DataFrame) -> Plan:
        """The same visits and trips with these `scores` of its wells, such as a retrained model's."""
        wells, keep = self.plan.wells, self._table("keep")["keep"].to_numpy()
        withheld = self._table("withheld")["well_key"].tolist()
        again = plan_of_visits(scores, wells, self.settings, keep, withheld, self.plan.water)
        routed = STOP_COLUMNS if self.settings.budget else ["trip", "stop", "leg_km"]
        own = wells.filter(["visit", *routed, "label", "earlier_date"])
        if self.settings.budget:
            # The other ways to choose were routed by the old scores, so they are no comparison for the new.
            again = replace(
                self.plan, wells=again.wells, meaning=again.meaning, alternatives=self.plan.alternatives[:0]
            )
        return replace(
            again, wells=again.wells.assign(**own.set_axis(again.wells.index)), left_out=self.plan.left_out
        )

    def gave(self, plan: Plan) -> bool:
        """Whether `plan` lists the wells that were saved, in their order."""
        return _ids(plan) == self.well_ids

    def _table(self, name: str) -> Any:
        checksum = self.contents["tables"][name]
        return checksum and self.register.tables.get(checksum)


def _ids(plan: Plan) -> list[str]:
    return plan.wells["well_id"].astype("str").fillna("").tolist()


def plans(register: Register, *conditions: sa.ColumnElement[bool]) -> list[SavedPlan]:
    """The register's plans, newest first."""
    found = register.rows(sa.select(stored.plans).where(*conditions).order_by(stored.plans.c.time.desc()))
    names = {"user": "owner", "time": "created"}
    return [
        SavedPlan(
            register, **{names.get(name, name): _in_utc(value) for name, value in row._asdict().items()}
        )
        for row in found
    ]


def _in_utc(value: Any) -> Any:
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) else value


def plan_by_id(register: Register, plan_id: str) -> SavedPlan | None:
    return next(iter(plans(register, stored.plans.c.id == plan_id)), None)


def plans_of_well(register: Register, well_key: str) -> list[SavedPlan]:
    """The plans that list a well, newest first."""
    visits = stored.plan_visits.c
    holding = sa.select(visits.plan_id).where(visits.key == well_key, visits.visit_type == WELL)
    return plans(register, stored.plans.c.id.in_(holding))


def reserved(register: Register) -> set[str]:
    """The keys of the wells that crews have yet to visit for an issued plan."""
    return set(_waiting(register)["key"])


def reserved_sites(register: Register) -> set[str]:
    """The keys of the water sites that crews have yet to sample for an issued plan."""
    keys: set[str] = set()
    for saved in plans(register, stored.plans.c.status == ISSUED):
        if (sites := saved.plan.sites) is not None and len(sites):
            keys.update(sites["site_key"][saved.sampled().isna()])
    return keys


def _visits(register: Register, *conditions: sa.ColumnElement[bool]) -> pd.DataFrame:
    chosen = sa.select(stored.plan_visits, stored.plans.c.name).join(stored.plans)
    return register.query(chosen.where(stored.plan_visits.c.visit_type == WELL, *conditions))


def _waiting(register: Register) -> pd.DataFrame:
    asked = _visits(register, stored.plans.c.status == ISSUED).dropna(subset="key")
    return asked[outcomes(history(register), asked)["result"].isna()] if len(asked) else asked


def contents_of(register: Register, proposal: Proposal) -> dict[str, Any]:
    """Write a proposal's tables, and give the record that names them."""
    among = {
        "keep": pd.DataFrame({"keep": np.asarray(proposal.keep, bool)}),
        "withheld": pd.DataFrame({"well_key": sorted(proposal.withheld)}, dtype="str"),
    }
    tables = {name: register.tables.put(table) for name, table in among.items()}
    origin = {"scope": proposal.scope, "source": dict(proposal.source), "tables": tables}
    return with_plan(register, origin, proposal.plan)


def with_plan(register: Register, contents: Mapping[str, Any], plan: Plan) -> dict[str, Any]:
    """A record with this list in place of its own."""
    tables = {name: getattr(plan, name) for name in _TABLES}
    checksums = {
        name: None if rows is None else register.tables.put(_plain(rows)) for name, rows in tables.items()
    }
    facts = {name: getattr(plan, name) for name in _FACTS} | {
        "settings": plan.settings,
        "visits": len(plan.wells),
    }
    return {**contents, **to_plain(facts), "tables": contents["tables"] | checksums}


def _plain(table: pd.DataFrame) -> pd.DataFrame:
    """Otherwise every category of the scored table, such as its licensees, would be kept with each plan."""
    loose = [name for name, kind in table.dtypes.items() if kind.name in ("category", "object")]
    return table.astype(dict.fromkeys(loose, "str"))


def add_plan(
    register: Register,
    contents: Mapping[str, Any],
    name: str = "",
    run_id: str | None = None,
    created: datetime | None = None,
) -> SavedPlan:
    """Keep a new draft. Without a name it gets the next free "Plan N"."""
    plan_id, stamp = secrets.token_hex(4), register.stamp()
    stamp["time"] = created or stamp["time"]
    with register.transaction() as connection:
        name = checked_name(register, name or free_name(register, "Plan"))
        row = {
            "id": plan_id,
            "name": name,
            "status": DRAFT,
            "revision": 1,
            "run_id": run_id,
            "contents": contents,
        }
        connection.execute(
            sa.insert(stored.plans), row | stamp | {"changed_by": stamp["user"], "changed": stamp["time"]}
        )
        register.log("saved a plan", name)
        return _indexed(register, plan_id, stamp["time"])


def free_name(register: Register, stem: str) -> str:
    """The stem with the first number that no plan has."""
    taken = {each.name.casefold() for each in plans(register)}
    names = (f"{stem[: MAX_NAME_LENGTH - 6]} {number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name.casefold() not in taken)


def checked_name(register: Register, name: str, own_id: str | None = None) -> str:
    """A name that is fit for a plan, and that no other has."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH:
        raise LeakcoreError(f"A plan's name has from 1 to {MAX_NAME_LENGTH} characters.")
    if any(each.name.casefold() == name.casefold() and each.id != own_id for each in plans(register)):
        raise LeakcoreError(f'Another plan is called "{name}". Choose another name.')
    return name


def change_plan(register: Register, seen: SavedPlan, action: str, **values: Any) -> SavedPlan:
    """Set a plan's columns, unless it has changed since it was `seen`. No two issued plans await one well."""
    stamp = register.stamp()
    values |= {"revision": seen.revision + 1, "changed_by": stamp["user"], "changed": stamp["time"]}
    with _unchanged(register, seen) as connection:
        connection.execute(sa.update(stored.plans).where(stored.plans.c.id == seen.id).values(values))
        register.log(action, values.get("name", seen.name))
        saved = _indexed(register, seen.id, stamp["time"])
        if saved.status == ISSUED:
            _check_unreserved(register, saved)
        return saved


def remove_plan(register: Register, seen: SavedPlan) -> None:
    with _unchanged(register, seen) as connection:
        connection.execute(sa.delete(stored.plans).where(stored.plans.c.id == seen.id))
        register.log("deleted a plan", seen.name)


@contextmanager
def _unchanged(register: Register, seen: SavedPlan) -> Iterator[sa.Connection]:
    with register.transaction() as connection:
        now = plan_by_id(register, seen.id)
        if now is None:
            raise LeakcoreError(f'The plan "{seen.name}" has been deleted, so nothing was saved.')
        if now.revision != seen.revision:
            raise LeakcoreError(
                f'{now.changed_by} changed the plan "{now.name}" after '
                "you opened it, so nothing was saved. Look at it again."
            )
        yield connection


def _indexed(register: Register, plan_id: str, now: datetime) -> SavedPlan:
    """Bring `plan_visits` into line with the plan's list. A well that stays on it keeps its time."""
    [saved], table = plans(register, stored.plans.c.id == plan_id), stored.plan_visits
    with register.transaction() as connection:
        earlier = connection.execute(
            sa.delete(table).where(table.c.plan_id == plan_id).returning(table.c.key, table.c.since)
        )
        since = {row.key: row.since for row in earlier}
        visits = saved.plan.wells[["visit", "well_key"]].to_numpy(object, na_value=None)
        rows = [
            {
                "plan_id": plan_id,
                "visit": visit,
                "visit_type": WELL,
                "key": key,
                "since": since.get(key, now),
            }
            for visit, key in visits
        ]
        connection.execute(sa.insert(table), rows)
    return saved


def _check_unreserved(register: Register, saved: SavedPlan) -> None:
    waiting = _waiting(register)
    own = waiting["plan_id"] == saved.id
    shared = waiting[~own & waiting["key"].isin(waiting["key"][own])]
    if len(shared):
        wells = saved.plan.wells
        raise LeakcoreError(
            f"The issued plan {listed(shared['name'].unique().tolist())} already has "
            f"{counted(len(shared), 'well')} of this one: "
            f"{listed(wells['well_id'][wells['well_key'].isin(shared['key'])].tolist())}. "
            "Take them off one of the plans, or choose this plan's wells again."
        )


def save_plan(
    workspace: Workspace, run: SavedRecord, plan: Plan, keep: np.ndarray, tested: Collection[str], scope: str
) -> SavedPlan:
    """Keep a plan as a draft in the register. Saving it again changes nothing.

    Parameters
    ----------
    workspace : Workspace
    run : SavedRecord
        The run whose scores gave the plan.
    plan, keep, tested : Plan, numpy.ndarray, collection of str
        What `make_plan` returned, and was given.
    scope : str
        The filters and area, in words.

    Examples
    --------
    ``save_plan(workspace, run, plan, keep, [], "all wells")``
    """
    register = workspace.register(run.synthetic)
    contents = contents_of(register, proposal_of(run, plan, keep, tested, scope))
    with register.transaction():
        same = (
            each for each in plans(register, stored.plans.c.run_id == run.id) if each.contents == contents
        )
        return next(same, None) or add_plan(register, contents, run_id=run.id)


def proposal_of(
    run: SavedRecord, plan: Plan, keep: np.ndarray, tested: Collection[str], scope: str
) -> Proposal:
    source = {"Run": run.label, "Input file": run.input_name, "Input SHA-256": run.input_sha256}
    return Proposal(plan, keep, tested, scope, source, run.id)


def saved_plans(run: SavedRecord) -> list[SavedPlan]:
    """The plans that were made from a run, newest first.

    Examples
    --------
    ``write_plan(saved_plans(run)[0].plan, "plan.xlsx")``
    """
    register = Workspace(run.folder.parents[1]).register(run.synthetic)
    return plans(register, stored.plans.c.run_id == run.id)
