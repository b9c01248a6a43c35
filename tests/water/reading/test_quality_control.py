import pandas as pd
import pytest

from leakcore.tables.reading import ReadOptions, Upload
from leakcore.tables.writing import table_bytes
from leakcore.water.reading import read_samples


def read(options=None, **columns):
    return read_samples(pd.DataFrame({**columns, "Methane (mg/L)": 35}), options)


@pytest.mark.parametrize(
    ("kind", "kept"),
    [
        *((kind, True) for kind in ("Routine - QA passed", "QC Duplicate", "Unspiked", "Standard", "FD")),
        *((kind, False) for kind in ("Rinsate", "FIELDBLANK", "Lab duplicate", "QC", "Equip. rinse", "MS1")),
    ],
)
def test_types_of_sample(kind, kept):
    assert ("B" in read(Sample=["A", "B"], sample_type=["Normal", kind]).data["sample_id"].tolist()) == kept


def test_the_user_says_what_a_type_is():
    options = ReadOptions(values={"DI": "control", "Rinse": "sample"})
    assert read(options, Sample=["A", "B"], sample_type=["DI", "Rinse"]).data["sample_id"].tolist() == ["B"]


def test_the_portals_activity_types(reference):
    types = pd.read_csv(reference / "water/formats/wqx_activity_types.csv", index_col="Code").iloc[:, -1]
    kept = read(Sample=[f"S{at}" for at in range(len(types))], ActivityTypeCode=types.index).own[
        "ActivityTypeCode"
    ]
    assert not types[kept].isin(["QC_blank", "QC_calibration", "QC_other"]).any()
    assert set(types.index[types.isin(["Non_QC", "QC_replicate"])]) <= set(kept)


def test_a_plain_name_is_left_out_and_a_suspected_one_is_marked():
    reading = read(
        Sample=["MW-1", "FIELDBLANK", "Rinsate 2", "TB-01", "MW1 MS", "Blanket Hill", "Jackson MS"]
    )
    assert reading.problems["value"].tolist() == ["FIELDBLANK", "Rinsate 2"]
    assert reading.data["suspected_control"].notna().tolist() == [False, True, True, False, False]
    assert "TB-01" in reading.data["suspected_control"][1] and (reading.data["CH4"] == 35).all()
    again = read_samples(Upload("clean.csv", table_bytes(reading.data, ".csv")))
    pd.testing.assert_frame_equal(again.data, reading.data)


def test_no_site_is_left_out_for_its_name():
    data = read(Site=["Standard", "Trip blank"]).data
    assert data["CH4"].tolist() == [35, 35] and data["suspected_control"].notna().tolist() == [False, True]
