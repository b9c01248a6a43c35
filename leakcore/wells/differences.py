"""Laying one table of wells over another, and what differs afterwards.

Both are stored tables (see `store.clean_tables`) with one row for each `well_key`, sorted by it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import union_categoricals

from leakcore.parallel import map_in_threads
from leakcore.store.clean_tables import OWN
from leakcore.tables.reading import counted

Mode = Literal["update", "replace", "join"]
KEY, RETIRED = "well_key", "retired"
CHANGES = ("added", "retired", "changed")
_PLACE = ("latitude", "longitude", "location_source")
_FOLLOWS = {"age_months": "spud_date", "months_since_abandonment": "abandonment_date"}
_SAME_WITHIN = 1e-9
"""A relative difference this small comes from converting units."""


def merge(old: pd.DataFrame, new: pd.DataFrame, mode: Mode) -> pd.DataFrame:
    """`old` with the values of `new`.

    A blank erases a value only when the file replaces the inventory. A place that was worked out from a UWI
    or a land description never overrules coordinates, and a well keeps the spelling of its ID.
    """
    old_keys, new_keys = _arrow(old[KEY]), _arrow(new[KEY])
    unseen = new_keys.filter(pc.invert(pc.is_in(new_keys, old_keys)))
    keys = old_keys if mode == "join" else pa.concat_arrays([old_keys, unseen]).sort()
    in_old, in_new = _positions(keys, old_keys), _positions(keys, new_keys)
    listed = in_new >= 0
    spellings = {name.casefold(): name for name in old}
    new = new.rename(columns=lambda name: spellings.get(name.casefold(), name))
    moves = listed & (_precision(new)[in_new] >= np.where(in_old >= 0, _precision(old)[in_old], 0))
    columns = {}
    for name in sorted(dict.fromkeys([*old, *new]), key=lambda name: name.startswith(OWN)):
        if name not in new:
            columns[name] = old[name].array.take(in_old, allow_fill=name != RETIRED)
        elif name not in old:
            columns[name] = new[name].array.take(in_new, allow_fill=True)
        else:
            given = new[name].notna().to_numpy()
            if name in _PLACE:
                taken = moves
            elif name in (KEY, "well_id"):
                taken = in_old < 0
            else:
                taken = listed & (given.any() if mode == "replace" else given[in_new])
            both = _end_to_end(old[name], new[name])
            columns[name] = both.take(np.where(taken, len(old) + in_new, in_old), allow_fill=True)
    if mode != "join":
        columns[RETIRED] = ~listed & (True if mode == "replace" else np.asarray(columns[RETIRED]))
    return pd.DataFrame(columns, copy=False)


def _arrow(column: pd.Series) -> pa.Array:
    values = pa.array(column)
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values


def _positions(keys: pa.Array, among: pa.Array) -> np.ndarray:
    return pc.index_in(keys, among).fill_null(-1).to_numpy().astype(np.intp)


def _precision(wells: pd.DataFrame) -> np.ndarray:
    """0 for no place, 1 for an approximate one and 2 for coordinates."""
    approximate = wells["location_source"].astype("category").str.contains("approximate", na=False)
    return np.where(wells["latitude"].isna(), 0, np.where(approximate, 1, 2))


def _end_to_end(first: pd.Series, second: pd.Series) -> Any:
    if first.dtype == "category" and second.dtype == "category":
        parts = [
            each.cat.set_categories(each.cat.categories.astype("str"), rename=True)
            for each in (first, second)
        ]
        return union_categoricals(parts, sort_categories=True, ignore_order=True)
    return pd.concat(_alike(first, second), ignore_index=True).array


def _alike(first: pd.Series, second: pd.Series) -> tuple[pd.Series, pd.Series]:
    """The two in one type. A workbook gives numbers where the same column of a text file gives text."""
    kinds = {first.dtype.kind, second.dtype.kind}
    if kinds <= set("iuf") or (first.dtype == second.dtype and first.dtype != "category"):
        return first, second
    return _as_text(first), _as_text(second)


def _as_text(column: pd.Series) -> pd.Series:
    if column.dtype.kind == "M":
        return column.dt.strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")
    if column.dtype.kind == "f":
        return pd.Series(_arrow(column).cast(pa.large_string()), column.index, "str")
    return column.astype("str")


@dataclass(frozen=True)
class Counts:
    """How many wells an import added, retired and changed, and the columns that it brought."""

    added: int
    retired: int
    changed: int
    columns: tuple[str, ...]

    def __str__(self) -> str:
        words = f"{counted(self.added, 'well')} added, {self.retired:,} retired, {self.changed:,} changed"
        return f"{words}; {counted(len(self.columns), 'new column')}." if self.columns else f"{words}."


class Differences:
    """What an import changed, given the tables `before` and `after` it."""

    def __init__(self, before: pd.DataFrame, after: pd.DataFrame) -> None:
        self._before, self._after = before, after
        self._then = _positions(_arrow(after[KEY]), _arrow(self._before[KEY]))
        was, now = np.append(~self._before[RETIRED].to_numpy(), False)[self._then], ~after[RETIRED].to_numpy()
        self._added, self._retired, self._kept = now & ~was, was & ~now, np.flatnonzero(was & now)

    def counts(self) -> Counts:
        changed = np.zeros(len(self._after), bool)
        for _, rows in self._changed:
            changed[rows] = True
        new = tuple(
            name.removeprefix(OWN) for name in self._after if name not in self._before and len(self._before)
        )
        return Counts(int(self._added.sum()), int(self._retired.sum()), int(changed.sum()), new)

    def table(self) -> pd.DataFrame:
        """A row for each well that was added or retired, and for each value that changed."""
        parts = [
            pd.DataFrame({"row": np.flatnonzero(rows), "change": change})
            for change, rows in (("added", self._added), ("retired", self._retired))
        ]
        for name, rows in self._changed:
            before, after = (_as_text(values) for values in self._pair(name, rows))
            values = {"field": name.removeprefix(OWN), "before": before, "after": after}
            parts.append(pd.DataFrame({"row": rows, "change": "changed", **values}))
        table = pd.concat(parts, ignore_index=True).reindex(
            columns=["row", "change", "field", "before", "after"]
        )
        table = table.astype(
            {"change": pd.CategoricalDtype(CHANGES), "field": "str", "before": "str", "after": "str"}
        )
        table = table.sort_values(["change", "row"], kind="stable", ignore_index=True)
        wells = self._after[["well_id", KEY, "latitude", "longitude"]].take(table.pop("row"))
        wells = wells.reset_index(drop=True)
        return pd.concat([wells.pop("well_id"), table, wells], axis=1)

    def _pair(self, name: str, rows: np.ndarray) -> tuple[pd.Series, pd.Series]:
        after = pd.Series(self._after[name].array.take(rows))
        if name not in self._before:
            return after.mask(np.ones(len(rows), bool)), after
        return pd.Series(self._before[name].array.take(self._then[rows])), after

    @cached_property
    def _changed(self) -> list[tuple[str, np.ndarray]]:
        """Each column with the rows in which it changed. An age that only follows its date is passed over."""
        names = list(self._after.columns.drop([KEY, RETIRED]))
        masks = dict(zip(names, map_in_threads(self._differs, names), strict=True))
        changed = []
        for name, differs in masks.items():
            if _FOLLOWS.get(name) in masks:
                differs = differs & ~masks[_FOLLOWS[name]]
            if differs.any():
                changed.append((name, self._kept[differs]))
        return changed

    def _differs(self, name: str) -> np.ndarray:
        before, after = self._pair(name, self._kept)
        if before.dtype == "category" and after.dtype == "category":
            codes = _end_to_end(before, after).codes
            return codes[: len(before)] != codes[len(before) :]
        before, after = _alike(before, after)
        if after.dtype.kind == "f":
            was, now = (each.to_numpy(float, na_value=np.nan) for each in (before, after))
            return (np.abs(now - was) > _SAME_WITHIN * np.abs(was)) | (np.isnan(was) != np.isnan(now))
        return ~((before == after).fillna(False) | (before.isna() & after.isna())).to_numpy(bool)
