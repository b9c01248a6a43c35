"""The figures of a briefing: where the programme stands, and where it stood on an earlier day."""

from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd

from leakcore.campaign.outcomes import PlanProgress
from leakcore.campaign.plan_records import CLOSED, DRAFT, ISSUED, SavedPlan, plans
from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.store.register.origins import in_force
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import listed
from leakcore.water.findings import LIKELY, POSSIBLY
from leakcore.water.site_findings import site_findings
from leakcore.wells import inventory
from leakcore.wells.history import history
from leakcore.wells.states import Intervals
from leakcore.wells.tally import Tally, before, tally
from leakcore.workflows.licensees import Licensees, check_since, open_licensees
from leakcore.workflows.register import main_register, registers_in_use
from leakcore.workflows.sites import Sites, has_samples, open_sites

USUAL_PERIOD = timedelta(days=90)


@dataclass(frozen=True)
class WaterTally:
    """Samples, their sites, and the sites at which new gas is `likely` or `possible`."""

    samples: int = 0
    sites: int = 0
    likely: int = 0
    possible: int = 0


@dataclass(frozen=True)
class Standing:
    """The programme on one day."""

    wells: int
    leaks: Tally
    water: WaterTally


@dataclass(frozen=True, eq=False)
class Briefing:
    """All that a briefing says. `then` is the start of the day `since`."""

    register: Register
    since: date
    now: Standing
    then: Standing
    intervals: Intervals
    questions: int
    """Wells whose results disagree, and wait for a person to settle them."""
    licensees: Licensees
    sites: pd.DataFrame | None
    plan: SavedPlan | None
    progress: list[tuple[SavedPlan, PlanProgress]]
    """Of every plan that was issued, newest first."""


def briefing(
    workspace: Workspace, since: date | None = None, *, plan: str | None = None, synthetic: bool = False
) -> Briefing:
    r"""Gather the figures of a briefing from the register.

    Parameters
    ----------
    workspace : Workspace
    since : datetime.date, optional
        Changes are counted from the start of this day. Default: 90 days ago.
    plan : str, optional
        The name or ID of the plan to show. Default: the newest that is issued, else a draft, else closed.
    synthetic : bool
        Whether to use the synthetic register where there is also a real one.

    Examples
    --------
    >>> from leakcore.tables.reading import Upload
    >>> from leakcore.workflows.register import add_wells
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> _ = add_wells(workspace, Upload("a.csv", b"well_id,Result\nA,serious\nB,no leak\n"))
    >>> briefing(workspace).now.leaks.open
    1
    """
    check_since(since := since or date.today() - USUAL_PERIOD)
    register = main_register(workspace, synthetic)
    if all(each.synthetic != register.synthetic for each in registers_in_use(workspace)):
        raise LeakcoreError("The register is empty, so there is nothing to report. Add a file to it first.")
    known, saved = history(register), plans(register)
    shown, licensees = _chosen(saved, plan), open_licensees(register)
    sites = open_sites(workspace, register.synthetic) if has_samples(register) else None
    earlier = tally(before(known.events, since), known.intervals, since)
    return Briefing(
        register,
        since,
        Standing(int(licensees.wells["current"].sum()), tally(known.events, known.intervals), _water(sites)),
        Standing(_wells_before(register, since), earlier, _water(sites, since)),
        known.intervals,
        known.questions["well_key"].nunique(),
        licensees,
        sites.table if sites else None,
        shown,
        [(each, each.progress()) for each in saved if each.status != DRAFT],
    )


def by_relevance(saved: list[SavedPlan]) -> list[SavedPlan]:
    """Issued plans, then drafts, then closed ones."""
    return sorted(saved, key=lambda each: (ISSUED, DRAFT, CLOSED).index(each.status))


def _chosen(saved: list[SavedPlan], asked: str | None) -> SavedPlan | None:
    if asked is None:
        return next(iter(by_relevance(saved)), None)
    for each in saved:
        if asked.strip().casefold() in (each.id, each.name.casefold()):
            return each
    known = f" The plans are {listed([each.name for each in saved])}." if saved else ""
    raise LeakcoreError(f'The register has no plan "{asked}".{known}')


def _wells_before(register: Register, day: date) -> int:
    imported = sum(each.time.date() < day for each in in_force(register, inventory.KIND))
    return int((~inventory.stored_wells(register, inventory.steps(register)[:imported], [])["retired"]).sum())


def _water(sites: Sites | None, day: date | None = None) -> WaterTally:
    """Now, or from the samples taken before a day. An undated sample is older than any day."""
    if sites is None:
        return WaterTally()
    samples, found = sites.samples, sites.by_number
    if day and (later := (samples["sample_date"] >= pd.Timestamp(day)).to_numpy()).any():
        if later.all():
            return WaterTally()
        samples = samples[~later].reset_index(drop=True)
        found = site_findings(samples, pd.factorize(sites.site[~later])[0], sites.thresholds)
    likely, possible = (int((found["finding"] == each).sum()) for each in (LIKELY, POSSIBLY))
    return WaterTally(len(samples), len(found), likely, possible)
