import pytest

from leakcore.errors import LeakcoreError
from leakcore.water import Thresholds, read_samples, score
from leakcore.water.findings import methane_text
from leakcore.water.scoring import with_findings
from tests.water.waters import BRINY, COMPLAINT, FRESH, read, visits

WET, DRY = {"C2H6": 1.5, "d13C_CH4": -33}, {"C2H6": "<0.005", "d13C_CH4": -70}


@pytest.mark.parametrize(
    ("samples", "finding", "said", "measure"),
    [
        ([FRESH | WET], "likely new gas", "Gas origin (for): the gas is thermogenic (d13C -33", "again"),
        ([0.02, BRINY | WET], "likely new gas", "Change (for): methane rose from 0.02 to 35 mg/L", ""),
        (["<0.01", FRESH], "likely new gas", "rose from <0.01 to 15", "d13C"),
        ([BRINY | DRY, BRINY | WET], "likely new gas", "turned from microbial to thermogenic", ""),
        ([FRESH | DRY, FRESH | DRY], "possibly new gas", "Gas origin (against)", ""),
        ([0.02, 8], "possibly new gas", "Chemistry (does not apply)", "ethane"),
        ([{"CH4": 2} | WET], "possibly new gas", "Change (not measured)", "again"),
        (
            [{"CH4_gas": 90, "C2H6_gas": 4, "d13C_CH4": -40}],
            "possibly new gas",
            "C1/(C2+C3) 22.5",
            "dissolved",
        ),
        ([BRINY], "no sign of new gas", "Chemistry (against)", "d13C"),
        ([30, 31], "no sign of new gas", "Change (against)", "sodium"),
        ([0.03], "no sign of new gas", "too little methane", ""),
        ([{"CH4_gas": 0.2}], "no sign of new gas", "too little methane", ""),
        ([{"CH4": 40, "C2H6": 2}], "not assessed", "Gas origin (unclear)", "d13C"),
        (["ND"], "not assessed", "Chemistry (unclear): methane was reported", "low reporting limit"),
        ([40], "not assessed", "Chemistry (not measured)", "sodium"),
        ([{"CH4_gas": 80}], "not assessed", "no isotopes or ethane", "d13C"),
        ([{"d13C_CH4": -40}], "not assessed", "no usable methane result", "dissolved methane"),
        ([0.1, "<20"], "not assessed", "a reporting limit hides", "dissolved methane"),
    ],
)
def test_the_last_samples_finding_its_words_and_what_to_measure(samples, finding, said, measure):
    row = score(read(*visits(*samples))).loc[len(samples) - 1]
    assert row["finding"] == finding
    assert said in row["evidence"]
    assert measure in row["measure_next"]
    assert bool(measure) == bool(row["measure_next"])


def test_the_complaint_keeps_the_papers_vote_beside_the_finding():
    scored = score(read_samples(COMPLAINT / "complaint_samples.csv")).set_index("sample_id")
    assert scored.index[0] == "A-2026b"
    assert scored.loc[
        ["A-2026b", "B-2026", "C-2026", "D-2026", "E-2026"], ["finding", "status"]
    ].values.tolist() == [
        ["likely new gas", "consistent with natural"],
        ["likely new gas", "below 10 mg/L"],
        ["possibly new gas", "likely anomalous"],
        ["no sign of new gas", "below 10 mg/L"],
        ["likely new gas", "likely anomalous"],
    ]


def test_evidence_against_orders_equals():
    assert score(read(FRESH | DRY | {"CH4": 20}, FRESH)).index.tolist() == [1, 0]


def test_the_votes_threshold_moves_the_finding_and_not_the_status():
    usual = score(read(FRESH | {"Na": 60, "SO4": 12, "Ca": 35})).iloc[0]
    assert 0.01 < usual["likelihood"] < 0.99
    moved = [
        score(read(FRESH | {"Na": 60, "SO4": 12, "Ca": 35}), thresholds=Thresholds(vote=vote)).iloc[0]
        for vote in (0.01, 0.99)
    ]
    assert [row["finding"] for row in moved] == ["possibly new gas", "no sign of new gas"]
    assert {row["status"] for row in moved} == {usual["status"]}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"vote": "2"}, "from 0.01 to 1"),
        ({"d13c": "55"}, "to -10"),
        ({"vote": "nan"}, "not nan"),
        ({"vote": "x"}, "a number"),
        ({"rise": "1"}, "rise_mg_l"),
    ],
)
def test_a_senseless_threshold_is_refused(typed, message):
    with pytest.raises(LeakcoreError, match=message):
        Thresholds().updated(typed)


def test_methane_is_worded_as_the_laboratory_gave_it():
    samples = read(*({"Methane (ug/L)": cell} for cell in (62500, "<20000", ">28000", "<5", 100000, ""))).data
    assert methane_text(samples) == ["62.5", "<20", ">28", "<0.005", "100", ""]


def test_a_list_stored_without_findings_gains_them_and_keeps_the_users_columns():
    scored = score(read(*visits(0.1, FRESH, owner="Lee")))
    new = ["finding", "evidence", "CH4_above", "CH4_note", *scored.loc[:, "measure_next":"C1_C2C3_above"]]
    upgraded = with_findings(scored.drop(columns=new).assign(finding="mine"))
    assert upgraded.drop(columns="finding (file)").equals(scored)
    assert set(upgraded["finding (file)"]) == {"mine"}
