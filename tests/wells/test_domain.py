import numpy as np
import pytest

from leakcore.demo.wells import synthetic_wells
from leakcore.wells import TrainSettings, read_wells, score, train
from leakcore.wells.splits import folds, training_set_of

pytestmark = pytest.mark.slow

QUICK = TrainSettings(members=("logistic",), ratio=1.0)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"latitude": 41.2, "longitude": -77.5}, "Outside the model's area."),
        ({"measured_depth_m": 12_500.0}, "Outside the model's range: measured depth."),
        (
            {"production_casing_grade": "Q125"},
            "Outside the model's known categories: production casing grade.",
        ),
    ],
)
def test_a_strange_well_keeps_its_rank_but_has_no_calibrated_probability(model, fresh, change, reason):
    well = score(read_wells(fresh.table.head(1).assign(**change)), model).iloc[0]
    assert (well["tier"], well["in_domain"], well["note"], well["rank"]) == (
        "outside model",
        False,
        reason,
        1,
    )
    assert 0 < well["balanced_probability"] < 1 and np.isnan(well["calibrated_probability"])


def test_a_well_without_a_location_says_that_its_area_was_not_checked(model, fresh):
    well = score(read_wells(fresh.table.head(1).drop(columns=["latitude", "longitude"])), model).iloc[0]
    assert well["in_domain"] and "area was not checked" in well["note"]


@pytest.mark.parametrize("size", [200, 500, 3000])
@pytest.mark.parametrize("seed", range(3))
def test_at_most_two_percent_of_the_models_own_population_is_marked(size, seed):
    model = train(synthetic_wells(size, seed, tested=True).reading(), QUICK)
    scored = score(synthetic_wells(4000, 9, tested=False).reading(), model, realizations=1)
    assert (~scored["in_domain"]).mean() <= 0.02


def test_at_most_two_percent_of_held_out_real_wells_are_marked(alberta):
    wells, marked = training_set_of(alberta), 0
    for train_rows, test_rows in folds(wells, 0):
        learning, holding = (
            read_wells(alberta.data.loc[wells.table.index[rows]]) for rows in (train_rows, test_rows)
        )
        marked += (~score(holding, train(learning, QUICK), realizations=1)["in_domain"]).sum()
    assert marked <= 0.02 * 499


def test_one_mislocated_training_well_does_not_widen_the_area(history, fresh):
    table = history.table.copy()
    table.loc[0, ["latitude", "longitude"]] = 30.0, -70.0
    far = read_wells(fresh.table.head(1).assign(latitude=41.2, longitude=-77.5))
    assert not score(far, train(read_wells(table), QUICK))["in_domain"].iloc[0]


def test_a_property_that_never_varied_in_training_still_bounds_the_model(history, fresh):
    same = {"horizontal": False, "formation": "Viking", "surface_casing_size_mm": 219.1}
    model, well = train(read_wells(history.table.assign(**same)), QUICK), fresh.table.head(1).assign(**same)
    changes = [{}, {"horizontal": True}, {"formation": "Duvernay"}, {"surface_casing_size_mm": 508.0}]
    inside = [score(read_wells(well.assign(**change)), model)["in_domain"].iloc[0] for change in changes]
    assert inside == [True, False, False, False]
