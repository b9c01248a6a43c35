import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.errors import LeakcoreError
from leakcore.water.reading import read_samples
from leakcore.water.reading.remarks import Remark, qualifier


def read_cell(text):
    return read_samples(pd.DataFrame({"Sample": ["A", "B"], "Methane (mg/L)": [text, "1.25"]}))


@pytest.mark.parametrize(
    ("text", "value", "censored"),
    [
        ("17.1", 17.1, False),
        ("1.7E1", 17, False),
        ("<0.005", 0.005, True),
        ("< .005", 0.005, True),
        ("≤0.005", 0.005, True),
        ("<=5e-3", 0.005, True),
        ("ND (0.005)", 0.005, True),
        ("N.D. <0.005", 0.005, True),
        ("0.005 U", 0.005, True),
        ("0.005UJ", 0.005, True),
        ("<5 ug/L", 0.005, True),
        ("17100 µg/L", 17.1, False),
        ("0.02 J", 0.02, False),
        ("E0.02", 0.02, False),
        ("12*", 12, False),
        (">28", 28, False),
    ],
)
def test_a_number_with_remarks(text, value, censored):
    assert read_cell(text).data.loc[0, ["CH4", "CH4_censored"]].tolist() == [value, censored]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        *((text, "no reporting limit") for text in ("ND", "bd", "BDL", "n.d.", "<MDL", "Not detected", "<0")),
        *((text, "zero or negative") for text in ("0", "-0.005", "-3")),
        *(
            (text, "not a number")
            for text in ("14.88;20.00", "10-20", "see note", "(5)", "5 k", "1.2.3", "$4")
        ),
        ("9000", "outside what is possible"),
        ("12 R", "rejected"),
        (">5", "could be high or low"),
        ("40 %LEL", "gas-phase"),
    ],
)
def test_what_is_left_blank_is_named(text, why):
    reading = read_cell(text)
    assert math.isnan(reading.data["CH4"][0]) and not reading.data["CH4_censored"][0]
    (problem,) = reading.problems.itertuples()
    assert problem.value == text and why in problem.action


@pytest.mark.parametrize("text", ["", "NA", "n/a", "-", "not analyzed", "NS"])
def test_no_result_is_no_problem(text):
    reading = read_cell(text)
    assert math.isnan(reading.data["CH4"][0]) and reading.problems.empty


@pytest.mark.parametrize("text", ["J", "BD", "M", "L", "H,D", "E", "Estimated", "SUS"])
def test_qualifiers_of_a_detection(text):
    assert qualifier(text) == Remark.NONE


def test_detection_conditions_of_the_portal(reference):
    conditions = pd.read_csv(reference / "water/formats/wqx_detection_conditions.csv", index_col="Name")
    expected = conditions["TADA.Detection_Type"].map(
        {"Non-Detect": Remark.BELOW, "Over-Detect": Remark.ABOVE, "Other": Remark.NONE}
    )
    expected[["Not Reported", "*Present"]] = Remark.NONE  # neither says that the result is below a limit
    assert {name: qualifier(name) for name in conditions.index} == expected.to_dict()


@pytest.mark.slow
@given(st.text(max_size=12) | st.text("<>0123456789.,-+eE NDUJ()%", max_size=9))
def test_any_cell_gives_a_value_or_a_named_problem(text):
    try:
        reading = read_cell(text)
    except LeakcoreError:
        return
    value = reading.data["CH4"][0]
    assert 0 < value <= 2000 or math.isnan(value)
    if math.isnan(value) and any(digit in text for digit in "12345678"):
        assert len(reading.problems)
