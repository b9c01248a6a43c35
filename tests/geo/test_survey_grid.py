import numpy as np
import pytest

from leakcore.geo.grid import Area
from leakcore.geo.survey_grid import reference_grid


def nearest_label(latitude, longitude, scale):
    labels = reference_grid(Area.centred(latitude, longitude, 600 * scale), scale).labels
    return labels["name"].iloc[
        np.hypot(labels["latitude"] - latitude, labels["longitude"] - longitude).argmin()
    ]


def test_townships_then_sections_appear_as_the_view_narrows():
    assert reference_grid(Area(-120, 49, -110, 60), 0.02) is None
    assert nearest_label(49.007, -114.011, 0.001) == "1-1 W5"
    assert nearest_label(49.007, -114.011, 0.0002) == "1-1-1 W5"
    assert nearest_label(49.08, -114.12, 0.0002) == "31-1-1 W5"


def test_no_line_of_the_last_range_crosses_the_next_meridian():
    labels = reference_grid(Area.centred(59, -118, 0.3), 0.0002).labels
    assert (labels["name"].str.endswith("W6") == (labels["longitude"] < -118)).all()


def test_elsewhere_there_is_a_graticule():
    assert nearest_label(41.71, -75.89, 0.0005) == "41.7, -75.9"


@pytest.mark.slow
def test_wells_lie_in_the_section_that_their_uwi_names(reference):
    from leakcore.wells import read_wells

    wells = read_wells(reference / "wells/aer_st37_well_list.txt").data[::100]
    named = (
        wells["well_key"]
        .str.replace(r"\W", "", regex=True)
        .str.extract(r"(\d\d)(\d{3})(\d\d)W(\d)")
        .astype(int)
    )
    expected = ["{}-{}-{} W{}".format(*parts) for parts in named.to_numpy()]
    assert [
        nearest_label(*place, 0.0002) for place in wells[["latitude", "longitude"]].to_numpy()
    ] == expected
