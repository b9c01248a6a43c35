"""The `leakcore` command. Commands import the engine when they run, so that `--help` is instant."""

import os
import socket
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakcore import HOME, LeakcoreError, __version__
from leakcore.cli import plan, register, report, results, water, wells
from leakcore.cli.options import File, Output, Realizations, Seed, export, keep_inputs, reads_files, say

if TYPE_CHECKING:
    from leakcore.tables.reading import ReadOptions

_FIRST_PORT = 8501


def app(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Else the first free port from 8501.")
    ] = None,
    workspace: register.WorkspaceFolder = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Start the dashboard, for this account on this machine."""
    from streamlit.web import cli as streamlit

    from leakcore.store.workspace import FOLDER_VARIABLE
    from leakcore.ui.door import link

    root = register.open_workspace(workspace).root
    os.environ[FOLDER_VARIABLE] = str(root)
    print(f"Workspace: {root}", flush=True)
    port = port or _free_port()
    print(f"Only this account can open the dashboard. From another, use {link(port)}", flush=True)
    options = [f"--server.port={port}", *([] if browser else ["--server.headless=true"])]
    streamlit.main(["run", str(HOME / "app.py"), *options], prog_name="streamlit")


def _free_port() -> int:
    for port in range(_FIRST_PORT, _FIRST_PORT + 100):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)):
                return port
    raise LeakcoreError(f"No port near {_FIRST_PORT} is free. Give one with --port.")


def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put the files.")],
    tested: Annotated[int, typer.Option(help="Wells with a test result.")] = 5_000,
    untested: Annotated[int, typer.Option(help="Wells to score.")] = 5_000,
    samples: Annotated[int, typer.Option(help="Water samples.")] = 3_000,
    leak_rate: Annotated[
        float, typer.Option(help='The share of wells that leak; the rest are "no leak".')
    ] = 1.0,
    seed: Seed = 0,
) -> None:
    """Write synthetic wells and water samples to try leakcore on."""
    from leakcore.demo.files import write_demo

    for path, rows in write_demo(folder, tested, untested, samples, seed, leak_rate).items():
        print(f"Wrote {path}: {rows:,} synthetic rows")


@reads_files
def impute(
    stated: "ReadOptions", file: File, output: Output, realizations: Realizations = 1, seed: Seed = 0
) -> None:
    """Fill the gaps of any numeric table by LU simulation."""
    from leakcore.impute.completion import complete_table, completion_summary, read_numbers
    from leakcore.tables.writing import check_output

    keep_inputs(output, file)
    check_output(output)
    reading = read_numbers(file, stated)
    export(complete_table(reading, realizations, seed), output)
    say([*reading.summary(), *completion_summary(reading), f"Wrote {output}"])


command = typer.Typer(
    help="Rank wells by their risk of a serious leak, and screen groundwater for anomalous methane.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
command.command()(app)
command.command()(demo)
command.command()(impute)
command.command()(plan.plan)
command.add_typer(register.add, name="add")
command.command()(register.export)
command.command()(register.backup)
wells.commands.add_typer(results.commands)
command.add_typer(wells.commands, name="wells")
command.add_typer(water.commands, name="water")
command.add_typer(report.commands, name="report")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"leakcore {__version__}")
        raise typer.Exit


@command.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Print the version."),
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An error that the user can put right is one message and exit status 2."""
    try:
        command(arguments, prog_name="leakcore")
    except LeakcoreError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
