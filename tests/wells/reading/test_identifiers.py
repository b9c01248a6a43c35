import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.wells.reading.identifiers import identify, well_keys

ONE_WELL = {
    "100061204508W5": [
        *(
            "100/06-12-045-08W5/00",
            "00/06-12-045-08W5/0",
            "100/6-12-45-8w5/02",
            "100061204508W502",
            "ABWI100061204508W500",
        ),
        *(
            "00061204508W50",
            "100 06 12 045 08 W5 00",
            "00/06-12-045-08 W5M/0",
            "0455081206000",
            "6-12-45-8-W5",
        ),
        *("100/06\u201312\u2013045\u201308W5/00", " 100.06-12-045-08W5.00 "),
    ],
    "1F1061204508W5": ["F1/06-12-045-08W5/0", "1f1061204508w500", "0455081206F10"],
    "102061204508W5": ["02/06-12-045-08W5/0", "2/6-12-45-8W5/0", "102061204508W500"],
    "200A001B094H16": ["200/a-001-B/094-H-16/00", "200A001B094H1602", "00/A-1-B/94-H-16/0"],
    "3100101072": [
        "31001010720000",
        "31-001-01072-00-01",
        "3100101072",
        "31-001-01072",
        "310010107201",
        "31,001,010,720,000",
    ],
    "0512312345": ["05-123-12345", "512312345", "5123123450000", "API 05 123 12345 00"],
    "04900001": ["049-00001", "04900001"],
}


@pytest.mark.parametrize(("key", "spellings"), ONE_WELL.items())
def test_all_spellings_and_events_of_a_well_share_its_key(key, spellings):
    assert well_keys(pd.Series([*spellings, key])).tolist() == [key] * (len(spellings) + 1)


@pytest.mark.parametrize(
    "ids", [["100000000001", "100000000002"], ["202301150001", "202301150002"], ["A-1-1", "A-11"]]
)
def test_other_ids_stay_apart(ids):
    assert well_keys(pd.Series(ids)).tolist() == ids


def test_keys_keep_the_index_and_the_blanks():
    keys = well_keys(pd.Series(["a", None], index=[7, 3]))
    assert keys[7] == "A" and pd.isna(keys[3])


@pytest.mark.slow
@given(st.tuples(*(st.integers(1, most) for most in (16, 36, 126, 20))), st.integers(0, 9))
def test_any_uwi_is_the_same_padded_or_not(parcel, event):
    spellings = ["100/{:02}-{:02}-{:03}-{:02}W4/0{}", "00/{}-{}-{}-{}W4/{}", "100{:02}{:02}{:03}{:02}W40{}"]
    found = identify(pd.Series([spelling.format(*parcel, event) for spelling in spellings]))
    assert found.keys.nunique() == 1 and len(set(found.places.longitude)) == 1
    assert 49 < found.places.latitude[0] < 60.01 and -114 < found.places.longitude[0] < -110


@pytest.mark.slow
@given(st.lists(st.text() | st.text("0159-/WA "), max_size=6))
def test_any_text_has_a_key_that_does_not_depend_on_the_rest(ids):
    keys = well_keys(pd.Series(ids, dtype="str")).tolist()
    assert keys == [well_keys(pd.Series([one]))[0] for one in ids]


def test_one_uwi_far_down_a_list_of_other_ids_is_found():
    ids = pd.Series([*(f"W{number}" for number in range(500)), "00/6-12-45-8W5/2"])
    assert well_keys(ids).tolist() == [*ids[:500], "100061204508W5"]
