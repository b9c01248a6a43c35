import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leakcore.water import Thresholds
from leakcore.water.change import changes
from tests.water.waters import read, visits

ONE = read({"CH4": 1}).data
MICROBIAL = {"CH4": 12, "C2H6": "<0.005", "d13C_CH4": -70}
THERMOGENIC = {"CH4": 13, "C2H6": 0.6, "d13C_CH4": -33}


def rises(samples, **thresholds):
    """A letter for each sample: y for a rise, n for none, and - for unknown."""
    found = changes(samples, Thresholds(**thresholds))["methane_rise"].sort_index()
    return "".join("-" if pd.isna(rose) else "y" if rose else "n" for rose in found)


@pytest.mark.parametrize(
    ("methane", "expected"),
    [
        ((0.02, 19, 34, 33), "-yyy"),
        ((1, 6, 6.01), "-nn"),
        ((1, 6.01), "-y"),
        ((4, 12), "-n"),
        ((4, 12.1), "-y"),
        ((14, 2, 13), "-nn"),
        ((0.1, 30, 0.5, 30), "-yny"),
        ((0.1, "", 30), "--y"),
        (("<0.005", 8.9), "-y"),
        (("<1", 5.5), "-n"),
        (("<20", 25), "--"),
        (("<10", 45), "-y"),
        ((0.1, "<20", 9), "--y"),
        ((0.1, "<2"), "-n"),
        (("<0.005", "<5"), "-n"),
        ((0.1, ">28"), "-y"),
        ((12, ">28"), "--"),
        ((">10", 60), "--"),
    ],
)
def test_a_rise_is_far_above_the_baseline_for_as_long_as_it_lasts(methane, expected):
    assert rises(read(*visits(*methane)).data) == expected


def test_both_thresholds_can_be_moved():
    samples = read(*visits(2, 5)).data
    assert [rises(samples, **each) for each in ({"rise_mg_l": 2}, {"rise_mg_l": 2, "rise_factor": 2})] == [
        "-n",
        "-y",
    ]


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({"site_id": "w"}, "-y"),
        ({"site_id": "V"}, "--"),
        ({"sample_date": "2011-05-20"}, "--"),
        ({"sample_date": ""}, "--"),
    ],
)
def test_only_earlier_days_at_the_same_site_count(second, expected):
    assert rises(read(*visits(0.1, {"CH4": 30} | second)).data) == expected


def test_a_suspected_control_is_no_baseline():
    samples = read(*visits(0.01, 12, 13)).data
    assert rises(samples.assign(suspected_control=["a blank", None, None])) == "--n"


def test_a_change_lies_between_the_last_quiet_sample_and_the_first_that_rose():
    last = changes(read(*visits(0.3, 0.1, 19, 34)).data, Thresholds()).iloc[-1]
    assert (last["baseline_CH4"], last["changed_after"].year, last["changed_by"].year) == (0.3, 2012, 2013)


def test_gas_that_turns_thermogenic_is_a_change_without_a_rise():
    found = changes(read(*visits(THERMOGENIC, MICROBIAL, THERMOGENIC, THERMOGENIC)).data, Thresholds())
    assert found["gas_turned"].tolist() == [False, False, True, True]
    assert (found["changed_after"][3].year, found["changed_by"][3].year) == (2012, 2013)
    assert not found["methane_rise"].any()


@given(
    st.lists(
        st.tuples(st.sampled_from("AB"), st.integers(0, 5), st.sampled_from([0.1, 3, 9, 40])),
        min_size=1,
        max_size=9,
    ),
    st.randoms(),
)
def test_neither_row_order_nor_later_samples_change_a_result(rows, random):
    site, year, methane = zip(*rows, strict=True)
    days = pd.to_datetime([f"{2010 + each}-05-20" for each in year])
    samples = (
        ONE.loc[[0] * len(rows)].reset_index(drop=True).assign(site_id=site, sample_date=days, CH4=methane)
    )
    whole, early = rises(samples), samples[days.year < 2013]
    assert rises(samples.sample(frac=1, random_state=random.randrange(99))) == whole
    assert early.empty or rises(early) == "".join(whole[at] for at in early.index)
