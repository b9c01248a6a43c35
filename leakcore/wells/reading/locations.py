"""Where each well is: the best of the places that its row gives."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leakcore.geo.coordinates import Places, locate, read_pair
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import mapped
from leakcore.tables.reading import listed
from leakcore.tables.text import as_text, is_missing, take_by_code
from leakcore.wells.reading.fields import FROM_UWI, PARCEL_FIELDS
from leakcore.wells.reading.identifiers import identify

_PARTS = [field.name for field in PARCEL_FIELDS]
_GIVEN = "coordinates"
_SURFACE = {"surface_location": "surface land description (approximate)"}
_LOOSER = {
    "land_description": "land description (approximate)",
    "bottom_location": "land description (bottom-hole, approximate)",
}
_BOTTOM_HOLE = "bottom-hole coordinates (approximate)"
_FARTHEST_DEGREES = 0.5
"""No well reaches this far from its surface location."""


def settle_descriptions(cells: Cells, matches: dict[str, Match]) -> dict[str, Match]:
    """Go by the values under headers that say little: "Location" may be a town, and "Township" is one in
    Pennsylvania. "LSD" is a whole description as often as its first part."""
    matches, told = dict(matches), mapped(cells)

    def describes(header: str) -> bool:
        return bool(identify(as_text(cells.sample[header])).is_uwi.any())

    loose = matches.get("land_description")
    if loose and loose.header not in told and key(loose.header) == "location" and not describes(loose.header):
        del matches["land_description"]
    if not all(name in matches for name in _PARTS) or describes(matches["lsd"].header):
        parts = {name: matches.pop(name) for name in _PARTS if name in matches}
        if (first := parts.get("lsd")) and describes(first.header):
            name = "surface_location" if key(first.header).startswith("surf") else "land_description"
            matches.setdefault(name, Match(first.header, name))
        elif (first and len(parts) > 2) or any(match.header in told for match in parts.values()):
            lacking = " or ".join(name for name in _PARTS if name not in parts)
            headers = listed([match.header for match in parts.values()])
            cells.notes.append(f"{headers} gave no places: there is no column for the {lacking}.")
    return matches


def locate_wells(cells: Cells, matches: Mapping[str, Match], by_uwi: Places) -> tuple[Places, pd.Categorical]:
    """Each well's place and its source: the surface before the bottom hole, and surveyed before legal."""
    others = _described(cells, matches, _SURFACE)
    parcels = _in_parts(cells, matches)
    at_surface = bool(parcels) and key(matches["lsd"].header).startswith("surf")
    others += [(_SURFACE["surface_location"], found) for found in parcels if at_surface]
    if "bottom_latitude" in matches and "bottom_longitude" in matches:
        north, east = matches["bottom_latitude"].header, matches["bottom_longitude"].header
        others.append((_BOTTOM_HOLE, read_pair(cells, north, east, elsewhere=True)))
    others += [(FROM_UWI, by_uwi), *_described(cells, matches, _LOOSER)]
    others += [(_LOOSER["land_description"], found) for found in parcels if not at_surface]

    places = locate(cells, matches, elsewhere=any(other.known.any() for _, other in others))
    if by_uwi.known.any() and places.known.any():
        apart = np.abs(places.latitude - by_uwi.latitude) > _FARTHEST_DEGREES
        apart |= np.abs(places.longitude - by_uwi.longitude) > 2 * _FARTHEST_DEGREES
        shown = next(matches[name].header for name in ("latitude", "point", "northing") if name in matches)
        cells.note(apart, shown, "over 50 km from the place that the UWI names, but kept")
    sources, codes = [_GIVEN], places.known.astype(np.int8) - 1
    if match := matches.get("location_source"):
        # A table that this program wrote says how good its coordinates are.
        stated, positions = cells.distinct(match.header)
        codes = np.where(places.known, positions + 1, codes)
        sources += stated.to_pylist()
    for source, other in others:
        codes[places.fill(other)] = len(sources)
        sources.append(source)
    if places.known.any():
        cells.note(~places.known, "", "no location, so it is not on the map")
    else:
        cells.notes.append("No well has a location, so there will be no map.")
    names = pd.Categorical(pd.array(sources, dtype="str"))
    return places, pd.Categorical.from_codes(take_by_code(names.codes, codes, -1), dtype=names.dtype)


def _in_parts(cells: Cells, matches: Mapping[str, Match]) -> list[Places]:
    """The places of legal subdivisions given in five columns, if the file has them."""
    if "lsd" not in matches:
        return []
    parts = [cells.text(matches[name].header) for name in _PARTS]
    digits = [pc.replace_substring_regex(part, r"(?i)^W? ?(\d+)(?:[.,]0+| ?M)?$", r"\1") for part in parts]
    places = identify(pc.binary_join_element_wise(*digits, "-")).places
    unread = ~places.known & ~np.logical_and.reduce([is_missing(part) for part in parts])
    action = "with its section, township, range and meridian, not a legal subdivision, so not used"
    cells.note(unread, matches["lsd"].header, action)
    return [places]


def _described(
    cells: Cells, matches: Mapping[str, Match], sources: dict[str, str]
) -> list[tuple[str, Places]]:
    """The places in those columns of legal land descriptions that the file has."""
    described = []
    for name in (name for name in sources if name in matches):
        text = cells.text(matches[name].header)
        places = identify(text).places
        unread = ~places.known & ~is_missing(text)
        cells.note(
            unread, matches[name].header, "not a legal subdivision such as 06-12-045-08W5, so not used"
        )
        described.append((sources[name], places))
    return described
