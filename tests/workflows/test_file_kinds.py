import pytest

from leakcore.errors import LeakcoreError
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Upload
from leakcore.water.builtin import builtin_model as water_model
from leakcore.wells.model import builtin_model as well_model
from leakcore.workflows.file_kinds import LAYER, MODEL, SAMPLES, TESTS, WELLS, add_model, propose_kind

UWI = "100/06-12-045-08W5/00"


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        (f"UWI,Spud date,Result\n{UWI},1980-05-20,serious", [WELLS]),
        (f"UWI,Well name\n{UWI},Methane 1", [WELLS]),
        (f"UWI,Status,Fluid\n{UWI},abandoned,water", [WELLS]),
        (f"UWI,Result\n{UWI},serious", [TESTS]),
        ("Licence,Date,Result,Crew\n0012345,2024-05-01,no leak,North", [TESTS]),
        ("well_id,latitude,longitude,chosen_because,result\nA,52,-114,rank,", [TESTS]),
        ("Well ID,Date,CH4 (mg/L)\nMW-1,2024-05-01,3", [SAMPLES]),
        ("Sample,Analyte,Result,Unit\nA,Methane,3,mg/L\nA,Sodium,50,mg/L", [SAMPLES]),
        ("Analyte,Unit,MW-1,MW-2\nMethane,mg/L,3,4\nSodium,mg/L,50,60", [SAMPLES]),
        ('Name,WKT\nCreek,"LINESTRING (-114 52, -113 53)"', [LAYER]),
        ("Name,Latitude,Longitude\nSchool,52,-114", [WELLS, LAYER]),
        (f"UWI,Latitude,Longitude,Result\n{UWI},52,-114,serious", [WELLS, TESTS]),
        (f"UWI,Spud date,Methane (mg/L)\n{UWI},1980-05-20,3", [WELLS, SAMPLES]),
        ("Apples,Pears\n1,2", [WELLS, TESTS, SAMPLES]),
    ],
)
def test_a_kind_is_proposed_or_left_to_a_person(text, kinds):
    proposal = propose_kind(Upload("file.csv", f"{text}\n".encode()))
    assert list(proposal.kinds) == kinds
    assert (proposal.kind is None) == (len(kinds) > 1)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("wells/alberta_tested_wells.csv", WELLS),
        ("wells/aer_st37_well_list.txt", WELLS),
        ("wells/aer_well_headers.csv", WELLS),
        ("wells/duvernay_surveyed_locations.xlsx", WELLS),
        ("wells/new_york_orphans.csv", WELLS),
        ("wells/colorado_integrity_tests.csv", WELLS),
        ("wells/pennsylvania_layout.csv", WELLS),
        ("water/washington_county_pa.csv", SAMPLES),
        ("water/paradise_road_and_salt_spring.csv", SAMPLES),
        ("water/colorado_gas.csv", SAMPLES),
        ("water/formats/wqp_legacy_results.csv", SAMPLES),
        ("water/formats/nwis_wide.rdb", SAMPLES),
        ("water/formats/equis_edd.csv", SAMPLES),
        ("layers/pennsylvania_streams.zip", LAYER),
    ],
)
def test_real_files_need_no_question(reference, name, kind):
    path = reference / name
    assert propose_kind(Upload(path.name, path.read_bytes())).kind == kind


@pytest.mark.parametrize(("model", "kind"), [(well_model, "wells"), (water_model, "water")])
def test_a_model_of_either_kind_is_kept_once(tmp_path, model, kind):
    workspace, data = Workspace(tmp_path), model().to_bytes()
    assert propose_kind(Upload("theirs.MODEL", data)).kind == MODEL
    saved, new = add_model(workspace, data)
    assert (saved.kind, new) == (kind, True)
    assert add_model(workspace, data) == (saved, False)
    with pytest.raises(LeakcoreError, match="damaged"):
        add_model(workspace, data[:-100])
