"""Plans and standing orders in the workspace, and plans straight from files."""

import base64
import zlib
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leakcore.campaign.plan import Plan, make_plan, plan_visits
from leakcore.campaign.records import kept_apart
from leakcore.campaign.results import Ledger, matched, measured_leak_rates, read_results
from leakcore.campaign.scores import (
    NUMBERS,
    exported_cells,
    is_synthetic,
    ranked,
    read_scored_samples,
    typed_table,
)
from leakcore.campaign.selection import SAMPLE_COLUMNS
from leakcore.campaign.settings import PlanSettings, check_reasons
from leakcore.campaign.sheet import headline
from leakcore.errors import LeakcoreError
from leakcore.store.saved import SavedRecord, attachment_file
from leakcore.store.serialization import opening, read_json, to_json
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions
from leakcore.wells.reading.identifiers import well_keys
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


def standing_orders(workspace: Workspace, synthetic: bool) -> dict[str, dict[str, str]]:
    """The `must_visit` and `excluded` wells with their reasons, for every run that has them."""
    return {"must_visit": {}, "excluded": {}} | workspace.read_document(kept_apart("plan-orders", synthetic))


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
        workspace.write_document(kept_apart("plan-orders", synthetic), orders)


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
