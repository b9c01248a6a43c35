"""Whole jobs on water samples in a workspace."""

import io

import pandas as pd

from leakcore.progress import Progress, silent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading
from leakcore.water.builtin import builtin_model
from leakcore.water.model import KIND, TrainSettings, WaterModel, load_model
from leakcore.water.proximity import RADIUS_KM, WELL_COLUMNS
from leakcore.water.reading import read_samples
from leakcore.water.scoring import score, summary
from leakcore.water.training import train

_WELLS = "wells.parquet"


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
    return workspace.save_run(
        KIND,
        reading.name,
        scored,
        inputs=inputs,
        model=model.to_bytes(),
        model_name=model.card.name,
        settings={"wells": wells.name, "radius_km": radius_km} if wells else {},
        summary=summary(scored),
        synthetic=bool(scored["synthetic"].any()),
        attachments={_WELLS: wells.data[WELL_COLUMNS].to_parquet()} if wells else {},
    )


def repeat_run(run: SavedRecord, progress: Progress = silent) -> pd.DataFrame:
    """Score a saved run again, from its record alone."""
    progress(0, "Reading the samples")
    reading, wells = run.inputs().read(read_samples), run.attachment(_WELLS)
    return score(
        reading,
        load_model(run.model_path),
        wells=None if wells is None else pd.read_parquet(io.BytesIO(wells)),
        radius_km=run.settings.get("radius_km", RADIUS_KM),
    )
