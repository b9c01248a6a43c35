"""Synthetic wells with three properties, for tests that plant their own law of risk."""

import numpy as np
import pandas as pd


def simple_wells(count, random, prefix="W"):
    """A table, and log-odds about zero to which age adds much and depth a little."""
    old, deep, shoe = random.normal(size=(3, count))
    table = pd.DataFrame(
        {
            "well_id": [f"{prefix}{number}" for number in range(count)],
            "age_months": np.exp(5.5 + 0.45 * old).round(),
            "measured_depth_m": np.exp(7.2 + 0.3 * deep).round(),
            "surface_casing_depth_m": np.exp(5.5 + 0.2 * deep + 0.2 * shoe).round(),
        }
    )
    return table, 1.1 * old + 0.4 * deep


def labels(serious):
    return np.where(serious, "serious", "no leak")
