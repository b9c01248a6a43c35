import pandas as pd
import pytest

from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.workflows.lists import Filter, about
from leakcore.workflows.water import (
    repeat_run,
    score_and_save,
    train_and_score,
)
from tests.water.waters import FRESH, demo


@pytest.mark.slow
def test_a_saved_run_gives_the_same_list_again_from_its_record(tmp_path):
    inputs = Inputs(Upload("samples.csv", demo().table.to_csv(index=False).encode()))
    wells = synthetic_wells(2000, tested=False).reading()
    train_and_score(Workspace(tmp_path), inputs, wells=wells, radius_km=8)

    (run,) = Workspace(tmp_path).runs("water")
    assert run.synthetic
    assert run.results()["wells_nearby"].sum() > 0
    pd.testing.assert_frame_equal(repeat_run(run), run.results(), check_dtype=False)


@pytest.fixture
def run(tmp_path):
    visits = [("Farm", "2020-01-20"), ("FARM", "2021-01-20"), ("Creek", "2021-01-20")]
    table = pd.DataFrame([FRESH | {"site_id": site, "sample_date": day} for site, day in visits])
    file = Upload("s.csv", table.rename_axis("sample_id").to_csv().encode())
    return score_and_save(Workspace(tmp_path), Inputs(file))


@pytest.mark.slow
def test_a_command_and_a_page_say_the_same_of_an_export(run, leakcore, tmp_path):
    (tmp_path / "s.csv").write_bytes(run.inputs().file.data)
    leakcore("water", "score", tmp_path / "s.csv", "-o", tmp_path / "out.xlsx")
    written = dict(
        pd.read_excel(tmp_path / "out.xlsx", "About", header=None, engine="calamine").fillna("").to_numpy()
    )
    page = about(run, run.summary, Filter())
    assert page.pop("Run") and {topic: written[topic] for topic in page} == page
