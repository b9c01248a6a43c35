"""Well identifiers: one key for all spellings of a UWI or API number, and the place that a UWI names."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.geo.coordinates import Places
from leakcore.geo.land_survey import Parcels, quarter_unit_centres
from leakcore.parallel import slices
from leakcore.tables.columns import read_column, rounded_ids
from leakcore.tables.columns.cells import Cells, Match, ungrouped
from leakcore.tables.shapes import Parts, digits, written
from leakcore.tables.text import Text, normalize_unicode, to_mask, to_series
from leakcore.wells.reading.fields import UWI, WELL_ID

_GAP = r"(?: ?[-/_.] ?| +)"
_EXCEPTION = r"(?P<exception>[9A-Z]{2}|9)"
_LEGAL = (
    rf"(?P<subdivision>99?){_GAP}(?P<section>99?){_GAP}(?P<township>9{{1,3}}){_GAP}(?P<range>99?)"
    rf"(?:{_GAP}?W ?|-)(?P<meridian>9)M?"
)
_PACKED = r"(?P<subdivision>99)(?P<section>99)(?P<township>999)(?P<range>99)W(?P<meridian>9)"
_EVENT = rf"(?:{_GAP}?99?)?"
_PATTERNS = (
    rf"(?:9?{_EXCEPTION}{_GAP}|LSD ?)?{_LEGAL}{_EVENT}",
    # Petrinex puts the province and "WI" in front.
    rf"(?:(?:[A-Z]{{2}} ?WI ?)?9?(?P<exception>[9A-Z]{{2}}){_GAP}?)?{_PACKED}{_EVENT}",
    # The AER's sorting key.
    r"(?P<township>999)(?P<meridian>9)(?P<range>99)(?P<section>99)(?P<subdivision>99)(?P<exception>[9A-Z]{2})9",
    # British Columbia's grid: quarter unit, unit, block and map sheet.
    rf"(?:9?(?P<exception>[9A-Z]{{2}}){_GAP}?)?(?P<quarter>[A-D]){_GAP}?(?P<unit>9{{1,3}}){_GAP}?(?P<block>[A-L]){_GAP}?"
    rf"(?P<series>9{{2,3}}){_GAP}?(?P<area>[A-P]){_GAP}?(?P<sheet>99?){_EVENT}",
)
_API_PATTERNS = (
    rf"(?:API ?)?(?P<state>99?){_GAP}(?P<county>999){_GAP}(?P<well>9{{5}})(?:{_GAP}?99){{0,2}}",
    rf"(?P<state>99?)(?P<county>999)(?P<well>9{{5}})(?:{_GAP}?99){{0,2}}",
    rf"(?P<county>999){_GAP}(?P<well>9{{5}})",
)
_SORTING_KEY, _GRID = 2, 3
_SPACED_API, _PACKED_API, _STATELESS_API = 0, 1, 2
_LAST_STATE = 61
_EVEN_COUNTIES = (2_012, 4_030, 5_014, 30_006, 30_028)
"""State and county of the few even county codes, but for those offshore. All the others are odd."""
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
    places, keys = Places.nowhere(len(text)), []
    is_uwi, is_api = np.zeros((2, len(text)), bool)
    for part in slices(len(text), _CHUNK):
        chunk = normalize_unicode(text[part]).cast(pa.large_string())
        chunk = pc.utf8_trim_whitespace(
            chunk.combine_chunks() if isinstance(chunk, pa.ChunkedArray) else chunk
        )
        found, centres = _uwi_keys(chunk)
        places.latitude[part], places.longitude[part] = centres.latitude, centres.longitude
        is_uwi[part] = found.is_valid()
        if found.null_count > chunk.null_count:
            numbers = _api_keys(chunk)
            is_api[part] = np.asarray(numbers.is_valid()) & ~is_uwi[part]
            found = pc.coalesce(found, numbers, pc.utf8_upper(chunk))
        keys.append(found)
    spelled = pa.chunked_array(keys, pa.large_string())
    # IDs that are their own keys need not be held twice.
    same = spelled.equals(text if isinstance(text, pa.ChunkedArray) else pa.chunked_array([text]))
    return Identified(to_series(text if same else spelled), places, is_uwi, is_api)


def _uwi_keys(text: pa.Array) -> tuple[pa.Array, Places]:
    parts = Parts(text, _PATTERNS)
    if (parts.pattern < 0).all():
        return pa.nulls(len(text), pa.large_string()), Places.nowhere(len(text))
    widths = {"subdivision": 2, "section": 2, "township": 3, "range": 2, "meridian": 1}
    parcels = Parcels(*(parts.number(name) for name in widths))
    parcels.meridian[(parts.pattern == _SORTING_KEY) & (parcels.meridian < 4)] = 0
    *legal, meridian = (parts.characters(name, width) for name, width in widths.items())
    exception = parts.characters("exception", 2)
    keys = written(["1", exception, *legal, "W", meridian], parcels.valid)
    places = parcels.centres()
    if (on_grid := parts.pattern == _GRID).any():
        widths = {"quarter": 1, "unit": 3, "block": 1, "series": 3, "area": 1, "sheet": 2}
        pieces = [parts.characters(name, width) for name, width in widths.items()]
        keys = pc.coalesce(keys, written(["2", exception, *pieces], on_grid))
        letters = {
            n: parts.characters(n, 1)[0].astype(int) - ord("A") + 1 for n in ("quarter", "block", "area")
        }
        places.fill(
            quarter_unit_centres(**letters, **{n: parts.number(n) for n in ("unit", "series", "sheet")})
        )
    return keys, places


def _api_keys(text: pa.Array) -> pa.Array:
    parts = Parts(ungrouped(text), _API_PATTERNS)
    state, county, well = (parts.number(name) for name in ("state", "county", "well"))
    # Bare digits could be any serial number, whose last digits must not be dropped as a sidetrack's.
    real_county = (county % 2 == 1) | (county >= 700) | np.isin(state * 1000 + county, _EVEN_COUNTIES)
    packed = (parts.pattern == _PACKED_API) & (state >= 1) & (state <= _LAST_STATE) & real_county & (well > 0)
    pieces = [digits(state, 2), digits(county, 3), digits(well, 5)]
    return pc.coalesce(
        written(pieces, packed | (parts.pattern == _SPACED_API)),
        written(pieces[1:], parts.pattern == _STATELESS_API),
    )


def licence_keys(licences: pd.Series) -> pd.Series:
    """One spelling for each licence number.

    >>> licence_keys(pd.Series(["W 0065081", "65,081", "b0001"])).tolist()
    ['65081', '65081', 'B0001']
    """
    compact = licences.astype("str").str.upper().str.replace(r"[ ,]", "", regex=True)
    return compact.str.replace(r"^W?0*(\d)", r"\1", regex=True)


_STAND_INS = ("licence", "well_name")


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
    unnamed = ids.isna().to_numpy()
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
