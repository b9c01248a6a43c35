"""Field plans in a workspace: proposed from all that its register knows, then kept, issued and edited.

Each edit takes the plan as the editor saw it, and is refused if someone has changed the plan since.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from leakcore.campaign import plan_records, sheet
from leakcore.campaign.orders import EXCLUDE, MUST, ids_in, orders_in_force, set_order
from leakcore.campaign.plan import Plan, make_plan, with_earlier_results, with_visit, without_visits
from leakcore.campaign.plan_records import CLOSED, DRAFT, ISSUED, Proposal, SavedPlan
from leakcore.campaign.records import open_ledger
from leakcore.campaign.results import Ledger, matched, measured_leak_rates, read_results
from leakcore.campaign.scores import exported_cells, is_synthetic, ranked, read_scored_samples, typed_scores
from leakcore.campaign.selection import MUST_VISIT, FieldHistory, find_well, keys_in
from leakcore.campaign.settings import PlanSettings
from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions, listed
from leakcore.tables.writing import write_table
from leakcore.wells import events
from leakcore.wells.history import history, with_history
from leakcore.wells.inventory import inventory
from leakcore.wells.reading.labels import NO_ACCESS, NOT_FOUND
from leakcore.wells.splits import SERIOUS_LEAK
from leakcore.wells.states import DUE
from leakcore.workflows.lists import Filter, about

ALL_WELLS = "All wells"
_EVERY_WELL = Filter()
_FROM_INVENTORY = ["well_name", "licence", "licensee", "latitude", "longitude", "location_source"]


def propose(
    workspace: Workspace,
    scores: SavedRecord | pd.DataFrame,
    settings: PlanSettings,
    among: Filter = _EVERY_WELL,
    *,
    table: pd.DataFrame | None = None,
    water: pd.DataFrame | None = None,
    source: Mapping[str, str] | None = None,
    tested: Collection[str] = (),
) -> Proposal:
    """Choose visits with all that the register knows: tests, standing orders, retired wells and issued plans.

    Parameters
    ----------
    workspace : Workspace
    scores : SavedRecord or pandas.DataFrame
        A run, or wells ranked by a model or a priority.
    settings : PlanSettings
        Its must-visit and excluded wells overrule the standing orders.
    among : Filter, optional
        With an audit, its conditions on the score are dropped, so that the audit is fair.
    table : pandas.DataFrame, optional
        The run's wells in another ranking, such as a priority.
    water : pandas.DataFrame, optional
        Scored samples.
    source : mapping, optional
        More for the export to say of where the ranking came from.
    tested : collection of str, optional
        The keys of tested wells that the register does not know of.

    Returns
    -------
    Proposal
        Its `plan` is not kept until it is given to `keep_plan`.

    Examples
    --------
    >>> scores = pd.DataFrame({"rank": [1, 2], "well_id": ["A", "B"], "priority": [90, 20]})
    >>> propose(Workspace(getfixture("tmp_path")), scores, PlanSettings(1)).plan.wells["well_id"].tolist()
    ['A']
    """
    run_id, facts = None, dict(source or {})
    if isinstance(scores, SavedRecord):
        run_id, facts = scores.id, about(scores, scores.summary) | facts
        scores = scores.results() if table is None else table
    register = workspace.register(is_synthetic(scores))
    wells = with_history(scores if "well_key" in scores else ranked(scores)[0], register)
    wells, settings = _with_orders(register, wells, settings)
    known = _field_history(register)
    tested = [*tested, *_tested(register)]
    proposal = _proposal(wells, settings, among, tested, water, known)
    return replace(proposal, source=facts, run_id=run_id)


def _proposal(
    wells: pd.DataFrame,
    settings: PlanSettings,
    among: Filter,
    tested: Collection[str],
    water: pd.DataFrame | None,
    known: FieldHistory,
) -> Proposal:
    among = among.without_score() if settings.audit_share else among
    keep = among.mask(wells)
    plan = make_plan(wells, settings, keep=keep, tested=tested, water=water, history=known)
    withheld = {
        *tested,
        *known.reserved,
        *known.retired,
        *(() if settings.retry_unreached else known.unreached),
    }
    return Proposal(plan, keep, withheld, str(among) or ALL_WELLS)


def _tested(register: Register) -> list[str]:
    """A repair counts as well, and so does a result that is in question."""
    known = history(register)
    reached = ~known.conditions["last_result"].isin([NO_ACCESS, NOT_FOUND])
    return [*known.conditions.index[reached].tolist(), *known.questions["well_key"].tolist()]


def _field_history(register: Register) -> FieldHistory:
    wells, conditions = inventory(register, [], retired=True), history(register).conditions
    latest = conditions[["last_result", "last_test_date"]].set_axis(["result", "test_date"], axis=1)
    return FieldHistory(
        plan_records.reserved(register),
        conditions.index[conditions["state"] == DUE],
        conditions.index[conditions["last_result"].isin([NO_ACCESS, NOT_FOUND])],
        wells["well_key"][wells["retired"]],
        plan_records.reserved_sites(register),
        latest,
    )


def _with_orders(
    register: Register, wells: pd.DataFrame, settings: PlanSettings
) -> tuple[pd.DataFrame, PlanSettings]:
    """Add the standing orders to the settings, and the must-visit wells that only the inventory has."""
    orders = orders_in_force(register)
    if orders.empty:
        return wells, settings
    absent = orders["well_key"][ids_in(wells, orders).isna() & (orders["kind"] == MUST)]
    if len(absent):
        known = inventory(register, _FROM_INVENTORY)
        if len(extra := known[known["well_key"].isin(absent)]):
            extra = with_history(extra, register).assign(synthetic=register.synthetic)
            wells = pd.concat(
                [wells, extra.set_axis(range(wells.index.max() + 1, wells.index.max() + 1 + len(extra)))]
            )
    stated = keys_in(wells, [*settings.must_visit, *settings.excluded])
    orders = orders.assign(well_id=ids_in(wells, orders)).dropna(subset="well_id")
    orders = orders[~keys_in(wells, orders["well_id"]).isin(stated).to_numpy()]
    must, excluded = (
        dict(orders.loc[orders["kind"] == kind, ["well_id", "reason"]].to_numpy()) for kind in (MUST, EXCLUDE)
    )
    return wells, replace(
        settings, must_visit={**must, **settings.must_visit}, excluded={**excluded, **settings.excluded}
    )


def propose_from_files(
    scores: Path,
    settings: PlanSettings,
    among: Filter = _EVERY_WELL,
    *,
    results: Sequence[Path] = (),
    water: Path | None = None,
    options: ReadOptions | None = None,
    workspace: Workspace | None = None,
) -> Proposal:
    """A plan from these files alone, or with a `workspace`'s register. Results give a default leak rate."""
    cells = exported_cells(scores, options)
    wells, ledger = ranked(typed_scores(cells))[0], Ledger()
    source = {"Scores file": scores.name, "Scores SHA-256": cells.sha256}
    for path in results:
        reading = read_results(path, options, role="results")
        if reading.synthetic and not is_synthetic(wells):
            raise LeakcoreError(f"{path.name} is synthetic, and must not steer visits to real wells.")
        ledger, _ = ledger.add(matched(reading, wells))
        source[f"Results in {path.name}"] = f"SHA-256 {reading.sha256}"
    samples = read_scored_samples(water) if water else None
    source |= {"Water file": water.name} if water else {}
    if settings.leak_rate is None and SERIOUS_LEAK not in set(wells["probability_of"][:1]):
        rated = open_ledger(workspace, is_synthetic(wells)) if workspace and not results else ledger
        settings = replace(
            settings, leak_rate=next(iter(measured_leak_rates(rated.first_results).values()), None)
        )
    if workspace:
        return propose(workspace, wells, settings, among, water=samples, source=source, tested=ledger.tested)
    known = FieldHistory(latest=ledger.results.set_index("well_key"))
    return replace(_proposal(wells, settings, among, ledger.tested, samples, known), source=source)


def keep_plan(workspace: Workspace, proposal: Proposal, name: str = "", *, issue: bool = False) -> SavedPlan:
    """Keep a proposal in the register, as a draft or issued at once.

    Parameters
    ----------
    workspace : Workspace
    proposal : Proposal
    name : str, optional
        Default: the next free "Plan N".
    issue : bool
        Whether to reserve its wells.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> scores = pd.DataFrame({"rank": [1, 2], "well_id": ["A", "B"], "priority": [90, 20]})
    >>> keep_plan(workspace, propose(workspace, scores, PlanSettings(1)), "Spring", issue=True).label
    'Spring · issued · 1 visit'
    >>> propose(workspace, scores, PlanSettings(1)).plan.wells["well_id"].tolist()
    ['B']
    """
    register = workspace.register(proposal.plan.synthetic)
    contents = plan_records.contents_of(register, proposal)
    with register.transaction():
        saved = plan_records.add_plan(register, contents, name.strip(), proposal.run_id)
        return issue_plan(workspace, saved) if issue else saved


def all_plans(workspace: Workspace) -> list[SavedPlan]:
    """The workspace's plans, real and synthetic, newest first."""
    found = [
        each for synthetic in (False, True) for each in plan_records.plans(workspace.register(synthetic))
    ]
    return sorted(found, key=lambda each: each.created, reverse=True)


def _register(workspace: Workspace, seen: SavedPlan) -> Register:
    return workspace.register(seen.register.synthetic)


def issue_plan(workspace: Workspace, seen: SavedPlan) -> SavedPlan:
    """Reserve the plan's wells until they are visited.

    It is refused if another issued plan awaits one, or if one has since been tested, excluded or retired.
    """
    register = _register(workspace, seen)
    with register.transaction():
        issued = plan_records.change_plan(
            register, seen, "issued a plan", status=ISSUED, issued=register.stamp()["time"]
        )
        _check_still_wanted(register, issued)
    return issued


def _check_still_wanted(register: Register, saved: SavedPlan) -> None:
    wells, orders = saved.plan.wells, orders_in_force(register)
    wells = wells[
        saved.progress().visits["result"].isna() & ~wells["chosen_because"].str.startswith(MUST_VISIT)
    ]
    overtaken = {
        "tested": events.among(wells["well_key"], _tested(register)) & wells["label"].isna(),
        "excluded": events.among(wells["well_key"], orders["well_key"][orders["kind"] == EXCLUDE]),
        "retired": events.among(wells["well_key"], _field_history(register).retired),
    }
    for change, rows in overtaken.items():
        if rows.any():
            raise LeakcoreError(
                f"{listed(wells['well_id'][rows].tolist())}: {change} since this plan was made. "
                "Take that off the plan, or choose the plan's wells again."
            )


def close_plan(workspace: Workspace, seen: SavedPlan) -> SavedPlan:
    """Free the wells that were not visited. The plan stays on record, and can be issued again."""
    return plan_records.change_plan(_register(workspace, seen), seen, "closed a plan", status=CLOSED)


def rename_plan(workspace: Workspace, seen: SavedPlan, name: str) -> SavedPlan:
    register = _register(workspace, seen)
    with register.transaction():
        name = plan_records.checked_name(register, name, seen.id)
        return plan_records.change_plan(register, seen, "renamed a plan", name=name)


def copy_plan(workspace: Workspace, seen: SavedPlan) -> SavedPlan:
    """A new draft of the same visits, each to be made afresh. Wells tested meanwhile show that result."""
    register = _register(workspace, seen)
    plan = with_earlier_results(seen.plan, _field_history(register).latest)
    contents = plan_records.with_plan(register, seen.contents, plan)
    with register.transaction():
        name = plan_records.free_name(register, f"{seen.name}, copy")
        return plan_records.add_plan(register, contents, name, seen.run_id)


def delete_plan(workspace: Workspace, seen: SavedPlan) -> None:
    """Its wells are free again. Field results stay."""
    plan_records.remove_plan(_register(workspace, seen), seen)


def replace_visits(workspace: Workspace, seen: SavedPlan, proposal: Proposal) -> SavedPlan:
    """Give a draft the rules and the list of a new proposal."""
    if seen.status != DRAFT:
        raise LeakcoreError(f'"{seen.name}" has been issued, so its wells can only be changed one by one.')
    if proposal.plan.synthetic != seen.register.synthetic:
        raise LeakcoreError("A plan of real wells cannot become one of synthetic wells, nor the reverse.")
    register = _register(workspace, seen)
    contents = plan_records.contents_of(register, proposal)
    return plan_records.change_plan(
        register, seen, "chose a plan's wells again", contents=contents, run_id=proposal.run_id
    )


def remove_visits(workspace: Workspace, seen: SavedPlan, visits: Collection[int]) -> SavedPlan:
    """Strike off the visits with these numbers. One that was made stays, so that misses count too."""
    wells = seen.plan.wells
    if len(made := wells["well_id"][wells["visit"].isin(visits) & seen.progress().visits["result"].notna()]):
        raise LeakcoreError(f"{listed(made.tolist())} has been visited, so it stays on the plan's record.")
    return _relist(workspace, seen, "took wells off a plan", without_visits(seen.plan, visits))


def add_visit(
    workspace: Workspace, seen: SavedPlan, scores: pd.DataFrame, typed: str, reason: str
) -> SavedPlan:
    """Add the well of `scores` that has this ID or licence."""
    register = _register(workspace, seen)
    if is_synthetic(scores) != register.synthetic:
        raise LeakcoreError("Real and synthetic wells cannot share a plan. Open a run of this plan's wells.")
    well_id, orders = find_well(scores, typed), orders_in_force(register)
    barred = orders[(orders["kind"] == EXCLUDE) & orders["well_key"].isin(keys_in(scores, [well_id]))]
    if len(barred):
        raise LeakcoreError(f"{well_id} is excluded: {barred['reason'].iloc[0]}. Undo that order first.")
    begun = seen.plan.wells["trip"][seen.progress().visits["result"].notna()].dropna().tolist()
    plan = with_visit(seen.plan, scores, well_id, reason, _field_history(register).latest, begun)
    return _relist(workspace, seen, "added a well to a plan", plan)


def _relist(workspace: Workspace, seen: SavedPlan, action: str, plan: Plan) -> SavedPlan:
    register = _register(workspace, seen)
    return plan_records.change_plan(
        register, seen, action, contents=plan_records.with_plan(register, seen.contents, plan)
    )


def order_well(workspace: Workspace, scores: pd.DataFrame, typed: str, kind: str, reason: str) -> None:
    """Make the well with this ID or licence a "must_visit" until it is tested, or "excluded"."""
    well_id = find_well(scores, typed)
    [key] = keys_in(scores, [well_id])
    set_order(workspace.register(is_synthetic(scores)), key, well_id, kind, reason)


def withdraw_order(workspace: Workspace, well_key: str, well_id: str, synthetic: bool = False) -> None:
    set_order(workspace.register(synthetic), well_key, well_id, None)


def send_to_plan(workspace: Workspace, wells: pd.DataFrame, reason: str, synthetic: bool = False) -> int:
    """Make each of `wells`, by its `well_key` and `well_id`, a must-visit. Returns how many were added.

    A well that already has an order keeps it, so an excluded one stays excluded.
    """
    register = workspace.register(synthetic)
    with register.transaction():
        new = wells[["well_key", "well_id"]].dropna().drop_duplicates("well_key")
        new = new[~new["well_key"].isin(orders_in_force(register)["well_key"])]
        for key, well_id in new.to_numpy():
            set_order(register, key, well_id, MUST, reason)
    return len(new)


@dataclass(frozen=True, eq=False)
class PlanExport:
    """The crews' list, and what its About sheet says.

    Examples
    --------
    With a `plan` from `propose`, or a saved one::

        PlanExport.of(plan).write("visits.xlsx")
    """

    table: pd.DataFrame
    about: dict[str, object]
    plan: Plan

    @classmethod
    def of(cls, plan: Proposal | SavedPlan, run: SavedRecord | None = None) -> "PlanExport":
        """A saved plan's also has its name and its progress. Its `run` adds what `save_plan` was not told."""
        source = {**(about(run, run.summary) if run else {}), **plan.source, "Chosen among": plan.scope}
        if isinstance(plan, Proposal):
            return cls(sheet.crew_table(plan.plan), sheet.about(plan.plan, source), plan.plan)
        progress = plan.progress()
        facts = {
            "Name": plan.name,
            "ID": plan.id,
            "Status": status_of(plan),
            "Progress": "\n".join(progress.summary()),
        }
        return cls(
            sheet.crew_table(plan.plan, progress, plan.id), facts | sheet.about(plan.plan, source), plan.plan
        )

    @property
    def crews(self) -> list[str]:
        """Those that have days in the plan. A plan by visits names none."""
        return (
            []
            if self.plan.days is None
            else self.plan.days.sort_values("base", kind="stable")["crew"].unique().tolist()
        )

    def for_crew(self, crew: str) -> "PlanExport":
        """One crew's stops alone."""
        if crew not in self.crews:
            raise LeakcoreError(f'This plan has no days for "{crew}".')
        return replace(self, table=self.table[self.table["crew"] == crew], about={"For": crew} | self.about)

    def write(self, path: str | Path) -> None:
        """The extension picks the format. A plan that has been filled in is never overwritten."""
        sheet.check_unfilled(path)
        write_table(self.table, path, about=self.about, layout=sheet.layout_of(self.plan))


def keep_and_write(
    workspace: Workspace,
    proposal: Proposal,
    write: Callable[[PlanExport], None],
    name: str = "",
    *,
    issue: bool = False,
) -> SavedPlan:
    """Keep a plan and `write` its list. If the list cannot be written, no plan is kept."""
    with workspace.register(proposal.plan.synthetic).transaction():
        saved = keep_plan(workspace, proposal, name, issue=issue)
        write(PlanExport.of(saved))
    return saved


def status_of(saved: SavedPlan) -> str:
    """A plan's status, owner and times, on the local clock."""
    said = (
        f"{saved.status.capitalize()}. Made by {saved.owner} on {saved.created.astimezone():%Y-%m-%d %H:%M}"
    )
    if saved.issued:
        said += f", issued on {saved.issued.astimezone():%Y-%m-%d}"
    if saved.revision > 1:
        said += f", last changed by {saved.changed_by} on {saved.changed.astimezone():%Y-%m-%d %H:%M}"
    return f"{said}."


def overview(workspace: Workspace) -> pd.DataFrame:
    """One row for each plan: its progress, and the serious leaks `found` against those `expected`."""
    rows = []
    for saved in all_plans(workspace):
        progress = saved.progress()
        expected = progress.expected
        rows.append(
            {
                **{name: getattr(saved, name) for name in ("id", "name", "status", "owner", "created")},
                "visits": len(progress.visits),
                **{name: getattr(progress, name) for name in ("tested", "unreached", "to_do", "serious")},
                "found": progress.found if expected else None,
                "expected": expected.expected if expected else None,
                "synthetic": saved.register.synthetic,
            }
        )
    return pd.DataFrame(rows)
