import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.tables.text import escape_formulas, unescape_formulas


@pytest.mark.parametrize("text", ["=SUM(1)", "+A1", "-2+3", "@cmd", "\t=1", " =1", "-1e5+A1", "'=kept"])
def test_a_formula_gets_an_apostrophe(text):
    assert escape_formulas(pa.array([None, "a", text])).to_pylist() == [None, "a", "'" + text]


@pytest.mark.parametrize("text", ["-114.5", "+3", "-1e-5", "-1,234.5", "-0,5", "--", "00420", "'t Zand", ""])
def test_numbers_and_plain_text_are_untouched(text):
    assert escape_formulas(pa.array([text])).to_pylist() == [text]


@given(st.lists(st.none() | st.text("'=+-@ \t1.e,A")))
def test_every_cell_comes_back_as_it_was(cells):
    assert unescape_formulas(escape_formulas(pa.array(cells, pa.string()))).to_pylist() == cells
