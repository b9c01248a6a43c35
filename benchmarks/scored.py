"""A province of scored synthetic wells, for the jobs that start from one."""

from functools import cache

import pandas as pd

from leakcore.demo.wells import synthetic_wells
from leakcore.wells.model import WellModel
from leakcore.wells.scoring import score
from leakcore.wells.training import TrainSettings, train


@cache
def quick_model() -> WellModel:
    return train(synthetic_wells(3_000, tested=True).reading(), TrainSettings(("logistic",), 1.27))


@cache
def scored_province(wells: int = 600_000) -> pd.DataFrame:
    """Scored by a quick model: the table's shape matters here, not its skill."""
    return score(synthetic_wells(wells, tested=False).reading(), quick_model(), realizations=8)
