from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from leakcore import LeakcoreError
from leakcore.demo import synthetic_wells
from leakcore.tables.reading import ReadOptions
from leakcore.wells import TrainSettings, load_model, read_wells, score_wells, train
from leakcore.wells.target_leakage import question_about
from leakcore.wells.training import training_wells
from tests.wells.simple import labels, simple_wells

GIVEAWAYS = {
    "copy": lambda bad, random: np.where(bad, "A", "B"),
    "noisy number": lambda bad, random: bad * 5 + random.normal(size=len(bad)),
    "blank unless serious": lambda bad, random: np.where(bad, random.normal(size=len(bad)), np.nan),
    "middle of the range": lambda bad, random: (
        np.where(bad, 0, random.choice([-2, 2], len(bad))) + random.normal(0, 0.1, len(bad))
    ),
    "for half of the serious": lambda bad, random: np.where(bad & (random.random(len(bad)) < 0.5), 1.0, 0.0),
}


@pytest.mark.parametrize("kind", GIVEAWAYS)
def test_a_column_that_gives_the_label_away_is_named(history, kind):
    column = GIVEAWAYS[kind](history.outcome == "serious", np.random.default_rng(0))
    with pytest.raises(LeakcoreError, match='"Code 7" gives the label away'):
        training_wells(
            read_wells(history.table.assign(**{"Code 7": column})), TrainSettings(features=("Code 7",))
        )


@pytest.mark.parametrize(
    "header",
    [
        "Flow Rate (m3/day)",
        "Shut-In Pressure",
        "ShutInPressure_kPa",
        "Resolution",
        "Vent flow (m3/day)",
        "Buildup pressure kPa",
        "Leak found",
        "Casing repairs before 2010",
    ],
)
def test_a_name_alone_prompts_a_question_and_no_refusal(history, header):
    reading = read_wells(
        history.table.assign(**{header: np.arange(1500) % 7}), ReadOptions({header: "ignore"})
    )
    assert header in [
        feature.name for feature in training_wells(reading, TrainSettings(features=header)).features
    ]
    assert "known before the test?" in question_about(header)


def test_the_label_is_no_feature(history):
    with pytest.raises(LeakcoreError, match="outcome of the leak test"):
        training_wells(history.reading(), TrainSettings(features="label"))


def test_a_property_recorded_only_for_serious_wells_is_named(history):
    table = history.table.assign(
        measured_depth_m=history.table["measured_depth_m"].where(history.outcome == "serious")
    )
    with pytest.raises(LeakcoreError, match='"Measured depth" gives the label away'):
        training_wells(read_wells(table), TrainSettings())


def test_honest_columns_pass_even_with_a_value_for_each_well(history):
    table = history.table.assign(Ticket=[f"t{n}" for n in range(1500)], Forecast=history.true_risk)
    wells = training_wells(read_wells(table), TrainSettings(features=("Ticket", "Forecast", "latitude")))
    assert [feature.name for feature in wells.features if feature.requested] == ["Ticket", "Forecast"]


def test_a_status_that_only_serious_wells_have_is_named(history):
    ordered = (history.outcome == "serious") & (np.arange(1500) % 2 == 0)
    table = history.table.assign(
        licence_status=np.where(ordered, "Repair order", history.table["licence_status"])
    )
    with pytest.raises(LeakcoreError, match='"Licence status" gives the label away'):
        training_wells(read_wells(table), TrainSettings())


def test_a_column_that_tells_which_wells_leak_at_all_is_named():
    wells = synthetic_wells(1500, tested=True, leak_rate=0.4)
    table = wells.table.assign(Gauge=(wells.outcome != "no leak") * np.arange(1.0, 1501))
    with pytest.raises(LeakcoreError, match='"Gauge" gives the label away'):
        training_wells(read_wells(table), TrainSettings(features=("Gauge",)))


@pytest.mark.parametrize("header", ["Well class", "Cement class", "Lahee Classification"])
def test_a_class_of_well_is_no_test_outcome(header):
    assert not question_about(header)


def inspected(seed, changed, tested=1500, chosen_by_age=False):
    """Tested and untested wells. Visits rise with age, and with risk or, if `changed`, after a finding."""
    random = np.random.default_rng(seed)
    table, odds = simple_wells(tested + 3000, random)
    usual = random.poisson(np.exp(0.7 + 0.3 * odds))
    serious = random.random(len(table)) < expit(odds - 1.8 + (0 if changed else 0.5) * (usual - 2))
    order = np.argsort(-odds + random.normal(size=len(table))) if chosen_by_age else np.arange(len(table))
    known = np.isin(np.arange(len(table)), order[:tested])
    raised = changed * (serious & known) * random.poisson(2, len(table))
    return table.assign(Visits=usual + raised, label=pd.Series(labels(serious)).where(known))


USING_VISITS = TrainSettings("logistic", 1.0, "Visits")


@pytest.mark.parametrize("seed", range(5))
def test_a_count_raised_by_a_finding_is_caught_by_the_untested_wells(seed):
    table = inspected(seed, changed=True)
    tested, untested = (read_wells(table[table["label"].isna() == side]) for side in (False, True))
    for reading, others in ((read_wells(table), None), (tested, untested)):
        with pytest.raises(LeakcoreError, match='test seems to have changed "Visits"'):
            training_wells(reading, USING_VISITS, untested=others)
    assert len(training_wells(read_wells(table), replace(USING_VISITS, vouched="visits"))) == 1500


@pytest.mark.parametrize("chosen_by_age", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_an_honest_count_passes_even_if_old_wells_were_tested_first(seed, chosen_by_age):
    reading = read_wells(inspected(seed, changed=False, chosen_by_age=chosen_by_age))
    assert len(training_wells(reading, USING_VISITS)) == 1500


@pytest.mark.parametrize("otherwise", ["N", None])
def test_a_flag_that_no_untested_well_has_is_caught(otherwise):
    table = inspected(0, changed=False)
    flags = pd.Series(np.where(np.arange(len(table)) % 4, "N", "Y")).where(table["label"].notna(), otherwise)
    with pytest.raises(LeakcoreError, match="same for every untested well"):
        training_wells(read_wells(table.assign(Visits=flags)), USING_VISITS)


@pytest.mark.slow
@pytest.mark.parametrize("changed", [True, False])
def test_untested_wells_that_come_only_to_be_scored_are_promised_no_false_finds(changed):
    table = inspected(0, changed)
    model = load_model(train(read_wells(table.dropna(subset="label")), USING_VISITS).to_bytes())
    scores = score_wells(read_wells(table[table["label"].isna()]), model, realizations=2)
    assert np.isnan(scores.calibrated).all() == changed == ("changed" in " ".join(scores.summary()))
