"""A sample apart from its chemistry: its names, day, place and label, its rows, and its station."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from leakcore.geo.coordinates import COORDINATE_FIELDS, locate
from leakcore.tables.columns import read_column
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.dates import read_dates
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import match_headers, recogniser
from leakcore.tables.reading import MISSING, Reading, Source, counted, listed
from leakcore.tables.text import keyword, take_by_code
from leakcore.water.analytes import IMPACTED, NATURAL
from leakcore.water.reading.fields import LABEL, SAMPLE_ID, SITE_ID, group_numbers, per_row, text_column
from leakcore.water.reading.profiles import WORDS
from leakcore.water.reading.remarks import parse_yes_no
from leakcore.water.sites import site_key

_TIME = r"(\d{1,2}):(\d\d)"
_STATION_FIELDS = (SITE_ID, *COORDINATE_FIELDS)
_PLACE = ["latitude", "longitude"]


def identities(cells: Cells, matches: dict[str, Match]) -> pd.DataFrame:
    """For every row: sample_id, site_id, sample_date, latitude, longitude and label.

    A "label" column that holds no label at all is something else, and is taken out of `matches`.
    """
    blank = pd.Series(None, pd.RangeIndex(len(cells)), "str")
    names = {
        f.name: read_column(cells, matches[f.name], f) if f.name in matches else blank
        for f in (SAMPLE_ID, SITE_ID)
    }
    date = matches.get("sample_date")
    places = locate(cells, matches)
    labels = _labels(cells, matches[LABEL.name].header) if LABEL.name in matches else None
    if labels is None:
        matches.pop(LABEL.name, None)
    return pd.DataFrame(
        {
            **names,
            "sample_date": read_dates(cells, date.header) if date else np.full(len(cells), "NaT", "M8[s]"),
            "latitude": places.latitude,
            "longitude": places.longitude,
            "label": blank if labels is None else labels,
        }
    )


def _labels(cells: Cells, header: str) -> pd.Series | None:
    def label(text: str) -> str | None:
        text = words.get(keyword(text), text)
        if key(header).startswith("impact") and parse_yes_no(text) is not None:
            return IMPACTED if parse_yes_no(text) else NATURAL
        return next((to for to, said in WORDS["labels"].items() if re.fullmatch(said, key(text))), None)

    written, words = text_column(cells, header), cells.words(header)
    unknown = [text for text in written.categories if label(text) is None]
    if unknown and not any(map(label, written.categories)):
        cells.notes.append(
            f'"{header}" does not say "{IMPACTED}" or "{NATURAL}", so it is not read as a label.'
        )
        return None
    cells.ask_words(
        header, unknown, (IMPACTED, NATURAL, MISSING), LABEL.name, otherwise="it is not the label"
    )
    return pd.Series(per_row(written, lambda text: label(text) or None, object), dtype="str")


def times(cells: Cells, headers: Mapping[str, str], rows: np.ndarray) -> pd.Series:
    """The time of day in `rows` as HH:MM, from its own column or the date's. It tells samples apart."""
    header = headers.get("sample_time") or headers.get("sample_date")
    if not (header and len(rows)):
        return pd.Series(None, rows, "str")
    written = text_column(cells, header)
    text = pd.Series(written.categories, dtype="str")
    if "sample_time" in headers:
        text = text.str.replace(r"^(\d{1,2})(\d\d)$", r"\1:\2", regex=True)
    parts = text.str.extract(_TIME + r"(?::\d\d)? ?([AaPp])?")
    hour, half = parts[0].astype(float), parts[2].str.lower()
    hour = hour.where(half.isna(), hour % 12 + 12 * (half == "p"))
    clock = hour.astype("Int64").astype("str").str.zfill(2) + ":" + parts[1]
    return clock.take(written.codes[rows]).set_axis(rows)


def with_ids(samples: pd.DataFrame, time: pd.Series) -> pd.DataFrame:
    """Name each sample that has no ID after its site, day and time, or else after its place in the file."""
    unnamed = samples[samples["sample_id"].isna()]
    if unnamed.empty:
        return samples
    day = " " + unnamed["sample_date"].dt.strftime("%Y-%m-%d")
    made = unnamed["site_id"] + day.fillna("") + (" " + time[unnamed.index]).fillna("")
    made = made.fillna("sample " + (unnamed.index.to_series() + 1).astype("str"))
    return samples.assign(sample_id=samples["sample_id"].fillna(made))


def row_samples(
    cells: Cells, headers: Mapping[str, str], identity: pd.DataFrame, rows: np.ndarray
) -> pd.DataFrame:
    """The samples of a wide file, one for each of `rows`."""
    samples = identity.take(rows).reset_index(drop=True)
    if samples["sample_id"].isna().any():
        samples = with_ids(samples, times(cells, headers, rows).reset_index(drop=True))
    if "sample_id" in headers:
        again = samples.duplicated(["sample_id", "site_id", "sample_date"]).to_numpy()
        cells.note(rows[again], headers["sample_id"], "the same sample as an earlier row; both are kept")
    return samples


def group_results(
    cells: Cells, headers: Mapping[str, str], identity: pd.DataFrame, gas: np.ndarray, of_gas: np.ndarray
) -> tuple[np.ndarray, pd.DataFrame]:
    """The number of each row's sample, and the samples. `identity` is `identities` of the rows concerned.

    A sample is one ID at one site on one day. Without an ID, the time of day stands in for it, and
    without a site, the place. `gas` marks the results that are of a gas sample, and `of_gas` those that any
    analysis of a gas gives: a gas sample joins the water sample of its visit only if that has none.
    """
    ids, sites = _name_codes(identity["sample_id"]), _name_codes(identity["site_id"])
    days = pd.factorize(identity["sample_date"])[0]
    sites, days = _filled_down(sites, ids), _filled_down(days, ids)
    identity = identity.assign(time=times(cells, headers, identity.index[ids < 0].to_numpy()))
    keys = [ids, sites, days, pd.factorize(identity["time"])[0]]
    if "site_id" not in headers:
        keys.append(_filled_down(pd.factorize(identity["latitude"] + 1j * identity["longitude"])[0], ids))
    if "visit" in headers:
        keys.append(text_column(cells, headers["visit"]).codes[identity.index])
    sample, first = group_numbers(*keys)

    types = text_column(cells, headers.get("sample_type"))[identity.index.to_numpy()[first]]
    in_field = per_row(types, lambda text: key(text).startswith("fieldmsr"))  # the portal's "Field Msr/Obs"
    joined = _with_field_readings(sites[first], days[first], in_field | gas[first])
    joined = np.where(gas[first] & (np.bincount(sample, of_gas) > 0)[joined], np.arange(len(first)), joined)
    if (moved := joined != np.arange(len(joined))).any():
        sets = counted(moved.sum(), "set")
        cells.notes.append(f"{sets} of field or gas readings joined the water sample of that site and day.")
        identity.loc[moved[sample], ["sample_id", "time"]] = None
        sample = group_numbers(joined[sample])[0]
    samples = identity.groupby(sample).first()
    return sample, with_ids(samples.drop(columns="time"), samples["time"])


def block_heads(cells: Cells, identity: pd.DataFrame, analytes: np.ndarray) -> np.ndarray | None:
    """If each sample is named on its first row only, as in merged cells: that row, for every row."""
    named = identity[["sample_id", "site_id"]].notna().any(axis=1).to_numpy()
    if named.all() or not named[0] or (named[1:] & named[:-1]).sum() > (~named).sum():
        return None
    heads = np.maximum.accumulate(np.where(named, np.arange(len(named)), 0))
    named_twice = identity.loc[named, ["sample_id", "site_id", "sample_date"]].duplicated().any()
    if named_twice or len(group_numbers(heads, analytes)[1]) < 0.75 * len(heads):
        return None  # the rows without a name look like other samples
    cells.notes.append("Rows without a sample's name are read as part of the sample above them.")
    return heads


def _name_codes(names: pd.Series) -> np.ndarray:
    """A number for each name, whatever its letter case, in alphabetical order; -1 for a blank."""
    codes, spellings = pd.factorize(names)
    alike = pd.factorize(spellings.astype("str").str.lower(), sort=True)[0]
    return take_by_code(alike.astype(np.int64), codes, -1)


def _filled_down(codes: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """A site or a date is often given on a sample's first row only."""
    if (codes >= 0).all() or (codes < 0).all():
        return codes
    filled = pd.Series(codes).where(codes >= 0).groupby(ids).ffill().fillna(-1)
    return np.where(ids < 0, codes, filled).astype(np.int64)


def _with_field_readings(sites: np.ndarray, days: np.ndarray, in_field: np.ndarray) -> np.ndarray:
    """The sample that each stands for: itself, or for field readings the one bottle filled on that visit."""
    visit = group_numbers(sites, days)[0]
    lab_samples = np.flatnonzero(~in_field & (sites >= 0) & (days >= 0))
    bottle = np.zeros(len(visit), int)
    bottle[visit[lab_samples]] = lab_samples
    alone = np.bincount(visit[lab_samples], minlength=len(visit)) == 1
    return np.where(in_field & alone[visit], bottle[visit], np.arange(len(visit)))


def with_stations(reading: Reading, samples: Cells, stations: Reading) -> Reading:
    """Give each sample its site's coordinates where it has none, and the site's other columns as its own."""
    sites = reading.data["site_id"]
    if sites.isna().all():
        raise samples.refusal(f"{reading.name} names no sites, so it cannot be joined to {stations.name}.")
    first = stations.data.dropna(subset="site_id").sort_values("latitude", key=pd.isna, kind="stable")
    first = first.drop_duplicates("site_id")
    found = pd.Series(first.index, first["site_id"]).reindex(site_key(sites)).fillna(-1).to_numpy(int)
    unknown = list(sites[found < 0].dropna().unique())
    if (found < 0).all():
        raise samples.refusal(
            f"{stations.name} lists none of the {counted(len(unknown), 'site')} of {reading.name}, such as "
            f"{listed(unknown, 2)}. Use the station file of the same download."
        )
    places = stations.data[_PLACE].reindex(found).reset_index(drop=True)
    placed = reading.data["latitude"].isna() & places["latitude"].notna()
    notes = [f"{counted(placed.sum(), 'sample')} located by {stations.name}."]
    if unknown:
        notes.append(f"Not in {stations.name}: {listed(unknown)}.")
    own = stations.own.reindex(found).reset_index(drop=True).dropna(axis=1, how="all")
    own = reading.own.join(own.drop(columns=reading.own.columns, errors="ignore"))
    return replace(reading, data=reading.data.fillna(places), own=own, notes=(*reading.notes, *notes))


def read_stations(samples: Cells, source: Source) -> Reading:
    """The table of sites that goes with a file of samples."""
    cells = samples.second(source, "stations", known=recogniser(_STATION_FIELDS))
    matches = match_headers(cells, _STATION_FIELDS)
    places = locate(cells, matches)
    if SITE_ID.name not in matches or np.isnan(places.latitude).all():
        raise cells.refusal(
            f"{cells.name} must give each site's ID, latitude and longitude. Its headers are "
            f"{listed(cells.headers)}.",
            "column",
            field="latitude" if SITE_ID.name in matches else SITE_ID.name,
        )
    site = site_key(read_column(cells, matches[SITE_ID.name], SITE_ID))
    data = pd.DataFrame({"site_id": site, "latitude": places.latitude, "longitude": places.longitude})
    distinct = data.dropna().drop_duplicates()
    moved = distinct.index[distinct.duplicated("site_id")].to_numpy()
    cells.note(moved, matches[SITE_ID.name].header, "listed earlier at another place, which is the one used")
    samples.include(cells)
    return cells.reading(data, matches.values())
