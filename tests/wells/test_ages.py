from datetime import date

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.wells import read_wells
from leakcore.wells.ages import age_years

TODAY = date(2027, 1, 4)


@pytest.mark.parametrize("dropped", [[], ["spud_date"], ["age_months"]])
def test_ages_are_years_as_of_today(dropped):
    table = pd.DataFrame(
        {"well_id": list("ABCD"), "spud_date": ["2015-06-10", "2026-06-10", None, "1884-03-21"]}
    )
    ages = age_years(read_wells(table).data.drop(columns=dropped), TODAY)
    np.testing.assert_allclose(ages, [11.57, 0.57, np.nan, 142.79], atol=0.05)


def test_a_table_without_ages_has_none():
    assert np.isnan(age_years(pd.DataFrame({"well_id": ["A", "B"]}))).tolist() == [True, True]


@given(st.integers(1905, 2030), st.integers(1, 12), st.integers(1, 60))
def test_a_well_comes_of_age_on_its_anniversary(year, month, years):
    table = pd.DataFrame({"spud_date": [pd.Timestamp(year, month, 10)]})
    assert age_years(table, date(year + years, month, 8))[0] < years
    assert age_years(table, date(year + years, month, 10))[0] >= years
