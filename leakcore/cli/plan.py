"""`leakcore plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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


@reads_files
def plan(
    stated: "ReadOptions",
    scores: Scores,
    visits: Annotated[int, typer.Option(help="How many wells can be visited.")],
    output: Output,
    trip_size: Annotated[int, typer.Option(help="The most wells in one trip.")] = 8,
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
    """Choose the wells to visit, group them into trips, and write the list for the crews."""
    from leakcore import campaign
    from leakcore.campaign.sheet import check_unfilled
    from leakcore.store.workspace import Workspace
    from leakcore.tables.writing import check_output
    from leakcore.workflows import plans
    from leakcore.workflows.lists import parse_filter

    if workspace is None and (name or issue or due):
        raise LeakcoreError("--name, --issue and --due need --workspace.")
    check_output(output)
    keep_inputs(output, scores, water, within, *(results or []))
    check_unfilled(output)
    settings = campaign.PlanSettings(
        visits,
        trip_size,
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
    )
    among, opened = parse_filter(where, within), Workspace(workspace) if workspace else None
    proposal = plans.propose_from_files(
        scores, settings, among, results=results or (), water=water, options=stated, workspace=opened
    )
    said = campaign.summary(proposal.plan)
    if audit_share and among != among.without_score():
        said.append("Conditions on the score were dropped, so that the audit is a fair sample.")
    if opened is None:
        plans.PlanExport.of(proposal).write(output)
    else:
        saved = plans.keep_and_write(opened, proposal, output, name, issue=issue)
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
