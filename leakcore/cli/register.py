"""`leakcore add`, `export` and `backup`: the workspace's register from the command line."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakcore.cli import options
from leakcore.cli.filters import Where, WithinFile
from leakcore.cli.options import File, Output, progress_bar, say
from leakcore.errors import LeakcoreError

if TYPE_CHECKING:
    from leakcore.store.workspace import Workspace
    from leakcore.tables.reading import ReadOptions
    from leakcore.wells.differences import Mode

WorkspaceFolder = Annotated[
    Path | None,
    typer.Option("--workspace", metavar="DIR", help="Where everything is kept; else ~/leakcore-workspace."),
]

add = typer.Typer(help="Add a file to the workspace's register.", no_args_is_help=True)


class Table(StrEnum):
    wells = "wells"
    tests = "tests"
    samples = "samples"
    changes = "changes"


def open_workspace(folder: Path | None, *, existing: bool = False) -> "Workspace":
    """A command that only reads must not take a mistyped folder for an empty workspace."""
    from leakcore.store.workspace import MARKER, Workspace, default_folder

    folder = (folder or default_folder()).expanduser()
    if existing and not (folder / MARKER).exists():
        raise LeakcoreError(f"There is no workspace in {folder}. Name yours with --workspace.")
    return Workspace(folder)


@add.command()
@options.reads_files
def wells(
    stated: "ReadOptions",
    file: File,
    replace: Annotated[bool, typer.Option("--replace", help="Retire the wells that FILE lacks.")] = False,
    join: Annotated[bool, typer.Option("--join", help="Only give FILE's columns to known wells.")] = False,
    tests: Annotated[Path | None, typer.Option(help="Test results to join by licence number or UWI.")] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Add wells, update their values and join new columns."""
    from leakcore.workflows.register import add_wells

    if replace and join:
        raise LeakcoreError("Choose either --replace or --join.")
    mode: Mode = "replace" if replace else "join" if join else "update"
    say(add_wells(open_workspace(workspace), file, stated, tests=tests, mode=mode).summary())


@add.command()
@options.reads_files
def tests(stated: "ReadOptions", file: File, workspace: WorkspaceFolder = None) -> None:
    """Add dated tests and visits."""
    from leakcore.workflows.results import add_tests

    say(add_tests(open_workspace(workspace), file, stated).summary)


@add.command()
@options.reads_files
def samples(
    stated: "ReadOptions",
    file: File,
    stations: Annotated[Path | None, typer.Option(help="A table of sites, for their coordinates.")] = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Add water samples, or correct their results."""
    from leakcore.workflows.register import add_samples

    say(add_samples(open_workspace(workspace), file, stated, stations=stations).summary())


@add.command()
@options.reads_files
def layer(
    stated: "ReadOptions",
    file: File,
    name: Annotated[str, typer.Option(help="What criteria call it, as in near:NAME.")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Add places, lines or areas to measure wells against."""
    from leakcore.workflows.priority import add_layer

    say([add_layer(open_workspace(workspace), file, name, stated).summary()])


def export(
    table: Annotated[Table, typer.Argument(help="changes: what the last import of wells changed.")],
    output: Output,
    where: Where = None,
    within: WithinFile = None,
    synthetic: Annotated[bool, typer.Option("--synthetic", help="Use the synthetic register.")] = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Write the register's wells, tests or samples."""
    from leakcore.tables.reading import counted
    from leakcore.tables.writing import check_output
    from leakcore.workflows.lists import parse_filter
    from leakcore.workflows.register import about_export, exported, main_register

    options.keep_inputs(output, within)
    check_output(output)
    keep, register = (
        parse_filter(where, within),
        main_register(open_workspace(workspace, existing=True), synthetic),
    )
    rows, about = exported(register, table, keep), about_export(register, table, keep)
    options.export(rows, output, about)
    lines = [about[topic] for topic in ("Data", "Table") if topic in about]
    say([*lines, f"Wrote {counted(len(rows), 'row')} to {output}"])


def backup(
    output: Annotated[Path, typer.Argument(metavar="OUT.zip", help="Where to write the backup.")],
    workspace: WorkspaceFolder = None,
) -> None:
    """Check the whole workspace, and write it as one zip."""
    from leakcore.store.backup import back_up
    from leakcore.tables.reading import counted

    with progress_bar() as progress:
        files = back_up(open_workspace(workspace, existing=True), output, progress)
    say([f"Wrote {counted(files, 'file')} to {output}. To restore them, unzip it into an empty folder."])
