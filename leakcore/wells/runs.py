"""Well models and scored runs in a workspace."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from leakcore.progress import Progress, portion, silent
from leakcore.store.checksums import verified
from leakcore.store.clean_tables import (
    OWN,
    POSITION,
    grouped_parquet,
    in_seconds,
    reading_of,
    rows_with,
    unpack_reading,
)
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord, attachment_file
from leakcore.store.serialization import opening
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading
from leakcore.wells.explanation import Explanation, explain
from leakcore.wells.features import carried_columns
from leakcore.wells.importing import add_wells, with_register_labels
from leakcore.wells.model import KIND, WellModel, builtin_model, load_model
from leakcore.wells.reading import SCORING_NEEDS, TRAINING_NEEDS, read_wells
from leakcore.wells.scoring import score
from leakcore.wells.training import TrainSettings, train

_SAVING = 0.95
_CARRIED = "carried.parquet"
"""The model's further columns as the whole file gave them. One row alone would not show its date order."""


@dataclass(frozen=True)
class WellFile:
    """A file of wells on its way into a workspace. A job saves last, so a cancelled one leaves nothing."""

    workspace: Workspace
    inputs: Inputs
    reading: Reading

    @classmethod
    def of(
        cls, workspace: Workspace, inputs: Inputs, reading: Reading | None, needs: Collection[str]
    ) -> "WellFile":
        """Read the file, unless its `reading` is at hand. Only doubts about its `needs` stop that."""
        return cls(workspace, inputs, reading or inputs.read(partial(read_wells, needs=needs)))

    def labelled(self) -> Reading:
        """The reading, with the register's labels."""
        return with_register_labels(
            self.workspace.register(self.reading.synthetic), self.reading, self.inputs
        )

    def remember(self) -> None:
        add_wells(self.workspace.register(self.reading.synthetic), self.reading, self.inputs)

    def save_model(self, model: WellModel, labelled: Reading) -> SavedRecord:
        return self.workspace.save_model(KIND, model, self.inputs, labelled)

    def save_run(self, model: WellModel, scored: pd.DataFrame, realizations: int, seed: int) -> SavedRecord:
        carried = carried_columns(self.reading, model.features)
        return self.workspace.save_run(
            KIND,
            self.inputs.file.name,
            scored,
            inputs=self.inputs,
            model=model.to_bytes(),
            model_name=model.card.title,
            settings={"realizations": realizations, "seed": seed},
            summary=model.card.summary(),
            synthetic=self.reading.synthetic or model.card.synthetic,
            attachments={_CARRIED: grouped_parquet(carried.assign(**{POSITION: np.arange(len(carried))}))},
            reading=self.reading,
        )


def train_and_save(
    workspace: Workspace,
    inputs: Inputs,
    settings: TrainSettings | None = None,
    *,
    name: str | None = None,
    reading: Reading | None = None,
    progress: Progress = silent,
) -> SavedRecord:
    """Train on the wells of `inputs`, with the register's labels; keep the model and remember the file.

    Give their `reading`, if it is at hand, to save reading again.
    """
    file = WellFile.of(workspace, inputs, reading, TRAINING_NEEDS)
    labelled = file.labelled()
    model = train(labelled, settings, name=name, progress=portion(progress, 0, _SAVING))
    progress(_SAVING, "Saving the model")
    file.remember()
    return file.save_model(model, labelled)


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

    The file's wells and tests enter the workspace's register. If the model can score none of them, the run
    is kept with every well "not scored", so that a priority can rank them.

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
    model, file = model or builtin_model(), WellFile.of(workspace, inputs, reading, SCORING_NEEDS)
    scoring = portion(progress, 0, _SAVING)
    scored = score(file.reading, model, realizations=realizations, seed=seed, strict=False, progress=scoring)
    progress(_SAVING, "Saving the run")
    file.remember()
    return file.save_run(model, scored, realizations, seed)


def repeat_run(run: SavedRecord, progress: Progress = silent) -> pd.DataFrame:
    r"""Score a run again from its record alone: its wells as they were read, its model and settings.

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
    return score(
        saved_reading(run), load_model(run.model_path), strict=False, progress=progress, **run.settings
    )


def saved_reading(saved: SavedRecord) -> Reading:
    """The wells of a run, or those that a model learnt from, as they were read then."""
    if saved.reading_path() or not saved.rows:
        return saved.reading(read_wells)
    # 0.1.0 kept a run's clean table, and the user's columns at the end of its results.
    clean, results = _table_of_0_1(saved, "clean.parquet"), saved.results().sort_index()
    own = results.iloc[:, results.columns.get_indexer(["calibrated_se", *clean]).max() + 1 :]
    own = own.rename(columns=lambda name: OWN + name.removesuffix(" (file)")).reset_index(drop=True)
    return reading_of(clean.join(own), saved.input_name, saved.input_sha256, saved.synthetic)


def explain_saved(run: SavedRecord, position: int, model: WellModel) -> Explanation:
    """`explain` for a well of a run, given the run's `model`. It reads one row, however large the run."""
    if path := run.reading_path():
        with opening(path):
            alone = unpack_reading(rows_with(path, POSITION, position))
        with opening(path := run.folder / attachment_file(_CARRIED)):
            alone = replace(alone, own=rows_with(verified(path), POSITION, position).drop(columns=POSITION))
    else:
        data, own = (
            _table_of_0_1(run, name, filters=[(POSITION, "==", position)])
            for name in ("clean.parquet", "own.parquet")
        )
        alone = reading_of(data.join(own.add_prefix(OWN)), run.input_name, run.input_sha256, run.synthetic)
    return explain(alone, 0, model, **run.settings)


def _table_of_0_1(run: SavedRecord, name: str, **selection: Any) -> pd.DataFrame:
    path = run.folder / attachment_file(name)
    with opening(path):
        return in_seconds(pd.read_parquet(verified(path), **selection).reset_index(drop=True))
