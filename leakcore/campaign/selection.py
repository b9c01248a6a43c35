"""Which wells get the visits, and why each does."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from leakcore.campaign.settings import PlanSettings
from leakcore.errors import LeakcoreError
from leakcore.geo.neighbours import neighbours, on_sphere
from leakcore.randomness import stream
from leakcore.tables.reading import listed
from leakcore.water.statuses import LIKELY
from leakcore.wells.reading.fields import AGES_AT
from leakcore.wells.reading.identifiers import licence_keys, well_keys

RANK, AUDIT, NEAR_WATER, MUST_VISIT = "rank", "random audit", "near anomalous water", "must visit"
OUTSIDE_FILTERS, NOT_SCORED = "outside the filters or area", "not scored"
ALREADY_TESTED, EXCLUDED, SAME_WELL = "already tested", "excluded", "other events of a listed well"
SAMPLE_COLUMNS = ["sample_id", "status", "latitude", "longitude", "sample_date"]
_PLACE = ["latitude", "longitude"]
_AGES_COUNT_BACK_FROM = np.datetime64(AGES_AT)
_DAYS_IN_A_MONTH = 365.25 / 12


@dataclass(frozen=True)
class Pool:
    """The positions of the wells open to choice, best first, and how many rows were `left_out`, by reason."""

    open: np.ndarray
    must: np.ndarray
    left_out: dict[str, int]

    @property
    def all(self) -> np.ndarray:
        """The wells that must be visited, then the open ones."""
        return np.append(self.must, self.open)


@dataclass(frozen=True)
class Visits:
    """The chosen positions with the reason for each, and the wells that more visits would go to."""

    because: pd.Series
    reserve: np.ndarray


def pool_of(scores: pd.DataFrame, settings: PlanSettings, keep: np.ndarray, tested: Collection[str]) -> Pool:
    """Sieve `scores`, which is in rank order. A well that must be visited passes every sieve."""
    must, excluded = _named(scores, settings.must_visit), _named(scores, settings.excluded)
    if (must & excluded).any():
        both = listed(scores["well_id"][must & excluded].tolist())
        raise LeakcoreError(f"A well cannot be both a must-visit and excluded: {both}.")
    sieves = {
        OUTSIDE_FILTERS: ~keep,
        NOT_SCORED: scores["balanced_probability"].isna().to_numpy(),
        ALREADY_TESTED: _among(scores, tested) & settings.skip_tested,
        EXCLUDED: excluded,
    }
    left, left_out = np.ones(len(scores), bool), {}
    for reason, caught in sieves.items():
        caught = caught & left & ~must
        left_out[reason], left = int(caught.sum()), left & ~caught
    rows = np.flatnonzero(left)
    keys = scores["well_key"].iloc[rows] if len(rows) < len(scores) else scores["well_key"]
    rows = rows[(~keys.duplicated() | keys.isna()).to_numpy()]
    left_out[SAME_WELL] = int(left.sum() - len(rows))
    return Pool(rows[~must[rows]], rows[must[rows]], {why: n for why, n in left_out.items() if n})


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
    return scores["well_key"].isin(list(keys)).to_numpy() if len(keys) else np.zeros(len(scores), bool)


def choose(scores: pd.DataFrame, pool: Pool, settings: PlanSettings, water_sites: pd.Series) -> Visits:
    """Spend the visits: on must-visit wells, then the audit, then wells near water, then down the ranking.

    The audit is drawn before the ranking is looked at, so it is a fair sample of the whole pool. The water
    visits go round the sites, each taking its best-ranked well in turn, so that one site amid many wells
    cannot take them all. `water_sites` gives the site of each position that is near one.
    """
    if len(pool.must) + settings.audit_visits > settings.visits:
        raise LeakcoreError(
            f"{len(pool.must):,} must-visit and {settings.audit_visits:,} audit wells need more than the "
            f"{settings.visits:,} visits in the plan. Raise the number of visits."
        )
    licensees = _licensees(scores, settings.licensee_cap)
    taken = dict.fromkeys(pool.must.tolist(), MUST_VISIT)

    def allowed(wanted: np.ndarray) -> np.ndarray:
        before = np.fromiter(taken, int)
        wanted = wanted[~np.isin(wanted, before)]
        if licensees is None:
            return wanted
        holders = pd.Series(licensees[np.append(before, wanted)])
        fits = (holders.groupby(holders).cumcount() < settings.licensee_cap) | (holders < 0)
        return wanted[fits.to_numpy()[len(before) :]]

    def take(wanted: np.ndarray, count: int, because: str) -> None:
        count = min(count, settings.visits - len(taken))
        taken.update(dict.fromkeys(wanted[:count].tolist(), because))

    if settings.audit_visits:
        take(allowed(stream(settings.seed, "audit").permutation(pool.open)), settings.audit_visits, AUDIT)
    if settings.water_visits:
        sites = water_sites[water_sites.index.isin(pool.open) & ~water_sites.index.isin(list(taken))]
        turns = sites.groupby(sites).cumcount().sort_values(kind="stable")
        take(allowed(turns.index.to_numpy()), settings.water_visits, NEAR_WATER)
    ranked, spare = allowed(pool.open), settings.visits - len(taken)
    take(ranked, spare, RANK)
    order = {MUST_VISIT: 0, NEAR_WATER: 1, RANK: 2, AUDIT: 3}
    because = pd.Series(taken, dtype="str").sort_index()
    return Visits(because.sort_values(key=lambda why: why.map(order), kind="stable"), ranked[spare:])


def _licensees(scores: pd.DataFrame, cap: int | None) -> np.ndarray | None:
    """A number for each well's licensee, whatever its case or punctuation; -1 where none is named."""
    if cap is None:
        return None
    codes, names = pd.factorize(scores["licensee"])
    if not len(names):
        raise LeakcoreError("These wells name no licensee, so visits cannot be capped for each licensee.")
    plain = pd.Series(names).astype("str").str.casefold().str.replace(r"[\s.,'-]+", "", regex=True)
    return np.append(pd.factorize(plain)[0], -1)[codes]


def anomalous_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """The likely-anomalous rows of a scored water table."""
    if missing := [name for name in ("sample_id", "status", *_PLACE) if name not in samples]:
        raise LeakcoreError(
            f"The water table has no {missing[0]} column. Give scored samples with their locations, "
            "as `leakcore water score` writes them."
        )
    likely = samples[samples["status"] == LIKELY].reindex(columns=SAMPLE_COLUMNS)
    return likely.astype({"sample_id": "str", "status": "str", "sample_date": "datetime64[s]"})


def near_water(wells: pd.DataFrame, samples: pd.DataFrame, radius_km: float) -> pd.DataFrame:
    """For each well within the radius: its nearest `sample_id`, that sample's `site`, and the `km` to it.

    A sample taken before a well was drilled says nothing about that well, and is passed over.
    """
    places = samples[_PLACE].to_numpy(float)
    wells = wells[["age_months", *_PLACE]][_maybe_near(wells[_PLACE].to_numpy(float), places, radius_km)]
    # An age is known to the month, so a well gets the benefit of one.
    days = (wells["age_months"].to_numpy(float) + 1) * _DAYS_IN_A_MONTH
    drilled = _AGES_COUNT_BACK_FROM - pd.to_timedelta(np.clip(days, -1e5, 1e5), unit="D").to_numpy()
    dates = _backwards(drilled), _backwards(samples["sample_date"].to_numpy())
    found = neighbours(wells[_PLACE].to_numpy(float), places, radius_km, dates=dates)
    near = found.within > 0
    nearest = found.nearest[near]
    columns = {
        "sample_id": samples["sample_id"].array[nearest],
        "site": samples.groupby(_PLACE).ngroup().to_numpy()[nearest],
        "km": found.distance_km[near],
    }
    return pd.DataFrame(columns, wells.index[near])


def _maybe_near(wells: np.ndarray, samples: np.ndarray, radius_km: float) -> np.ndarray:
    """A quick first sieve: whether a well's cube of space, one radius wide, touches that of a sample."""
    numbering = np.array([1, 2**21, 2**42])
    here, there = (
        np.floor(np.nan_to_num(on_sphere(places)) / radius_km).astype(np.int64) @ numbering
        for places in (wells, samples)
    )
    around = np.array(list(product((-1, 0, 1), repeat=3))) @ numbering
    return pd.Index(here).isin((there[:, None] + around).ravel())


def _backwards(dates: np.ndarray) -> np.ndarray:
    """Time reversed, so that a search for earlier places finds later ones."""
    zero = np.datetime64(0, "D")
    return zero - (dates.astype("datetime64[D]") - zero)
