import pytest

from leakcore.metrics import auc
from leakcore.wells.cross_validation import cross_validate
from leakcore.wells.splits import folds
from leakcore.wells.studies import compare_choices
from leakcore.wells.studies.evaluation import on_choices
from tests.wells.studies.planted import LOGISTIC, planted


def test_trees_win_where_risk_is_u_shaped_and_retraining_delivers_that_auc():
    wells = planted(800, lambda table: 1.5 * table["depth"] ** 2 - 1.5)
    choices = compare_choices(wells, LOGISTIC, 1.0)
    assert choices.winner.gain.low > 0.1
    assert "Another vote wins" in on_choices(choices, 1.0, None)[0].text
    retrained = cross_validate(wells, folds(wells, 0), choices.winner.members, 1.0, 0)
    assert auc(wells.serious, retrained) == pytest.approx(choices.winner.auc, abs=1e-4)


@pytest.mark.parametrize("seed", range(2))
def test_nothing_wins_over_the_right_model(seed):
    choices = compare_choices(planted(500, seed=seed), LOGISTIC, 1.0)
    assert len(choices.others) == 6 + 15 - 1
    assert [finding.tone for finding in on_choices(choices, 1.0, 1.1)] == ["good"]


def test_a_ratio_far_from_the_crossing_is_named():
    (finding,) = on_choices(compare_choices(planted(500), LOGISTIC, 3.0), 3.0, 1.1)
    assert "above specificity. They meet near 1.1" in finding.text
