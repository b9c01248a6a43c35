"""What a workspace keeps for its maps: saved areas, the agency's tile server, and the routes in the field."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np
import pandas as pd

from leakcore.campaign.plan_records import ISSUED, plans
from leakcore.errors import LeakcoreError
from leakcore.geo import areas
from leakcore.geo.layers import Layer, layer_name
from leakcore.store.workspace import Workspace
from leakcore.workflows.priority import keep_layer, layers

EXAMPLE_ADDRESS = "https://maps.example.org/{z}/{x}/{y}.png"
_TILES = "tile server"


@dataclass(frozen=True)
class Tiles:
    """A server of Web Mercator tiles, whose `address` holds {z}, {x} and {y}."""

    address: str
    credit: str = ""


def street_tiles(dark: bool) -> Tiles:
    """Outside tiles, which are only ever used on request."""
    style = "dark_all" if dark else "rastertiles/voyager"
    return Tiles(
        f"https://basemaps.cartocdn.com/{style}/{{z}}/{{x}}/{{y}}.png",
        "© OpenStreetMap contributors, © CARTO",
    )


def agency_tiles(workspace: Workspace) -> Tiles | None:
    """The agency's own tile server, if it has set one."""
    stored = workspace.register().setting(_TILES)
    return Tiles(**stored) if stored else None


def set_agency_tiles(workspace: Workspace, address: str, credit: str = "") -> None:
    """Use this server's tiles on every map. A blank address ends that."""
    address = address.strip()
    complete = all(part in address.replace("{-y}", "{y}") for part in ("{z}", "{x}", "{y}"))
    if address and not (complete and re.fullmatch(r"https?://\S+", address)):
        raise LeakcoreError(f"A tile server's address looks like {EXAMPLE_ADDRESS}.")
    workspace.register().set_setting(_TILES, asdict(Tiles(address, credit.strip())) if address else None)


def marked_area(tool: str, corners: Sequence[Sequence[float]], shown: Sequence[Layer]) -> Layer:
    """The area that clicks of (longitude, latitude) give: a polygon, a circle, or a shape of a layer."""
    from pyproj import Geod

    longitude, latitude = corners[0]
    if tool == "circle":
        metres = Geod(ellps="WGS84").inv(longitude, latitude, corners[1][0], corners[1][1])[2]
        return areas.circle(latitude, longitude, metres / 1000)
    return areas.polygon_at(shown, latitude, longitude) if tool == "shape" else areas.polygon(corners)


def typed_polygon(text: str) -> Layer:
    """A polygon from corners typed as "latitude, longitude; latitude, longitude; ...".

    >>> typed_polygon("52, -114; 52, -113; 53, -113").bounds.tolist()
    [[-114.0, 52.0, -113.0, 53.0]]
    """
    number = r"\s*(-?\d{1,3}(?:\.\d+)?)\s*"
    pairs = [re.fullmatch(f"{number},{number}", corner) for corner in text.strip(" ;").split(";")]
    corners = np.array([(pair[2], pair[1]) for pair in pairs if pair], float).reshape(-1, 2)
    if len(corners) < len(pairs) or (np.abs(corners) > (180, 90)).any():
        raise LeakcoreError('Type each corner as "latitude, longitude", with semicolons between corners.')
    return areas.polygon(corners.tolist(), "the typed polygon")


def save_area(workspace: Workspace, area: Layer, name: str) -> Layer:
    """Keep an area as a layer. It never takes the place of another."""
    named = replace(area, name=layer_name(name))
    if named.name.casefold() in map(str.casefold, layers(workspace)):
        raise LeakcoreError(f'There is a layer or area called "{named.name}" already. Choose another name.')
    return keep_layer(workspace, named)


def issued_routes(workspace: Workspace, synthetic: bool) -> pd.DataFrame:
    """The located stops of the plans in the field, in the order of `plan`, `trip`, `day` and `stop`."""
    columns = ["trip", "day", "stop", "latitude", "longitude"]
    issued = [saved for saved in plans(workspace.register(synthetic)) if saved.status == ISSUED]
    if not issued:
        return pd.DataFrame()
    stops = pd.concat(saved.plan.stops.reindex(columns=columns).assign(plan=saved.id) for saved in issued)
    return stops.dropna(subset=["trip", "latitude"]).sort_values(["plan", "trip", "day", "stop"])
