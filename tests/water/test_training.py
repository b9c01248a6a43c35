from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from leakcore.errors import LeakcoreError
from leakcore.water import TrainSettings, read_samples, score, train
from leakcore.water.analytes import PREDICTORS
from leakcore.water.model import reaching
from leakcore.water.training import assign_roles
from tests.water.waters import demo, demo_model, demo_reading


def changed(**columns):
    return replace(demo_reading(), data=demo_reading().data.assign(**columns))


@pytest.fixture(scope="module")
def county(reference):
    reading = read_samples(reference / "water" / "washington_county_pa.csv")
    return reading, train(reading)


@pytest.mark.slow
def test_washington_county_on_held_out_locations(county):
    card = county[1].card
    assert (card.rows, card.high, card.high_sites, card.pairs) == (5485, 121, 41, 4465)
    assert card.validation.auc >= 0.98
    assert card.validation.sodium_auc == pytest.approx(0.969, abs=0.002)
    assert np.divide(*reaching(card.validation.high)) <= 0.05
    assert np.divide(*reaching(card.validation.low)) >= 0.90
    assert "AUC alone" in card.ranking


@pytest.mark.slow
def test_washington_county_as_scored_and_when_given_methane(county):
    reading, model = county
    assert (score(reading, model)["likelihood"].dropna() >= 0.8).mean() <= 0.05
    spiked = score(replace(reading, data=reading.data.assign(CH4=15.0)), model).sort_index()
    assert (spiked["likelihood"][reading.data["CH4"] < 10] >= 0.8).mean() >= 0.90


@pytest.mark.slow
def test_a_full_panel_gives_all_6903_pairs_and_finds_the_known_truth():
    assert demo_model().card.pairs == 6903
    likelihood = score(demo_reading(), demo_model())["likelihood"].sort_index()
    unlabelled = ~demo_reading().data["label"].isin(["impacted", "natural"])
    assert (likelihood[demo().impacted & unlabelled].dropna() >= 0.5).mean() > 0.85
    assert (likelihood[~demo().impacted].dropna() >= 0.8).mean() < 0.05


@pytest.mark.slow
def test_impacted_samples_change_f1_but_never_the_fits_or_the_auc():
    samples = demo_reading().data
    after = train(changed(Ba=samples["Ba"].mask(samples["label"].isin(["impacted"]), 9.0))).ensemble
    before = demo_model().ensemble
    assert np.array_equal(after.coefficients, before.coefficients)
    assert np.array_equal(after.auc, before.auc)
    assert not np.array_equal(after.f1, before.f1)


@pytest.mark.slow
def test_held_out_impacted_sites_change_nothing_but_their_own_result():
    samples, known = demo_reading().data, demo_model().card.validation.known
    kept_back = samples["site_id"].isin({sample.name for sample in known})
    sites = samples.loc[samples["label"].isin(["impacted"]), "site_id"].nunique()
    assert samples.loc[kept_back, "site_id"].nunique() == round(sites / 3) > 0
    after = train(changed(Ba=samples["Ba"].mask(kept_back, 9.0)))
    assert np.array_equal(after.ensemble.scores, demo_model().ensemble.scores)
    assert after.card.validation.known != known


def test_with_three_impacted_sites_none_is_held_out():
    samples = demo_reading().data
    three = samples.loc[samples["label"].isin(["impacted"]), "site_id"].unique()[:3]
    roles = assign_roles(samples.assign(label=samples["label"].where(samples["site_id"].isin(three))), 0)
    assert (len(set(roles.site[roles.impacted])), roles.held_out.sum()) == (3, 0)


@pytest.mark.slow
def test_methane_unrelated_to_chemistry_validates_as_a_coin_toss():
    samples = demo_reading().data
    sites = samples["site_id"].unique()
    gassy = samples["site_id"].isin(np.random.default_rng(0).choice(sites, 150, replace=False))
    model = train(changed(CH4=np.where(gassy, 20.0, 1.0), CH4_censored=False, label=None))
    assert model.card.validation.auc == pytest.approx(0.5, abs=0.07)
    assert "mean little" in model.card.cautions()[0]
    assert not demo_model().card.cautions()


@pytest.mark.slow
def test_row_order_does_not_matter_and_a_seed_repeats():
    shuffled = demo_reading().data.sample(frac=1, random_state=0).reset_index(drop=True)
    again = train(replace(demo_reading(), data=shuffled), TrainSettings(seed=0))
    np.testing.assert_allclose(again.ensemble.scores, demo_model().ensemble.scores, atol=1e-6)


@pytest.mark.slow
def test_an_analyte_that_is_seldom_measured_is_left_out():
    model = train(changed(TDS=demo_reading().data["TDS"].head(60)))
    assert "TDS" not in model.card.analytes
    assert model.card.pairs == 98 * 97 // 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: {"CH4": data["CH4"].clip(upper=9)}, "0 samples with 10 mg/L of methane or more"),
        (lambda data: {"CH4": data["CH4"].clip(lower=11), "CH4_censored": False}, "0 samples below 10 mg/L"),
        (lambda data: {"site_id": pd.Series(data.index % 3).astype("str"), "label": None}, "from 3 sites"),
        (lambda data: {"Na": np.nan}, "needs sodium"),
        (lambda data: {"CH4": np.nan}, "no dissolved methane"),
        (
            lambda data: dict.fromkeys(set(PREDICTORS) - {"Ca", "Cl", "Na", "pH"}, np.nan),
            "only Ca, Cl, Na, pH",
        ),
    ],
)
def test_a_file_that_cannot_train_is_refused_with_the_cause(change, message):
    with pytest.raises(LeakcoreError, match=message):
        train(changed(**change(demo_reading().data)))


@pytest.mark.slow
@pytest.mark.parametrize("known_as", [{"site_id": "Leak"}, {"latitude": 40.12345}, {}])
def test_a_hundred_repeats_of_a_leaking_site_move_the_auc_by_under_a_hundredth(county, known_as):
    reading, model = county
    repeats = reading.data.iloc[[0] * 100].assign(
        CH4=25.0, sample_id=[f"r{n}" for n in range(100)], **known_as
    )
    ions = list(model.card.analytes)
    repeats[ions] *= np.random.default_rng(0).lognormal(0, 0.05, (100, len(ions)))
    after = train(replace(reading, data=pd.concat([reading.data, repeats], ignore_index=True)))
    assert after.card.validation.auc == pytest.approx(model.card.validation.auc, abs=0.01)


@pytest.mark.slow
def test_copies_of_a_sites_samples_and_suspected_controls_change_no_fit():
    data = demo_reading().data
    site = data[data["site_id"] == data.loc[data["label"].isin(["natural"]), "site_id"].iloc[0]]
    spikes = data.head(30).assign(CH4=50.0, CH4_censored=False, suspected_control="a spike")
    after = train(replace(demo_reading(), data=pd.concat([data, *[site] * 20, spikes], ignore_index=True)))
    np.testing.assert_allclose(after.ensemble.coefficients, demo_model().ensemble.coefficients, atol=1e-4)
    np.testing.assert_allclose(after.ensemble.scores, demo_model().ensemble.scores, atol=1e-4)
