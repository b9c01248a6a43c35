"""Priorities in a workspace: its layers, its saved recipes, and when a list should go by one."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import pandas as pd
import shapely

from leakcore.errors import LeakcoreError
from leakcore.geo.areas import DRAWN
from leakcore.geo.layers import Layer, find_layer, read_layer
from leakcore.priority.criteria import Criterion, measure
from leakcore.priority.ranking import MEANING, OF_THE_MODEL, TOP, rank_wells
from leakcore.priority.recipes import AGE_AND_STAKES, OLDEST_FIRST, STAKES, THE_MODEL, Recipe, presets
from leakcore.progress import Progress, silent
from leakcore.store.register.tables import TableStore
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, ReadOptions, Source
from leakcore.wells.calibration import NOT_SCORED, OUTSIDE_MODEL
from leakcore.workflows.lists import Filter, field_called

LAYER = "layer"
_RECIPES, _CHOSEN, _SHAPE = "priority recipes", "priority.json", "__shape__"


def add_layer(
    workspace: Workspace, source: Source, name: str | None = None, options: ReadOptions | None = None
) -> Layer:
    """Keep a layer in the register, in place of any other of its name.

    Parameters
    ----------
    workspace : Workspace
    source, name, options
        As for `leakcore.geo.layers.read_layer`.

    Examples
    --------
    >>> workspace = Workspace(getfixture("tmp_path"))
    >>> _ = add_layer(workspace, pd.DataFrame({"Latitude": [52.1], "Longitude": [-114.2]}), "homes")
    >>> list(layers(workspace))
    ['homes']
    """
    return keep_layer(workspace, read_layer(source, name, options))


def keep_layer(workspace: Workspace, layer: Layer) -> Layer:
    """`add_layer` for one that is at hand."""
    register = workspace.register()
    checksum = register.tables.put(layer.attributes.assign(**{_SHAPE: shapely.to_wkb(layer.shapes)}))
    with register.transaction():
        standing = _standing(workspace).get(layer.name.casefold())
        if standing is None or standing["clean_table"] != checksum:
            columns = {"clean_table": checksum, "details": {"name": layer.name}}
            register.add_import(LAYER, layer.source, layer.sha256, len(layer.shapes), **columns)
    return layer


def remove_layer(workspace: Workspace, name: str) -> None:
    """Undo every import of a layer."""
    register = workspace.register()
    with register.transaction():
        while standing := _standing(workspace).get(name.casefold()):
            register.undo_import(standing["id"])


def layers(workspace: Workspace) -> dict[str, Layer]:
    """The workspace's layers, by name."""
    folder = workspace.register().tables.folder
    return {
        row["details"]["name"]: _stored(
            folder, row["clean_table"], row["details"]["name"], row["name"], row["sha256"]
        )
        for row in _standing(workspace).values()
    }


def stakes(workspace: Workspace) -> dict[str, Layer]:
    """The layers that presets take to be at stake: all but the areas that were marked out on the map."""
    return {name: layer for name, layer in layers(workspace).items() if layer.source != DRAWN}


def _standing(workspace: Workspace) -> dict[str, dict]:
    imports = workspace.register().imports(LAYER).to_dict("records")
    return {row["details"]["name"].casefold(): row for row in imports if not row["undone"]}


@lru_cache(maxsize=16)
def _stored(folder: Path, checksum: str, name: str, source: str, sha256: str) -> Layer:
    table = TableStore(folder).get(checksum)
    return Layer(name, shapely.from_wkb(table.pop(_SHAPE).to_numpy()), table, source, sha256)


def saved_recipes(workspace: Workspace) -> dict[str, Recipe]:
    """The recipes that were saved by name."""
    return {
        name: Recipe.parse(entries) for name, entries in workspace.register().setting(_RECIPES, {}).items()
    }


def save_recipe(workspace: Workspace, name: str, recipe: Recipe | None) -> None:
    """Keep a recipe under a name, in place of any other of that name. None deletes it."""
    if not (name := name.strip()):
        raise LeakcoreError("Give these weights a name to save them under.")
    register = workspace.register()
    with register.transaction():
        kept = register.setting(_RECIPES, {}) | {name: recipe and recipe.entries}
        register.set_setting(_RECIPES, {each: entries for each, entries in kept.items() if entries})


def opening_preset(scored: pd.DataFrame, at_stake: Mapping[str, Layer]) -> tuple[str | None, str]:
    """The preset that a scored file should open on and why, or None where the model speaks for most of it."""
    outside, unscored = (int((scored["tier"] == tier).sum()) for tier in (OUTSIDE_MODEL, NOT_SCORED))
    if 2 * (outside + unscored) <= len(scored):
        return None, ""
    causes = [f"{outside:,} are unlike the wells that it learnt from"] if outside else []
    causes += [f"{unscored:,} have too little on record to be scored"] if unscored else []
    why = f"The model cannot speak for most of these {len(scored):,} wells: {' and '.join(causes)}."
    offered = presets(scored, at_stake)
    wanted = (AGE_AND_STAKES,) if at_stake else ()
    chosen = next((name for name in (*wanted, OLDEST_FIRST, STAKES, THE_MODEL) if name in offered), None)
    return (None if chosen == THE_MODEL else chosen), why


def recipe_of(workspace: Workspace, run: SavedRecord, scored: pd.DataFrame) -> Recipe | None:
    """What a run's list goes by: the last choice for it, or else its `opening_preset`. None is the model."""
    if (chosen := run.attachment(_CHOSEN)) is not None:
        entries = json.loads(chosen)
        return Recipe.parse(entries) if entries else None
    at_stake = stakes(workspace)
    name = opening_preset(scored, at_stake)[0]
    return presets(scored, at_stake)[name] if name else None


def remember_recipe(run: SavedRecord, recipe: Recipe | None) -> None:
    """Have the run open on this priority, or on its model."""
    run.attach(_CHOSEN, json.dumps(recipe.entries if recipe else []).encode())


def check_recipe(wells: pd.DataFrame, recipe: Recipe, at_stake: Mapping[str, Layer]) -> None:
    """Refuse a recipe whose last criterion these wells cannot be ranked by."""
    measure(wells, list(recipe.weights)[-1], at_stake)


def rank_among(
    wells: pd.DataFrame,
    recipe: Recipe,
    among: Filter,
    at_stake: Mapping[str, Layer],
    *,
    top: int = TOP,
    seed: int = 0,
    progress: Progress = silent,
) -> pd.DataFrame:
    """`rank_wells` over the wells that pass a filter, so that those left out do not stretch any scale."""
    keep = among.mask(wells)
    if not keep.any():
        raise LeakcoreError(f"No well passes the conditions: {among}.")
    return rank_wells(
        wells if keep.all() else wells[keep], recipe, at_stake, top=top, seed=seed, progress=progress
    )


def with_the_rest(ranked: pd.DataFrame, wells: pd.DataFrame) -> pd.DataFrame:
    """A ranking followed by the other `wells`, which have no rank or priority."""
    if len(ranked) == len(wells):
        return ranked
    rest = wells[~wells.index.isin(ranked.index)].rename(columns=OF_THE_MODEL)
    return pd.concat([ranked.astype({"rank": "Int64"}), rest[rest.columns.intersection(ranked.columns)]])


def recipe_for(reading: Reading, recipe: Recipe) -> Recipe:
    """The recipe with each of the file's own headers replaced by the field that it was read as."""

    def resolved(criterion: Criterion) -> Criterion:
        if criterion.kind not in ("high", "low", "is"):
            return criterion
        return replace(criterion, subject=field_called(reading, criterion.subject)[0])

    return Recipe({resolved(criterion): weight for criterion, weight in recipe.weights.items()})


def about_recipe(
    recipe: Recipe, among: Filter, at_stake: Mapping[str, Layer], top: int = TOP
) -> dict[str, str]:
    """What an export says of its priority: enough to make it again."""
    facts = {
        "Priority": f"{recipe}. {MEANING}",
        "Criteria": "\n".join(recipe.entries),
        "Ranked among": str(among) or "all wells",
        "stays_in_top": f"How often a well is among the first {top:,} when each weight moves at random.",
    }
    for criterion in recipe.weights:
        if criterion.kind in ("near", "count") and (layer := find_layer(criterion.subject, at_stake)).sha256:
            facts[f"Layer {layer.name}"] = f"{layer.source}, SHA-256 {layer.sha256}"
    return facts
