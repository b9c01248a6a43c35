"""A priority's recipe: its criteria with their weights, and the ready-made ones."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.geo.layers import TOWNS
from leakcore.priority.criteria import Criterion
from leakcore.wells.ages import age_years

MAX_CRITERIA = 12
THE_MODEL, OLDEST_FIRST = "The model", "Oldest first"
MODEL_AND_STAKES, AGE_AND_STAKES = "The model and what is at stake nearby", "Age and what is at stake nearby"
STAKES = "What is at stake nearby"


@dataclass(frozen=True)
class Recipe:
    """Criteria and their weights. Only the ratios of the weights count.

    Parameters
    ----------
    weights : mapping of Criterion to float
        From 1 to 12 criteria. One with a weight of 0 is measured, and changes no rank.

    Examples
    --------
    >>> print(Recipe.parse(["age=3", "near:towns"]))
    Older 75%; Nearer to towns 25%
    """

    weights: Mapping[Criterion, float]

    @classmethod
    def parse(cls, entries: Iterable[str]) -> "Recipe":
        """From entries such as "age" or "near:streams=2". A weight that is not given is 1."""
        weights: dict[Criterion, float] = {}
        for entry in entries:
            text, equals, weight = entry.rpartition("=")
            criterion = Criterion.parse(text if equals else entry)
            if criterion in weights:
                raise LeakcoreError(f'The criterion "{criterion}" is given twice.')
            weights[criterion] = float(pd.to_numeric(weight, errors="coerce")) if equals else 1.0
        return cls(weights)

    def __post_init__(self) -> None:
        for criterion, weight in self.weights.items():
            if not 0 <= weight < math.inf:
                raise LeakcoreError(f'The weight of "{criterion}" must be a number, 0 or more, such as 1.5.')
        if not any(self.weights.values()):
            raise LeakcoreError("A priority needs at least one criterion with a weight above 0.")
        if len(self.weights) > MAX_CRITERIA:
            raise LeakcoreError(f"A priority takes at most {MAX_CRITERIA} criteria, not {len(self.weights)}.")

    def __str__(self) -> str:
        return "; ".join(
            f"{each.label} {share:.0%}" for each, share in zip(self.weights, self.shares, strict=True)
        )

    @property
    def entries(self) -> list[str]:
        """Undo `parse`."""
        return [f"{criterion}={weight:.15g}" for criterion, weight in self.weights.items()]

    @property
    def shares(self) -> np.ndarray:
        """The weights as shares of 1."""
        weights = np.fromiter(self.weights.values(), float)
        return weights / weights.sum()


def presets(wells: pd.DataFrame, layers: Collection[str] = ()) -> dict[str, Recipe]:
    """The ready-made recipes that these wells have the data for.

    Parameters
    ----------
    wells : pandas.DataFrame
        A clean or a scored table.
    layers : collection of str
        The names of the layers that are at stake, which share half of the weight. Else the towns are.

    Examples
    --------
    >>> list(presets(pd.DataFrame({"latitude": [42.5], "longitude": [-74.1]})))
    ['What is at stake nearby']
    """
    names = list(layers)[: MAX_CRITERIA - 1] or [TOWNS]
    stakes = {Criterion("near", name): 1 / len(names) for name in names}
    located, found = wells["latitude"].notna().any(), {}
    for alone, with_stakes, criterion, known in (
        (
            THE_MODEL,
            MODEL_AND_STAKES,
            Criterion("model"),
            wells.filter(["balanced_probability"]).count().any(),
        ),
        (OLDEST_FIRST, AGE_AND_STAKES, Criterion("age"), np.isfinite(age_years(wells)).any()),
    ):
        if known:
            found[alone] = Recipe({criterion: 1.0})
        if known and located:
            found[with_stakes] = Recipe({criterion: 1.0} | stakes)
    return found | ({STAKES: Recipe(stakes)} if located else {})
