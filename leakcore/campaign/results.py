"""What the crews found: reading it, keeping it, and holding it against the prediction."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property

import numpy as np
import pandas as pd

from leakcore.campaign.routing.selection import WATER
from leakcore.campaign.scores import NUMBERS, exported_cells, typed_table
from leakcore.campaign.selection import AUDIT, RANK, keys_in
from leakcore.campaign.settings import LeakRate
from leakcore.campaign.sheet import FIELD_NOTES, RESULT
from leakcore.errors import LeakcoreError
from leakcore.metrics import wilson
from leakcore.tables.columns import keyword, read_column
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import Field
from leakcore.tables.columns.matching import match_headers, recogniser
from leakcore.tables.reading import Reading, ReadOptions, Source
from leakcore.wells import entries
from leakcore.wells.calibration import ALL_TIERS
from leakcore.wells.entries import Change
from leakcore.wells.events import FROM_FIELD, PREDICTION, among, as_reports, worst_tests
from leakcore.wells.history import History, no_history
from leakcore.wells.reading import read_tests
from leakcore.wells.reading.fields import LABEL, LABELS, NO_LEAK, SERIOUS, TEST_DATE, TEST_DETAILS, WELL_ID
from leakcore.wells.reading.identifiers import well_keys
from leakcore.wells.reading.labels import read_outcomes
from leakcore.wells.splits import IF_IT_LEAKS

_MEASURED = [field for field in TEST_DETAILS if field.name != "notes"]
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
    replace(TEST_DATE, fallbacks=(*TEST_DATE.fallbacks, "date")),
    Field(FIELD_NOTES, "Field notes", "", "text", (), ("notes", "comments", "remarks"), example="Vent open"),
    *_MEASURED,
)
_IN_EVERY_PLAN = {WELL_ID.name, RESULT, TEST_DATE.name, FIELD_NOTES}
_COLUMNS = {
    **dict.fromkeys((WELL_ID.name, "well_key", RESULT), "str"),
    TEST_DATE.name: "datetime64[s]",
    FIELD_NOTES: "str",
    **{field.name: "str" if field.kind == "text" else "float64" for field in _MEASURED},
    **PREDICTION,
}
BY_RANK, BY_AUDIT, OTHERWISE = "chosen by rank", "random audit", "chosen otherwise"
GROUPS = (BY_RANK, BY_AUDIT, OTHERWISE)


def read_results(source: Source, options: ReadOptions | None = None, *, role: str = "") -> Reading:
    """Read a filled plan, or any table of well IDs and results.

    Parameters
    ----------
    source : path, Upload or pandas.DataFrame
        Rows with no result, note or measurement are counted and left out.
    options : ReadOptions, optional
        Corrections. With a `role`, those whose keys start with "@role ".

    Examples
    --------
    >>> found = read_results(pd.DataFrame({"Well ID": ["A", "B"], "Result": ["serious", "no leak"]}))
    >>> found.data["result"].tolist()
    ['serious', 'no leak']
    """
    return _read_sheet(_open(source, options, role))


def read_reports(
    source: Source, options: ReadOptions | None = None, *, wells: pd.DataFrame | None = None
) -> Reading:
    """`read_results` for a filled plan. Another file is read as tests, which may name `wells` by licence."""
    cells = _open(source, options)
    if set(cells.headers) >= _IN_EVERY_PLAN or "chosen_because" in cells.headers:
        return _read_sheet(cells)
    reading = read_tests(source, _renamed(options, {RESULT: LABEL.name, FIELD_NOTES: "notes"}), wells)
    if reading.data.empty:
        raise cells.refusal(" ".join([f"{cells.name} has no results to record.", *reading.summary()[1:2]]))
    data = _typed(reading.data.rename(columns={"notes": FIELD_NOTES}))
    entries.check_dates(data)
    return replace(reading, data=data)


def _open(source: Source, options: ReadOptions | None, role: str = "") -> Cells:
    options = _renamed(options, {LABEL.name: RESULT, "notes": FIELD_NOTES})
    return exported_cells(source, options, recogniser(RESULT_FIELDS), role)


def _renamed(options: ReadOptions | None, names: dict[str, str]) -> ReadOptions | None:
    """A plan and a file of tests name two fields differently, and a mapping may use either name."""
    if options is None:
        return None
    return replace(options, mapping={header: names.get(to, to) for header, to in options.mapping.items()})


def _typed(data: pd.DataFrame) -> pd.DataFrame:
    return data.reindex(columns=list(_COLUMNS)).astype(_COLUMNS)


def _read_columns(cells: Cells) -> tuple[pd.DataFrame, dict[str, Match]]:
    # In a plan, a column of the user's own such as "Outcome" is never what the crew found.
    ours = [field.name for field in RESULT_FIELDS if field.name in cells.headers]
    matches = match_headers(cells, RESULT_FIELDS, headers=ours if set(ours) >= _IN_EVERY_PLAN else None)
    for name, words in ((WELL_ID.name, "well ID"), (RESULT, "result")):
        if name not in matches:
            raise cells.refusal(
                f"{cells.name} has no {words} column. Upload the plan's workbook with its result column "
                "filled in, or a table of well IDs and results."
            )
    columns = {
        field.name: read_column(cells, matches[field.name], field)
        for field in RESULT_FIELDS
        if field.name in matches
    }
    carried = typed_table(cells, {"calibrated_probability": NUMBERS["calibrated_probability"]})
    data = pd.DataFrame(columns | {RESULT: read_outcomes(cells, matches[RESULT].header)})
    return _typed(data.join(carried.filter(PREDICTION))), matches


def _read_sheet(cells: Cells) -> Reading:
    with cells:
        data, matches = _read_columns(cells)
    found = data[[RESULT, FIELD_NOTES, "flow_rate_m3_d", "pressure_kpa"]].notna().any(axis=1).to_numpy()
    at_water = data[WELL_ID.name].isna().to_numpy() & _is_water_stop(cells)
    found = found & ~at_water
    if (unnamed := found & data[WELL_ID.name].isna().to_numpy()).any():
        raise LeakcoreError(
            f"Row {cells.rows[unnamed.argmax()]} of {cells.name} has a result but no well ID."
        )
    if not found.any():
        raise LeakcoreError(
            f'{cells.name} has no results yet. Fill in its "{matches[RESULT].header}" column with '
            f"{', '.join(LABELS[:0:-1])} or {LABELS[0]}, save it, and try again."
        )
    cells.leave_out(at_water, "a water stop, whose results come in the laboratory's file")
    cells.leave_out(~found & ~at_water, "no result yet")
    data = data[found].reset_index(drop=True)
    entries.check_dates(data)
    for name in ("tier", "probability_of"):
        data[name] = data[name].map(keyword, na_action="ignore").astype("str")
    data["well_key"] = well_keys(data[WELL_ID.name])
    return cells.reading(data, matches.values(), np.flatnonzero(found), own=[])


def _is_water_stop(cells: Cells) -> np.ndarray:
    if "visit_type" not in cells.headers:
        return np.zeros(len(cells.rows), bool)
    return np.asarray(pd.array(cells.text("visit_type"), "str") == WATER)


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
    # A report that was tied to its well by licence has that well's key already.
    by_id = data["well_id"][data["well_key"] == well_keys(data["well_id"])]
    data["well_key"] = (
        keys_in(scores, by_id).set_axis(by_id.index).reindex(data.index).fillna(data["well_key"])
    )
    bare = data["tier"].isna() & data["chosen_because"].isna()
    if predicted := [name for name in PREDICTION if name in scores and name != "plan"]:
        wells = scores[among(scores["well_key"], data["well_key"][bare])].drop_duplicates("well_key")
        wells = wells.set_index("well_key")[predicted].reindex(data["well_key"]).set_axis(data.index)
        for name in predicted:
            data[name] = data[name].mask(bare, wells[name].astype(PREDICTION[name]))
    return replace(reading, data=data)


def reports_in(reading: Reading) -> pd.DataFrame:
    """A file of results under the names that a well's history uses."""
    return reading.data.rename(columns={FIELD_NOTES: "notes"}).assign(source=reading.name)


class Ledger:
    """The wells' history in memory, under the same rules as in a workspace. Methods return a new ledger.

    Parameters
    ----------
    history : History, optional
        Where to start from, as `open_ledger` gives it.

    Examples
    --------
    >>> found = read_results(pd.DataFrame({"Well ID": ["A", "B"], "Result": ["serious", "no leak"]}))
    >>> print(Ledger().add(found)[1])
    2 new results recorded, 0 already known, 0 in conflict.
    """

    def __init__(self, history: History | None = None) -> None:
        self.history = history or no_history()

    @cached_property
    def _field_tests(self) -> pd.DataFrame:
        events = self.history.events
        tests = events[events["from_field"] & events[RESULT].isin(LABELS)]
        return tests.rename(columns={"notes": FIELD_NOTES, "source": "file"}).sort_values("event")

    @property
    def results(self) -> pd.DataFrame:
        """Each well's worst field result, with its prediction. A file of wells adds none."""
        return worst_tests(self._field_tests)[[*_COLUMNS, "file"]].reset_index(drop=True)

    @property
    def first_results(self) -> pd.DataFrame:
        """Like `results`, but each well's first field test, which is the one that a forecast was made for."""
        first = self._field_tests.sort_index().drop_duplicates("well_key")
        return first[[*_COLUMNS, "file"]].reset_index(drop=True)

    @property
    def conflicts(self) -> pd.DataFrame:
        """The results that disagree, by `question`, until someone settles which stands."""
        asked = self.history.questions.rename(columns={"notes": FIELD_NOTES, "source": "file"})
        return asked[[*_COLUMNS, "file", "standing", "question", "id"]]

    @property
    def tested(self) -> list[str]:
        """The keys of the wells that have a test result, even one that is in question."""
        claims = pd.concat(
            [each[["well_key", RESULT]] for each in (self.history.events, self.history.questions)]
        )
        return claims["well_key"][claims[RESULT].isin(LABELS)].unique().tolist()

    def add(self, reading: Reading) -> tuple["Ledger", Change]:
        """Take in what `read_results` gave. A later date is a retest, and the same day a correction."""
        before = self.history.reports
        new = entries.from_file(before, reports_in(reading), FROM_FIELD, self._next_id)
        new = self._stamped(new.assign(import_id=-self._next_id))
        return self._with(new), entries.change_by(before, new)

    def settle(self, well_key: str, result: str) -> "Ledger":
        """Answer a well's question: this result stands, and the others are superseded."""
        asked = self.conflicts
        chosen = asked["id"][(asked["well_key"] == well_key) & (asked[RESULT] == result)]
        if chosen.empty:
            raise LeakcoreError(f'No file gave "{result}" for that well.')
        return self._with(self._stamped(entries.settlement(self.history.reports, chosen.iloc[0])))

    @property
    def _next_id(self) -> int:
        return 1 + int(self.history.reports["id"].to_numpy(int).max(initial=0))

    def _stamped(self, new: pd.DataFrame) -> pd.DataFrame:
        now = datetime.now(UTC).replace(tzinfo=None)
        return as_reports(new.assign(id=self._next_id + np.arange(len(new)), time=now))

    def _with(self, new: pd.DataFrame) -> "Ledger":
        return Ledger(History(entries.extended(self.history.reports, new), self.history.intervals))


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
    known = results[results["tier"].isin(ALL_TIERS) & results["result"].isin(LABELS)]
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
    results = results[results["result"].isin(LABELS)]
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
