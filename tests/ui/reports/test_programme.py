import numpy as np
import pandas as pd
import pytest

from leakcore.ui.reports.programme import state_marks, wells_map


@pytest.mark.parametrize(("last", "off_the_map"), [((10.0, 20.0), True), ((56.0, -118.0), False)])
def test_a_stray_well_is_counted_and_an_outlying_one_is_drawn(last, off_the_map):
    places = [*zip(np.linspace(51, 54, 200), np.linspace(-114, -112, 200), strict=True), last]
    wells = pd.DataFrame(places, columns=["latitude", "longitude"]).assign(state="untested")
    [drawing] = wells_map(wells, state_marks(wells), [], 400)
    assert ("off the map: 1 place" in drawing.reading) == off_the_map
    assert "Edmonton" in drawing.svg
