"""Where each well is: the best of the places that its row gives."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from leakcore.geo.coordinates import Places, locate
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import key
from leakcore.tables.text import is_missing, take_by_code
from leakcore.wells.reading.fields import FROM_UWI, PARCEL_FIELDS
from leakcore.wells.reading.identifiers import Identified, has_api_numbers, identify

PARTS = [field.name for field in PARCEL_FIELDS]
_DESCRIPTIONS = {
    "surface_location": "surface land description (approximate)",
    "land_description": "land description (approximate)",
    "bottom_location": "land description (bottom-hole, approximate)",
}
OTHER_PLACES = {*_DESCRIPTIONS, *PARTS, "bottom_latitude", "bottom_longitude"}
_FARTHEST_DEGREES = 0.5
"""No well reaches this far from its surface location."""


def locate_wells(
    cells: Cells, matches: Mapping[str, Match], ids: Identified
) -> tuple[Places, pd.Categorical]:
    """Each well's place and its source: the surface before the bottom hole, and surveyed before legal."""
    by_uwi, american = ids.places, bool(ids.is_uwi.any()) or has_api_numbers(matches, ids)
    elsewhere = bool(by_uwi.known.any() or matches.keys() & OTHER_PLACES)
    places = locate(cells, matches, elsewhere=elsewhere, american=american)
    if by_uwi.known.any() and places.known.any():
        apart = np.abs(places.latitude - by_uwi.latitude) > _FARTHEST_DEGREES
        apart |= np.abs(places.longitude - by_uwi.longitude) > 2 * _FARTHEST_DEGREES
        shown = next(matches[name].header for name in ("latitude", "point", "northing") if name in matches)
        cells.note(apart, shown, "over 50 km from the place that the UWI names, but kept")
    sources, codes = ["coordinates"], places.known.astype(np.int8) - 1
    if match := matches.get("location_source"):
        # A table that this program wrote says how good its coordinates are.
        stated, positions = cells.distinct(match.header)
        codes = np.where(places.known, positions + 1, codes)
        sources += stated.to_pylist()
    others = _other_places(cells, matches, by_uwi, american)
    while not places.known.all() and (other := next(others, None)):
        codes[places.fill(other[1])] = len(sources)
        sources.append(other[0])
    if places.known.any():
        cells.note(~places.known, "", "no location, so it is not on the map")
    else:
        cells.notes.append("No well has a location, so there will be no map.")
    names = pd.Categorical(pd.array(sources, dtype="str"))
    found = pd.Categorical.from_codes(take_by_code(names.codes, codes, -1), dtype=names.dtype)
    return places, found.remove_unused_categories()


def _other_places(
    cells: Cells, matches: Mapping[str, Match], by_uwi: Places, american: bool
) -> Iterator[tuple[str, Places]]:
    """The places that stand in for coordinates, best first, each read only once it is wanted."""
    at_surface = "lsd" in matches and key(matches["lsd"].header).startswith("surf")
    yield from _described(cells, matches, "surface_location", in_parts=at_surface)
    bottom = {name.removeprefix("bottom_"): match for name, match in matches.items() if "bottom_l" in name}
    bottom |= {name: match for name, match in matches.items() if name == "datum"}
    yield "bottom-hole coordinates (approximate)", locate(cells, bottom, elsewhere=True, american=american)
    yield FROM_UWI, by_uwi
    yield from _described(cells, matches, "land_description", in_parts=not at_surface)
    yield from _described(cells, matches, "bottom_location", in_parts=False)


def _described(
    cells: Cells, matches: Mapping[str, Match], name: str, *, in_parts: bool
) -> Iterator[tuple[str, Places]]:
    """The places of legal subdivisions in the column of this `name`, and then in five columns."""
    for names in ([name], PARTS if in_parts else [""]):
        if names[0] in matches:
            parts = [cells.text(matches[part].header) for part in names]
            digits = [pc.replace_substring_regex(p, r"(?i)^W? ?(\d+)(?:[.,]0+| ?M)?$", r"\1") for p in parts]
            places = identify(pc.binary_join_element_wise(*digits, "-")).places
            unread = ~places.known & ~np.logical_and.reduce([is_missing(part) for part in parts])
            action = "not a legal subdivision such as 06-12-045-08W5, so not used"
            cells.note(unread, matches[names[0]].header, action)
            yield _DESCRIPTIONS[name], places
