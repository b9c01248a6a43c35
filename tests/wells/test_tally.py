import pandas as pd
import pytest

from leakcore.wells.tally import before, repairs


@pytest.mark.parametrize(
    ("story", "stopped"),
    [
        ([("serious", 5), ("repaired", None)], [(5, False)]),
        ([("serious", 5), ("non serious", None), ("repaired", 0), ("no leak", 0)], [(5, True)]),
        ([("serious", 5), ("repaired", None), ("serious", 2), ("repaired", None)], [(2, False)]),
        ([("serious", 5), ("no leak", None), ("serious", None), ("repaired", None)], [(-1, False)]),
        ([("serious", 5), ("repaired", None), ("no access", None)], [(5, False)]),
        ([("repaired", 7)], [(-1, False)]),
        ([("serious", 5), ("repaired", None), ("non serious", 1)], []),
        ([("serious", 5), ("no leak", None)], []),
    ],
)
def test_a_repair_that_holds_stops_the_last_measured_flow_of_its_own_leak(story, stopped):
    events = pd.DataFrame(story, columns=["result", "flow_rate_m3_d"]).astype({"flow_rate_m3_d": float})
    assert list(repairs(events.assign(well_key="A")).fillna(-1).itertuples(index=False)) == stopped


def test_undated_history_is_old_and_an_undated_field_result_is_new():
    events = pd.DataFrame(
        {
            "test_date": pd.to_datetime(["2024-04-30", "2024-05-01", None, None]),
            "recorded_at": pd.Timestamp("2024-06-01"),
            "from_field": [True, True, False, True],
        }
    )
    assert before(events, pd.Timestamp("2024-05-01").date()).index.tolist() == [0, 2]
