"""The stated interval against the truth, through the whole pipeline, where most wells do not leak."""

import numpy as np
import pytest
from scipy import stats

from leakcore.campaign import LeakRate, PlanSettings, make_plan
from leakcore.campaign.expected_finds import PLAN
from leakcore.demo.wells import synthetic_wells
from leakcore.wells.scoring import score
from leakcore.wells.training import TrainSettings, train

SEEDS, LEAK_RATE, EARLIER_VISITS = 40, 0.25, 80


pytestmark = pytest.mark.slow


@pytest.mark.parametrize("history", ["with dry wells", "of leaking wells"])
def test_true_finds_fall_within_the_90_percent_interval_about_90_percent_of_the_time(history):
    happened, chances = [], []
    for seed in range(SEEDS):
        wells, leaking = (2000, LEAK_RATE) if history == "with dry wells" else (1000, 1)
        tested = synthetic_wells(wells, seed, tested=True, leak_rate=leaking)
        model = train(tested.reading(), TrainSettings(("logistic",), 1.27, seed=seed))
        province = synthetic_wells(2000, seed, tested=False, leak_rate=LEAK_RATE)
        scores = score(province.reading(), model, realizations=8)
        earlier = np.random.default_rng(seed).binomial(EARLIER_VISITS, LEAK_RATE)
        for visits in (40, 150):
            plan = make_plan(
                scores, PlanSettings(visits, leak_rate=LeakRate.measured(earlier, EARLIER_VISITS))
            )
            counted, finds = plan.wells["calibrated_probability"].dropna().index, plan.outlook.finds[PLAN]
            happened.append(finds.low <= (province.outcome[counted] == "serious").sum() <= finds.high)
            truth = stats.poisson_binom(province.true_risk[counted])
            chances.append(truth.cdf(finds.high) - truth.cdf(finds.low - 1))
    print(f"{history}: held {np.mean(happened):.1%}; chance of holding {np.mean(chances):.1%}")
    # What happened has a standard error of 4 points. The chance of it, from the true risks, has one of 2.
    assert np.mean(happened) == pytest.approx(0.9, abs=0.08)
    assert np.mean(chances) == pytest.approx(0.9, abs=0.04)
