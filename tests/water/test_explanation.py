from leakcore.water import pair_votes, score
from leakcore.water.ensemble import most_telling
from tests.water.waters import FRESH, demo_model, demo_reading, read


def test_the_pairs_add_up_to_the_likelihood():
    voted = score(demo_reading(), demo_model()).dropna(subset="likelihood")
    for position, row in voted.iloc[::10].iterrows():
        votes = pair_votes(demo_model().ensemble, demo_reading().data.iloc[[position]])
        assert sum(vote.votes for vote in votes) == row["pairs_voting"]
        assert sum(vote.votes for vote in votes if vote.anomalous) / row["pairs_voting"] == row["likelihood"]


def test_plotted_pairs_share_no_feature():
    chosen = most_telling(pair_votes(demo_model().ensemble, read(FRESH).data), 3)
    assert len({feature for vote in chosen for feature in vote.features}) == 6


def test_too_small_a_panel_has_no_pairs():
    assert pair_votes(demo_model().ensemble, read(FRESH | {"Na": ""}).data) == []
