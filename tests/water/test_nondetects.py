from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.water import builtin_model, charge_balance, pair_votes, read_samples, score, train
from tests.water.waters import BRINY, FRESH, demo_reading, read

RESULTS = ["likelihood", "pairs_voting", "analytes_used", "in_domain"]


@pytest.fixture(scope="module")
def county_high(reference):
    table = pd.read_csv(reference / "water" / "washington_county_pa.csv")
    return table[table["Methane"] >= 10]


@pytest.mark.parametrize("limit", [10, 20, 25, 35, 50, 100, 250])
def test_a_sulfate_limit_flags_at_most_8_of_the_countys_120_high_samples(county_high, limit):
    likelihood = score(read_samples(county_high.assign(SO4=f"<{limit}")))["likelihood"]
    assert likelihood.count() == 120
    assert (likelihood >= 0.5).sum() <= 8


@pytest.mark.parametrize("water", [FRESH, BRINY])
@pytest.mark.parametrize(("cell", "like"), [("<50", ""), ("<5000", ""), ("<2", 2)])
def test_a_high_limit_is_a_blank_and_a_low_one_is_its_value(water, cell, like):
    scored = score(read(water | {"SO4": cell}, water | {"SO4": like}))
    assert scored.loc[0, RESULTS[:3]].tolist() == scored.loc[1, RESULTS[:3]].tolist()
    assert "Outside" not in scored.at[0, "note"] or cell == "<2"


@given(st.sampled_from([FRESH, BRINY]), st.sampled_from(["SO4", "Na", "Ca", "Cl"]), st.floats(0.05, 0.95))
def test_a_pair_votes_exactly_if_both_ends_of_the_interval_agree(water, name, where):
    ensemble, sample = builtin_model().ensemble, read(water).data
    at = ensemble.analytes.index(name)
    floor, ceiling = ensemble.limits.floor[at], ensemble.limits.ceiling[at]
    limit = floor * (ceiling / floor) ** where
    ends = (pair_votes(ensemble, sample.assign(**{name: value})) for value in (floor, limit))
    agreed = [one for one, other in zip(*ends, strict=True) if one == other]
    censored = sample.assign(**{name: limit, f"{name}_censored": True})
    assert pair_votes(ensemble, censored) == agreed
    votes = ensemble.vote(censored)
    assert votes.voting[0, 0] == sum(vote.votes for vote in agreed)
    assert votes.low[0, 0] == sum(vote.votes for vote in agreed if vote.anomalous)


def test_a_high_limit_does_not_unbalance_the_ions_but_a_high_result_does():
    balances = charge_balance(
        read(FRESH | {"SO4": "<500"}, FRESH | {"SO4": 500}, FRESH | {"SO4": "<1", "Ca": 200}).data
    )
    assert balances[0] == 0 and balances[1] < -40 and balances[2] > 40
    assert len(score(read(*[FRESH | {"SO4": "<500"}] * 12))) == 12


@pytest.mark.slow
def test_a_high_limit_trains_as_a_blank():
    data = demo_reading().data
    rows = np.arange(len(data)) % 3 == 0
    limited = data.assign(SO4=data["SO4"].mask(rows, 250), SO4_censored=data["SO4_censored"] | rows)
    blank = data.assign(SO4=data["SO4"].mask(rows))
    one, other = (train(replace(demo_reading(), data=each)).ensemble for each in (limited, blank))
    assert np.array_equal(one.coefficients, other.coefficients)
