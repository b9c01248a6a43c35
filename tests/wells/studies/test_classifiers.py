from dataclasses import replace

import numpy as np
import pytest

from leakcore.metrics import auc
from leakcore.wells.cross_validation import cross_validate
from leakcore.wells.splits import folds, split
from leakcore.wells.studies import compare_choices, compare_classifiers
from leakcore.wells.studies.classifiers import CLASSIFIERS, DUMMY
from leakcore.wells.studies.evaluation import on_choices
from leakcore.wells.studies.measures import SETS
from tests.wells.studies.planted import LOGISTIC, planted

pytestmark = pytest.mark.slow

WELLS = planted(1200, gaps=0.2)


@pytest.fixture(scope="module")
def study():
    return compare_classifiers(WELLS, LOGISTIC, 1.0)


@pytest.mark.parametrize("name", [name for name in CLASSIFIERS if name != DUMMY])
def test_each_classifier_learns_and_resampling_lifts_its_sensitivity(study, name):
    plain, resampled = (study.row(name, how, "training") for how in (False, True))
    assert 0.7 < min(plain["auc"], resampled["auc"]) < 0.82
    assert plain["sensitivity"] + 0.25 < resampled["sensitivity"]
    assert plain["specificity"] > resampled["specificity"]


def test_the_dummy_is_at_chance(study):
    row = study.row(DUMMY, False, "training")
    assert row["low"] < 0.5 < row["high"]


def test_each_confusion_matrix_holds_its_whole_set(study):
    assert len(study.scores) == len(study.curves) == len(CLASSIFIERS) * 2 * 3
    for name, rows in zip(SETS, split(WELLS, 0), strict=True):
        own = study.scores[study.scores["set"] == name]
        assert set(own["tp"] + own["fn"]) == {WELLS.serious[rows].sum()}
        assert set(own["fp"] + own["tn"]) == {(~WELLS.serious[rows]).sum()}


def test_nothing_is_learnt_or_tuned_from_the_test_set(study):
    table, test = WELLS.table.copy(), split(WELLS, 0)[2]
    table.loc[test, ["depth", "casing"]] *= -3
    spoilt = compare_classifiers(replace(WELLS, table=table), LOGISTIC, 1.0).scores
    other = spoilt["set"] != "test"
    assert spoilt[other].equals(study.scores[other])
    assert np.median(spoilt.loc[~other, "auc"]) < 0.4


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
