"""Latitude and longitude from whatever a table has: degrees in any spelling, a projection, or geometry."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import Field, key, spellings, split_header
from leakcore.tables.columns.numbers import decimal_mark, parse_numbers, plain_numbers, sampled_sizes
from leakcore.tables.reading import ReadOptions
from leakcore.tables.text import Text, is_missing, normalize_unicode, take_by_code, to_mask

_SURFACE = "surface|surf|surface hole|surf hole|sh|shl|sl|wellhead|well head|top hole|sh actual"
_BOTTOM = "bottom|bottom hole|bot hole|bot|btm|bh|bhl|bh actual"
_OF = "|well|site|station|location|sample|gps|monitoring location|activity location"
_DECIMAL = "decimal|dec|dd|decimal degrees|dec deg|83|measure"
_PART = r"\d{1,2}(?:[.,]\d+)?"
_ANGLE = (
    r"^(?P<before>[NSEW]?) ?(?P<sign>[+-]?) ?(?P<degrees>\d{1,3}(?:[.,]\d+)?)"
    rf"(?:(?: ?(?:°|DEG|D|:|-) ?| +)(?:(?P<minutes>{_PART})"
    rf"(?:(?: ?(?:'|MIN|M|:|-) ?| +)(?:(?P<seconds>{_PART}) ?(?:\"|''|SEC)?)?)?)?)? ?(?P<after>[NSEW]?)$"
)
_DEGREES_A_ZONE = 6
_SIGNS = "@longitudes"
"""The key of `ReadOptions.mapping` that says whether positive longitudes are "west" or "east"."""
_MOST_DEGREES = 1_000
"""Above this a coordinate is projected. It leaves room for a placeholder such as -999."""
_WRITTEN_PAIR = r"^\(?(-?\d{1,3}\.\d+)°?(?: ?[,;/] ?| )(-?\d{1,3}\.\d+)°?\)?$"
"""Latitude and longitude in one cell, as a web map copies them."""
_NAD27 = "EPSG:4267"
_USUAL_GRIDS = {
    "UTM zone 11N": "EPSG:26911",
    "UTM zone 12N": "EPSG:26912",
    "Alberta 10-TM (Forest)": "EPSG:3400",
    "UTM zone 13N": "EPSG:26913",
    "UTM zone 17N": "EPSG:26917",
}


def _angle(name: str, words: str, axis: str, example: str) -> Field:
    looser: tuple[str | tuple[str, ...], ...] = (
        (*spellings(_OF, words, _DECIMAL), *spellings("decimal|dec|dd", words, "|va")),
        spellings(words),
        *spellings(_OF, words),
        *spellings(words, "dms|va|27"),
        axis,
    )
    aliases = (*spellings(_SURFACE, words, f"|{_DECIMAL}"), *spellings(words, _SURFACE))
    return Field(name, name.capitalize(), "", "text", aliases, looser, example=example)


def _projected(name: str, words: str, axis: str) -> Field:
    grid = "utm|atm|10tm|state plane"
    aliases = (*spellings(f"{_SURFACE}|{grid}", f"{words}|{axis}", "|83"), *spellings(words, grid))
    aliases += spellings(grid, name[0])
    looser = (*spellings(words), *spellings(axis, f"coord|coordinate|{grid}"), f"point {axis}")
    return Field(name, name.capitalize(), "", "text", aliases, looser)


def _bottom(name: str, short: str) -> Field:
    aliases = (*spellings(_BOTTOM, f"{name}|{short}"), *spellings(f"{name}|{short}", _BOTTOM))
    return Field(f"bottom_{name}", f"Bottom-hole {name}", "", "text", aliases)


LATITUDE = _angle("latitude", "latitude|lat", "y", "52.8631")
LONGITUDE = _angle("longitude", "longitude|long|lon|lng", "x", "-115.0309")
_GEOMETRY = spellings("wkt|geometry|georeference|geom|the geom|wkt geom")
_PAIR = (*spellings("latitude|lat", "longitude|long|lon|lng"), *spellings("|gps", "coordinates|coords"))
POINT = Field("point", "Point", "", "text", (), (*_GEOMETRY, *_PAIR))

COORDINATE_FIELDS = (
    LATITUDE,
    LONGITUDE,
    _projected("easting", "easting|east", "x"),
    _projected("northing", "northing|north", "y"),
    POINT,
)
"""What `geo.coordinates.locate` reads."""

BOTTOM_HOLE_FIELDS = (_bottom("latitude", "lat"), _bottom("longitude", "long|lon"))


@dataclass(frozen=True)
class Places:
    """Degrees north and east, both blank where either is unknown."""

    latitude: np.ndarray
    longitude: np.ndarray

    @classmethod
    def nowhere(cls, count: int) -> "Places":
        return cls(np.full(count, np.nan), np.full(count, np.nan))

    @property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.latitude)

    def fill(self, other: "Places") -> np.ndarray:
        """Take from `other` the places that are unknown here, and say which those were."""
        taken = other.known & ~self.known
        np.copyto(self.latitude, other.latitude, where=taken)
        np.copyto(self.longitude, other.longitude, where=taken)
        return taken


def locate(cells: Cells, matches: Mapping[str, Match], *, elsewhere: bool = False) -> Places:
    """Each row's place from the matches of `COORDINATE_FIELDS`: degrees, else geometry, else a projection.

    Projected coordinates without a CRS are a question, unless the rows have places from other columns or,
    as the caller knows, from `elsewhere`.
    """
    headers = {name: match.header for name, match in matches.items()}
    pairs = [
        pair for pair in (("latitude", "longitude"), ("easting", "northing")) if set(pair) <= set(headers)
    ]
    for name in {"latitude", "longitude", "easting", "northing"} & set(headers) - set(sum(pairs, ())):
        cells.notes.append(f'"{headers[name]}" was not used: the other coordinate of the pair is missing.')
    if ("latitude", "longitude") in pairs:
        has_more = elsewhere or "point" in headers
        places = read_pair(cells, headers["latitude"], headers["longitude"], elsewhere=has_more)
    else:
        places = Places.nowhere(len(cells))
    if "point" in headers and not places.known.all():
        places.fill(_from_geometry(cells, headers["point"], elsewhere or bool(places.known.any())))
    if ("easting", "northing") in pairs and not places.known.all():
        has_more = elsewhere or bool(places.known.any())
        places.fill(read_pair(cells, headers["northing"], headers["easting"], elsewhere=has_more, grid=True))
    return places


def read_pair(cells: Cells, north: str, east: str, *, elsewhere: bool, grid: bool = False) -> Places:
    """The places in two columns. A `grid`'s columns hold no degrees, unless the CRS says that they do."""
    sizes = np.concatenate([sampled_sizes(cells, header) for header in (north, east)])
    in_metres = 4 * int(np.sum(sizes > _MOST_DEGREES)) > len(sizes)
    (y, _), (x, lettered) = (_read_axis(cells, header, in_metres) for header in (north, east))
    cells.note(np.isnan(x) & ~np.isnan(y), north, "no longitude or easting to go with it, left blank")
    cells.note(np.isnan(y) & ~np.isnan(x), east, "no latitude or northing to go with it, left blank")
    crs = _NAD27 if split_header(north).datum == "NAD27" and not in_metres else cells.options.crs
    return _places(cells, x, y, (north, east), crs, elsewhere, grid=grid, lettered=lettered)


def _read_axis(cells: Cells, header: str, in_metres: bool) -> tuple[np.ndarray, np.ndarray]:
    if in_metres:
        values = parse_numbers(cells.text(header), decimal_mark(cells, header))
        lettered = np.zeros(len(cells), bool)
    else:
        values, lettered = _parse_angles(cells, header)
    if (unread := np.flatnonzero(np.isnan(values) & cells.filled(header))).size:
        cells.note(
            unread[~is_missing(cells.text(header).take(unread))], header, "not a coordinate, left blank"
        )
    if key(split_header(header).unit) in ("w", "degw", "west"):
        return -np.abs(values), np.ones(len(values), bool)
    return values, lettered


def _from_geometry(cells: Cells, header: str, elsewhere: bool) -> Places:
    import shapely

    column = cells.column(header)
    is_binary = column.type == pa.binary()
    if is_binary:
        shapes = shapely.from_wkb(column.to_numpy(), on_invalid="ignore")
    else:
        text = pc.replace_substring_regex(cells.text(header), r"^SRID=\d+;", "")
        text = pc.replace_substring_regex(text, _WRITTEN_PAIR, r"POINT (\2 \1)")
        shapes = shapely.from_wkt(text.to_numpy(), on_invalid="ignore")
    cells.note(shapely.is_missing(shapes) & cells.filled(header), header, "not a place, left blank")
    shapes[shapely.is_empty(shapes)] = None
    if (spread_out := shapely.get_num_coordinates(shapes) > 1).any():
        cells.note(
            spread_out, header, "not a point, so the start of a line or the middle of an area was taken"
        )
    others = shapely.get_type_id(shapes) > 0
    starts = shapely.get_point(shapely.get_geometry(shapes[others], 0), 0)
    shapes[others] = np.where(shapely.is_missing(starts), shapely.centroid(shapes[others]), starts)
    crs = cells.options.crs or (cells.crs if is_binary else None)
    stated = np.full(len(cells), is_binary and crs is not None)
    return _places(
        cells, shapely.get_x(shapes), shapely.get_y(shapes), (header, header), crs, elsewhere, lettered=stated
    )


def _places(
    cells: Cells,
    x: np.ndarray,
    y: np.ndarray,
    headers: tuple[str, str],
    crs: str | None,
    elsewhere: bool,
    *,
    lettered: np.ndarray,
    grid: bool = False,
) -> Places:
    """`lettered` marks the longitudes whose side of Greenwich the file states."""
    zero = (x == 0) & (y == 0) if grid else (x == 0) | (y == 0)
    cells.note(zero, headers[0], "a placeholder for an unknown place, left blank")
    blank = zero | np.isnan(x) | np.isnan(y)
    x[blank] = y[blank] = np.nan
    if blank.all():
        return Places(y, x)
    in_degrees = _within(x, _MOST_DEGREES) & _within(y, _MOST_DEGREES)
    projected = 2 * np.count_nonzero(~(in_degrees | blank)) > np.count_nonzero(~blank)
    if crs is not None and _is_projected(cells, crs) == projected:
        if not projected:
            _fix_axes_and_signs(cells, x, y, headers, lettered)
        x, y = _to_degrees(cells, x, y, crs)
    elif projected or (grid and crs is None):
        named = " and ".join(f'"{header}"' for header in dict.fromkeys(reversed(headers)))
        if not elsewhere:
            raise cells.question(
                f"{named} in {cells.name} hold projected coordinates. Which CRS are they in? "
                "Any EPSG code will do.",
                {label: ReadOptions(crs=code) for label, code in _USUAL_GRIDS.items()},
                "crs",
            )
        cells.notes.append(f"{named} were not used: projected coordinates need a CRS (--crs).")
        return Places.nowhere(len(cells))
    else:
        _fix_axes_and_signs(cells, x, y, headers, lettered)
    impossible = ~blank & ~(_within(y, 90) & _within(x, 180))
    cells.note(impossible, headers[0], "not a place on Earth, or outside the CRS's area, left blank")
    x[impossible] = y[impossible] = np.nan
    return Places(y, x)


def _within(values: np.ndarray, most: float) -> np.ndarray:
    return (values >= -most) & (values <= most)


def _in_north_america(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether a place is, or would be with a minus before its longitude."""
    return (y > 14) & (y < 84) & _within(x, 170) & ~_within(x, 52)


def _fix_axes_and_signs(
    cells: Cells, x: np.ndarray, y: np.ndarray, headers: tuple[str, str], lettered: np.ndarray
) -> None:
    """Mend swapped pairs, and west longitudes without their sign, in place."""
    swapped = _in_north_america(y, x) & ((y < 0) | (y > 90))
    cells.note(swapped, headers[0], "latitude and longitude were swapped, and were put right")
    x[swapped], y[swapped] = y[swapped], x[swapped]
    x[(x > 180) & (x <= 360)] -= 360
    american = _in_north_america(x, y)
    unsigned = american & (x > 0) & ~lettered
    if not unsigned.any():
        return
    told = cells.options.longitudes
    if told not in ("west", "east"):
        if np.count_nonzero(american & (x < 0)) < np.count_nonzero(unsigned) and not _is_american(cells):
            first = int(np.argmax(unsigned))
            raise cells.question(
                f'"{headers[1]}" in {cells.name} has longitudes without a minus sign, such as '
                f"{x[first]:g} in row {cells.rows[first]}. Are they west, in North America, or east?",
                {side: {_SIGNS: side} for side in ("west", "east")},
            )
        told = "west"
    if told == "west":
        cells.note(unsigned, headers[1], "a west longitude without its minus sign, which was added")
        x[unsigned] *= -1


def _is_american(cells: Cells) -> bool:
    """Whether the file names a North American datum or holds a Canadian or US well identifier."""
    if any(split_header(header).datum.startswith("NAD") for header in cells.headers):
        return True
    identifier = r"\d-?\d\d ?[Ww][1-6]|^\d\d-\d{3}-\d{5}"
    named = any(split_header(header).words[:1] == ("api",) for header in cells.headers)
    return named or bool(pc.any(pc.match_substring_regex(cells.sampled_text, identifier)).as_py())


def _parse_angles(cells: Cells, header: str) -> tuple[np.ndarray, np.ndarray]:
    """A column's degrees, NaN where there are none, and which of them name their hemisphere."""
    if (plain := plain_numbers(cells.column(header))) is not None:
        return plain, np.zeros(len(cells), bool)
    values, codes = cells.distinct(header)
    degrees, lettered = parse_degrees(values)
    degrees = np.where(np.isnan(degrees), parse_numbers(values), degrees)
    return take_by_code(degrees, codes, np.nan), take_by_code(lettered, codes, False)


def parse_degrees(text: Text) -> tuple[np.ndarray, np.ndarray]:
    """Signed decimal degrees, and which texts name their hemisphere.

    >>> parse_degrees(pa.array(["80° 5' 42\\" W", "-0 30", "53,5", "10 61"]))[0].tolist()
    [-80.095, -0.5, 53.5, nan]
    """
    text = pc.replace_substring_regex(
        pc.utf8_upper(normalize_unicode(text)), r"^\((.*)\)$|^(.*\d)-$", r"-\1\2"
    )
    found = pc.extract_regex(text, _ANGLE)

    def part(name: str) -> pa.Array:
        piece = pc.struct_field(found, name)
        return pc.if_else(pc.equal(piece, ""), None, pc.replace_substring(piece, ",", "."))

    degrees, minutes, seconds = (parse_numbers(part(name)) for name in ("degrees", "minutes", "seconds"))
    letter = pc.coalesce(part("before"), part("after"))
    negative = to_mask(pc.equal(part("sign"), "-")) | to_mask(pc.match_substring_regex(letter, "[SW]"))
    # Only the last part may have a fraction.
    wrong = ((degrees % 1 > 0) & (minutes >= 0)) | ((minutes % 1 > 0) & (seconds >= 0))
    wrong |= (minutes >= 60) | (seconds > 60)
    total = np.round(degrees + np.nan_to_num(minutes) / 60 + np.nan_to_num(seconds) / 3600, 12)
    return np.where(wrong, np.nan, np.where(negative, -total, total)), to_mask(letter.is_valid())


def _is_projected(cells: Cells, crs: str) -> bool:
    """Whether the CRS is in metres or feet rather than degrees. One that is neither is refused."""
    import pyproj

    try:
        system = pyproj.CRS(crs)
    except pyproj.exceptions.CRSError:
        system = None
    if system is None or not (system.is_projected or system.is_geographic):
        raise cells.refusal(
            f'"{crs[:60]}" is not a CRS of the Earth\'s surface. Give an EPSG code, as EPSG:26911.'
        )
    return bool(system.is_projected)


def _to_degrees(cells: Cells, x: np.ndarray, y: np.ndarray, crs: str) -> tuple[np.ndarray, np.ndarray]:
    """Longitude and latitude. A place far outside the CRS's area gets an infinite longitude."""
    import pyproj

    system = pyproj.CRS(crs)
    if system.is_geographic and system.name in ("WGS 84", "WGS 84 (CRS84)", "NAD83"):
        return x, y
    cells.notes.append(f"Coordinates were converted from {system.name}.")
    east, north = pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True).transform(x, y)
    east, north = np.atleast_1d(east, north)
    if system.is_projected and (area := system.area_of_use) and area.west < area.east:
        margin = 6
        inside = _within(east - np.clip(east, area.west, area.east), margin)
        inside &= _within(north - np.clip(north, area.south, area.north), margin)
        if 2 * inside.sum() < np.count_nonzero(~np.isnan(x)):
            raise cells.refusal(
                f"In {system.name}, most places in {cells.name} fall far outside the area that it is "
                "meant for. Check the CRS, and that easting and northing are not swapped."
            )
        east[~inside] = np.inf
    if system.utm_zone:
        # UTM zones differ only in their central meridian.
        east += _DEGREES_A_ZONE * _zones_east(cells, int(system.utm_zone[:-1]))
    return east, north


def _zones_east(cells: Cells, zone: int) -> np.ndarray | int:
    """How many UTM zones east of `zone` each row is, if the file gives zones."""
    for header in cells.headers:
        if key(header) in ("utmzone", "zone"):
            apart = parse_numbers(pc.replace_substring_regex(cells.text(header), r"(?i) ?[N-X]$", "")) - zone
            given = apart[~np.isnan(apart)]
            if given.any() and np.isin(given, range(-5, 6)).all():
                cells.notes.append(f'Each row was placed in the UTM zone that "{header}" gives.')
                return np.nan_to_num(apart)
    return 0
