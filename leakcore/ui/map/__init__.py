"""The one map of wells, water and plans. Python chooses its layers, and assets/map.js draws them."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, lru_cache, partial
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd
import pydeck as pdk
import streamlit as st

from leakcore import ASSETS
from leakcore.geo.grid import Area
from leakcore.tables.reading import counted
from leakcore.ui.figures import basemap
from leakcore.ui.figures.map_layers import legend_html, to_json
from leakcore.ui.figures.scored_map import CELL_PX, MOST_POINTS, POINTS_OVER_GRID, Shading, dots, shading
from leakcore.ui.figures.style import Style
from leakcore.ui.map import controls, viewport
from leakcore.ui.map.overlays import area_outline, is_synthetic, shown_overlays
from leakcore.ui.map.routes import DECK
from leakcore.ui.map.selection import Selection, View
from leakcore.ui.map.selection import selection as selection_of
from leakcore.ui.widgets import text

_WORLD_PX, _NARROWEST_PX, _CLOSEST_FIT = 512, 460, 13
_MARGIN_PX = 16 * CELL_PX
_DOTS = "dots "
_NO_MORE: Mapping[str, Style] = MappingProxyType({})


@dataclass(frozen=True, eq=False)
class _Marks:
    """The kept `rows` as layers, for one `area` and `scale`. A click on the map reuses them."""

    rows: pd.DataFrame
    keep: np.ndarray
    extent: Area
    counts: dict[str, int]
    unplaced: int
    area: Area | None = None
    scale: float = 0.0
    layers: tuple[str, ...] = ()
    shaded: Shading | None = None


def point_map(
    rows: pd.DataFrame,
    *,
    key: str,
    by: str,
    styles: Mapping[str, Style],
    name: str = "well_id",
    noun: str = "well",
    keep: np.ndarray | None = None,
    selection: Selection | None = None,
    flagged: Sequence[str] = (),
    flagged_as: str = "",
    layers: Sequence[pdk.Layer] = (),
    legend: Mapping[str, Style] = _NO_MORE,
    height: int = 520,
    title: str = "",
    more_controls: Callable[[], None] | None = None,
) -> None:
    """Draw the kept `rows`, most urgent first, in the style of their category in column `by`.

    The map starts on all rows, and stays where the user leaves it. A grid is shaded by its rows in the
    `flagged` categories. `layers` go under the dots, but their words on top, and `legend` names them. A map
    that is given `keep` belongs to a list, which an area marked on it narrows.
    """
    state, own = selection or selection_of(f"map.{key}", ""), f"{key}.{noun}"
    marks = _counted(own, rows, np.ones(len(rows), bool) if keep is None else keep, by)
    if marks is None:
        text.info(f"These {noun}s have no locations, so there is no map. The list is complete.")
        return
    frame = state.target or marks.extent
    frame_id = f"{state.scope} {state.requests} {frame}"
    area, scale = _loaded(state.view if state.view and state.view.frame == frame_id else None, frame, height)
    if (area, scale) != (marks.area, marks.scale):
        marks = _drawn(marks, area, scale, by, styles, name, noun, flagged, flagged_as)
    st.session_state[f"marks.{own}"] = marks

    box = st.container(key=key, gap="xsmall")
    above, canvas = box.empty(), box.container(key=f"map-frame-{key}", gap=None)
    with box.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if selection and keep is not None:
            controls.area_menu(selection, own, marks.extent)
        tiles = controls.layers_menu(own, rows, key, more_controls)
        if marks.unplaced:
            st.caption(f"Listed, but not on this map: {marks.unplaced:,}.")
    overlays = shown_overlays(own, rows, key)
    named = {label: style for label, style in styles.items() if label in marks.counts} | dict(legend)
    named |= {label: style for each in overlays for label, style in each.legend.items()}
    above.html(legend_html(named, marks.counts) + (marks.shaded.legend if marks.shaded else ""))
    named |= marks.shaded.shades if marks.shaded else {}

    dark = st.context.theme.type == "dark"
    ground, words = _basemap(area, scale, dark, tiles is not None)
    under = [layer for each in overlays for layer in each.layers(area, scale)]
    under += [to_json(layer) for layer in (*area_outline(state.area), *layers) if layer.type != "TextLayer"]
    words += tuple(to_json(layer) for layer in layers if layer.type == "TextLayer")
    synthetic = "Synthetic data: " if is_synthetic(rows) else ""
    picked = rows.loc[state.row, ["longitude", "latitude"]] if state.row in rows.index else None
    data = {
        "key": own,
        "deck": f"{DECK}/index.js",
        "height": height,
        "frame": {"id": frame_id, "bounds": list(asdict(frame).values())},
        "extent": list(asdict(marks.extent).values()),
        "layers": [*ground, *under, *marks.layers[:-1], *words, *marks.layers[-1:]],
        "tiles": tiles and tiles.address,
        "picked": None if picked is None or picked.isna().any() else picked.astype(float).tolist(),
        "tools": ["ruler", *(controls.drawing_tools(overlays) if selection and keep is not None else ())],
        "title": f"{synthetic}{title or counted(int(marks.keep.sum()), noun)}",
        "legend": [
            {"label": label[:1].upper() + label[1:], **asdict(style)} for label, style in named.items()
        ],
        "credit": tiles.credit if tiles else basemap.CREDIT,
    }
    component, mount = st.components.v2.component("map", **_sources(), isolate_styles=False), f"{key}.canvas"
    with canvas:
        component(
            key=mount,
            data=data,
            on_view_change=partial(_moved, mount, state),
            on_click_change=partial(_clicked, mount, state),
            on_drawn_change=lambda: controls.mark_out(state, _event(mount, "drawn"), overlays),
        )
    if tiles:
        box.caption(text.plain(tiles.credit))


@cache
def _sources() -> dict[str, str]:
    return {kind: (ASSETS / f"map.{kind}").read_text("utf-8") for kind in ("js", "css")}


def _places(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    return rows["latitude"].to_numpy(float, na_value=np.nan), rows["longitude"].to_numpy(
        float, na_value=np.nan
    )


def _counted(key: str, rows: pd.DataFrame, keep: np.ndarray, by: str) -> _Marks | None:
    last = st.session_state.get(f"marks.{key}")
    if last and last.rows is rows and np.array_equal(last.keep, keep):
        return last
    latitude, longitude = _places(rows)
    extent = last.extent if last and last.rows is rows else Area.around(latitude, longitude)
    counts = {str(label): count for label, count in rows[by][keep].value_counts().items() if count}
    return _Marks(rows, keep, extent, counts, int((keep & np.isnan(latitude)).sum())) if extent else None


def _loaded(view: View | None, frame: Area, height: int) -> tuple[Area, float]:
    """The area and scale to draw for. Both move in steps, so that a small pan or zoom sends nothing new."""
    if view is None:
        width = viewport.fitted_width(_NARROWEST_PX)
        scale = max(
            1.12 * frame.width / width, 1.12 * frame.height / height, 360 / _WORLD_PX / 2**_CLOSEST_FIT
        )
        view = View("", Area.centred(*frame.centre, scale * max(width, height)), scale)
    scale = 2.0 ** round(math.log2(view.scale))
    return view.area.snapped(_MARGIN_PX * scale), scale


def _drawn(
    marks: _Marks,
    area: Area,
    scale: float,
    by: str,
    styles: Mapping[str, Style],
    name: str,
    noun: str,
    flagged: Sequence[str],
    flagged_as: str,
) -> _Marks:
    rows, shaded, (latitude, longitude) = marks.rows, None, _places(marks.rows)
    drawn = np.flatnonzero(marks.keep & area.holds(latitude, longitude))
    if len(drawn) > MOST_POINTS:
        urgent, urgency = rows[by].isin(flagged).to_numpy()[drawn], flagged_as or " or ".join(flagged)
        shaded = shading(
            latitude[drawn], longitude[drawn], urgent, area, scale, noun=f"{noun}s", urgency=urgency
        )
    dotted = rows[[name, by, "latitude", "longitude"]].iloc[drawn[:POINTS_OVER_GRID] if shaded else drawn]
    layers = [*([shaded.layer] if shaded else []), *dots(dotted, by, styles, name, _DOTS)]
    return replace(marks, area=area, scale=scale, layers=tuple(map(to_json, layers)), shaded=shaded)


@lru_cache(maxsize=64)
def _basemap(area: Area, scale: float, dark: bool, tiled: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What lies under the data, and the names that lie over it. Tiles bring their own land and towns."""
    ground, towns = ((), ()) if tiled else (basemap.ground(area, scale), basemap.towns(area, scale, dark))
    under = (*ground, *basemap.grid_lines(area, scale, dark))
    return tuple(map(to_json, under)), tuple(map(to_json, towns))


def _event(mount: str, name: str) -> Any:
    """What the browser sent. Streamlit also calls back as a map leaves the page, when there is nothing."""
    return st.session_state.get(mount, {}).get(name)


def _moved(mount: str, state: Selection) -> None:
    if view := _event(mount, "view"):
        state.view = View(view["frame"], Area(*view["bounds"]), 360 / _WORLD_PX / 2 ** view["zoom"])


def _clicked(mount: str, state: Selection) -> None:
    if (click := _event(mount, "click")) and click["layer"].startswith(_DOTS):
        state.row = int(click["row"])
