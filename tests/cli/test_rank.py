"""`wells rank`, and the options that keep some of the rows."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely

from leakcore.demo import synthetic_wells
from leakcore.store.workspace import Workspace
from leakcore.workflows.priority import recipe_of

pytestmark = pytest.mark.slow


@pytest.fixture
def file(tmp_path):
    synthetic_wells(200, tested=False).table.assign(Kind=["Oil", "Water"] * 100).to_csv(
        tmp_path / "w.csv", index=False
    )
    return tmp_path / "w.csv"


def test_new_yorks_orphans_give_a_list_and_a_plan(leakcore, reference, tmp_path):
    orphans, out = reference / "wells/new_york_orphans.csv", tmp_path / "ranked.csv"
    assert "leakcore wells rank" in leakcore("wells", "score", orphans, "-o", out).err
    criteria = ["--by", "near:towns=2", "--by", "is:WELL TYPE CODE:gd"]
    done = leakcore("wells", "rank", orphans, "-o", out, *criteria, "--where", "COUNTY=erie")
    assert done.status == 0, done.err
    ranked, whole = pd.read_csv(out), pd.read_csv(orphans)
    assert ranked["rank"].tolist() == list(range(1, (whole["COUNTY"] == "Erie").sum() + 1))
    assert not ranked.filter(like="probability").size and ranked["towns_km"].median() < 10

    planned = leakcore("plan", out, "--visits", 20, "-o", tmp_path / "plan.csv")
    assert planned.status == 0, planned.err
    assert pd.read_csv(tmp_path / "plan.csv")["well_id"].tolist() == ranked["well_id"][:20].tolist()
    assert "probability" not in planned.out


def test_an_export_records_its_recipe_and_stays_marked_as_synthetic(leakcore, file, tmp_path):
    pd.DataFrame({"Latitude": [53.0], "Longitude": [-114.0]}).to_csv(tmp_path / "homes.csv", index=False)
    criteria = ["--by", "model=2", "--by", "count:homes:150", "--layer", f"homes={tmp_path / 'homes.csv'}"]
    done = leakcore("wells", "rank", file, "-o", tmp_path / "r.xlsx", *criteria, "--where", "Kind!=water")
    assert done.status == 0, done.err
    ranked, notes = pd.read_excel(tmp_path / "r.xlsx", sheet_name=None, engine="calamine").values()
    notes = dict(notes.to_numpy())
    assert notes["Criteria"] == "model=2\ncount:homes:150=1"
    assert (notes["Ranked among"], notes["Layer homes"][:9]) == ("Kind is not water", "homes.csv")
    assert set(ranked["Kind"]) == {"Oil"} and ranked["synthetic"].all()


def test_scores_are_kept_by_column_and_by_polygon(leakcore, file, tmp_path):
    gpd.GeoSeries([shapely.box(-120, 53, -110, 60)], crs=4326).to_file(tmp_path / "north.gpkg")
    leakcore("wells", "score", file, "-o", tmp_path / "all.csv")
    keep = ["--where", "kind=oil", "--within", tmp_path / "north.gpkg"]
    done = leakcore("wells", "score", file, "-o", tmp_path / "some.csv", *keep)
    expected = pd.read_csv(tmp_path / "all.csv").query("Kind == 'Oil' and latitude >= 53")
    assert pd.read_csv(tmp_path / "some.csv")["rank"].tolist() == expected["rank"].tolist()
    assert f"Wrote {len(expected)} wells" in done.out

    none = leakcore("wells", "score", file, "-o", tmp_path / "none.csv", "--where", "kind=gas")
    assert (none.status, (tmp_path / "none.csv").exists()) == (2, False)


def test_a_list_cut_by_its_score_gives_no_audit(leakcore, file, tmp_path):
    leakcore("wells", "rank", file, "-o", tmp_path / "r.csv", "--by", "age", "--where", "priority>50")
    done = leakcore(
        "plan", tmp_path / "r.csv", "--visits", 10, "--audit-share", 0.2, "-o", tmp_path / "p.csv"
    )
    assert "would not be a random one" in done.err


def test_a_workspace_lends_its_layers_and_history_and_keeps_the_run(leakcore, file, tmp_path):
    use = ["--workspace", tmp_path / "ours"]
    pd.DataFrame({"Latitude": [53.0], "Longitude": [-114.0]}).to_csv(tmp_path / "homes.csv", index=False)
    pd.read_csv(file)[["well_id", "synthetic"]][:5].assign(result="serious").to_csv(
        tmp_path / "t.csv", index=False
    )
    assert leakcore("add", "layer", tmp_path / "homes.csv", "--name", "homes", *use).status == 0
    assert leakcore("add", "tests", tmp_path / "t.csv", *use).status == 0
    done = leakcore(
        "wells",
        "rank",
        file,
        "-o",
        tmp_path / "r.csv",
        "--by",
        "near:homes",
        "--where",
        "state=untested",
        *use,
    )
    assert done.status == 0, done.err
    assert len(pd.read_csv(tmp_path / "r.csv")) == 195
    workspace = Workspace(tmp_path / "ours")
    [run] = workspace.runs()
    assert recipe_of(workspace, run, run.results()).entries == ["near:homes=1"]
