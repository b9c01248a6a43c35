"""Plans and field results, from the workspace or straight from files."""

import base64
import filecmp
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leakcore.campaign.plan import Plan, make_plan, plan_visits
from leakcore.campaign.results import Change, Ledger, matched, measured_leak_rates, read_results
from leakcore.campaign.retraining import RetrainingSet, retrain, training_set
from leakcore.campaign.scores import (
    NUMBERS,
    exported_cells,
    is_synthetic,
    ranked,
    read_scored_samples,
    typed_table,
)
from leakcore.campaign.selection import SAMPLE_COLUMNS, unknown_ids
from leakcore.campaign.settings import PlanSettings, check_reasons
from leakcore.campaign.sheet import headline
from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, portion, silent
from leakcore.store.inputs import Inputs
from leakcore.store.saved import SavedRecord, attachment_file
from leakcore.store.serialization import opening, read_json, to_json
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Reading, ReadOptions
from leakcore.wells.model import load_model
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.identifiers import well_keys
from leakcore.wells.runs import score_and_save
from leakcore.wells.splits import SERIOUS_LEAK

_PLANS = "plans.json"


@dataclass(frozen=True)
class SavedPlan:
    """All that a plan was made from, as it stood then, and the `well_ids` that it gave."""

    created: str
    headline: str
    scope: str
    """The filters and area, in words."""
    settings: dict[str, Any]
    keep: str
    """One bit for each row of the run, compressed."""
    tested: list[str]
    water: dict[str, list[Any]] | None
    well_ids: list[str]

    @property
    def label(self) -> str:
        """What tells this plan from the run's others."""
        when = datetime.fromisoformat(self.created).astimezone()
        return f"{when:%Y-%m-%d %H:%M:%S} · {self.headline.partition(' (')[0]}"

    def gave(self, plan: Plan) -> bool:
        """Whether `plan` lists the wells that were saved, in their order."""
        return _ids(plan) == self.well_ids

    def repeat(self, scores: pd.DataFrame) -> Plan:
        """Make the plan again from its run's scores. Later results and water runs do not change it."""
        bits = np.frombuffer(zlib.decompress(base64.b64decode(self.keep)), np.uint8)
        return plan_visits(
            scores,
            PlanSettings.from_record(self.settings),
            keep=np.unpackbits(bits, count=len(scores)).astype(bool),
            tested=self.tested,
            water=None if self.water is None else pd.DataFrame(self.water),
        )


def _ids(plan: Plan) -> list[str]:
    return plan.wells["well_id"].astype("str").fillna("").tolist()


def save_plan(
    workspace: Workspace, run: SavedRecord, plan: Plan, keep: np.ndarray, tested: Collection[str], scope: str
) -> SavedPlan:
    """Keep a plan with its run. Saving it again changes nothing.

    Parameters
    ----------
    workspace : Workspace
    run : SavedRecord
        The run whose scores gave the plan.
    plan, keep, tested : Plan, numpy.ndarray, collection of str
        What `make_plan` returned, and was given.
    scope : str
        The filters and area, in words.

    Examples
    --------
    ``save_plan(workspace, run, plan, keep, [], "all wells")``
    """
    water = None
    if plan.water is not None:
        samples = plan.water[SAMPLE_COLUMNS].astype({"sample_date": "str"}).astype(object)
        water = {str(name): column.where(column.notna(), None).tolist() for name, column in samples.items()}
    made: dict[str, Any] = {
        "headline": headline(plan),
        "scope": scope,
        "settings": asdict(plan.settings),
        "keep": base64.b64encode(zlib.compress(np.packbits(keep).tobytes())).decode(),
        "tested": sorted(tested),
        "water": water,
        "well_ids": _ids(plan),
    }
    with workspace.lock():
        plans = saved_plans(run)
        for earlier in plans:
            if earlier == SavedPlan(earlier.created, **made):
                return earlier
        plans.insert(0, SavedPlan(datetime.now(UTC).isoformat(), **made))
        run.attach(_PLANS, to_json({"plans": [vars(each) for each in plans]}))
    return plans[0]


def saved_plans(run: SavedRecord) -> list[SavedPlan]:
    """A run's plans, newest first.

    Examples
    --------
    ``plan = saved_plans(run)[0].repeat(run.results())``
    """
    path = run.folder / attachment_file(_PLANS)
    with opening(path):
        return [SavedPlan(**record) for record in read_json(path)["plans"]] if path.exists() else []


def _kept_apart(name: str, synthetic: bool) -> str:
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
    return Ledger(workspace.read_table(_kept_apart("field-results", synthetic)))


def change_ledger(workspace: Workspace, synthetic: bool, change: Callable[[Ledger], Ledger]) -> None:
    """Apply a change, such as settling a conflict, to the results as they are now on disk."""
    with workspace.lock():
        changed = change(open_ledger(workspace, synthetic))
        workspace.write_table(_kept_apart("field-results", synthetic), changed.rows)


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


def standing_orders(workspace: Workspace, synthetic: bool) -> dict[str, dict[str, str]]:
    """The `must_visit` and `excluded` wells with their reasons, for every run that has them."""
    return {"must_visit": {}, "excluded": {}} | workspace.read_document(_kept_apart("plan-orders", synthetic))


def set_order(
    workspace: Workspace, synthetic: bool, well_id: str, kind: str | None, reason: str = ""
) -> None:
    """Make a well a `must_visit` or `excluded`, or neither."""
    with workspace.lock():
        orders = standing_orders(workspace, synthetic)
        [key] = well_keys(pd.Series([well_id]))
        for name, reasons in orders.items():
            keys = well_keys(pd.Series(list(reasons), dtype="str"))
            orders[name] = {
                well: reasons[well] for well, other in zip(reasons, keys, strict=True) if other != key
            }
        if kind:
            orders[kind][well_id] = reason
            check_reasons(orders[kind])
        workspace.write_document(_kept_apart("plan-orders", synthetic), orders)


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


def plan_from_files(
    scores: Path,
    settings: PlanSettings,
    results: Sequence[Path] = (),
    water: Path | None = None,
    options: ReadOptions | None = None,
) -> tuple[Plan, dict[str, str]]:
    """The plan, and what to say of its inputs. `results` give the leak rate if `settings` has none."""
    cells = exported_cells(scores, options)
    table, ledger = ranked(typed_table(cells, NUMBERS))[0], Ledger()
    source = {"Scores file": scores.name, "Scores SHA-256": cells.sha256}
    for path in results:
        reading = read_results(path, options, role="results")
        if reading.synthetic and not is_synthetic(table):
            raise LeakcoreError(f"{path.name} is synthetic, and must not steer visits to real wells.")
        ledger, _ = ledger.add(matched(reading, table))
        source[f"Results in {path.name}"] = f"SHA-256 {reading.sha256}"
    if results and settings.leak_rate is None and SERIOUS_LEAK not in set(table["probability_of"][:1]):
        settings = replace(settings, leak_rate=next(iter(measured_leak_rates(ledger.results).values()), None))
    samples = read_scored_samples(water) if water else None
    source |= {"Water file": water.name} if water else {}
    return make_plan(table, settings, tested=ledger.tested, water=samples), source
