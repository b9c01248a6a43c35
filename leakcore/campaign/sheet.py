"""A plan in words and on paper: what is said about it, and the file that crews fill in."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pandas as pd

from leakcore import __version__
from leakcore.campaign.expected_finds import FINDS, PLAN
from leakcore.campaign.outcomes import SAMPLED, TO_DO, PlanProgress
from leakcore.campaign.plan import COLUMNS, Plan
from leakcore.campaign.routing import wording
from leakcore.campaign.routing.selection import WATER, WELL
from leakcore.campaign.scores import exported_cells
from leakcore.campaign.selection import AUDIT, DUE, MUST_VISIT, NEAR_WATER, RANK, UNRANKED
from leakcore.campaign.trips import TRIP_COST_KM
from leakcore.errors import LeakcoreError
from leakcore.tables.formats import Layout
from leakcore.tables.reading import counted, listed
from leakcore.tables.writing import write_table
from leakcore.wells.reading.fields import FROM_UWI, LABELS
from leakcore.wells.reading.labels import NO_ACCESS, NOT_FOUND, NOT_TESTED, REPAIRED
from leakcore.wells.splits import IF_IT_LEAKS

RESULT, TEST_DATE, FIELD_NOTES = "result", "test_date", "field_notes"
_OTHER_OUTCOMES = (NO_ACCESS, NOT_FOUND, REPAIRED, NOT_TESTED)
_CREW = "crew"
_MEASURED = ("flow_rate_m3_d", "pressure_kpa")
_PRINTED = (
    *("stop", "visit", "well_id", "well_name", "licence", "licensee", "tier", "priority", "chosen_because"),
    *("near_water", "latitude", "longitude", "location_source", "reasons", "note", "earlier_result"),
    *("earlier_date", "progress", RESULT, TEST_DATE, FIELD_NOTES),
)
LAYOUT = Layout(
    "Field plan",
    {RESULT: (*LABELS[::-1], *_OTHER_OUTCOMES), TEST_DATE: (), FIELD_NOTES: ()},
    ("trip", "stop"),
    _PRINTED,
)
_BY_DAY = replace(
    LAYOUT, route=("day", "stop"), printed=(*_PRINTED[:3], "site_id", "sample_for", *_PRINTED[3:])
)
_WORKING = (
    *("p25", "median", "p75", "in_domain", "missing_properties", "share_above_0_6", "share_above_0_8"),
    *("calibrated_se", "well_key", "age_months", "state", "last_result", "last_test_date"),
)
_SHOWN_IF_FILLED = ("well_name", "near_water", "note", "label", "earlier_date")
_OF_A_MODEL = ("tier", "balanced_probability", "calibrated_probability", "probability_of", "model")
_COMPARISON = (
    "All these figures are the model's own, for the same wells to choose from. "
    "Its held-out skill says whether it really beats age."
)
NO_LEAK_RATE = (
    "The model gives the chance that a leak is serious, not that a well leaks. Expected finds need a "
    "leak rate, or a model trained with wells that had no leak."
)
SYNTHETIC = "The wells or the model are synthetic: do not send crews by this list."


def crew_table(plan: Plan, progress: PlanProgress | None = None, plan_id: str = "") -> pd.DataFrame:
    """The crews' list, with blank result columns near the well's ID.

    Parameters
    ----------
    plan : Plan
    progress, plan_id : PlanProgress, str, optional
        Those of a saved plan. They add the columns `progress`, `progress_date` and `plan`.

    Returns
    -------
    pandas.DataFrame
        One row a visit. Coordinates are WGS 84 degrees, and `leg_km` is a straight line.

    Examples
    --------
    >>> from leakcore.campaign import PlanSettings, make_plan
    >>> scores = pd.DataFrame({"rank": [1, 2], "well_id": ["A", "B"], "balanced_probability": [0.9, 0.2]})
    >>> crew_table(make_plan(scores, PlanSettings(2)))["result"].isna().tolist()
    [True, True]
    """
    table = plan.wells.drop(columns=[*_WORKING, *unused_columns(plan)], errors="ignore")
    table = table.rename(columns={"label": "earlier_result"})
    kinds = {RESULT: "str", TEST_DATE: "datetime64[s]", FIELD_NOTES: "str"}
    front = {name: pd.Series(index=table.index, dtype=kind) for name, kind in kinds.items()}
    back = {name: pd.Series(index=table.index, dtype=float) for name in _MEASURED}
    if _CREW not in map(str.lower, table):
        back[_CREW] = pd.Series(index=table.index, dtype="str")
    if progress:
        front["progress"] = progress.visits["result"].fillna(TO_DO)
        back["progress_date"] = progress.visits["test_date"]
    if plan_id:
        back["plan"] = pd.Series(plan_id, table.index)
    table = table.rename(columns={name: f"{name} (file)" for name in table if name.lower() in front | back})
    ours = [name for name in COLUMNS if name in table]
    if plan.by_priority:
        ours.insert(ours.index("rank") + 1, "priority")
    split = ours.index("leg_km")
    order = [*ours[:split], *front, *ours[split:], *(name for name in table if name not in ours), *back]
    table = table.assign(**front, **back)[order]
    return table if plan.sites is None else _by_day(table, plan.sites, progress, plan_id)


def _by_day(
    wells: pd.DataFrame, sites: pd.DataFrame, progress: PlanProgress | None, plan_id: str
) -> pd.DataFrame:
    """The wells and the water sites as one list, in the order of driving."""
    own = ["day", "stop", "visit_type", "well_id", *(("site_id", "sample_for") if len(sites) else ()), _CREW]
    theirs = {name: f"{name} (file)" for name in ("visit_type", "site_id", "sample_for")}
    table = wells.rename(columns=theirs).assign(visit_type=WELL).astype({"visit": "Int64"})
    if len(sites):
        water = sites.drop(columns="site_key").rename(columns={"finding": "chosen_because"})
        water = water.assign(visit_type=WATER, synthetic=wells["synthetic"].any())
        if progress:
            water["progress"] = progress.sampled.notna().map({True: SAMPLED, False: TO_DO})
            water["progress_date"] = progress.sampled
        table = pd.concat([table, water.assign(plan=plan_id) if plan_id else water])
    return table[[*own, *(name for name in table if name not in own)]].sort_values(
        ["day", "stop"], ignore_index=True
    )


def layout_of(plan: Plan) -> Layout:
    """How the crews' list is presented: by day, or else by trip."""
    return LAYOUT if plan.days is None else _BY_DAY


def unused_columns(plan: Plan) -> list[str]:
    """The optional columns that no planned well has anything in."""
    optional = plan.wells.filter([*_SHOWN_IF_FILLED, *(_OF_A_MODEL if plan.by_priority else ())])
    return [str(name) for name, column in optional.items() if not column.astype("str").str.len().any()]


def write_plan(plan: Plan, path: str | Path, source: Mapping[str, object] | None = None) -> None:
    """Write the crews' list. A plan that has been filled in is never overwritten.

    Parameters
    ----------
    plan : Plan
    path : str or pathlib.Path
        Its extension picks the format.
    source : mapping, optional
        Where the scores came from, for the About sheet.

    Examples
    --------
    ``write_plan(plan, "plan.xlsx")``
    """
    check_unfilled(path)
    write_table(crew_table(plan), path, about=about(plan, source), layout=layout_of(plan))


def check_unfilled(path: str | Path) -> None:
    """Refuse to overwrite a plan that has been filled in."""
    if _holds_results(Path(path)):
        raise LeakcoreError(
            f"{path} is a plan that has been filled in. Write the new one under another name."
        )


def _holds_results(path: Path) -> bool:
    try:
        cells = exported_cells(path, None)
    except LeakcoreError:
        return False
    return any(cells.filled(name).any() for name in LAYOUT.entries if name in cells.headers)


def summary(plan: Plan) -> list[str]:
    """The plan as lines of plain text: its visits, expected finds and cautions.

    Examples
    --------
    >>> from leakcore.campaign import PlanSettings, make_plan
    >>> scores = pd.DataFrame({"rank": [1, 2], "well_id": ["A", "B"], "balanced_probability": [0.9, 0.2]})
    >>> summary(make_plan(scores, PlanSettings(1)))[0]
    '1 visit in 0 trips (0 km between stops), from 2 wells: 1 by rank.'
    """
    return [headline(plan), *yields(plan), *cautions(plan), *wording.notes(plan)]


def headline(plan: Plan) -> str:
    """How many visits and trips, and what they were chosen for."""
    because = plan.wells["chosen_because"]
    kinds = {
        RANK: "by priority" if plan.by_priority else "by rank",
        MUST_VISIT: "must-visit",
        DUE: DUE,
        NEAR_WATER: NEAR_WATER,
        UNRANKED: "not scored",
        AUDIT: "for a random audit",
    }
    counts = {words: because.str.startswith(kind).sum() for kind, words in kinds.items()}
    left_out = ", ".join(f"{count:,} {why}" for why, count in plan.left_out.items())
    trips, km = counted(plan.wells["trip"].nunique(), "trip"), plan.wells["leg_km"].sum()
    effort = wording.effort(plan) or f"in {trips} ({km:,.0f} km between stops)"
    return (
        f"{counted(len(because), 'visit')} {effort}, from {counted(plan.candidates, 'well')}: "
        + ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
        + (f". Left out: {left_out}." if left_out else ".")
    )


def yields(plan: Plan) -> list[str]:
    """What the plan should find, beside the other ways to choose."""
    return [
        f"{'Expected ' + plan.outlook.unit if choice == PLAN else '  ' + choice}: {finds}"
        for choice, finds in plan.outlook.finds.items()
    ]


def cautions(plan: Plan) -> list[str]:
    """What an analyst should know before sending the list out."""
    wells, settings, outlook = plan.wells, plan.settings, plan.outlook
    said = [SYNTHETIC] if plan.synthetic else []
    said += wording.cautions(plan)
    if len(wells) < settings.visits:
        cap = " within the cap for each licensee" if len(wells) < plan.candidates else ""
        said.append(f"Only {len(wells):,} of the {settings.visits:,} visits could be filled{cap}.")
    if retests := wells["label"].notna().sum():
        said.append(
            f"Tested before, so this is a retest: {counted(retests, 'planned well')}. "
            "Expected finds take no account of the earlier result."
        )
    if due := plan.left_out.get(DUE):
        said.append(f"Due for a retest, and not in this plan: {counted(due, 'well')}.")
    if plan.from_cut_list and outlook.finds:
        said.append(
            "The scores hold only the wells above a threshold. Oldest first and at random choose among "
            "those, so they look better than they would among all wells."
        )
    if outlook.finds and outlook.unit != FINDS:
        said.append(NO_LEAK_RATE)
    if settings.leak_rate and plan.meaning != IF_IT_LEAKS:
        said.append("The leak rate was not used: the model already allows for wells that do not leak.")
    if outlook.uncounted and (outlook.finds or not plan.by_priority):
        said.append(
            f"Outside the model or not scored: {counted(outlook.uncounted, 'planned well')}. "
            "No finds are expected of them or counted for them."
        )
    if (by_water := (wells["chosen_because"] == NEAR_WATER).sum()) < settings.water_visits:
        said.append(
            f"Only {by_water:,} of the {settings.water_visits:,} visits kept for wells near anomalous water "
            "could go to one. The others follow the ranking."
        )
    if unplaced := wells["well_id"][wells["trip"].isna()].astype("str").fillna("").tolist():
        said.append(
            f"Without a location, and so in no trip: {counted(len(unplaced), 'well')}. "
            f"A GPX file has no point for {listed(unplaced)}."
        )
    if approximate := wells["location_source"].astype("str").str.contains("approximate|bottom-hole").sum():
        said.append(
            f"Located approximately or by the bottom hole: {counted(approximate, 'well')}. "
            "Confirm where the wellhead is before driving."
        )
    return said


def about(plan: Plan, source: Mapping[str, object] | None = None) -> dict[str, object]:
    """The record that travels with the list: its origin, its rules and what its numbers mean."""
    settings, if_it_leaks = plan.settings, plan.meaning == IF_IT_LEAKS
    chance = (
        "that the well's leak is serious, if it leaks" if if_it_leaks else "that the well has a serious leak"
    )
    water = plan.water is not None and (
        f"Wells within {settings.water_km:g} km of {counted(len(plan.water), 'likely-anomalous sample')} are "
        f"marked; visits kept for them: {settings.water_visits:,}. Nearness is context, not proof of a "
        "source, and is no part of any probability."
    )
    unused, sets = unused_columns(plan), "the tier" if plan.by_priority else "rank and tier"
    by_visits = {
        "Visits asked for": settings.visits,
        "Trips": f"At most {counted(settings.trip_size, 'well')} and no leg over {TRIP_COST_KM:g} km. "
        "leg_km is the straight line from the stop before.",
    }
    facts = {
        "Plan": headline(plan),
        "Expected": "\n".join(line.strip() for line in yields(plan)),
        "Comparison": bool(plan.outlook.finds) and _COMPARISON,
        "Take note": "\n".join(cautions(plan)),
        "Filling it in": f"Put {', '.join(LABELS[:0:-1])} or {LABELS[0]} under {RESULT}, or else "
        f"{', '.join(_OTHER_OUTCOMES[:-1])} or {_OTHER_OUTCOMES[-1]}. Leave it blank for a well that was not "
        "visited. Upload the file on the Field results page.",
        "Model": ", ".join(plan.wells["model"].dropna().astype("str").unique()),
        **(source or {}),
        **(wording.facts(plan) or by_visits),
        "Random audit": f"{100 * settings.audit_share:g}% of visits, seed {settings.seed}",
        "Cap for each licensee": settings.licensee_cap or "none",
        "Wells already tested": "left out" if settings.skip_tested else "may be chosen again",
        "Wells due for retest": settings.due_retests and "visited first",
        "Wells not reached before": settings.retry_unreached and "may be chosen again",
        "Leak rate": if_it_leaks
        and "calibrated_probability" not in unused
        and (settings.leak_rate or "not given"),
        "Water": water,
        **{f"Excluded: {well}": why for well, why in settings.excluded.items()},
        "priority": plan.by_priority
        and "From 0 to 100. It sets the rank. It is a policy, not a chance of a leak.",
        "calibrated_probability": f"The chance {chance}. Blank outside the model.",
        "balanced_probability": f"The score that sets {sets}. It is what the chance would be if "
        "serious wells were about as common as the rest, so it overstates the real chance.",
        "Coordinates": f'Decimal degrees. "{FROM_UWI}" marks the middle of the legal subdivision that holds '
        "the bottom of the hole; the wellhead of a deviated well can be kilometres away.",
        "Written by": f"leakcore {__version__}",
    }
    return {topic: text for topic, text in facts.items() if text not in ("", False) and topic not in unused}
