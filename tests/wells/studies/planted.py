"""Small synthetic sets of wells in which the truth is planted, for the tests of the studies."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import expit

from leakcore.wells.features import Feature
from leakcore.wells.splits import TrainingSet

LOGISTIC = ("logistic",)
FEATURES = ("age_months", "depth", "casing", "noise")


def planted(rows, odds=lambda table: 1.2 * table["depth"], *, gaps=0.0, seed=0):
    """Standard normal features. `casing` follows `depth` (r = 0.8), and the share `gaps` of it is missing."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(rows, len(FEATURES))), columns=FEATURES)
    table["casing"] = 0.8 * table["depth"] + 0.6 * table["casing"]
    table["latitude"], table["longitude"] = random.uniform(50, 58, rows), random.uniform(-116, -114, rows)
    serious = random.random(rows) < expit(np.asarray(odds(table)) - 1.8)
    table.loc[random.random(rows) < gaps, "casing"] = np.nan
    table["well_key"], table["abandoned"] = np.arange(rows).astype(str), False
    features = tuple(Feature(name, name) for name in FEATURES)
    return TrainingSet(features, table, serious, np.ones(rows, bool), np.arange(rows), False)


def twice(wells):
    """Every well with a second, identical row."""
    return wells.take(np.repeat(np.arange(len(wells)), 2))


@cache
def demo_evaluation():
    """Every study of 400 wells of the synthetic province, with a ratio that is far too low."""
    from leakcore.demo.wells import synthetic_wells
    from leakcore.wells.classifiers import TrainSettings
    from leakcore.wells.studies import evaluate

    shares = []
    reading, settings = synthetic_wells(400, tested=True).reading(), TrainSettings(LOGISTIC, 0.4)
    return evaluate(reading, settings, progress=lambda share, _: shares.append(share)), shares
