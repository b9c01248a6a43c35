"""Oil and gas wells around each sample. This is context for a reader, and no part of the finding."""

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.geo.neighbours import neighbours

RADIUS_KM = 5.0
CAUTION = "A nearby well is context: it does not show that the well is the source of the gas."
_PLACE = ["latitude", "longitude"]
WELL_COLUMNS = ["well_id", "well_key", "spud_date", *_PLACE]


def check_radius(radius_km: float) -> None:
    """Refuse a radius that is no distance."""
    if not 0 < radius_km < np.inf:
        raise LeakcoreError(f"The distance must be more than 0 km, not {radius_km:g}.")


def measurable(*tables: pd.DataFrame) -> bool:
    """Whether each table has a row with a location."""
    return all(table[_PLACE].notna().all(axis=1).any() for table in tables)


def check_measurable(samples: pd.DataFrame, wells: pd.DataFrame) -> None:
    """Refuse tables between which no distance can be measured."""
    for table, what in ((samples, "sample"), (wells, "well")):
        if not measurable(table):
            raise LeakcoreError(f"No {what} has a location, so distances to wells cannot be measured.")


def proximity(samples: pd.DataFrame, wells: pd.DataFrame, radius_km: float = RADIUS_KM) -> pd.DataFrame:
    """The nearest well and the count within `radius_km`, of wells spudded before each sample's date.

    Both tables are clean ones. A well without a spud date is most often an old one, so it counts, and
    `undated_wells_nearby` says how many of those there are. An undated sample sees every well.
    """
    check_measurable(samples, wells)
    wells = wells[WELL_COLUMNS].dropna(subset=_PLACE)
    if wells["well_key"].duplicated().any():
        wells = wells.sort_values("spud_date", kind="stable").drop_duplicates("well_key")
    here = samples[_PLACE]
    found = neighbours(here, wells[_PLACE], radius_km, dates=(samples["sample_date"], wells["spud_date"]))
    undated = neighbours(here, wells.loc[wells["spud_date"].isna(), _PLACE], radius_km)
    unplaced = here.isna().any(axis=1).to_numpy()
    return pd.DataFrame(
        {
            "nearest_well": wells["well_id"].array.take(found.nearest, allow_fill=True),
            "nearest_well_km": found.distance_km.round(3),
            "wells_nearby": pd.arrays.IntegerArray(found.within, unplaced),
            "undated_wells_nearby": pd.arrays.IntegerArray(undated.within, unplaced.copy()),
            "nearby_radius_km": np.full(len(here), float(radius_km)),
        },
        index=samples.index,
    )


def near_wells(scored: pd.DataFrame) -> pd.Series:
    """A mask of the samples that have a well within the radius. One without a location has none.

    `scored` is from `score`, given `wells`.

    >>> near_wells(pd.DataFrame({"wells_nearby": [2, 0, None]})).tolist()
    [True, False, False]
    """
    return scored["wells_nearby"].fillna(0).gt(0).astype(bool)
