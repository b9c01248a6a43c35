"""`leakcore water`: check, train, evaluate and score groundwater samples."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakcore.cli import options
from leakcore.cli.options import progress_bar, read_options
from leakcore.errors import LeakcoreError

if TYPE_CHECKING:
    from leakcore.tables.reading import Reading, ReadOptions

commands = typer.Typer(help="Screen groundwater samples for anomalous methane.", no_args_is_help=True)

Stations = Annotated[
    Path | None, typer.Option("--stations", help="Site locations, if they are in a second file.")
]
F1Weight = Annotated[
    float, typer.Option("--f1-weight", help="The weight of F1 in a pair's rank; AUC has the rest.")
]
By = Annotated[
    str | None, typer.Option("--by", metavar="COLUMN", help="Compare flagged rates by this column.")
]


@commands.command()
@options.reads_files
def check(
    stated: "ReadOptions",
    file: options.File,
    output: options.OptionalOutput = None,
    problems: options.Problems = None,
    stations: Stations = None,
) -> None:
    """Show how a file of samples was read, and whether its ions balance."""
    from leakcore.water.quality import quality_summary

    for path in (output, problems):
        options.keep_inputs(path, file, stations)
    reading = _read(file, stated, stations)
    options.say(quality_summary(reading))
    options.export_reading(reading, output, problems)


@commands.command()
@options.reads_files
def train(
    stated: "ReadOptions",
    file: options.File,
    output: options.ModelOutput,
    f1_weight: F1Weight = 0.7,
    seed: options.Seed = 0,
    stations: Stations = None,
) -> None:
    """Train a model on a region's baseline samples."""
    from leakcore import water
    from leakcore.tables.writing import check_writable

    options.keep_inputs(output, file, stations)
    check_writable(output)
    reading = _read(file, stated, stations)
    with progress_bar() as progress:
        model = water.train(
            reading, water.TrainSettings(f1_weight, seed), name=output.stem, progress=progress
        )
    model.save(output)
    options.say([*model.card.summary(), f"Wrote {output}"])


@commands.command()
@options.reads_files
def evaluate(
    stated: "ReadOptions",
    file: options.File,
    output: options.ReportOutput,
    by: By = None,
    f1_weight: F1Weight = 0.7,
    seed: options.Seed = 0,
    stations: Stations = None,
) -> None:
    """Train on a file, and write the model's validation, pairs and regional rates as one offline page."""
    from leakcore import water
    from leakcore.ui.reports.page import check_report_path, write_report
    from leakcore.ui.reports.water import water_report
    from leakcore.water.regions import column_called

    options.keep_inputs(output, file, stations)
    check_report_path(output)
    reading = _read(file, stated, stations)
    with progress_bar() as progress:
        model = water.train(reading, water.TrainSettings(f1_weight, seed), progress=progress)
    write_report(output, water_report(model, water.score(reading, model), by and column_called(reading, by)))
    options.say([*model.card.summary(), f"Wrote {output}"])


@commands.command()
@options.reads_files
def score(
    stated: "ReadOptions",
    file: options.File,
    output: options.Output,
    model: options.ModelFile = None,
    wells: Annotated[Path | None, typer.Option(help="Oil and gas wells, to measure distances to.")] = None,
    radius_km: Annotated[float, typer.Option(help="Wells this close to a sample count as nearby.")] = 5.0,
    near_wells: Annotated[
        bool, typer.Option("--near-wells", help="List only samples with a well nearby.")
    ] = False,
    by: By = None,
    stations: Stations = None,
    wells_maps: Annotated[
        list[str] | None,
        typer.Option("--wells-map", metavar="HEADER=FIELD", help="--map for the wells file."),
    ] = None,
    wells_crs: Annotated[str | None, typer.Option(help="--crs for the wells file.")] = None,
    wells_encoding: Annotated[str | None, typer.Option(help="--encoding for the wells file.")] = None,
) -> None:
    """Give each sample a status, a likelihood and a hazard level, most urgent first."""
    from leakcore import water
    from leakcore.tables.reading import counted
    from leakcore.tables.writing import check_output
    from leakcore.water import proximity, regions, scoring, statuses
    from leakcore.workflows.lists import Filter, NearWells, UnsavedRun, about
    from leakcore.workflows.water import model_warnings

    options.keep_inputs(output, file, model, wells, stations)
    check_output(output)
    if near_wells and not wells:
        raise LeakcoreError("--near-wells needs a file of wells: add --wells FILE.")
    voter = water.load_model(model) if model else water.builtin_model()
    reading = _read(file, stated, stations)
    around = _read_wells(wells, read_options(wells_maps, None, wells_crs, wells_encoding)) if wells else None
    scored = water.score(reading, voter, wells=around, radius_km=radius_km)
    lines = [f"Scored with {voter.card.name}: {counted(len(scored), 'sample')}.", *scoring.summary(scored)]
    lines += [*model_warnings(voter.card, reading), *scoring.cautions(scored, voter.card)]
    chosen = Filter(NearWells()) if near_wells else Filter()
    keep, settings = chosen.mask(scored), {"wells": around.name, "radius_km": radius_km} if around else {}
    run = UnsavedRun(reading, voter.card.name, scored["synthetic"].any(), settings, {"stations": stations})
    if near_wells:
        lines += [
            f"Listing the {keep.sum():,} with a well within {radius_km:g} km.",
            *chosen.warnings(scored),
        ]
        scored = scored[keep]
    if by and len(scored):
        rates = regions.worded(water.flagged_rates(scored, regions.column_called(reading, by)))
        table = rates.to_string(index=False).splitlines()
        lines += table if len(rates) else ["No sample has enough analytes to count in a rate."]
    options.export(
        scored,
        output,
        about(run, voter.card.summary(), chosen) | scoring.meanings(scored, water.Thresholds()),
    )
    lines += [statuses.LIMITS, proximity.CAUTION] if wells else [statuses.LIMITS]
    options.say([*lines, f"Wrote {output}"])


def _read(file: Path, stated: "ReadOptions", stations: Path | None) -> "Reading":
    from leakcore.water.reading import read_samples

    reading = read_samples(file, stated, stations=stations)
    options.say([*reading.summary(), ""])
    return reading


def _read_wells(file: Path, stated: "ReadOptions") -> "Reading":
    from leakcore.wells.reading import read_wells

    try:
        reading = read_wells(file, stated)
    except LeakcoreError as error:
        advice = re.sub("--(map|crs|encoding)", r"--wells-\1", str(error))
        raise LeakcoreError(f"In the wells file: {advice}") from error
    options.say([*reading.summary(), ""])
    return reading
