"""Working in the map, and ranking by a priority."""

import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import shapely
from PIL import Image
from playwright.sync_api import expect

from leakcore.demo.wells import synthetic_wells
from leakcore.ui.figures.style import CRIMSON, LAYER_COLOURS, rgba
from leakcore.workflows import maps, priority
from tests.browser.driving import (
    choose,
    click_canvas,
    click_place,
    download,
    enter,
    find_point,
    go,
    histogram,
    listed,
    map_bounds,
    map_of,
    map_tool,
    open_tab,
    pixel_of,
    press,
    search,
    settle,
    tab,
    upload,
    visit,
)


def draw(page, tool, places):
    map_tool(page, tool)
    for place in places[:-1]:
        page.mouse.click(*pixel_of(page, *place))
    click_place(page, *places[-1])


def close_menu(page):
    page.keyboard.press("Escape")
    settle(page)


def test_a_drawn_area_is_exactly_what_downloads_and_can_be_saved(page, dashboard, demo_run):
    wells, corners = demo_run.results(), [(52, -116), (55.5, -115), (54, -111.5), (52.5, -113.5)]
    visit(page, dashboard)
    view = map_bounds(page)
    draw(page, "Draw a polygon", [*corners, corners[0]])
    drawn = listed(page)
    press(page, "Area")
    page.get_by_label("Name of this area").fill("![](x) *North*")
    press(page, "Save area")
    close_menu(page)
    [shape] = priority.layers(dashboard.workspace)["![](x) *North*"].shapes
    np.testing.assert_allclose(shapely.get_coordinates(shape)[:4, ::-1], corners, atol=0.1)
    inside = wells[shapely.intersects_xy(shape, wells["longitude"], wells["latitude"])]
    assert drawn["well_id"].tolist() == inside["well_id"].tolist()
    assert 100 < len(inside) < len(wells) and map_bounds(page) == view
    expect(page.get_by_text(f"Above 0.6 ({(inside['balanced_probability'] > 0.6).sum()})")).to_be_visible()
    expect(page.locator(".legend").first).to_contain_text("![](x) *North*")

    press(page, "Clear area")
    draw(page, "Pick a polygon", [(54, -114)])
    expect(page.get_by_text(f"{len(inside)} of 1,500 wells in this area")).to_be_visible()
    go(page, "Field plan")
    assert set(pd.read_csv(download(page, "CSV"))["well_id"]) <= set(inside["well_id"])
    go(page, "Wells")
    assert map_bounds(page) == view

    press(page, "Area")
    enter(page, "Corners", "49, -120; 49, -110; 51, -110; 51, -120")
    close_menu(page)
    assert listed(page)["well_id"].tolist() == wells.query("49 <= latitude <= 51")["well_id"].tolist()


def test_a_grid_turns_into_wells_and_the_list_follows_the_view(page, dashboard, rank):
    run = rank(synthetic_wells(20_000, tested=False).table)
    wells = run.results()
    well = wells.dropna(subset="latitude").iloc[11_000]
    visit(page, dashboard)
    grid = page.get_by_text("in a cell")
    expect(grid).to_be_visible()
    for _ in range(4):
        page.mouse.move(*pixel_of(page, well["latitude"], well["longitude"]))
        before = map_of(page).get_attribute("data-bounds")
        page.mouse.wheel(0, -2_000)
        expect(map_of(page)).not_to_have_attribute("data-bounds", before)
        settle(page)
    expect(grid).to_have_count(0)
    press(page, "Area")
    page.get_by_text("List only what is in view").click()
    close_menu(page)
    west, south, east, north = map_bounds(page)
    seen = wells[wells["longitude"].between(west, east) & wells["latitude"].between(south, north)]
    assert listed(page)["well_id"].tolist() == seen["well_id"].tolist()

    search(page, well["well_id"].lower().replace("-", " "))
    press(page, "Close")
    click_place(page, well["latitude"], well["longitude"])
    assert sum(histogram(page)[0]) == 100
    assert f"run={run.id}" in page.url
    page.reload()
    expect(page.locator(".st-key-well")).to_contain_text(well["well_id"])
    search(page, "SYN-U0-00001")
    expect(page.locator(".st-key-well")).to_have_count(0)


def test_the_whole_list_sorts_and_the_view_is_saved_as_a_picture(page, dashboard, demo_run):
    visit(page, dashboard)
    table = page.locator(".st-key-list canvas").first.bounding_box()
    for _ in ("up", "down"):
        click_canvas(page, table["x"] + 60, table["y"] + 18)
        settle(page)
    click_canvas(page, table["x"] + 150, table["y"] + 50)
    expect(page.locator(".st-key-well")).to_contain_text("Rank 1,500 of 1,500")

    with page.expect_download() as arriving:
        map_tool(page, "Save as a picture")
    pixels = np.asarray(Image.open(arriving.value.path()).convert("RGB"), int)
    reddened = np.flatnonzero((np.abs(pixels - rgba(CRIMSON)[:3]).max(axis=2) < 42).any(axis=1))
    map_ends = 2 * (36 + map_of(page).bounding_box()["height"])
    assert reddened.min() < map_ends < reddened.max(), "Both the dots and their legend are in it."


def test_new_yorks_orphans_get_a_map_a_list_and_a_plan(page, dashboard, reference):
    visit(page, dashboard, "/upload")
    upload(page, reference / "wells/new_york_orphans.csv")
    press(page, "Rank wells")
    expect(page.get_by_text("The model cannot speak for most of these 6,808 wells")).to_be_visible()
    find_point(page, CRIMSON)
    assert listed(page)["priority"].count() == 6_808

    press(page, "Weights")
    open_tab(page, "Layers")
    upload(page, reference / "layers/pennsylvania_streams.zip")
    page.get_by_label("Layer name").fill("streams")
    press(page, "Add layer")
    open_tab(page, "Criteria")
    choose(page, "Start from", "What is at stake nearby")
    close_menu(page)
    press(page, "Filters")
    choose(page, "Any column", "county")
    page.get_by_label("Values").click()
    page.get_by_role("option", name="Allegany").click()
    page.get_by_text("Any column").click()
    settle(page)
    press(page, "Apply")
    close_menu(page)
    ranked = listed(page)
    assert set(ranked["county"]) == {"Allegany"} and ranked["rank"].tolist() == list(
        range(1, len(ranked) + 1)
    )
    assert ranked["streams_km"].dropna().is_monotonic_increasing
    find_point(page, LAYER_COLOURS[0], thickness=1)

    go(page, "Field plan")
    assert (
        pd.read_csv(download(page, "CSV"), dtype=str)["well_id"].tolist() == ranked["well_id"][:40].tolist()
    )
    assert "probability" not in page.get_by_test_id("stMain").inner_text()


@pytest.fixture
def tile_server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            Image.new("RGB", (256, 256), "#00ff00").save(tile := io.BytesIO(), "png")
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(tile.getvalue())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_agencys_own_tiles_are_drawn(browser, dashboard, demo_run, tile_server):
    maps.set_agency_tiles(dashboard.workspace, f"http://{tile_server}/{{z}}/{{x}}/{{y}}.png", "Our tiles")
    with tab(browser, dashboard, also=tile_server) as page:
        visit(page, dashboard)
        find_point(page, "#00ff00", thickness=20)
        expect(page.get_by_text("Our tiles")).to_be_visible()
