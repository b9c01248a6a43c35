"""Which wells get the visits, and why each does."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from leakcore.campaign.licensees import licensee_numbers
from leakcore.campaign.settings import PlanSettings
from leakcore.errors import LeakcoreError
from leakcore.randomness import subseed
from leakcore.tables.reading import listed
from leakcore.wells.events import among
from leakcore.wells.reading.identifiers import licence_keys, well_keys

RANK, AUDIT, NEAR_WATER, MUST_VISIT = "rank", "random audit", "near anomalous water", "must visit"
DUE, UNRANKED = "due for retest", "no ranked well left"
REASONS = (MUST_VISIT, DUE, NEAR_WATER, RANK, UNRANKED, AUDIT)
"""Why a well is visited, in the order of a plan's list."""
OUTSIDE_FILTERS, RESERVED, RETIRED = "outside the filters or area", "in an issued plan", "retired"
ALREADY_TESTED, EXCLUDED, SAME_WELL = "already tested", "excluded", "other events of a listed well"
UNREACHED = "not reached at the last visit"


@dataclass(frozen=True, eq=False)
class FieldHistory:
    """What is known of wells beyond their scores, as collections of `well_key`."""

    reserved: Collection[str] = ()
    due: Collection[str] = ()
    unreached: Collection[str] = ()
    retired: Collection[str] = ()
    reserved_sites: Collection[str] = ()
    """The `site_key` of each water site that an issued plan has yet to sample."""
    latest: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["result", "test_date"]))
    """The last `result` and its `test_date`, by `well_key`."""


NO_HISTORY = FieldHistory()


@dataclass(frozen=True)
class Pool:
    """The positions of the wells open to choice, best first, and how many rows were `left_out`, by reason."""

    open: np.ndarray
    must: np.ndarray
    due: np.ndarray
    """Retests. They are not among the `open` wells, so that the audit stays a sample of untested ones."""
    left_out: dict[str, int]

    @property
    def all(self) -> np.ndarray:
        """The wells that must be visited, the retests, then the open ones."""
        return np.concatenate([self.must, self.due, self.open])


@dataclass(frozen=True)
class Visits:
    """The chosen positions with the reason for each, and the wells that more visits would go to."""

    because: pd.Series
    reserve: np.ndarray


def pool_of(
    scores: pd.DataFrame,
    settings: PlanSettings,
    keep: np.ndarray,
    tested: Collection[str],
    history: FieldHistory = NO_HISTORY,
) -> Pool:
    """Sieve `scores`, which is in rank order. Only another plan's claim keeps a must-visit well out."""
    must, excluded = _named(scores, settings.must_visit), _named(scores, settings.excluded)
    if (must & excluded).any():
        both = listed(scores["well_id"][must & excluded].tolist())
        raise LeakcoreError(f"A well cannot be both a must-visit and excluded: {both}.")
    reserved, due = _among(scores, history.reserved), _among(scores, history.due)
    must, retest = must & ~reserved, due & settings.due_retests
    sieves = {
        OUTSIDE_FILTERS: ~keep,
        RETIRED: _among(scores, history.retired),
        RESERVED: reserved,
        EXCLUDED: excluded,
        UNREACHED: _among(scores, history.unreached) & (not settings.retry_unreached),
        DUE: due & ~retest & settings.skip_tested,
        ALREADY_TESTED: _among(scores, tested) & ~retest & settings.skip_tested,
    }
    left, left_out = np.ones(len(scores), bool), {}
    for reason, caught in sieves.items():
        caught = caught & left & ~must
        left_out[reason], left = int(caught.sum()), left & ~caught
    rows = np.flatnonzero(left)
    keys = scores["well_key"].iloc[rows] if len(rows) < len(scores) else scores["well_key"]
    rows = rows[(~keys.duplicated() | keys.isna()).to_numpy()]
    left_out[SAME_WELL] = int(left.sum() - len(rows))
    others, counts = rows[~must[rows]], {why: count for why, count in left_out.items() if count}
    return Pool(others[~retest[others]], rows[must[rows]], others[retest[others]], counts)


def keys_in(scores: pd.DataFrame, ids: Collection[str]) -> pd.Series:
    """The key of the scored well that each ID names, in any spelling; blank if there is no such well.

    A well's key need not follow from its ID: it can come from a UWI or API number in another column.
    """
    asked = pd.Series(list(ids), dtype="str")
    if asked.empty:
        return asked
    spelled = well_keys(asked)
    wells = scores[["well_id", "well_key"]][scores["well_id"].isin(asked) | scores["well_key"].isin(spelled)]
    wells = wells.astype("str").drop_duplicates()
    if len(shared := wells["well_id"][wells["well_id"].duplicated() & wells["well_id"].isin(asked)]):
        raise LeakcoreError(
            f"More than one well has the ID {listed(shared.tolist())}. Use their UWI or API numbers."
        )
    exact = asked.map(dict(wells.to_numpy())).astype("str")
    return exact.fillna(spelled.where(spelled.isin(wells["well_key"])))


def unknown_ids(scores: pd.DataFrame, ids: Collection[str]) -> list[str]:
    """Those of `ids` that name no scored well."""
    return [name for name, key in zip(ids, keys_in(scores, ids), strict=True) if pd.isna(key)]


def find_well(scores: pd.DataFrame, typed: str) -> str:
    """The ID of the one well that has this ID, in any spelling, or else this licence."""
    asked = pd.Series([typed], dtype="str")
    found = scores[_among(scores, keys_in(scores, [typed.strip()]).dropna())]
    if found.empty and "licence" in scores:
        found = scores[licence_keys(scores["licence"]) == licence_keys(asked).iloc[0]]
    ids = found.drop_duplicates("well_key")["well_id"].tolist()
    if not ids:
        raise LeakcoreError(f'No scored well has the ID or licence "{typed}". Check it against the list.')
    if len(ids) > 1:
        raise LeakcoreError(f"Licence {typed} covers several wells: {listed(ids)}. Give one well's ID.")
    return str(ids[0])


def _named(scores: pd.DataFrame, reasons: Mapping[str, str]) -> np.ndarray:
    if unknown := unknown_ids(scores, reasons):
        raise LeakcoreError(f"No scored well has the ID {listed(unknown)}. Check it against the list.")
    return _among(scores, keys_in(scores, reasons))


def _among(scores: pd.DataFrame, keys: Collection[str]) -> np.ndarray:
    return among(scores["well_key"], keys) if len(keys) else np.zeros(len(scores), bool)


def choose(scores: pd.DataFrame, pool: Pool, settings: PlanSettings, water_sites: pd.Series) -> Visits:
    """Spend the visits: on what the rules claim, then down the ranking."""
    if len(pool.must) + settings.audit_visits > settings.visits:
        raise LeakcoreError(
            f"{len(pool.must):,} must-visit and {settings.audit_visits:,} audit wells need more than the "
            f"{settings.visits:,} visits in the plan. Raise the number of visits."
        )
    taken = claims(scores, pool, settings, water_sites, settings.audit_visits, settings.visits)
    licensees, spare = capped_licensees(scores, settings.licensee_cap), settings.visits - len(taken)
    ranked = _allowed(pool.open, taken, licensees, settings.licensee_cap)
    taken |= dict.fromkeys(ranked[:spare].tolist(), RANK)
    return Visits(in_list_order(scores, pd.Series(taken, dtype="str")), ranked[spare:])


def claims(
    scores: pd.DataFrame, pool: Pool, settings: PlanSettings, water_sites: pd.Series, audit: int, most: int
) -> dict[int, str]:
    """Up to `most` positions, with the reason: must-visit wells, the audit, retests, then wells near water.

    The audit is drawn before the ranking is looked at, so it is a fair sample of the whole pool. The water
    visits go round the sites, each taking its best-ranked well in turn, so that one site amid many wells
    cannot take them all. `water_sites` gives the site of each position that is near one.
    """
    licensees = capped_licensees(scores, settings.licensee_cap)
    taken = dict.fromkeys(pool.must.tolist(), MUST_VISIT)

    def take(wanted: np.ndarray, count: int, because: str) -> None:
        wanted = _allowed(wanted, taken, licensees, settings.licensee_cap)
        taken.update(dict.fromkeys(wanted[: min(count, most - len(taken))].tolist(), because))

    if audit:
        take(pool.open[np.argsort(_lots(scores, pool.open, settings.seed))], audit, AUDIT)
    take(pool.due, len(pool.due), DUE)
    if settings.water_visits:
        sites = water_sites[water_sites.index.isin(pool.open) & ~water_sites.index.isin(list(taken))]
        turns = sites.groupby(sites).cumcount().sort_values(kind="stable")
        take(turns.index.to_numpy(), settings.water_visits, NEAR_WATER)
    return taken


def _allowed(
    wanted: np.ndarray, taken: Collection[int], licensees: np.ndarray | None, cap: int | None
) -> np.ndarray:
    """Those that are not taken yet, and that keep each licensee within the cap if they are taken in turn."""
    before = np.fromiter(taken, int)
    wanted = wanted[~np.isin(wanted, before)]
    if licensees is None:
        return wanted
    holders = pd.Series(licensees[np.append(before, wanted)])
    fits = (holders.groupby(holders).cumcount() < cap) | (holders < 0)
    return wanted[fits.to_numpy()[len(before) :]]


def in_list_order(scores: pd.DataFrame, because: pd.Series) -> pd.Series:
    """The reasons of the chosen positions, by reason and then by rank."""
    because = because.sort_index()
    because = because.mask((because == RANK) & scores["rank"].take(because.index).isna(), UNRANKED)
    return because.sort_values(key=lambda why: why.map(REASONS.index), kind="stable")


def _lots(scores: pd.DataFrame, rows: np.ndarray, seed: int) -> np.ndarray:
    """Each well's lot follows from its key and the seed alone, so no other well can change it."""
    keys = scores["well_key"].take(rows).astype("str")
    if keys.hasnans:
        keys = keys.fillna(scores["well_id"].take(rows).astype("str")).fillna(
            pd.Series(rows, keys.index, "str")
        )
    secret = f"{subseed(seed, 'audit'):016}"
    return pd.util.hash_array(keys.to_numpy(object), hash_key=secret, categorize=False)


def capped_licensees(scores: pd.DataFrame, cap: int | None) -> np.ndarray | None:
    """Each well's `licensee_numbers`, if there is a cap."""
    if cap is None:
        return None
    numbers = licensee_numbers(scores["licensee"])
    if (numbers < 0).all():
        raise LeakcoreError("These wells name no licensee, so visits cannot be capped for each licensee.")
    return numbers
