"""What the user has picked on a map or in its table."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import streamlit as st

from leakcore.geo.grid import Area


@dataclass
class Selection:
    """The state that links a map, its table and the details beside them. It lasts across pages."""

    scope: str
    row: int | None = None
    """The index label of the picked row."""
    trail: list[Area] = field(default_factory=list)
    """The areas drilled into, widest first."""
    clicks: int = 0
    search: str = ""

    @property
    def area(self) -> Area | None:
        return self.trail[-1] if self.trail else None

    def clear(self) -> None:
        """Let go of the picked row."""
        self.row = None

    def enter(self, area: Area) -> None:
        """Narrow the map, the list and its download to `area`."""
        if area != self.area:
            self.trail.append(area)

    def leave(self) -> None:
        """Go back to the area before."""
        del self.trail[-1:]

    def follow_search(self, search: str, found: pd.Index) -> None:
        """Pick the row that a newly typed search has singled out."""
        if search and search != self.search and len(found) == 1:
            self.row = int(found[0])
        self.search = search


def selection(key: str, scope: str) -> Selection:
    """The selection under `key`. It starts afresh when `scope`, such as the run's id, changes."""
    name = f"selection.{key}"
    if name not in st.session_state or st.session_state[name].scope != scope:
        st.session_state[name] = Selection(scope)
    return st.session_state[name]


def coordinates(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Latitudes and longitudes."""
    return rows["latitude"].to_numpy(float, na_value=np.nan), rows["longitude"].to_numpy(
        float, na_value=np.nan
    )
