"""The dashboard in a real browser: a province of 600,000 wells beside a run of 1,000, and beside 0.1.0."""

import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from playwright.sync_api import BrowserContext, Page

from benchmarks.harness import Row
from benchmarks.released import RELEASE_0_1_0, unpack
from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.ui.figures.style import CRIMSON
from leakcore.wells.model import load_model
from leakcore.wells.runs import score_and_save
from tests.browser.driving import (
    chromium,
    click_canvas,
    click_place,
    find_point,
    map_bounds,
    map_of,
    map_tool,
    pixel_of,
    press,
    serving,
    settle,
    tab,
    visit,
)

SMALL, LARGE = 1_000, 600_000
REPEATS = 3
CLICK, OPEN = "Click a well, to its histogram", "Open Wells"
_FINISHED = """() => document.querySelector("[data-test-script-state=notRunning]")
    && !document.querySelector("[data-testid=stSkeleton], [data-stale=true]")"""
_TWO_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


class Stopwatch:
    """Times an action until its effect is painted, and counts what the server sent for it."""

    def __init__(self, page: Page) -> None:
        self.page, self.sent = page, 0
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.megabytes: dict[str, float] = defaultdict(float)
        page.on("websocket", lambda socket: socket.on("framereceived", self._count))

    def _count(self, frame: bytes | str) -> None:
        self.sent += len(frame)

    def median(self, job: str) -> float:
        return statistics.median(self.seconds[job])

    def time(self, job: str, act: Callable[[], object], effect: str) -> None:
        self.sent, start = 0, time.perf_counter()
        act()
        self.page.locator(effect).first.wait_for()
        self.page.wait_for_function(_FINISHED)
        self.page.evaluate(_TWO_FRAMES)
        self.seconds[job].append(time.perf_counter() - start)
        settle(self.page)
        self.megabytes[job] = max(self.megabytes[job], self.sent / 1e6)


def _time_pages(watch: Stopwatch) -> None:
    """The actions that 0.1.0 has too."""
    page = watch.page
    for _ in range(REPEATS):
        click = partial(click_canvas, page, *find_point(page, CRIMSON))
        watch.time(CLICK, click, ".st-key-histogram .bars")
        press(page, "Close")
        links = page.get_by_test_id("stTopNavLink").filter(visible=True)
        leave = links.and_(page.locator('[href*="upload"]')).click
        watch.time("Switch to the upload page", leave, 'input[type="file"] >> xpath=..')
        watch.time(OPEN, links.filter(has=page.get_by_text("Wells", exact=True)).click, ".st-key-map canvas")


def _time_map(watch: Stopwatch, wells: pd.DataFrame) -> None:
    page, drawn = watch.page, ".lc-map[aria-busy=false]:not([data-moving])"
    count = 'text="{:,}" >> xpath=parent::p[contains(., " of ")]'.format
    corners = [(52, -116), (55.5, -115), (54, -111.5)]

    def answered(act: Callable[[], object]) -> Callable[[], None]:
        return lambda: (act(), settle(page))[1]

    for _ in range(REPEATS):
        for name, kept in (("Above 0.6", (wells["balanced_probability"] > 0.6).sum()), ("All", len(wells))):
            watch.time(
                "Change a threshold", page.locator("button:visible", has_text=name).first.click, count(kept)
            )
        for name in ("Zoom in", "Zoom out"):
            watch.time("Zoom", answered(map_of(page).get_by_role("button", name=name).click), drawn)
        map_tool(page, "Draw a polygon")
        for corner in corners:
            page.mouse.click(*pixel_of(page, *corner))
        watch.time("Draw an area", partial(click_place, page, *corners[0]), "text=in this area")
        press(page, "Clear area")
    well = wells.dropna(subset="latitude").iloc[len(wells) // 2]
    while (bounds := map_bounds(page))[2] - bounds[0] > 0.005:
        page.mouse.move(*pixel_of(page, well["latitude"], well["longitude"]))
        before = map_of(page).get_attribute("data-bounds")
        moved = f'{drawn}:not([data-bounds="{before}"])'
        scroll = answered(lambda moved=moved: (page.mouse.wheel(0, -2_000), page.locator(moved).wait_for()))
        watch.time("Scroll from the province to a wellhead, each step", scroll, drawn)
    click_place(page, well["latitude"], well["longitude"])
    assert well["well_id"] in page.locator(".st-key-well").inner_text()


def _time_release(browser: BrowserContext, folder: Path) -> Stopwatch:
    env = os.environ | {"PYTHONPATH": str(unpack(RELEASE_0_1_0, folder / "0.1.0"))}
    with serving(folder / "released", env) as dashboard, tab(browser, dashboard) as page:
        watch = Stopwatch(page)
        visit(page, dashboard)
        _time_pages(watch)
    return watch


def run() -> Iterator[Row]:
    watches = []
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        released, start = _time_release(browser, Path(folder)), time.perf_counter()
        with serving(Path(folder, "workspace")) as dashboard:
            with tab(browser, dashboard) as page:
                demo = Stopwatch(page)
                visit(page, dashboard)
                note = "from the command, on an empty workspace, with kernels already compiled"
                yield Row("First start to the demo map", time.perf_counter() - start, note=note)
                _time_pages(demo)
            for job, target in ((CLICK, 3), (OPEN, 2)):
                yield Row(
                    f"{job}, on the demo",
                    demo.median(job),
                    released.median(job),
                    target,
                    note="baseline: 0.1.0",
                )
            model = load_model(dashboard.workspace.models()[0].model_path)
            for wells in (SMALL, LARGE):
                file = Upload("wells.csv", table_bytes(synthetic_wells(wells, tested=False).table, ".csv"))
                scored = score_and_save(dashboard.workspace, Inputs(file), model).results()
                with tab(browser, dashboard) as page:
                    watches.append(Stopwatch(page))
                    visit(page, dashboard)
                    _time_pages(watches[-1])
                    _time_map(watches[-1], scored)
    small, large = watches
    for job in large.seconds:
        note = f"baseline: {SMALL:,} wells; medians; software WebGL"
        yield Row(f"{job}, {LARGE:,} wells", large.median(job), small.median(job), 0.5, note=note)
    yield Row("Most sent for one of these", max(large.megabytes.values()), 2, 1, "MB", "baseline: the limit")
