"""Field results back into the model, and who enters or leaves the list because of them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import PurePath

import numpy as np
import pandas as pd

from leakcore.campaign.scores import ranked
from leakcore.campaign.selection import pool_of
from leakcore.campaign.settings import PlanSettings
from leakcore.errors import LeakcoreError
from leakcore.progress import Progress, silent
from leakcore.tables.reading import Reading, Upload, counted
from leakcore.tables.writing import table_bytes
from leakcore.wells.model import Card, WellModel
from leakcore.wells.reading import read_wells
from leakcore.wells.reading.fields import NO_LEAK, SERIOUS, UWI
from leakcore.wells.splits import FEWEST_OF_A_CLASS, IF_IT_LEAKS
from leakcore.wells.training import train

DRY = 'no leak, and a "serious, if it leaks" model learns only from wells that leaked'
KNOWN, DISAGREES = "already in the training file", "the training file has another result, which stands"
NO_RECORD = "not among the scored wells, so their properties are unknown"
ENTERED, LEFT, STAYED = "entered", "left", "stayed"
_COMPARED = ["well_key", "well_id", "licensee", "rank", "tier", "balanced_probability"]


@dataclass(frozen=True)
class RetrainingSet:
    """A model's training wells and the field results as one `file`, and why any result was `left_out`."""

    file: Upload
    added: int
    left_out: dict[str, int]

    def summary(self) -> list[str]:
        """What became of the results, as lines of text."""
        return [f"{counted(self.added, 'field result')} added to the training wells.", *_why(self.left_out)]


def training_set(
    model: WellModel, history: Reading | None, results: pd.DataFrame, scored: Iterable[Reading]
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

    Examples
    --------
    ``enlarged = training_set(model, history, ledger.results, [wells])``
    """
    card, parts = model.card, []
    told = pd.DataFrame(columns=["well_key", "label"], dtype="str")
    if history is not None:
        labelled = history.data[history.data["label"].notna()]
        told, parts = labelled[list(told)].astype("str"), [history.beside(labelled)]
    sieves = {
        DRY: (results["result"] == NO_LEAK) & (card.meaning == IF_IT_LEAKS),
        KNOWN: pd.MultiIndex.from_frame(results[["well_key", "result"]]).isin(pd.MultiIndex.from_frame(told)),
        DISAGREES: results["well_key"].isin(told["well_key"]),
    }
    why = np.select(list(sieves.values()), list(sieves), "")
    waiting, added = results[why == ""].set_index("well_key"), 0
    for reading in scored if len(waiting) else ():
        rows = reading.data[reading.data["well_key"].isin(waiting.index)]
        rows = rows.sort_values("well_id").drop_duplicates("well_key")
        if len(rows):
            _check_kind(card, reading)
            found = waiting.loc[rows["well_key"]]
            parts.append(
                reading.beside(rows.assign(label=found["result"].array, test_date=found["test_date"].array))
            )
            waiting, added = waiting.drop(found.index), added + len(rows)
        if waiting.empty:
            break
    counts = {reason: int((why == reason).sum()) for reason in sieves} | {NO_RECORD: len(waiting)}
    left_out = {reason: count for reason, count in counts.items() if count}
    if not added:
        raise LeakcoreError(" ".join(["There is no new field result to learn from.", *_why(left_out)]))
    # Only the first file's columns: one that the new wells alone had would tell the model which they are.
    table = pd.concat(parts)[parts[0].columns].assign(synthetic=card.synthetic)
    # Read back under this name, a key is the well's key again, whichever column it first came from.
    table = table.drop(columns=UWI.name, errors="ignore").rename(columns={"well_key": UWI.name})
    stem = f"{PurePath(history.name).stem} + " if history else ""
    return RetrainingSet(
        Upload(f"{stem}{counted(added, 'field result')}.csv", table_bytes(table, "csv")), added, left_out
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
    """Train afresh, with the settings that a model was trained with.

    Parameters
    ----------
    model : WellModel
    wells : RetrainingSet
    progress : callable, optional

    Examples
    --------
    ``better = retrain(model, enlarged)``
    """
    reading = read_wells(wells.file)
    serious = int((reading.data["label"] == SERIOUS).sum())
    if len(reading.data) == wells.added and min(serious, wells.added - serious) < FEWEST_OF_A_CLASS:
        raise LeakcoreError(
            "This model came without its training file, so a new one would rest on field results alone: "
            f"{serious:,} serious and {wells.added - serious:,} other, where it needs {FEWEST_OF_A_CLASS} of "
            "each. Gather more results, or train a model on your own test history and retrain that."
        )
    return train(reading, model.card.settings, progress=progress)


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
