import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leakcore.campaign import PlanSettings, make_plan
from leakcore.campaign.licensees import find_licensee, licensee_numbers, serious_rates
from leakcore.errors import LeakcoreError


def province(seed, weight):
    """300 licensees with a mean true rate of 5%. Half have under ten tested wells."""
    random = np.random.default_rng(seed)
    truth = random.beta(0.05 * weight, 0.95 * weight, 300)
    tested = np.ceil(random.lognormal(2.2, 1.6, 300)).astype(int)
    return truth, tested, serious_rates(random.binomial(tested, truth), tested)


def test_the_top_ten_are_truly_worse_than_by_the_plain_rate_or_its_lower_bound():
    tops, lucky, covered = [], [], []
    for seed in range(20):
        truth, tested, rates = province(seed, weight=30)
        ten = [rates[by].nlargest(10).index for by in ("cautious_rate", "rate_low", "serious_rate")]
        tops.append([truth[each].mean() for each in ten])
        lucky.append([(tested[each] < 5).mean() for each in ten])
        covered.append((truth >= rates["cautious_rate"]).mean())
    cautious, lower_bound, plain = np.mean(tops, axis=0)
    assert cautious > lower_bound > plain
    assert np.mean(lucky, axis=0)[0] < 0.02 < 0.5 < np.mean(lucky, axis=0)[2]
    assert np.mean(covered) == pytest.approx(0.975, abs=0.01)


def test_licensees_that_are_all_alike_seldom_stand_out():
    assert np.mean([province(seed, weight=1e9)[2]["clearly_high"].mean() for seed in range(10)]) < 0.005


@pytest.mark.parametrize(
    ("serious", "tested", "first"),
    [
        ([1, 30, 10], [1, 200, 500], 1),
        ([2, 12, 3, 4], [2, 100, 200, 300], 1),
        ([9, 20, 25], [10, 900, 800], 0),
    ],
)
def test_a_few_tests_lead_only_when_luck_cannot_explain_them(serious, tested, first):
    assert serious_rates(np.array(serious), np.array(tested))["cautious_rate"].idxmax() == first


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.integers(0, 50_000), st.sampled_from([0, 0.01, 0.5, 1])), max_size=6))
def test_any_counts_give_a_rate_exactly_where_there_are_tests(licensees):
    tested = np.array([count for count, _ in licensees], int)
    rates = serious_rates(np.array([int(count * share) for count, share in licensees], int), tested)
    assert rates["cautious_rate"].between(0, 1).tolist() == (tested > 0).tolist()


def test_spellings_are_one_licensee_here_and_under_a_plan_s_cap():
    names = ["Bow Ltd.", "BOW LTD", "Bow-Ltd", "Bow Two Ltd", "O'Neil", "ONeil"]
    scores = pd.DataFrame({"rank": range(1, 7), "well_id": list("ABCDEF"), "priority": 50, "licensee": names})
    assert licensee_numbers(scores["licensee"]).tolist() == [0, 0, 0, 1, 2, 2]
    assert sorted(make_plan(scores, PlanSettings(6, licensee_cap=1)).wells["well_id"]) == list("ADE")


def test_a_part_of_a_name_is_offered_and_not_taken():
    with pytest.raises(LeakcoreError, match='Did you mean "Bow Energy Ltd"'):
        find_licensee(pd.Series(["Bow Energy Ltd", "Acme"]), "bow")
