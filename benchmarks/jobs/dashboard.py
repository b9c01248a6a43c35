"""The dashboard in a real browser: a province of 600,000 wells beside a run of 1,000."""

import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.harness import Row
from leakcore.demo.wells import synthetic_wells
from leakcore.store.inputs import Inputs
from leakcore.tables.reading import Upload
from leakcore.tables.writing import table_bytes
from leakcore.ui.figures.style import CRIMSON
from leakcore.wells.model import load_model
from leakcore.wells.runs import score_and_save
from tests.browser.driving import (
    Dashboard,
    chromium,
    click_canvas,
    find_point,
    press,
    serving,
    settle,
    tab,
    visit,
)

SMALL, LARGE = 1_000, 600_000
REPEATS = 3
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

    def time(self, job: str, act: Callable[[], object], effect: str) -> None:
        self.sent, start = 0, time.perf_counter()
        act()
        self.page.locator(effect).first.wait_for()
        self.page.wait_for_function(_FINISHED)
        self.page.evaluate(_TWO_FRAMES)
        self.seconds[job].append(time.perf_counter() - start)
        settle(self.page)
        self.megabytes[job] = max(self.megabytes[job], self.sent / 1e6)


def _measure(page: Page, dashboard: Dashboard, wells: int) -> Stopwatch:
    workspace, table = dashboard.workspace, synthetic_wells(wells, tested=False).table
    inputs = Inputs(Upload("wells.csv", table_bytes(table, ".csv")))
    scored = score_and_save(workspace, inputs, load_model(workspace.models()[0].model_path)).results()
    watch = Stopwatch(page)
    visit(page, dashboard)
    for _ in range(REPEATS):
        for name, count in (("Above 0.6", (scored["balanced_probability"] > 0.6).sum()), ("All", wells)):
            button = page.locator("button:visible", has_text=name).first
            watch.time(
                "Change a threshold",
                button.click,
                f'text="{count:,}" >> xpath=parent::p[contains(., " of ")]',
            )
        click = partial(click_canvas, page, *find_point(page, CRIMSON))
        watch.time("Click a well", click, ".st-key-histogram .bars")
        press(page, "Close")
        links = page.get_by_test_id("stTopNavLink").filter(visible=True)
        watch.time("Switch to Upload", links.filter(has_text="Upload").click, 'text="What a file needs"')
        watch.time("Switch to Wells", links.filter(has_text="Wells").click, ".st-key-map canvas")
    return watch


def run() -> Iterator[Row]:
    watches = []
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        start = time.perf_counter()
        with serving(Path(folder, "workspace")) as dashboard:
            with tab(browser, dashboard) as page:
                page.goto(dashboard.url)
                page.locator(".st-key-map canvas").wait_for()
                note = "from the command, on an empty workspace, with kernels already compiled"
                yield Row("First start to the demo map", time.perf_counter() - start, note=note)
            for wells in (SMALL, LARGE):
                with tab(browser, dashboard) as page:
                    watches.append(_measure(page, dashboard, wells))
    small, large = watches
    for job, seconds in large.seconds.items():
        note = f"baseline: {SMALL:,} wells; medians; software WebGL"
        ours, baseline = statistics.median(seconds), statistics.median(small.seconds[job])
        yield Row(f"{job}, {LARGE:,} wells", ours, baseline, 0.5, note=note)
    yield Row("Most sent for one of these", max(large.megabytes.values()), 2, 1, "MB", "baseline: the limit")
