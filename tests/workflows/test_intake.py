import pytest

from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Ambiguous, Reading, ReadOptions, Upload
from leakcore.wells.reading import read_wells
from leakcore.workflows.intake import Intake, read_corrected, set_defaults

HEADERS = "well_id,Hole,Other,Spud date\n"


@pytest.fixture
def take(tmp_path):
    def intake(rows, headers=HEADERS):
        return Intake(Workspace(tmp_path), read_wells, Inputs(Upload("wells.csv", (headers + rows).encode())))

    return intake


def corrected(take):
    intake = take("A,1000,5,2001-02-03")
    intake.outcome()
    intake.correct("Hole", "measured_depth_m", "ft")
    return intake


def depth(intake):
    return intake.outcome().data["measured_depth_m"].iloc[0]


def test_a_correction_serves_the_next_file_with_these_headers_and_no_other(take):
    assert depth(corrected(take)) == pytest.approx(304.8)
    again = take("B,2000,6,2002-03-04")
    assert depth(again) == pytest.approx(609.6) and again.recalled
    assert take("B,2000", "well_id,Hole\n").outcome().data["measured_depth_m"].isna().all()


def test_forgetting_reaches_later_files(take):
    intake = corrected(take)
    intake.outcome()
    intake.forget()
    assert take("B,2000,6,2002-03-04").outcome().data["measured_depth_m"].isna().all()


def test_choosing_another_column_for_a_field_releases_the_first(take):
    intake = corrected(take)
    intake.correct("Other", "measured_depth_m", "m")
    assert depth(intake) == 5


def test_a_correction_that_fails_can_be_undone_and_is_not_remembered(take):
    intake = corrected(take)
    intake.outcome()
    intake.correct("Hole", "measured_depth_m", "kg")
    assert not isinstance(intake.outcome(), Reading) and "Hole" in intake.previews[""]
    assert depth(take("B,2000,6,2002-03-04")) == pytest.approx(609.6)


def test_the_order_of_day_and_month_is_asked_of_every_file(take):
    intake = take("A,1000,5,02/03/2001")
    intake.answer(next(iter(intake.outcome().choices.values())))
    assert isinstance(intake.outcome(), Reading)
    assert isinstance(take("B,1000,5,04/05/2001").outcome(), Ambiguous)


def test_a_coordinate_system_is_never_carried_to_another_file(take):
    rows, headers = "A,500000,6000000", "well_id,Easting,Northing\n"
    intake = take(rows, headers)
    intake.answer(ReadOptions(crs="EPSG:26911"))
    assert intake.outcome().data["longitude"].iloc[0] == pytest.approx(-117, abs=1e-3)
    later = take(rows, headers)
    later.outcome()
    assert later.inputs.options.crs is None


def test_python_gets_the_dashboards_corrections_and_questions_in_one_call(take):
    corrected(take).outcome()
    later, asked = take("B,2000,6,2002-03-04"), take("B,2000,6,02/03/2002")
    inputs, reading = read_corrected(later.workspace, later.inputs, read_wells)
    assert reading.data["measured_depth_m"].iloc[0] == pytest.approx(609.6)
    assert inputs.read(read_wells).data.equals(reading.data)
    with pytest.raises(Ambiguous):
        read_corrected(asked.workspace, asked.inputs, read_wells)


def test_correcting_a_column_again_keeps_its_unit(take):
    corrected(take).outcome()
    again = take("B,2000,6,2002-03-04")
    again.outcome()
    assert again.stated("Hole") == ("measured_depth_m", "ft")
    again.correct("Hole", "measured_depth_m")
    assert depth(again) == pytest.approx(609.6)


def test_a_column_given_up_over_a_typo_is_read_again_in_the_corrected_file(take):
    intake = take("A,serious\nB,serius", "well_id,Result\n")
    intake.answer(intake.outcome().choices["it is not the test result"])
    assert intake.outcome().data["label"].isna().all()
    assert list(take("A,serious\nB,serious", "well_id,Result\n").outcome().data["label"]) == ["serious"] * 2


def test_words_are_remembered_until_forgotten(take):
    intake = take("A,77", "well_id,TD (m)\n")
    intake.answer(ReadOptions(values={"TD (m):77": "missing"}))
    intake.outcome()
    later = take("B,77", "well_id,TD (m)\n")
    assert later.outcome().data["measured_depth_m"].isna().all()
    later.forget()
    assert depth(later) == depth(take("C,77", "well_id,TD (m)\n")) == 77


def test_another_column_named_for_a_field_overrules_the_remembered_one(take):
    corrected(take).outcome()
    later = take("B,2000,6,2002-03-04")
    later.answer(ReadOptions({"Other": "measured_depth_m:m"}))
    assert depth(later) == 6


def test_a_setting_can_be_stated_and_left_to_the_file_again(take):
    intake = take("A,1000", "well_id,TD\n")
    intake.state("units", "us")
    assert depth(intake) == pytest.approx(304.8)
    intake.state("units", None)
    assert depth(intake) == 1000


def test_the_workspaces_units_yield_to_a_header_and_to_the_user(take, tmp_path):
    set_defaults(Workspace(tmp_path), units="us")
    intake = take("A,1000", "well_id,TD\n")
    assert depth(intake) == pytest.approx(304.8)
    assert intake.inputs.read(read_wells).data.equals(intake.outcome().data)
    assert depth(take("A,1000", "well_id,TD (m)\n")) == 1000
    intake.state("units", "metric")
    assert depth(intake) == 1000
