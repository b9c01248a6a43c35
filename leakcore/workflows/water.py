"""Whole jobs on water samples in a workspace."""

import io

import pandas as pd

from leakcore.demo.water import synthetic_samples
from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, Upload
from leakcore.tables.writing import table_bytes
from leakcore.water.builtin import builtin_model
from leakcore.water.model import KIND, Card, TrainSettings, WaterModel, load_model
from leakcore.water.proximity import RADIUS_KM, WELL_COLUMNS
from leakcore.water.reading import read_samples
from leakcore.water.scoring import score
from leakcore.water.sites import site_numbers
from leakcore.water.training import train

_CLEAN, _WELLS = "clean.parquet", "wells.parquet"


def train_and_save(
    workspace: Workspace,
    inputs: Inputs,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    reading: Reading | None = None,
    progress: Progress = silent,
) -> SavedRecord:
    """Train on `inputs`. Pass their `reading` if it is at hand."""
    model = train(reading or inputs.read(read_samples), settings, name=name, progress=progress)
    return workspace.save_model(KIND, model, inputs)


def score_and_save(
    workspace: Workspace,
    inputs: Inputs,
    model: WaterModel | None = None,
    *,
    wells: Reading | None = None,
    radius_km: float = RADIUS_KM,
    reading: Reading | None = None,
) -> SavedRecord:
    """Score `inputs`. The run keeps the positions and dates of the `wells` that it measured against."""
    reading, model = reading or inputs.read(read_samples), model or builtin_model()
    scored = score(reading, model, wells=wells, radius_km=radius_km)
    attachments = {_CLEAN: reading.data.to_parquet(compression="zstd")}
    if wells:
        attachments[_WELLS] = wells.data[WELL_COLUMNS].to_parquet()
    return workspace.save_run(
        KIND,
        reading.name,
        scored,
        inputs=inputs,
        model=model.to_bytes(),
        model_name=model.card.name,
        settings={"wells": wells.name, "radius_km": radius_km} if wells else {},
        summary=model.card.summary(),
        synthetic=bool(scored["synthetic"].any()),
        attachments=attachments,
    )


def train_and_score(
    workspace: Workspace,
    inputs: Inputs,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    wells: Reading | None = None,
    radius_km: float = RADIUS_KM,
    reading: Reading | None = None,
    progress: Progress = silent,
) -> SavedRecord:
    """Train on a baseline, then screen all its samples. The model is kept, and the run is returned."""
    reading, training = reading or inputs.read(read_samples), portion(progress, 0, 0.9)
    saved = train_and_save(workspace, inputs, settings, name=name, reading=reading, progress=training)
    model = load_model(saved.model_path)
    return score_and_save(workspace, inputs, model, wells=wells, radius_km=radius_km, reading=reading)


def save_demo(workspace: Workspace) -> SavedRecord:
    """Screen synthetic samples with the built-in model."""
    file = Upload("Synthetic demo samples.csv", table_bytes(synthetic_samples().table, ".csv"))
    return score_and_save(workspace, Inputs(file))


def model_warnings(card: Card, reading: Reading) -> list[str]:
    """What to know before screening `reading` with this model."""
    if card.synthetic and not reading.synthetic:
        return ["This model learnt from synthetic samples. Do not act on its results."]
    return []


def clean_table(run: SavedRecord) -> pd.DataFrame:
    """The samples as they were read. A run that was saved without them reads its file again."""
    stored = run.attachment(_CLEAN)
    return run.inputs().read(read_samples).data if stored is None else pd.read_parquet(io.BytesIO(stored))


def site_history(scored: pd.DataFrame, position: int) -> pd.DataFrame:
    """The dated methane results from the site of the sample at `position`."""
    sites = pd.Series(site_numbers(scored), scored.index)
    return scored[sites == sites[position]].dropna(subset=["sample_date", "CH4"])


def repeat_run(run: SavedRecord, progress: Progress = silent) -> pd.DataFrame:
    """Score a saved run again, from its record alone."""
    progress(0, "Reading the samples")
    reading, wells = run.inputs().read(read_samples), run.attachment(_WELLS)
    places = None if wells is None else pd.read_parquet(io.BytesIO(wells))
    radius_km = run.settings.get("radius_km", RADIUS_KM)
    return score(reading, load_model(run.model_path), wells=places, radius_km=radius_km)
