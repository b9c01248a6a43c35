import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.tables.columns.cells import read_cells
from leakcore.tables.columns.numbers import decimal_mark, parse_numbers
from leakcore.tables.reading import Ambiguous, Upload


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("1,234.5", ".", 1234.5),
        ("1 234 567,5", ",", 1234567.5),
        ("1\u202f234,5", ",", 1234.5),
        ("1'234.5", ".", 1234.5),
        ("1.234", ",", 1234),
        ("1,5E-3", ",", 0.0015),
        ("+.5", ".", 0.5),
        ("\u221212.5", ".", -12.5),
        ("(1,200)", ".", -1200),
        ("12.5-", ".", -12.5),
        ("１２．５", ".", 12.5),
    ],
)
def test_spellings(text, mark, number):
    assert parse_numbers(pa.array([text, "junk"]), mark)[0] == number


@pytest.mark.parametrize(
    "text", ["1,5", "12,34,56", "1.2.3", "inf", "nan", "1e999", "0x1F", "1_000", "-", "10³", "1 2"]
)
def test_what_is_no_number(text):
    assert np.isnan(parse_numbers(pa.array([text]))[0])


@given(st.floats(-1e9, 1e9), st.sampled_from([",.", ".,", " ,", " .", "'."]))
def test_any_number_comes_back_under_any_marks(number, marks):
    text = f"{number:,.4f}".translate(str.maketrans(",.", marks))
    assert parse_numbers(pa.array([text]), marks[1])[0] == float(f"{number:.4f}")


@given(st.lists(st.none() | st.text() | st.text("019.,-+eE() '")), st.sampled_from(".,"))
def test_any_text_gives_a_finite_number_or_a_blank(texts, mark):
    numbers = parse_numbers(pa.array(texts, pa.string()), mark)
    assert len(numbers) == len(texts) and not np.isinf(numbers).any()


def mark_of(text, options=None):
    return decimal_mark(read_cells(Upload("t.csv", text.encode()), options), "a")


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("a;b\n1,234;x\n2,5;y\n", ","),
        ("a;b\n1.234;2,5\n", ","),
        ("a;b\n1.234;2.5\n", "."),
        ("a;b\n0,123;x\n", ","),
        ("a,b\n1.234,x\n", "."),
        ('a,b\n"1,234",2.5\n', "."),
        ('a,b\n"1,234,567",x\n', "."),
    ],
)
def test_the_file_shows_its_decimal_mark(text, mark):
    assert mark_of(text) == mark


@pytest.mark.parametrize(
    "text", ["a;b\n1.234;x\n", "a\tb\n1,234\tx\n", "a;b\n1,5;x\n2.5;x\n3.5;x\n1,234;x\n"]
)
def test_a_mark_that_it_does_not_show_is_asked(text):
    with pytest.raises(Ambiguous, match=r"1.234.*@decimal=comma") as asked:
        mark_of(text)
    assert [mark_of(text, answer) for answer in asked.value.choices.values()] == [".", ","]
