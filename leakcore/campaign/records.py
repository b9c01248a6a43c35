"""Field results in the workspace."""

import filecmp
from collections.abc import Callable, Iterator

from leakcore.campaign.results import Change, Ledger, matched
from leakcore.campaign.retraining import RetrainingSet, retrain, training_set
from leakcore.campaign.selection import unknown_ids
from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading
from leakcore.wells.model import load_model
from leakcore.wells.reading import read_wells
from leakcore.wells.runs import score_and_save


def kept_apart(name: str, synthetic: bool) -> str:
    """A synthetic well can have the ID of a real one, so nothing said of one may reach the other."""
    return f"synthetic-{name}" if synthetic else name


def open_ledger(workspace: Workspace, synthetic: bool = False) -> Ledger:
    """The workspace's field results.

    Parameters
    ----------
    workspace : Workspace
    synthetic : bool
        Whether to give those of synthetic runs, which are kept apart.

    Examples
    --------
    ``hit_rates(open_ledger(workspace).results)``
    """
    return Ledger(workspace.read_table(kept_apart("field-results", synthetic)))


def change_ledger(workspace: Workspace, synthetic: bool, change: Callable[[Ledger], Ledger]) -> None:
    """Apply a change, such as settling a conflict, to the results as they are now on disk."""
    with workspace.lock():
        changed = change(open_ledger(workspace, synthetic))
        workspace.write_table(kept_apart("field-results", synthetic), changed.rows)


def record_results(workspace: Workspace, reading: Reading, run: SavedRecord) -> Change:
    """Add field results to the workspace.

    Parameters
    ----------
    workspace : Workspace
    reading : Reading
    run : SavedRecord
        Rows that carry no prediction take this run's.

    Examples
    --------
    ``print(record_results(workspace, read_results("filled.xlsx"), run))``
    """
    data, scores = reading.data, run.results()
    unknown = unknown_ids(scores, data["well_id"].tolist())
    is_real = not reading.synthetic and (data["tier"].notna().any() or bool(unknown))
    if (reading.synthetic and not run.synthetic) or (is_real and run.synthetic):
        raise LeakcoreError(
            f"{reading.name} is {'not ' if is_real else ''}from a synthetic plan, and the open run is "
            f"{'synthetic' if run.synthetic else 'real'}. Open the run that these visits were planned from."
        )
    with workspace.lock():
        ledger, change = open_ledger(workspace, run.synthetic).add(matched(reading, scores))
        change_ledger(workspace, run.synthetic, lambda _: ledger)
    return change


def retrain_and_score(
    workspace: Workspace, run: SavedRecord, progress: Progress = silent
) -> tuple[SavedRecord, RetrainingSet]:
    """Retrain a run's model with the field results, and score the run's wells again.

    Parameters
    ----------
    workspace : Workspace
    run : SavedRecord
    progress : callable, optional

    Returns
    -------
    SavedRecord, RetrainingSet
        The new run, and what became of each result.

    Examples
    --------
    ``again, enlarged = retrain_and_score(workspace, run)``
    """
    progress(0, "Gathering the wells")
    model, inputs = load_model(run.model_path), run.inputs()
    wells = inputs.read(read_wells)
    origin = training_origin(workspace, run)

    def scored() -> Iterator[Reading]:
        yield wells
        seen = {run.input_sha256}
        for other in workspace.runs(run.kind):
            if other.synthetic == run.synthetic and other.input_sha256 not in seen:
                seen.add(other.input_sha256)
                yield other.inputs().read(read_wells)

    history = origin.inputs().read(read_wells) if origin else None
    enlarged = training_set(model, history, open_ledger(workspace, run.synthetic).results, scored())
    retrained = retrain(model, enlarged, progress=portion(progress, 0.05, 0.6))
    again = score_and_save(
        workspace, inputs, retrained, **run.settings, reading=wells, progress=portion(progress, 0.6, 1)
    )
    workspace.save_model(run.kind, retrained, Inputs(enlarged.file))
    return again, enlarged


def training_origin(workspace: Workspace, run: SavedRecord) -> SavedRecord | None:
    """The saved model that scored the run, if the workspace has it with the file that it was trained on."""
    named = [model for model in workspace.models(run.kind) if model.has_inputs]
    return next(
        (model for model in named if filecmp.cmp(model.model_path, run.model_path, shallow=False)), None
    )
