"""The arguments, options and terminal output that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress

if TYPE_CHECKING:
    from leakcore.tables.reading import Reading, ReadOptions

File = Annotated[Path, typer.Argument(metavar="FILE", help="A table: CSV, text, Excel, Parquet, zip or GIS.")]
Output = Annotated[
    Path, typer.Option("-o", "--output", help="Where to write; the extension picks the format.")
]
OptionalOutput = Annotated[Path | None, typer.Option("-o", "--output", help="Write the clean table here.")]
ModelOutput = Annotated[Path, typer.Option("-o", "--output", help="Where to save the model.")]
ReportOutput = Annotated[Path, typer.Option("-o", "--output", help="Where to write the HTML report.")]
ModelFile = Annotated[Path | None, typer.Option("--model", help="A trained model; else the built-in one.")]
Maps = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="HEADER=FIELD", help='Say what a column is, as "Depth=measured_depth_m:ft".'
    ),
]
Values = Annotated[
    list[str] | None,
    typer.Option("--value", metavar="WORD=MEANING", help='Say what a word means, as "FAILED=serious".'),
]
Problems = Annotated[
    Path | None, typer.Option("--problems", help="Write each cell that was changed or not used here.")
]
Realizations = Annotated[int, typer.Option("--realizations", help="How many times to fill the gaps.")]
Crs = Annotated[str | None, typer.Option("--crs", help="The CRS of projected coordinates, as EPSG:26911.")]
Encoding = Annotated[str | None, typer.Option("--encoding", help="The encoding of text files, as cp1252.")]
Seed = Annotated[int, typer.Option("--seed", help="The same seed gives the same result.")]


def read_options(
    maps: Maps = None, values: Values = None, crs: Crs = None, encoding: Encoding = None
) -> "ReadOptions":
    """What these options say about a file."""
    from leakcore.tables.reading import ReadOptions

    mapping = assignments(maps, "--map", "Their header=field")
    return ReadOptions(
        mapping, crs, encoding=encoding, values=assignments(values, "--value", "FAILED=serious")
    )


def assignments(entries: list[str] | None, option: str, example: str) -> dict[str, str]:
    """The entries of an option such as `--map`, split at their last equals sign."""
    pairs = [entry.rpartition("=") for entry in entries or []]
    for name, equals, value in pairs:
        if not (name and equals):
            raise LeakcoreError(f'{option} takes "{example}", not "{name}{equals}{value}".')
    return {name.strip(): value.strip() for name, _, value in pairs}


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `read_options`. It receives them as one argument, `stated`."""
    shared = inspect.signature(read_options).parameters
    own = [each for name, each in inspect.signature(command).parameters.items() if name != "stated"]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        stated = read_options(**{name: arguments.pop(name) for name in shared})
        command(stated, **arguments)

    run.__signature__ = inspect.Signature([*own, *shared.values()])  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in (*own, *shared.values())}
    return run


def keep_inputs(output: Path | None, *inputs: Path | None) -> None:
    """Refuse an output that would replace one of the command's own inputs."""
    if (
        output
        and output.exists()
        and any(path and path.exists() and output.samefile(path) for path in inputs)
    ):
        raise LeakcoreError(
            f"{output} is an input of this command, and would be overwritten. Choose another name."
        )


def say(lines: Iterable[object]) -> None:
    """Print lines. Control characters in users' text are shown, not obeyed by the terminal."""
    for line in lines:
        print("".join(c if c.isprintable() else repr(c)[1:-1] for c in str(line)))


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Draw progress on standard error, if that is a terminal, and clear it afterwards."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Reading", total=1.0)
        yield lambda share, step: bar.update(task, completed=share, description=step)


def export(table: Any, path: Path, about: dict[str, str] | None = None) -> None:
    """Write a table, with progress."""
    from leakcore.tables.writing import write_table

    with progress_bar() as progress:
        write_table(table, path, about=about, progress=progress)


def export_reading(reading: "Reading", output: Path | None, problems: Path | None) -> None:
    """Write the clean table and the problems, where they were asked for."""
    for path, table in ((output, reading.beside(reading.data)), (problems, reading.problems)):
        if path:
            export(table, path)
            say([f"Wrote {path}"])
