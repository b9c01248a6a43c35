"""Plans, questions, profiles and proposals, through a small reader that knows no geology."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.errors import LeakcoreError
from leakcore.store.serialization import from_plain, to_plain
from leakcore.tables.columns import read_column
from leakcore.tables.columns.cells import read_cells
from leakcore.tables.columns.fields import Field
from leakcore.tables.columns.matching import Clue, holds_dates, match_headers, propose, recogniser
from leakcore.tables.inspection import inspect
from leakcore.tables.profiles import load_profiles
from leakcore.tables.reading import Ambiguous, ReadOptions, ReadPlan, Unreadable, Upload
from leakcore.wells.reading import read_wells

NAME, DAY = Field("name", "Name", kind="id"), Field("day", "Day", kind="date", aliases=("when",))
FIELDS = (NAME, DAY, Field("length_m", "Length", "m"), Field("open", "Open", kind="flag"))
PROFILE = """
title = "the harbour office"
recognise = ["BOAT_NO", "LOA"]
headers = ["BOAT_NO", "LOA"]
first_row = ['B\\d+', '\\d+']
settings = { units = "us" }
columns = { BOAT_NO = "name", LOA = "length_m", KEEL = "no_such_field", ST = "open" }
words.ST = { O = "yes", C = "no", X = "missing" }
"""


def reader(source, options=None, *, other=None, needs=None, profiles=()):
    with read_cells(source, options, known=recogniser(FIELDS), needs=needs, profiles=profiles) as cells:
        seconds = [cells.second(other, "other", known=recogniser(FIELDS))] if other else []
        for each in (*seconds, cells):
            matches = match_headers(each, FIELDS)
            propose(each, [Clue(DAY, values=holds_dates)], matches.values())
            data = {f.name: read_column(each, matches[f.name], f) for f in FIELDS if f.name in matches}
        return cells.reading(pd.DataFrame(data), matches.values())


def file(text):
    return Upload("t.csv", text.encode())


def answered(inspection, *labels):
    plan = inspection.plan
    for question, label in zip(inspection.questions, labels, strict=True):
        plan = plan.updated(question.choices[label])
    return plan


@pytest.fixture
def profiles(tmp_path):
    (tmp_path / "harbour.toml").write_text(PROFILE)
    return load_profiles(tmp_path)


def test_all_questions_of_both_files_come_at_once_and_their_answers_read_them():
    main, other = file("Name,Day,Length (kg)\nA,03/04/2001,10\n"), file("Name,Day\nA,05/06/2001\n")
    seen = inspect(main, reader, other=other)
    assert [question.text.arguments["file"] for question in seen.questions] == ["other", "", ""]
    assert list(seen.previews["other"]) == ["Name", "Day"]
    reading = reader(main, answered(seen, "month first", "ft", "day first"), other=other)
    assert reading.data.iloc[0].tolist() == ["A", pd.Timestamp("2001-04-03"), 3.048]
    assert (reading.plan.dates, reading.plan.files["other"].dates) == ("day-first", "month-first")


def test_one_doubt_about_the_whole_file_is_asked_once():
    wells = file("Well,Spud date,Abandonment date\nA,03/04/2001,05/06/2002\n")
    assert len(inspect(wells, read_wells).questions) == 1


def test_a_plan_survives_storage_and_reads_the_same():
    source = Upload("t.csv", "Title\n\nName;Length (ft);Crew\né;1,5;x\nB;2;y\n".encode("cp1252"))
    other = file("Name,Day\nA,2001-02-03\n")
    first = reader(source, other=other)
    plan = from_plain(ReadPlan, json.loads(json.dumps(to_plain(first.plan))))
    assert (plan.encoding, plan.separator, plan.header_row) == ("cp1252", ";", 3)
    assert [(c.use, c.unit) for c in plan.columns] == [("used", ""), ("used", "ft"), ("carried", "")]
    again = reader(source, plan, other=other)
    assert again.data.equals(first.data) and again.plan == plan == first.plan


def large(row, last):
    return file("Name,Day,Crew\n" + f'{row},"{"x" * 500}\n{"y" * 500}"\n' * 2_200 + last)


def test_a_doubt_beyond_the_sample_is_still_a_question():
    source = large("A,25/04/2001", "B,04/25/2001,z\nC,03/04/2001,z\n")
    seen = inspect(source, reader)
    assert not seen.questions and seen.reading is None
    with pytest.raises(Ambiguous, match="both orders"):
        reader(source, seen.plan)


def test_a_plan_from_a_sample_reads_every_row():
    source = large("A,25/04/2001", "B,03/04/2001,z\n")
    data = reader(source, inspect(source, reader).plan).data
    assert len(data) == 2_201 and data["day"].iloc[-1] == pd.Timestamp("2001-04-03")


def test_a_file_that_departs_from_its_plan_is_a_question():
    plan = reader(file("Name,Length\nA,10 ft\n")).plan
    with pytest.raises(Ambiguous, match='"Length" as length_m:ft') as asked:
        reader(file("Name,Length\nA,10\n"), plan)
    answers = [plan.updated(answer) for answer in asked.value.choices.values()]
    assert [reader(file("Name,Length\nA,10\n"), each).data["length_m"][0] for each in answers] == [3.048, 10]


def test_a_second_files_refusal_still_shows_both_files():
    with pytest.raises(Unreadable, match="no field") as refused:
        reader(file("Name\nA\n"), ReadOptions({"@other Day": "dya"}), other=file("Name,Day\nA,1\n"))
    assert list(refused.value.previews) == ["", "other"] and "other" in refused.value.plan.files


def test_a_doubt_that_the_job_does_not_need_is_a_note():
    reading = reader(file("Name,Day,Length (kg)\nA,03/04/2001,1\n"), needs={"name"})
    assert reading.data[["day", "length_m"]].isna().all(axis=None)
    assert sum("Left open" in note for note in reading.notes) == 2


@given(st.text("abcxyz ", min_size=1, max_size=8).filter(str.strip))
def test_a_date_under_any_unknown_header_is_proposed_and_never_assumed(header):
    source = file(f"Name,{header}\nA,2001-02-03\n")
    seen = inspect(source, reader)
    assert [question.text.arguments["header"] for question in seen.questions] == [" ".join(header.split())]
    assert reader(source, answered(seen, "Day")).data["day"][0] == pd.Timestamp("2001-02-03")
    assert "day" not in reader(source, answered(seen, "something else")).data


@pytest.mark.parametrize("text", ["boat no,loa,Keel,ST\nB1,100,2,o\nB2,100,2,X\n", "B1,100\nB2,100\n"])
def test_a_profile_gives_columns_units_words_and_missing_headers(profiles, text):
    reading = reader(file(text), profiles=profiles)
    assert reading.plan.profile == "harbour" and reading.data["length_m"].tolist() == [30.48, 30.48]
    assert "ST" not in text or reading.data["open"].fillna(-1).tolist() == [1, -1]
    assert reader(file(text), reading.plan, profiles=profiles).data.equals(reading.data)


def test_the_user_overrules_a_profile_and_a_profile_the_defaults(profiles):
    def length(options):
        return reader(file("BOAT_NO,LOA,Length\nB1,100,7\n"), options, profiles=profiles).data["length_m"][0]

    assert length(ReadOptions(defaults={"units": "metric"})) == 30.48
    assert length(ReadOptions(units="metric")) == 100
    assert length(ReadOptions({"Length": "length_m:m"})) == length(ReadOptions(profile="none")) == 7
    assert reader(file("Name,LOA\nA,1\n"), profiles=profiles).plan.profile is None


def test_the_separator_the_header_row_and_missing_markers_can_be_stated():
    source = file("Name^Day\nName^Length^Crew\nA^0^0\nB^5^ n.d. \n")
    stated = {"@separator": "^", "@header_row": "2"}
    reading = reader(source, ReadOptions(stated, values={"length:0": "missing", "N.D.": "missing"}))
    assert reading.data["length_m"].fillna(-1).tolist() == [-1, 5]
    assert reading.own["Crew"].fillna("").tolist() == ["0", ""] and len(reading.problems) == 2
    assert len(reader(file("A,5\nB,6\n"), ReadOptions({"Column 1": "name"}, header_row=0)).data) == 2


@pytest.mark.parametrize(
    "stated",
    [{"@header_row": "9"}, {"@header_row": "x"}, {"@separator": "ab"}, {"@datum": "x"}, {"@profile": "x"}],
)
def test_a_wrong_setting_is_refused_by_its_value(stated):
    with pytest.raises(LeakcoreError, match=next(iter(stated.values()))):
        reader(file("Name\nA\n"), ReadOptions(stated))


def test_a_table_beside_the_first_is_a_question_and_is_then_listed_as_not_used():
    source = file("Name,Length,,Name,Day\nA,1,,B,2001-02-03\nB,2,,A,2002-02-03\n,,,C,2003-02-03\n")
    reading = reader(source, answered(inspect(source, reader), "leave it out"))
    assert reading.data.to_dict("list") == {"name": ["A", "B"], "length_m": [1, 2]}
    assert 'Not used: "Name #2", "Day".' in reading.summary()
    assert not inspect(file("Name,,Length\nA,,1\n"), reader).questions


@pytest.mark.parametrize(
    ("column", "marked"),
    [
        ("Synthetic\nA,Y\nB,", False),
        ("Synthetic\nA,Y\nB,N", False),
        ("synthetic\nA,Y\nB,N", False),
        ("synthetic\nA,true\nB,false", True),
        ("SYNTHETIC\nA,TRUE\nB,TRUE", True),
        ("synthetic\nA,1\nB,1", True),
    ],
)
def test_only_our_own_mark_makes_a_file_synthetic(column, marked):
    reading = reader(file(f"Name,{column}\n"))
    assert reading.synthetic == marked
    assert reading.beside(reading.data.assign(synthetic=marked)).shape[1] == (2 if marked else 3)
