"""`leakcore wells`."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leakcore.cli import options
from leakcore.cli.filters import Where, WithinFile
from leakcore.cli.options import keep_inputs, progress_bar, say
from leakcore.errors import LeakcoreError

if TYPE_CHECKING:
    from leakcore.tables.reading import ReadOptions
    from leakcore.wells.classifiers import TrainSettings
    from leakcore.workflows.ranking import RankedList, WellsFile

commands = typer.Typer(help="Rank wells by their risk of a serious leak.", no_args_is_help=True)

Tests = Annotated[Path | None, typer.Option("--tests", help="Test results to join by licence number or UWI.")]
Features = Annotated[
    list[str] | None,
    typer.Option(
        "--feature",
        metavar="COLUMN",
        help="Also learn from this column, which you confirm was known before the test.",
    ),
]
Without = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="Leave out a default feature, such as licensee or place."),
]
Vouch = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN", help="Keep a feature that looks as if the test changed it."),
]
Members = Annotated[
    list[str] | None,
    typer.Option(
        "--member",
        metavar="NAME",
        help="A classifier for the vote: logistic, sgd, decision_tree, random_forest, adaboost or "
        "gradient_boosting. Else random_forest and logistic.",
    ),
]
Ratio = Annotated[
    float | None,
    typer.Option(
        help="Serious wells for each other one after resampling; else where sensitivity = specificity."
    ),
]
Criteria = Annotated[
    list[str],
    typer.Option(
        "--by",
        metavar="CRITERION[=WEIGHT]",
        help="model, age, high:COLUMN, low:COLUMN, is:COLUMN:VALUE, near:LAYER or count:LAYER:KM. Repeat it.",
    ),
]
Layers = Annotated[
    list[str] | None, typer.Option("--layer", metavar="NAME=FILE", help="A layer. `towns` is built in.")
]
UseWorkspace = Annotated[
    Path | None,
    typer.Option(
        "--workspace", metavar="DIR", help="Use this workspace's register, and save the result there."
    ),
]
Above = Annotated[
    float | None, typer.Option(metavar="P", help="Keep only wells above this balanced probability.")
]


@commands.command()
@options.reads_files
def check(
    stated: "ReadOptions",
    file: options.File,
    output: options.OptionalOutput = None,
    problems: options.Problems = None,
    tests: Tests = None,
) -> None:
    """Say how a wells file is read."""
    for path in (output, problems):
        keep_inputs(path, file, tests)
    reading = _read(file, stated, tests).reading
    options.export_reading(reading, output, problems)


@commands.command()
@options.reads_files
def train(
    stated: "ReadOptions",
    file: options.File,
    output: options.ModelOutput,
    tests: Tests = None,
    features: Features = None,
    without: Without = None,
    vouch: Vouch = None,
    members: Members = None,
    ratio: Ratio = None,
    workspace: UseWorkspace = None,
    seed: options.Seed = 0,
) -> None:
    """Train a model on tested wells."""
    from leakcore.tables.writing import check_writable
    from leakcore.wells.reading import TRAINING_NEEDS
    from leakcore.workflows.ranking import column_offers, train_on

    settings = _settings(members, ratio, seed, features=features, without=without, vouched=vouch)
    keep_inputs(output, file, tests)
    check_writable(output)
    wells = _read(file, stated, tests, workspace, TRAINING_NEEDS)
    with progress_bar() as progress:
        model = train_on(wells, settings, output.stem, progress)
        offers = column_offers(wells, settings, progress)
    model.save(output)
    say(
        [
            *model.card.summary(),
            *offers,
            *(["Add one with --feature COLUMN."] if offers else []),
            f"Wrote {output}",
        ]
    )


@commands.command()
@options.reads_files
def evaluate(
    stated: "ReadOptions",
    file: options.File,
    output: options.ReportOutput,
    tests: Tests = None,
    features: Features = None,
    without: Without = None,
    vouch: Vouch = None,
    members: Members = None,
    ratio: Ratio = None,
    seed: options.Seed = 0,
) -> None:
    """Run the studies on tested wells, and write them as one offline page."""
    from leakcore.ui.reports.page import check_report_path, write_report
    from leakcore.ui.reports.wells import wells_report
    from leakcore.wells.studies import evaluation

    settings = _settings(members, ratio, seed, features=features, without=without, vouched=vouch)
    keep_inputs(output, file, tests)
    check_report_path(output)
    reading = _read(file, stated, tests).reading
    with progress_bar() as progress:
        studies = evaluation.evaluate(reading, settings, progress=progress)
    write_report(output, wells_report(studies))
    say([*studies.findings(), f"Wrote {output}"])


@commands.command()
@options.reads_files
def score(
    stated: "ReadOptions",
    file: options.File,
    output: options.Output,
    model: options.ModelFile = None,
    tests: Tests = None,
    realizations: options.Realizations = 100,
    above: Above = None,
    where: Where = None,
    within: WithinFile = None,
    workspace: UseWorkspace = None,
    seed: options.Seed = 0,
) -> None:
    """Rank the wells of a file by a model's probability of a serious leak."""
    from leakcore.tables.writing import check_output
    from leakcore.wells.model import load_model
    from leakcore.wells.reading import SCORING_NEEDS
    from leakcore.wells.scoring import Unscorable, check_request
    from leakcore.workflows.lists import parse_filter
    from leakcore.workflows.ranking import by_model

    keep_inputs(output, file, model, tests, within)
    check_output(output)
    check_request(realizations, above)
    trained, chosen = load_model(model) if model else None, parse_filter(where, within)
    wells = _read(file, stated, tests, workspace, SCORING_NEEDS)
    check_output(output, 0 if chosen.conditions or above is not None else len(wells.reading.data))
    with progress_bar() as progress:
        try:
            ranked = by_model(
                wells, trained, chosen, above=above, realizations=realizations, seed=seed, progress=progress
            )
        except Unscorable as error:
            raise LeakcoreError(f"{error} `leakcore wells rank` orders wells without a model.") from error
    _write(ranked, output)


@commands.command()
@options.reads_files
def rank(
    stated: "ReadOptions",
    file: options.File,
    output: options.Output,
    by: Criteria,
    layer: Layers = None,
    model: Annotated[Path | None, typer.Option(help='The model for the criterion "model".')] = None,
    tests: Tests = None,
    top: Annotated[int, typer.Option(help="Report how often each well stays among this many.")] = 100,
    where: Where = None,
    within: WithinFile = None,
    workspace: UseWorkspace = None,
    seed: options.Seed = 0,
) -> None:
    """Rank the wells of a file by a weighted priority, which needs no test results."""
    from leakcore.geo.layers import read_layer
    from leakcore.priority.recipes import Recipe
    from leakcore.tables.writing import check_output
    from leakcore.wells.model import load_model
    from leakcore.wells.reading import SCORING_NEEDS
    from leakcore.workflows.lists import parse_filter
    from leakcore.workflows.ranking import by_priority

    files = {name: Path(path) for name, path in options.assignments(layer, "--layer", "NAME=FILE").items()}
    keep_inputs(output, file, model, tests, within, *files.values())
    check_output(output)
    recipe, chosen, trained = (
        Recipe.parse(by),
        parse_filter(where, within),
        load_model(model) if model else None,
    )
    layers = {name: read_layer(path, name) for name, path in files.items()}
    wells = _read(file, stated, tests, workspace, SCORING_NEEDS)
    say(each.summary() for each in layers.values())
    with progress_bar() as progress:
        ranked = by_priority(
            wells, recipe, chosen, model=trained, layers=layers, top=top, seed=seed, progress=progress
        )
    _write(ranked, output)


def _read(
    file: Path,
    stated: "ReadOptions",
    tests: Path | None,
    folder: Path | None = None,
    needs: Collection[str] | None = None,
) -> "WellsFile":
    from leakcore.workflows.ranking import read_file

    wells = read_file(file, stated, tests, folder, needs)
    say([*wells.reading.summary(), ""])
    return wells


def _write(ranked: "RankedList", output: Path) -> None:
    from leakcore.tables.reading import counted

    options.export(ranked.pieces, output, ranked.about)
    say([*ranked.lines, f"Wrote {counted(ranked.rows, 'well')} to {output}"])


def _settings(
    members: list[str] | None, ratio: float | None, seed: int, **columns: list[str] | None
) -> "TrainSettings":
    from leakcore.wells.classifiers import TrainSettings

    named: dict[str, Any] = {name: tuple(listed or ()) for name, listed in columns.items()}
    return TrainSettings(tuple(members or TrainSettings.members), ratio, seed=seed, **named)
