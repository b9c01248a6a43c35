from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from leakcore.wells.studies import validate, validate_by_region, validate_forward
from leakcore.wells.studies.evaluation import on_skill, on_transfer
from leakcore.wells.studies.validation import regions
from tests.wells.studies.planted import LOGISTIC, planted, twice

FOREST = ("random_forest",)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cause", "words", "tone"),
    [("depth", "The model beats testing the oldest", "good"), ("age_months", "does not beat age", "warning")],
)
def test_the_verdict_against_age_follows_the_truth(cause, words, tone):
    skill = validate(planted(1000, lambda table: 1.2 * table[cause]), LOGISTIC, 1.0).skill
    (finding,) = on_skill(skill)
    assert words in finding.text
    assert finding.tone == tone


@pytest.mark.slow
def test_labels_that_are_noise_are_no_better_than_chance():
    skill = validate(planted(600, lambda table: 0 * table["depth"]), LOGISTIC, 1.0).skill
    assert "not clearly better than picking wells at random" in on_skill(skill)[0].text


@pytest.mark.slow
def test_without_ages_there_is_no_baseline():
    wells = planted(400)
    wells = replace(wells, features=wells.features[1:], table=wells.table.drop(columns="age_months"))
    validation = validate(wells, LOGISTIC, 1.0)
    assert validation.age_gains is None
    assert "no ages" in on_skill(validation.skill)[0].text


def days(numbers):
    return pd.Series(pd.Timestamp("2000-01-01") + pd.to_timedelta(numbers, "D"))


def test_regions_are_equal_apart_and_keep_a_well_whole():
    wells = planted(501)
    wells.table.loc[0, "latitude"] = np.nan
    wells = twice(wells)
    numbers = regions(wells)
    assert np.bincount(numbers + 1).tolist() == [2, 200, 200, 200, 200, 200]
    assert (numbers[::2] == numbers[1::2]).all()
    spans = wells.table["latitude"].groupby(numbers).agg(["min", "max"]).drop(-1)
    assert (spans["min"].to_numpy()[1:] > spans["max"].to_numpy()[:-1]).all()


@pytest.mark.slow
def test_a_model_that_only_learns_the_map_fails_in_a_new_region():
    wells = planted(2500, lambda table: 2 * np.sin(4 * table["latitude"]))
    wells.table["noise"] = wells.table["latitude"]
    usual, elsewhere = validate(wells, FOREST, 1.0).skill, validate_by_region(wells, FOREST, 1.0)
    assert usual.auc.value > 0.7
    assert elsewhere.skill.auc.value < 0.56
    assert on_transfer(elsewhere, "Elsewhere", usual)[0].tone == "warning"


@pytest.mark.slow
def test_a_law_that_holds_everywhere_carries_over():
    wells = planted(1500)
    (finding,) = on_transfer(
        validate_by_region(wells, LOGISTIC, 1.0), "There", validate(wells, LOGISTIC, 1.0).skill
    )
    assert finding.tone == "good"


@pytest.mark.slow
def test_a_law_that_reverses_later_is_caught_forward_in_time():
    wells = planted(1000, lambda table: np.where(table.index < 700, 1.5, -1.5) * table["depth"])
    skill = validate_forward(wells, days(np.arange(1000)), LOGISTIC, 1.0).skill
    assert (skill.wells, skill.serious) == (300, wells.serious[700:].sum())
    assert skill.auc.high < 0.35


@pytest.mark.slow
def test_a_well_that_was_tested_before_the_cutoff_is_not_a_later_well():
    wells = twice(planted(500))
    wells.table.index = range(1000)
    dates = days(np.column_stack([np.arange(500), np.full(500, 900)]).ravel())
    assert validate_forward(wells, dates, LOGISTIC, 1.0).skill.wells == 150, (
        "Wells are counted, not their rows."
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("dates", "reason"),
    [
        (None, "no test dates"),
        (days(np.zeros(300)), "only one"),
        (days(np.arange(300) // 296), "fewer than 10"),
    ],
)
def test_forward_validation_says_why_it_cannot_run(dates, reason):
    result = validate_forward(planted(300), dates, LOGISTIC, 1.0)
    assert result.skill is None
    assert reason in result.method


@pytest.mark.slow
def test_wells_without_locations_have_no_regions():
    wells = planted(300)
    wells.table[["latitude", "longitude"]] = np.nan
    assert "location" in validate_by_region(wells, LOGISTIC, 1.0).method
