import pandas as pd
import pytest

from tests.water.waters import FRESH, demo


@pytest.fixture
def samples(tmp_path):
    demo().table.to_csv(tmp_path / "samples.csv", index=False)
    return tmp_path / "samples.csv"


@pytest.mark.slow
def test_washington_county_unedited_checks_trains_and_scores(leakcore, reference, tmp_path):
    county, model = reference / "water" / "washington_county_pa.csv", tmp_path / "county.model"
    checked = leakcore("water", "check", county, "-o", tmp_path / "clean.csv")
    assert "10 mg/L of methane or more: 121" in checked.out
    assert len(pd.read_csv(tmp_path / "clean.csv")) == 5485
    trained = leakcore("water", "train", county, "-o", model, "--f1-weight", 0.5).out
    assert "AUC alone" in trained and "--f1-weight changes nothing" in trained
    assert leakcore("water", "score", county, "--model", model, "-o", tmp_path / "out.csv").status == 0
    scored = pd.read_csv(tmp_path / "out.csv")
    assert (len(scored), scored["likelihood"].count(), set(scored["model"])) == (5485, 120, {"county"})
    assert (scored["likelihood"] >= 0.8).sum() <= 0.05 * 121


@pytest.mark.slow
def test_evaluate_writes_one_offline_page(leakcore, samples, tmp_path):
    outcome = leakcore("water", "evaluate", samples, "-o", tmp_path / "r.html", "--f1-weight", 0.5)
    assert "0.5 x F1 + 0.5 x AUC" in outcome.out
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    for said in ("Synthetic data", "move with the weights", "Spearman correlation", "Flagged rate by region"):
        assert said in page


@pytest.mark.slow
def test_wells_add_distances_and_filter(leakcore, samples, tmp_path):
    first = demo().table.iloc[0]
    wells = tmp_path / "wells.csv"
    wells.write_text(f"Thing,latitude,longitude\n007,{first['latitude']},{first['longitude']}\n")
    more = ["--wells", wells, "--wells-map", "Thing=well_id", "--near-wells", "--radius-km", 0.1]
    outcome = leakcore("water", "score", samples, "-o", tmp_path / "out.csv", *more)
    assert "does not show that the well is the source" in outcome.out
    scored = pd.read_csv(tmp_path / "out.csv", dtype=str)
    assert (set(scored["site_id"]), set(scored["nearest_well"])) == ({first["site_id"]}, {"007"})


@pytest.mark.slow
def test_by_prints_the_rates(leakcore, samples, tmp_path):
    out = leakcore("water", "score", samples, "-o", tmp_path / "out.xlsx", "--by", "region").out
    assert sum(line.split()[:1] == ["West"] for line in out.splitlines()) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "few.csv", "-o", "out"], "Too few samples to train on"),
        (["evaluate", "few.csv", "-o", "out.pdf"], "end its name with .html"),
        (["score", "few.csv", "-o", "out.csv", "--near-wells"], "add --wells"),
        (["score", "few.csv", "-o", "out.csv", "--model", "few.csv"], "not a leakcore model"),
        (["score", "few.csv", "-o", "out.csv", "--by", "basin"], 'no column "basin"'),
        (["score", "few.csv", "-o", "out.csv", "--wells", "none.csv"], "In the wells file"),
        (["score", "few.csv", "-o", "out.csv", "--threshold", "rise=2"], 'no threshold "rise"'),
        (["score", "few.csv", "-o", "few.csv"], "few.csv"),
    ],
)
def test_a_refusal_is_one_message_and_writes_nothing(leakcore, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame([FRESH]).to_csv("few.csv", index=False)
    outcome = leakcore("water", *arguments)
    assert outcome.status == 2
    assert message in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["few.csv"]


@pytest.mark.parametrize("by", ["region", "map square", "wells nearby"])
@pytest.mark.slow
def test_a_filter_that_leaves_nothing_writes_an_empty_list(leakcore, samples, tmp_path, by):
    (tmp_path / "wells.csv").write_text("well_id,latitude,longitude\nfar,40,-80\n")
    more = ["--wells", tmp_path / "wells.csv", "--near-wells", "--by", by]
    outcome = leakcore("water", "score", samples, "-o", tmp_path / "out.csv", *more)
    assert (outcome.status, "Listing the 0" in outcome.out) == (0, True)
    assert pd.read_csv(tmp_path / "out.csv").empty


def test_the_filter_names_the_high_methane_that_it_leaves_out(leakcore, tmp_path):
    (tmp_path / "wells.csv").write_text("well_id,latitude,longitude\nW,40,-80\n")
    (tmp_path / "s.csv").write_text("Well,Latitude,Longitude,CH4\nnear,40,-80,1\nfar,45,-80,12\nlost,,,35\n")
    more = ["--wells", tmp_path / "wells.csv", "--near-wells", "--by", "Well"]
    said = leakcore("water", "score", tmp_path / "s.csv", "-o", tmp_path / "out.csv", *more).out
    assert '2 samples with 10 mg/L of methane or more ("lost", "far"), 1 for lack of a location' in said
    assert "No sample has enough analytes to count in a rate" in said


def test_thresholds_and_filters_as_options(leakcore, tmp_path):
    (tmp_path / "s.csv").write_text("Site,Date,CH4,Use\nW,2019-05-20,0.1,a\nW,2024-05-20,3,b\n")
    more = ["--threshold", "rise_mg_l=2", "--where", "Use=b"]
    leakcore("water", "score", tmp_path / "s.csv", "-o", tmp_path / "out.csv", *more)
    assert pd.read_csv(tmp_path / "out.csv")[["finding", "methane_rise"]].values.tolist() == [
        ["possibly new gas", True]
    ]
