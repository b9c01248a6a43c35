"""The criteria of a priority: what each measures at a well, and how that is scaled from 0 to 100."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, cast, get_args

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.geo.layers import Layer, find_layer
from leakcore.tables.columns import column_called, keyword, read_own
from leakcore.wells.ages import age_years

Kind = Literal["model", "age", "high", "low", "is", "near", "count"]

MIDDLE = 50.0
MAX_KM = 500.0
_FORMS = "model, age, high:COLUMN, low:COLUMN, is:COLUMN:VALUE, near:LAYER or count:LAYER:KM"


@dataclass(frozen=True)
class Criterion:
    """One thing that makes a well more urgent.

    Parameters
    ----------
    kind : str
        `model`, `age`, `high`, `low`, `is`, `near` or `count`.
    subject : str
        The column or layer, for the last five.
    value : str
        What the column `is`, or the radius of a `count` in km.

    Examples
    --------
    >>> Criterion.parse("count:homes:1.5").label
    'More homes within 1.5 km'
    """

    kind: Kind
    subject: str = ""
    value: str = ""

    @classmethod
    def parse(cls, text: str) -> "Criterion":
        """Undo `str`."""
        kind, _, subject = text.partition(":")
        kind, value = kind.strip().lower(), ""
        if kind in ("is", "count"):
            subject, _, value = subject.partition(":")
        return cls(cast(Kind, kind), subject.strip(), value.strip())

    def __post_init__(self) -> None:
        parts = {"model": 0, "age": 0, "is": 2, "count": 2}.get(self.kind, 1)
        if self.kind not in get_args(Kind) or (bool(self.subject), bool(self.value)) != (
            parts > 0,
            parts > 1,
        ):
            raise LeakcoreError(f'"{self}" is not a criterion. Use {_FORMS}.')
        if self.kind == "count" and not 0 < pd.to_numeric(self.value, errors="coerce") <= MAX_KM:
            raise LeakcoreError(
                f'The radius in "{self}" must be a number of km, above 0 and up to {MAX_KM:g}.'
            )

    def __str__(self) -> str:
        return ":".join(filter(None, (self.kind, self.subject, self.value)))

    @property
    def label(self) -> str:
        """What raises the priority, in words."""
        return {
            "model": "Higher model score",
            "age": "Older",
            "high": f"Higher {self.subject}",
            "low": f"Lower {self.subject}",
            "is": f"{self.subject} is {self.value}",
            "near": f"Nearer to {self.subject}",
            "count": f"More {self.subject} within {self.value} km",
        }[self.kind]


@dataclass(frozen=True, eq=False)
class Measurement:
    """A criterion at each well. `urgency` rises with it and is NaN where unknown; `facts` say it in words."""

    criterion: Criterion
    urgency: np.ndarray
    facts: pd.Categorical
    columns: Mapping[str, np.ndarray]
    """What was measured, where the wells' own table does not already hold it."""

    def scaled(self) -> np.ndarray:
        """From 0 for the least urgent to 100 for the most, by rank, so that one wild value moves no other.

        Equal values share their mean rank. An unknown value takes the middle, as do all if none differs.
        """
        known, scaled = ~np.isnan(self.urgency), np.full(len(self.urgency), MIDDLE)
        _, level, counts = np.unique(self.urgency[known], return_inverse=True, return_counts=True)
        if len(counts) > 1:
            ranks = np.cumsum(counts) - counts / 2
            scaled[known] = (100 * (ranks - ranks[0]) / (ranks[-1] - ranks[0]))[level]
        return scaled


def measure(wells: pd.DataFrame, criterion: Criterion, layers: Mapping[str, Layer]) -> Measurement:
    """Take a criterion's value at each well. One that no well has a value for is refused."""
    subject, columns = criterion.subject, {}
    match criterion.kind:
        case "model":
            if "balanced_probability" not in wells:
                raise LeakcoreError('The criterion "model" needs wells that a model has scored.')
            urgency = wells["balanced_probability"].to_numpy(float, na_value=np.nan)
            facts = _facts(urgency.round(2), "model score {:.2f}", "not scored by the model")
        case "age":
            urgency = age_years(wells)
            facts = _facts(np.floor(urgency), "{:.0f} years old", "age not recorded")
        case "high" | "low":
            urgency, facts = _quantity(wells, subject)
            urgency = urgency if criterion.kind == "high" else -urgency
        case "is":
            urgency, facts = _category(wells, criterion)
        case "near":
            km = columns[f"{subject}_km"] = (
                find_layer(subject, layers).index.distance_km(_places(wells)).round(3)
            )
            shown = np.where(km < 1, km.round(2), km.round(1))
            urgency, facts = -km, _facts(shown, f"{{:g}} km from {_literal(subject)}", "no location")
        case "count":
            urgency = find_layer(subject, layers).index.count_within(_places(wells), float(criterion.value))
            columns[f"{subject}_within_{criterion.value}_km"] = urgency
            words = f"{_literal(subject)} within {criterion.value} km: {{:,.0f}}"
            facts = _facts(urgency, words, "no location")
    if np.isnan(urgency).all():
        raise LeakcoreError(f'No well can be ranked by "{criterion}": {facts[0]}. Choose another criterion.')
    return Measurement(criterion, urgency, facts, columns)


def _places(wells: pd.DataFrame) -> np.ndarray:
    return wells[["latitude", "longitude"]].to_numpy(float, na_value=np.nan)


def _quantity(wells: pd.DataFrame, asked: str) -> tuple[np.ndarray, pd.Categorical]:
    name = column_called(wells, asked)
    values, unknown = read_own(wells, name).values, f"{name} not recorded"
    if values.dtype.kind == "M":
        days = ((values - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy(float)
        return days, _facts(values, f"{_literal(name)} {{:%Y-%m-%d}}", unknown)
    if values.dtype.kind not in "fiub":
        raise LeakcoreError(
            f'"{name}" holds neither numbers nor dates. Rank by one of its values: is:{name}:VALUE.'
        )
    numbers = values.to_numpy(float, na_value=np.nan)
    return numbers, _facts(numbers, f"{_literal(name)} {{:,.7g}}", unknown)


def _category(wells: pd.DataFrame, criterion: Criterion) -> tuple[np.ndarray, pd.Categorical]:
    name = column_called(wells, criterion.subject)
    codes, values = pd.factorize(wells[name])
    matching = np.array([keyword(str(value)) == keyword(criterion.value) for value in values], float)
    if not matching.any():
        raise LeakcoreError(f'No well has "{criterion.value}" under "{name}". Check its spelling.')
    return np.append(matching, np.nan)[codes], _facts(
        wells[name], f"{_literal(name)} is {{}}", f"{name} not recorded"
    )


def _facts(values: np.ndarray | pd.Series, template: str, unknown: str) -> pd.Categorical:
    codes, distinct = pd.factorize(values)
    return pd.Categorical([*map(template.format, distinct), unknown]).take(codes)


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
