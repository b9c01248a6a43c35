import pandas as pd
import pytest

from leakcore.campaign import Ledger, hit_rates, leak_rates, measured_leak_rates
from leakcore.wells.splits import IF_IT_LEAKS, SERIOUS_LEAK


@pytest.fixture
def results():
    rows = [
        ("serious", "rank", "test first", 0.6),
        ("non serious", "RANK", "test first", 0.4),
        ("no leak", "rank", "test first", 0.2),
        ("no leak", "random audit", "low", 0.1),
        ("serious", "must visit: complaint", "outside model", None),
        ("serious", None, None, None),
    ]
    columns = ["result", "chosen_because", "tier", "calibrated_probability"]
    return pd.DataFrame(rows, columns=columns).assign(model="m", probability_of=SERIOUS_LEAK)


def test_hit_rates_stand_beside_the_prediction_with_audit_wells_apart(results):
    rates = hit_rates(results)
    assert rates[["group", "tier", "wells", "serious"]].to_numpy().tolist() == [
        ["chosen by rank", "test first", 3, 1],
        ["random audit", "low", 1, 0],
        ["chosen otherwise", "outside model", 1, 1],
    ]
    assert rates.loc[0, ["predicted", "rate", "low", "high"]].tolist() == pytest.approx(
        [0.4, 1 / 3, 0.0615, 0.7923], abs=1e-4
    )


def test_an_if_it_leaks_model_is_judged_on_leaking_wells_alone(results):
    rates = hit_rates(results.assign(probability_of=IF_IT_LEAKS))
    assert rates.loc[0, ["visited", "wells", "predicted", "rate"]].tolist() == [3, 2, 0.5, 0.5]
    assert pd.isna(rates.loc[1, "rate"])


def test_each_group_has_its_own_leak_rate_and_special_visits_feed_no_plan(results):
    assert leak_rates(results)[["tested", "leaking"]].to_numpy().tolist() == [[3, 2], [1, 0], [2, 2]]
    measured = measured_leak_rates(results)
    assert {group: rate.rate for group, rate in measured.items()} == {
        "chosen by rank": 0.625,
        "random audit": 0.25,
    }


def test_no_results_give_empty_tables():
    none = Ledger().results
    assert (len(hit_rates(none)), len(leak_rates(none)), measured_leak_rates(none)) == (0, 0, {})
