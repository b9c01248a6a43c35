import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leakcore.errors import LeakcoreError
from leakcore.tables.writing import write_table
from leakcore.water import read_samples, score
from tests.water.waters import BRINY, FRESH, demo, demo_model, demo_reading, read

SMALL = {"Alk": "", "Mg": "", "SO4": "", "Ba": ""}


@pytest.mark.parametrize(
    ("sample", "status", "hazard", "note"),
    [
        (FRESH, "likely anomalous", "warning", ""),
        (FRESH | {"CH4": 10}, "likely anomalous", "warning", ""),
        (FRESH | {"CH4": 28}, "likely anomalous", "immediate action", ""),
        (BRINY, "consistent with natural", "immediate action", ""),
        (FRESH | {"CH4": 9.99}, "below 10 mg/L", "low", ""),
        (FRESH | {"CH4": "<10"}, "below 10 mg/L", "low", ""),
        (FRESH | {"CH4": 1, "Na": ""}, "below 10 mg/L", "low", ""),
        (FRESH | {"CH4": "<20"}, "insufficient data", "unknown", "reporting limit"),
        (FRESH | {"CH4": "<30"}, "insufficient data", "unknown", "reporting limit"),
        (FRESH | {"CH4": ""}, "insufficient data", "unknown", "No methane"),
        (BRINY | {"Na": ""}, "insufficient data", "immediate action", "No sodium"),
        (FRESH | SMALL, "insufficient data", "warning", "Fewer than 5"),
        (FRESH | SMALL | {"Ba": 0.1}, "likely anomalous", "warning", ""),
        (
            BRINY | {"Ba": 110},
            "consistent with natural",
            "immediate action",
            "Outside the training data: Ba.",
        ),
    ],
)
def test_status_hazard_and_note(sample, status, hazard, note):
    row = score(read(sample, FRESH)).loc[0]
    assert (row["status"], row["hazard"]) == (status, hazard)
    assert note in row["note"]
    assert bool(note) == bool(row["note"])
    assert np.isnan(row["likelihood"]) == (row["pairs_voting"] == 0) == (status[0] in "bi")
    assert row["in_domain"] == ("Outside" not in note)


def test_every_row_comes_back_with_the_users_columns_most_urgent_first():
    rows = [FRESH | {"CH4": 2}, FRESH | {"CH4": ""}, BRINY, FRESH | {"Na": ""}, FRESH, FRESH | {"CH4": 40}]
    scored = score(read(*(row | {"owner": f"o{number}", "status": "x"} for number, row in enumerate(rows))))
    assert scored.index.tolist() == [5, 4, 3, 2, 1, 0]
    assert scored["rank"].tolist() == [1, 2, 3, 4, 5, 6]
    assert scored["owner"].tolist() == [f"o{number}" for number in scored.index]
    promised = ["sample_id", "finding", "evidence", "CH4", "status", "likelihood", "pairs_voting", "hazard"]
    assert scored.columns[1:9].tolist() == promised
    assert scored.columns[-2:].tolist() == ["owner", "status (file)"]


@pytest.mark.slow
def test_micrograms_and_milligrams_give_the_same_result():
    table = demo().table.head(600)
    converted = table.copy()
    for header in table.filter(like="(mg/L)"):
        text = converted.pop(header).astype("str")
        micrograms = (text.str.lstrip("<").astype(float) * 1000).round(6).astype("str")
        converted[header.replace("mg/L", "ug/L")] = np.where(text.str.startswith("<"), "<", "") + micrograms
    results = ["sample_id", "status", "likelihood", "hazard", "rule_flag", "note"]
    before, after = (score(read_samples(each))[results].sort_index() for each in (table, converted))
    assert before["likelihood"].count() > 20
    pd.testing.assert_frame_equal(before, after, check_exact=True)


@pytest.mark.slow
@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_a_result_does_not_depend_on_the_rest_of_the_file(seed):
    results = ["status", "likelihood", "pairs_voting", "note"]
    whole = score(demo_reading(), demo_model()).head(300).sample(7, random_state=seed)
    part = score(read_samples(demo().table.iloc[whole.index]), demo_model()).sort_index()
    pd.testing.assert_frame_equal(part[results], whole[results].reset_index(drop=True))


def test_a_file_with_no_high_methane_scores():
    assert score(read(FRESH | {"CH4": 0.1}))["status"].tolist() == ["below 10 mg/L"]


def test_a_file_without_methane_is_refused():
    with pytest.raises(LeakcoreError, match="no dissolved methane"):
        score(read({"Na": 10, "Ca": 50, "Cl": 5}))


@pytest.mark.slow
def test_synthetic_samples_or_a_synthetic_model_mark_every_row():
    assert score(demo_reading())["synthetic"].all()
    assert score(read(FRESH), demo_model())["synthetic"].all()
    assert not score(read(FRESH))["synthetic"].any()


@pytest.mark.slow
def test_an_exported_list_reads_back_and_scores_the_same(tmp_path):
    before = score(demo_reading()).head(400).reset_index(drop=True)
    write_table(before, tmp_path / "list.csv")
    after = score(read_samples(tmp_path / "list.csv")).sort_index()
    results = ["sample_id", "status", "likelihood", "rule_flag", "Mn", "Mn_censored", "synthetic"]
    pd.testing.assert_frame_equal(after[results], before[results])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cell", "note"),
    [
        ("ND", 'Methane "ND": not detected, and no reporting limit given.'),
        ("35/32", 'Methane "35/32": not a number.'),
        ("35 R", 'Methane "35 R": rejected by the laboratory or the validator.'),
        ("17100", 'Methane "17100": outside what is possible in water.'),
        (">10", 'Methane ">10": above the measuring range, so taken at its limit.'),
        ("1200", "Methane is far above saturation: check its unit."),
    ],
)
def test_the_note_says_what_became_of_methane_alone_or_among_others(cell, note):
    others = {name: value for name, value in FRESH.items() if name != "CH4"}
    row = {"Methane (mg/L)": cell, **others}
    alone, among = read(row), read(row, {"Methane (mg/L)": "1", **others})
    long = pd.DataFrame({"Sample": "s0", "Analyte": list(row), "Result": list(map(str, row.values()))})
    for reading in (alone, among, read_samples(long), read_samples(among.data)):
        assert score(reading).set_index("sample_id").loc["s0", "note"] == note
