"""What needs attention in a register today: leaks, water, plans and the last import."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd

from leakcore.campaign.outcomes import PlanProgress
from leakcore.campaign.plan_records import DRAFT, ISSUED, SavedPlan, plans
from leakcore.store.register import Register
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import counted
from leakcore.water import findings, statuses
from leakcore.wells import history
from leakcore.workflows.register import main_register
from leakcore.workflows.results import open_leaks
from leakcore.workflows.sites import Sites, has_samples, open_sites


@dataclass(frozen=True)
class LastImport:
    """The newest import that has not been undone. Its `time` is in UTC."""

    name: str
    user: str
    time: datetime
    outcome: str


@dataclass(frozen=True, eq=False)
class Overview:
    """What waits for someone. The tables of water sites are None in a register without samples."""

    register: Register
    leaks: pd.DataFrame
    """The open serious leaks, the longest open first."""
    retests: int
    conflicts: int
    """Wells whose results disagree."""
    dangerous: pd.DataFrame | None
    """Sites whose latest methane calls for action, the highest first."""
    new_gas: pd.DataFrame | None
    """Sites with likely or possibly new gas. Those that had no such finding before their latest sample are
    `new`, and come first, the latest first."""
    issued: list[tuple[SavedPlan, PlanProgress]]
    drafts: list[SavedPlan]
    last_import: LastImport | None


def overview(workspace: Workspace, sites: Sites | None = None) -> Overview:
    r"""Gather what needs attention in the real register, or in the synthetic one if only it holds anything.

    Parameters
    ----------
    workspace : Workspace
    sites : Sites, optional
        That register's sites, if they have been assessed already.

    Examples
    --------
    >>> from leakcore.tables.reading import Upload
    >>> from leakcore.workflows.register import add_wells
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> _ = add_wells(workspace, Upload("a.csv", b"well_id,Result\nA,serious\nB,no leak\n"))
    >>> overview(workspace).leaks["well_id"].tolist()
    ['A']
    """
    register = main_register(workspace)
    if sites is None and has_samples(register):
        sites = open_sites(workspace, register.synthetic)
    saved = plans(register)
    return Overview(
        register,
        open_leaks(workspace, register.synthetic),
        len(history.due_for_retest(register)),
        history.history(register).questions["well_key"].nunique(),
        _dangerous(sites) if sites else None,
        _new_gas(sites) if sites else None,
        [(plan, plan.progress()) for plan in saved if plan.status == ISSUED],
        [plan for plan in saved if plan.status == DRAFT],
        _last_import(register),
    )


def _dangerous(sites: Sites) -> pd.DataFrame:
    table = sites.by_number
    return table[table["hazard"] == statuses.IMMEDIATE].sort_values("CH4", ascending=False, kind="stable")


def _new_gas(sites: Sites) -> pd.DataFrame:
    table, samples = sites.by_number, sites.samples
    latest = table["sample_date"].dt.normalize().to_numpy()[sites.site]
    earlier = samples["lines_for"].where(samples["sample_date"] < latest, 0).groupby(sites.site).max()
    table = table.assign(new=earlier.to_numpy() == 0)
    table = table[table["finding"].isin([findings.LIKELY, findings.POSSIBLY])]
    return table.sort_values(["new", "sample_date", "lines_for"], ascending=False, kind="stable")


def _last_import(register: Register) -> LastImport | None:
    imports = register.imports()
    if not (standing := imports[~imports["undone"].astype(bool)].to_dict("records")):
        return None
    last = standing[-1]
    outcome = (last["details"] or {}).get("outcome") or f"{counted(last['rows'], 'row')} taken in."
    return LastImport(last["name"], last["user"], last["time"].tz_localize("UTC").to_pydatetime(), outcome)
