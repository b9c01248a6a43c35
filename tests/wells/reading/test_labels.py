import pytest

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Ambiguous, ReadOptions, Upload
from leakcore.wells.reading import read_wells

WELLS = """UWI,Licence number,TD (m)
00/06-12-045-08W5/0,0065081,900
00/06-12-045-08W5/2,0065081,950
00/07-12-045-08W5/0,0078503,800
00/08-12-045-08W5/0,0107524,700
"""
VENT_FLOW = """01.Report Date,02.Licence Number,04.Surface Location,06.Type,07.Classification,11.Resolution
2001-05-06,W 65081,06-12-045-08W5,Vent Flow,Non Serious,
2012-03-04,65081,06-12-045-08W5,Vent Flow,Serious,Repaired
2009-03-04,65081,06-12-045-08W5,Gas Migration,Serious,
2010-01-02,78503,07-12-045-08W5,Vent Flow,Serious,Entry Error-Ignore
2011-01-02,78503,07-12-045-08W5,Vent Flow,Considered Non Serious,
2011-01-02,999,01-01-001-01W4,Vent Flow,Serious,
2011-01-02,107524,08-12-045-08W5,Vent Flow,,
"""


def read(tests, wells=WELLS, options=None):
    return read_wells(Upload("wells.csv", wells.encode()), options, tests=Upload("tests.csv", tests.encode()))


def labels(reading):
    return reading.data["label"].astype("str").fillna("").tolist()


def test_a_well_takes_its_most_serious_report_and_every_report_is_accounted_for():
    reading = read(VENT_FLOW)
    assert labels(reading) == ["serious", "serious", "non serious", ""]
    assert reading.data["test_date"][:3].astype(str).tolist() == ["2009-03-04", "2009-03-04", "2011-01-02"]
    assert "tests.csv: 7 reports in, 4 matched to 3 wells." in reading.summary()
    assert reading.problems.to_numpy().tolist() == [
        [5, "tests.csv: 11.Resolution", "Entry Error-Ignore", "left out: withdrawn as an entry error"],
        [7, "tests.csv: 02.Licence Number", "999", "left out: no such well in wells.csv"],
        [8, "tests.csv: 07.Classification", "", "left out: no test result"],
    ]


def test_a_report_goes_by_its_uwi_and_else_by_its_licence():
    tests = "UWI,Licence,Result\n100061204508W500,107524,no leak\n,78503,Serious\n"
    assert labels(read(tests)) == ["no leak", "no leak", "serious", ""]


def test_a_wells_own_label_counts_as_a_report():
    wells = "Well ID,Class\nA,Serious\nB,Non Serious\nC,No leak\n"
    assert labels(read("Well ID,Class\na,No leak\nB,Serious\n", wells)) == ["serious", "serious", "no leak"]


def test_api_numbers_join_with_or_without_the_state():
    assert labels(read("API,Class\n37-049-00002-00,Serious\n", "API\n049-00001\n049-00002\n")) == [
        "",
        "serious",
    ]


def test_the_mapping_and_the_questions_reach_the_second_file():
    tests = "Nr,Verdict,Test date\n78503,Serious,03/04/2001\n"
    options = ReadOptions({"Nr": "licence", "Verdict": "label"})
    with pytest.raises(Ambiguous, match="day first") as asked:
        read(tests, options=options)
    reading = read(tests, options=options.updated(asked.value.choices["day first"]))
    assert str(reading.data["test_date"][2].date()) == "2001-04-03"


@pytest.mark.parametrize(
    ("tests", "cause"),
    [
        ("Licence,Rate\n65081,3\n", "no column of test results"),
        ("Place,Class\nx,Serious\n", "cannot be joined"),
        ("Licence,Class\n1,Serious\n", "No usable report"),
        ("Licence,Class\n65081,Bad\n", '"Bad" mean in "Class" of tests.csv. It is first in row 2'),
    ],
)
def test_reports_that_cannot_be_used_are_refused_by_name(tests, cause):
    with pytest.raises(LeakcoreError, match=cause):
        read(tests)


def test_yes_and_no_will_do_under_the_header_serious():
    labels = read_wells(Upload("w.csv", b"Well,Serious\nA,Yes\nB,0\nC,1.0\nD,F\n")).data["label"]
    assert labels.tolist() == ["serious", "non serious", "serious", "non serious"]


@pytest.mark.parametrize("word", ["-1", "x", "10"])
def test_a_mark_that_could_mean_no_is_not_taken_for_serious(word):
    with pytest.raises(Ambiguous, match=f'What does "{word}" mean'):
        read_wells(Upload("w.csv", f"Well,Serious\nA,1\nB,{word}\n".encode()))
