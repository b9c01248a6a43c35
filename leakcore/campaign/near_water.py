"""The wells that lie near anomalous water. Nearness is context, and changes no probability."""

from itertools import product

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.geo.neighbours import neighbours, on_sphere
from leakcore.water import findings, statuses
from leakcore.water.sites import site_numbers
from leakcore.wells.ages import spud_dates

_PLACE = ["latitude", "longitude"]
_COLUMNS = {"sample_id": "str", "site_id": "str", "sample_date": "datetime64[s]"} | dict.fromkeys(
    _PLACE, "float"
)


def anomalous_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """The scored samples whose `finding` is likely new gas; without findings, the likely-anomalous ones."""
    verdict = verdict_column(samples)
    return typed_samples(samples[samples[verdict].isin([findings.LIKELY, statuses.LIKELY])])


def verdict_column(samples: pd.DataFrame) -> str:
    """Which column judges the samples. A table that is not of scored samples is refused."""
    verdict = "finding" if "finding" in samples else "status"
    if missing := [name for name in ("sample_id", verdict, *_PLACE) if name not in samples]:
        raise LeakcoreError(
            f"The water table has no {missing[0]} column. Give scored samples with their locations, "
            "as `leakcore water score` writes them."
        )
    return verdict


def typed_samples(samples: pd.DataFrame) -> pd.DataFrame:
    """What a plan keeps of its water samples."""
    return samples.reindex(columns=list(_COLUMNS)).astype(_COLUMNS).reset_index(drop=True)


def near_water(wells: pd.DataFrame, samples: pd.DataFrame, radius_km: float) -> pd.DataFrame:
    """For each well within the radius: its nearest `sample_id`, that sample's `site`, and the `km` to it.

    A sample taken before a well was drilled says nothing about that well, and is passed over.
    """
    places = samples[_PLACE].to_numpy(float)
    maybe = _maybe_near(wells[_PLACE].to_numpy(float), places, radius_km)
    wells = wells.filter(["age_months", "spud_date", *_PLACE])[maybe]
    # A date may be known only to the month, so a well gets the benefit of one.
    drilled = spud_dates(wells) - np.timedelta64(31, "D")
    dates = _backwards(drilled), _backwards(samples["sample_date"].to_numpy())
    found = neighbours(wells[_PLACE].to_numpy(float), places, radius_km, dates=dates)
    near = found.within > 0
    nearest = found.nearest[near]
    columns = {
        "sample_id": samples["sample_id"].array[nearest],
        "site": site_numbers(samples)[nearest],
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
