"""Well models and scored runs in a workspace."""

import numpy as np
import pandas as pd

from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord, attachment_file
from leakcore.store.serialization import opening
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading
from leakcore.wells.explanation import Explanation, explain
from leakcore.wells.features import feature_table
from leakcore.wells.model import KIND, WellModel, builtin_model, load_model
from leakcore.wells.reading import read_wells
from leakcore.wells.scoring import score
from leakcore.wells.training import TrainSettings, train

_CLEAN, _OWN, _POSITION = "clean.parquet", "own.parquet", "__position__"
_ROWS_READ_AT_ONCE = 16_384


def train_and_save(
    workspace: Workspace,
    inputs: Inputs,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    reading: Reading | None = None,
    progress: Progress = silent,
) -> SavedRecord:
    """Train on `inputs` and keep the model. Give their `reading`, if it is at hand, to save reading again."""
    model = train(reading or inputs.read(read_wells), settings, name=name, progress=progress)
    return workspace.save_model(KIND, model, inputs)


def score_and_save(
    workspace: Workspace,
    inputs: Inputs,
    model: WellModel | None = None,
    *,
    realizations: int = 100,
    seed: int = 0,
    reading: Reading | None = None,
    progress: Progress = silent,
) -> SavedRecord:
    r"""Score a file of wells, and keep the run with all that is needed to repeat it.

    Parameters
    ----------
    workspace, inputs : Workspace, Inputs
        Where to keep the run; and the file, its corrections and any file of test results.
    model : WellModel, optional
        Default: the starter model.
    realizations, seed : int
        How many times each well's gaps are filled (1 to 10,000), and the seed of those draws.
    reading : Reading, optional
        What `inputs` read as, if it is at hand.
    progress : callable, optional
        As in `score`.

    Returns
    -------
    SavedRecord
        Its `results()` are the ranked table.

    Examples
    --------
    >>> from leakcore.tables.reading import Upload
    >>> inputs = Inputs(Upload("wells.csv", b"well_id,measured_depth_m,spud_date\nA,2000,1980-05-20\n"))
    >>> score_and_save(Workspace(getfixture("tmp_path")), inputs).results()["well_id"].tolist()
    ['A']
    """
    model, reading = model or builtin_model(), reading or inputs.read(read_wells)
    scored = score(reading, model, realizations=realizations, seed=seed, progress=portion(progress, 0, 0.95))
    progress(0.95, "Saving the run")
    requested = [feature for feature in model.features if feature.requested]
    own = feature_table(reading, requested)[[feature.name for feature in requested]]
    return workspace.save_run(
        KIND,
        inputs.file.name,
        scored,
        inputs=inputs,
        model=model.to_bytes(),
        model_name=model.card.title,
        settings={"realizations": realizations, "seed": seed},
        summary=model.card.summary(),
        synthetic=reading.synthetic or model.card.synthetic,
        attachments={_CLEAN: _stored(reading.data), _OWN: _stored(own)},
    )


def repeat_run(run: SavedRecord, progress: Progress = silent) -> pd.DataFrame:
    r"""Score a run again from its record alone: its copy of the file, corrections, model and settings.

    It returns the ranked table, and saves nothing.

    Parameters
    ----------
    run : SavedRecord
        From `score_and_save` or `Workspace.runs`.
    progress : callable, optional

    Examples
    --------
    >>> from leakcore.tables.reading import Upload
    >>> inputs = Inputs(Upload("wells.csv", b"well_id,measured_depth_m,spud_date\nA,2000,1980-05-20\n"))
    >>> run = score_and_save(Workspace(getfixture("tmp_path")), inputs)
    >>> repeat_run(run).to_csv() == run.results().to_csv()
    True
    """
    return score(run.inputs().read(read_wells), load_model(run.model_path), progress=progress, **run.settings)


def explain_saved(run: SavedRecord, position: int, model: WellModel) -> Explanation:
    """`explain` for a well of a run, given the run's `model`. It reads one row, however large the run."""
    data, own = (_stored_row(run, name, position) for name in (_CLEAN, _OWN))
    nothing = pd.DataFrame()
    alone = Reading(run.input_name, run.input_sha256, data, own, nothing, nothing, "", (), np.array([1]), 1)
    return explain(alone, 0, model, **run.settings)


def _stored(table: pd.DataFrame) -> bytes:
    numbered = table.set_axis(pd.Index(np.arange(len(table)), name=_POSITION))
    return numbered.to_parquet(index=True, compression="zstd", row_group_size=_ROWS_READ_AT_ONCE)


def _stored_row(run: SavedRecord, name: str, position: int) -> pd.DataFrame:
    path = run.folder / attachment_file(name)
    with opening(path):
        return pd.read_parquet(path, filters=[(_POSITION, "==", position)]).reset_index(drop=True)
