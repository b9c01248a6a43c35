import pandas as pd
import pytest

from leakcore.water.statuses import rule_flags
from tests.water.waters import read

AT_EVERY_LIMIT = {"CH4": 10, "Cl": 30, "Ca": 13, "Na": 25, "Fe": 0.3, "SO4": 6}


@pytest.mark.parametrize(
    ("change", "flag"),
    [
        ({}, True),
        ({"CH4": 9.9}, False),
        ({"Cl": 30.1}, False),
        ({"Ca": 12.9}, False),
        ({"Fe": 0.29}, True),
        ({"SO4": 5.9}, True),
        ({"Fe": 0.29, "SO4": 5.9}, False),
        ({"Fe": "<0.5", "SO4": "<10"}, False),
        ({"CH4": "<20"}, False),
        ({"Ca": "<20"}, False),
        ({"Cl": "<5", "Na": "<1"}, True),
        ({"Fe": ""}, True),
        ({"Fe": "", "SO4": 1}, pd.NA),
        ({"Cl": ""}, pd.NA),
        ({"Cl": "", "CH4": 1}, False),
    ],
)
def test_the_older_screen(change, flag):
    assert rule_flags(read(AT_EVERY_LIMIT | change).data).tolist()[0] is flag
