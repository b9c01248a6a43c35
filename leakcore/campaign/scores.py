"""Scored wells and samples as a plan needs them, from memory or from any file that leakcore wrote."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.tables.columns.cells import Cells, read_cells
from leakcore.tables.columns.dates import read_dates
from leakcore.tables.columns.matching import mapped
from leakcore.tables.columns.numbers import decimal_mark, parse_numbers
from leakcore.tables.formats import markup
from leakcore.tables.reading import ReadOptions, Source
from leakcore.tables.text import is_missing
from leakcore.wells.reading.identifiers import well_keys

_PROBABILITY, _ANY = (0.0, 1.0), (-np.inf, np.inf)
_PLACE = {"latitude": (-90.0, 90.0), "longitude": (-180.0, 180.0)}
NUMBERS: Mapping[str, tuple[float, float]] = _PLACE | {
    "rank": _ANY,
    "age_months": _ANY,
    **dict.fromkeys(("balanced_probability", "calibrated_probability", "calibrated_se"), _PROBABILITY),
}
TEXTS = (
    *("well_id", "well_key", "well_name", "licence", "licensee", "tier", "location_source", "reasons"),
    *("note", "label", "model", "probability_of"),
)
_MARKS = ("synthetic", "chosen_because", "sample_id", "status", "sample_date")
_NEEDED = ("well_id", "rank", "balanced_probability")


def ranked(scores: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The table in rank order, indexed by position, with every column that planning reads; and that order."""
    if missing := [name for name in _NEEDED if name not in scores]:
        raise LeakcoreError(
            f"This is not a table of scored wells: it has no {missing[0]} column. "
            "Score the wells first, with `leakcore wells score`."
        )
    order = np.argsort(scores["rank"].to_numpy(float, na_value=np.inf), kind="stable")
    table = (scores if (np.diff(order) == 1).all() else scores.take(order)).reset_index(drop=True)
    if "well_key" not in table:
        table["well_key"] = well_keys(table["well_id"].astype("str"))
    for name in (*NUMBERS, *TEXTS):
        if name not in table:
            blank = pd.Series(np.nan, table.index)
            table[name] = (
                blank if name in NUMBERS else pd.Categorical.from_codes([-1], [""]).repeat(len(table))
            )
    return table, order


def is_synthetic(table: pd.DataFrame) -> bool:
    """Whether any row is marked as synthetic."""
    marks = table["synthetic"].dropna().unique() if "synthetic" in table else ()
    return any(str(mark).lower() in ("true", "1", "yes") for mark in marks)


def read_scores(source: Source, options: ReadOptions | None = None) -> pd.DataFrame:
    """Scored wells, from any format that `leakcore wells score` writes."""
    return typed_table(exported_cells(source, options), NUMBERS)


def read_scored_samples(source: Source) -> pd.DataFrame:
    """Scored water samples, from any format that `leakcore water score` writes."""
    cells = exported_cells(source, None)
    table = typed_table(cells, _PLACE)
    return table.assign(sample_date=read_dates(cells, "sample_date")) if "sample_date" in table else table


def _ours(header: str) -> bool:
    return _respelled(header) in (*NUMBERS, *TEXTS, *_MARKS)


def exported_cells(
    source: Source, options: ReadOptions | None, known: Callable[[str], bool] = _ours, role: str = ""
) -> Cells:
    """The cells of a file that leakcore wrote, which someone may since have edited."""
    if isinstance(source, str | PathLike) and Path(source).suffix.lower() in markup.EXTENSIONS:
        source = markup.read_back(Path(source))
    return read_cells(source, options, known=known, role=role)


def _respelled(header: str) -> str:
    """A header as leakcore spells it, if only its case or spacing was changed."""
    return "_".join(header.lower().split())


def typed_table(cells: Cells, numbers: Mapping[str, tuple[float, float]]) -> pd.DataFrame:
    """All columns as text, but for `numbers`, which are refused if they do not lie in their ranges."""
    columns, told = {}, mapped(cells)
    for header in cells.headers:
        name, text = _respelled(told[header][0] if header in told else header), cells.text(header)
        if (
            name not in (*numbers, *TEXTS, *_MARKS)
            or name in columns
            or (name != header and name in cells.headers)
        ):
            name = header
        if name not in numbers:
            columns[name] = pd.array(text, "str")
            continue
        values, (least, most) = parse_numbers(text, decimal_mark(cells, header)), numbers[name]
        wrong = np.flatnonzero(~((values >= least) & (values <= most)) & ~is_missing(text))
        if len(wrong):
            limits = f" from {least:g} to {most:g}" if np.isfinite(most) else ""
            raise LeakcoreError(
                f'Row {cells.rows[wrong[0]]} of {cells.name} has "{text[int(wrong[0])]}" as its {name}, '
                f"which must be a number{limits}."
            )
        columns[name] = values
    return pd.DataFrame(columns)
