import pytest

from leakcore.store.workspace import Workspace
from leakcore.tables.reading import ReadOptions
from leakcore.wells.inventory import as_reading
from leakcore.workflows.register import add_samples, add_wells, exported, holdings

pytestmark = pytest.mark.slow
COLORADO = ReadOptions({"Form.Status": "label"}, values={"APPROVED": "no leak", "FAILED": "serious"})


def test_several_agencies_share_a_register_and_each_can_be_undone(reference, tmp_path):
    workspace, keys = Workspace(tmp_path), set()
    for name, options in (
        ("alberta_tested_wells.csv", None),
        ("colorado_integrity_tests.csv", COLORADO),
        ("aer_st37_well_list.txt", None),
        ("new_york_orphans.csv", None),
    ):
        data = add_wells(workspace, reference / "wells" / name, options).reading.data
        keys |= set(data["well_key"][~data["well_key"].str.startswith("ROW ")])
        assert not add_wells(workspace, reference / "wells" / name, options).imported.new
    register = workspace.register()
    assert set(exported(register, "wells")["well_key"]) == keys
    labelled = as_reading(register).data["label"].count()
    register.undo_import(2)
    assert labelled - as_reading(register).data["label"].count() == 2211


def test_every_real_sample_is_kept(reference, tmp_path):
    workspace = Workspace(tmp_path)
    names = ("washington_county_pa.csv", "paradise_road_and_salt_spring.csv")
    readings = [add_samples(workspace, reference / "water" / name).reading for name in names]
    assert holdings(workspace.register()).samples == sum(len(each.data) for each in readings)
    methane = exported(workspace.register(), "samples")["CH4"]
    assert methane.sum() == pytest.approx(sum(each.data["CH4"].sum() for each in readings))
