import json
from concurrent.futures import CancelledError

import pytest

from leakcore import LeakcoreError
from leakcore.demo.wells import synthetic_wells
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.reading import read_wells
from leakcore.wells.studies import evaluate, load_evaluation
from leakcore.wells.training import train
from tests.wells.studies.planted import demo_evaluation


@pytest.mark.slow
def test_progress_only_rises_and_ends_at_one():
    _, shares = demo_evaluation()
    assert shares == pytest.approx(sorted(shares))
    assert shares[-1] == pytest.approx(1)


@pytest.mark.slow
def test_the_studies_agree_with_the_models_card():
    evaluation, _ = demo_evaluation()
    card = train(synthetic_wells(400, tested=True).reading(), evaluation.settings).card
    assert evaluation.validation.tiers == card.tiers
    assert evaluation.validation.skill.age_auc.value == pytest.approx(card.age_auc.value)
    assert (evaluation.meaning, evaluation.synthetic, evaluation.ratio) == (card.meaning, True, 0.4)


@pytest.mark.slow
def test_a_ratio_that_is_too_low_gets_a_better_one():
    evaluation, _ = demo_evaluation()
    assert evaluation.better_settings().ratio == evaluation.sweep.crossing > 0.8


@pytest.mark.slow
def test_studies_survive_being_stored():
    evaluation, _ = demo_evaluation()
    opened = load_evaluation(evaluation.to_bytes())
    assert opened.to_bytes() == evaluation.to_bytes()
    assert opened.findings() == evaluation.findings()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "damaged"),
        (b"[]", "damaged"),
        (json.dumps({"format": 1, "studies": {}}).encode(), "damaged"),
        (json.dumps({"format": 2}).encode(), "newer leakcore"),
    ],
)
def test_unreadable_studies_are_refused_by_cause(data, cause):
    with pytest.raises(LeakcoreError, match=cause):
        load_evaluation(data)


@pytest.mark.slow
def test_progress_can_cancel():
    def cancel(share, step):
        if share > 0.05:
            raise CancelledError

    with pytest.raises(CancelledError):
        evaluate(synthetic_wells(400, tested=True).reading(), TrainSettings("logistic", 1.0), progress=cancel)


@pytest.mark.slow
def test_a_feature_that_gives_the_label_away_is_refused():
    table = synthetic_wells(400, tested=True).table
    reading = read_wells(table.assign(repaired=(table["label"] == "serious").astype(int)))
    with pytest.raises(LeakcoreError, match='"repaired" gives the label away'):
        evaluate(reading, TrainSettings(features=("repaired",)))
