from dataclasses import replace

import pytest

from leakcore.metrics import Estimate
from leakcore.ui.reports.wells.skill import card_blocks
from leakcore.wells.model import TierRate, builtin_model


@pytest.mark.parametrize(("age_auc", "tone"), [(0.6, "plain"), (0.72, "warning")])
def test_the_card_warns_when_age_does_as_well(age_auc, tone):
    card = replace(builtin_model().card, auc=Estimate(0.7, 0.65, 0.75), age_auc=Estimate(age_auc, 0.55, 0.8))
    facts, verdict, *_ = card_blocks(card)
    assert [fact.value for fact in facts.items[:2]] == ["0.70", f"{age_auc:.2f}"]
    assert verdict.tone == tone


def test_tiers_show_their_hit_rate_with_its_interval():
    card = replace(builtin_model().card, tiers=(TierRate("test first", 0, 0), TierRate("test next", 10, 5)))
    assert card_blocks(card)[-1].frame.to_numpy().tolist() == [
        ["test first", "above 0.8", "0", "0", "no well fell here", ""],
        ["test next", "0.6 to 0.8", "10", "5", "50%", "24% to 76%"],
    ]
