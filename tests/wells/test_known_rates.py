"""Calibrated probabilities against true rates, over ten seeds, where files and campaigns are not ideal."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from leakcore import LeakcoreError
from leakcore.wells import TrainSettings, builtin_model, load_model, read_wells, score, train, update
from tests.wells.simple import labels, simple_wells

pytestmark = pytest.mark.slow

SEEDS = range(10)
QUICK = TrainSettings("logistic", 1.0)


def population(count, seed, prefix, base=-2.3, blank_odds=0.0):
    random = np.random.default_rng([seed, ord(prefix)])
    table, odds = simple_wells(count, random, prefix)
    blank = (random.random(count) < 0.12) & bool(blank_odds)
    risk = expit(odds + base + blank_odds * blank)
    table["surface_casing_depth_m"] = table["surface_casing_depth_m"].mask(blank)
    return table.assign(label=labels(random.random(count) < risk)), risk


def calibrated(table, model):
    scored = score(read_wells(table.drop(columns="label")), model, realizations=16)
    return scored["calibrated_probability"].sort_index().to_numpy()


def assert_near(pairs):
    given, true = np.mean(pairs, axis=0)
    print(f"given {given:.1%}, true {true:.1%}")
    assert given == pytest.approx(true, rel=0.1)


@cache
def trained(seed):
    history = population(3000, seed, "T")[0]
    return history, train(read_wells(history), QUICK)


def test_a_file_that_lacks_the_strongest_property_keeps_its_rate():
    pairs, of_means = [], []
    for seed in SEEDS:
        model = train(read_wells(population(3000, seed, "T", base=-3.3)[0]), QUICK)
        table, risk = population(1000, seed, "U", base=-3.3)
        earlier = replace(model, calibration=replace(model.calibration, of_means=True))
        pairs.append((np.nanmean(calibrated(table.drop(columns="age_months"), model)), risk.mean()))
        of_means.append(np.nanmean(calibrated(table.drop(columns="age_months"), earlier)) / risk.mean())
    assert_near(pairs)
    assert np.mean(of_means) < 0.85


def test_a_missing_record_that_is_itself_a_risk_counts():
    blank_wells, others, without_column = [], [], []
    for seed in SEEDS:
        model = train(read_wells(population(3000, seed, "T", blank_odds=1.9)[0]), QUICK)
        table, risk = population(1500, seed, "U", blank_odds=1.9)
        given, blank = calibrated(table, model), table["surface_casing_depth_m"].isna().to_numpy()
        blank_wells.append((np.nanmean(given[blank]), risk[blank].mean()))
        others.append((np.nanmean(given[~blank]), risk[~blank].mean()))
        given = calibrated(table.drop(columns="surface_casing_depth_m"), model)
        without_column.append((np.nanmean(given), risk.mean()))
    for pairs in (blank_wells, others, without_column):
        assert_near(pairs)
    reasons = score(read_wells(table), model)["reasons"].sort_index()
    assert reasons[blank].str.contains("no record of surface casing depth: +", regex=False).all()


def campaign(seed, base):
    """The results of the 300 wells that rank highest, and the rest with their true risks."""
    table, risk = population(3000, seed, "U", base)
    order = np.argsort(-np.nan_to_num(calibrated(table, trained(seed)[1])))
    return table.iloc[order[:300]], table.iloc[order[300:]].assign(label=None), risk[order[300:]]


def test_results_of_top_ranked_wells_alone_leave_the_other_wells_their_rate():
    pairs = []
    for seed in SEEDS:
        visited, rest, risk = campaign(seed, -2.3)
        results = read_wells(visited)
        model = update(trained(seed)[1], results, results.data["well_key"])
        pairs.append((np.nanmean(calibrated(rest, model)), risk.mean()))
    assert_near(pairs)
    assert "Updated with 300 field results" in " ".join(model.card.summary())


@pytest.mark.parametrize("with_history", [False, True])
def test_forecasts_follow_results_that_contradict_them(with_history):
    pairs = []
    for seed in SEEDS:
        (history, first), (visited, rest, risk) = trained(seed), campaign(seed, -3.4)
        reading = read_wells(pd.concat([history, visited]) if with_history else visited)
        model = update(first, reading, reading.data["well_key"].tail(300))
        # A forecast can follow only what was found, and that differs from the truth by luck.
        luck = (visited["label"] == "serious").mean() / population(3000, seed, "U", -3.4)[1][
            visited.index
        ].mean()
        pairs.append((np.nanmean(calibrated(rest.head(300), model)), luck * risk[:300].mean()))
    assert_near(pairs)
    assert np.nanmean(calibrated(rest.head(300), first)) > 2 * risk[:300].mean()


def test_the_same_results_are_never_counted_twice():
    results = read_wells(campaign(0, -3.4)[0])
    once = load_model(update(trained(0)[1], results, results.data["well_key"]).to_bytes())
    assert update(once, results, results.data["well_key"]).to_bytes() == once.to_bytes()


@pytest.mark.parametrize("how", ["train", "update"])
def test_a_model_of_top_ranked_wells_alone_gives_no_figure_for_the_rest(how):
    visited, rest, _ = campaign(0, -2.3)
    results, untested = (read_wells(each.assign(latitude=42.0, longitude=-78.0)) for each in (visited, rest))
    if how == "train":
        model = train(results, QUICK, untested=untested)
    else:
        model = update(builtin_model(), results, results.data["well_key"], untested=untested)
    scored = score(untested, load_model(model.to_bytes()), realizations=2)
    assert scored["calibrated_probability"].isna().mean() > 0.95
    assert scored["note"].str.contains("Unlike the wells that were chosen").mean() > 0.95
    assert score(results, model, realizations=2)["in_domain"].mean() > 0.97


def test_wells_like_the_tested_ones_keep_their_figures():
    untested = read_wells(population(1000, 0, "U")[0].drop(columns="label"))
    assert train(read_wells(trained(0)[0]), QUICK, untested=untested).domain.likeness is None


def test_a_few_results_outside_the_model_say_what_is_needed():
    results = read_wells(campaign(0, -2.3)[0].head(30).assign(latitude=42.0, longitude=-78.0))
    with pytest.raises(LeakcoreError, match=r"field results alone.*needs 20"):
        update(builtin_model(), results, results.data["well_key"])
