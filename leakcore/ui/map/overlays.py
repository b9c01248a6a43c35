"""What a map can show beside its own rows, each with a switch: wells, water, routes and users' layers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import cycle

import pandas as pd
import pydeck as pdk
import shapely
import streamlit as st

from leakcore.geo.grid import Area
from leakcore.geo.layers import Layer
from leakcore.store.saved import SavedRecord
from leakcore.ui.figures.map_layers import paths_layer, points_layer, shapes_layers, thinned, to_json
from leakcore.ui.figures.style import LAYER_COLOURS, OTHER_WELLS, PLANNED, SELECTED, WATER_SITES, Style
from leakcore.ui.widgets.session import current_run, results_of, workspace
from leakcore.wells.history import moment
from leakcore.workflows.maps import issued_routes
from leakcore.workflows.priority import layers


@dataclass(frozen=True)
class Overlay:
    """`layers` gives its JSON for an area and scale. `source` is set for a user's layer."""

    name: str
    style: Style
    layers: Callable[[Area, float], tuple[str, ...]]
    source: Layer | None = None

    @property
    def legend(self) -> Mapping[str, Style]:
        return {self.name: self.style}


def overlays(rows: pd.DataFrame, key: str) -> list[Overlay]:
    """All that a map of these rows can add. Synthetic and real data never share a map."""
    synthetic, found = is_synthetic(rows), []
    is_plan, is_water = key.startswith("plan"), "sample_id" in rows or "site_id" in rows
    others = [("water", "Water sites", "sample_id", WATER_SITES)] if not is_water else []
    others += (
        [("wells", "Other wells" if is_plan else "Wells", "well_id", OTHER_WELLS)]
        if is_plan or is_water
        else []
    )
    for kind, name, column, style in others:
        if (run := current_run(kind)) and run.synthetic == synthetic:
            found.append(Overlay(name, style, partial(_run_layers, run, column, style)))
    register = workspace().register(synthetic)
    if routes := _routes(f"{register.folder} {moment(register)}", synthetic):
        found.append(Overlay("Planned routes", PLANNED, lambda area, scale: routes))
    for layer, colour in zip(layers(workspace()).values(), cycle(LAYER_COLOURS)):
        found.append(Overlay(layer.name, Style(colour, 3), partial(_user_layers, layer, colour), layer))
    return found


def switch(own: str, overlay: Overlay) -> tuple[str, bool]:
    """The key of an overlay's switch on one map, and whether it starts on."""
    return f"overlay.{own}.{overlay.source is not None}.{overlay.name}", overlay.style not in (
        WATER_SITES,
        OTHER_WELLS,
    )


def shown_overlays(own: str, rows: pd.DataFrame, key: str) -> list[Overlay]:
    return [each for each in overlays(rows, key) if st.session_state.get(*switch(own, each))]


def is_synthetic(rows: pd.DataFrame) -> bool:
    return bool(rows.filter(["synthetic"])[:1].isin([True]).any(axis=None))


def area_outline(area: Layer | None) -> list[pdk.Layer]:
    """The edge of the area that narrows the list. Its sides are straight in degrees, as the filter's are."""
    if area is None:
        return []
    shape = shapely.buffer(area.shapes[0], 0)
    edge = shapely.boundary(shapely.simplify(shape, shape.length / 200_000))
    rings = shapely.get_parts(shapely.segmentize(edge, shape.length / 200))
    return [paths_layer("area", map(shapely.get_coordinates, rings), cycle([SELECTED]))]


def _run_layers(run: SavedRecord, column: str, style: Style, area: Area, scale: float) -> tuple[str, ...]:
    return _points(str(run.folder), column, area, scale, run, style)


@st.cache_resource(max_entries=16, show_spinner=False)
def _points(
    folder: str, column: str, area: Area, scale: float, _run: SavedRecord, _style: Style
) -> tuple[str, ...]:
    rows = results_of(_run)[[column, "latitude", "longitude"]]
    rows = rows[area.holds(*rows[["latitude", "longitude"]].to_numpy(float).T)]
    rows = rows.iloc[thinned(rows[["longitude", "latitude"]].to_numpy(float), scale)]
    return (to_json(points_layer(f"others by {column}", rows, _style, rows[column])),)


@lru_cache(maxsize=32)
def _user_layers(layer: Layer, colour: str, area: Area, scale: float) -> tuple[str, ...]:
    return tuple(map(to_json, shapes_layers(layer, colour, area, scale)))


@st.cache_resource(max_entries=4, show_spinner=False)
def _routes(version: str, synthetic: bool) -> tuple[str, ...]:
    stops = issued_routes(workspace(), synthetic)
    if stops.empty:
        return ()
    paths = [trip[["longitude", "latitude"]].to_numpy(float) for _, trip in stops.groupby(["plan", "trip"])]
    rings = Style(PLANNED.colour, 7, hollow=True)
    lines = paths_layer("issued routes", paths, cycle([PLANNED.colour]))
    return to_json(lines), to_json(points_layer("issued stops", stops, rings))
