import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.tables.columns.cells import read_cells
from leakcore.tables.columns.dates import read_dates
from leakcore.tables.reading import Ambiguous, ReadOptions


def read(texts, options=None, header="When", **others):
    cells = read_cells(pd.DataFrame({"Row": range(len(texts)), header: texts, **others}), options)
    return read_dates(cells, header).astype("M8[D]").astype(str).tolist(), cells.problems.frame()


SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%Y-%m-%dT23:59:59.5-07:00", "%Y-%m-%d 00:00:00", "%d-%b-%Y"),
    *("%d %B %Y", "%B %d, %Y", "%A, %b %d %Y", "%Y-%b-%d", "%d%b%Y:00:00:00", "%d.%m.%Y", "%d/%m/%Y 1:05 PM"),
]


@pytest.mark.slow
@given(
    st.lists(
        st.tuples(st.dates(datetime.date(1902, 1, 1), datetime.date(2090, 1, 1)), st.sampled_from(SPELLINGS)),
        min_size=1,
    )
)
def test_any_mix_of_spellings_comes_back(dated):
    dates, problems = read([day.strftime(spelling) for day, spelling in dated], ReadOptions(day_first=True))
    assert dates == [str(day) for day, _ in dated] and problems.empty


@pytest.mark.parametrize(
    ("text", "date", "action"),
    [
        ("00000000", "NaT", "placeholder"),
        ("0000-00-00", "NaT", "placeholder"),
        ("1/01/1800", "NaT", "placeholder"),
        ("1900-01-01", "NaT", "placeholder"),
        ("9999-12-31", "NaT", "placeholder"),
        ("2021-02-30", "NaT", "not a date"),
        ("13/13/2001", "NaT", "not a date"),
        ("spring", "NaT", "not a date"),
        ("57", "NaT", "not a date"),
        ("1987", "1987-07-01", "no day"),
        ("Sept 1987", "1987-09-15", "no day"),
        ("05-Mar-87", "1987-03-05", "two-digit year"),
    ],
)
def test_what_is_not_plainly_a_date_is_recorded(text, date, action):
    dates, problems = read([text, "n/a"])
    assert dates == [date, "NaT"]
    assert problems["value"].tolist() == [text] and action in problems["action"][0]


def test_a_spreadsheets_day_numbers():
    assert read(["19,980,321"])[0] == ["1998-03-21"]
    assert read(["35875", "44562.5", "1998"])[0] == ["1998-03-21", "2022-01-01", "1905-06-20"]


@pytest.mark.parametrize(
    ("how", "date"),
    [
        ({"texts": ["03/04/2001", "25/04/2001"]}, "2001-04-03"),
        ({"texts": ["03/04/2001", "04/25/2001"], "options": ReadOptions(day_first=True)}, "2001-03-04"),
        ({"texts": ["03/04/2001"], "Other": ["4/25/2001"]}, "2001-03-04"),
        ({"texts": ["03/04/2001"], "header": "When (dd/mm/yyyy)"}, "2001-04-03"),
        ({"texts": ["04/04/2001"]}, "2001-04-04"),
    ],
)
def test_the_file_shows_its_order(how, date):
    assert read(**how)[0][0] == date


@pytest.mark.parametrize("texts", [["03/04/2001"], ["03/04/2001", "25/04/2001", "04/25/2001"]])
def test_an_order_that_it_does_not_show_is_asked(texts):
    with pytest.raises(Ambiguous, match=r"03/04/2001.*day first") as asked:
        read(texts)
    assert [read(texts, answer)[0][0] for answer in asked.value.choices.values()] == [
        "2001-04-03",
        "2001-03-04",
    ]


@pytest.mark.slow
@given(st.lists(st.text() | st.text("0123456789-/. :TMar"), min_size=1))
def test_any_text_gives_a_date_or_a_blank(texts):
    dates, _ = read(texts, ReadOptions(day_first=False))
    assert all(date == "NaT" or "1801" <= date <= "2100" for date in dates)


def test_two_digit_years_may_come_first():
    assert read(["98/03/21", "05/03/21"])[0] == ["1998-03-21", "2005-03-21"]
    assert read(["21/03/98", "21/03/05"])[0] == ["1998-03-21", "2005-03-21"]
    with pytest.raises(Ambiguous, match="Which part of 21/03/05") as asked:
        read(["21/03/05"])
    assert [read(["21/03/05"], way)[0] for way in asked.value.choices.values()] == [
        ["2005-03-21"],
        ["2021-03-05"],
    ]
