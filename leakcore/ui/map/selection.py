"""What the user has picked, marked out and looked at on a map. It links the map to its list."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from leakcore.geo import areas
from leakcore.geo.grid import Area
from leakcore.geo.layers import Layer
from leakcore.workflows.lists import Condition, Inside, Within


@dataclass(frozen=True)
class View:
    """What the browser last showed of the `frame` that it was given, at `scale` degrees a pixel."""

    frame: str
    area: Area
    scale: float


@dataclass
class Selection:
    """The state that links a map, its table and the details beside them. It lasts across pages."""

    scope: str
    row: int | None = None
    """The index label of the picked row."""
    area: Layer | None = None
    """The polygon that narrows the list."""
    view: View | None = None
    follows_view: bool = False
    target: Area | None = None
    """Where the map was last asked to go, if not to all its rows."""
    requests: int = 0
    search: str = ""

    def clear(self) -> None:
        """Let go of the picked row."""
        self.row = None

    def go_to(self, area: Area | None) -> None:
        """Move the map. Nothing else ever does, but the user's own hand."""
        self.target, self.view, self.requests = area, None, self.requests + 1

    def enter(self, area: Area) -> None:
        """Go to a box, and narrow the list to it."""
        self.choose(areas.polygon(area.outline, str(area)))

    def choose(self, area: Layer | None) -> None:
        """Narrow the list to an area that may lie out of sight, and go to it."""
        self.area = area
        if area:
            self.go_to(Area(*area.bounds[0].tolist()))

    def leave(self) -> None:
        """List the rows of every place again."""
        self.area, self.follows_view = None, False

    def conditions(self) -> list[Condition]:
        """What the map asks of the list."""
        marked: list[Condition] = [Inside(self.area)] if self.area else []
        return [*marked, Within(self.view.area)] if self.follows_view and self.view else marked

    def follow_search(self, search: str, found: pd.Index) -> None:
        """Pick the row that a newly typed search has singled out, and drop one that it has excluded."""
        if search and search != self.search and len(found) == 1:
            self.row = int(found[0])
        elif search and self.row is not None and self.row not in found:
            self.row = None
        self.search = search


def selection(key: str, scope: str) -> Selection:
    """The selection under `key`. It starts afresh when `scope`, such as the run's id, changes."""
    name = f"selection.{key}"
    if name not in st.session_state or st.session_state[name].scope != scope:
        st.session_state[name] = Selection(scope)
    return st.session_state[name]
