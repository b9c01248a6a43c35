"""What the crews found: reading it, keeping it, and holding it against the prediction."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leakcore.campaign.scores import NUMBERS, exported_cells, typed_table
from leakcore.campaign.selection import AUDIT, RANK, keys_in
from leakcore.campaign.settings import LeakRate
from leakcore.campaign.sheet import FIELD_NOTES, RESULT
from leakcore.errors import LeakcoreError
from leakcore.metrics import wilson
from leakcore.tables.columns import keyword, read_column
from leakcore.tables.columns.fields import Field
from leakcore.tables.columns.matching import match_headers, recogniser
from leakcore.tables.reading import Reading, ReadOptions, Source, counted
from leakcore.wells.calibration import ALL_TIERS
from leakcore.wells.reading.fields import LABEL, LABELS, NO_LEAK, SERIOUS, TEST_DATE, WELL_ID
from leakcore.wells.reading.identifiers import well_keys
from leakcore.wells.reading.labels import read_labels
from leakcore.wells.splits import IF_IT_LEAKS

RESULT_FIELDS = (
    WELL_ID,
    Field(
        RESULT,
        "Result",
        "",
        "text",
        (),
        (LABEL.name, LABEL.label, *LABEL.aliases, *LABEL.fallbacks),
        example="serious",
    ),
    TEST_DATE,
    Field(FIELD_NOTES, "Field notes", "", "text", (), ("notes", "comments", "remarks"), example="Vent open"),
)
PREDICTION = {
    **dict.fromkeys(("chosen_because", "tier", "model", "probability_of"), "str"),
    "calibrated_probability": "float",
}
"""What was said of a well before its visit, as the plan's own columns carry it."""
RECORDED, IN_CONFLICT, SET_ASIDE = "recorded", "in conflict", "set aside"
_COLUMNS = {
    **dict.fromkeys(("well_id", "well_key", "result"), "str"),
    "test_date": "datetime64[s]",
    "field_notes": "str",
    **PREDICTION,
    **dict.fromkeys(("file", "sha256", "standing"), "str"),
}
_CLAIM = ["well_key", "result"]
BY_RANK, BY_AUDIT, OTHERWISE = "chosen by rank", "random audit", "chosen otherwise"
GROUPS = (BY_RANK, BY_AUDIT, OTHERWISE)


def read_results(source: Source, options: ReadOptions | None = None, *, role: str = "") -> Reading:
    """Read a filled plan, or any table of well IDs and results.

    Parameters
    ----------
    source : path, Upload or pandas.DataFrame
        Rows with no result are counted and left out.
    options : ReadOptions, optional
        Corrections. With a `role`, those whose keys start with "@role ".

    Examples
    --------
    >>> found = read_results(pd.DataFrame({"Well ID": ["A", "B"], "Result": ["serious", "no leak"]}))
    >>> found.data["result"].tolist()
    ['serious', 'no leak']
    """
    cells = exported_cells(source, options, recogniser(RESULT_FIELDS), role)
    # In a plan, a column of the user's own such as "Outcome" is never what the crew found.
    ours = [field.name for field in RESULT_FIELDS]
    matches = match_headers(cells, RESULT_FIELDS, headers=ours if set(ours) <= set(cells.headers) else None)
    for name, words in ((WELL_ID.name, "well ID"), (RESULT, "result")):
        if name not in matches:
            raise cells.refusal(
                f"{cells.name} has no {words} column. Upload the plan's workbook with its result column "
                "filled in, or a table of well IDs and results."
            )
    data = pd.DataFrame(
        {
            field.name: read_column(cells, matches[field.name], field)
            for field in RESULT_FIELDS
            if field.name in matches
        }
    )
    data[RESULT] = read_labels(cells, matches[RESULT].header)
    found, unnamed = data[RESULT].notna().to_numpy(), data[WELL_ID.name].isna().to_numpy()
    if (found & unnamed).any():
        raise LeakcoreError(
            f"Row {cells.rows[(found & unnamed).argmax()]} of {cells.name} has a result but no well ID."
        )
    if not found.any():
        raise LeakcoreError(
            f'{cells.name} has no results yet. Fill in its "{matches[RESULT].header}" column with '
            f"{', '.join(LABELS[:0:-1])} or {LABELS[0]}, save it, and try again."
        )
    cells.leave_out(~found, "no result yet")
    carried = typed_table(cells, {"calibrated_probability": NUMBERS["calibrated_probability"]})
    data = pd.concat([data, carried.reindex(columns=list(PREDICTION))], axis=1)
    data = data.reindex(columns=[*ours, *PREDICTION])
    data = data.astype({**PREDICTION, RESULT: "str", FIELD_NOTES: "str", TEST_DATE.name: "datetime64[s]"})
    for name in ("tier", "probability_of"):
        data[name] = data[name].map(keyword, na_action="ignore").astype("str")
    data.insert(1, "well_key", well_keys(data[WELL_ID.name]))
    return cells.reading(data[found].reset_index(drop=True), matches.values(), np.flatnonzero(found), own=[])


def matched(reading: Reading, scores: pd.DataFrame) -> Reading:
    """Tie each result to its scored well, whose prediction it takes if it came without one.

    Parameters
    ----------
    reading : Reading
    scores : pandas.DataFrame

    Examples
    --------
    >>> found = read_results(pd.DataFrame({"Well ID": ["A", "B"], "Result": ["serious", "no leak"]}))
    >>> scores = found.data[["well_id", "well_key"]].assign(tier=["test first", "low"])
    >>> matched(found, scores).data["tier"].tolist()
    ['test first', 'low']
    """
    data = reading.data.copy()
    data["well_key"] = keys_in(scores, data["well_id"]).fillna(data["well_key"])
    bare = data["tier"].isna()
    wells = (
        scores[scores["well_key"].isin(data["well_key"][bare])]
        .drop_duplicates("well_key")
        .set_index("well_key")
    )
    for name in wells.columns.intersection(list(PREDICTION)):
        data[name] = data[name].mask(bare, data["well_key"].map(wells[name].astype(PREDICTION[name])))
    return replace(reading, data=data)


@dataclass(frozen=True)
class Change:
    """What a file did to the ledger, counted in its rows."""

    recorded: int
    known: int
    conflicting: int

    def __str__(self) -> str:
        return (
            f"{counted(self.recorded, 'new result')} recorded, {self.known:,} already known, "
            f"{self.conflicting:,} in conflict."
        )


class Ledger:
    """Every result that each file gave, with its `standing`. Methods return a new ledger.

    Parameters
    ----------
    rows : pandas.DataFrame, optional
        The `rows` of an earlier ledger.

    Examples
    --------
    >>> found = read_results(pd.DataFrame({"Well ID": ["A", "B"], "Result": ["serious", "no leak"]}))
    >>> print(Ledger().add(found)[1])
    2 new results recorded, 0 already known, 0 in conflict.
    """

    def __init__(self, rows: pd.DataFrame | None = None) -> None:
        rows = pd.DataFrame(columns=list(_COLUMNS)) if rows is None else rows
        self.rows = rows[list(_COLUMNS)].astype(_COLUMNS).reset_index(drop=True)

    @property
    def results(self) -> pd.DataFrame:
        """The standing result of each well. Its copies fill in a blank date, note or prediction."""
        standing = self.rows[self.rows["standing"] == RECORDED].drop(columns=["standing", "sha256"])
        for name in ("test_date", "field_notes"):
            standing[name] = standing.groupby("well_key")[name].transform("last")
        predicted_first = standing["tier"].isna().sort_values(kind="stable").index
        return standing.loc[predicted_first].drop_duplicates("well_key").sort_index()

    @property
    def conflicts(self) -> pd.DataFrame:
        """All the results of each well whose results disagree, until someone settles which stands."""
        disputed = self.rows["well_key"].isin(self.rows["well_key"][self.rows["standing"] == IN_CONFLICT])
        return self.rows[disputed].drop_duplicates(_CLAIM).sort_values("well_id", kind="stable")

    @property
    def tested(self) -> list[str]:
        """The keys of the wells that have been visited."""
        return self.rows["well_key"].unique().tolist()

    @property
    def files(self) -> pd.DataFrame:
        """Each imported `file`, with its `sha256` and its count of `results`."""
        return self.rows.groupby(["file", "sha256"], sort=False).size().reset_index(name="results")

    def add(self, reading: Reading) -> tuple["Ledger", Change]:
        """Take in what `read_results` gave. If a well's first two results disagree, neither stands."""
        if (self.rows["sha256"] == reading.sha256).any():
            return self, Change(0, len(reading.data), 0)
        new = reading.data.assign(file=reading.name, sha256=reading.sha256).drop_duplicates(_CLAIM)
        earlier = new[_CLAIM].merge(self.rows.drop_duplicates(_CLAIM), "left", _CLAIM)["standing"].to_numpy()
        known = pd.notna(earlier)
        disputed = (new["well_key"].isin(self.tested) | new["well_key"].duplicated(keep=False)).to_numpy()
        new["standing"] = np.where(known, earlier, np.where(disputed, IN_CONFLICT, RECORDED))
        recorded, conflicting = int((~known & ~disputed).sum()), int((~known & disputed).sum())
        change = Change(recorded, len(reading.data) - recorded - conflicting, conflicting)
        return Ledger(pd.concat([self.rows, Ledger(new).rows])), change

    def settle(self, well_key: str, result: str) -> "Ledger":
        """Let this result of the well stand. The others stay on file, and are not raised again."""
        theirs = self.rows["well_key"] == well_key
        if not (theirs & (self.rows["result"] == result)).any():
            raise LeakcoreError(f'No file gave "{result}" for that well.')
        verdict = np.where(self.rows["result"] == result, RECORDED, SET_ASIDE)
        return Ledger(self.rows.assign(standing=self.rows["standing"].mask(theirs, verdict)))

    def without(self, sha256: str) -> "Ledger":
        """Take back one file. Where that leaves a well with no standing result, its others come forward."""
        rows = self.rows[self.rows["sha256"] != sha256]
        orphaned = ~rows["well_key"].isin(rows["well_key"][rows["standing"] == RECORDED])
        agreed = rows.groupby("well_key")["result"].transform("nunique") == 1
        return Ledger(
            rows.assign(standing=rows["standing"].mask(orphaned, np.where(agreed, RECORDED, IN_CONFLICT)))
        )


def groups_of(results: pd.DataFrame) -> pd.Series:
    """How each well came to be visited. Only the audit wells are a fair sample of the rest."""
    groups = (
        results["chosen_because"]
        .map(keyword, na_action="ignore")
        .map({RANK: BY_RANK, AUDIT: BY_AUDIT})
        .fillna(OTHERWISE)
    )
    return groups.astype(pd.CategoricalDtype(GROUPS)).rename("group")


def hit_rates(results: pd.DataFrame) -> pd.DataFrame:
    """The share of `Ledger.results` found serious, beside the predicted share, by model, group and tier.

    A model of "serious, if it leaks" said nothing about the wells that did not leak, so for it `wells` counts
    only those of the `visited` that did.

    Returns
    -------
    pandas.DataFrame
        `rate` and `predicted` are shares of 1. `low` and `high` bound the 95% Wilson interval.

    Examples
    --------
    >>> found = read_results(pd.DataFrame({"Well ID": ["A", "B"], "Result": ["serious", "no leak"]}))
    >>> hit_rates(found.data.assign(tier="low"))["rate"].tolist()
    [0.5]
    """
    known = results[results["tier"].isin(ALL_TIERS)]
    judged = (known["probability_of"] != IF_IT_LEAKS) | (known["result"] != NO_LEAK)
    parts = pd.DataFrame(
        {
            **known[["model", "probability_of"]].fillna("not stated"),
            "group": groups_of(known),
            "tier": known["tier"].astype(pd.CategoricalDtype(ALL_TIERS)),
            "visited": 1,
            "wells": judged,
            "serious": known["result"] == SERIOUS,
            "predicted": known["calibrated_probability"].where(judged),
        }
    )
    totals = {"visited": "sum", "wells": "sum", "serious": "sum", "predicted": "mean"}
    table = parts.groupby(["model", "probability_of", "group", "tier"], observed=True).agg(totals)
    return _with_rate(table.reset_index(), "serious", "wells")


def leak_rates(results: pd.DataFrame) -> pd.DataFrame:
    """The share of `Ledger.results` that leaked, apart for ranked, audit and other wells.

    Returns
    -------
    pandas.DataFrame
        `rate` is a share of 1. `low` and `high` bound its 95% Wilson interval.

    Examples
    --------
    >>> found = read_results(pd.DataFrame({"Well ID": ["A", "B"], "Result": ["serious", "no leak"]}))
    >>> leak_rates(found.data)["rate"].tolist()
    [0.5]
    """
    leaked = (results["result"] != NO_LEAK).groupby(groups_of(results), observed=True)
    return _with_rate(leaked.agg(tested="size", leaking="sum").reset_index(), "leaking", "tested")


def measured_leak_rates(results: pd.DataFrame) -> dict[str, LeakRate]:
    """The leak rates that a plan can use, by group, the most apt first.

    A plan's wells are most like earlier ones chosen by rank. Wells chosen otherwise were often visited
    because they were known to leak, so they give no rate.
    """
    rates = leak_rates(results)[["group", "leaking", "tested"]].to_numpy()
    return {
        group: LeakRate.measured(leaking, tested) for group, leaking, tested in rates if group != OTHERWISE
    }


def _with_rate(table: pd.DataFrame, hits: str, trials: str) -> pd.DataFrame:
    low, high = wilson(table[hits], table[trials])
    return table.assign(rate=table[hits] / table[trials].replace(0, np.nan), low=low, high=high)
