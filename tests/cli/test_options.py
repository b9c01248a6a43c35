import re
import shlex

import pandas as pd
import pytest

from leakcore.cli.options import remedies, say
from leakcore.errors import LeakcoreError
from leakcore.tables.reading import Diagnostic, Upload
from leakcore.wells.reading import read_wells


def test_all_questions_are_listed_and_the_printed_answers_read_the_file(leakcore, tmp_path):
    wells, tests, clean = (tmp_path / name for name in ("wells.csv", "tests.csv", "clean.csv"))
    wells.write_text("Well,Spud date,TD ($x)\nA,03/04/2001,1000\n")
    tests.write_text("Well,Result\nA,$FAILED\n")
    command = ("wells", "check", wells, "--tests", tests, "-o", clean)
    asked = leakcore(*command)
    assert asked.status == 2 and "There are 3 questions" in asked.err
    answers = re.findall(r"^ +(--.*) \((?:day first|ft|serious)\)$", asked.err, re.MULTILINE)
    assert sum("'" in answer for answer in answers) == 2  # A shell would expand the dollars in double quotes.
    assert leakcore(*command, *shlex.split(" ".join(answers))).status == 0
    row = pd.read_csv(clean).iloc[0]
    assert (row["spud_date"], row["measured_depth_m"], row["label"]) == ("2001-04-03", 304.8, "serious")


@pytest.mark.parametrize(
    ("data", "remedy"),
    [
        (b"Well,Spud date\nA,03/04/2001\n", '--wells-map "@dates=day-first"'),
        ("Well\nMüller\n".encode("cp850"), "--wells-encoding cp850"),
    ],
)
def test_a_file_with_options_of_its_own_has_them_in_its_remedies(data, remedy):
    with pytest.raises(LeakcoreError, match=remedy), remedies("wells-"):
        read_wells(Upload("w.csv", data))


def test_a_note_on_a_second_file_is_given_its_remedy(capsys):
    say([Diagnostic("No results.", "column", field="label", file="tests"), "Plain."])
    assert (
        capsys.readouterr().out == 'No results. Name the column with --map "@tests HEADER=label".\nPlain.\n'
    )
