import pytest

from leakcore.errors import LeakcoreError
from leakcore.water import Thresholds, builtin_model
from leakcore.water.scoring import assess
from leakcore.water.site_findings import find_site, site_findings, site_of_each
from tests.water.waters import BRINY, FRESH, read, visits

WET, DRY = {"C2H6": 1.5, "d13C_CH4": -33}, {"C2H6": "<0.005", "d13C_CH4": -70}
GAS = {"CH4_gas": 90, "C2H6_gas": 4, "d13C_CH4": -40}


def sites(samples):
    return site_findings(assess(samples, builtin_model(), Thresholds()), site_of_each(samples), Thresholds())


@pytest.mark.parametrize(
    ("samples", "finding", "methane", "origin", "note"),
    [
        ([FRESH, GAS], "likely new gas", 15, "thermogenic", "gas origin is from the sample of 2012"),
        ([FRESH, GAS | {"sample_date": "2011-05-20"}], "likely new gas", 15, "thermogenic", ""),
        ([FRESH | WET, 16], "likely new gas", 16, "thermogenic", "vote is from the sample of 2011"),
        ([0.1, BRINY | WET, {"CH4": 30, "C2H6": 1}], "likely new gas", 30, "thermogenic", "2012"),
        ([FRESH | WET, 0.2], "no sign of new gas", 0.2, "", ""),
        ([FRESH | WET, 0.2, 14], "no sign of new gas", 14, "", "No sodium"),
        ([{"CH4": 2} | DRY, 30], "possibly new gas", 30, "", "No sodium"),
        ([0.1, 9, {"Na": 5}], "possibly new gas", 9, "", ""),
        ([0.1, 9, {"CH4": 0.2, "sample_date": "2012-05-20"}], "possibly new gas", 9, "", ""),
        ([{"CH4": 0.1, "sample_date": ""}, 3], "no sign of new gas", 3, "", ""),
    ],
)
def test_each_line_stands_until_something_later_ends_it(samples, finding, methane, origin, note):
    table = sites(read(*visits(*samples)).data)
    found = table.assign(gas_origin=table["gas_origin"].astype("str").fillna(""))
    assert found[["finding", "CH4", "gas_origin", "samples"]].values.tolist() == [
        [finding, methane, origin, len(samples)]
    ]
    assert note in table["note"].iloc[0]
    assert bool(note) == bool(table["note"].iloc[0])


def test_a_suspected_control_never_speaks_for_its_site():
    samples = read(*visits(0.1, 9, 0.01)).data.assign(suspected_control=[None, None, "a blank"])
    assert sites(samples)[["site", "CH4"]].values.tolist() == [["W", 9], ["s2", 0.01]]


def test_every_site_has_a_name_of_its_own_that_finds_it():
    places = [{"latitude": 41.5, "longitude": -75.5}, {"latitude": 42.5, "longitude": -75.5}, {}, {}]
    samples = read(*({"CH4": 1} | place for place in places), *visits(1, 2)).data
    samples.loc[:3, "sample_id"] = "Tap"
    names, site = sites(samples)["site"], site_of_each(samples)
    assert [find_site(names, samples, site, name.upper()) for name in names] == [0, 1, 2, 3, 4]
    assert find_site(names, samples, site, " S4") == 4
    with pytest.raises(LeakcoreError, match=r'no site or sample "Ta".*"Tap at 41.5, -75.5"'):
        find_site(names, samples, site, "Ta")
