import numpy as np
import pytest

from leakcore import LeakcoreError
from leakcore.demo import synthetic_wells
from leakcore.wells import TrainSettings, read_wells
from leakcore.wells.training import training_wells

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
        "label",
    ],
)
def test_test_outcomes_are_refused_by_name_however_weak(history, header):
    table = history.table if header == "label" else history.table.assign(**{header: np.arange(1500) % 7})
    with pytest.raises(LeakcoreError, match="outcome of the leak test"):
        training_wells(read_wells(table), TrainSettings(features=(header,)))


def test_a_property_recorded_only_for_serious_wells_is_named(history):
    table = history.table.assign(
        measured_depth_m=history.table["measured_depth_m"].where(history.outcome == "serious")
    )
    with pytest.raises(LeakcoreError, match='"Measured depth" gives the label away'):
        training_wells(read_wells(table), TrainSettings())


def test_honest_columns_pass_even_with_a_value_for_each_well(history):
    table = history.table.assign(Ticket=[f"t{n}" for n in range(1500)], Forecast=history.true_risk)
    wells = training_wells(read_wells(table), TrainSettings(features=("Ticket", "Forecast", "latitude")))
    assert len(wells.features) == 25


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
def test_a_class_of_well_is_no_test_outcome(history, header):
    reading = read_wells(history.table.assign(**{header: np.where(np.arange(1500) % 2, "A", "B")}))
    assert training_wells(reading, TrainSettings(features=(header,))).features[-1].name == header
