"""Which wells of a run are shown: a threshold, filters and a search."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

STATISTICS = {
    "balanced_probability": "mean",
    "p25": "lower quartile",
    "median": "median",
    "p75": "upper quartile",
}
"""The summaries of a well's realizations that a threshold can apply to."""

_SEARCHED = ("well_id", "well_key", "well_name", "licence", "licensee")


@dataclass(frozen=True)
class WellFilter:
    """Every condition that is set must hold. The default shows all wells, scored or not."""

    above: float | None = None
    statistic: str = "balanced_probability"
    search: str = ""
    tiers: tuple[str, ...] = ()
    licensees: tuple[str, ...] = ()
    untested: bool = False
    youngest: int | None = None
    oldest: int | None = None
    """Limits on the age in whole years, both included."""
    visited: tuple[str, ...] = ()
    """The keys of wells with a field result, which `untested` also leaves out."""

    def mask(self, wells: pd.DataFrame) -> np.ndarray:
        """Which of the scored `wells` pass."""
        keep = search_mask(wells, self.search, _SEARCHED)
        if self.above is not None:
            keep &= wells[self.statistic].to_numpy() > self.above
        if self.tiers:
            keep &= wells["tier"].isin(self.tiers).to_numpy()
        if self.licensees:
            keep &= wells["licensee"].isin(self.licensees).to_numpy()
        if self.untested:
            keep &= wells.filter(["label"]).isna().to_numpy().all(axis=1)
            keep &= ~wells["well_key"].isin(self.visited).to_numpy()
        if self.youngest is not None:
            keep &= wells["age_months"].to_numpy() >= 12 * self.youngest
        if self.oldest is not None:
            keep &= wells["age_months"].to_numpy() < 12 * (self.oldest + 1)
        return keep

    def conditions(self) -> list[str]:
        """Each condition in words.

        >>> WellFilter(above=0.6, statistic="p25", tiers=("watch",)).conditions()
        ['lower quartile of the balanced probability above 0.6', 'tier watch']
        """
        said = {
            f"{STATISTICS[self.statistic]} of the balanced probability above {self.above}": self.above
            is not None,
            f"tier {' or '.join(self.tiers)}": self.tiers,
            f"licensee {' or '.join(self.licensees)}": self.licensees,
            f"at least {self.youngest} years old": self.youngest is not None,
            f"at most {self.oldest} years old": self.oldest is not None,
            "not yet tested": self.untested,
            f'matching "{self.search}"': self.search,
        }
        return [words for words, applies in said.items() if applies]


def search_mask(rows: pd.DataFrame, text: str, columns: Sequence[str]) -> np.ndarray:
    """Which rows hold `text` in one of `columns`, whatever the letter case, spaces, dashes and slashes.

    >>> search_mask(pd.DataFrame({"id": ["100/01-02-003", "7"]}), "01 02003", ["id"]).tolist()
    [True, False]
    """
    letters = re.sub(r"[\s/-]", "", text)
    if not letters:
        return np.ones(len(rows), bool)
    pattern = r"[\s/-]*".join(re.escape(letter) for letter in letters)
    found = np.zeros(len(rows), bool)
    for name in rows.columns.intersection(columns):
        found |= rows[name].astype("str").str.contains(pattern, case=False).to_numpy(bool, na_value=False)
    return found
