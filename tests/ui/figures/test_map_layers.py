import json

import numpy as np
import pandas as pd
import pytest

from leakcore.geo.grid import Area
from leakcore.ui import ASSETS
from leakcore.ui.figures.map_layers import deck, degrees_per_pixel, dots, ground, legend_html, shading, towns
from leakcore.ui.figures.style import TIER_STYLES

ALBERTA, WASHINGTON_COUNTY = Area(-120, 49, -110, 60), Area(-80.52, 39.96, -79.85, 40.48)


def specification(layers, area=ALBERTA, **more):
    return deck(layers, area, degrees_per_pixel(area, 530, 500), **more).to_json()


@pytest.mark.parametrize(("area", "town"), [(ALBERTA, "Calgary"), (WASHINGTON_COUNTY, "Pittsburgh")])
def test_the_background_comes_from_our_own_files(area, town):
    scale = degrees_per_pixel(area, 530, 500)
    sent = specification([*ground(area, scale), *towns(area, scale, False)], area)
    assert town in sent and "http" not in sent and "carto" not in sent
    files = [layer["data"] for layer in json.loads(sent)["layers"] if isinstance(layer["data"], str)]
    assert files and all((ASSETS / file).is_file() for file in files)


def test_street_tiles_come_only_when_asked_for():
    assert "cartocdn" in specification([], tiles="road")


@pytest.mark.parametrize("area", [Area(-114, 54, -114, 54), Area(-180, -90, 180, 90)])
def test_one_well_or_the_whole_world_has_a_view(area):
    assert 0 <= json.loads(specification([], area))["initialViewState"]["zoom"] <= 13


def test_dots_put_the_most_urgent_on_top_and_ring_what_is_outside_the_model():
    rows = pd.DataFrame(
        {"id": ["@@=x", "b", "c", "d"], "tier": ["test first", "test first", "outside model", "low"]},
        [7, 3, 5, 1],
    ).assign(latitude=[54, 55, 56, np.nan], longitude=-114.0)
    layers = {
        layer["id"]: layer
        for layer in json.loads(specification(dots(rows, "tier", TIER_STYLES, "id", "")))["layers"]
    }
    assert list(layers)[-1] == "test first"
    assert [mark["i"] for mark in layers["test first"]["data"]] == [3, 7]
    assert layers["test first"]["data"][1]["t"].startswith("\u200b@@")
    assert layers["outside model"]["getFillColor"][3] < 20 < layers["test first"]["getFillColor"][3]
    assert layers["low"]["data"] == []


def test_a_province_is_counted_in_full_and_sent_in_little():
    random = np.random.default_rng(0)
    latitude, longitude = random.uniform(49, 60, 600_000), random.uniform(-120, -110, 600_000)
    scale = degrees_per_pixel(ALBERTA, 530, 500)
    shaded = shading(
        latitude, longitude, latitude > 59, ALBERTA, scale, noun="wells", urgency="high", name="g"
    )
    counts = [
        [int(line.split(": ")[1].replace(",", "")) for line in c["t"].split("\n")] for c in shaded.layer.data
    ]
    assert np.sum(counts, axis=0).tolist() == [600_000, (latitude > 59).sum()]
    assert len(specification([shaded.layer])) < 200_000


def test_a_legend_escapes_its_labels():
    assert "<img" not in legend_html({"<img src=x>": TIER_STYLES["low"]}, {})
