import pandas as pd
import pytest

from tests.water.waters import COMPLAINT, COMPLAINT_FINDINGS, complaint_one_at_a_time

pytestmark = pytest.mark.slow


def test_the_complaint_by_commands_one_sample_at_a_time(leakcore, tmp_path):
    there, lab, out = ["--workspace", tmp_path / "w"], tmp_path / "lab.csv", tmp_path / "out.csv"
    found = {}
    for data in complaint_one_at_a_time():
        lab.write_bytes(data)
        assert leakcore("water", "score", lab, "-o", out, *there).status == 0
        found |= dict(pd.read_csv(out)[["site_id", "finding"]].to_numpy())
    assert found == COMPLAINT_FINDINGS

    leakcore("add", "wells", COMPLAINT / "complaint_wells.csv", *there)
    assert (
        "Site A: likely new gas" in leakcore("report", "site", "A-PRE", "-o", tmp_path / "a.html", *there).out
    )
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    for said in ("rose from 0.02 to 34 mg/L", "Bernard plot", "Schoell plot", "The best pairs", "NEW PAD 2H"):
        assert said in page

    assert "rise_mg_l=10 " in leakcore("water", "thresholds", "--threshold", "rise_mg_l=10", *there).out
    leakcore("water", "sites", "-o", out, *there)
    listed = pd.read_csv(out).set_index("site")
    assert listed.loc["Site B", ["finding", "nearest_well"]].tolist() == ["possibly new gas", "37-115-90001"]

    refused = leakcore("report", "site", "Site Z", "-o", tmp_path / "z.html", *there)
    assert (refused.status, 'no site or sample "Site Z"' in refused.err) == (2, True)
