"""`leakcore plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leakcore.cli.filters import Where, WithinFile
from leakcore.cli.options import Output, Seed, keep_inputs, reads_files, say
from leakcore.errors import LeakcoreError

if TYPE_CHECKING:
    from leakcore.tables.reading import ReadOptions

Scores = Annotated[
    Path, typer.Argument(metavar="SCORES", help="What `leakcore wells score` or `rank` wrote.")
]
Must = Annotated[
    list[str] | None, typer.Option(metavar="ID=REASON", help="Visit this well, whatever its rank.")
]
Exclude = Annotated[list[str] | None, typer.Option(metavar="ID=REASON", help="Never visit this well.")]
Results = Annotated[
    list[Path] | None, typer.Option(help="A filled plan: its wells are left out, and give the leak rate.")
]
Rate = Annotated[
    float | None, typer.Option(help='The share of wells that leak, for a "serious, if it leaks" model.')
]


def _routing(help_text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="By crew-days or money")


@reads_files
def plan(
    stated: "ReadOptions",
    scores: Scores,
    output: Output,
    visits: Annotated[int | None, typer.Option(help="How many wells can be visited.")] = None,
    crew_days: Annotated[int | None, _routing("In place of --visits: crew-days in all.")] = None,
    money: Annotated[float | None, _routing("In place of --visits: the most to spend.")] = None,
    base: Annotated[
        list[str] | None, _routing("Where trips start, or a town. May be repeated.", "LAT,LON")
    ] = None,
    crews: Annotated[int | None, _routing("Crews at each base. Default: 1.")] = None,
    day_hours: Annotated[float | None, _routing("Hours in a day, driving included. Default: 10.")] = None,
    visit_hours: Annotated[float | None, _routing("Hours at each stop. Default: 1.5.")] = None,
    speed: Annotated[float | None, _routing("Mean driving speed in km/h. Default: 70.")] = None,
    road_factor: Annotated[float | None, _routing("Road km for each straight km. Default: 1.3.")] = None,
    nights: Annotated[int | None, _routing("The most nights away in one trip. Default: 0.")] = None,
    day_cost: Annotated[float | None, _routing("The cost of a crew-day.")] = None,
    km_cost: Annotated[float | None, _routing("The cost of a kilometre.")] = None,
    test_cost: Annotated[float | None, _routing("The cost of a test or a sample.")] = None,
    night_cost: Annotated[float | None, _routing("The cost of a crew's night away.")] = None,
    water_sites: Annotated[
        int | None, _routing("With --water: sites to sample. Default: 1 in 4 crew-days.")
    ] = None,
    each_crew: Annotated[
        Path | None, _routing("Also write each crew's sheet, workbook and GPX here.", "DIR")
    ] = None,
    trip_size: Annotated[
        int | None, typer.Option(help="With --visits: the most wells in one trip. Default: 8.")
    ] = None,
    audit_share: Annotated[float, typer.Option(help="The share of visits drawn at random, as 0.1.")] = 0.0,
    licensee_cap: Annotated[int | None, typer.Option(help="The most visits to one licensee.")] = None,
    must: Must = None,
    exclude: Exclude = None,
    results: Results = None,
    retest: Annotated[bool, typer.Option("--retest", help="Let wells already tested be chosen.")] = False,
    leak_rate: Rate = None,
    water: Annotated[Path | None, typer.Option(help="What `leakcore water score` wrote.")] = None,
    water_km: Annotated[float, typer.Option(help="How near to anomalous water a well is marked.")] = 5.0,
    water_visits: Annotated[int, typer.Option(help="How many visits to keep for those wells.")] = 0,
    seed: Seed = 0,
    where: Where = None,
    within: WithinFile = None,
    workspace: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Use this workspace's register, and save the plan there."),
    ] = None,
    name: Annotated[str, typer.Option(help="With --workspace: the plan's name.")] = "",
    issue: Annotated[
        bool, typer.Option("--issue", help="With --workspace: reserve the plan's wells.")
    ] = False,
    due: Annotated[bool, typer.Option("--due", help="With --workspace: visit wells due for retest.")] = False,
    retry: Annotated[
        bool, typer.Option("--retry", help="Let wells that a crew could not reach or find be chosen.")
    ] = False,
) -> None:
    """Choose the wells to visit, put them into trips or crews' days, and write the list for the crews."""
    from leakcore import campaign
    from leakcore.campaign.routing.budget import parse_base
    from leakcore.campaign.sheet import check_unfilled
    from leakcore.store.workspace import Workspace
    from leakcore.tables.writing import check_output
    from leakcore.workflows import plans
    from leakcore.workflows.lists import parse_filter

    if workspace is None and (name or issue or due):
        raise LeakcoreError("--name, --issue and --due need --workspace.")
    working = {
        "days": crew_days,
        "money": money,
        "crews": crews,
        "day_hours": day_hours,
        "visit_hours": visit_hours,
        "speed_kmh": speed,
        "road_factor": road_factor,
        "nights": nights,
        "day_cost": day_cost,
        "km_cost": km_cost,
        "test_cost": test_cost,
        "night_cost": night_cost,
        "water_sites": water_sites,
    }
    given: dict[str, Any] = {key: value for key, value in working.items() if value is not None}
    if visits is None and crew_days is None and money is None:
        raise LeakcoreError("Give a budget: --visits, or --crew-days or --money with --base.")
    if visits is not None and (given or base or each_crew):
        raise LeakcoreError("--visits does not go with --crew-days, --money, --base or their other options.")
    if visits is None and trip_size is not None:
        raise LeakcoreError("--trip-size needs --visits. By crew-days, the hours set what a trip holds.")
    if water_sites and water is None:
        raise LeakcoreError("--water-sites needs --water, with the scored samples.")
    budget = campaign.CrewBudget(tuple(map(parse_base, base or [])), **given) if visits is None else None
    check_output(output)
    keep_inputs(output, scores, water, within, *(results or []))
    check_unfilled(output)
    settings = campaign.PlanSettings(
        visits or 0,
        campaign.PlanSettings.trip_size if trip_size is None else trip_size,
        audit_share,
        licensee_cap,
        _reasons(must, "--must"),
        _reasons(exclude, "--exclude"),
        not retest,
        water_km,
        water_visits,
        None if leak_rate is None else campaign.LeakRate(leak_rate),
        seed,
        due,
        retry,
        budget,
    )
    among, opened = parse_filter(where, within), Workspace(workspace) if workspace else None
    proposal = plans.propose_from_files(
        scores, settings, among, results=results or (), water=water, options=stated, workspace=opened
    )
    said = campaign.summary(proposal.plan)
    if audit_share and among != among.without_score():
        said.append("Conditions on the score were dropped, so that the audit is a fair sample.")

    def write(export: plans.PlanExport) -> None:
        if budget is None:
            export.write(output)
            return
        from leakcore.ui.reports.crew_sheet import write_crew_files, write_days

        if each_crew:
            said.extend(f"Wrote {path}" for path in write_crew_files(export, each_crew))
        write_days(export, output)

    if opened is None:
        write(plans.PlanExport.of(proposal))
    else:
        saved = plans.keep_and_write(opened, proposal, write, name, issue=issue)
        effect = (
            "Its wells are reserved." if issue else "It is a draft, and reserves no wells until it is issued."
        )
        said.append(f'Saved as "{saved.name}" ({saved.id}). {effect}')
    say([*said, f"Wrote {output}"])


def _reasons(entries: list[str] | None, option: str) -> dict[str, str]:
    pairs = [entry.partition("=") for entry in entries or []]
    for well, _, reason in pairs:
        if not (well.strip() and reason.strip()):
            raise LeakcoreError(
                f'{option} takes a well and a reason, as {option} "{well or "ID"}=the reason".'
            )
    return {well.strip(): reason.strip() for well, _, reason in pairs}
