"""Which samples come from one site, how much each counts, and folds that keep each place together."""

import numpy as np
import pandas as pd

from leakcore.randomness import stream
from leakcore.tables.text import take_by_code

FOLDS = 5
_ROUNDED_TO = 2
"""Coordinates with no more decimals than this mark a neighbourhood, not a well."""
_MAJOR_IONS = ["Na", "Ca", "Mg", "Cl", "Alk"]
_SAME_WATER = 0.15
"""The typical difference, in natural logarithms, within which samples of a neighbourhood are repeats."""
_FEWEST_REPEATS = 5
"""Fewer samples than this may be alike because their wells share an aquifer."""


def site_key(site_ids: pd.Series) -> pd.Series:
    """What all spellings of a site ID share: letter case, and the zeros that a spreadsheet drops, aside.

    >>> site_key(pd.Series(["Well 7", "WELL 7", "0042"])).tolist()
    ['well 7', 'well 7', '42']
    """
    key = site_ids.astype("str").str.casefold().str.replace(r"^0+(\d+)$", r"\1", regex=True)
    return key.mask(key == "")


def site_numbers(samples: pd.DataFrame) -> np.ndarray:
    """A number for each sample's place: by `site_key`, else by coordinates, else the sample stands alone.

    The table needs latitude and longitude, and may lack site_id. The order of its rows does not change the
    number of a site that has an ID or coordinates.
    """
    numbers = np.full(len(samples), -1)
    if "site_id" in samples:
        codes, spellings = pd.factorize(samples["site_id"])
        ids = pd.Series(spellings, dtype="str").str.lower().sort_values()
        sites = np.empty(len(ids), np.int64)
        sites[ids.index] = pd.factorize(site_key(ids))[0]
        numbers = take_by_code(sites, codes, -1)
    place = samples["latitude"].to_numpy(float) + 1j * samples["longitude"].to_numpy(float)
    placed = (numbers < 0) & ~np.isnan(place)
    numbers[placed] = numbers.max(initial=-1) + 1 + np.unique(place[placed], return_inverse=True)[1]
    alone = numbers < 0
    numbers[alone] = numbers.max(initial=-1) + 1 + np.arange(alone.sum())
    return numbers


def history_numbers(samples: pd.DataFrame) -> np.ndarray:
    """Like `site_numbers`, but only for samples that surely come from one well, and so share a history.

    Where coordinates are rounded to a hundredth of a degree, samples without a site ID must also share their
    sample ID. One whose sample ID is the name of a site at the same place belongs to that site.

    >>> table = pd.DataFrame({"sample_id": ["Mw-3", "MW-3", "MW-4"], "site_id": None})
    >>> history_numbers(table.assign(latitude=41.7, longitude=-75.9)).tolist()
    [0, 0, 1]
    """
    numbers, named = site_numbers(samples), _named(samples)
    loose = ~named & samples["latitude"].notna().to_numpy()
    if loose.any():
        where = samples[["latitude", "longitude"]].reset_index(drop=True)
        names = site_key(samples["site_id"].astype("str").where(named, samples["sample_id"]))
        alike = where.assign(name=names.array).groupby([*where, "name"], dropna=False).ngroup().to_numpy()
        numbers = np.where(loose & _rounded(samples), numbers.max() + 1 + alike, numbers)
        owner = np.full(alike.max() + 1, -1)
        owner[alike[named]] = numbers[named]
        numbers = np.where(loose & (owner[alike] >= 0), owner[alike], numbers)
    return pd.factorize(numbers)[0]


def site_weights(samples: pd.DataFrame, kind: np.ndarray) -> np.ndarray:
    """Weights with which a site's samples of each `kind`, such as its high-methane ones, count once in all.

    Unnamed samples at rounded coordinates may come from several wells. They are one site if there are many
    and their water is alike, and otherwise go by their sample IDs.
    """
    kinds = int(kind.max(initial=0)) + 1
    place, site = (kinds * numbers(samples) + kind for numbers in (site_numbers, history_numbers))
    unsure = ~_named(samples) & _rounded(samples)
    ions = samples.loc[unsure, _MAJOR_IONS]
    logs = np.log(ions.where(ions > 0))
    gaps = (logs - logs.groupby(place[unsure]).transform("median")).abs().max(axis=1)
    repeats = np.zeros(len(samples), bool)
    repeats[unsure] = gaps.groupby(place[unsure]).transform("median") < _SAME_WATER
    there = np.bincount(place)[place]
    return 1 / np.where(repeats & (there >= _FEWEST_REPEATS), there, np.bincount(site)[site])


def _named(samples: pd.DataFrame) -> np.ndarray:
    return samples["site_id"].astype("str").fillna("").ne("").to_numpy()


def _rounded(samples: pd.DataFrame) -> np.ndarray:
    place = samples[["latitude", "longitude"]].to_numpy(float)
    return (np.abs(place - place.round(_ROUNDED_TO)) < 1e-9).all(axis=1)


def site_folds(site: np.ndarray, high: np.ndarray, seed: int) -> np.ndarray:
    """A fold for each sample, sharing out the weight of `high` methane as evenly as whole sites allow."""
    _, site = np.unique(site, return_inverse=True)
    highs = np.bincount(site, high).round(9)
    shuffled = stream(seed, "site folds").permutation(len(highs))
    order = shuffled[np.argsort(-highs[shuffled], kind="stable")]
    fold, load = np.empty(len(highs), int), np.zeros(FOLDS)
    fold[order] = np.arange(len(order)) % FOLDS
    for number in order[: np.count_nonzero(highs)]:
        fold[number] = load.round(9).argmin()
        load[fold[number]] += highs[number]
    return fold[site]
