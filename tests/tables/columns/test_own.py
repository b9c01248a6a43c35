import numpy as np
import pandas as pd
import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.columns import column_called, read_own
from leakcore.tables.columns.fields import Field
from leakcore.tables.reading import Ambiguous, ReadOptions


def own(values, header="Mine", **how):
    return read_own(pd.DataFrame({header: values}, index=np.arange(len(values)) * 2), header, **how)


@pytest.mark.parametrize(
    ("given", "kind", "values"),
    [
        (["1,5", None, "n/a", "-999", "2"], "number", [1.5, None, None, None, 2]),
        (["Y", "n", None], "flag", [1, 0, None]),
        ([True, False], "flag", [1, 0]),
        ([1.5, np.nan], "number", [1.5, None]),
        (["25/04/2001"], "date", [pd.Timestamp("2001-04-25")]),
        (["Full", "None", "n/a", "Total"], "category", ["full", "none", None, "total"]),
        (["007", "012"], "category", ["007", "012"]),
    ],
)
def test_a_column_is_typed_by_its_values_and_keeps_every_row(given, kind, values):
    column = own(given)
    assert column.field.kind == kind and column.values.index.tolist() == list(range(0, 2 * len(given), 2))
    assert [None if pd.isna(value) else value for value in column.values] == values


def test_a_bad_cell_is_recorded_and_an_earlier_field_converts_the_unit():
    trained = own(["1", "2", "3", "4", "deep"], "Top (m)")
    assert trained.problems[["row", "value"]].to_numpy().tolist() == [[5, "deep"]]
    assert own(["100", "7 m", "-9999"], "Top (ft)", field=trained.field).values.dropna().tolist() == [
        30.48,
        7,
    ]


def test_an_open_date_order_is_asked():
    with pytest.raises(Ambiguous):
        own(["03/04/2001"])
    assert own(["03/04/2001"], options=ReadOptions(dates="day-first")).values[0].month == 4


def test_a_column_is_found_by_any_spelling():
    table = pd.DataFrame(columns=["Perf Top (ft)", "COUNTY"])
    assert [column_called(table, asked) for asked in ("perf_top", "County")] == list(table)
    with pytest.raises(LeakcoreError, match='nearest are "COUNTY"'):
        column_called(table, "COUNTRY")


def test_names_with_two_kinds_of_separator_are_no_dates():
    assert own(["1/2-1", "1/3-13"]).field.kind == "category"


def test_milliseconds_that_pandas_wrote_as_decimals_are_dates():
    assert own(["86400000000.0"], field=Field("d", "D", kind="date")).values[0] == pd.Timestamp("1972-09-27")
