"""From a file of wells to a model or a ranked list, in a workspace or outside any."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.geo.layers import Layer
from leakcore.priority.ranking import TOP, summary
from leakcore.priority.recipes import Recipe
from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, ReadOptions
from leakcore.wells.model import WellModel, builtin_model, load_model
from leakcore.wells.offers import offer_columns, offer_lines
from leakcore.wells.reading import read_wells
from leakcore.wells.runs import score_and_save, train_and_save
from leakcore.wells.scoring import cautions, score, score_wells
from leakcore.wells.training import TrainSettings, train
from leakcore.workflows import priority
from leakcore.workflows.lists import Filter, Threshold, UnsavedRun, about
from leakcore.workflows.wells import ranked_with_history, read_into, training_reading


@dataclass(frozen=True)
class WellsFile:
    """A file as it was read. With a `workspace` and `inputs`, its register is used and the run kept."""

    reading: Reading
    workspace: Workspace | None = None
    inputs: Inputs | None = None
    tests: Path | None = None


@dataclass
class RankedList:
    """A list on its way to a file. `lines` are whole once its `pieces` have been taken."""

    pieces: Iterable[pd.DataFrame]
    about: dict[str, str]
    lines: list[str] = field(default_factory=list)
    rows: int = 0


def read_file(
    file: Path, options: ReadOptions, tests: Path | None, folder: Path | None, needs: Collection[str] | None
) -> WellsFile:
    """Read wells, with the corrections and test history of the workspace in `folder` if one is given."""
    if folder is None:
        return WellsFile(read_wells(file, options, tests=tests, needs=needs), tests=tests)
    workspace = Workspace(folder)
    inputs, reading = read_into(workspace, file, options, tests, needs)
    return WellsFile(reading, workspace, inputs, tests)


def train_on(file: WellsFile, settings: TrainSettings, name: str, progress: Progress = silent) -> WellModel:
    """Train on a file's tested wells. A workspace adds the results in its register, and keeps the model."""
    if not (file.workspace and file.inputs):
        return train(file.reading, settings, name=name, progress=progress)
    saved = train_and_save(
        file.workspace, file.inputs, settings, name=name, reading=file.reading, progress=progress
    )
    return load_model(saved.model_path)


def column_offers(file: WellsFile, settings: TrainSettings, progress: Progress = silent) -> list[str]:
    """What each of the file's other columns would add to the model, as lines of text."""
    reading = (
        training_reading(file.workspace, file.inputs, file.reading)
        if file.workspace and file.inputs
        else file.reading
    )
    return offer_lines(offer_columns(reading, settings, progress=progress))


def by_model(
    file: WellsFile,
    model: WellModel | None,
    chosen: Filter,
    *,
    above: float | None = None,
    realizations: int = 100,
    seed: int = 0,
    progress: Progress = silent,
) -> RankedList:
    """The wells that pass `chosen` and lie `above` a balanced probability, with their ranks among all."""
    reading, model = file.reading, model or builtin_model()
    card, chosen = model.card, chosen.for_file(reading)
    shown = chosen if above is None else Filter(Threshold(above), *chosen.conditions)
    run: SavedRecord | UnsavedRun
    pieces: Iterable[pd.DataFrame]
    if file.workspace and file.inputs:
        run = score_and_save(
            file.workspace,
            file.inputs,
            model,
            realizations=realizations,
            seed=seed,
            reading=reading,
            progress=progress,
        )
        table = ranked_with_history(file.workspace, run)
        pieces = [table if above is None else table[Threshold(above).mask(table)].assign(cut_at=above)]
        lines = [
            f"Scored with {card.title}, and saved as a run.",
            *cautions(table, card, reading.sha256),
            card.skill(),
        ]
    else:
        scores = score_wells(reading, model, realizations=realizations, seed=seed, progress=progress)
        settings = {"realizations": realizations, "seed": seed}
        run = UnsavedRun(
            reading, card.title, reading.synthetic or card.synthetic, settings, {"tests": file.tests}
        )
        pieces, lines = scores.frames(above, progress), scores.summary()
    ranked = RankedList((), about(run, card.summary(), shown), lines)
    ranked.pieces = _kept(pieces, chosen, ranked)
    return ranked


def by_priority(
    file: WellsFile,
    recipe: Recipe,
    chosen: Filter,
    *,
    model: WellModel | None = None,
    layers: Mapping[str, Layer] | None = None,
    top: int = TOP,
    seed: int = 0,
    progress: Progress = silent,
) -> RankedList:
    """The wells that pass `chosen`, ranked among themselves. A model scores them if given or needed."""
    reading, scoring = file.reading, portion(progress, 0, 0.7)
    recipe, chosen, at_stake = (
        priority.recipe_for(reading, recipe),
        chosen.for_file(reading),
        dict(layers or {}),
    )
    uses_model = model is not None or any(criterion.kind == "model" for criterion in recipe.weights)
    model, saved = model or builtin_model(), None
    if file.workspace and file.inputs:
        at_stake = priority.layers(file.workspace) | at_stake
        saved = score_and_save(
            file.workspace, file.inputs, model, seed=seed, reading=reading, progress=scoring
        )
        wells = ranked_with_history(file.workspace, saved)
    elif uses_model:
        wells = score(reading, model, seed=seed, strict=False, progress=scoring)
    else:
        wells = reading.beside(reading.data.assign(synthetic=reading.synthetic))
    among = chosen.without_score()
    table = priority.rank_among(
        wells, recipe, among, at_stake, top=top, seed=seed, progress=portion(progress, 0.7, 1)
    )
    if saved:
        priority.remember_recipe(saved, recipe)
    lines = [*summary(table, recipe, top), *among.warnings(wells)]
    if uses_model:
        lines += cautions(wells, model.card, reading.sha256)
    synthetic, name = bool(table["synthetic"].any()), model.card.title if uses_model else "none"
    run = saved or UnsavedRun(reading, name, synthetic, {"seed": seed}, {"tests": file.tests})
    facts = about(run, model.card.summary() if uses_model else (), chosen)
    ranked = RankedList((), facts | priority.about_recipe(recipe, among, at_stake, top), lines)
    ranked.pieces = _kept([table], Filter(*(each for each in chosen.conditions if each.on_score)), ranked)
    return ranked


def _kept(pieces: Iterable[pd.DataFrame], chosen: Filter, ranked: RankedList) -> Iterator[pd.DataFrame]:
    """A list cut by its score says so in `cut_at`, since no fair audit can be drawn from it."""
    warnings = None
    for piece in pieces:
        kept = piece[chosen.mask(piece)] if chosen.conditions else piece
        if "cut_at" not in kept and chosen != chosen.without_score():
            kept = kept.assign(cut_at=str(chosen))
        said = chosen.warnings(piece)
        warnings = said if warnings is None else [each for each in warnings if each in said]
        ranked.rows += len(kept)
        yield kept
    if chosen.conditions and not ranked.rows:
        raise LeakcoreError(f"No well passes the conditions: {chosen}.")
    ranked.lines += warnings or []
