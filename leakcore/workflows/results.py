"""Whole jobs on field results: recording, correcting and withdrawing them, and retraining."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Any

import pandas as pd

from leakcore.campaign.records import against_run, day_of, open_ledger, record_file, training_origin
from leakcore.campaign.results import matched, read_reports
from leakcore.campaign.selection import find_well, keys_in
from leakcore.errors import LeakcoreError
from leakcore.store.register.origins import Imported
from leakcore.store.saved import SavedRecord
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, ReadOptions, Source, counted, listed
from leakcore.wells import entries, history
from leakcore.wells.events import among
from leakcore.wells.inventory import inventory
from leakcore.wells.model import KIND
from leakcore.wells.states import Intervals

_NAMES = ["well_id", "well_key", "licence"]


def known_wells(workspace: Workspace, synthetic: bool = False) -> pd.DataFrame:
    """The IDs, keys and licences of the register's wells, retired ones included."""
    return inventory(workspace.register(synthetic), _NAMES, retired=True).filter(_NAMES)


def add_tests(workspace: Workspace, source: Source, options: ReadOptions | None = None) -> Imported:
    """Record a filled plan, a test history or any table of wells and results.

    Parameters
    ----------
    workspace : Workspace
    source : path, Upload or pandas.DataFrame
        Its rows name wells by ID, or by licence if the register has those wells.
    options : ReadOptions, optional
        Corrections, and what the file's own words for a result mean.

    Returns
    -------
    Imported
        The import's `id`, and a `summary` of how the file was read and what it changed.

    Examples
    --------
    >>> results = pd.DataFrame({"Well": ["A", "B"], "Result": ["serious", "no access"]})
    >>> add_tests(Workspace(getfixture("tmp_path")), results).summary[-1]
    '2 new results recorded, 0 already known, 0 in conflict.'
    """
    wells = known_wells(workspace)
    reading = read_reports(source, options, wells=wells)
    synthetic = reading.synthetic or _all_synthetic(workspace, reading, wells)
    if synthetic:
        wells = known_wells(workspace, synthetic)
    reading = _with_forecast(workspace, matched(reading, wells), synthetic)
    imported, change = record_file(workspace.register(synthetic), reading, options or ReadOptions())
    notes = [*reading.summary(), *unknown_wells(reading, wells)]
    if change.conflicting:
        notes.append("Settle conflicts on the Field results page, or by correcting the well's result.")
    return Imported(imported.id, imported.new, (*notes, *imported.summary))


def _with_forecast(workspace: Workspace, reading: Reading, synthetic: bool) -> Reading:
    """Give the newest run's predictions to the tests made since, of wells that it knew no result of."""
    run = next((each for each in workspace.runs(KIND) if each.synthetic == synthetic), None)
    if run is None or not (later := reading.data["test_date"] >= day_of(run)).any():
        return reading
    scores = run.results()
    scores = scores[scores["label"].isna()] if "label" in scores else scores
    predicted = matched(replace(reading, data=reading.data[later]), scores).data
    return replace(reading, data=pd.concat([reading.data[~later], predicted]).sort_index())


def _all_synthetic(workspace: Workspace, reading: Reading, real: pd.DataFrame) -> bool:
    """Whether an unmarked file names only wells that the synthetic register alone has."""
    if among(reading.data["well_key"], real["well_key"]).any():
        return False
    made_up = known_wells(workspace, synthetic=True)
    return bool(among(matched(reading, made_up).data["well_key"], made_up["well_key"]).all())


def record_for_run(
    workspace: Workspace, reading: Reading, run: SavedRecord, scores: pd.DataFrame, options: ReadOptions
) -> Imported:
    """`leakcore.campaign.record_results`, given the run's `scores` and how the file was read."""
    return record_file(workspace.register(run.synthetic), against_run(reading, run, scores), options)[0]


def result_warnings(
    workspace: Workspace, reading: Reading, run: SavedRecord, scores: pd.DataFrame
) -> list[str]:
    """What to check in a file of results before it is recorded against a run and its `scores`."""
    reading = matched(reading, scores)
    wells = pd.concat([scores[["well_key"]], known_wells(workspace, run.synthetic)])
    warnings = unknown_wells(reading, wells)
    if corrected := open_ledger(workspace, run.synthetic).add(reading)[1].corrected:
        warnings.append(
            f"This file corrects {counted(corrected, 'result')} on record for the same well and day."
        )
    return warnings


def unknown_wells(results: Reading, wells: pd.DataFrame) -> list[str]:
    """A warning of any `matched` results whose wells are not among `wells`."""
    unknown = results.data["well_id"][~among(results.data["well_key"], wells["well_key"])].unique().tolist()
    if not unknown or wells.empty:
        return []
    return [f"{counted(len(unknown), 'well')} not known here: {listed(unknown)}. Check for slips of typing."]


def well_called(workspace: Workspace, typed: str, synthetic: bool = False) -> tuple[str, str]:
    """The ID and key of the one well in the register that has this ID, in any spelling, or this licence."""
    reported = history.history(workspace.register(synthetic)).reports[["well_id", "well_key"]]
    wells = pd.concat([known_wells(workspace, synthetic), reported], ignore_index=True)
    try:
        well_id = find_well(wells, typed)
    except LeakcoreError:
        raise LeakcoreError(
            f'"{typed}" is not the ID or licence of exactly one well in the register.'
        ) from None
    return well_id, keys_in(wells, [well_id]).iloc[0]


def record_event(
    workspace: Workspace,
    well: str,
    result: str | None,
    test_date: date | str | None,
    *,
    synthetic: bool = False,
    **details: Any,
) -> None:
    """Record one test, visit, repair or remark. A day that has a result takes a correction instead.

    Parameters
    ----------
    workspace : Workspace
    well : str
        The ID or licence of a well in the register.
    result : str or None
        Such as "serious", "repaired" or "no access". None makes a remark of the `notes`.
    test_date : date, str or None
    synthetic : bool
        Whether the well is in the synthetic register.
    **details
        `flow_rate_m3_d` (m3/d), `pressure_kpa` (kPa), `crew` and `notes`.

    Examples
    --------
    ``record_event(workspace, "100/06-12-045-08W5/00", "repaired", "2026-09-01", crew="North")``
    """
    values = {"result": result, "test_date": test_date, **details}
    add_event(workspace, *well_called(workspace, well, synthetic), values, synthetic=synthetic)


def add_event(
    workspace: Workspace, well_id: str, well_key: str, values: dict[str, Any], *, synthetic: bool = False
) -> None:
    """`record_event` for a well whose key is known."""
    entry = partial(entries.addition, well={"well_id": well_id, "well_key": well_key}, values=values)
    history.enter(workspace.register(synthetic), well_key, None, "recorded an event", entry)


def result_on(workspace: Workspace, well: str, day: date | None, synthetic: bool = False) -> tuple[str, int]:
    """A well's key, and the number of its result on a day. Without a day, that of its only result."""
    well_id, well_key = well_called(workspace, well, synthetic)
    told = history.timeline(workspace.register(synthetic), well_key)
    told = told[told["counts"] & told["result"].notna()]
    found = told if day is None else told[told["test_date"] == pd.Timestamp(day)]
    if found["slot"].nunique() != 1:
        on_record = "; ".join(map(history.describe, told.to_dict("records"))) or "nothing"
        raise LeakcoreError(
            f"{well_id} has {counted(len(found), 'result')}{f' on {day}' if day else ''}. Name one by its "
            f"date, or choose it on the Field results page. On record: {on_record}."
        )
    return well_key, int(found.sort_values("standing", ascending=False)["report"].iloc[0])


def correct_result(
    workspace: Workspace,
    well_key: str,
    report: int,
    changes: dict[str, Any],
    *,
    revision: int | None = None,
    synthetic: bool = False,
) -> None:
    """Supersede one event. The old values stay on record, with who changed them and when.

    Parameters
    ----------
    workspace : Workspace
    well_key, report : str, int
        The well, and the event's `report` number in its `leakcore.wells.history.timeline`.
    changes : dict
        New values of `result`, `test_date`, `flow_rate_m3_d` (m3/d), `pressure_kpa` (kPa), `crew` or `notes`.
    revision : int, optional
        That of the `well_history` which the editor saw. The change is refused if there is a newer one.
    synthetic : bool
        Whether the well is in the synthetic register.

    Examples
    --------
    ``correct_result(workspace, key, report, {"result": "non serious"})``
    """
    entry = partial(entries.correction, event=report, changes=changes)
    history.enter(workspace.register(synthetic), well_key, revision, "corrected a result", entry)


def withdraw_result(
    workspace: Workspace,
    well_key: str,
    report: int,
    reason: str = "",
    *,
    revision: int | None = None,
    synthetic: bool = False,
) -> None:
    """Take one event back, for a `reason`. If it was a correction, what it superseded stands again.

    The other parameters are those of `correct_result`.

    Examples
    --------
    ``withdraw_result(workspace, key, report, "Wrong well")``
    """
    entry = partial(entries.withdrawal, report=report, reason=reason)
    history.enter(workspace.register(synthetic), well_key, revision, "withdrew a result", entry)


def settle_question(
    workspace: Workspace,
    well_key: str,
    report: int,
    *,
    both: bool = False,
    revision: int | None = None,
    synthetic: bool = False,
) -> None:
    """Say that this report is the right one, or with `both` that it tells of a test of its own."""
    entry = partial(entries.settlement, report=report, both=both)
    history.enter(workspace.register(synthetic), well_key, revision, "settled a conflict", entry)


def take_back_file(workspace: Workspace, import_id: int, synthetic: bool = False) -> None:
    """Undo an import of results. The history is then what it would have been without the file."""
    workspace.register(synthetic).undo_import(import_id)


def open_leaks(workspace: Workspace, synthetic: bool = False) -> pd.DataFrame:
    """`leakcore.wells.history.open_leaks`, with each well's name, operator and place."""
    register = workspace.register(synthetic)
    wells = inventory(register, ["well_name", "licence", "licensee", "latitude", "longitude"], retired=True)
    wells = wells.drop(columns=["well_id", "retired"])
    return history.open_leaks(register).merge(wells, "left", "well_key").drop(columns="well_key")


def set_intervals(workspace: Workspace, intervals: Intervals, synthetic: bool = False) -> None:
    """Set the days that the agency allows for repairs and retests."""
    history.set_intervals(workspace.register(synthetic), intervals)


def retraining_warnings(workspace: Workspace, run: SavedRecord) -> list[str]:
    """What to know before retraining a run's model on field results."""
    if training_origin(workspace, run) is not None:
        return []
    return [
        "The workspace does not have the wells that this model was trained on, so a new model can learn only "
        "from this one and from the results in the register."
    ]


def run_to_retrain(workspace: Workspace, run_id: str | None = None) -> SavedRecord:
    """The run of wells with this ID, or else the newest real one, or else the newest."""
    runs = sorted(workspace.runs(KIND), key=lambda run: run.synthetic)
    if not runs:
        raise LeakcoreError("The workspace has no run of wells. Score wells into it first.")
    chosen = [run for run in runs if run_id in (None, run.id)]
    if not chosen:
        raise LeakcoreError(f'There is no run "{run_id}". The runs are {listed([run.id for run in runs])}.')
    return chosen[0]
