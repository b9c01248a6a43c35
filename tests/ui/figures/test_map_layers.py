import json

import numpy as np
import pandas as pd
import pytest
import shapely

from leakcore import ASSETS
from leakcore.geo.grid import Area
from leakcore.geo.layers import Layer
from leakcore.ui.figures.basemap import ground, towns
from leakcore.ui.figures.map_layers import legend_html, shapes_layers, to_json
from leakcore.ui.figures.scored_map import dots, shading
from leakcore.ui.figures.style import TIER_STYLES
from leakcore.ui.map.routes import DECK_FOLDER

ALBERTA, WASHINGTON_COUNTY = Area(-120, 49, -110, 60), Area(-80.52, 39.96, -79.85, 40.48)


def sent(layers):
    return [json.loads(to_json(layer)) for layer in layers]


def test_pydecks_wheel_holds_the_script_that_the_map_loads():
    assert "globalThis.deck" in (DECK_FOLDER / "index.js").read_text("utf-8")


@pytest.mark.parametrize(("area", "town"), [(ALBERTA, "Calgary"), (WASHINGTON_COUNTY, "Pittsburgh")])
def test_the_background_comes_from_our_own_files(area, town):
    layers = sent([*ground(area, area.height / 500), *towns(area, area.height / 500, False)])
    assert town in str(layers) and "http" not in str(layers)
    files = [layer["data"] for layer in layers if isinstance(layer["data"], str)]
    assert files and all((ASSETS / file).is_file() for file in files)


def test_dots_put_the_most_urgent_on_top_and_ring_what_is_outside_the_model():
    rows = pd.DataFrame(
        {"id": ["a", "b", "c", "d"], "tier": ["test first", "test first", "outside model", "low"]},
        [7, 3, 5, 1],
    ).assign(latitude=[54, 55, 56, np.nan], longitude=-114.0)
    layers = {layer["id"]: layer for layer in sent(dots(rows, "tier", TIER_STYLES, "id", ""))}
    assert list(layers)[-1] == "test first"
    assert [mark["i"] for mark in layers["test first"]["data"]] == [3, 7]
    assert layers["outside model"]["getFillColor"][3] < 20 < layers["test first"]["getFillColor"][3]
    assert layers["low"]["data"] == []


@pytest.mark.parametrize(("pixels", "most_bytes"), [(500, 200_000), (4_000, 1_000_000)])
def test_a_province_is_counted_in_full_and_sent_in_little(pixels, most_bytes):
    random = np.random.default_rng(0)
    latitude, longitude = random.uniform(49, 60, 600_000), random.uniform(-120, -110, 600_000)
    scale = ALBERTA.height / pixels
    shaded = shading(latitude, longitude, latitude > 59, ALBERTA, scale, noun="wells", urgency="high")
    counts = [
        [int(line.split(": ")[1].replace(",", "")) for line in c["t"].split("\n")] for c in shaded.layer.data
    ]
    assert np.sum(counts, axis=0).tolist() == [600_000, (latitude > 59).sum()]
    assert len(to_json(shaded.layer)) < most_bytes


def test_a_large_layer_is_sent_in_little_and_in_full_once_close():
    places = np.random.default_rng(0).uniform((-120, 49), (-110, 60), (50_000, 2))
    layer = Layer("homes", np.append(shapely.points(places), shapely.box(-115, 52, -114, 53)), pd.DataFrame())
    assert sum(len(to_json(each)) for each in shapes_layers(layer, "#112233", ALBERTA, 0.02)) < 300_000
    close = Area(-114.2, 52.8, -113.8, 53.2)
    lines, points = shapes_layers(layer, "#112233", close, 0.001)
    assert len(points.data) == close.holds(*places.T[::-1]).sum()
    assert shapely.multilinestrings(
        [shapely.LineString(line["path"]) for line in lines.data]
    ).length == pytest.approx(0.4)


def test_a_legend_escapes_its_labels():
    assert "<img" not in legend_html({"<img src=x>": TIER_STYLES["low"]}, {})
