"""The arguments, options and terminal output that several commands share."""

import functools
import inspect
import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leakcore.errors import LeakcoreError
from leakcore.progress import Progress

if TYPE_CHECKING:
    from leakcore.tables.reading import Question, Reading, ReadOptions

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
        with remedies():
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


@contextmanager
def remedies(prefix: str = "") -> Iterator[None]:
    """Add to an error the options that mend it. A file with options of its own has their `prefix`."""
    try:
        yield
    except LeakcoreError as error:
        from leakcore.tables.reading import Ambiguous, Diagnostic

        if isinstance(error, Ambiguous):
            raise LeakcoreError(_questionnaire(error.questions, prefix)) from error
        if error.args and isinstance(error.args[0], Diagnostic):
            raise LeakcoreError(_with_remedy(error.args[0], prefix)) from error
        raise


def _questionnaire(questions: "Sequence[Question]", prefix: str) -> str:
    lines = [f"There are {len(questions)} questions. Add one answer to each."] if questions[1:] else []
    for number, question in enumerate(questions, 1):
        lines.append(f"{number}. {question.text}" if questions[1:] else question.text)
        lines += [
            f"     {_as_options(answer, prefix)} ({label})" for label, answer in question.choices.items()
        ]
    return "\n".join(map(_printable, lines))


def _as_options(answer: "ReadOptions", prefix: str) -> str:
    options = [
        f"--{prefix}{name[1:]} {to}"
        if name in ("@crs", "@encoding")
        else f"--{prefix}map {_quoted(name, to)}"
        for name, to in answer.entries().items()
    ]
    options += [f"--{prefix}value {_quoted(word, to)}" for word, to in answer.values.items()]
    return " ".join(options)


def _quoted(name: str, value: str) -> str:
    """Double quotes suit every shell, unless the file's own text would be run within them."""
    entry = f"{name}={value}"
    return shlex.quote(entry) if set(entry) & set('"$`!\\') else f'"{entry}"'


def _with_remedy(message: object, prefix: str) -> str:
    from leakcore.tables.reading import Diagnostic, ReadOptions

    if not isinstance(message, Diagnostic):
        return str(message)
    given = message.arguments
    match message.code:
        case "column":
            lead, entry = (
                "Name the column with",
                {given.get("header") or "HEADER": given.get("field", "FIELD")},
            )
        case "crs":
            lead, entry = "State the CRS, as in", {"@crs": "EPSG:26911"}
        case "encoding":
            lead, entry = "Or state its encoding, as in", {"@encoding": "cp850"}
        case "setting":
            lead, entry = "State it with", {f"@{given['name']}": given["value"]}
        case "word":
            return (
                f"{message} Say what a word means with --{prefix}value {_quoted('WORD', given['meaning'])}."
            )
        case _:
            return str(message)
    answer = ReadOptions(ReadOptions(entry).entries(given.get("file", "")))
    return f"{message} {lead} {_as_options(answer, prefix)}."


def _printable(line: str) -> str:
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in line)


def say(lines: Iterable[object], prefix: str = "") -> None:
    """Print lines. Control characters in users' text are shown, not obeyed by the terminal."""
    for line in lines:
        print(_printable(_with_remedy(line, prefix)))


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
