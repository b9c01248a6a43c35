import zipfile

import pandas as pd
import pytest

from leakcore.store.workspace import FOLDER_VARIABLE

pytestmark = pytest.mark.slow
FILES = {
    "may.csv": "well_id,TD (m),County,Latitude,Longitude\nA,900,Erie,42.0,-80.0\nB,1200,Elk,41.4,-78.6\n",
    "june.csv": "well_id,TD (m),County,Latitude,Longitude\nA,950,Erie,42.0,-80.0\nC,700,Elk,41.5,-78.7\n",
    "tests.csv": "well_id,Test date,Result\nA,2024-05-01,FAILED\nC,2024-05-02,no leak\n",
    "lab.csv": "Site,Date,Methane (mg/L)\nW1,2024-05-01,<0.5\n",
    "demo.csv": "well_id,TD (m),synthetic\nS,900,true\n",
    "erie.geojson": '{"type": "Polygon", "coordinates": [[[-81,41.8], [-79,41.8], [-80,43], [-81,41.8]]]}',
}
TABLES = ("wells", "tests", "samples", "changes")


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(FOLDER_VARIABLE, "ours")
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)


@pytest.fixture
def filled(leakcore):
    for command in (
        "add wells may.csv",
        "add wells june.csv --replace",
        "add tests tests.csv --value FAILED=serious",
        "add samples lab.csv",
        "add layer erie.geojson --name erie",
    ):
        outcome = leakcore(*command.split())
        assert outcome.status == 0, outcome.err


@pytest.fixture
def export(leakcore):
    def run(*arguments):
        outcome = leakcore("export", *arguments, "-o", "out.csv")
        assert outcome.status == 0, outcome.err
        return pd.read_csv("out.csv")

    return run


def test_each_table_is_exported_and_can_be_filtered(filled, export):
    assert export("wells")[["well_id", "label"]].to_numpy().tolist() == [["A", "serious"], ["C", "no leak"]]
    assert list(export("tests"))[:5] == ["well_id", "test_date", "result", "source", "recorded_by"]
    assert export("samples")[["CH4", "CH4_censored"]].to_numpy().tolist() == [[0.5, True]]
    assert export("changes")["change"].tolist() == ["added", "retired", "changed"]
    for table in ("wells", "tests", "changes"):
        assert export(table, "--where", "COUNTY=Erie")["well_id"].tolist() == ["A"]
        assert export(table, "--within", "erie.geojson")["well_id"].tolist() == ["A"]


def test_a_restored_backup_gives_equal_exports(filled, leakcore, export):
    assert leakcore("backup", "all.zip").status == 0
    with zipfile.ZipFile("all.zip") as archive:
        archive.extractall("restored")
    for table in TABLES:
        pd.testing.assert_frame_equal(export(table, "--workspace", "restored"), export(table))
    assert "1 well added" in leakcore("add", "wells", "may.csv", "--replace", "--workspace", "restored").out


def test_synthetic_wells_are_marked_and_never_mix_with_real_ones(leakcore, export):
    leakcore("add", "wells", "demo.csv")
    assert export("wells")[["well_id", "synthetic"]].to_numpy().tolist() == [["S", True]]
    assert all(export(table).empty for table in ("tests", "samples"))
    leakcore("add", "wells", "may.csv")
    assert export("wells")["well_id"].tolist() == ["A", "B"]
    assert export("wells", "--synthetic")["well_id"].tolist() == ["S"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("export wells -o out.csv --workspace typo", "no workspace"),
        ("backup all.zip --workspace typo", "no workspace"),
        ("backup all.tar", ".zip"),
        ("add wells absent.csv", "no file"),
        ("add wells may.csv --replace --join", "either"),
        ("export wells -o out.csv --where Colour=red", "Colour"),
    ],
)
def test_a_slip_gets_one_message(leakcore, command, words):
    leakcore("add", "wells", "may.csv")
    outcome = leakcore(*command.split())
    assert outcome.status == 2 and words in outcome.err
