"""No column that gives a meaning is lost for its header, and no other column matters."""

import io
import random
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from leakcore.tables.reading import Ambiguous, ReadOptions, Upload
from leakcore.water.reading import read_samples

CASES = Path(__file__).with_name("cases")
TEXTS = {
    "flags": """Sample ID,Site,Date,Matrix,Analyte,Fraction,Speciation,Result,Unit,Detected,Reportable,RL,"""
    """Result type code,Label
        S1,MW-1,2020-05-01,Water,Methane,,,9,mg/L,Y,No,0.005,TRG,impacted
        S1,MW-1,2020-05-01,Water,Methane,,,21,mg/L,Y,Yes,0.005,TRG,impacted
        S1,MW-1,2020-05-01,Water,Iron,Total,,900,ug/L,Y,Yes,10,TRG,impacted
        S1,MW-1,2020-05-01,Water,Iron,Dissolved,,,ug/L,N,Yes,10,TRG,impacted
        S1,MW-1,2020-05-01,Water,Sulfate,,as S,10,mg/L,Y,Yes,1,TRG,impacted
        S1,MW-1,2020-05-01,Water,Sodium,,,50,mg/L,Y,Yes,1,SUR,impacted
        S2,MW-2,2020-05-02,Water,Methane,,,0.005,mg/L,N,Yes,0.005,TRG,natural
        S3,MW-3,2020-05-02,Soil,Iron,Total,,30,ug/L,Y,Yes,10,TRG,natural""",
    "codes": """site_no,sample_dt,sample_tm,parm_cd,remark_cd,result_va
        USGS-1,2020-05-01,09:30,76994,,14000
        USGS-1,2020-05-01,09:30,01046,<,4
        USGS-1,2020-05-01,14:00,76994,E,2000""",
    "wide": """Sample,Site,Date,Latitude,Longitude,Sample type,Methane,"""
    """Methane qualifier,Methane units,Na (mg/L)
        S1,MW-1,2020-05-01,41.5,-76.25,Normal,20,U,mg/L,9
        S2,MW-1,2021-05-01,41.5,-76.25,Normal,35,J,ug/L,9
        S3,MW-2,2021-05-01,41.6,-76.35,Field blank,12,,mg/L,9""",
}
FILES = [
    *TEXTS,
    *(
        path.stem
        for path in sorted(CASES.glob("*.csv"))
        if path.stem not in ("side_by_side", "complaint_samples")
    ),
]
UNKNOWN = st.text("qxzvkw", min_size=4, max_size=8).map(str.capitalize)


def upload(text):
    return Upload("lab.csv", "\n".join(line.strip() for line in text.splitlines()).encode())


def table(name):
    lines = (TEXTS.get(name) or (CASES / f"{name}.csv").read_text()).splitlines()
    return pd.read_csv(io.StringIO("\n".join(map(str.strip, lines))), dtype=str, keep_default_na=False)


def read(frame, options=None):
    return read_samples(upload(frame.to_csv(index=False)), options)


@cache
def clean(name):
    return read(table(name)).data


@pytest.mark.slow
@pytest.mark.parametrize("name", FILES)
def test_a_renamed_column_gives_the_same_table_or_a_question_that_names_it(name):
    lost, unknown = [], "".join(random.Random(name).choices("qxzvkw", k=6))
    for header in table(name).columns.difference(
        ["Methane", "Na (mg/L)"]
    ):  # numbers do not say what they are of
        try:
            if not read(table(name).rename(columns={header: unknown})).data.equals(clean(name)):
                lost.append(header)
        except Ambiguous as asked:
            assert any(f'"{unknown}"' in question.text for question in asked.questions), header
    assert not lost


@pytest.mark.slow
@settings(max_examples=25, phases=[Phase.generate])
@given(
    st.sampled_from(FILES),
    st.sampled_from(["Analyst", "Weather", "Comments", "Project", "Xq"]),
    st.sampled_from(
        [
            ["sunny", "rain"],
            ["Smith", "Jones", "Lee"],
            ["left blank by the owner", "below the barn", ""],
            ["7"],
        ]
    ),
    st.integers(0, 100),
)
def test_an_unrelated_column_changes_nothing(name, header, values, seed):
    frame, draws = table(name), np.random.default_rng(seed)
    frame.insert(int(draws.integers(frame.shape[1] + 1)), header, draws.choice(values, len(frame)))
    pd.testing.assert_frame_equal(read(frame).data, clean(name))


@pytest.mark.slow
@settings(max_examples=15, phases=[Phase.generate])
@given(
    st.sampled_from([("flags", "Site"), ("wide", "Site"), ("lab_other_headers", "Site ID")]),
    st.sampled_from(["Standard", "Limit", "Blank Farm", "Gas", "QA", "Methane", "TB-1", "Control", "R"])
    | UNKNOWN,
)
def test_renaming_a_site_changes_nothing_else(file, site):
    name, header = file
    renamed = read(table(name).replace({header: {"MW-1": site}})).data
    pd.testing.assert_frame_equal(renamed, clean(name).replace({"site_id": {"MW-1": site}}))


def asked(text):
    with pytest.raises(Ambiguous) as doubt:
        read_samples(upload(text))
    return doubt.value.questions


def test_all_proposals_come_at_once_and_their_answers_give_the_table():
    frame = table("lab_other_headers").rename(
        columns={"Data Qualifier": "Lab Q", "QC Code": "Kind", "Date Sampled": "When"}
    )
    questions, options = asked(frame.to_csv(index=False)), ReadOptions()
    assert [question.text.split('"')[1] for question in questions] == ["When", "Kind", "Lab Q"]
    for question in questions:
        options = options.updated(next(iter(question.choices.values())))
    pd.testing.assert_frame_equal(read(frame, options).data, clean("lab_other_headers"))


def test_a_column_that_tells_visits_apart():
    text = "Sample,Round,Analyte,Result,Unit\nA,before,Methane,1,mg/L\nA,before,Sodium,9,mg/L"
    text += "\nA,after,Methane,8,mg/L\nA,after,Sodium,9,mg/L"
    (question,) = asked(text)
    apart, together = (read_samples(upload(text), answer) for answer in question.choices.values())
    assert apart.data["CH4"].tolist() == [1, 8] and together.data["CH4"].tolist() == [4.5]
    assert apart.own["Round"].tolist() == ["before", "after"]
    assert {column.header: column.use for column in together.plan.columns}["Round"] == "not used"


def test_one_rejection_far_down_a_file_is_seen():
    rows = [f"S{number},Methane,12,mg/L,{'R' if number == 2_999 else 'J'}" for number in range(3_000)]
    assert '"Review"' in asked("\n".join(["Sample,Analyte,Result,Unit,Review", *rows]))[0].text


def test_a_code_that_laboratories_use_differently_is_asked_about():
    text = "Sample,Analyte,Result,Unit,Qualifier\nA,Methane,20,mg/L,K"
    (question,) = asked(text)
    censored = [
        read_samples(upload(text), question.choices[to]).data["CH4_censored"][0]
        for to in ("below", "detected")
    ]
    assert censored == [True, False]


@pytest.mark.parametrize(
    "text",
    [
        "Sample,Methane (mg/L),Na,Lab Q\nA,20,9,U\nB,12,9,J",
        "Analyte,Units,A,Lab Q,B,Lab Q\nMethane,mg/L,20,U,12,\nSodium,mg/L,9,,9,J",
    ],
)
def test_qualifiers_of_unknown_name_in_other_layouts(text):
    (question,) = asked(text)
    answer = next(
        answer for label, answer in question.choices.items() if label in ("Qualifier", "qualifier of methane")
    )
    assert read_samples(upload(text), answer).data["CH4_censored"].tolist() == [True, False]


def test_other_substances_and_their_flags_are_no_question():
    text = "Sample,Methane (mg/L),Toluene,Na,Benzene flag,Benzene,State\nA,20,ND,9,U,1,PA\nB,12,ND,9,U,1,CA"
    assert list(read_samples(upload(text)).own.columns) == ["Toluene", "Benzene flag", "Benzene", "State"]


def test_an_id_of_each_row_is_not_taken_for_the_samples():
    text = "ID,Point name,Grid easting,Analyte,Result,Unit"
    text += "\n1,Farm,510000,Methane,9,mg/L\n2,Farm,510000,Sodium,9,mg/L"
    grid, sample = asked(text)
    assert '"Grid easting"' in grid.text and "Point name" in sample.choices


@pytest.mark.parametrize(("unit", "analyte"), [("uS/cm", "SC"), ("deg C", "Temp"), ("NTU", "Turbidity")])
def test_a_unit_that_fits_one_analyte_proposes_it(unit, analyte):
    text = f"Sample,Methane (mg/L),Air (deg C),Qx ({unit})\nA,20,25,12"
    (question,) = asked(text)
    assert f'"Qx ({unit})"' in question.text
    assert read_samples(upload(text), next(iter(question.choices.values()))).data[analyte][0] == 12


def test_a_concentration_of_unknown_name_is_listed_with_the_analytes_that_are_lacking():
    (line,) = read_samples(upload("Sample,Methane (mg/L),Qx (mg/L)\nA,20,9")).unread()
    assert '"Qx (mg/L)"' in line and "Sodium" in line and "Methane" not in line


def test_a_second_date_is_no_question():
    text = "Sample,Date,Run on,Analyte,Result,Unit\nA,2020-05-01,2020-05-03,Methane,2,mg/L"
    assert read_samples(upload(f"{text}\nA,2020-05-01,2020-05-04,Methane,3,mg/L")).data["CH4"].tolist() == [
        2.5
    ]


def test_a_job_may_do_without_places_and_labels_but_never_without_qualifiers():
    text = (
        "Sample,Easting,Northing,Label,Methane (mg/L)\nA,610000,5840000,natural,2\nB,610000,5840000,impcted,3"
    )
    assert len(asked(text)) == 2
    assert read_samples(upload(text), needs=()).data["CH4"].tolist() == [2, 3]
    told = ReadOptions(crs="EPSG:26911", values={"impcted": "impacted"})
    assert read_samples(upload(text), told).data["label"].tolist() == ["natural", "impacted"]
    with pytest.raises(Ambiguous, match='"Lab Q"'):
        read_samples(upload("Sample,Analyte,Result,Unit,Lab Q\nA,Methane,20,mg/L,U"), needs=())
