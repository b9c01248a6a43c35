"""The briefing: a programme on two printed pages. Every list is cut to a few rows, so that it stays so."""

from datetime import date

import pandas as pd

from leakcore.campaign.expected_finds import FINDS, PLAN
from leakcore.campaign.outcomes import PlanProgress
from leakcore.campaign.plan import Plan
from leakcore.campaign.plan_records import SavedPlan
from leakcore.tables.reading import counted
from leakcore.ui.figures.printed_map import Marks, Route
from leakcore.ui.figures.style import BLUE, PURPLE, Style
from leakcore.ui.reports import Block, Fact, Facts, Note, Section, Table, without_blank_columns
from leakcore.ui.reports import programme as shared
from leakcore.ui.reports.licensees import comparison, standing_out
from leakcore.ui.reports.page import render_report
from leakcore.water import findings, statuses
from leakcore.wells import states
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.workflows.briefing import Briefing

_ROWS = 4
_FLOW = (
    "Flow stopped adds up the last rate measured before each repair. A leak that was not measured adds "
    "nothing, and no rate is turned into emissions."
)


def briefing_report(briefing: Briefing) -> str:
    """One offline HTML page that prints on two sheets of Letter or A4.

    Parameters
    ----------
    briefing : Briefing
        From `leakcore.workflows.briefing.briefing`.

    Examples
    --------
    ``write_report("briefing.html", briefing_report(briefing(workspace)))``
    """
    sections = [
        Section("Where things stand", [headline_facts(briefing), *_map(briefing)]),
        Section("The plan", _plan(briefing.plan)),
        Section("Found against expected", [_found(briefing.progress)]),
        Section("Leaks", [*_leaks(briefing), *_licensees(briefing)], new_page=True),
        Section("Water", _water(briefing)),
        Section(f"What changed since {briefing.since}", [_changes(briefing)]),
    ]
    now = briefing.now
    subtitle = (
        f"As of {date.today()}, from a register of {counted(now.wells, 'well')}, "
        f"{counted(now.leaks.tests, 'test')} and {counted(now.water.samples, 'water sample')}."
    )
    return render_report("Briefing", subtitle, sections, synthetic=briefing.register.synthetic, compact=True)


def headline_facts(briefing: Briefing) -> Facts:
    water = briefing.now.water
    sites = Fact("Water sites with likely new gas", "No samples")
    if water.sites:
        detail = f"{water.possible:,} more possibly, of {counted(water.sites, 'site')}"
        sites = Fact(sites.label, f"{water.likely:,}", detail)
    return Facts([*shared.leak_facts(briefing.now.leaks), sites])


def _map(briefing: Briefing) -> list[Block]:
    wells, routes = briefing.licensees.wells, []
    marks = shared.state_marks(wells)
    if briefing.plan:
        plan = briefing.plan.plan
        trips = [trip for _, trip in plan.wells.sort_values("stop").groupby("trip")]
        routes = [Route(path) for path in plan.paths.values() or trips]
        marks.insert(-1, Marks("On the plan below", plan.stops, Style(BLUE, 2.6), square=True))
    if (sites := briefing.sites) is not None:
        for finding, hollow in ((findings.POSSIBLY, True), (findings.LIKELY, False)):
            those = sites.loc[sites["finding"] == finding, ["latitude", "longitude"]].dropna()
            marks.append(
                Marks(f"Water: {finding} ({len(those):,})", those, Style(PURPLE, 3, hollow), square=True)
            )
    return shared.wells_map(wells, marks, routes, 460)


def _plan(saved: SavedPlan | None) -> list[Block]:
    if saved is None:
        return [Note("No plan has been saved yet.")]
    plan, finds = saved.plan, saved.plan.outlook.finds
    chosen = f"Chosen among {counted(plan.candidates, 'well')}"
    if plan.sites is not None and len(plan.sites):
        chosen = f"And {counted(len(plan.sites), 'water stop')}"
    said = [f"{saved.name} ({saved.status}), made by {saved.owner} on {saved.created.astimezone():%Y-%m-%d}."]
    if others := [f"{way.lower()} {each.expected:,.1f}" for way, each in finds.items() if way != PLAN]:
        said.append(f"Other ways to spend the same would give: {', '.join(others)}.")
    if finds and plan.outlook.uncounted:
        said.append(f"No finds are counted for {counted(plan.outlook.uncounted, 'well')} with no prediction.")
    if plan.effort:
        said.append("Distances and travel times are estimates from straight lines.")
    facts = [Fact("Visits", f"{len(plan.wells):,}", chosen), *_effort(plan), _expected(plan)]
    return [Facts(facts), Note(" ".join(said))]


def _effort(plan: Plan) -> list[Fact]:
    cost = Fact("Cost", "Not costed", "Plan by crew-days, with prices")
    if (spent := plan.effort) is None:
        trips = f"In straight lines, over {counted(plan.wells['trip'].nunique(), 'trip')}"
        return [Fact("Between stops", f"{plan.wells['leg_km'].sum():,.0f} km", trips), cost]
    if spent.cost is not None:
        cost = Fact("Cost", f"{spent.cost:,.0f}", "At the plan's prices")
    return [Fact("Crew-days", f"{spent.crew_days:,}", f"About {spent.km:,.0f} km by road"), cost]


def _expected(plan: Plan) -> Fact:
    if (finds := plan.outlook.finds.get(PLAN)) is None:
        return Fact("Expected serious leaks", "No forecast", "No well has a calibrated probability")
    label = "Expected serious leaks" if plan.outlook.unit == FINDS else plan.outlook.unit.capitalize()
    return Fact(label, f"{finds.expected:,.1f}", f"90% interval {finds.low:,.0f} to {finds.high:,.0f}")


def _found(progress: list[tuple[SavedPlan, PlanProgress]]) -> Block:
    if not progress:
        return Note("No plan has been issued yet, so there is nothing to hold the forecasts against.")
    shown = progress[:_ROWS]
    table = pd.DataFrame([_outcome(*each) for each in shown])
    reading = "Found and expected count only the tested wells that had a prediction"
    if any(each.plan.meaning == IF_IT_LEAKS for _, each in shown):
        reading += "; where the model tells only whether a leak is serious, only those that leaked"
    reading += f". The newest {_ROWS} of {len(progress):,} plans." if len(progress) > _ROWS else "."
    return Table("", table.assign(Plan=shared.brief(table["Plan"], 30)), reading)


def _outcome(saved: SavedPlan, progress: PlanProgress) -> dict[str, str]:
    expected = progress.expected
    return {
        "Plan": saved.name,
        "Status": saved.status,
        "Tested": f"{progress.tested:,} of {len(progress.visits):,}",
        "Not reached": f"{progress.unreached:,}",
        "Serious": f"{progress.serious:,}",
        "Found": f"{progress.found:,} of {progress.judged.sum():,}" if expected else "",
        "Expected": str(expected or ""),
    }


def _leaks(briefing: Briefing) -> list[Block]:
    wells, said = briefing.licensees.wells, shared.leaks_sentence(briefing.now.leaks)
    if briefing.questions:
        said += f" Results disagree, and are yet to be settled, at {counted(briefing.questions, 'well')}."
    leaks = wells[wells["state"] == states.OPEN].sort_values(["found", "due", "well_id"])
    if leaks.empty:
        return [Note(said)]
    allowed = briefing.intervals.repair
    reading = f"A repair is due {counted(allowed, 'day')} after the finding." if allowed else ""
    table = shared.open_leaks_table("Open longest", leaks.head(_ROWS), {"licensee": "Licensee"}, reading)
    return [Note(said), table]


def _licensees(briefing: Briefing) -> list[Block]:
    table = briefing.licensees.table
    if not (briefing.now.leaks.serious and table["rank"].count()):
        return []
    reading = [
        "Intervals are 95%. The order is by the cautious rate, which discounts a few tests.",
        standing_out(table),
        *briefing.licensees.cautions(),
    ]
    top = comparison(table.dropna(subset="rank").head(_ROWS)).drop(columns=["Rank", "Tests"])
    return [Table("Licensees with the highest serious rates", top, " ".join(reading))]


def _water(briefing: Briefing) -> list[Block]:
    if (sites := briefing.sites) is None:
        return [Note("The register has no water samples.")]
    counts = sites["finding"].value_counts()
    found = ", ".join(f"{counts[each]:,} {each}" for each in findings.FINDINGS)
    said = f"Findings at {counted(len(sites), 'site')}: {found}."
    if dangerous := int((sites["hazard"] == statuses.IMMEDIATE).sum()):
        said += f" Whatever its source, methane calls for immediate action at {counted(dangerous, 'site')}."
    note = Note(said, "warning" if dangerous else "plain")
    top = sites[sites["finding"].isin([findings.LIKELY, findings.POSSIBLY])].head(_ROWS)
    if top.empty:
        return [note]
    table = without_blank_columns(pd.DataFrame(shared.site_columns(top)))
    return [note, Table("", table, f"The most urgent sites. {findings.LIMITS}")]


def _changes(briefing: Briefing) -> Table:
    then, now = briefing.then, briefing.now
    changes: shared.Changes = {"Wells, by when they were imported": (then.wells, now.wells)}
    changes |= shared.leak_changes(then.leaks, now.leaks)
    if now.water.samples:
        changes["Water samples"] = then.water.samples, now.water.samples
        changes["Sites with likely new gas"] = then.water.likely, now.water.likely
        changes["Sites with possibly new gas"] = then.water.possible, now.water.possible
    return shared.changes_table(briefing.since, changes, [_FLOW])
