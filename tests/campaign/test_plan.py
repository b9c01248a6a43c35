import numpy as np
import pytest

from leakcore import LeakcoreError
from leakcore.campaign import PlanSettings, make_plan

AUDITED = PlanSettings(6, audit_share=0.5)


@pytest.mark.parametrize("condition", ["tier == 'test first'", "tier == 'watch'", "rank <= 40"])
def test_an_audit_among_wells_picked_by_score_is_refused(scores, condition):
    keep = scores.eval(condition).to_numpy()
    with pytest.raises(LeakcoreError, match="would not be a random one"):
        make_plan(scores, AUDITED, keep=keep)
    assert len(make_plan(scores, PlanSettings(6), keep=keep).wells) == 6


def test_wells_outside_the_model_do_not_hide_a_tier(scores):
    scores["in_domain"] = np.arange(100) % 3 > 0
    scores["calibrated_probability"] = np.nan
    keep = (scores["in_domain"] & (scores["tier"] == "test first")).to_numpy()
    with pytest.raises(LeakcoreError, match="would not be a random one"):
        make_plan(scores, AUDITED, keep=keep)


@pytest.mark.parametrize("keep", [np.arange(100) % 2 == 0, np.ones(100, bool), np.arange(100) // 3 == 9])
def test_an_audit_among_wells_picked_otherwise_is_drawn(scores, keep):
    assert (make_plan(scores, AUDITED, keep=keep).wells["chosen_because"] == "random audit").sum() == 3
