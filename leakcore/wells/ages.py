"""Ages as people see them, in years as of today. Tables and models count months before a fixed date."""

from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from leakcore.wells.reading.fields import AGES_AT

_DAYS_A_YEAR = 365.25
_MID_MONTH = np.timedelta64(14, "D")


def dates_of(months: ArrayLike, counted_to: str = AGES_AT) -> np.ndarray:
    """The middle of the month that lies so many `months` before a date. NaT where unknown.

    >>> dates_of([1, -12, np.nan]).astype(str).tolist()
    ['2021-12-15', '2023-01-15', 'NaT']
    """
    back = np.round(np.asarray(months, float)).astype("timedelta64[M]")
    return (np.datetime64(counted_to, "M") - back).astype("datetime64[D]") + _MID_MONTH


def spud_dates(table: pd.DataFrame) -> np.ndarray:
    """Each well's spud date: as recorded, or else from its `age_months`. NaT where neither is known."""
    blank = pd.Series(np.nan, table.index)
    recorded = pd.to_datetime(table.get("spud_date", blank)).to_numpy("datetime64[D]")
    counted = dates_of(table.get("age_months", blank).to_numpy(float, na_value=np.nan))
    return np.where(np.isnat(recorded), counted, recorded)


def age_years(table: pd.DataFrame, today: date | None = None) -> np.ndarray:
    """Each well's age in years. NaN where it is unknown, and 0 for a well that is yet to be spudded.

    Parameters
    ----------
    table : DataFrame
        Wells with a `spud_date`, an `age_months`, both or neither.
    today : date, optional

    Examples
    --------
    >>> age_years(pd.DataFrame({"spud_date": ["2015-01-01", None]}), date(2027, 1, 1)).round(1).tolist()
    [12.0, nan]
    """
    return _years(spud_dates(table), today)


def years_since(months: ArrayLike, today: date | None = None, counted_to: str = AGES_AT) -> np.ndarray:
    """The same for any column of months, such as `months_since_abandonment`."""
    return _years(dates_of(months, counted_to), today)


def _years(dates: np.ndarray, today: date | None) -> np.ndarray:
    days = (np.datetime64(today or date.today(), "D") - dates) / np.timedelta64(1, "D")
    # A year can be a day short of the average, and a well is ten years old on its tenth anniversary.
    return np.maximum(np.floor((days + 0.75) / _DAYS_A_YEAR * 1000) / 1000, 0)
