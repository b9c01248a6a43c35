"""Whole jobs on water samples in a workspace."""

import io
from dataclasses import asdict

import numpy as np
import pandas as pd

from leakcore.demo.water import synthetic_samples
from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, Upload
from leakcore.tables.writing import table_bytes
from leakcore.water import history
from leakcore.water.builtin import builtin_model
from leakcore.water.model import KIND, Card, TrainSettings, WaterModel, load_model
from leakcore.water.proximity import RADIUS_KM, WELL_COLUMNS, check_measurable, check_radius, measurable
from leakcore.water.quality import screenable_samples
from leakcore.water.reading import read_samples
from leakcore.water.scoring import completed, score
from leakcore.water.sites import history_numbers
from leakcore.water.thresholds import BOUNDS, Thresholds
from leakcore.water.training import train
from leakcore.wells.importing import add_wells
from leakcore.workflows.sites import radius_of, register_wells, thresholds_of

_WELLS, _HISTORY = "wells.parquet", "history.parquet"


def train_and_save(
    workspace: Workspace,
    inputs: Inputs,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    reading: Reading | None = None,
    progress: Progress = silent,
) -> SavedRecord:
    """Train on `inputs`, whose samples join the register. Pass their `reading` if it is at hand."""
    reading = reading or inputs.read(read_samples)
    return keep_model(workspace, train(reading, settings, name=name, progress=progress), inputs, reading)


def keep_model(workspace: Workspace, model: WaterModel, inputs: Inputs, reading: Reading) -> SavedRecord:
    """Save a model, and add the samples that trained it to the register."""
    history.add_samples(workspace.register(reading.synthetic), reading, inputs)
    return workspace.save_model(KIND, model, inputs, reading)


def score_and_save(
    workspace: Workspace,
    inputs: Inputs,
    model: WaterModel | None = None,
    *,
    wells: Reading | None = None,
    radius_km: float | None = None,
    thresholds: Thresholds | None = None,
    reading: Reading | None = None,
) -> SavedRecord:
    """Add `inputs` to the register, and score them with their sites' whole history.

    The wells, radius and thresholds are the register's, unless given. Given `wells` join the register too.
    The run keeps all that it used, so that it can be repeated whatever the register learns later.
    """
    reading, model = reading or inputs.read(read_samples), model or builtin_model()
    samples, register = screenable_samples(reading), workspace.register(reading.synthetic)
    radius_km, thresholds = (
        radius_of(register) if radius_km is None else radius_km,
        thresholds or thresholds_of(register),
    )
    check_radius(radius_km)
    if wells:
        check_measurable(samples, wells.data)
        add_wells(workspace.register(wells.synthetic), wells)
    history.add_samples(register, reading, inputs)
    earlier = _same_sites(samples, history.as_reading(register).data)
    places = (wells.data if wells else register_wells(register))[WELL_COLUMNS]
    around, attachments = None, {_HISTORY: earlier.to_parquet(compression="zstd")}
    if measurable(samples, places):
        around, attachments[_WELLS] = wells or places, places.to_parquet(compression="zstd")
    source = wells.name if wells else "the register's"
    scored = score(reading, model, wells=around, radius_km=radius_km, thresholds=thresholds, history=earlier)
    return workspace.save_run(
        KIND,
        reading.name,
        scored,
        inputs=inputs,
        model=model.to_bytes(),
        model_name=model.card.name,
        settings=run_settings(thresholds, None if around is None else source, radius_km),
        summary=model.card.summary(),
        synthetic=bool(scored["synthetic"].any()),
        attachments=attachments,
        reading=reading,
    )


def _same_sites(samples: pd.DataFrame, known: pd.DataFrame) -> pd.DataFrame:
    """Those of the `known` samples that are dated, and come from the sites of `samples`."""
    known = completed(known.dropna(subset="sample_date"))[samples.columns]
    if known.empty:
        return samples[:0]
    site = history_numbers(pd.concat([samples, known], ignore_index=True))
    return known[np.isin(site[len(samples) :], site[: len(samples)])]


def train_and_score(
    workspace: Workspace,
    inputs: Inputs,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    wells: Reading | None = None,
    radius_km: float | None = None,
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


def run_settings(thresholds: Thresholds, wells: str | None, radius_km: float) -> dict[str, object]:
    """What a run records of how it was screened. `wells` says where its wells came from, if it had any."""
    return asdict(thresholds) | ({"wells": wells, "radius_km": radius_km} if wells else {})


def run_thresholds(run: SavedRecord) -> Thresholds:
    """The thresholds that a run was screened with."""
    return Thresholds(**{name: value for name, value in run.settings.items() if name in BOUNDS})


def repeat_run(run: SavedRecord, progress: Progress = silent) -> pd.DataFrame:
    """Score a saved run again, from its record alone."""
    progress(0, "Reading the samples")
    stored = (run.attachment(name) for name in (_WELLS, _HISTORY))
    wells, earlier = (None if data is None else pd.read_parquet(io.BytesIO(data)) for data in stored)
    return score(
        run.reading(read_samples),
        load_model(run.model_path),
        wells=wells,
        radius_km=run.settings.get("radius_km", RADIUS_KM),
        thresholds=run_thresholds(run),
        history=earlier,
    )
