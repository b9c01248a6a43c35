import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.tables.columns.cells import read_cells
from leakcore.tables.columns.numbers import decimal_mark, parse_numbers
from leakcore.tables.reading import Ambiguous, Upload
from leakcore.tables.units import convert, find_unit, units_for
from leakcore.wells.reading import read_wells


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
    with pytest.raises(Ambiguous, match=r"1.234.*decimal comma") as asked:
        mark_of(text)
    assert [mark_of(text, answer) for answer in asked.value.choices.values()] == [".", ","]


def read_column(header, values, options=None):
    return read_wells(
        pd.DataFrame({"Well": [f"W{at}" for at in range(len(values))], header: values}), options
    )


@pytest.mark.parametrize(
    ("header", "text", "field", "value"),
    [
        ("Total Depth (ft)", "1,000.0", "measured_depth_m", 304.8),
        ("TD_FT", "1000", "measured_depth_m", 304.8),
        ("Depth in feet", "1000", "measured_depth_m", 304.8),
        ("MD [mKB]", "1000", "measured_depth_m", 1000),
        ("Depth", "1000 ft", "measured_depth_m", 304.8),
        ("Surf Csg Size (in.)", "9-5/8", "surface_casing_size_mm", 244.5),
        ("Surface casing size", '5½"', "surface_casing_size_mm", 139.7),
        ("ProdCasingWeight_lb_ft", "17", "production_casing_weight_kg_m", 25.3),
        ("BHT (°F)", "212", "bottom_hole_temperature_c", 100),
        ("bh_temp_f", "32", "bottom_hole_temperature_c", 0),
        ("Cum Oil (bbl)", "1000", "cumulative_oil_m3", 158.987294928),
        ("CumGas_MCF", "1000", "cumulative_gas_e3m3", 28.316846592),
        ("Cumulative gas (MMcf)", "1", "cumulative_gas_e3m3", 28.316846592),
        ("Cumulative gas (10³m³)", "7", "cumulative_gas_e3m3", 7),
        ("Cumulative gas (m3)", "7000", "cumulative_gas_e3m3", 7),
        ("Age (years)", "20", "age_months", 240),
    ],
)
def test_units_convert(header, text, field, value):
    reading = read_column(header, [text])
    assert reading.data[field][0] == pytest.approx(value)
    assert not reading.matches["assumed"].any()


def test_a_header_without_a_unit_takes_the_templates():
    reading = read_column("Depth", ["1000", "2000 ft"])
    assert reading.data["measured_depth_m"].tolist() == [1000, 609.6]
    assert '"Depth" -> measured_depth_m (m, assumed)' in reading.summary()


@pytest.mark.parametrize(
    ("header", "values", "unit", "first"),
    [
        ("Depth", [10_000, 9_000, 8_000], "ft", 3048),
        ("Depth", [5_000, 6_000, 15_000], "ft", 1524),
        ("Surface casing size", [9.625, 8.625], "in", 244.5),
        ("Surface casing size (mm)", [9.625, 8.625], "in", 244.5),
        ("BH Temp", [212, 180], "deg F", 100),
        ("Age", [20, 45], "years", 240),
        ("Depth (fathoms)", [1000], "ft", 304.8),
        ("Cumulative gas (boe)", [1000], "m3", 1),
    ],
)
def test_a_unit_in_doubt_is_asked(header, values, unit, first):
    with pytest.raises(Ambiguous, match="Which unit") as asked:
        read_column(header, values)
    reading = read_column(header, values, asked.value.choices[unit])
    assert reading.data[reading.matches["field"][1]][0] == first
    assert header in read_column(header, values, asked.value.choices["something else"]).own


def test_what_is_no_possible_number_is_blank_and_recorded():
    reading = read_column(
        "Depth (m)", ["900", "800", "700", "n/a", "deep", "0", "-999.25", "9999", "#DIV/0!", "5 kg/m"]
    )
    assert reading.data["measured_depth_m"].count() == 3
    assert reading.problems.query("column != ''")[["row", "action"]].to_numpy().tolist() == [
        [5, "not a number, left blank"],
        [6, "not within 1 to 13,000 m, left blank"],
        [7, "a placeholder for an unknown value, left blank"],
        [8, "a placeholder for an unknown value, left blank"],
        [9, "a formula's error, left blank"],
        [10, "not a number, left blank"],
    ]


@given(st.floats(0.01, 1e6), st.sampled_from(["m", "kg/m", "deg C", "m3", "months"]), st.data())
def test_conversion_goes_there_and_back(value, unit, data):
    other = data.draw(st.sampled_from(units_for(unit)))
    assert find_unit(other.upper()).name == other
    back = convert(convert(np.array([value]), unit, other), other, unit)
    assert back[0] == pytest.approx(value, rel=1e-6, abs=0.02)


@pytest.mark.slow
@given(
    st.text(max_size=8), st.lists(st.text(max_size=6) | st.text("0159 .,/-'\"mftin"), min_size=1, max_size=4)
)
def test_any_unit_and_cells_give_values_or_a_named_problem(unit, texts):
    try:
        reading = read_column(f"Depth ({unit})", texts)
    except Ambiguous as question:
        assert question.choices
    else:
        assert reading.data["measured_depth_m"].dropna().between(1, 13_000).all()
