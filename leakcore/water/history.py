"""The register's water samples. Each import keeps its samples, and their results long."""

import numpy as np
import pandas as pd

from leakcore.store.checksums import checksum_of
from leakcore.store.clean_tables import OWN, in_seconds, own_columns, reading_of, shown
from leakcore.store.inputs import Inputs
from leakcore.store.register import Register
from leakcore.store.register.origins import Imported, Origin, in_force, supersede
from leakcore.tables.reading import Reading, counted
from leakcore.water.analytes import MEASURED
from leakcore.water.sites import site_key

KIND = "samples"
BELOW, ABOVE = "<", ">"
_KEY, _CENSORED, _ABOVE, _NOTE = "sample_key", "_censored", "_above", "_note"
_SAMPLE = {
    _KEY: "str",
    "sample_id": "str",
    "site_id": "str",
    "site_key": "str",
    "sample_date": "datetime64[s]",
    "latitude": float,
    "longitude": float,
    "label": "str",
}
_RESULT = {_KEY: "str", "analyte": "str", "value": float, "limit": float, "qualifier": "str", "note": "str"}
_ORDER = ["site_key", "sample_date", _KEY]


def add_samples(register: Register, reading: Reading, inputs: Inputs | None = None) -> Imported:
    """Remember the samples of a reading. Given its `inputs`, the corrections to the file are kept too.

    A sample is one ID at one site on one day. A later file with the same sample corrects the results that it
    gives, and leaves the others. The same file again, or one that a saved run gave back, changes nothing.

    Examples
    --------
    With a `workspace`::

        add_samples(workspace.register(), read_samples("lab.csv"))
    """
    if inputs and inputs.saved:
        return Imported(None, False, ())
    origin = Origin.of(reading, inputs)
    with register.transaction():
        earlier = origin.earlier(register, KIND)
        if earlier and origin.read_as(earlier[-1]):
            return Imported.already(earlier[-1])
        described, measured = _split(reading)
        tables = register.tables.put(described), register.tables.put(measured)
        if earlier and tables == (earlier[-1].clean_table, earlier[-1].details["results"]):
            return Imported.already(earlier[-1])
        notes = supersede(register, earlier)
        outcome = _outcome(described, measured, *_stored(register))
        details = origin.details() | {
            "results": tables[1],
            "columns_read": list(reading.data),
            "outcome": outcome,
        }
        number = register.add_import(
            KIND, reading.name, reading.sha256, len(described), clean_table=tables[0], details=details
        )
    return Imported(number, True, (outcome, *notes))


def samples(register: Register) -> pd.DataFrame:
    """Every sample as one clean table, by site and date, with its `site_key` and then the user's own columns.

    Examples
    --------
    >>> from leakcore.store.workspace import Workspace
    >>> from leakcore.water import read_samples
    >>> register = Workspace(getfixture("tmp_path")).register()
    >>> _ = add_samples(register, read_samples(pd.DataFrame({"Site": ["W1"], "Methane (mg/L)": ["<0.5"]})))
    >>> samples(register)[["site_key", "CH4", "CH4_censored"]].to_numpy().tolist()
    [['w1', 0.5, True]]
    """
    return shown(_wide(register))


def as_reading(register: Register) -> Reading:
    """Every sample, as `train` and `score` take them."""
    tables = " ".join(each.clean_table + each.details["results"] for each in in_force(register, KIND))
    return reading_of(_wide(register), "Register", checksum_of(tables.encode()), register.synthetic)


def results(register: Register) -> pd.DataFrame:
    """A row for each result: its sample, `analyte`, and `value`, or `limit` and `qualifier` (< or >)."""
    described, measured = _stored(register)
    table = described[list(_SAMPLE)].merge(measured, on=_KEY).drop(columns=[_KEY, "label"])
    return table.assign(unit=table["analyte"].map({name: each.unit for name, each in MEASURED.items()}))


def _split(reading: Reading) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A reading's samples, and their results."""
    data = reading.data.reset_index(drop=True)
    sites = _site_keys(data)
    keys, parts, taken = _sample_keys(data, sites, reading.sha256), [_none(_RESULT)], []
    for analyte in (name for name in data if name + _CENSORED in data):
        values, below = data[analyte], data[analyte + _CENSORED].to_numpy(bool)
        above = np.asarray(data.get(analyte + _ABOVE, False))
        notes = data.get(analyte + _NOTE, pd.Series(None, data.index, "str"))
        part = {
            _KEY: keys,
            "analyte": analyte,
            "value": values.mask(below | above),
            "limit": values.where(below | above),
            "qualifier": pd.Series(None, data.index, "str").mask(below, BELOW).mask(above & ~below, ABOVE),
            "note": notes.astype("str"),
        }
        parts.append(pd.DataFrame(part)[values.notna() | below | (notes.fillna("") != "")])
        taken += [analyte + suffix for suffix in ("", _CENSORED, _ABOVE, _NOTE)]
    facts = data.drop(columns=taken, errors="ignore").assign(**{_KEY: keys, "site_key": sites})
    # The same column may be text in one file and numbers in the next.
    return pd.concat([facts, own_columns(reading).astype("str")], axis=1), pd.concat(parts, ignore_index=True)


def _site_keys(data: pd.DataFrame) -> pd.Series:
    """A site without an ID goes by its coordinates."""
    place = data["latitude"].round(6).astype("str") + ", " + data["longitude"].round(6).astype("str")
    return site_key(data["site_id"]).fillna(place)


def _sample_keys(data: pd.DataFrame, sites: pd.Series, sha256: str) -> pd.Series:
    """With neither site nor day, an ID such as "1" must not be taken for a sample in another file."""
    days = data["sample_date"].dt.strftime("%Y-%m-%d").astype("str")
    where = (sites.fillna("") + "|" + days.fillna("")).mask(sites.isna() & days.isna(), sha256)
    keys = where + "|" + site_key(data["sample_id"]).fillna("")
    return keys + "|" + keys.groupby(keys).cumcount().astype("str")


def _none(columns: dict) -> pd.DataFrame:
    return pd.DataFrame(columns=list(columns)).astype(columns)


def _stored(register: Register) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The samples and results of all imports, in which the latest value stands."""
    imports = in_force(register, KIND)
    described = [_none(_SAMPLE), *(in_seconds(register.tables.get(each.clean_table)) for each in imports)]
    measured = [_none(_RESULT), *(register.tables.get(each.details["results"]) for each in imports)]
    return (
        pd.concat(described).groupby(_KEY, as_index=False).last().sort_values(_ORDER, ignore_index=True),
        pd.concat(measured).drop_duplicates([_KEY, "analyte"], keep="last", ignore_index=True),
    )


def _outcome(
    described: pd.DataFrame, measured: pd.DataFrame, known: pd.DataFrame, earlier: pd.DataFrame
) -> str:
    seen = described[_KEY].isin(known[_KEY]).sum()
    repeated = measured.merge(earlier[[_KEY, "analyte"]])
    corrected = len(repeated) - len(repeated.merge(earlier))
    added = counted(len(described) - seen, "sample")
    return f"{added} added, {seen:,} already known; {counted(corrected, 'result')} corrected."


def _wide(register: Register) -> pd.DataFrame:
    described, measured = _stored(register)
    read = [name for each in reversed(in_force(register, KIND)) for name in each.details["columns_read"]]
    by_analyte, columns = dict(list(measured.set_index(_KEY).groupby("analyte"))), {}
    for analyte in dict.fromkeys(
        name for name in ("CH4", *read) if name + _CENSORED in read or name == "CH4"
    ):
        found = by_analyte.get(analyte, _none(_RESULT).set_index(_KEY)).reindex(described[_KEY])
        found = found.reset_index(drop=True)
        columns[analyte] = found["value"].fillna(found["limit"])
        columns[analyte + _CENSORED] = found["qualifier"] == BELOW
        for suffix, values in ((_ABOVE, found["qualifier"] == ABOVE), (_NOTE, found["note"])):
            if analyte + suffix in read:
                columns[analyte + suffix] = values
    own = [name for name in described if name.startswith(OWN)]
    return pd.concat([described.drop(columns=[_KEY, *own]), pd.DataFrame(columns), described[own]], axis=1)
