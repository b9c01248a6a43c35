"""Well identifiers: one key for all spellings of a UWI or API number, and the place that a UWI names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.geo.coordinates import Places
from leakcore.geo.land_survey import Parcels, quarter_unit_centres
from leakcore.parallel import slices
from leakcore.tables.columns import read_column, rounded_ids
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import words_of
from leakcore.tables.text import Text, chunks_of, normalize_unicode, to_mask, to_series, ungrouped
from leakcore.wells.reading.fields import UWI, WELL_ID

_GAP = r"(?: ?[-/_.] ?| +)"
_EXCEPTION = r"(?P<exception>[0-9A-Z]{2}|\d)"
_LEGAL = (
    rf"(?P<subdivision>\d\d?){_GAP}(?P<section>\d\d?){_GAP}(?P<township>\d{{1,3}}){_GAP}(?P<range>\d\d?)"
    rf"(?:{_GAP}?W ?|-)(?P<meridian>\d)M?"
)
_PACKED = r"(?P<subdivision>\d\d)(?P<section>\d\d)(?P<township>\d{3})(?P<range>\d\d)W(?P<meridian>\d)"
_EVENT = rf"(?:{_GAP}?\d\d?)?"
_UWI_PATTERNS = (
    rf"(?:\d?{_EXCEPTION}{_GAP}|LSD ?)?{_LEGAL}{_EVENT}",
    # Petrinex puts the province and "WI" in front.
    rf"(?:(?:[A-Z]{{2}} ?WI ?)?\d?(?P<exception>[0-9A-Z]{{2}}){_GAP}?)?{_PACKED}{_EVENT}",
    # The AER's sorting key.
    r"(?P<township>\d{3})(?P<meridian>\d)(?P<range>\d\d)(?P<section>\d\d)(?P<subdivision>\d\d)(?P<exception>[0-9A-Z]{2})\d",
    # British Columbia's grid: quarter unit, unit, block and map sheet.
    rf"(?:\d?(?P<exception>[0-9A-Z]{{2}}){_GAP}?)?(?P<quarter>[A-D]){_GAP}?(?P<unit>\d{{1,3}}){_GAP}?(?P<block>[A-L]){_GAP}?"
    rf"(?P<series>\d{{2,3}}){_GAP}?(?P<area>[A-P]){_GAP}?(?P<sheet>\d\d?){_EVENT}",
)
_API_PATTERNS = (
    rf"(?:API ?)?(?P<state>\d\d?){_GAP}(?P<county>\d{{3}}){_GAP}(?P<well>\d{{5}})(?:{_GAP}?\d\d){{0,2}}",
    rf"(?P<state>\d\d?)(?P<county>\d{{3}})(?P<well>\d{{5}})(?:{_GAP}?\d\d){{0,2}}",
    rf"(?P<county>\d{{3}}){_GAP}(?P<well>\d{{5}})",
)
_ANY = re.sub(r"\?P<\w+>", "?:", "^(?:" + "|".join((*_UWI_PATTERNS, *_API_PATTERNS, r"[\d,. ]+")) + ")$")
"""Tells in one quick pass that no ID is worth taking apart. The last choice is for grouped digits."""
_PACKED_API, _SORTING_KEY, _GRID = 1, 2, 3
_LAST_STATE = 61
_EVEN_COUNTIES = (2_012, 4_030, 5_014, 30_006, 30_028)
"""State and county of the few even county codes, but for those offshore. All the others are odd."""
_PARCEL_WIDTHS = {"subdivision": 2, "section": 2, "township": 3, "range": 2, "meridian": 1}
_GRID_WIDTHS = {"quarter": 1, "unit": 3, "block": 1, "series": 3, "area": 1, "sheet": 2}
_NO_ID = "0[0-]{7,}"
_STAND_INS = ("licence", "well_name")
_CHUNK = 250_000


@dataclass(frozen=True)
class Identified:
    """Each ID's `keys`, the `places` that UWIs name, and which IDs are UWIs and which API numbers."""

    keys: pd.Series
    places: Places
    is_uwi: np.ndarray
    is_api: np.ndarray


def well_keys(ids: pd.Series) -> pd.Series:
    """One spelling for each well, the same for all its events and sidetracks.

    >>> well_keys(pd.Series(["00/6-12-45-8W5/2", "100061204508W500", "37-049-00001-00-00"])).tolist()
    ['100061204508W5', '100061204508W5', '3704900001']
    """
    return identify(ids).keys.set_axis(ids.index)


def identify(ids: pd.Series | Text) -> Identified:
    """Take IDs, or legal land descriptions, apart."""
    text = pa.array(ids.astype("str")) if isinstance(ids, pd.Series) else ids
    text = pa.chunked_array(chunks_of(text), text.type)
    places, keys = Places.nowhere(len(text)), []
    is_uwi, is_api = np.zeros((2, len(text)), bool)
    for part in slices(len(text), _CHUNK):
        chunk = text[part].combine_chunks()
        chunk = pc.utf8_upper(pc.utf8_trim_whitespace(normalize_unicode(chunk))).cast(pa.string())
        if any(pc.any(pc.match_substring_regex(some, _ANY)).as_py() for some in (chunk[:100], chunk)):
            found, centres = _uwi_keys(chunk)
            places.latitude[part], places.longitude[part] = centres.latitude, centres.longitude
            is_uwi[part] = found.is_valid()
            if found.null_count > chunk.null_count:
                numbers = _api_keys(chunk)
                is_api[part] = np.asarray(numbers.is_valid()) & ~is_uwi[part]
                found = pc.coalesce(found, numbers, chunk)
            chunk = found
        keys.append(chunk.cast(pa.large_string()))
    spelled = pa.chunked_array(keys, pa.large_string())
    # IDs that are their own keys need not be held twice.
    return Identified(to_series(text if spelled.equals(text) else spelled), places, is_uwi, is_api)


class _Groups:
    """The named groups of the first pattern that matches each whole text, and that `pattern`, or -1."""

    def __init__(self, text: pa.Array, patterns: Sequence[str]) -> None:
        self.pattern = np.full(len(text), -1)
        self._groups: dict[str, pa.Array] = {}
        self._blank = pa.nulls(len(text), pa.string())
        for position, pattern in enumerate(f"^{pattern}$" for pattern in patterns):
            if text.null_count == len(text):
                break
            found = pc.extract_regex(text, pattern)
            if (matched := to_mask(found.is_valid())).any():
                for field, group in zip(found.type, found.flatten(), strict=True):
                    self._groups[field.name] = pc.coalesce(group, self._groups.get(field.name, self._blank))
                self.pattern[matched] = position
                text = pc.if_else(matched, None, text)

    def text(self, name: str, width: int = 1) -> pa.Array:
        """A group padded with zeros; blank where the pattern has no such group."""
        return pc.ascii_lpad(self._groups.get(name, self._blank), width, "0")

    def number(self, name: str) -> np.ndarray:
        return self.text(name).cast(pa.int32()).fill_null(-1).to_numpy()

    def letter(self, name: str) -> np.ndarray:
        """A group's place in the alphabet, from 1."""
        return pc.index_in(self.text(name), pa.array(ascii_uppercase)).fill_null(-1).to_numpy() + 1


def _uwi_keys(text: pa.Array) -> tuple[pa.Array, Places]:
    groups = _Groups(text, _UWI_PATTERNS)
    if (groups.pattern < 0).all():
        return pa.nulls(len(text), pa.string()), Places.nowhere(len(text))
    parcels = Parcels(*map(groups.number, _PARCEL_WIDTHS))
    valid = parcels.valid & ~((groups.pattern == _SORTING_KEY) & (parcels.meridian < 4))
    *legal, meridian = (groups.text(name, width) for name, width in _PARCEL_WIDTHS.items())
    exception = groups.text("exception", 2)
    keys = pc.if_else(valid, pc.binary_join_element_wise("1", exception, *legal, "W", meridian, ""), None)
    places = parcels.centres()
    places.latitude[~valid] = places.longitude[~valid] = np.nan
    if (groups.pattern == _GRID).any():
        pieces = (groups.text(name, width) for name, width in _GRID_WIDTHS.items())
        keys = pc.coalesce(keys, pc.binary_join_element_wise("2", exception, *pieces, ""))
        letters = {name: groups.letter(name) for name in ("quarter", "block", "area")}
        numbers = {name: groups.number(name) for name in ("unit", "series", "sheet")}
        places.fill(quarter_unit_centres(**letters, **numbers))
    return keys, places


def _api_keys(text: pa.Array) -> pa.Array:
    groups = _Groups(ungrouped(text), _API_PATTERNS)
    state, county, well = map(groups.number, ("state", "county", "well"))
    # Bare digits could be any serial number, whose last digits must not be dropped as a sidetrack's.
    real_county = (county % 2 == 1) | (county >= 600) | np.isin(state * 1000 + county, _EVEN_COUNTIES)
    real_county |= to_mask(pc.match_substring_regex(text, r"^\d{9,10}0000$"))
    real = (groups.pattern != _PACKED_API) | (
        (state >= 1) & (state <= _LAST_STATE) & real_county & (well > 0)
    )
    pieces = groups.text("state", 2).fill_null(""), groups.text("county"), groups.text("well")
    return pc.if_else(real, pc.binary_join_element_wise(*pieces, ""), None)


def licence_keys(licences: pd.Series) -> pd.Series:
    """One spelling for each licence number.

    >>> licence_keys(pd.Series(["W 0065081", "65,081", "b0001"])).tolist()
    ['65081', '65081', 'B0001']
    """
    compact = licences.astype("str").str.upper().str.replace(r"[ ,]", "", regex=True)
    return compact.str.replace(r"^W?0*(\d)", r"\1", regex=True)


def name_wells(
    cells: Cells, matches: Mapping[str, Match], columns: Mapping[str, pd.Series]
) -> tuple[pd.Series, Identified]:
    """Each well's ID, and what it says together with any UWI or API number in a second column."""
    if match := matches.get(WELL_ID.name):
        ids = read_column(cells, match, WELL_ID)
    else:
        stand_in = next((name for name in _STAND_INS if name in columns), "row")
        ids = columns[stand_in] if stand_in in columns else to_series(pa.nulls(len(cells)))
        cells.notes.append(f"No column is a well ID, so wells go by their {stand_in.replace('_', ' ')}.")
    no_id = cells.profile.extra.get("no_id", _NO_ID) if cells.profile else _NO_ID
    unnamed = (ids.isna() | ids.str.fullmatch(no_id)).to_numpy()
    unsure = unnamed | rounded_ids(pa.array(ids))
    if match:
        cells.note(unnamed, match.header, "no well ID, so it goes by its row")
        cells.note(_repeats(ids) & ~unsure, match.header, "the same ID as an earlier row; both are kept")
    found = identify(ids)
    if match and 2 * found.is_uwi.sum() > len(ids):
        cells.note(~found.is_uwi & ~unnamed, match.header, "not a valid UWI, kept as it is")
    keys = found.keys
    if unsure.any():
        # Such a well must not be taken for one in another file.
        rows = "row " + to_series(pa.array(cells.rows)) + f" of file {cells.sha256[:6]}"
        ids, keys = ids.mask(unnamed, rows), keys.mask(unsure, rows.str.upper())
    if UWI.name not in matches:
        return ids, Identified(keys, found.places, found.is_uwi, found.is_api)
    second = identify(read_column(cells, matches[UWI.name], UWI))
    found.places.fill(second.places)
    keys = keys.mask((second.is_uwi | second.is_api) & ~(found.is_uwi | found.is_api), second.keys)
    return ids, Identified(keys, found.places, found.is_uwi | second.is_uwi, found.is_api | second.is_api)


def has_api_numbers(matches: Mapping[str, Match], ids: Identified) -> bool:
    """By their form, or by their header, since some states give only part of the number."""
    headers = [matches[name].header for name in (WELL_ID.name, UWI.name) if name in matches]
    named = any("api" in words_of(header) for header in headers)
    return bool((named and not ids.is_uwi.any()) or 2 * ids.is_api.sum() > len(ids.keys))


def _repeats(ids: pd.Series) -> np.ndarray:
    """Which IDs stood in an earlier row. Sorting takes a tenth of the memory that a hash table would."""
    text = pa.array(ids)
    text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
    order = pc.sort_indices(text).to_numpy()
    repeated = np.zeros(len(ids), bool)
    for part in slices(len(ids) - 1, 500_000):
        run = text.take(order[part.start : part.stop + 1])
        repeated[order[1:][part]] = to_mask(pc.equal(run[1:], run[:-1]))
    del text, order
    pa.default_memory_pool().release_unused()
    return repeated
