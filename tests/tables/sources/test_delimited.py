import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.errors import LeakcoreError
from leakcore.tables.columns.cells import read_cells
from leakcore.tables.reading import ReadOptions, Upload

HEADERS = ["Site", "Name", "Depth"]
ROWS = [["007", "Rivière, nord", "12.5"], ["008", "Côté", None], ["009", "Plain", "40"]]
CLEAN = 'Site,Name,Depth\n007,"Rivière, nord",12.5\n008,Côté,\n009,Plain,40\n'


def read(text, encoding="utf-8"):
    return read_cells(Upload("t.csv", text.encode(encoding)), known=HEADERS.__contains__)


def rows_of(cells):
    return [list(row) for row in zip(*(cells.text(h).to_pylist() for h in cells.headers), strict=True)]


def separated(separator, **style):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **style).writerows([HEADERS, *ROWS])
    return text.getvalue()


SAME = {
    "semicolons": separated(";"),
    "tabs": separated("\t"),
    "bars": separated("|"),
    "spaces": separated(" ").replace("Côté ", 'Côté   ""'),
    "all quoted": separated(",", quoting=csv.QUOTE_ALL),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "a line for Excel": "sep=;\n" + separated(";"),
    "a title": "Wells of the north, 2021\n\n" + CLEAN,
    "a padded title": "Report,,\nMade by:,Ann,\n,,\n" + CLEAN,
    "remarks": '# 5" casing, and more\n#\n' + CLEAN,
    "a remark as header": "# Exported\n#" + CLEAN.replace("Site", "Site", 1),
    "empty rows": CLEAN.replace("008", "\n,,\n   \n008") + "\n,,\n",
    "separators after the data": CLEAN.replace("\n", ",\n").replace("Depth,", "Depth"),
    "separators after everything": CLEAN.replace("\n", ",,\n"),
    "a space after each separator": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "padding": CLEAN.replace("Plain", "\u00a0Plain \0").replace("Name", " Name "),
    "separate accents": CLEAN.replace("é", "e\u0301"),
    "short rows": CLEAN.replace("Côté,", "Côté"),
    "a total": CLEAN + "Total,,52.5\n\nSource: the registry\n",
    "the header again": CLEAN.replace("009", "Site,Name,Depth\n009"),
    "a code fence": f"```csv\n{CLEAN}```\n",
    "an RDB format row": separated("\t").replace("\r\n", "\r\n5s\t15s\t10n\r\n", 1),
    "a row of dashes": CLEAN.replace("\n", "\n,-,-\n", 1),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_a_file_as_people_save_it_reads_as_the_clean_one(text):
    cells = read(text)
    assert [header.lstrip("#") for header in cells.headers] == HEADERS
    assert rows_of(cells) == ROWS
    assert cells.rows_in == len(cells) + cells.left_out.total()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("title", ["", "Title\n"])
def test_encodings(encoding, title):
    cells = read(title + CLEAN, encoding)
    assert (cells.headers, rows_of(cells)) == (HEADERS, ROWS)


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    cells = read("Site,Name\n" + "1,plain text to fill the first block\n" * 300_000 + "2,Côté\n", encoding)
    assert cells.text("Name")[-1].as_py() == "Côté"


def test_utf_8_is_never_taken_for_windows_text():
    assert rows_of(read("Site,Name\n1,朗歌概狼朗歌概狼\n")) == [["1", "朗歌概狼朗歌概狼"]]


@pytest.mark.parametrize("encoding", ["cp850", "mac_roman", "utf-16-le", "utf-16", "utf-8-sig"])
@pytest.mark.parametrize("text", [CLEAN, SAME["a space after each separator"]], ids=["plain", "spaced"])
def test_a_stated_encoding_is_used(encoding, text):
    cells = read_cells(Upload("t.csv", text.encode(encoding)), ReadOptions(encoding=encoding))
    assert (cells.headers, rows_of(cells), cells.notes) == (HEADERS, ROWS, [])


@pytest.mark.parametrize(
    ("saved", "stated"),
    [
        *(("cp1252", "utf-8"), ("utf-8", "ascii"), ("utf-8", "utf-16"), ("utf-16", "cp1252")),
        *(("utf-8", "klingon"), ("utf-8", "hex"), ("utf-16-le", None), ("cp850", None)),
    ],
)
def test_a_wrong_encoding_is_refused(saved, stated):
    with pytest.raises(LeakcoreError, match="Save it as CSV UTF-8"):
        read_cells(
            Upload("t.csv", CLEAN.replace("Plain", "Grün").encode(saved)), ReadOptions(encoding=stated)
        )


def test_windows_text_is_said_to_be_assumed():
    assert "Windows-1252" in read(CLEAN, "cp1252").notes[0] and not read(CLEAN).notes


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", [["1,5", "2,5"], ["3,5", "4,5"]]),
        ("Made by Ann, in May\n\na;b;c\nx;2,5;1\ny;4;2\n", [["x", "2,5", "1"], ["y", "4", "2"]]),
        ("Site;Name;a, b\n1,5;2,5;3,5\n", [["1,5", "2,5", "3,5"]]),
        ("Site,Name\n1,a|b|c|d\n2,a|b|c|e\n", [["1", "a|b|c|d"], ["2", "a|b|c|e"]]),
        ("a\tb\nx, y\t5\" pipe\n'Til\tO'Neil\n", [["x, y", '5" pipe'], ["'Til", "O'Neil"]]),
        ("Name\nAcme 1 2\nB; 2\nC\n", [["Acme 1 2"], ["B; 2"], ["C"]]),
        ("a b c\n1  2   3\n 4 5 6\n", [["1", "2", "3"], ["4", "5", "6"]]),
    ],
)
def test_other_marks_in_the_values_are_not_taken_for_the_separator(text, rows):
    assert rows_of(read(text)) == rows


def test_row_numbers_are_a_spreadsheets():
    cells = read('Title\n\nSite,Name,Depth\n1,"two\nlines",3\n\n2,short\n3,b,4\n')
    assert cells.rows.tolist() == [4, 6, 7]
    assert cells.preamble == ["Title", ""]
    assert cells.problems.frame()[["row", "value"]].to_numpy().tolist() == [[6, "2,short"]]


def test_a_row_with_too_many_cells_is_not_read_into_the_wrong_columns():
    cells = read(CLEAN.replace('"', ""))
    assert rows_of(cells) == [["007", None, None], *ROWS[1:]]
    assert cells.problems.frame()["value"].tolist() == ["007,Rivière,nord,12.5"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty|no rows"),
        ("Site,Name,Depth\n", "no rows below its header"),
        ("Site,Name,Depth", "no rows below its header"),
        ("Site,Name,Depth\n1,a,1,5\n2,b,2,5\n", "Row 2 .* has 4 cells, but the header has 3"),
        ('Site,Name,Depth\n1,"a,1\n2,b,2\n3,c,3\n', "Row 2 .* quote"),
        ('Site,Name,Depth\n1,"a,1\n2,b,2\n3,"c,3\n4,d,4\n', "Row 2 .* quote"),
        ('Site,Name,Depth\n1,a,"1\n2,b,2\n', "Row 2 .* quote"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(LeakcoreError, match=cause):
        read(text)


def test_a_units_row():
    cells = read("Site,Name,Depth,Methane\n,-,(ft),µg/L\n1,a,2,3\n")
    assert (cells.units, len(cells)) == ({"Depth": "ft", "Methane": "µg/L"}, 1)


def test_a_first_row_of_flags_is_no_units_row():
    assert len(read("Site,Name,Depth\nm,F,F\n,F,F\n".replace("m,F", "A,F"))) == 2


def test_blank_and_repeated_headers_are_made_distinct():
    assert read(",Site,Site,Depth\n0,a,b,1\n").headers == ["Column 1", "Site", "Site #2", "Depth"]


def test_numbers_without_a_header_lose_no_row():
    cells = read("1.5,2.5\n3,4\n")
    assert (cells.headers, rows_of(cells)) == (["Column 1", "Column 2"], [["1.5", "2.5"], ["3", "4"]])


def test_our_own_guard_against_formulas_is_undone():
    assert rows_of(read("Site,Name\n1,'=SUM(1)\n2,'Til\n")) == [["1", "=SUM(1)"], ["2", "'Til"]]


@pytest.mark.slow
@given(st.lists(st.text("ab é,;\"'\t|#", min_size=1).map(lambda text: f"x{text}y"), min_size=1, max_size=5))
def test_any_quoted_text_comes_back(names):
    text = io.StringIO()
    csv.writer(text).writerows([HEADERS, *([at, name, 1] for at, name in enumerate(names))])
    assert read(text.getvalue()).text("Name").to_pylist() == names


@pytest.mark.slow
@given(st.binary(max_size=200) | st.text('a1,;"\n\r \t#', max_size=60).map(str.encode))
def test_any_bytes_give_a_table_or_a_message(data):
    try:
        cells = read_cells(Upload("t.csv", data))
    except LeakcoreError as error:
        assert "t.csv" in str(error)
    else:
        assert {len(cells.text(header)) for header in cells.headers} == {len(cells)}
