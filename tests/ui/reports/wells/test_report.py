import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from leakcore.ui.reports import Chart, Table
from leakcore.ui.reports.wells import SECTIONS, wells_report
from leakcore.wells.classifiers import TrainSettings
from leakcore.wells.reading import read_wells
from leakcore.wells.studies import evaluate, load_evaluation
from tests.wells.studies.planted import demo_evaluation

pytestmark = pytest.mark.slow


def titled(evaluation):
    blocks = [block for section in SECTIONS.values() for block in section(evaluation)]
    return {block.title: block for block in blocks if isinstance(block, Chart | Table)}


@pytest.fixture(scope="module")
def alberta(reference):
    """On the paper's 22 properties, as the manual's comparison with the paper is."""
    reading = read_wells(reference / "wells" / "alberta_tested_wells.csv")
    return evaluate(reading, TrainSettings(without=("place", "blanks")))


def test_the_real_wells_do_no_better_than_their_age_and_the_report_says_so(alberta):
    skill, html = alberta.validation.skill, wells_report(alberta)
    assert (skill.wells, skill.serious, alberta.validation.repeats) == (499, 86, 4)
    assert 0.65 <= skill.auc.value < 0.72
    assert skill.age_auc.value == pytest.approx(0.685, abs=0.001)
    assert skill.over_age.low < 0 < skill.over_age.high
    assert f"AUC {skill.auc} against {skill.age_auc} for age alone" in html
    assert "The model does not beat age" in html
    assert "the file has no test dates" in html
    assert "Synthetic data" not in html


@pytest.mark.parametrize(
    ("row", "figure"),
    [
        ("AUC, 4 x 5 random folds", lambda found: found.validation.skill.auc),
        ("AUC of age alone", lambda found: found.validation.skill.age_auc),
        ("Gain over age", lambda found: found.validation.skill.over_age),
        ("AUC, spatial blocks", lambda found: found.by_region.skill.auc),
    ],
)
def test_the_manual_gives_the_figures_of_the_real_wells(alberta, row, figure):
    manual = (Path(__file__).parents[4] / "docs" / "validation-wells.md").read_text()
    stated = re.search(rf"\| {row} \| (\S+) \((\S+) to (\S+)\)", manual).groups()
    assert list(map(float, stated)) == pytest.approx(list(vars(figure(alberta)).values()), abs=0.01)


def test_the_real_wells_repeat_the_papers_qualitative_results(alberta):
    plain, resampled = (alberta.classifiers.row("random_forest", how, "training") for how in (False, True))
    assert plain["specificity"] > 0.95
    assert plain["sensitivity"] < 0.2 < 0.5 < resampled["sensitivity"]
    assert (alberta.sweep.before["auc"] > alberta.sweep.within["auc"]).all()
    assert (
        alberta.importance.forest["value"].idxmax() == alberta.importance.shuffled["value"].idxmax() == "Age"
    )
    assert alberta.importance.forest.loc[["Deviated", "Horizontal"], "value"].max() < 0.02


def test_every_chart_and_table_says_how_to_read_it():
    blocks = titled(demo_evaluation()[0])
    assert sum(isinstance(block, Chart) for block in blocks.values()) == 11
    assert all(block.reading.endswith(".") for block in blocks.values())


def test_the_gains_chart_and_table_count_wells():
    evaluation, _ = demo_evaluation()
    blocks, serious = titled(evaluation), evaluation.validation.skill.serious
    lines = [trace for trace in blocks["Serious wells found against wells visited"].figure.data if trace.name]
    assert [(line.name, line.x[-1], line.y[-1]) for line in lines] == [
        (name, 400, serious) for name in ("Model", "Oldest first", "At random")
    ]
    half = blocks["Serious wells found, by budget"].frame.iloc[-1]
    assert half["Wells visited"] == "200 (50%)"
    assert half["Model"].startswith(f"{lines[0].y[25]:.0f} (")


def test_stored_studies_give_the_same_report_marked_synthetic():
    evaluation, _ = demo_evaluation()
    html = wells_report(evaluation)
    assert "Synthetic data." in html
    assert wells_report(load_evaluation(evaluation.to_bytes())) == html


def test_the_smallest_barest_history_gets_a_report_and_its_words_stay_text():
    """Twenty wells of each class, with no location, age, date or gap."""
    name, random = "<a href='x'>crew</a>", np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "well_id": [f"W{number}" for number in range(40)],
            "label": ["serious", "no leak"] * 20,
            name: random.choice(["north", "south"], 40),
        }
    )
    evaluation = evaluate(read_wells(table), TrainSettings("logistic", features=(name,)))
    html = wells_report(evaluation)
    for words in (
        "no ages",
        "No well has a location",
        "no gaps",
        "serious leak",
        "not clearly better than picking",
    ):
        assert words in html
    figures = [
        json.loads(text) for text in re.findall(r'<script type="application/json">(.*?)</script>', html)
    ]
    assert name not in html + str(figures)
    assert "&lt;a href" in str(figures)
