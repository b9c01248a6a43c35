import io
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leakcore import LeakcoreError
from leakcore.wells import TrainSettings, Unscorable, explain, read_wells, score, score_wells, scoring, train

pytestmark = pytest.mark.slow

FIGURES = [
    "balanced_probability",
    "p25",
    "median",
    "p75",
    "calibrated_probability",
    "tier",
    "reasons",
    "note",
]


def by_id(scored):
    return scored.set_index("well_id")[FIGURES].astype({"note": "str"}).sort_index()


@pytest.fixture(scope="module")
def scored(model, fresh):
    return score(fresh.reading(), model)


def test_the_table_has_the_documented_columns_then_the_users(model, fresh):
    scored = score(
        read_wells(fresh.table.assign(Crew=fresh.table["well_id"].str.lower(), rank="mine")), model
    )
    assert list(scored)[:12] == [
        *(
            "rank",
            "well_id",
            "tier",
            "balanced_probability",
            "p25",
            "median",
            "p75",
            "calibrated_probability",
        ),
        *("in_domain", "latitude", "longitude", "model"),
    ]
    assert list(scored)[-2:] == ["Crew", "rank (file)"]
    assert scored["Crew"].equals(scored["well_id"].str.lower())
    assert list(scored["rank"]) == list(range(1, 1201))
    assert scored["balanced_probability"].is_monotonic_decreasing
    assert (
        scored["calibrated_probability"][scored["missing_properties"] == 0].dropna().is_monotonic_decreasing
    )
    assert scored["synthetic"].all() and "synthetic" in scored["model"].iloc[0]


@settings(max_examples=10)
@given(st.lists(st.integers(0, 1199), min_size=1, max_size=40, unique=True))
def test_a_well_scores_the_same_alone_in_any_order_and_in_any_file(model, fresh, scored, rows):
    part = by_id(score(read_wells(fresh.table.iloc[rows]), model))
    pd.testing.assert_frame_equal(part, by_id(scored).loc[part.index], check_exact=True)


def test_a_column_left_out_is_a_column_left_blank(model, fresh):
    names = ["formation", "bottom_hole_temperature_c", "abandonment_type", "abandonment_date"]
    blank = score(read_wells(fresh.table.assign(**dict.fromkeys(names, np.nan))), model)
    pd.testing.assert_frame_equal(
        by_id(blank), by_id(score(read_wells(fresh.table.drop(columns=names)), model))
    )


def test_counted_density_does_not_depend_on_the_file_being_scored(history, fresh):
    model = train(read_wells(history.table.drop(columns="well_density")), TrainSettings(("logistic",), 1.0))
    whole, part = by_id(score(fresh.reading(), model)), by_id(score(read_wells(fresh.table.head(5)), model))
    assert model.preparation.leaks is not None
    pd.testing.assert_frame_equal(part, whole.loc[part.index])


def test_chunks_and_frames_change_nothing(model, fresh, scored, monkeypatch):
    monkeypatch.setattr(scoring, "_CHUNK_WELLS", 37)
    monkeypatch.setattr(scoring, "_FRAME_ROWS", 500)
    pd.testing.assert_frame_equal(pd.concat(score_wells(fresh.reading(), model).frames()), scored)


def test_a_threshold_keeps_the_top_of_the_list(model, fresh, scored):
    scores = score_wells(fresh.reading(), model)
    pd.testing.assert_frame_equal(
        pd.concat(scores.frames(0.6)).drop(columns="cut_at"), scored[scored["balanced_probability"] > 0.6]
    )
    assert len(pd.concat(scores.frames(1.0))) == 0


def test_only_gaps_spread_the_realizations(scored):
    spread, complete = scored["p75"] - scored["p25"], scored["missing_properties"] == 0
    assert complete.sum() > 100 and (spread[complete] == 0).all()
    assert (spread[~complete] > 0).mean() > 0.95


def test_ties_rank_by_id_whatever_the_order(model, fresh):
    twins = fresh.table.iloc[[0, 0, 0]].assign(well_id=["C", "A", "B"])
    assert list(score(read_wells(twins), model)["well_id"]) == ["A", "B", "C"]


def test_a_well_with_next_to_no_properties_stays_in_the_list_unscored(model, fresh):
    bare = fresh.table.loc[[5], ["well_id", "latitude", "longitude", "measured_depth_m"]]
    reading = read_wells(pd.concat([bare, fresh.table.head(3)]))
    last = score(reading, model).iloc[-1]
    assert (last["well_id"], last["tier"], last["reasons"]) == (bare["well_id"].iloc[0], "not scored", "")
    assert last[["rank", "balanced_probability", "calibrated_probability"]].isna().all()
    assert "fewer than 2" in last["note"]
    with pytest.raises(LeakcoreError, match="fewer than 2"):
        explain(reading, 0, model)
    with pytest.raises(Unscorable, match=r"too few well properties.*Formation"):
        score(read_wells(bare), model)
    assert list(score(read_wells(bare), model, strict=False)["tier"]) == ["not scored"]


@pytest.mark.parametrize("realizations", [0, -1, 10_001])
def test_realizations_past_the_limit_are_refused(model, fresh, realizations):
    with pytest.raises(LeakcoreError, match="from 1 to 10,000"):
        score(fresh.reading(), model, realizations=realizations)


def test_never_abandoned_is_a_value_but_an_abandoned_well_has_a_gap(model, fresh):
    wells = fresh.table.head(2).assign(
        licence_status=["Issued", "Abandoned"], abandonment_type=np.nan, abandonment_date=pd.NaT
    )
    active, closed = (explain(read_wells(wells), n, model).record.set_index("property") for n in (0, 1))
    for name in ("Abandonment type", "Time since abandonment"):
        assert list(active.loc[name, ["value", "imputed"]]) == ["never abandoned", False]
        assert closed.loc[name, "imputed"] and "never" not in closed.loc[name, "value"]


def test_a_high_wells_first_reasons_are_those_that_raise_it(scored):
    assert scored["reasons"].head(100).str.match(r"[^;]*: \+0\.\d\d; [^;]*: \+").all()


def test_a_summary_warns_of_training_wells_and_of_many_wells_outside_the_model(model, history, fresh):
    def summary(reading):
        return " ".join(score_wells(reading, model, realizations=2).summary())

    assert "scores flatter it" in summary(history.reading())
    assert "flatter" not in summary(fresh.reading()) and "not vouched" not in summary(fresh.reading())
    assert "not vouched for: 1,200 wells" in summary(read_wells(fresh.table.assign(latitude=35.0)))


def test_what_the_file_lacks_is_said_even_of_a_stored_table(model, fresh, scored):
    lacking = score(read_wells(fresh.table.drop(columns=["spud_date", "horizontal"])), model, realizations=2)
    said = " ".join(scoring.cautions(pd.read_parquet(io.BytesIO(lacking.to_parquet())), model.card, ""))
    assert "weightiest first: age, horizontal." in said
    assert "lacks" not in " ".join(scoring.cautions(scored, model.card, ""))


def test_wells_older_than_any_in_training_do_not_tie(model, fresh):
    years = range(1885, 1940, 3)
    wells = fresh.table.iloc[[0] * len(years)].assign(spud_date=[pd.Timestamp(year, 6, 1) for year in years])
    for each in (model, None):
        assert (np.diff(score(read_wells(wells), each)["balanced_probability"].sort_index()) < 0).all()


def test_the_seed_hardly_moves_the_top_of_a_real_list_with_few_properties(reference):
    reading = read_wells(reference / "wells" / "aer_st37_well_list.txt")
    tops = [set(score_wells(reading, seed=seed).ranking()[:50]) for seed in range(6)]
    assert min(len(first & second) for first, second in combinations(tops, 2)) >= 48
