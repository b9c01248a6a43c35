import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from leakcore.errors import LeakcoreError
from leakcore.water import feature_frequency, pair_votes, ranked_pairs, score, weight_sensitivity
from leakcore.water.analytes import PREDICTORS
from leakcore.water.ensemble import TOPS, f1_scores, most_telling
from leakcore.water.features import feature_values
from tests.water.waters import FRESH, demo_model, demo_reading, read


def complete():
    return demo_reading().data.dropna(subset=list(PREDICTORS))


@pytest.mark.slow
def test_a_full_panel_is_voted_on_by_exactly_the_top_n():
    assert demo_model().ensemble.vote(complete().head(1), TOPS).voting.tolist() == [list(TOPS)]


@pytest.mark.slow
@given(st.integers(0, 500), st.sets(st.sampled_from(PREDICTORS), max_size=11))
def test_the_vote_equals_a_count_over_every_mirror_image(row, lost):
    ensemble, sample = demo_model().ensemble, complete().iloc[[row]].assign(**dict.fromkeys(lost, np.nan))
    values = feature_values(sample, ensemble.features)[0]
    odds = ensemble.coefficients[:, 0] + (ensemble.coefficients[:, 1:] * values[ensemble.pairs]).sum(axis=1)
    listed = np.repeat(odds[ensemble.ranking], ensemble.copies[ensemble.ranking])
    listed = listed[np.isfinite(listed)]
    enough = "Na" not in lost and len(PREDICTORS) - len(lost) >= 5
    seats = [math.ceil(top * len(listed) / 6903) * enough for top in TOPS]
    votes = ensemble.vote(sample, TOPS)
    assert votes.voting[0].tolist() == seats
    assert votes.low[0].tolist() == [(listed[:count] < 0).sum() for count in seats]


def test_f1_equals_scikit_learns_on_the_samples_that_a_pair_can_compute():
    odds = np.random.default_rng(0).normal(size=(30, 3))
    impacted = np.arange(30) < 12
    odds[:4, 1], odds[:12, 2] = np.nan, np.nan
    expected = [f1_score(impacted, odds[:, 0] < 0), f1_score(impacted[4:], odds[4:, 1] < 0), np.nan]
    np.testing.assert_allclose(f1_scores(odds, impacted), expected)


@pytest.mark.slow
def test_the_score_is_the_weighted_sum_and_ranks_the_pairs():
    ensemble = demo_model().ensemble
    np.testing.assert_allclose(ensemble.scores, 0.7 * ensemble.f1 + 0.3 * ensemble.auc)
    assert (np.diff(ensemble.scores[ensemble.ranking]) <= 0).all()
    assert replace(ensemble, f1_weight=0).ranking[0] == ensemble.auc.argmax()


@pytest.mark.slow
@pytest.mark.parametrize("weight", [-0.1, 1.5, math.nan])
def test_a_weight_must_be_a_share(weight):
    with pytest.raises(LeakcoreError, match="between 0 and 1"):
        replace(demo_model().ensemble, f1_weight=weight)


@pytest.mark.slow
def test_the_pairs_add_up_to_the_likelihood():
    voted = score(demo_reading(), demo_model()).dropna(subset="likelihood")
    for position, row in voted.iloc[::10].iterrows():
        votes = pair_votes(demo_model().ensemble, demo_reading().data.iloc[[position]])
        assert sum(vote.votes for vote in votes) == row["pairs_voting"]
        assert sum(vote.votes for vote in votes if vote.anomalous) / row["pairs_voting"] == row["likelihood"]


@pytest.mark.slow
def test_plotted_pairs_share_no_feature():
    chosen = most_telling(pair_votes(demo_model().ensemble, read(FRESH).data), 3)
    assert len({feature for vote in chosen for feature in vote.features}) == 6


@pytest.mark.slow
def test_too_small_a_panel_has_no_pairs():
    assert pair_votes(demo_model().ensemble, read(FRESH | {"Na": ""}).data) == []


@pytest.mark.slow
def test_the_full_list_is_every_pair_of_the_118_features_once():
    ensemble = demo_model().ensemble
    pairs = ranked_pairs(ensemble, mirrors=True)
    names = [name for feature in ensemble.features for name in feature.mirrors]
    assert len(pairs) == 6903
    assert set(map(frozenset, pairs[["first", "second"]].to_numpy())) == set(
        map(frozenset, combinations(names, 2))
    )
    assert pairs["score"].is_monotonic_decreasing


@pytest.mark.slow
def test_frequencies_count_the_top_of_that_list():
    ensemble = demo_model().ensemble
    pairs, counts = ranked_pairs(ensemble, mirrors=True), feature_frequency(ensemble)
    for feature in ensemble.features:
        uses = pairs[["first", "second"]].isin(feature.mirrors).any(axis=1)
        assert counts.loc[feature.name, [100, 1000]].tolist() == [uses[:100].sum(), uses[:1000].sum()]


@pytest.mark.slow
def test_the_weights_move_the_counts():
    ensemble = demo_model().ensemble
    counts = weight_sensitivity(ensemble)
    assert counts[0.7].tolist() == feature_frequency(ensemble)[1000].tolist()
    assert counts[0.0].tolist() != counts[1.0].tolist()
