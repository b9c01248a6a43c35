from dataclasses import replace

import pytest

from leakcore.wells.studies import validate
from leakcore.wells.studies.evaluation import on_skill
from tests.wells.studies.planted import LOGISTIC, planted


@pytest.mark.parametrize(
    ("cause", "words", "tone"),
    [("depth", "The model beats testing the oldest", "good"), ("age_months", "does not beat age", "warning")],
)
def test_the_verdict_against_age_follows_the_truth(cause, words, tone):
    skill = validate(planted(1000, lambda table: 1.2 * table[cause]), LOGISTIC, 1.0).skill
    (finding,) = on_skill(skill)
    assert words in finding.text
    assert finding.tone == tone


def test_labels_that_are_noise_are_no_better_than_chance():
    skill = validate(planted(600, lambda table: 0 * table["depth"]), LOGISTIC, 1.0).skill
    assert "not clearly better than picking wells at random" in on_skill(skill)[0].text


def test_without_ages_there_is_no_baseline():
    wells = planted(400)
    wells = replace(wells, features=wells.features[1:], table=wells.table.drop(columns="age_months"))
    validation = validate(wells, LOGISTIC, 1.0)
    assert validation.age_gains is None
    assert "no ages" in on_skill(validation.skill)[0].text
