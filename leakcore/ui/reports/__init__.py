"""The parts of a report. They are written once, and shown both on a page and in the offline file.

All text here is plain text: whatever shows a block escapes it. Text inside a figure is Plotly's to
interpret, so users' words go through `html.escape` before they enter one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd
from plotly.graph_objects import Figure

Tone = Literal["plain", "good", "warning"]


@dataclass(frozen=True)
class Note:
    """A finding in a sentence or two."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Fact:
    """One headline number, with its interval or unit as the detail."""

    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    """A row of headline numbers."""

    items: Sequence[Fact]


@dataclass(frozen=True)
class Chart:
    """A figure, and one sentence on how to read it."""

    title: str
    figure: Figure
    reading: str


@dataclass(frozen=True)
class Table:
    """A small table with its cells already worded, and one sentence on how to read it."""

    title: str
    frame: pd.DataFrame
    reading: str = ""


@dataclass(frozen=True)
class Drawing:
    """A still figure for the offline file, such as a `printed_map`. Its SVG has been escaped already."""

    svg: str
    reading: str


Block = Note | Facts | Chart | Table | Drawing


@dataclass(frozen=True)
class Section:
    """The blocks that answer one question."""

    title: str
    blocks: Sequence[Block]
    new_page: bool = False


def without_blank_columns(table: pd.DataFrame) -> pd.DataFrame:
    """A table as text, without the columns that say nothing."""
    table = table.astype("str").fillna("")
    return table.loc[:, (table != "").any()]
