"""Which samples come from the same place, and folds that keep each place together."""

import numpy as np
import pandas as pd

from leakcore.randomness import stream
from leakcore.tables.text import take_by_code

FOLDS = 5


def site_key(site_ids: pd.Series) -> pd.Series:
    """What all spellings of a site ID share: letter case, and the zeros that a spreadsheet drops, aside.

    >>> site_key(pd.Series(["Well 7", "WELL 7", "0042"])).tolist()
    ['well 7', 'well 7', '42']
    """
    key = site_ids.astype("str").str.casefold().str.replace(r"^0+(\d+)$", r"\1", regex=True)
    return key.mask(key == "")


def site_numbers(samples: pd.DataFrame) -> np.ndarray:
    """A number for each sample's site: by `site_key`, else by coordinates, else the sample is its own site.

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


def site_folds(site: np.ndarray, high: np.ndarray, seed: int) -> np.ndarray:
    """A fold for each sample, sharing the high-methane samples out as evenly as whole sites allow."""
    _, site = np.unique(site, return_inverse=True)
    highs = np.bincount(site, high)
    shuffled = stream(seed, "site folds").permutation(len(highs))
    order = shuffled[np.argsort(-highs[shuffled], kind="stable")]
    fold, load = np.empty(len(highs), int), np.zeros(FOLDS)
    fold[order] = np.arange(len(order)) % FOLDS
    for number in order[: np.count_nonzero(highs)]:
        fold[number] = load.argmin()
        load[fold[number]] += highs[number]
    return fold[site]
