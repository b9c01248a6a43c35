from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from leakcore import LeakcoreError
from leakcore.demo.wells import synthetic_wells
from leakcore.metrics import auc
from leakcore.tables.reading import ReadOptions
from leakcore.wells import TrainSettings, read_wells, score, train
from leakcore.wells.classifiers import MEMBERS
from leakcore.wells.cross_validation import cross_validate
from leakcore.wells.splits import IF_IT_LEAKS, SERIOUS_LEAK, folds, training_set_of

QUICK = TrainSettings(members=("logistic",), ratio=1.0)


@pytest.mark.slow
def test_real_wells_reach_the_expected_auc_over_four_repeats(alberta):
    cards = [train(alberta, TrainSettings(seed=seed)).card for seed in range(4)]
    assert (cards[0].wells, cards[0].serious) == (499, 86)
    assert 0.65 <= np.mean([card.auc.value for card in cards]) < 0.75
    assert cards[0].age_auc.value == pytest.approx(0.685, abs=0.001)


@pytest.mark.slow
def test_shuffled_labels_give_no_skill(alberta):
    wells, skills = training_set_of(alberta), []
    for seed in range(10):
        shuffled = replace(wells, serious=np.random.default_rng(seed).permutation(wells.serious))
        held_out = cross_validate(shuffled, folds(shuffled, seed), TrainSettings.members, 1.27, seed)
        skills.append(auc(shuffled.serious, held_out))
    assert 0.45 <= np.mean(skills) <= 0.55


@pytest.mark.slow
def test_the_order_of_training_rows_changes_nothing(history, model, fresh):
    again = train(read_wells(history.table.sample(frac=1, random_state=0)))
    assert again.card.auc == model.card.auc
    np.testing.assert_array_equal(again.vote.nodes, model.vote.nodes)


@pytest.mark.slow
def test_another_seed_gives_another_model(history):
    first, second = (train(history.reading(), replace(QUICK, seed=seed)) for seed in (0, 1))
    assert not np.array_equal(first.vote.slopes, second.vote.slopes)


@pytest.mark.slow
def test_the_card_accounts_for_every_well(model):
    card = model.card
    assert (sum(t.wells for t in card.tiers), sum(t.serious for t in card.tiers)) == (1500, card.serious)
    rates = [tier.rate.value for tier in card.tiers if tier.wells > 30]
    assert rates == sorted(rates, reverse=True)
    assert (card.meaning, card.synthetic, card.uses, len(model.vote.bases)) == (
        IF_IT_LEAKS,
        True,
        ("licensee", "latitude", "longitude", "whether a record is blank"),
        10,
    )


@pytest.mark.slow
def test_wells_without_a_leak_change_what_the_probability_is_of(fresh):
    model = train(synthetic_wells(4000, tested=True, leak_rate=0.3).reading(), QUICK)
    scored = score(fresh.reading(), model)
    assert set(scored["probability_of"]) == {SERIOUS_LEAK}
    assert scored["calibrated_probability"].mean() == pytest.approx(0.3 * 0.16, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("member", MEMBERS)
def test_every_member_learns(history, member):
    assert train(history.reading(), TrainSettings((member,), ratio=1.0)).card.auc.low > 0.55


@pytest.mark.slow
@pytest.mark.parametrize(
    "columns", [["spud_date"], ["formation"], ["measured_depth_m", "deviated"], ["abandonment_date"]]
)
def test_any_subset_of_properties_trains_and_scores(history, fresh, columns):
    model = train(read_wells(history.table[["well_id", "label", *columns]]), QUICK)
    assert sum(not feature.blank_of for feature in model.features) == len(columns)
    assert score(fresh.reading(), model)["balanced_probability"].nunique() > 3


@pytest.mark.slow
def test_unlabelled_rows_are_not_taken_for_sound_wells(history):
    table = history.table.assign(label=history.table["label"].mask(np.arange(1500) >= 1000))
    assert train(read_wells(table), QUICK).card.wells == 1000


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda t: t.drop(columns="label"), "no test results"),
        (lambda t: t.assign(label="serious"), "only one class"),
        (lambda t: t.head(50), "too few labels"),
        (lambda t: t[["well_id", "label"]].assign(deviated=True), "no usable well properties"),
    ],
)
def test_unfit_files_are_refused_by_cause(history, change, cause):
    with pytest.raises(LeakcoreError, match=cause):
        train(read_wells(change(history.table)))


@pytest.mark.slow
def test_other_columns_are_used_only_on_request(history, fresh):
    def with_hint(wells):
        noise = np.random.default_rng(0).normal(0, 1, len(wells.table))
        district = pd.Series(np.where(noise > 0, "North", "south "))
        return read_wells(wells.table.assign(Hint=(wells.outcome == "serious") + noise, District=district))

    plain = train(with_hint(history), QUICK)
    asked = train(with_hint(history), replace(QUICK, features=("hint", "District", "licensee")))
    added = [(each.name, each.categorical) for each in asked.features if each not in plain.features]
    assert added == [("Hint", False), ("District", True)]
    assert asked.card.auc.value > plain.card.auc.value + 0.05
    assert score(with_hint(fresh), asked)["reasons"].str.contains("high Hint").any()
    assert "weightiest first: Hint, District" in score(fresh.reading(), asked).attrs["cautions"][0]
    with pytest.raises(LeakcoreError, match='no column "Colour"'):
        train(history.reading(), replace(QUICK, features=("Colour",)))


@pytest.mark.slow
def test_ages_of_unlabelled_wells_alone_give_no_baseline(history):
    unlabelled = np.arange(1500) >= 1000
    table = history.table.assign(
        label=history.table["label"].mask(unlabelled), spud_date=history.table["spud_date"].where(unlabelled)
    )
    assert train(read_wells(table), QUICK).card.age_auc is None


@pytest.mark.slow
def test_colorados_real_tests_train_on_default_features_alone(reference):
    options = ReadOptions({"Form.Status": "label"}, values={"APPROVED": "no leak", "FAILED": "serious"})
    reading = read_wells(reference / "wells" / "colorado_integrity_tests.csv", options)
    model, wells = train(reading), training_set_of(reading)
    names = {feature.name for feature in model.features}
    assert names <= {"licensee", "latitude", "longitude", "county", "well_density"}
    assert (model.card.wells, model.card.serious) == (2211, 87) and model.card.auc.value >= 0.72
    assert model.card.skill().startswith(f"AUC {model.card.forward.skill.auc} on held-out wells first tested")
    for rows in folds(wells, 0):
        assert not set.intersection(*(set(wells.table["well_key"].iloc[side]) for side in rows))
    assert score(reading, model, realizations=2)["in_domain"].mean() > 0.98


@pytest.mark.slow
def test_the_card_counts_wells_and_not_their_events(history):
    once = history.table.head(500).drop(columns="licence")
    events = pd.concat([once.assign(measured_depth_m=once["measured_depth_m"] + n) for n in range(4)])
    single, several = (train(read_wells(table), QUICK) for table in (once, events))
    assert several.card.wells == sum(tier.wells for tier in several.card.tiers) == 500
    assert several.card.serious == single.card.serious
    widths = [each.card.auc.high - each.card.auc.low for each in (single, several)]
    errors = [each.calibration.standard_error(np.array([0.5]))[0] for each in (single, several)]
    assert widths[1] == pytest.approx(widths[0], rel=0.15) and errors[1] == pytest.approx(errors[0], rel=0.25)
