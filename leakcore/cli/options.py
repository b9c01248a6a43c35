"""The arguments, options and terminal output that several commands share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress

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
Problems = Annotated[
    Path | None, typer.Option("--problems", help="Write each cell that was changed or not used here.")
]
Realizations = Annotated[int, typer.Option("--realizations", help="How many times to fill the gaps.")]
Crs = Annotated[str | None, typer.Option("--crs", help="The CRS of projected coordinates, as EPSG:26911.")]
Seed = Annotated[int, typer.Option("--seed", help="The same seed gives the same result.")]


def parse_maps(maps: list[str] | None) -> dict[str, str]:
    """Turn `--map` options into a mapping from header to field."""
    pairs = [entry.rpartition("=") for entry in maps or []]
    for header, equals, field in pairs:
        if not (header and equals):
            raise LeakcoreError(f'--map takes "Their header=field", not "{header}{equals}{field}".')
    return {header.strip(): field.strip() for header, _, field in pairs}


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
