"""Field results in the workspace."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from leakcore.campaign.results import Ledger, matched, reports_in
from leakcore.campaign.retraining import RetrainingSet, retrain, training_set
from leakcore.campaign.selection import unknown_ids
from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.register import Register
from leakcore.store.register.events import append_reports, next_id
from leakcore.store.register.origins import Imported, Origin, in_force, supersede
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, ReadOptions, counted
from leakcore.wells import entries, history, inventory
from leakcore.wells.entries import Change
from leakcore.wells.events import DISPUTED, FROM_FIELD, PREDICTION, WITH_WELLS, as_reports
from leakcore.wells.model import load_model
from leakcore.wells.reading.fields import LABELS
from leakcore.wells.runs import saved_reading, score_and_save

KIND = "tests"
_MIGRATED = "field results migrated"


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
    return Ledger(history.history(workspace.register(synthetic)))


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
    return record_file(workspace.register(run.synthetic), against_run(reading, run, run.results()))[1]


def against_run(reading: Reading, run: SavedRecord, scores: pd.DataFrame) -> Reading:
    """Results tied to a run's `scores`, refused if one is synthetic and the other is not."""
    data = reading.data
    is_real = run.synthetic and not reading.synthetic
    is_real = is_real and (data["tier"].notna().any() or bool(unknown_ids(scores, data["well_id"].tolist())))
    if is_real or (reading.synthetic and not run.synthetic):
        raise LeakcoreError(
            f"{reading.name} is {'not ' if is_real else ''}from a synthetic plan, and the open run is "
            f"{'synthetic' if run.synthetic else 'real'}. Open the run that these visits were planned from."
        )
    return matched(reading, scores)


def record_file(
    register: Register, reading: Reading, options: ReadOptions | None = None
) -> tuple[Imported, Change]:
    """Keep a file of results as an import, unless it is on record and says nothing new."""
    origin, reports = Origin(reading, {}, options), reports_in(reading)
    with register.transaction():
        same = [each for each in in_force(register, KIND) if each.sha256 == reading.sha256]
        if same and history.are_known(register, reports):
            change = Change(0, len(reports), 0)
            return Imported(same[-1].id, False, (str(change),)), change
        earlier = origin.earlier(register, KIND) if options else []
        reread = supersede(
            register, [each for each in earlier if each.details["options"] and not origin.read_as(each)]
        )
        number = register.add_import(
            KIND, reading.name, reading.sha256, len(reports), details=origin.details()
        )
        change = history.add_tests(register, reports, number, FROM_FIELD)
    return Imported(number, True, (*reread, str(change))), change


def migrate_results(workspace: Workspace) -> None:
    """Carry the field results of a 0.1.0 workspace into its registers, once. Each keeps its standing."""
    for synthetic in (False, True):
        rows = workspace.read_table("synthetic-field-results" if synthetic else "field-results")
        if rows is None:
            continue
        register = workspace.register(synthetic)
        with register.transaction():
            if not register.setting(_MIGRATED):
                _migrate(register, rows)
                register.set_setting(_MIGRATED, True)


def _migrate(register: Register, rows: pd.DataFrame) -> None:
    rows = rows.rename(columns={"field_notes": "notes", "file": "source"}).assign(import_id=0)
    for (name, sha256), theirs in rows.groupby(["source", "sha256"], sort=False):
        details = {"outcome": f"{counted(len(theirs), 'result')} carried over from leakcore 0.1.0."}
        number = register.add_import(KIND, str(name), str(sha256), len(theirs), details=details)
        rows.loc[theirs.index, "import_id"] = number
    rows = rows.sort_values("standing", key=lambda standing: standing != "recorded", kind="stable")
    rows["origin"] = np.where(rows["standing"] == "recorded", FROM_FIELD, DISPUTED)
    rows["id"] = next_id(register) + np.arange(len(rows))
    append_reports(register, as_reports(rows))
    marks = entries.withdrawal_of(as_reports(rows[rows["standing"] == "set aside"]), entries.SET_ASIDE)
    append_reports(register, marks.assign(id=next_id(register) + np.arange(len(marks))))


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
    model, wells, register = load_model(run.model_path), saved_reading(run), workspace.register(run.synthetic)
    known, origin = history.history(register), training_origin(workspace, run)
    enlarged = training_set(
        model,
        saved_reading(origin) if origin else None,
        known.events,
        _properties(workspace, run, wells),
        overruled=history.decided_wells(register),
    )
    enlarged = replace(enlarged, field_keys=_chosen_by_a_list(workspace, run, known.reports))
    retrained = retrain(model, enlarged, progress=portion(progress, 0.05, 0.6))
    again = score_and_save(
        workspace, run.inputs(), retrained, **run.settings, reading=wells, progress=portion(progress, 0.6, 1)
    )
    workspace.save_model(run.kind, retrained, Inputs.of(enlarged.reading))
    return again, enlarged


def _chosen_by_a_list(workspace: Workspace, run: SavedRecord, reports: pd.DataFrame) -> list[str]:
    """The wells first tested by a crew. An unplanned test from before the first run is history."""
    first = reports[reports["result"].isin(LABELS)].drop_duplicates("well_key")
    start = min(day_of(each) for each in (run, *workspace.runs(run.kind)) if each.synthetic == run.synthetic)
    predicted = first[list(PREDICTION)].notna().any(axis=1)
    is_history = (first["test_date"] < start) & ~predicted
    return first["well_key"][(first["origin"] != WITH_WELLS) & ~is_history].tolist()


def day_of(run: SavedRecord) -> pd.Timestamp:
    """The local day on which a run was made, to hold against test dates."""
    return pd.Timestamp(run.created.astimezone().date())


def _properties(workspace: Workspace, run: SavedRecord, wells: Reading) -> Iterator[Reading]:
    """Where a tested well's properties are looked for. A table is opened only if a well is missing."""
    yield wells
    register = workspace.register(run.synthetic)
    if len(inventory.inventory(register, [])):
        yield inventory.as_reading(register)
    seen = {run.input_sha256}
    for other in workspace.runs(run.kind):
        if other.synthetic == run.synthetic and other.input_sha256 not in seen:
            seen.add(other.input_sha256)
            yield saved_reading(other)


def training_origin(workspace: Workspace, run: SavedRecord) -> SavedRecord | None:
    """The saved model that scored the run, if the workspace has it with the wells that it was trained on."""
    scorer = run.model_path.read_bytes()
    return next(
        (each for each in workspace.models(run.kind) if each.has_inputs and each.has_model(scorer)), None
    )
