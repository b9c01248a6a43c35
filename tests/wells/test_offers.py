import numpy as np
import pytest
from scipy.special import expit

from leakcore.wells import TrainSettings, offer_columns, read_wells
from leakcore.wells.offers import offer_lines
from tests.wells.simple import labels, simple_wells

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def reading():
    random = np.random.default_rng(0)
    table, odds = simple_wells(3000, random)
    corrosion, tested = random.normal(size=3000), np.arange(3000) < 1500
    serious = random.random(3000) < expit(odds + corrosion - 2)
    own = {
        "Corrosion": corrosion,
        "Colour": random.choice(["red", "blue"], 3000),
        "Casing repairs before 2010": random.poisson(1, 3000),
        "Orders": random.poisson(2 + 2 * (serious & tested)),
        "Code": np.where(serious, "A", "B"),
        "Country": "Canada",
    }
    return read_wells(table.assign(label=np.where(tested, labels(serious), None), **own))


def test_each_column_is_offered_with_its_gain_or_the_reason_against_it(reading):
    offers = {offer.column: offer for offer in offer_columns(reading)}
    assert offers["Corrosion"].gain.low > 0.02 and not offers["Corrosion"].remark
    assert offers["Colour"].gain.low < 0 < offers["Colour"].gain.high + 0.005
    assert offers["Casing repairs before 2010"].remark.endswith("before the test?")
    assert [name for name, offer in offers.items() if offer.needs_vouching] == ["Orders"]
    assert [name for name, offer in offers.items() if offer.gain is None] == ["Code", "Country"]
    assert len(offer_lines(list(offers.values()))) == 1 + len(offers) == 7


def test_a_column_in_use_is_not_offered_again(reading):
    assert "Corrosion" not in [
        each.column for each in offer_columns(reading, TrainSettings(features="corrosion"))
    ]


def test_a_file_without_other_columns_has_no_offers(history):
    assert offer_lines(offer_columns(history.reading())) == []
