"""Latitude and longitude from whatever a table has: degrees in any spelling, a projection, or geometry."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.declarations import Declarations
from leakcore.tables.columns.fields import key, split_header, undecorated
from leakcore.tables.columns.matching import Clue, mapped
from leakcore.tables.columns.numbers import decimal_mark, parse_numbers, plain_numbers, sampled_sizes
from leakcore.tables.reading import IGNORE
from leakcore.tables.text import Text, is_missing, keyword, normalize_unicode, take_by_code, to_mask

COORDINATES = Declarations(Path(__file__).with_suffix(".toml"))
COORDINATE_FIELDS = tuple(field for name, field in COORDINATES.fields.items() if "bottom" not in name)
"""What `locate` reads."""

_PART = r"\d{1,2}(?:[.,]\d+)?"
_ANGLE = (
    r"^(?P<before>[NSEW]?) ?(?P<sign>[+-]?) ?(?P<degrees>\d{1,3}(?:[.,]\d+)?)"
    rf"(?:(?: ?(?:°|DEG|D|:|-) ?| +)(?:(?P<minutes>{_PART})"
    rf"(?:(?: ?(?:'|MIN|M|:|-) ?| +)(?:(?P<seconds>{_PART}) ?(?:\"|''|SEC)?)?)?)?)? ?(?P<after>[NSEW]?)$"
)
_MOST_DEGREES = 1_000
"""Above this a coordinate is projected. It leaves room for a placeholder such as -999."""
_WRITTEN_PAIR = r"^\(?(-?\d{1,3}\.\d+)°?(?: ?[,;/] ?| )(-?\d{1,3}\.\d+)°?\)?$"
"""Latitude and longitude in one cell, as a web map copies them."""
_PACKED = {"DDMMSS": 1, "DDMMSSss": 100}
"""The ways to write an angle as one number, and what that number counts to a second."""
_DATUMS = {"27": "EPSG:4267", "83": "EPSG:4269", "84": "EPSG:4326"}
_USUAL_GRIDS = {f"UTM zone {zone}N": f"EPSG:269{zone}" for zone in (11, 12, 13, 17)}
_USUAL_GRIDS["Alberta 10-TM (Forest)"] = "EPSG:3400"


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


def locate(
    cells: Cells, matches: Mapping[str, Match], *, elsewhere: bool = False, american: bool = False
) -> Places:
    """Each row's place from the matches of `COORDINATE_FIELDS`: degrees, else geometry, else a projection.

    Projected coordinates without a CRS are a question, unless the rows have places from other columns or
    from `elsewhere`. So are longitudes without a sign, unless the rows are known to be `american`.
    """
    headers, places = {name: match.header for name, match in matches.items()}, Places.nowhere(len(cells))
    for north, east in (("latitude", "longitude"), ("point", "point"), ("northing", "easting")):
        given = [headers[name] for name in (north, east) if name in headers]
        if len(given) == 1:
            cells.notes.append(f'"{given[0]}" was not used: the other coordinate of the pair is missing.')
        elif given and not places.known.all():
            spare = elsewhere or bool(places.known.any()) or (north == "latitude" and "point" in headers)
            pair = _Pair(cells, headers, headers[north], headers[east], spare, american, north == "northing")
            with cells.asking(east):
                places.fill(pair.from_geometry() if north == "point" else pair.from_columns())
    return places


def place_clues(cells: Cells, *, elsewhere: bool = False) -> list[Clue]:
    """Signs of the coordinates that a table lacks. A grid is no matter if places come from `elsewhere`."""
    matched = {match.field for match in cells.matches}
    grid = () if elsewhere or {"latitude", "longitude"} <= matched else ("easting", "northing")
    return [] if "point" in matched else COORDINATES.clues(cells, ("latitude", "longitude", *grid))


@dataclass(frozen=True)
class _Pair:
    """The columns of a place. A `grid` holds no degrees unless the CRS says so; a `spare` may go unused."""

    cells: Cells
    headers: Mapping[str, str]
    north: str
    east: str
    spare: bool
    american: bool
    grid: bool

    def from_columns(self) -> Places:
        cells = self.cells
        sizes = np.concatenate([sampled_sizes(cells, header) for header in (self.north, self.east)])
        large = 4 * int(np.sum(sizes > _MOST_DEGREES)) > len(sizes)
        y, _ = self._axis(self.north, "latitude", large)
        x, lettered = self._axis(self.east, "longitude", large)
        cells.note(np.isnan(x) & ~np.isnan(y), self.north, "no longitude or easting beside it, left blank")
        cells.note(np.isnan(y) & ~np.isnan(x), self.east, "no latitude or northing beside it, left blank")
        return self._places(x, y, cells.options.crs, lettered)

    def _axis(self, header: str, name: str, large: bool) -> tuple[np.ndarray, np.ndarray]:
        """A column's numbers, and which of them name their hemisphere."""
        cells, lettered = self.cells, np.zeros(len(self.cells), bool)
        if large:
            values = parse_numbers(cells.text(header), decimal_mark(cells, header))
        elif (plain := plain_numbers(cells.column(header))) is not None:
            values = plain
        else:
            texts, codes = cells.distinct(header)
            degrees, named = parse_degrees(texts)
            degrees = np.where(np.isnan(degrees), parse_numbers(texts), degrees)
            values, lettered = take_by_code(degrees, codes, np.nan), take_by_code(named, codes, False)
        usual = cells.profile.extra.get("angles") if cells.profile and large and not self.grid else None
        if (packing := mapped(cells).get(header, ("", ""))[1] or usual) in _PACKED:
            values = _unpacked(values / _PACKED[packing])
        elif not large and f"{name}_minutes" in self.headers and not (values % 1 > 0).any():
            for part, size in ((f"{name}_minutes", 60), (f"{name}_seconds", 3_600)):
                if column := self.headers.get(part):
                    numbers = parse_numbers(cells.text(column), decimal_mark(cells, column))
                    values = values + np.copysign(np.nan_to_num(numbers) / size, values)
        unread = np.flatnonzero(np.isnan(values) & cells.filled(header))
        cells.note(
            unread[~is_missing(cells.text(header).take(unread))], header, "not a coordinate, left blank"
        )
        if key(split_header(header).unit) in ("w", "degw", "west"):
            return -np.abs(values), np.ones(len(values), bool)
        return values, lettered

    def from_geometry(self) -> Places:
        import shapely

        cells, header = self.cells, self.north
        if is_binary := cells.column(header).type == pa.binary():
            shapes = shapely.from_wkb(cells.column(header).to_numpy(), on_invalid="ignore")
        else:
            text = pc.replace_substring_regex(cells.text(header), r"^SRID=\d+;", "")
            text = pc.replace_substring_regex(text, _WRITTEN_PAIR, r"POINT (\2 \1)")
            shapes = shapely.from_wkt(text.to_numpy(), on_invalid="ignore")
        cells.note(shapely.is_missing(shapes) & cells.filled(header), header, "not a place, left blank")
        shapes[shapely.is_empty(shapes)] = None
        action = "not a point, so the start of a line or the middle of an area was taken"
        cells.note(shapely.get_num_coordinates(shapes) > 1, header, action)
        others = shapely.get_type_id(shapes) > 0
        starts = shapely.get_point(shapely.get_geometry(shapes[others], 0), 0)
        shapes[others] = np.where(shapely.is_missing(starts), shapely.centroid(shapes[others]), starts)
        crs = cells.options.crs or (cells.crs if is_binary else None)
        stated = np.full(len(cells), is_binary and crs is not None)
        return self._places(shapely.get_x(shapes), shapely.get_y(shapes), crs, stated)

    def _places(self, x: np.ndarray, y: np.ndarray, crs: str | None, lettered: np.ndarray) -> Places:
        """`lettered` marks the longitudes whose side of Greenwich the file states."""
        zero = (x == 0) & (y == 0) if self.grid else (x == 0) | (y == 0)
        self.cells.note(zero, self.north, "a placeholder for an unknown place, left blank")
        blank = zero | np.isnan(x) | np.isnan(y)
        x[blank] = y[blank] = np.nan
        if blank.all():
            return Places(y, x)
        projected = 2 * np.sum(np.maximum(abs(x), abs(y)) > _MOST_DEGREES) > np.sum(~blank)
        if crs is not None and _system(self.cells, crs).is_projected != projected:
            crs = None
        if crs is None and (projected or (self.grid and self.cells.options.crs is None)):
            self._ask_for_crs(x, y)
            return Places.nowhere(len(x))
        if crs is not None and projected:
            x, y = self._from_grid(x, y, crs)
        else:
            datums = self._datums(crs)
            self._fix_axes_and_signs(x, y, lettered, _DATUMS["27"] in datums or _DATUMS["83"] in datums)
            for datum, rows in datums.items():
                x[rows], y[rows] = _to_wgs84(self.cells, x[rows], y[rows], datum)
        impossible = ~blank & ~((abs(y) <= 90) & (abs(x) <= 180))
        self.cells.note(impossible, self.north, "not a place on Earth, or outside the CRS's area, left blank")
        x[impossible] = y[impossible] = np.nan
        return Places(y, x)

    def _ask_for_crs(self, x: np.ndarray, y: np.ndarray) -> None:
        cells, named = self.cells, " and ".join(f'"{h}"' for h in dict.fromkeys((self.east, self.north)))
        if self.spare:
            cells.notes.append(cells.diagnostic(f"{named} were not used: a grid needs a CRS.", "crs"))
            return
        choices = {label: {"@crs": code} for label, code in _USUAL_GRIDS.items()}
        for packing, count in _PACKED.items():
            if np.mean(_in_north_america(_unpacked(x / count), _unpacked(y / count))[~np.isnan(x)]) > 0.9:
                told = {self.north: f"latitude:{packing}", self.east: f"longitude:{packing}"}
                choices = {f"degrees, minutes and seconds as {packing}": told, **choices}
        choices["go on without them"] = dict.fromkeys((self.east, self.north), IGNORE)
        text = f"{named} in {cells.name} hold no decimal degrees. Which CRS are they projected in?"
        cells.ask(f"{text} Any EPSG code will do.", choices, "easting", code="crs")

    def _datums(self, crs: str | None) -> dict[str, np.ndarray]:
        """The rows in each datum, by the header, else their cell, a stated CRS, the file or a setting."""
        cells, everywhere = self.cells, np.ones(len(self.cells), bool)
        if stated := _datum(undecorated(self.north)) or (self.north == self.east and crs):
            return {stated: everywhere}
        own = cells.crs and _system(cells, cells.crs).geodetic_crs
        crs = crs or (own.to_wkt() if own and not _is_wgs84(own) else _datum(cells.options.datum or ""))
        if not (header := self.headers.get("datum")):
            COORDINATES.propose(cells, "datum")
            return {crs: everywhere} if crs else {}
        (texts, codes), words = cells.distinct(header), cells.words(header)
        found = np.array([_datum(words.get(keyword(text), text)) or "" for text in texts.to_pylist()], object)
        action = "not NAD27, NAD83 or WGS 84, so the place may be some hundred metres out"
        cells.note_values((found == "") & ~is_missing(texts), codes, header, action)
        found[found == ""] = default = crs or _DATUMS["84"]
        return {
            datum: take_by_code(found == datum, codes, datum == default)
            for datum in dict.fromkeys([*found, default])
        }

    def _fix_axes_and_signs(self, x: np.ndarray, y: np.ndarray, lettered: np.ndarray, in_nad: bool) -> None:
        """Mend swapped pairs, and west longitudes without their sign, in place."""
        cells, swapped = self.cells, _in_north_america(y, x) & ((y < 0) | (y > 90))
        cells.note(swapped, self.north, "latitude and longitude were swapped, and were put right")
        x[swapped], y[swapped] = y[swapped], x[swapped]
        x[(x > 180) & (x <= 360)] -= 360
        inside = _in_north_america(x, y)
        unsigned = inside & (x > 0) & ~lettered
        if cells.options.longitudes == "east" or not unsigned.any():
            return
        mostly_signed = (inside & (x < 0)).sum() >= unsigned.sum()
        if not (cells.options.longitudes or self.american or in_nad or mostly_signed):
            raise cells.question(
                f'"{self.east}" in {cells.name} has longitudes without a minus sign, such as '
                f"{x[unsigned][0]:g} in row {cells.rows[unsigned][0]}. Are they west or east?",
                {side: {"@longitudes": side} for side in ("west", "east")},
            )
        cells.note(unsigned, self.east, "a west longitude without its minus sign, which was added")
        x[unsigned] *= -1

    def _from_grid(self, x: np.ndarray, y: np.ndarray, crs: str) -> tuple[np.ndarray, np.ndarray]:
        """Longitude and latitude. A place far outside the CRS's area gets an infinite longitude."""
        cells, system = self.cells, _system(self.cells, crs)
        east, north = _to_wgs84(cells, x, y, crs)
        if (area := system.area_of_use) and area.west < area.east:
            inside = (area.west - 6 <= east) & (east <= area.east + 6)
            inside &= (area.south - 6 <= north) & (north <= area.north + 6)
            if 2 * inside.sum() < np.count_nonzero(~np.isnan(x)):
                raise cells.refusal(
                    f"In {system.name}, most places in {cells.name} fall far outside the area that it is "
                    "meant for. Check the CRS, and that easting and northing are not swapped."
                )
            east[~inside] = np.inf
        if system.utm_zone and self.north != self.east:
            COORDINATES.propose(cells, "utm_zone")
            if header := self.headers.get("utm_zone"):
                zones = parse_numbers(pc.replace_substring_regex(cells.text(header), r"(?i) ?[C-X]$", ""))
                valid = np.isin(zones, range(1, 61))
                cells.note(~valid & cells.filled(header), header, "not a UTM zone, so the CRS's was taken")
                # UTM zones differ only in their central meridian, by six degrees each.
                east += np.where(valid, 6 * (zones - int(system.utm_zone[:-1])), 0)
        return east, north


def _in_north_america(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Whether a place is, or would be with a minus before its longitude."""
    return (y > 14) & (y < 84) & (abs(x) > 52) & (abs(x) <= 170)


def _unpacked(numbers: np.ndarray) -> np.ndarray:
    """Degrees from numbers such as 561530.12."""
    degrees, minutes, seconds = abs(numbers) // 10_000, abs(numbers) // 100 % 100, abs(numbers) % 100
    angles = np.copysign(degrees + minutes / 60 + seconds / 3_600, numbers).round(8)
    return np.where((minutes < 60) & (seconds <= 60), angles, np.nan)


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


def _datum(text: str) -> str | None:
    """The CRS that a header or a cell names, as "LAT27" and "North American Datum of 1983" do."""
    found = re.search(r"(?<![\d:])(?<!^Column )(?:19)?(27|83|84)(?!\d)", text)
    return _DATUMS[found[1]] if found else next((crs for crs in _DATUMS.values() if crs[-4:] in text), None)


def _system(cells: Cells, crs: str) -> Any:
    import pyproj

    with suppress(pyproj.exceptions.CRSError):
        if (system := pyproj.CRS(crs)).is_projected or system.is_geographic:
            return system
    raise cells.refusal(
        f'"{crs[:60]}" is not a CRS of the Earth\'s surface. Give an EPSG code, as EPSG:26911.'
    )


def _is_wgs84(system: Any) -> bool:
    """NAD83 is within two metres of it."""
    return bool(system.is_geographic and system.name in ("WGS 84", "WGS 84 (CRS84)", "NAD83"))


def _to_wgs84(cells: Cells, x: np.ndarray, y: np.ndarray, crs: str) -> tuple[np.ndarray, np.ndarray]:
    if crs in (_DATUMS["83"], _DATUMS["84"]) or not len(x) or _is_wgs84(system := _system(cells, crs)):
        return x, y
    import pyproj

    cells.notes.append(f"Coordinates were converted from {system.name}.")
    east, north = pyproj.Transformer.from_crs(system, "EPSG:4326", always_xy=True).transform(x, y)
    return np.atleast_1d(east), np.atleast_1d(north)
