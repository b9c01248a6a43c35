import numpy as np
import pandas as pd
import pytest

from leakcore.wells import explain, read_wells, score

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("realizations", [1, 100, 300])
def test_an_explanation_repeats_the_score_and_adds_up_to_it(model, fresh, realizations):
    reading = fresh.reading()
    for position, row in score(reading, model, realizations=realizations, seed=3).iloc[::150].iterrows():
        found = explain(reading, position, model, realizations=realizations, seed=3)
        draws = found.probabilities
        expected = [
            draws.mean(),
            *np.quantile(draws, [0.25, 0.5, 0.75]),
            (draws > 0.6).mean(),
            (draws > 0.8).mean(),
        ]
        assert list(
            row[[*["balanced_probability", "p25", "median", "p75"], "share_above_0_6", "share_above_0_8"]]
        ) == pytest.approx(expected, abs=1e-6)
        assert found.base + found.contributions.sum() == pytest.approx(row["balanced_probability"], abs=1e-5)
        assert found.record["imputed"].sum() == row["missing_properties"] == len(found.narrowing)


def test_reasons_name_the_planted_cause(model, fresh):
    well = fresh.table.dropna(
        subset=fresh.table.columns.difference(["abandonment_type", "abandonment_date"])
    ).head(1)
    old, young = (
        score(read_wells(well.assign(spud_date=pd.Timestamp(year, 1, 1))), model)["reasons"].iloc[0]
        for year in (1962, 2017)
    )
    assert "high age (spudded in 1962): +0." in old
    assert "low age (spudded in 2017): -0." in young


def test_reasons_are_recorded_facts(model, fresh):
    lacking = fresh.table.drop(columns=["formation", "spud_date"])
    reasons = score(read_wells(lacking), model)["reasons"]
    assert not reasons.str.contains(r"formation|\bage\b|estimated|^;").any() and (reasons != "").mean() > 0.95


def test_the_record_gives_ages_as_of_today(model, fresh):
    spudded = pd.Timestamp.today() - pd.DateOffset(years=3)
    record = explain(read_wells(fresh.table.head(1).assign(spud_date=spudded)), 0, model).record
    assert record.set_index("property")["value"]["Age"] in ("2.9 years", "3.0 years", "3.1 years")


def test_the_record_that_matters_most_narrows_most(model, fresh):
    well = fresh.table.head(1).assign(
        horizontal=False, deviated=np.nan, bottom_hole_temperature_c=np.nan, spud_date=pd.NaT
    )
    found = explain(read_wells(well), 0, model)
    record = found.record.set_index("property")["value"]
    assert set(found.narrowing.index[:2]) == {"Age", "Deviated"}
    assert found.narrowing["Bottom-hole temperature"] < 0.1
    assert " to " in record["Age"] and record["Age"].endswith("years") and "%" in record["Deviated"]
