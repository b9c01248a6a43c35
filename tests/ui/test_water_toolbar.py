import pytest

from leakcore.ui.water.ranking import SampleFilter
from leakcore.water import score
from tests.water.waters import BRINY, FRESH, read


@pytest.mark.parametrize(
    ("chosen", "kept"),
    [
        (SampleFilter(), [0, 1, 2, 3]),
        (SampleFilter(at_least=0.0), [0, 1]),
        (SampleFilter(at_least=0.8), [0]),
        (SampleFilter(high=True), [0, 1, 3]),
        (SampleFilter(high=True, hazards=("immediate action", "low")), [1]),
        (SampleFilter(statuses=("insufficient data",)), [3]),
        (SampleFilter(rule_flag=True), [0]),
        (SampleFilter(search="S2"), [2]),
    ],
)
def test_every_condition_must_hold_and_is_put_in_words(chosen, kept):
    scored = score(read(FRESH, BRINY, FRESH | {"CH4": 1}, FRESH | {"Na": ""})).sort_index()
    assert scored.index[chosen.mask(scored)].tolist() == kept
    assert bool(chosen.conditions()) == (chosen != SampleFilter())
