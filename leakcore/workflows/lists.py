"""A list of scored wells or samples: which rows it shows, and what its export says of where it came from."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import pandas as pd

from leakcore import __version__
from leakcore.geo.grid import Area
from leakcore.store.saved import SavedRecord
from leakcore.tables.reading import Reading
from leakcore.water.proximity import near_wells
from leakcore.water.scoring import passed_over

STATISTICS = {
    "balanced_probability": "mean",
    "p25": "lower quartile",
    "median": "median",
    "p75": "upper quartile",
}
"""The summaries of a well's realizations that a threshold can apply to."""

WELL_NAMES = ("well_id", "well_key", "well_name", "licence", "licensee")
SAMPLE_NAMES = ("sample_id", "site_id", "nearest_well")
_SCORE_COLUMNS = (
    *STATISTICS,
    *("rank", "tier", "calibrated_probability", "calibrated_se", "share_above_0_6", "share_above_0_8"),
    *("reasons", "likelihood"),
)


class Condition(Protocol):
    """A test of each row. `str` gives it in words."""

    @property
    def on_score(self) -> bool:
        """Whether it rests on the model's score."""
        return getattr(self, "column", None) in _SCORE_COLUMNS

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        """Which of the scored `rows` pass."""


@dataclass(frozen=True)
class Threshold(Condition):
    """A number in `column` above `value`, or equal to it as well if `inclusive`.

    Examples
    --------
    >>> Threshold(0.6).mask(pd.DataFrame({"balanced_probability": [0.7, 0.6]})).tolist()
    [True, False]
    """

    value: float
    column: str = "balanced_probability"
    inclusive: bool = False

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        values = rows[self.column].to_numpy(float, na_value=np.nan)
        return values >= self.value if self.inclusive else values > self.value

    def __str__(self) -> str:
        name = self.column
        if name in STATISTICS:
            name = f"{STATISTICS[name]} of the balanced probability"
        return f"{name} of {self.value} or more" if self.inclusive else f"{name} above {self.value}"


@dataclass(frozen=True)
class OneOf(Condition):
    """One of `values` in `column`. `words` say it better, if given."""

    column: str
    values: tuple[object, ...]
    words: str = ""

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return rows[self.column].isin(self.values).to_numpy(bool)

    def __str__(self) -> str:
        return self.words or f"{self.column} {' or '.join(map(str, self.values))}"


@dataclass(frozen=True)
class AgeRange(Condition):
    """A well's age in whole years, both limits included. One of unknown age fails.

    Examples
    --------
    >>> AgeRange(oldest=29).mask(pd.DataFrame({"age_months": [359, 360]})).tolist()
    [True, False]
    """

    youngest: int | None = None
    oldest: int | None = None

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        years = np.floor(rows["age_months"].to_numpy(float, na_value=np.nan) / 12)
        low = -np.inf if self.youngest is None else self.youngest
        return (years >= low) & (years <= (np.inf if self.oldest is None else self.oldest))

    def __str__(self) -> str:
        limits = (("at least", self.youngest), ("at most", self.oldest))
        return "; ".join(f"{side} {years} years old" for side, years in limits if years is not None)


@dataclass(frozen=True)
class Search(Condition):
    """`text` in one of `columns`, whatever the letter case, spaces, dashes and slashes."""

    text: str
    columns: tuple[str, ...] = WELL_NAMES

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        pattern = r"[\s/-]*".join(map(re.escape, re.sub(r"[\s/-]", "", self.text)))
        found = np.full(len(rows), not pattern)
        for name in rows.columns.intersection(self.columns):
            found |= rows[name].astype("str").str.contains(pattern, case=False).to_numpy(bool, na_value=False)
        return found

    def __str__(self) -> str:
        return f'matching "{self.text}"'


@dataclass(frozen=True)
class Within(Condition):
    """A location inside `area`."""

    area: Area

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return self.area.holds(*rows[["latitude", "longitude"]].to_numpy(float, na_value=np.nan).T)

    def __str__(self) -> str:
        return str(self.area)


@dataclass(frozen=True)
class Untested(Condition):
    """A well with no test result in the file, whose key is not among those `visited` since."""

    visited: tuple[str, ...] = ()

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        unlabelled = rows.filter(["label"]).isna().to_numpy().all(axis=1)
        return unlabelled & ~rows["well_key"].isin(self.visited).to_numpy()

    def __str__(self) -> str:
        return "not yet tested"


@dataclass(frozen=True)
class NearWells(Condition):
    """A sample with a well inside the radius that it was scored with."""

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        return near_wells(rows).to_numpy()

    def __str__(self) -> str:
        return "a well nearby"


@dataclass(frozen=True, init=False)
class Filter:
    """Which scored wells or samples are listed. `str` gives it in words.

    Parameters
    ----------
    *conditions : Condition
        All must hold. With none, every row passes, scored or not.

    Examples
    --------
    >>> wells = pd.DataFrame({"p25": [0.7, 0.7, 0.2], "licensee": ["Acme", "Brown", "Acme"]})
    >>> chosen = Filter(Threshold(0.6, "p25"), OneOf("licensee", ("Acme",)))
    >>> chosen.mask(wells).tolist()
    [True, False, False]
    >>> print(chosen.without_score())
    licensee Acme
    """

    conditions: tuple[Condition, ...]

    def __init__(self, *conditions: Condition) -> None:
        object.__setattr__(self, "conditions", conditions)

    def __str__(self) -> str:
        return "; ".join(map(str, self.conditions))

    def mask(self, rows: pd.DataFrame) -> np.ndarray:
        """Which of the scored `rows` pass."""
        keep = np.ones(len(rows), bool)
        for condition in self.conditions:
            keep &= condition.mask(rows)
        return keep

    def without_score(self) -> "Filter":
        """The conditions that do not rest on the score, so that a random sample of what passes is fair."""
        return Filter(*(condition for condition in self.conditions if not condition.on_score))

    def warnings(self, rows: pd.DataFrame) -> list[str]:
        """The high-methane samples that only the lack of a nearby well keeps off the list."""
        if NearWells() not in self.conditions:
            return []
        others = Filter(*(condition for condition in self.conditions if condition != NearWells()))
        return passed_over(rows[others.mask(rows) & ~NearWells().mask(rows)])


@dataclass(frozen=True)
class UnsavedRun:
    """What `about` needs to know of scores that are in no workspace. `others` are second files, by role."""

    reading: Reading
    model_name: str
    synthetic: bool
    settings: Mapping[str, Any]
    others: Mapping[str, Path | None] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, dict[str, str]]:
        files = {"table": {"name": self.reading.name, "sha256": self.reading.sha256}}
        for role, path in self.others.items():
            if path:
                files[role] = {"name": path.name, "sha256": hashlib.sha256(path.read_bytes()).hexdigest()}
        return files


def about(
    run: SavedRecord | UnsavedRun, model_summary: Sequence[str] = (), shown: Filter | None = None
) -> dict[str, str]:
    r"""What an export says of where it came from, for the `about` of `write_table`.

    Parameters
    ----------
    run : SavedRecord or UnsavedRun
    model_summary : sequence of str, optional
        The lines of the model's card.
    shown : Filter, optional
        What chose the exported rows.

    Examples
    --------
    >>> from leakcore.tables.reading import Upload
    >>> from leakcore.wells import read_wells
    >>> run = UnsavedRun(read_wells(Upload("w.csv", b"well_id,licensee\nA,Acme\n")), "Mine", False, {})
    >>> facts = about(run, shown=Filter(Untested()))
    >>> facts["Input file"], facts["Shown"]
    ('w.csv', 'not yet tested')
    """
    facts = {"Data": "SYNTHETIC: nothing here describes a real place."} if run.synthetic else {}
    version = __version__
    if isinstance(run, SavedRecord):
        facts["Run"], version = run.label, run.written_by
    facts["Model"] = run.model_name
    for role, file in run.files.items():
        topic = "Input" if role == "table" else role.capitalize()
        facts |= {f"{topic} file": file["name"], f"{topic} SHA-256": file["sha256"]}
    facts["Settings"] = ", ".join(f"{name} {value}" for name, value in run.settings.items())
    facts["Made with"] = f"leakcore {version}"
    if shown is not None:
        facts["Shown"] = str(shown) or "all rows"
    if model_summary:
        facts["About the model"] = "\n".join(model_summary)
    return facts
