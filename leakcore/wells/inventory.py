"""The register's wells: each import's clean table, laid over the earlier ones."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import sqlalchemy as sa

from leakcore.errors import LeakcoreError
from leakcore.store.checksums import checksum_of
from leakcore.store.clean_tables import OWN, in_seconds, reading_of, shown
from leakcore.store.register import Register, schema
from leakcore.store.register.origins import in_force
from leakcore.store.register.tables import checked, read_row, read_table
from leakcore.tables.reading import Reading
from leakcore.wells import history
from leakcore.wells.differences import KEY, RETIRED, Differences, Mode, merge

KIND = "wells"
NAME = "Register"
Step = tuple[str, Mode]
"""An import's table, by its checksum, and how it is laid over the wells before it."""
_EMPTY = {
    "well_id": "str",
    KEY: "str",
    "latitude": float,
    "longitude": float,
    "location_source": "category",
    "spud_date": "datetime64[s]",
    "measured_depth_m": float,
    RETIRED: bool,
}


def inventory(
    register: Register, columns: Sequence[str] | None = None, *, retired: bool = False
) -> pd.DataFrame:
    """The register's wells, one row for each `well_key`: the clean columns, then the user's own.

    Parameters
    ----------
    register : Register
        From `Workspace.register`.
    columns : sequence of str, optional
        Only those of these columns that the register has, beside `well_id` and `well_key`.
    retired : bool
        Whether to give retired wells too, with a column `retired`.

    Examples
    --------
    >>> from leakcore.store.workspace import Workspace
    >>> len(inventory(Workspace(getfixture("tmp_path")).register()))
    0
    """
    table = stored_wells(register, steps(register), columns)
    return shown(table if retired else _current(table))


def with_states(register: Register, planned: Collection[str] = ()) -> pd.DataFrame:
    """The current wells with what `history.with_history` adds, ahead of the user's columns."""
    reading = reading_of(_current(stored_wells(register, steps(register))), NAME, "", register.synthetic)
    return reading.beside(history.with_history(reading.data, register, planned))


def as_reading(register: Register, applied: Sequence[Step] | None = None) -> Reading:
    """The current wells as `train` and `score` take them, each labelled with its worst result.

    `applied` gives the wells as they stood after those imports instead.
    """
    applied = steps(register) if applied is None else applied
    table = _current(stored_wells(register, applied))
    if table.empty:
        raise LeakcoreError("The register has no wells yet. Add a file of wells first.")
    worst = history.labels(register).reindex(table[KEY]).set_axis(table.index)
    table.insert(len(_EMPTY) - 1, "label", worst)
    if worst.notna().any():
        table["test_date"] = label_dates(register, table[KEY], worst)
    return reading_of(table, NAME, _key(applied), register.synthetic)


def label_dates(register: Register, keys: pd.Series, labels: pd.Series) -> pd.Series:
    """When each well first had the result that is its label."""
    first = history.tests(register).astype({"result": "str"}).groupby([KEY, "result"])["test_date"].min()
    return first.reindex(pd.MultiIndex.from_arrays([keys, labels.astype("str")])).set_axis(keys.index)


def well(register: Register, well_key: str) -> pd.Series | None:
    """One well's values, with `retired`, or None if no import has it. It reads one row group."""
    path = _path(register, steps(register))
    row = None if path is None else read_row(path, KEY, well_key)
    return None if row is None or row.empty else shown(_typed(row)).iloc[0]


def changes(register: Register, import_id: int | None = None) -> pd.DataFrame:
    """What an import of wells changed when it was made; by default, the last one that has not been undone.

    Returns
    -------
    DataFrame
        `well_id`, `change` (added, retired or changed), and for a changed value its `field`, `before` and
        `after` as text; then `well_key`, `latitude` and `longitude`.

    Examples
    --------
    >>> from leakcore.store.workspace import Workspace
    >>> list(changes(Workspace(getfixture("tmp_path")).register()))[:5]
    ['well_id', 'change', 'field', 'before', 'after']
    """
    found = _import(register, import_id)
    if found and (checksum := found.details.get("changes")):
        return register.tables.get(checksum)
    before, after = around(register, import_id)
    return Differences(stored_wells(register, before), stored_wells(register, after)).table()


def around(register: Register, import_id: int | None = None) -> tuple[list[Step], list[Step]]:
    """The steps that gave the wells just before an import, and just after it."""
    if (found := _import(register, import_id)) is None:
        return [], []
    before = [(checksum, mode) for checksum, mode in found.details["onto"]]
    return before, [*before, _step(found)]


def _import(register: Register, import_id: int | None) -> sa.Row | None:
    if import_id is None:
        return next(reversed(in_force(register, KIND)), None)
    imports = schema.imports
    found = register.rows(sa.select(imports).where(imports.c.id == import_id, imports.c.kind == KIND))
    if not found:
        raise LeakcoreError(f"The register has no import of wells with the number {import_id}.")
    return found[0]


def steps(register: Register) -> list[Step]:
    """The imports that make up the wells now."""
    return [_step(each) for each in in_force(register, KIND)]


def _step(stored: sa.Row) -> Step:
    return stored.clean_table, stored.details["mode"]


def stored_wells(
    register: Register, applied: Sequence[Step], columns: Sequence[str] | None = None
) -> pd.DataFrame:
    """The wells after these steps, retired ones included, as a stored table."""
    path = _path(register, applied)
    if path is None:
        return pd.DataFrame(columns=list(_EMPTY)).astype(_EMPTY)
    if columns is not None:
        wanted = {"well_id", KEY, RETIRED, *columns}
        columns = [name for name in pq.read_schema(checked(path)).names if name.removeprefix(OWN) in wanted]
    return _typed(read_table(path, columns=columns))


def keep_snapshot(register: Register, applied: Sequence[Step], wells: pd.DataFrame) -> None:
    """Save working out the `wells` after these steps again."""
    if len(applied) > 1:
        register.snapshots.keep(_key(applied), wells)


def _path(register: Register, applied: Sequence[Step]) -> Path | None:
    """The file of the wells after these steps, built on the latest snapshot on the way to them."""
    # With nothing to join it to, a file of columns gives no wells.
    while applied and applied[0][1] == "join":
        applied = applied[1:]
    if not applied:
        return None
    done, path = len(applied), None
    while done > 1 and (path := register.snapshots.find(_key(applied[:done]))) is None:
        done -= 1
    path = path or register.tables.path(applied[0][0])
    if done == len(applied):
        return path
    wells = _typed(read_table(path))
    for checksum, mode in applied[done:]:
        wells = merge(wells, in_seconds(register.tables.get(checksum)), mode)
    return register.snapshots.keep(_key(applied), wells)


def _key(applied: Sequence[Step]) -> str:
    return checksum_of(" ".join(f"{checksum} {mode}" for checksum, mode in applied).encode())


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """An import's own table has no retired wells, and so no such column."""
    return in_seconds(table if RETIRED in table else table.assign(**{RETIRED: False}))


def _current(table: pd.DataFrame) -> pd.DataFrame:
    retired = table[RETIRED]
    return (table[~retired] if retired.any() else table).drop(columns=RETIRED).reset_index(drop=True)
