import pandas as pd
import pytest

from leakcore.demo import synthetic_wells
from leakcore.wells.reading.fields import PROPERTIES


def test_the_province_has_every_property_and_reads_without_a_problem():
    wells = synthetic_wells(20_000, tested=True)
    reading = wells.reading()
    assert all(reading.data[field.name].nunique() > 1 for field in PROPERTIES)
    assert reading.synthetic and reading.problems.empty and reading.data["well_id"].is_unique
    assert (
        reading.data["latitude"].between(49, 60).all() and reading.data["longitude"].between(-120, -110).all()
    )
    assert (reading.data["label"] == "serious").mean() == pytest.approx(0.16, abs=0.01)
    assert reading.data["measured_depth_m"].corr(reading.data["bottom_hole_temperature_c"]) > 0.7


def test_a_leak_rate_adds_wells_that_do_not_leak():
    wells = synthetic_wells(20_000, tested=True, leak_rate=0.1)
    assert (wells.outcome == "no leak").mean() == pytest.approx(0.9, abs=0.01)
    assert (wells.outcome == "serious").mean() == pytest.approx(wells.true_risk.mean(), abs=0.003)


def test_a_seed_repeats_and_tested_wells_are_other_wells_than_untested():
    tested, untested = (synthetic_wells(500, 4, tested=flag).table for flag in (True, False))
    pd.testing.assert_frame_equal(tested, synthetic_wells(500, 4, tested=True).table)
    assert "label" not in untested
    assert all(set(tested[name]).isdisjoint(untested[name]) for name in ("well_id", "licence"))
