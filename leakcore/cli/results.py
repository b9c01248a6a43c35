"""`leakcore wells record`, `correct`, `withdraw`, `leaks` and `retrain`, which all work on a workspace."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leakcore.cli.options import export, progress_bar, say

if TYPE_CHECKING:
    from leakcore.store.workspace import Workspace

commands = typer.Typer()

_DAY = ["%Y-%m-%d"]
Well = Annotated[str, typer.Argument(metavar="WELL", help="Its ID or licence.")]
Folder = Annotated[Path | None, typer.Option("--workspace", help="The workspace; else ~/leakcore-workspace.")]
Synthetic = Annotated[bool, typer.Option("--synthetic", help="Work on the synthetic wells' register.")]
Result = Annotated[str | None, typer.Option(help='Such as "serious", "no leak", "repaired" or "no access".')]
On = Annotated[
    datetime | None, typer.Option(formats=_DAY, help="The result's date, if the well has several.")
]
FlowRate = Annotated[float | None, typer.Option(help="Measured flow, in m3/d.")]
Pressure = Annotated[float | None, typer.Option(help="Measured pressure, in kPa.")]
Crew = Annotated[str | None, typer.Option(help="Who made the visit.")]
Notes = Annotated[str | None, typer.Option(help="What they noted.")]


def _open(folder: Path | None) -> "Workspace":
    from leakcore.store.workspace import Workspace, default_folder

    return Workspace(folder or default_folder())


def _show(workspace: "Workspace", well: str, synthetic: bool) -> None:
    from leakcore.wells.history import state_of, timeline_lines, well_history
    from leakcore.workflows.results import well_called

    well_id, well_key = well_called(workspace, well, synthetic)
    known = well_history(workspace.register(synthetic), well_key)
    say([f"{well_id}: {state_of(known)}", *(f"  {line}" for line in timeline_lines(known))])


@commands.command()
def record(
    well: Well,
    date: Annotated[datetime, typer.Option(formats=_DAY, help="The day of the visit.")],
    result: Result = None,
    flow_rate: FlowRate = None,
    pressure: Pressure = None,
    crew: Crew = None,
    notes: Notes = None,
    workspace: Folder = None,
    synthetic: Synthetic = False,
) -> None:
    """Record one test, visit, repair or note."""
    from leakcore.workflows.results import record_event

    opened = _open(workspace)
    details: dict[str, Any] = {
        "flow_rate_m3_d": flow_rate,
        "pressure_kpa": pressure,
        "crew": crew,
        "notes": notes,
    }
    record_event(opened, well, result, date, synthetic=synthetic, **details)
    _show(opened, well, synthetic)


@commands.command()
def correct(
    well: Well,
    on: On = None,
    result: Result = None,
    date: Annotated[datetime | None, typer.Option(formats=_DAY, help="The right date.")] = None,
    flow_rate: FlowRate = None,
    pressure: Pressure = None,
    crew: Crew = None,
    notes: Notes = None,
    workspace: Folder = None,
    synthetic: Synthetic = False,
) -> None:
    """Correct one result. The old one stays on record."""
    from leakcore.wells.entries import EDITABLE
    from leakcore.workflows.results import correct_result, result_on

    opened = _open(workspace)
    given = zip(EDITABLE, (result, date, flow_rate, pressure, crew, notes), strict=True)
    changes = {name: value for name, value in given if value is not None}
    correct_result(
        opened, *result_on(opened, well, on and on.date(), synthetic), changes, synthetic=synthetic
    )
    _show(opened, well, synthetic)


@commands.command()
def withdraw(
    well: Well,
    on: On = None,
    reason: Annotated[str, typer.Option(help="Why it is withdrawn.")] = "",
    workspace: Folder = None,
    synthetic: Synthetic = False,
) -> None:
    """Withdraw one result. If it was a correction, the earlier result stands again."""
    from leakcore.workflows.results import result_on, withdraw_result

    opened = _open(workspace)
    withdraw_result(
        opened, *result_on(opened, well, on and on.date(), synthetic), reason, synthetic=synthetic
    )
    _show(opened, well, synthetic)


@commands.command()
def leaks(
    output: Annotated[Path | None, typer.Option("-o", "--output", help="Write the list here.")] = None,
    workspace: Folder = None,
    synthetic: Synthetic = False,
) -> None:
    """Count the open serious leaks, and list them with their days open."""
    from leakcore.tables.reading import counted
    from leakcore.workflows.results import open_leaks

    found = open_leaks(_open(workspace), synthetic)
    say([f"{counted(len(found), 'serious leak')} open, {found['overdue'].sum():,} overdue for repair."])
    if output:
        export(found.assign(synthetic=synthetic), output)
        say([f"Wrote {output}"])


@commands.command()
def retrain(
    run: Annotated[str | None, typer.Option(help="The ID of the run to start from; else the newest.")] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Also save the new model here.")
    ] = None,
    workspace: Folder = None,
) -> None:
    """Retrain a run's model with the register's results, and score its wells again."""
    from leakcore.campaign.records import retrain_and_score
    from leakcore.wells.model import load_model
    from leakcore.workflows.results import run_to_retrain

    opened = _open(workspace)
    before = run_to_retrain(opened, run)
    with progress_bar() as progress:
        again, enlarged = retrain_and_score(opened, before, progress)
    say([f"From the run {before.label}", *enlarged.summary(), *again.summary, f"Saved the run {again.id}"])
    if output:
        load_model(again.model_path).save(output)
        say([f"Wrote {output}"])
