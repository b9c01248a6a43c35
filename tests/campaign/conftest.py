import numpy as np
import pandas as pd
import pytest

from leakcore.campaign import PlanSettings, crew_table, make_plan, read_results
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.wells.calibration import tiers_of
from leakcore.wells.reading.identifiers import well_keys
from leakcore.wells.splits import SERIOUS_LEAK


@pytest.fixture
def scores():
    """A hundred made-up wells, 1.1 km apart on a line north. W001 is the best and the youngest."""
    number = np.arange(100)
    ids, balanced = pd.Series([f"W{n + 1:03}" for n in number]), 0.995 - number / 100
    return pd.DataFrame(
        {
            "rank": number + 1,
            "well_id": ids,
            "tier": tiers_of(balanced),
            "balanced_probability": balanced,
            "calibrated_probability": balanced / 2,
            "latitude": 52 + number / 100,
            "longitude": -114.0,
            "model": "made up",
            "location_source": "surface",
            "licence": [f"{n:07}" for n in number],
            "licensee": np.where(number < 10, "Big Oil Ltd.", [f"Small {n % 30}" for n in number]),
            "age_months": 100.0 + number,
            "reasons": "old",
            "probability_of": SERIOUS_LEAK,
            "synthetic": False,
            "calibrated_se": 0.0,
            "well_key": well_keys(ids),
        }
    )


@pytest.fixture
def planned(scores):
    """The IDs that a plan of `scores` lists."""

    def ids(visits, *, keep=None, tested=(), water=None, **settings):
        plan = make_plan(scores, PlanSettings(visits, **settings), keep=keep, tested=tested, water=water)
        return plan.wells["well_id"].tolist()

    return ids


@pytest.fixture
def filled(scores):
    """A plan of as many wells as there are results, filled in, written and read back."""

    def read(results, name="filled.xlsx", **settings):
        table = crew_table(make_plan(scores, PlanSettings(len(results), **settings))).assign(result=results)
        return read_results(Upload(name, table_bytes(table, name.rpartition(".")[2])))

    return read
