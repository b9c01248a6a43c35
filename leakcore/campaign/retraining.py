"""Field results back into the model, and who enters or leaves the list because of them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from leakcore.campaign.scores import ranked
from leakcore.campaign.selection import pool_of
from leakcore.campaign.settings import PlanSettings
from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, silent
from leakcore.store.checksums import checksum_of
from leakcore.store.clean_tables import OWN, reading_of
from leakcore.tables.columns.fields import key
from leakcore.tables.reading import Reading, counted
from leakcore.wells.events import among, worst_tests
from leakcore.wells.model import Card, WellModel
from leakcore.wells.reading.fields import NO_LEAK
from leakcore.wells.reading.labels import LABEL_TYPE
from leakcore.wells.splits import IF_IT_LEAKS
from leakcore.wells.training import train
from leakcore.wells.updating import update

DRY = 'no leak, and a "serious, if it leaks" model learns only from wells that leaked'
KNOWN, DISAGREES = "already in the training file", "the training file has a worse result, which stands"
NO_RECORD = "not among the scored wells, so their properties are unknown"
ENTERED, LEFT, STAYED = "entered", "left", "stayed"
_COMPARED = ["well_key", "well_id", "licensee", "rank", "tier", "balanced_probability"]


@dataclass(frozen=True)
class RetrainingSet:
    """A model's training wells and the field results as one `reading`, and why any result was `left_out`."""

    reading: Reading
    added: int
    left_out: dict[str, int]
    relabelled: int = 0
    """Training wells whose result has since been corrected, withdrawn or found to be worse."""
    field_keys: Collection[str] = ()
    """The wells that were tested because a list chose them, and so are no fair sample."""
    untested: Reading | None = field(default=None, repr=False)
    """The wells that they were chosen from."""

    def summary(self) -> list[str]:
        """What became of the results, as lines of text."""
        lines = [f"{counted(self.added, 'field result')} added to the training wells."]
        if self.relabelled:
            lines.append(f"{counted(self.relabelled, 'training well')} took a corrected or later result.")
        return [*lines, *_why(self.left_out)]


def training_set(
    model: WellModel,
    history: Reading | None,
    results: pd.DataFrame,
    scored: Iterable[Reading],
    *,
    overruled: Collection[str] = (),
) -> RetrainingSet:
    """Add field results to the wells that a model was trained on.

    Visits go to the wells that look worst. Told that many of those were dry, a model of leaking wells would
    learn that wells which look bad are safe. So it gets only the wells that leaked, and keeps its meaning.

    Parameters
    ----------
    model : WellModel
    history : Reading or None
        Its training wells. Without them the results stand alone.
    results : pandas.DataFrame
        `Ledger.results`.
    scored : iterable of Reading
        Each well's properties come from the first of these that has it.
    overruled : collection of str, optional
        Keys of wells whose labels in `history` no longer count. Any other keeps the worse of its results.

    Examples
    --------
    ``enlarged = training_set(model, history, ledger.results, [wells])``
    """
    card, results = model.card, worst_tests(results.reset_index(drop=True))
    old = _labelled(history) if history else None
    told = _worst_labels(old.data) if old else pd.Series(dtype=LABEL_TYPE)
    result = results["result"].astype(LABEL_TYPE)
    earlier = told.reindex(results["well_key"]).set_axis(results.index)
    sieves = {
        KNOWN: result.cat.codes == earlier.cat.codes,
        DISAGREES: (result.cat.codes < earlier.cat.codes) & ~among(results["well_key"], overruled),
        DRY: (result == NO_LEAK) & (card.meaning == IF_IT_LEAKS),
    }
    why = np.select(list(sieves.values()), list(sieves), "")
    from_field = results.get("from_field", pd.Series(True, results.index))
    counts = {reason: int(((why == reason) & from_field).sum()) for reason in sieves}
    usable = results[why == ""].set_index("well_key")
    unchanged = results["well_key"][np.isin(why, [KNOWN, DISAGREES])]
    changed = told.index.intersection(usable.index.union(list(overruled))).difference(unchanged)

    parts = [_relabelled(old, changed, usable)] if old else []
    waiting, added, untested = usable.drop(told.index, errors="ignore"), 0, None
    for reading in scored:
        untested = untested or reading
        rows = reading.data[among(reading.data["well_key"], waiting.index)]
        rows = rows.sort_values("well_id").drop_duplicates("well_key")
        if len(rows):
            _check_kind(card, reading)
            parts.append(_relabelled(_taken(reading, rows.index), waiting.index, waiting))
            waiting, added = waiting.drop(rows["well_key"]), added + len(rows)
        if waiting.empty:
            break
    left_out = {reason: count for reason, count in (counts | {NO_RECORD: len(waiting)}).items() if count}
    if not (added or len(changed)):
        raise LeakcoreError(" ".join(["There is no new field result to learn from.", *_why(left_out)]))
    field_keys = results["well_key"][from_field]
    learnt = among(field_keys, pd.concat([part.data["well_key"] for part in parts])).sum()
    stem = (PurePath(history.name).stem if history else card.name).partition(" + ")[0]
    reading = _stacked(parts, f"{stem} + {counted(learnt, 'field result')}")
    return RetrainingSet(reading, added, left_out, len(changed), field_keys.tolist(), untested)


def _taken(reading: Reading, rows: pd.Index) -> Reading:
    data, own = (table.loc[rows].reset_index(drop=True) for table in (reading.data, reading.own))
    return replace(reading, data=data, own=own)


def _labelled(reading: Reading) -> Reading:
    return _taken(reading, reading.data.index[reading.data["label"].notna()])


def _worst_labels(wells: pd.DataFrame) -> pd.Series:
    worst = worst_tests(wells[["well_key", "label"]].rename(columns={"label": "result"}))
    return worst.set_index("well_key")["result"].astype(LABEL_TYPE)


def _relabelled(reading: Reading, keys: pd.Index, results: pd.DataFrame) -> Reading:
    """The wells with these keys take their results and dates, and leave if they have none."""
    data = reading.data
    theirs, found = among(data["well_key"], keys), results.reindex(data["well_key"]).set_axis(data.index)
    label = data["label"].mask(theirs, found["result"].astype(LABEL_TYPE))
    dates = found["test_date"].astype("datetime64[s]").where(theirs, data.get("test_date", pd.NaT))
    return _labelled(replace(reading, data=data.assign(label=label, test_date=dates)))


def _stacked(parts: list[Reading], name: str) -> Reading:
    """Only the first part's columns count: another was ignored, or would show which wells are new."""
    first = parts[0]
    data = pd.concat([part.data for part in parts], ignore_index=True)[first.data.columns]
    data = data.astype(dict.fromkeys(first.data.select_dtypes("category").columns.drop("label"), "category"))
    spelled = {key(header): header for header in first.own}
    owns = [part.own.rename(columns=lambda header: spelled.get(key(header), header)) for part in parts[1:]]
    owns = [first.own, *(own.loc[:, ~own.columns.duplicated()] for own in owns)]
    own = pd.concat(owns, ignore_index=True)[first.own.columns]
    own = own.astype(dict.fromkeys(own.columns[own.dtypes == np.dtype(object)], "str"))
    table = data.join(own.add_prefix(OWN))
    checksum = checksum_of(pd.util.hash_pandas_object(table).to_numpy().tobytes())
    return replace(
        reading_of(table, name, checksum, first.synthetic), matches=first.matches, decimal=first.decimal
    )


def _why(left_out: dict[str, int]) -> list[str]:
    return [f"{count:,} left out: {why}." for why, count in left_out.items()]


def _check_kind(card: Card, reading: Reading) -> None:
    if reading.synthetic != card.synthetic:
        real, synthetic = (card.name, reading.name) if reading.synthetic else (reading.name, card.name)
        raise LeakcoreError(
            f"{synthetic} is synthetic and {real} is not. The two are never trained together."
        )


def retrain(model: WellModel, wells: RetrainingSet, *, progress: Progress = silent) -> WellModel:
    """A new model with the same settings, whose forecasts follow the field results.

    Parameters
    ----------
    model : WellModel
    wells : RetrainingSet
    progress : callable, optional

    Examples
    --------
    ``better = retrain(model, enlarged)``
    """
    if not among(wells.reading.data["well_key"], wells.field_keys).any():
        return train(wells.reading, model.card.settings, progress=progress)
    return update(model, wells.reading, wells.field_keys, untested=wells.untested, progress=progress)


def compare_runs(
    before: pd.DataFrame, after: pd.DataFrame, visits: int, *, tested: Collection[str] = ()
) -> pd.DataFrame:
    """Who entered or left the top of the list between two runs.

    Parameters
    ----------
    before, after : pandas.DataFrame
    visits : int
    tested : collection of str, optional
        Keys of wells to leave out of both, so that a change is the model's or the data's doing.

    Returns
    -------
    pandas.DataFrame
        Each well's `change` and its standing in both. A blank rank means that the run lacks the well.

    Examples
    --------
    >>> scores = pd.DataFrame({"rank": [1, 2], "well_id": ["A", "B"], "balanced_probability": [0.9, 0.2]})
    >>> compare_runs(scores, scores.assign(rank=[2, 1]), 1)["change"].tolist()
    ['entered', 'left']
    """
    tables = [ranked(scores)[0][_COMPARED] for scores in (before, after)]
    lists = []
    for table in tables:
        best = pool_of(table, PlanSettings(visits), np.ones(len(table), bool), tested).open[:visits]
        lists.append(pd.Index(table["well_key"].take(best).dropna()))
    keys = lists[1].union(lists[0], sort=False)
    old, new = (
        table[table["well_key"].isin(keys)].drop_duplicates("well_key").set_index("well_key").reindex(keys)
        for table in tables
    )
    change = np.select([~keys.isin(lists[0]), ~keys.isin(lists[1])], [ENTERED, LEFT], STAYED)
    compared = pd.DataFrame({"change": pd.Categorical(change, [ENTERED, LEFT, STAYED])}, keys)
    for name in ("well_id", "licensee"):
        compared[name] = new[name].astype("str").fillna(old[name].astype("str"))
    for name, kind in {"rank": "Int64", "tier": "str", "balanced_probability": "float"}.items():
        compared[f"{name}_before"], compared[f"{name}_after"] = old[name].astype(kind), new[name].astype(kind)
    return compared.sort_values("change", kind="stable").reset_index(drop=True)
