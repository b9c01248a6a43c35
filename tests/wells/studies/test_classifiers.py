from dataclasses import replace

import numpy as np
import pytest

from leakcore.wells.splits import split
from leakcore.wells.studies import compare_classifiers
from leakcore.wells.studies.classifiers import CLASSIFIERS, DUMMY
from leakcore.wells.studies.measures import SETS
from tests.wells.studies.planted import LOGISTIC, planted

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
