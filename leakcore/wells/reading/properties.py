"""A well's properties as the models need them: one spelling for each category, and ages from dates."""

import re
from typing import Any

import numpy as np
import pandas as pd

from leakcore.tables.columns import read_categories, read_column
from leakcore.tables.columns.cells import Cells, Match, headers_called
from leakcore.tables.columns.dates import read_dates
from leakcore.tables.columns.fields import Field, key
from leakcore.tables.text import keyword, to_series
from leakcore.wells.reading.fields import AGES_AT

_AGES = {"spud_date": "age_months", "abandonment_date": "months_since_abandonment"}
_STATUSES = {"suspended": "suspension", "reentered": "re-entered"} | {
    key(spelling): status
    for status, spellings in (
        ("reccertified", ("rec certified", "reclamation certified")),
        ("recexempt", ("rec exempt", "reclamation exempt")),
    )
    for spelling in spellings
}
_TRAJECTORIES = (("horiz|^hz?$", (1.0, np.nan)), ("dev|dir|slant|^d$", (0.0, 1.0)), ("vert|^v$", (0.0, 0.0)))
"""Words for a trajectory, and whether it is (horizontal, deviated). Vendors differ on horizontal wells."""


def grade(text: str) -> str:
    """One spelling for a casing grade.

    >>> grade("j055"), grade("J-55"), grade("P 110")
    ('J55', 'J55', 'P110')
    """
    return re.sub(r"(?<!\d)0+(?=\d)", "", key(text).upper())


def read_property(cells: Cells, match: Match, field: Field) -> pd.Series:
    if field.name.endswith("_grade"):
        return read_categories(cells, match.header, grade)
    if field.name == "licence_status":
        return read_categories(cells, match.header, lambda text: _STATUSES.get(key(text), keyword(text)))
    if field.name == "abandonment_type":
        return read_categories(cells, match.header, lambda text: keyword(text.replace("&", " and ")))
    values = read_column(cells, match, field)
    if field.unit in ("mm", "kg/m") and match.unit != field.unit:
        # Metric casing tables round to a tenth, so 9 5/8 inches is the same pipe as their 244.5 mm.
        return values.round(1)
    return values


def months_before(dates: pd.Series) -> np.ndarray:
    """Calendar months from each date to January 2022.

    >>> months_before(pd.Series(pd.to_datetime(["2021-12-31", "2023-01-15", None]))).tolist()
    [1.0, -12.0, nan]
    """
    return (np.datetime64(AGES_AT, "M") - dates.to_numpy().astype("datetime64[M]")) / np.timedelta64(1, "M")


def abandoned_by_status(cells: Cells, matches: dict[str, Match]) -> dict[str, pd.Series]:
    """The abandonment date, if the file has none and its profile says which status means it."""
    rule = cells.profile.extra.get("abandoned") if cells.profile else None
    if not rule or matches.keys() & {"abandonment_date", "months_since_abandonment"}:
        return {}
    status, dated = (headers_called(cells.headers, rule[part]) for part in ("status", "date"))
    if not (status and dated):
        return {}
    cells.notes.append(f'Where "{status[0]}" says abandoned, "{dated[0]}" is taken as the abandonment date.')
    abandoned = to_series(cells.text(status[0])).str.fullmatch(rule["pattern"], case=False)
    return {"abandonment_date": pd.Series(read_dates(cells, dated[0], "abandonment_date")).where(abandoned)}


def derive(cells: Cells, matches: dict[str, Match], columns: dict[str, Any]) -> None:
    """Add the properties that follow from other columns."""
    if _AGES.keys() <= matches.keys():
        early = (columns["abandonment_date"] < columns["spud_date"]).to_numpy()
        cells.note(early, matches["abandonment_date"].header, "before the spud date, but kept")
    for date, age in _AGES.items():
        if date in columns:
            months = pd.Series(months_before(columns[date]), copy=False)
            columns[age] = months.fillna(columns[age]) if age in columns else months
    if "trajectory" in columns:
        kinds = columns["trajectory"].cat
        flags = np.full((len(kinds.categories) + 1, 2), np.nan)
        for pattern, values in reversed(_TRAJECTORIES):
            flags[:-1][np.asarray(kinds.categories.str.contains(pattern), bool)] = values
        unknown = (kinds.codes.to_numpy() >= 0) & np.isnan(flags[kinds.codes, 0])
        cells.note(unknown, matches["trajectory"].header, "not vertical, deviated or horizontal, so not used")
        for place, name in enumerate(("horizontal", "deviated")):
            found = pd.Series(flags[kinds.codes, place])
            columns[name] = columns[name].fillna(found) if name in columns else found
