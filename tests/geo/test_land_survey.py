import numpy as np
import pandas as pd
import pyproj
import pytest

from leakcore.geo.land_survey import Parcels
from leakcore.wells.reading.identifiers import identify

EARTH = pyproj.Geod(ellps="GRS80")


def centre(*parcel):
    place = Parcels(*np.array(parcel)[:, None]).centres()
    return place.longitude[0], place.latitude[0]


def test_uwis_lie_near_the_surveyed_bottom_holes(reference):
    wells = pd.read_excel(reference / "wells/duvernay_surveyed_locations.xlsx", engine="calamine")
    found = identify(wells["UWI "]).places
    truth = wells["BottomLongitude_NAD83"].to_numpy(), wells["BottomLatitude_NAD83"].to_numpy()
    metres = EARTH.inv(found.longitude, found.latitude, *truth)[2]
    assert len(metres) == 512
    assert np.median(metres) <= 200 and np.quantile(metres, 0.99) <= 500


@pytest.mark.parametrize(
    ("parcel", "bearing", "chains"),
    [
        ((2, 1, 41, 3, 5), -90, 20),
        ((8, 1, 41, 3, 5), 0, 20),
        ((1, 2, 41, 3, 5), -90, 81),
        ((1, 12, 41, 3, 5), 0, 80),
        ((1, 13, 41, 3, 5), 0, 161),
        ((1, 1, 42, 3, 5), 0, 483),
        ((1, 1, 41, 4, 5), -90, 486),
    ],
)
def test_parcels_are_numbered_and_spaced_as_surveyed(parcel, bearing, chains):
    towards, _, metres = EARTH.inv(*centre(1, 1, 41, 3, 5), *centre(*parcel))
    assert (towards, metres) == (pytest.approx(bearing, abs=0.1), pytest.approx(chains * 20.1168, rel=1e-3))


def test_ranges_jog_west_at_a_correction_line_and_nowhere_else():
    west = [centre(1, 1, township, 20, 4)[0] for township in range(39, 44)]
    assert west[0] == west[1] == west[2] == west[3] > west[4] + 0.01


@pytest.mark.parametrize("parcel", [(17, 1, 1, 1, 4), (1, 37, 1, 1, 4), (1, 1, 0, 1, 4), (1, 1, 100, 30, 4)])
def test_a_parcel_that_does_not_exist_has_no_place(parcel):
    assert np.isnan(centre(*parcel)).all()


@pytest.mark.parametrize(
    ("uwi", "latitude", "longitude"),
    [
        ("200/a-001-A/094-A-01/00", 56 + 7.5 / 3600, -120 - 11.25 / 3600),
        ("200/c-100-L/094-M-13/00", 60 - 7.5 / 3600, -128 + 11.25 / 3600),
        ("200/d-091-I/093-P-16/00", 56 - 7.5 / 3600, -120 - 11.25 / 3600),
    ],
)
def test_quarter_units_in_the_corners_of_a_map_sheet(uwi, latitude, longitude):
    found = identify(pd.Series([uwi])).places
    assert (found.latitude[0], found.longitude[0]) == pytest.approx((latitude, longitude), abs=1e-6)
