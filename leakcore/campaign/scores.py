"""Scored wells and samples as a plan needs them, from memory or from any file that leakcore wrote."""

import json
import re
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.tables.columns.cells import Cells, read_cells
from leakcore.tables.columns.dates import read_dates
from leakcore.tables.columns.matching import mapped
from leakcore.tables.columns.numbers import decimal_mark, parse_numbers
from leakcore.tables.formats.gis import KML_FIELDS
from leakcore.tables.reading import ReadOptions, Source, Upload
from leakcore.tables.text import YES, is_missing
from leakcore.wells.reading.identifiers import well_keys

_PROBABILITY, _ANY = (0.0, 1.0), (-np.inf, np.inf)
_COORDINATES = {"latitude": (-90.0, 90.0), "longitude": (-180.0, 180.0)}
NUMBERS: Mapping[str, tuple[float, float]] = _COORDINATES | {
    "rank": _ANY,
    "age_months": _ANY,
    **dict.fromkeys(("balanced_probability", "calibrated_probability", "calibrated_se"), _PROBABILITY),
}
TEXTS = (
    *("well_id", "well_key", "well_name", "licence", "licensee", "tier", "location_source", "reasons"),
    *("note", "label", "model", "probability_of"),
)
_OTHER_COLUMNS = ("synthetic", "chosen_because", "sample_id", "site_id", "status", "finding", "sample_date")


def ranked(scores: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The table in rank order, indexed by position, with every column that planning reads; and that order."""
    score = "priority" if "priority" in scores else "balanced_probability"
    if missing := [name for name in ("well_id", "rank", score) if name not in scores]:
        raise LeakcoreError(
            f"This is not a table of scored wells: it has no {missing[0]} column. "
            "Rank the wells first, with `leakcore wells score` or `leakcore wells rank`."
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
    return any(str(mark).lower() in YES for mark in marks)


def read_scores(source: Source, options: ReadOptions | None = None) -> pd.DataFrame:
    """Scored wells, from any format that `leakcore wells score` writes."""
    return typed_scores(exported_cells(source, options))


def typed_scores(cells: Cells) -> pd.DataFrame:
    """Beside a model's scores alone, a column called priority is the user's own, and stays text."""
    names = set(map(_normalize_header, cells.headers))
    is_priority = "balanced_probability" not in names or "model_rank" in names
    return typed_table(cells, {**NUMBERS, "priority": (0.0, 100.0)} if is_priority else NUMBERS)


def read_scored_samples(source: Source) -> pd.DataFrame:
    """Scored water samples, from any format that `leakcore water score` writes."""
    cells = exported_cells(source, None)
    table = typed_table(cells, _COORDINATES)
    return table.assign(sample_date=read_dates(cells, "sample_date")) if "sample_date" in table else table


def _is_known_header(header: str) -> bool:
    return _normalize_header(header) in (*NUMBERS, *TEXTS, *_OTHER_COLUMNS)


def exported_cells(
    source: Source,
    options: ReadOptions | None,
    known: Callable[[str], bool] = _is_known_header,
    role: str = "",
) -> Cells:
    """The cells of a file that leakcore wrote, which someone may since have edited."""
    if not isinstance(source, pd.DataFrame):
        name = Path(source.name if isinstance(source, Upload) else source)
        if name.suffix.lower() in (".kml", ".gpx", ".html"):
            try:
                data = source.data if isinstance(source, Upload) else name.read_bytes()
                source = _read_page(data) if name.suffix.lower() == ".html" else _read_points(data)
            except OSError as error:
                raise LeakcoreError(f"Could not read {name}: {error.strerror}.") from error
            except (ValueError, LookupError, RuntimeError, SyntaxError, expat.ExpatError) as error:
                raise LeakcoreError(
                    f"{name.name} is not as this version of leakcore writes it, or has no rows. "
                    "Export it again, or use the CSV."
                ) from error
    return read_cells(source, options, known=known, role=role)


def _read_page(data: bytes) -> pd.DataFrame:
    page = ElementTree.fromstring(data)
    headers = ["".join(cell.itertext()) for cell in page.findall(".//thead/tr")[0]]
    return pd.DataFrame(
        [[cell.text for cell in row] for row in page.iterfind(".//tbody/tr")], None, headers, "str"
    )


def _read_points(data: bytes) -> pd.DataFrame:
    import pyogrio

    # GDAL also opens XML that points at other files and servers, so it sees only a whole KML or GPX document.
    root = re.match(rb"<\?xml[^>]*>\s*<(kml|gpx)\s", data)
    if not root:
        raise ValueError("neither KML nor GPX")
    expat.ParserCreate().Parse(data, True)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"points.{root[1].decode()}")
        path.write_bytes(data)
        points = pyogrio.read_arrow(path, layer=0, read_geometry=False)[1].to_pandas()
    if path.suffix == ".gpx":
        return pd.DataFrame(map(json.loads, points["ogr_row"]), dtype="str")
    return points.drop(columns=list(KML_FIELDS), errors="ignore")


def _normalize_header(header: str) -> str:
    """A header as leakcore spells it, if only its case or spacing was changed."""
    return "_".join(header.lower().split())


def typed_table(cells: Cells, numbers: Mapping[str, tuple[float, float]]) -> pd.DataFrame:
    """All columns as text, but for `numbers`, which are refused if they do not lie in their ranges."""
    columns, overrides = {}, mapped(cells)
    for header in cells.headers:
        name, text = (
            _normalize_header(overrides[header][0] if header in overrides else header),
            cells.text(header),
        )
        if (
            name not in (*numbers, *TEXTS, *_OTHER_COLUMNS)
            or name in columns
            or (name != header and name in cells.headers)
        ):
            name = header
        if name not in numbers:
            columns[name] = pd.array(text, "str")
            continue
        values, (low, high) = parse_numbers(text, decimal_mark(cells, header)), numbers[name]
        wrong = np.flatnonzero(~((values >= low) & (values <= high)) & ~is_missing(text))
        if len(wrong):
            limits = f" from {low:g} to {high:g}" if np.isfinite(high) else ""
            raise LeakcoreError(
                f'Row {cells.rows[wrong[0]]} of {cells.name} has "{text[int(wrong[0])]}" as its {name}, '
                f"which must be a number{limits}."
            )
        columns[name] = values
    return pd.DataFrame(columns)
