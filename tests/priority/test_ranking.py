import re

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from leakcore import LeakcoreError, wells
from leakcore.geo.layers import Layer
from leakcore.priority import Recipe, rank_wells
from leakcore.priority.ranking import WEIGHT_SPREAD, bands, stays_in_top, summary
from leakcore.randomness import stream

HOMES = {"Homes": Layer("Homes", shapely.points([[-114, 52], [-114, 52.001]]), pd.DataFrame())}


@pytest.fixture
def table():
    return pd.DataFrame(
        {
            "well_id": list("ABCD"),
            "latitude": [52.0, 52.01, 52.1, np.nan],
            "longitude": [-114.0, -114.0, -114.0, np.nan],
            "spud_date": pd.to_datetime(["2000-01-01", "1950-01-01", "1975-01-01", None]),
            "H2S {ppm}": ["5", "9000", None, "40"],
            "Status": ["Orphan", "active ", "ORPHAN", None],
            "Last seen": ["2020-03-01", "1999-12-31", "2010-06-15", None],
        }
    )


@pytest.mark.parametrize(
    ("criterion", "expected"),
    [
        ("age", [0, 100, 50, 50]),
        ("high:H2S {ppm}", [0, 100, 50, 50]),
        ("low:last seen", [0, 100, 50, 50]),
        ("is:status:orphan", [100, 0, 100, 50]),
        ("near:homes", [100, 50, 0, 50]),
        ("count:homes:2", [100, 100, 0, 50]),
    ],
)
def test_each_criterion_runs_from_0_to_100_and_a_gap_takes_the_middle(table, criterion, expected):
    ranked = rank_wells(table, [criterion], HOMES)
    assert ranked["priority"].sort_index().tolist() == expected
    assert ranked["reasons"].str.contains("the middle is taken").sum() == 1


def test_a_priority_is_the_weighted_mean_and_its_reasons_add_up_to_it(table):
    ranked = rank_wells(table, ["age=3", "near:homes=1", "is:Status:orphan=0"], HOMES)
    assert ranked[["well_id", "priority"]].values.tolist() == [["B", 87.5], ["D", 50], ["C", 37.5], ["A", 25]]
    assert re.fullmatch(
        r"\d+ years old \(75 points\); 1 km from homes \(12 points\)", ranked["reasons"].iloc[0]
    )
    assert ranked["homes_km"].iloc[0] == pytest.approx(1.001, abs=0.001)
    assert list(ranked)[:4] == ["rank", "well_id", "priority", "reasons"]


@given(st.integers(0, 999), st.floats(0.01, 100))
def test_neither_row_order_nor_the_size_of_the_weights_counts(seed, factor):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.integers(0, 5, (30, 2)), columns=["x", "y"]).assign(well_id=range(30))
    first = rank_wells(table, ["high:x=2", "low:y=1"], top=5)
    again = rank_wells(
        table.sample(frac=1, random_state=seed), [f"high:x={2 * factor}", f"low:y={factor}"], top=5
    )
    pd.testing.assert_frame_equal(first.drop(columns="reasons"), again.drop(columns="reasons"))
    assert first["priority"].between(0, 100).all() and first["priority"].is_monotonic_decreasing


@given(st.integers(0, 999), st.integers(1, 20))
def test_staying_in_the_top_equals_ranking_every_trial_in_full(seed, top):
    points = np.random.default_rng(seed).uniform(0, 33, (200, 3))
    points = points[np.argsort(-points.sum(axis=1))]
    factors = 1 + stream(0, "weights").uniform(-WEIGHT_SPREAD, WEIGHT_SPREAD, (200, 3))
    places = (-points @ factors.T).argsort(axis=0).argsort(axis=0)
    np.testing.assert_allclose(stays_in_top(points, top, 0), (places < top).mean(axis=1), atol=1e-3)


def test_a_tie_at_the_cut_is_said_and_shares_one_colour(table):
    recipe = Recipe.parse(["is:Status:orphan"])
    ranked = rank_wells(table, recipe, top=1)
    assert "2 wells tie at rank 1" in summary(ranked, recipe, 1)[2]
    assert bands(ranked)[0] == bands(ranked)[1]
    assert not any("tie" in line for line in summary(ranked, recipe, 2))


def test_a_users_column_with_one_of_our_names_is_kept(table):
    ranked = rank_wells(table.assign(Priority=list("wxyz")), ["age"])
    assert ranked["Priority (file)"].sort_index().tolist() == list("wxyz")


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["oldest"], "not a criterion"),
        (["age:x"], "not a criterion"),
        (["count:homes"], "not a criterion"),
        (["count:homes:far"], "radius"),
        (["age=-1"], "0 or more"),
        (["age=1,5"], "0 or more"),
        (["age=0"], "at least one"),
        (["age", "AGE=2"], "twice"),
        (["model"], "a model has scored"),
        (["near:parks"], 'no layer "parks"'),
        (["high:Status"], "neither numbers nor dates"),
        (["is:Status:orfan"], "spelling"),
        (["high:Depth"], "Depth"),
    ],
)
def test_a_mistake_is_named(table, entries, message):
    with pytest.raises(LeakcoreError, match=message):
        rank_wells(table, entries, HOMES)


def test_new_yorks_orphans_are_all_ranked(reference):
    ranked = rank_wells(wells.read_wells(reference / "wells/new_york_orphans.csv"), ["near:towns"])
    assert (len(ranked), ranked["towns_km"].isna().sum()) == (6_808, 184)
    assert ranked["towns_km"].dropna().is_monotonic_increasing
    with pytest.raises(LeakcoreError, match="age not recorded"):
        rank_wells(ranked, ["age"])
