"""Standing orders: wells that every plan must visit until they are tested, and wells that none may."""

from datetime import datetime

import pandas as pd
import sqlalchemy as sa

from leakcore.campaign.outcomes import outcomes
from leakcore.campaign.selection import keys_in
from leakcore.campaign.settings import check_reasons
from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.store.register.plans import orders
from leakcore.wells.history import history
from leakcore.wells.reading.fields import LABELS

MUST, EXCLUDE = "must_visit", "excluded"


def set_order(
    register: Register,
    well_key: str,
    well_id: str,
    kind: str | None,
    reason: str = "",
    time: datetime | None = None,
) -> None:
    """Make a well a `MUST` or an `EXCLUDE`, in place of any earlier order for it; or with None, neither."""
    if kind not in (MUST, EXCLUDE, None):
        raise LeakcoreError(f'An order is "{MUST}" or "{EXCLUDE}", not "{kind}".')
    with register.transaction() as connection:
        connection.execute(sa.delete(orders).where(orders.c.well_key == well_key))
        if kind is None:
            register.log("withdrew an order", well_id)
            return
        check_reasons({well_id: reason})
        order = {"well_key": well_key, "well_id": well_id, "kind": kind, "reason": reason.strip()}
        connection.execute(sa.insert(orders), order | register.stamp() | ({"time": time} if time else {}))
        register.log("ordered a visit" if kind == MUST else "excluded a well", f"{well_id}: {reason}")


def orders_in_force(register: Register) -> pd.DataFrame:
    """Each order's `well_key`, `well_id`, `kind`, `reason`, `user` and `time`, oldest first.

    A test ends an order to visit. If that test is withdrawn, the order stands again.
    """
    given = register.query(sa.select(orders).order_by(orders.c.id)).astype(
        {"well_key": "str", "well_id": "str"}
    )
    must = given[given["kind"] == MUST].rename(columns={"well_key": "key", "time": "since"})
    if must.empty:
        return given
    return given.drop(must.index[outcomes(history(register), must)["result"].isin(LABELS)])


def ids_in(scores: pd.DataFrame, given: pd.DataFrame) -> pd.Series:
    """What names the well of each order in `scores`; blank if it is not there."""
    wells = scores[["well_key", "well_id"]][scores["well_key"].isin(given["well_key"])].astype("str")
    ids = (
        given["well_key"]
        .map(wells.drop_duplicates("well_key").set_index("well_key")["well_id"])
        .astype("str")
    )
    holders = scores[["well_key", "well_id"]][scores["well_id"].isin(ids)].drop_duplicates()["well_id"]
    # An ID that two wells share names neither, so their keys stand in.
    ids = ids.mask(ids.isin(holders[holders.duplicated()]), given["well_key"])
    others = given["well_id"][ids.isna()]
    return ids.fillna(others[keys_in(scores, others).notna().to_numpy()])
