"""Plans and standing orders as 0.1.0 stored them: beside their runs, and in a document."""

import base64
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from leakcore.campaign.near_water import typed_samples
from leakcore.campaign.orders import set_order
from leakcore.campaign.plan import plan_of_visits
from leakcore.campaign.plan_records import Proposal, add_plan, contents_of, proposal_of
from leakcore.campaign.selection import (
    AUDIT,
    MUST_VISIT,
    NEAR_WATER,
    RANK,
    keys_in,
)
from leakcore.campaign.settings import PlanSettings
from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.store.saved import SavedRecord, attachment_file
from leakcore.store.serialization import from_plain, opening, read_json
from leakcore.store.workspace import Workspace
from leakcore.wells.model import KIND
from leakcore.wells.reading.identifiers import well_keys

_PLANS, _DONE = attachment_file("plans.json"), "plans migrated"


def migrate_plans(workspace: Workspace) -> None:
    """Carry plans and orders into the registers, once. The plans become drafts, as they reserved no wells."""
    for synthetic in (False, True):
        runs = [run for run in workspace.runs(KIND) if run.synthetic == synthetic]
        planned = [run for run in reversed(runs) if (run.folder / _PLANS).exists()]
        orders = workspace.read_document("synthetic-plan-orders" if synthetic else "plan-orders")
        if not (planned or orders):
            continue
        register = workspace.register(synthetic)
        with register.transaction():
            if register.setting(_DONE):
                continue
            for run in planned:
                try:
                    _carry_plans(register, run)
                except LeakcoreError as error:
                    # One damaged run must not keep the workspace shut. Its file of plans stays beside it.
                    register.log("could not take in a run's plans", f"{run.label}: {error}")
            _carry_orders(register, orders, runs)
            register.set_setting(_DONE, True)


def _carry_plans(register: Register, run: SavedRecord) -> None:
    scores = run.results()
    with opening(run.folder / _PLANS):
        for record in reversed(read_json(run.folder / _PLANS)["plans"]):
            created = datetime.fromisoformat(record["created"]).astimezone(UTC).replace(tzinfo=None)
            contents = contents_of(register, _proposal(run, scores, record))
            add_plan(register, contents, run_id=run.id, created=created)


def _proposal(run: SavedRecord, scores: pd.DataFrame, record: Mapping[str, Any]) -> Proposal:
    settings = from_plain(PlanSettings, record["settings"])
    bits = np.frombuffer(zlib.decompress(base64.b64decode(record["keep"])), np.uint8)
    keep = np.unpackbits(bits, count=len(scores)).astype(bool)
    water = None if record["water"] is None else typed_samples(pd.DataFrame(record["water"]))
    visits = pd.DataFrame({"well_id": record["well_ids"], "chosen_because": RANK})
    plan = plan_of_visits(scores, visits, settings, keep, record["tested"], water)
    plan = replace(plan, wells=plan.wells.assign(chosen_because=_reasons(plan.wells, settings)))
    proposal = proposal_of(run, plan, keep, record["tested"], record["scope"])
    return replace(proposal, source={**proposal.source, "As first saved": record["headline"]})


def _reasons(wells: pd.DataFrame, settings: PlanSettings) -> pd.Series:
    """Why each well was chosen. The list had must-visits, wells near water, the ranking, then the audit."""
    reasons = dict(zip(keys_in(wells, settings.must_visit), settings.must_visit.values(), strict=True))
    ordered = wells["well_key"].astype("str").map(reasons).astype("str")
    place = ordered.isna().cumsum()
    for_water = wells["near_water"].notna() & (place <= settings.water_visits)
    because = np.select([place > place.max() - settings.audit_visits, for_water], [AUDIT, NEAR_WATER], RANK)
    return (f"{MUST_VISIT}: " + ordered).fillna(pd.Series(because, wells.index))


def _carry_orders(
    register: Register, orders: Mapping[str, Mapping[str, str]], runs: list[SavedRecord]
) -> None:
    """Orders had no date. They count as given with the first run, so one for a well since tested is done."""
    given = [(kind, well, reason) for kind, wells in orders.items() for well, reason in wells.items()]
    ids = pd.Series([well for _, well, _ in given], dtype="str")
    keys = pd.Series(None, ids.index, "str")
    for run in runs:
        if keys.hasnans:
            with suppress(LeakcoreError):
                keys = keys.fillna(keys_in(run.results(), ids))
    first = runs[-1].created.astimezone(UTC).replace(tzinfo=None) if runs else None
    for (kind, well, reason), key in zip(given, keys.fillna(well_keys(ids)), strict=True):
        set_order(register, key, well, kind, reason, first)
