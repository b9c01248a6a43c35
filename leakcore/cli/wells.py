"""`leakcore wells`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakcore.cli import options
from leakcore.cli.options import keep_inputs, progress_bar, say

if TYPE_CHECKING:
    from leakcore.tables.reading import Reading, ReadOptions
    from leakcore.wells.classifiers import TrainSettings

commands = typer.Typer(help="Rank wells by their risk of a serious leak.", no_args_is_help=True)

Tests = Annotated[Path | None, typer.Option("--tests", help="Test results to join by licence number or UWI.")]
Features = Annotated[
    list[str] | None, typer.Option("--feature", metavar="COLUMN", help="Also learn from this column.")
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
    reading = _read(file, stated, tests)
    options.export_reading(reading, output, problems)


@commands.command()
@options.reads_files
def train(
    stated: "ReadOptions",
    file: options.File,
    output: options.ModelOutput,
    tests: Tests = None,
    features: Features = None,
    members: Members = None,
    ratio: Ratio = None,
    seed: options.Seed = 0,
) -> None:
    """Train a model on tested wells."""
    from leakcore.tables.writing import check_writable
    from leakcore.wells import training

    settings = _settings(members, ratio, features, seed)
    keep_inputs(output, file, tests)
    check_writable(output)
    reading = _read(file, stated, tests)
    with progress_bar() as progress:
        model = training.train(reading, settings, name=output.stem, progress=progress)
    model.save(output)
    say([*model.card.summary(), f"Wrote {output}"])


@commands.command()
@options.reads_files
def evaluate(
    stated: "ReadOptions",
    file: options.File,
    output: options.ReportOutput,
    tests: Tests = None,
    features: Features = None,
    members: Members = None,
    ratio: Ratio = None,
    seed: options.Seed = 0,
) -> None:
    """Run the studies on tested wells, and write them as one offline page."""
    from leakcore.ui.reports.page import check_report_path, write_report
    from leakcore.ui.reports.wells import wells_report
    from leakcore.wells.studies import evaluation

    settings = _settings(members, ratio, features, seed)
    keep_inputs(output, file, tests)
    check_report_path(output)
    reading = _read(file, stated, tests)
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
    seed: options.Seed = 0,
) -> None:
    """Rank the wells of a file."""
    from leakcore.tables.reading import counted
    from leakcore.tables.writing import check_output, write_table
    from leakcore.wells.model import load_model
    from leakcore.wells.scoring import check_request, score_wells
    from leakcore.workflows.lists import Filter, Threshold, UnsavedRun, about

    keep_inputs(output, file, model, tests)
    check_output(output)
    check_request(realizations, above)
    trained, reading = (load_model(model) if model else None, _read(file, stated, tests))
    check_output(output, len(reading.data) if above is None else 0)
    with progress_bar() as progress:
        scores = score_wells(reading, trained, realizations=realizations, seed=seed, progress=progress)
        card, settings = scores.model.card, {"realizations": realizations, "seed": seed}
        run = UnsavedRun(reading, card.title, reading.synthetic or card.synthetic, settings, {"tests": tests})
        facts = about(run, card.summary(), Filter() if above is None else Filter(Threshold(above)))
        write_table(scores.frames(above, progress), output, about=facts, progress=progress)
    say([*scores.summary(), f"Wrote {counted(scores.count(above), 'well')} to {output}"])


def _read(file: Path, stated: "ReadOptions", tests: Path | None) -> "Reading":
    from leakcore.wells.reading import read_wells

    reading = read_wells(file, stated, tests=tests)
    say([*reading.summary(), ""])
    return reading


def _settings(
    members: list[str] | None, ratio: float | None, features: list[str] | None, seed: int
) -> "TrainSettings":
    from leakcore.wells.classifiers import TrainSettings

    return TrainSettings(tuple(members or TrainSettings.members), ratio, tuple(features or ()), seed)
