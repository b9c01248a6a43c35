"""A file of wells as the clean table that training and scoring use."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from leakcore.geo.coordinates import Places, place_clues
from leakcore.tables.columns.cells import Cells, Match, read_cells
from leakcore.tables.columns.fields import key, words_of
from leakcore.tables.columns.matching import (
    US_UNITS,
    mapped,
    match_headers,
    propose,
    recogniser,
    sampled_values,
    share,
    stated_unit,
)
from leakcore.tables.reading import Reading, ReadOptions, Source, counted, listed
from leakcore.tables.units import find_unit
from leakcore.wells.reading.fields import (
    DECLARED,
    LOCATION_FIELDS,
    PLACE_NEEDS,
    PROFILES,
    PROPERTIES,
    REPORT_FIELDS,
    SCORING_NEEDS,
    TEST_DETAILS,
    TRAINING_NEEDS,
    WELL_FIELDS,
)
from leakcore.wells.reading.identifiers import Identified, has_api_numbers, identify, name_wells
from leakcore.wells.reading.labels import LABEL_TYPE, read_outcomes, result_clues
from leakcore.wells.reading.locations import OTHER_PLACES, PARTS, locate_wells
from leakcore.wells.reading.properties import abandoned_by_status, derive, read_property
from leakcore.wells.reading.reports import add_labels, own_tests, read_tests, tests_of, with_tests

__all__ = ["PLACE_NEEDS", "SCORING_NEEDS", "TRAINING_NEEDS", "read_tests", "read_wells", "tests_of"]

_FIELDS = {field.name: field for field in WELL_FIELDS}
_ALWAYS = ("well_id", "well_key", "latitude", "longitude", "location_source", "spud_date", "measured_depth_m")
_QUOTED_LATER = ("label", "test_date", "abandonment_date", "trajectory")
_READ_APART = {"uwi", "label", *(field.name for field in LOCATION_FIELDS)}
_NAMES = ("well_name", "licence", "licensee")
_ALSO_OWN = ("uwi", "easting", "northing", "datum", "utm_zone", "land_description", *PARTS)
_GROUPS = ("well_type", "county", "field", "pool")
_ABANDONED = r"(?i)(?!.*(unplug|not plug)).*(plug|aband|\babd|\bp ?&? ?a\b|\brec ?(cert|exempt)|reclaim).*"
_CHEMISTRY = re.compile(
    r"\b(methane|ethane|ch4|sul(f|ph)ate|so4|chloride|cl|sodium|na|calcium|ca|barium|ba|tds|ph|alkalinity|alk"
    r"|analyte|chemical|characteristic|constituent|param\w*|matrix|sample|qualifiers?|units?|detection)\b"
)


def read_wells(
    source: Source,
    options: ReadOptions | None = None,
    *,
    tests: Source | None = None,
    needs: Collection[str] | None = None,
) -> Reading:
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
    needs : collection of str, optional
        The fields that are worth a question, such as `TRAINING_NEEDS`. By default all are.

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
    known = recogniser((*WELL_FIELDS, *TEST_DETAILS))
    with read_cells(
        source, options, known=known, headerless=_id_header, profiles=PROFILES, needs=needs
    ) as cells:
        hints = {"known": recogniser(REPORT_FIELDS), "profiles": PROFILES}
        reports = None if tests is None else cells.second(tests, "tests", **hints)
        matches = _match(cells)
        own = _own_headers(cells, matches)
        columns: dict[str, Any] = {
            n: read_property(cells, matches[n], _FIELDS[n]) for n in _NAMES if n in matches
        }
        columns["well_id"], ids = name_wells(cells, matches, columns)
        if "well_key" not in cells.headers:  # In a table of ours, the other columns were asked about before.
            _propose(cells, ids)
        places, columns["location_source"] = locate_wells(cells, matches, ids)
        columns |= {"well_key": ids.keys, "latitude": places.latitude, "longitude": places.longitude}
        columns |= abandoned_by_status(cells, matches)
        doubted = _ask_about_units(cells, matches, ids, places)
        for name, found in matches.items():
            if name not in {*columns, *doubted, *_READ_APART}:
                columns[name] = read_property(cells, found, _FIELDS[name])
            if found.header not in own and name not in _QUOTED_LATER:
                cells.release(found.header)
        derive(cells, matches, columns)
        outcomes = pd.Categorical.from_codes(np.full(len(cells), -1, np.int8), [])
        if match := matches.get("label"):
            outcomes = read_outcomes(cells, match.header)
            own += [match.header] if outcomes.isna().all() and sampled_values(cells, match.header) else []
        blank = {"spud_date": np.datetime64("NaT", "s"), "measured_depth_m": np.nan}
        columns = blank | columns | {"label": outcomes.set_categories(LABEL_TYPE.categories)}
        order = dict.fromkeys([*_ALWAYS, "label", *(name for name in _FIELDS if name in columns)])
        data = pd.DataFrame({name: columns[name] for name in order}, copy=False)
        tested = [own_tests(cells, data, outcomes, matches)] if match else []
        if reports is not None:
            tested.append(add_labels(data, cells, reports))
        lacking = [each for each in PROPERTIES if each.name not in data or data[each.name].isna().all()]
        cells.notes.insert(0, _overview(data, len(PROPERTIES) - len(lacking)))
        reading = cells.reading(data, matches.values(), own=own, lacking=lacking)
        return with_tests(reading, *tested) if tested else reading


def _match(cells: Cells) -> dict[str, Match]:
    """Each field's column. A table in which no oil or gas well can be found is refused."""
    of_wells = recogniser(_FIELDS[name] for name in ("uwi", "licence", "spud_date", "surface_casing_size_mm"))
    chemistry = [header for header in cells.headers if _CHEMISTRY.search(" ".join(words_of(header)))]
    named = any(name == "well_id" for name, _ in mapped(cells).values())
    if len(chemistry) > 2 and not (named or "well_key" in cells.headers or any(map(of_wells, cells.headers))):
        text = f"{cells.name} looks like water samples: it has {listed(chemistry, 3)}, and no UWI or API."
        raise cells.refusal(f"{text} Open it as groundwater, or name its well ID.", "column", field="well_id")
    located = any(map(recogniser(_FIELDS[name] for name in ("latitude", "point")), cells.headers))
    optional = {*OTHER_PLACES, "easting", "northing"} if located else set()
    details = [field.name for field in TEST_DETAILS]
    matches = match_headers(cells, WELL_FIELDS, others=details, optional={*optional, *_GROUPS, "well_name"})
    if lacking := [name for name in PARTS if name not in matches]:
        if "lsd" in matches:
            header = matches["lsd"].header
            cells.notes.append(
                f'"{header}" gave no places: there is no column for the {" or ".join(lacking)}.'
            )
        matches = {name: match for name, match in matches.items() if name not in PARTS}
    first = cells.text(cells.headers[0])[:30].drop_null().to_pylist()
    fields = set(filter(recogniser(WELL_FIELDS), first))
    if len(matches) < 2 and len(fields) > 1 and 2 * len(fields) > len(first):
        raise cells.refusal(f"{cells.name} has its headers down the first column. Make each well a row.")
    if not matches and len(cells.headers) == 1 and 2 * sum("  " in cell for cell in first) >= len(first) > 0:
        raise cells.refusal(f"The columns of {cells.name} are only lined up with spaces. Save it as CSV.")
    if not matches:
        _propose(cells, None)
        text = f"No column of {cells.name} is a well's ID, location or property."
        raise cells.refusal(f"{text} Its columns are {listed(cells.headers)}.", "column", field="well_id")
    return matches


def _id_header(row: Sequence[str]) -> Sequence[str] | None:
    """Headers for a file whose first row is a well."""
    if not any(re.search(r"\d\d", cell) for cell in row):
        return None
    found = identify(pa.array(row, pa.string()))
    places = np.flatnonzero(found.is_uwi | found.is_api)
    return ["Well ID" if place == places[0] else "" for place in range(len(row))] if len(places) else None


def _propose(cells: Cells, ids: Identified | None) -> None:
    """Say what the other columns may be, but for what the file has given in another form."""
    matched = {match.field for match in cells.matches}
    given = {"uwi"} if ids and (ids.is_uwi | ids.is_api).any() else set()
    for forms in (
        {"spud_date", "age_months"},
        {"abandonment_date", "months_since_abandonment"},
        {"trajectory", "deviated", "horizontal"},
    ):
        given |= forms if forms & matched - {"deviated", "horizontal"} or len(forms & matched) > 1 else set()
    statuses = [
        sampled_values(cells, match.header) for match in cells.matches if match.field == "licence_status"
    ]
    abandoned = any(share(values, _ABANDONED) for values in statuses)
    clues = DECLARED.clues(cells, _FIELDS.keys() - given, *(["abandonment_type"] if abandoned else []))
    clues += place_clues(cells, elsewhere=bool(ids and ids.is_uwi.any()))
    propose(cells, [*clues, *result_clues(cells)], cells.matches)


def _own_headers(cells: Cells, matches: dict[str, Match]) -> list[str]:
    """The columns that became no field, and those that users look for under the name they gave them."""
    used = {"well_key"}
    for name, match in matches.items():
        renamed = name in _NAMES and key(match.header) not in (key(name), key(_FIELDS[name].label))
        if not (name in _ALSO_OWN or renamed or (name in _GROUPS and "well_key" not in cells.headers)):
            used.add(match.header)
    return [header for header in cells.headers if header not in used]


def _ask_about_units(cells: Cells, matches: dict[str, Match], ids: Identified, places: Places) -> list[str]:
    """Ask about metric units that were only assumed, in what may be a US file. Returns their fields."""
    assumed = [match for match in matches.values() if match.assumed and match.unit in US_UNITS]
    doubted = [match for match in assumed if set(sampled_values(cells, match.header)) - {"0", "0.0"}]
    if not doubted or (cells.options.units and "units" not in cells.plan().found):
        return []
    stated = {match.unit for match in matches.values() if not match.assumed}
    stated |= {unit.name for header in cells.headers if (unit := find_unit(stated_unit(cells, header)))}
    north, east = places.latitude, places.longitude
    in_us = ((north > 24) & (north < 49) & (east < -66) & (east > -125)) | ((north > 51) & (east < -141))
    if has_api_numbers(matches, ids):
        why = "its wells have API numbers"
    elif cells.options.units:
        return []
    elif stated & set(US_UNITS.values()) and not stated & set(US_UNITS):
        why = "other columns are in US units"
    elif 2 * in_us.sum() > np.isfinite(north).sum() and not ids.is_uwi.any():
        why = "its wells may be in the US"
    else:
        return []
    for match in doubted:
        header, us = match.header, US_UNITS[match.unit]
        choices = {
            "US units": {header: f"{match.field}:{us}"},
            "metric": {header: f"{match.field}:{match.unit}"},
        }
        text = f'{cells.name} gives no unit for "{header}", and {why}. Is it in {us} or in {match.unit}?'
        cells.ask(text, choices, match.field, header=header)
    return [match.field for match in doubted]


def _overview(data: pd.DataFrame, properties: int) -> str:
    wells = data["well_key"].nunique() if "test_date" in data else len(data)
    rows = f"{len(data):,} rows for " if wells < len(data) else ""
    counts = data["label"].value_counts(sort=False)
    labels = ", ".join(f"{count:,} {label}" for label, count in reversed(list(counts.items())) if count)
    return (
        f"{rows}{counted(wells, 'well')}, {data['latitude'].count():,} with a location; {properties} of the "
        f"{len(PROPERTIES)} properties; {labels or 'no test results'}."
    )
