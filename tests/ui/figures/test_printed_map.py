import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import shapely
from pyproj import Geod

from leakcore.ui.figures.printed_map import Marks, Route, Shapes, printed_map
from leakcore.ui.figures.style import BLUE, GREY, Style


def places(latitude, longitude):
    return pd.DataFrame({"latitude": latitude, "longitude": longitude}, dtype=float)


def texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("text")]


@pytest.mark.parametrize(("latitude", "degrees"), [(32, 2.0), (56, 0.5), (52, 0.02)])
def test_the_scale_bar_measures_a_known_distance(latitude, degrees):
    svg = printed_map([], [Route(places([latitude] * 2, [-103, -103 + degrees]))])
    ends = [float(point.split(",")[0]) for point in re.search(r'points="(.*?)"', svg)[1].split()]
    pixels, number, unit = re.search(r'class="scale" d=".*?h([\d.]+)v.*?>([\d.]+) (k?m)<', svg).groups()
    metres = (ends[1] - ends[0]) / float(pixels) * float(number) * (1000 if unit == "km" else 1)
    assert metres == pytest.approx(Geod(ellps="WGS84").inv(-103, latitude, -103 + degrees, latitude)[2], 0.01)


def test_names_stay_text_and_blank_places_are_passed_over():
    name, wells = '<b>A & "B"</b>', places([52.2, 53.6, None], [-113.8, -113.5, None])
    park = Shapes("<park>", np.array([shapely.box(-114, 52.5, -113, 53), shapely.Point(-113.6, 53.2)]), GREY)
    svg = printed_map([Marks(name, wells, Style(BLUE), [1, "<i>x</i>", 3])], [Route(wells)], layers=[park])
    assert {name, "1", "<i>x</i>", "<park>"} <= set(texts(svg))
    assert "3" not in texts(svg) and "nan" not in re.sub(r">[^<]*<", "><", svg)


def test_nothing_located_gives_no_map():
    assert printed_map([Marks("Wells", places([None], [None]), Style(BLUE))]) is None
    assert printed_map([]) is None


def test_a_province_stays_light():
    random = np.random.default_rng(0)
    wells = places(random.uniform(49, 60, 300_000), random.uniform(-120, -110, 300_000))
    svg = printed_map([Marks("Wells", wells, Style(GREY, 1))])
    assert len(svg) < 500_000 and "Calgary" in texts(svg)
