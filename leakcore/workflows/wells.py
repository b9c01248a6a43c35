"""Whole jobs on wells in a workspace."""

from pathlib import PurePath

from leakcore.progress import Progress, silent
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.model import load_model
from leakcore.wells.reading import read_wells
from leakcore.wells.runs import train_and_save
from leakcore.wells.studies.evaluation import Evaluation, evaluate, load_evaluation, named

_ATTACHMENT = "studies.json"


def study_and_save(model: SavedRecord, progress: Progress = silent) -> Evaluation:
    """Run the studies on the file and settings that a saved model was trained with, and keep them with it."""
    settings = load_model(model.model_path).card.settings
    evaluation = evaluate(model.inputs().read(read_wells), settings, progress=progress)
    model.attach(_ATTACHMENT, evaluation.to_bytes())
    return evaluation


def saved_studies(model: SavedRecord) -> Evaluation | None:
    """The studies of a saved model, if they have been run."""
    data = model.attachment(_ATTACHMENT)
    return None if data is None else load_evaluation(data)


def retrain(
    workspace: Workspace, model: SavedRecord, settings: TrainSettings, progress: Progress = silent
) -> SavedRecord:
    """Train and keep a new model from the same file, named for its settings."""
    ratio = "" if settings.ratio is None else f", ratio {settings.ratio:g}"
    name = f"{PurePath(model.input_name).stem}: {named(settings.members)}{ratio}"
    return train_and_save(workspace, model.inputs(), settings, name=name, progress=progress)
