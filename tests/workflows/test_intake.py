import pytest

from leakcore.store.inputs import Inputs
from leakcore.store.workspace import Workspace
from leakcore.tables.reading import Ambiguous, Reading, ReadOptions, Upload
from leakcore.wells.reading import read_wells
from leakcore.workflows.intake import Intake, read_corrected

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
    assert not isinstance(intake.outcome(), Reading) and "Hole" in intake.headers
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
