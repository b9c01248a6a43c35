import pandas as pd
import pytest

from leakcore.demo.water import synthetic_samples
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.water import read_samples
from leakcore.water.history import add_samples, as_reading, results, samples

HEADER = "Sample,Site,Date,Methane (mg/L),Sodium (mg/L)\n"
FIRST = HEADER + "S1,Well 7,2024-05-01,<0.5,12\nS2,Well 7,2024-08-01,>28,\n"


@pytest.fixture
def register(tmp_path):
    return Workspace(tmp_path).register()


def add(register, text):
    return add_samples(register, read_samples(Upload("lab.csv", text.encode())))


def test_samples_come_back_as_they_were_read(register):
    reading = synthetic_samples(60).reading()
    add_samples(register, reading)
    stored, read = (
        each.data.sort_values("sample_id", ignore_index=True) for each in (as_reading(register), reading)
    )
    pd.testing.assert_frame_equal(stored[list(read)], read)


def test_results_are_long_with_limits_and_qualifiers(register):
    add(register, FIRST)
    assert results(register)[["sample_id", "analyte", "value", "qualifier", "limit"]].to_csv(
        index=False
    ).split()[1:] == [
        "S1,CH4,,<,0.5",
        "S1,Na,12.0,,",
        "S2,CH4,,>,28.0",
    ]


def test_a_later_file_corrects_a_sample_and_can_be_undone(register):
    add(register, FIRST)
    before = samples(register)
    later = add(register, HEADER + "s1,WELL 7,2024-05-01,3.5,\nS3,well 7,2025-01-01,1,9\n")
    assert later.summary == ("1 sample added, 1 already known; 1 result corrected.",)
    assert not add(register, FIRST).new
    now = samples(register)
    assert now.loc[0, ["CH4", "CH4_censored", "Na"]].tolist() == [3.5, False, 12]
    assert now["site_key"].tolist() == ["well 7"] * 3
    register.undo_import(later.id)
    pd.testing.assert_frame_equal(samples(register), before)


def test_samples_with_neither_site_nor_day_are_not_taken_for_one_another(register):
    for methane in (1, 2):
        add(register, f"Sample,Methane (mg/L)\n1,{methane}\n")
    assert sorted(samples(register)["CH4"]) == [1, 2]
