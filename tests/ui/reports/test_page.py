import json
import re

import pandas as pd
import plotly.graph_objects as go
import pytest

from leakcore import LeakcoreError
from leakcore.ui.reports import Chart, Fact, Facts, Note, Section, Table
from leakcore.ui.reports.page import check_report_path, render_report, write_report

AWKWARD = "</script><b>Smith & Sons"


def every_block(text):
    figure = go.Figure(go.Bar(x=[text], y=[3]))
    table = pd.DataFrame({text: [text]})
    blocks = [
        Note(text),
        Facts([Fact(text, text, text)]),
        Chart(text, figure, text),
        Table(text, table, text),
    ]
    return [Section(text, blocks)]


def test_users_text_stays_text_in_every_block():
    html = render_report(AWKWARD, AWKWARD, every_block(AWKWARD))
    assert "<b>Smith" not in html
    figure = json.loads(re.search(r'<script type="application/json">(.*?)</script>', html)[1])
    assert figure["data"][0]["x"] == [AWKWARD]


@pytest.mark.parametrize("synthetic", [True, False])
def test_synthetic_data_is_marked(synthetic):
    assert ("Synthetic data." in render_report("Title", "", [], synthetic=synthetic)) is synthetic


def test_a_report_is_written_as_utf8(tmp_path):
    write_report(tmp_path / "report.HTML", "µS/cm")
    assert (tmp_path / "report.HTML").read_text("utf-8") == "µS/cm"


@pytest.mark.parametrize(
    ("name", "cause"), [("report.csv", "end its name with .html"), ("absent/report.html", "does not exist")]
)
def test_a_place_that_cannot_take_a_report_is_refused(tmp_path, name, cause):
    with pytest.raises(LeakcoreError, match=cause):
        check_report_path(tmp_path / name)
