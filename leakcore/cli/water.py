"""`leakcore water`: check, train, evaluate and score groundwater samples."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leakcore.cli import options
from leakcore.cli.filters import Where, WithinFile
from leakcore.cli.options import progress_bar, read_options
from leakcore.cli.register import WorkspaceFolder, open_workspace
from leakcore.cli.wells import UseWorkspace
from leakcore.errors import LeakcoreError

if TYPE_CHECKING:
    from leakcore.store.inputs import Inputs
    from leakcore.store.saved import SavedRecord
    from leakcore.store.workspace import Workspace
    from leakcore.tables.reading import Reading, ReadOptions
    from leakcore.water.model import WaterModel
    from leakcore.water.thresholds import Thresholds

commands = typer.Typer(help="Screen groundwater samples for anomalous methane.", no_args_is_help=True)

Stations = Annotated[
    Path | None, typer.Option("--stations", help="Site locations, if they are in a second file.")
]
F1Weight = Annotated[
    float | None,
    typer.Option(
        "--f1-weight", help="The weight of F1 in a pair's rank, 0.7 unless given; AUC has the rest."
    ),
]
Synthetic = Annotated[bool, typer.Option("--synthetic", help="Use the synthetic register.")]
Typed = Annotated[
    list[str] | None,
    typer.Option("--threshold", metavar="NAME=VALUE", help='Change a threshold, as "rise_mg_l=2".'),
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
    f1_weight: F1Weight = None,
    seed: options.Seed = 0,
    stations: Stations = None,
    workspace: UseWorkspace = None,
) -> None:
    """Train a model on a region's baseline samples."""
    from leakcore.tables.writing import check_writable
    from leakcore.workflows.water import keep_model

    options.keep_inputs(output, file, stations)
    check_writable(output)
    if workspace:
        into = open_workspace(workspace)
        inputs, reading = _read_into(into, file, stated, stations)
        keep_model(into, model := _train(reading, f1_weight, seed, output.stem), inputs, reading)
    else:
        model = _train(_read(file, stated, stations), f1_weight, seed, output.stem)
    model.save(output)
    options.say([*model.card.summary(), f"Wrote {output}"])


@commands.command()
@options.reads_files
def evaluate(
    stated: "ReadOptions",
    file: options.File,
    output: options.ReportOutput,
    by: By = None,
    f1_weight: F1Weight = None,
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
    model = _train(reading, f1_weight, seed)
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
    radius_km: Annotated[
        float | None, typer.Option(help="Wells this close count as nearby; 5 unless given.")
    ] = None,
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
    threshold: Typed = None,
    where: Where = None,
    within: WithinFile = None,
    workspace: UseWorkspace = None,
) -> None:
    """Give each sample a finding, with its evidence and a hazard level, most urgent first."""
    from leakcore import water
    from leakcore.tables.reading import counted
    from leakcore.tables.writing import check_output
    from leakcore.water import findings, proximity, regions, scoring, statuses
    from leakcore.workflows.lists import Filter, NearWells, UnsavedRun, about, parse_filter
    from leakcore.workflows.water import model_warnings, run_settings, score_and_save

    options.keep_inputs(output, file, model, wells, stations, within)
    check_output(output)
    if near_wells and not (wells or workspace):
        raise LeakcoreError("--near-wells needs a file of wells: add --wells FILE.")
    voter, chosen = water.load_model(model) if model else water.builtin_model(), parse_filter(where, within)
    into = open_workspace(workspace) if workspace else None
    inputs, reading = (
        _read_into(into, file, stated, stations) if into else (None, _read(file, stated, stations))
    )
    thresholds = _thresholds(threshold, into, reading.synthetic)
    around = (
        _read_wells(wells, read_options(wells_maps, crs=wells_crs, encoding=wells_encoding))
        if wells
        else None
    )
    run: SavedRecord | UnsavedRun
    if into and inputs:
        run = score_and_save(
            into, inputs, voter, wells=around, radius_km=radius_km, thresholds=thresholds, reading=reading
        )
        scored = run.results()
        options.say(
            [f"The samples are in the register of {into.root}, and were read with their sites' histories."]
        )
    else:
        radius_km = proximity.RADIUS_KM if radius_km is None else radius_km
        scored = water.score(reading, voter, wells=around, radius_km=radius_km, thresholds=thresholds)
        settings = run_settings(thresholds, around.name if around else None, radius_km)
        run = UnsavedRun(
            reading, voter.card.name, scored["synthetic"].any(), settings, {"stations": stations}
        )
    lines = [f"Scored with {voter.card.name}: {counted(len(scored), 'sample')}.", *scoring.summary(scored)]
    lines += [*model_warnings(voter.card, reading), *scoring.cautions(scored, voter.card)]
    measured = "wells" in run.settings
    if near_wells and not measured:
        raise LeakcoreError(
            "--near-wells needs located samples, and wells in the register or in --wells FILE."
        )
    chosen = Filter(*chosen.for_file(reading).conditions, *([NearWells()] if near_wells else []))
    if chosen.conditions:
        keep = chosen.mask(scored)
        lines += [f"Listing the {keep.sum():,} with: {chosen}.", *chosen.warnings(scored)]
        scored = scored[keep]
    if by and len(scored):
        rates = regions.worded(water.flagged_rates(scored, regions.column_called(reading, by)))
        table = rates.to_string(index=False).splitlines()
        lines += table if len(rates) else ["No sample has enough analytes to count in a rate."]
    options.export(
        scored, output, about(run, voter.card.summary(), chosen) | scoring.meanings(scored, thresholds)
    )
    lines += [findings.LIMITS, statuses.LIMITS, *([proximity.CAUTION] if measured else [])]
    options.say([*lines, f"Wrote {output}"])


@commands.command()
def sites(output: options.Output, synthetic: Synthetic = False, workspace: WorkspaceFolder = None) -> None:
    """Write every site in the register with its finding as of its latest samples, most urgent first."""
    from leakcore.tables.writing import check_output
    from leakcore.water import scoring
    from leakcore.workflows.sites import open_sites

    check_output(output)
    known = open_sites(open_workspace(workspace, existing=True), synthetic)
    options.export(
        known.table,
        output,
        {"Model": known.model.card.name} | scoring.meanings(known.table, known.thresholds),
    )
    options.say([f"Sites: {len(known.table):,}.", *scoring.summary(known.table), f"Wrote {output}"])


@commands.command("thresholds")
def change_thresholds(
    threshold: Typed = None,
    radius_km: Annotated[
        float | None, typer.Option(help="Wells this close to a site count as nearby.")
    ] = None,
    synthetic: Synthetic = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Show the register's thresholds for the lines of evidence, or change them."""
    from leakcore.water.thresholds import BOUNDS
    from leakcore.workflows.sites import radius_of, set_thresholds

    into = open_workspace(workspace, existing=not threshold and radius_km is None)
    now = _thresholds(threshold, into, synthetic)
    set_thresholds(into, now, radius_km, synthetic)
    options.say(f"{name}={getattr(now, name):g}  {bounds.label}" for name, bounds in BOUNDS.items())
    options.say([f"A well is nearby within {radius_of(into.register(synthetic)):g} km."])


@commands.command("well-gas")
@options.reads_files
def well_gas(stated: "ReadOptions", file: options.File, workspace: WorkspaceFolder = None) -> None:
    """Add analyses of oil and gas wells' own gas, for the plots of the water sites near them."""
    from leakcore.workflows.sites import add_well_gas

    reading = _read(file, stated, None)
    options.say(add_well_gas(open_workspace(workspace), reading).summary)


def _thresholds(typed: list[str] | None, workspace: "Workspace | None", synthetic: bool) -> "Thresholds":
    from leakcore.water.thresholds import Thresholds
    from leakcore.workflows.sites import thresholds_of

    usual = thresholds_of(workspace.register(synthetic)) if workspace else Thresholds()
    return usual.updated(options.assignments(typed, "--threshold", "rise_mg_l=2"))


def _train(reading: "Reading", f1_weight: float | None, seed: int, name: str | None = None) -> "WaterModel":
    from leakcore import water

    settings = water.TrainSettings(seed=seed) if f1_weight is None else water.TrainSettings(f1_weight, seed)
    with progress_bar() as progress:
        model = water.train(reading, settings, name=name, progress=progress)
    if f1_weight is not None and not model.ensemble.has_f1:
        options.say(["--f1-weight changes nothing here: F1 needs high-methane samples labelled impacted."])
    return model


def _read(file: Path, stated: "ReadOptions", stations: Path | None) -> "Reading":
    from leakcore.water.reading import read_samples

    reading = read_samples(file, stated, stations=stations)
    options.say([*reading.summary(), ""])
    return reading


def _read_into(
    workspace: "Workspace", file: Path, stated: "ReadOptions", stations: Path | None
) -> tuple["Inputs", "Reading"]:
    """Read with the workspace's remembered corrections."""
    from leakcore.store.inputs import Inputs
    from leakcore.water.reading import read_samples
    from leakcore.workflows.intake import read_corrected

    inputs, reading = read_corrected(
        workspace, Inputs.from_files(file, stated, stations=stations), read_samples
    )
    options.say([*reading.summary(), ""])
    return inputs, reading


def _read_wells(file: Path, stated: "ReadOptions") -> "Reading":
    from leakcore.wells.reading import PLACE_NEEDS, read_wells

    try:
        with options.remedies("wells-"):
            reading = read_wells(file, stated, needs=PLACE_NEEDS)
    except LeakcoreError as error:
        raise LeakcoreError(f"In the wells file: {error}") from error
    options.say([*reading.summary(), ""], "wells-")
    return reading
