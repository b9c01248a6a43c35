"""The one screen on which a file's questions are answered."""

import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.driving import choose, press, settle, upload, visit

WELLS = pd.DataFrame(
    {
        "UWI": ["100/06-12-045-08W5/00", "100/07-12-045-08W5/00"],
        "Spud date": ["03/04/2001", "05/06/1999"],
        "TD (fathoms)": [3000, 4000],
        "Crew": ["*north*", "south"],
    }
)


def answer(page, words):
    page.get_by_test_id("stRadio").get_by_text(words, exact=True).click()


def test_the_questions_of_two_files_are_answered_together(page, dashboard, tmp_path):
    WELLS.to_csv(tmp_path / "wells.csv", index=False)
    WELLS[["UWI"]].assign(Result=["FAILED", "no leak"]).to_csv(tmp_path / "tests.csv", index=False)
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "wells.csv")
    expect(page.get_by_text("2 questions before the file is read")).to_be_visible()
    upload(page, tmp_path / "tests.csv", 1)
    expect(page.get_by_text("3 questions before the file is read")).to_be_visible()
    expect(page.get_by_role("tab", name="First rows")).to_be_visible()
    expect(page.get_by_text("--map")).to_have_count(0)
    for words in ("day first", "ft", "serious"):
        answer(page, words)
    press(page, "Read with these answers")
    expect(page.get_by_text("2 wells read from 2 rows")).to_be_visible()
    expect(page.get_by_text("1 serious, 1 no leak")).to_be_visible()
    expect(page.get_by_text(re.compile(r"measured_depth_m:\W?ft"))).to_be_visible()

    expect(
        page.get_by_text(re.compile('Not read as any field: "Crew".*Surface casing depth'))
    ).to_be_visible()

    choose(page, "Column", "TD (fathoms)")
    press(page, "Correct")
    expect(page.get_by_text(re.compile(r"measured_depth_m:\W?ft"))).to_be_visible()


def test_a_file_that_does_not_open_is_mended_by_a_setting(page, dashboard, tmp_path):
    (tmp_path / "wells.csv").write_bytes("UWI,Well name\n100/06-12-045-08W5/00,Müller\n".encode("cp850"))
    visit(page, dashboard, "/upload")
    upload(page, tmp_path / "wells.csv")
    expect(page.get_by_text("state its encoding under")).to_be_visible()
    press(page, "File settings")
    choose(page, "Text encoding", "cp850")
    settle(page)
    expect(page.get_by_text("1 well read from 1 row")).to_be_visible()
