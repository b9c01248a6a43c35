"""The compiled vote, held against scikit-learn."""

import numpy as np
import pytest

from leakcore.wells.classifiers import MEMBERS, estimator, voter
from leakcore.wells.ensemble import Vote
from leakcore.wells.preprocessing import Realizations, to_inputs, to_levels


@pytest.fixture(scope="module")
def fitted():
    random = np.random.default_rng(0)
    inputs = to_inputs(to_levels(random.normal(size=(800, 6))))
    serious = inputs[:, 0] + inputs[:, 1] * inputs[:, 2] + random.normal(size=800) > 0
    inputs[:, 5] = inputs[0, 5]
    return {member: estimator(member, 800, 0, trees=8).fit(inputs, serious) for member in MEMBERS}


def gappy_wells(realizations):
    random = np.random.default_rng(realizations)
    gaps = random.random((40, 6)) < np.linspace(0, 1, 40)[:, np.newaxis]
    draw = lambda *shape: random.integers(256, size=shape, dtype=np.uint8)  # noqa: E731
    return Realizations(draw(40, 6), gaps, draw(gaps.sum(), realizations))


@pytest.mark.slow
@pytest.mark.parametrize("realizations", [1, 63, 64, 65, 100, 128, 129, 300])
@pytest.mark.parametrize("members", [*([member] for member in MEMBERS), list(MEMBERS)], ids="+".join)
def test_every_realization_equals_predict_proba(fitted, members, realizations):
    wells = gappy_wells(realizations)
    stacked = np.concatenate([wells.inputs(number) for number in range(realizations)])
    expected = np.mean([fitted[member].predict_proba(stacked)[:, 1] for member in members], axis=0)
    vote = Vote.of([voter(member, fitted[member]) for member in members])
    votes = vote.cast(wells)
    np.testing.assert_allclose(votes.probabilities, expected.reshape(realizations, -1).T, atol=1e-6)
    np.testing.assert_allclose(
        vote.base + votes.contributions.sum(axis=1), votes.probabilities.mean(axis=1), atol=1e-6
    )


@pytest.mark.slow
@pytest.mark.parametrize("member", ["random_forest", "decision_tree"])
def test_features_alone_account_for_a_forests_score_and_an_unused_one_for_none(fitted, member):
    contributions = Vote.of([voter(member, fitted[member])]).cast(gappy_wells(100)).contributions
    np.testing.assert_allclose(contributions[:, 5:], 0, atol=1e-6)
    assert np.abs(contributions).mean(axis=0).argmax() == 0


@pytest.mark.parametrize("member", MEMBERS)
def test_a_feature_that_says_nothing_gives_an_even_vote(member):
    levels, serious = np.tile(np.uint8([100, 100, 150, 150]), 50)[:, np.newaxis], np.arange(200) % 2 == 0
    vote = Vote.of([voter(member, estimator(member, 200, 0).fit(to_inputs(levels), serious))])
    wells = Realizations(levels, np.zeros(levels.shape, bool), np.zeros((0, 1), np.uint8))
    np.testing.assert_allclose(vote.cast(wells).probabilities, 0.5, atol=0.1)
