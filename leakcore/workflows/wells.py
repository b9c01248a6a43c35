"""Whole jobs on wells in a workspace."""

from collections.abc import Collection
from functools import partial
from pathlib import Path, PurePath

import pandas as pd

from leakcore.campaign.plan_records import reserved
from leakcore.demo.wells import synthetic_wells
from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, ReadOptions, Upload
from leakcore.tables.writing import table_bytes
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.history import with_history
from leakcore.wells.model import Card, WellModel, load_model
from leakcore.wells.reading import SCORING_NEEDS, TRAINING_NEEDS, read_wells
from leakcore.wells.runs import WellFile, saved_reading, score_and_save, train_and_save
from leakcore.wells.scoring import cautions, score
from leakcore.wells.studies.evaluation import Evaluation, evaluate, load_evaluation, named
from leakcore.wells.training import train
from leakcore.workflows.intake import read_corrected

DEMO_FILE = "Synthetic demo wells.csv"
_DEMO_TESTED, _DEMO_UNTESTED = 3_000, 1_500
# One linear member at the paper's ratio trains in a moment.
_DEMO_SETTINGS = TrainSettings(members=("logistic",), ratio=1.27)
_REALIZATIONS = 100
_ATTACHMENT = "studies.json"


def train_and_score(
    workspace: Workspace,
    inputs: Inputs,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    reading: Reading | None = None,
    progress: Progress = silent,
) -> SavedRecord:
    """Train on a file's tested wells, then rank all its wells. Keeps the model, and returns the saved run.

    Parameters
    ----------
    workspace, inputs, reading, progress
        As for `leakcore.wells.runs.score_and_save`.
    settings : TrainSettings, optional
        Its seed also seeds the realizations.
    name : str, optional
        The model's name.

    Examples
    --------
    >>> inputs = Inputs(Upload("wells.csv", table_bytes(synthetic_wells(300, tested=True).table, ".csv")))
    >>> train_and_score(Workspace(getfixture("tmp_path")), inputs, TrainSettings(("logistic",), 1.0)).rows
    300
    """
    file = WellFile.of(workspace, inputs, reading, {*TRAINING_NEEDS, *SCORING_NEEDS})
    settings = settings or TrainSettings()
    labelled = file.labelled()
    model = train(labelled, settings, name=name, progress=portion(progress, 0, 0.8))
    scored = score(
        file.reading,
        model,
        realizations=_REALIZATIONS,
        seed=settings.seed,
        progress=portion(progress, 0.8, 0.95),
    )
    progress(0.95, "Saving the model and the run")
    file.remember()
    file.save_model(model, labelled)
    return file.save_run(model, scored, _REALIZATIONS, settings.seed)


def read_into(
    workspace: Workspace,
    file: str | Path,
    options: ReadOptions | None = None,
    tests: str | Path | None = None,
    needs: Collection[str] | None = None,
) -> tuple[Inputs, Reading]:
    """Read a file of wells with the workspace's remembered corrections, for a job that saves there."""
    return read_corrected(
        workspace, Inputs.from_files(file, options, tests=tests), partial(read_wells, needs=needs)
    )


def training_reading(workspace: Workspace, inputs: Inputs, reading: Reading) -> Reading:
    """What training in this workspace would learn from: the file's wells, with the register's labels."""
    return WellFile(workspace, inputs, reading).labelled()


def ranked_with_history(workspace: Workspace, run: SavedRecord) -> pd.DataFrame:
    """A run's ranked table, with each well's state, label and last result as they are now."""
    register = workspace.register(run.synthetic)
    return with_history(run.results(), register, reserved(register))


def can_rank_again(run: SavedRecord, model: WellModel) -> bool:
    """A synthetic model must not take over a run of real wells."""
    return run.synthetic or not model.card.synthetic


def rank_again(
    workspace: Workspace, run: SavedRecord, model: WellModel, progress: Progress = silent
) -> SavedRecord:
    """A new run of the same file and settings, with another model."""
    if not can_rank_again(run, model):
        raise LeakcoreError(f"{model.card.title} learnt from synthetic wells, and {run.name} is real.")
    return score_and_save(
        workspace, run.inputs(), model, **run.settings, reading=saved_reading(run), progress=progress
    )


def save_demo(workspace: Workspace) -> SavedRecord:
    """Train on synthetic tested wells, and score synthetic untested ones."""

    def inputs(name: str, wells: int, tested: bool) -> Inputs:
        return Inputs(Upload(name, table_bytes(synthetic_wells(wells, tested=tested).table, ".csv")))

    history = inputs("Synthetic demo history.csv", _DEMO_TESTED, True)
    model = load_model(train_and_save(workspace, history, _DEMO_SETTINGS, name="Demo").model_path)
    return score_and_save(workspace, inputs(DEMO_FILE, _DEMO_UNTESTED, False), model)


def run_warnings(run: SavedRecord, scored: pd.DataFrame, card: Card) -> list[str]:
    r"""Reasons to doubt a run, as sentences. The demo need not say that it is one.

    Parameters
    ----------
    run, scored, card
        The saved run, its `results()` and its model's card.

    Examples
    --------
    >>> file = Upload("wells.csv", b"well_id,measured_depth_m,spud_date\nA,2000,1980-05-20\n")
    >>> run = score_and_save(Workspace(getfixture("tmp_path")), Inputs(file))
    >>> run_warnings(run, run.results(), load_model(run.model_path).card)[0][:39]
    'The starter model knows one small area.'
    """
    obvious = card.cautions() if run.name == DEMO_FILE else []
    return [warning for warning in cautions(scored, card, run.input_sha256) if warning not in obvious]


def study_and_save(model: SavedRecord, progress: Progress = silent) -> Evaluation:
    """Run the studies on the file and settings that a saved model was trained with, and keep them with it."""
    settings = load_model(model.model_path).card.settings
    evaluation = evaluate(saved_reading(model), settings, progress=progress)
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
    return train_and_save(
        workspace, model.inputs(), settings, name=name, reading=saved_reading(model), progress=progress
    )
