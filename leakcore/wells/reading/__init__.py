"""A file of wells as the clean table that training and scoring use."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from leakcore.tables.columns.cells import Cells, Match, read_cells
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import mapped, match_headers, recogniser
from leakcore.tables.reading import Reading, ReadOptions, Source, counted, listed
from leakcore.wells.reading.fields import (
    LABEL,
    LOCATION_FIELDS,
    PARCEL_FIELDS,
    PROPERTIES,
    TEST_DETAILS,
    UWI,
    WELL_FIELDS,
    WELL_ID,
)
from leakcore.wells.reading.identifiers import Identified, identify, name_wells
from leakcore.wells.reading.labels import LABEL_TYPE, as_labels, read_outcomes, settle_label
from leakcore.wells.reading.locations import locate_wells, settle_descriptions
from leakcore.wells.reading.properties import CHECKED_TOGETHER, derive, read_property, settle_ages
from leakcore.wells.reading.reports import (
    add_labels,
    open_reports,
    own_tests,
    read_tests,
    tests_of,
    with_tests,
)

__all__ = ["read_tests", "read_wells", "tests_of"]

_FIELDS = {field.name: field for field in WELL_FIELDS}
_IDENTITY = ("well_id", "well_key", "latitude", "longitude", "location_source")
_ALWAYS = (*_IDENTITY, "spud_date", "measured_depth_m", "label")
_READ_LATER = {field.name for field in (WELL_ID, UWI, *LOCATION_FIELDS)}
_NAMES = ("well_name", "licence", "licensee")
_GROUPS = ("well_type", "county", "field", "pool")
_ALSO_OWN = (UWI.name, "easting", "northing", "land_description", *(field.name for field in PARCEL_FIELDS))
_ST37 = (
    *("UWI", "Sorting key", "Update flag", "Well name", "Field code", "Pool code", "Oil sands area"),
    *("Oil sands deposit", "Licence number", "Licence status", "Licence date", "Licensee code", "Agent code"),
    *("Operator code", "Final drill date", "Total depth (m)", "Status code", "Status date"),
)
_FIRST_ROWS = 30
_US_UNITS = {"m": "ft", "mm": "in", "kg/m": "lb/ft", "deg C": "deg F", "m3": "bbl", "e3m3": "Mcf"}


def read_wells(source: Source, options: ReadOptions | None = None, *, tests: Source | None = None) -> Reading:
    """Read a table of wells. Every well stays, however little of it can be read.

    The reading's `data` is metric, as the columns' names say, with places in degrees north and east.

    Parameters
    ----------
    source : path, Upload or DataFrame
        A row for each well, as text, a workbook, Parquet, a GIS file or a zip.
    options : ReadOptions, optional
        Corrections, and answers to questions.
    tests : path, Upload or DataFrame, optional
        Leak reports, which label the wells that they name by UWI, API number or licence.

    Raises
    ------
    Ambiguous
        If the file can be read in more than one way.

    Examples
    --------
    >>> wells = read_wells(pd.DataFrame({"UWI": ["00/6-12-45-8W5/0"], "TD (ft)": [1000]})).data
    >>> wells[["well_key", "measured_depth_m"]].round(1).to_numpy().tolist()
    [['100061204508W5', 304.8]]
    """
    cells = read_cells(source, options, known=recogniser(WELL_FIELDS), headerless=_headers_for)
    reports = None if tests is None else open_reports(tests, cells)
    matches = match_headers(cells, WELL_FIELDS, others=[field.name for field in TEST_DETAILS])
    for settle in (settle_ages, settle_descriptions, settle_label):
        matches = settle(cells, matches)
    _check_layout(cells, matches)
    own = _own_headers(cells, matches)
    columns: dict[str, Any] = {}
    for name, match in matches.items():
        if name == LABEL.name:
            outcomes = read_outcomes(cells, match.header)
            columns[name] = as_labels(outcomes)
        elif name not in _READ_LATER:
            columns[name] = read_property(cells, match, _FIELDS[name])
            if match.header not in own and name not in CHECKED_TOGETHER:
                cells.release(match.header)
    derive(cells, matches, columns)
    columns["well_id"], identified = name_wells(cells, matches, columns)
    if WELL_ID.name in matches:
        cells.release(matches[WELL_ID.name].header)
    _check_us_units(cells, matches, identified, columns)
    places, columns["location_source"] = locate_wells(cells, matches, identified.places)
    columns |= {"well_key": identified.keys, "latitude": places.latitude, "longitude": places.longitude}
    for name, blank in (("spud_date", np.datetime64("NaT", "s")), ("measured_depth_m", np.float64("nan"))):
        if name not in columns:
            columns[name] = np.full(len(cells), blank)
    if "label" not in columns:
        columns["label"] = pd.Categorical.from_codes(np.full(len(cells), -1, np.int8), dtype=LABEL_TYPE)
    order = dict.fromkeys([*_ALWAYS, *(name for name in _FIELDS if name in columns)])
    data = pd.DataFrame({name: columns[name] for name in order}, copy=False)
    tested = [own_tests(cells, data, outcomes, own)] if LABEL.name in matches else []
    if reports is not None:
        tested.append(add_labels(data, cells, reports))
    found = sum(field.name in data and bool(data[field.name].notna().any()) for field in PROPERTIES)
    cells.notes.insert(0, _overview(data, found))
    reading = cells.reading(data, matches.values(), own=own)
    return with_tests(reading, *tested) if tested else reading


def _check_layout(cells: Cells, matches: dict[str, Match]) -> None:
    """Refuse a table in which no well can be found, and say why if its shape shows it."""
    first = cells.text(cells.headers[0])[:_FIRST_ROWS].drop_null().to_pylist()
    fields = set(filter(recogniser(WELL_FIELDS), first))
    if len(matches) < 2 and len(fields) > 1 and 2 * len(fields) > len(first):
        raise cells.refusal(
            f"{cells.name} has its headers down the first column. Transpose it, so that each well is a row."
        )
    if matches:
        return
    if len(cells.headers) == 1 and 2 * sum("  " in cell for cell in first) >= len(first) > 0:
        raise cells.refusal(f"The columns of {cells.name} are only lined up with spaces. Save it as CSV.")
    raise cells.refusal(
        f"No column of {cells.name} is a well's ID, location or property. Its columns are "
        f'{listed(cells.headers)}. Start from the template, or say what each is (--map "HEADER=well_id").'
    )


def _headers_for(row: Sequence[str]) -> Sequence[str] | None:
    """The headers of a file that starts with a well: the AER's ST37 list, or IDs with other columns."""
    if not any(re.search(r"\d\d", cell) for cell in row):
        return None
    found = identify(pa.array(row, pa.string()))
    if len(row) >= len(_ST37) and found.is_uwi[:2].all():
        return [*_ST37, *[""] * (len(row) - len(_ST37))]
    if not (found.is_uwi | found.is_api).any():
        return None
    first = int(np.argmax(found.is_uwi | found.is_api))
    return ["Well ID" if place == first else "" for place in range(len(row))]


def _own_headers(cells: Cells, matches: dict[str, Match]) -> list[str]:
    """The columns that became no field, and those that users look for under the name they gave them."""
    used = {"well_key"}
    for name, match in matches.items():
        renamed = key(match.header) not in (key(name), key(_FIELDS[name].label))
        grouping = name in _GROUPS and "well_key" not in cells.headers
        if not (name in _ALSO_OWN or grouping or (name in _NAMES and renamed)):
            used.add(match.header)
    return [header for header in cells.headers if header not in used]


def _check_us_units(cells: Cells, matches: dict[str, Match], identified: Identified, columns: dict) -> None:
    """API numbers, or other columns in US units, contradict a metric unit that was only assumed."""
    stated = [match.unit for match in matches.values() if not match.assumed]
    in_us_units = set(stated) & set(_US_UNITS.values()) and not set(stated) & set(_US_UNITS)
    if not (in_us_units or 2 * identified.is_api.sum() > len(cells)):
        return
    told = mapped(cells)
    doubted = [
        match
        for name, match in matches.items()
        if match.assumed
        and match.unit in _US_UNITS
        and match.header not in told
        and (columns[name] > 0).any()
    ]
    if doubted:
        why = "other columns are in US units" if in_us_units else "its wells have API numbers"
        units = dict.fromkeys(match.unit for match in doubted)
        choices = {
            "US units": {m.header: f"{m.field}:{_US_UNITS[m.unit]}" for m in doubted},
            "metric": {m.header: f"{m.field}:{m.unit}" for m in doubted},
        }
        raise cells.question(
            f"{cells.name} gives no unit for {listed([match.header for match in doubted])}, and {why}. "
            f"Is that in {', '.join(_US_UNITS[unit] for unit in units)} or in {', '.join(units)}?",
            choices,
        )


def _overview(data: pd.DataFrame, properties: int) -> str:
    counts = data["label"].value_counts(sort=False)
    labels = ", ".join(f"{count:,} {label}" for label, count in reversed(list(counts.items())) if count)
    return (
        f"{counted(len(data), 'well')}, {data['latitude'].count():,} with a location; {properties} of the "
        f"{len(PROPERTIES)} properties; {labels or 'no test results'}."
    )
