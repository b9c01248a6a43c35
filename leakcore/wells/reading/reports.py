"""Dated reports of tests and visits: a wells file's own, or those of a file such as a vent flow report."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from leakcore.tables.columns import read_column
from leakcore.tables.columns.cells import Cells, Match, read_cells
from leakcore.tables.columns.matching import match_headers, propose, recogniser
from leakcore.tables.reading import Reading, ReadOptions, Source, counted
from leakcore.wells.reading.fields import DECLARED, PROFILES, REPORT_FIELDS, TEST_DETAILS, WELL_FIELDS
from leakcore.wells.reading.identifiers import identify, licence_keys
from leakcore.wells.reading.labels import LABEL_TYPE, REPAIRED, read_outcomes, result_clues

TEST_COLUMNS = {"well_key": "str", "well_id": "str", "test_date": "datetime64[s]", "result": "str"}
TEST_COLUMNS |= {each.name: "float64" if each.unit else "str" for each in TEST_DETAILS} | {"source": "str"}
_COUNTY_AND_WELL = 8


@dataclass(frozen=True, eq=False)
class ReadingWithTests(Reading):
    """A reading that keeps each report, where `data` has room for only one label to a well."""

    tests: pd.DataFrame = field(default_factory=pd.DataFrame)


def with_tests(reading: Reading, *tests: pd.DataFrame) -> Reading:
    return ReadingWithTests(**vars(reading), tests=pd.concat(tests, ignore_index=True))


def tests_of(reading: Reading) -> pd.DataFrame:
    """Every report in a file, and in its file of tests, a row for each.

    Returns
    -------
    pandas.DataFrame
        `well_key`, `well_id`, `test_date`, `result`, `flow_rate_m3_d` (m3/d), `pressure_kpa` (kPa), `crew`,
        `notes`, and the file's name as `source`. What the file does not give is blank.

    Examples
    --------
    >>> from leakcore.wells.reading import read_wells
    >>> reading = read_wells(pd.DataFrame({"Well": ["A", "A", "B"], "Result": ["serious", "repaired", ""]}))
    >>> tests_of(reading)["result"].tolist()
    ['serious', 'repaired']
    """
    if isinstance(reading, ReadingWithTests):
        return reading.tests
    labelled = reading.data[reading.data["label"].notna()]
    return _as_tests(labelled.rename(columns={"label": "result"}), reading.name).reset_index(drop=True)


def _as_tests(table: pd.DataFrame, source: str) -> pd.DataFrame:
    """The reports, followed by the repairs that they record."""
    if "resolution" in table and "resolution_date" in table:
        mended = (
            table["resolution"].astype("str").str.match("(problem )?repaired")
            & table["resolution_date"].notna()
        )
        repairs = table.loc[mended, ["well_key", "well_id", "resolution_date"]].drop_duplicates()
        table = pd.concat([table, repairs.assign(test_date=repairs["resolution_date"], result=REPAIRED)])
    return table.assign(source=source).reindex(columns=list(TEST_COLUMNS)).astype(TEST_COLUMNS)


def own_tests(
    cells: Cells, wells: pd.DataFrame, outcomes: pd.Categorical, matches: dict[str, Match]
) -> pd.DataFrame:
    """The reports in a file of wells. The columns that give their details join `matches`."""
    _blank_future_dates(cells, matches, wells)
    spare = [header for header in cells.headers if header not in {match.header for match in matches.values()}]
    names = [each.name for each in (*WELL_FIELDS, *TEST_DETAILS)]
    others = names[: len(WELL_FIELDS)]
    matches |= match_headers(cells, TEST_DETAILS, others=others, headers=spare, optional=names)
    details = {d.name: read_column(cells, matches[d.name], d) for d in TEST_DETAILS if d.name in matches}
    table = wells.filter(TEST_COLUMNS).assign(result=outcomes, **details)
    return _as_tests(table[~outcomes.isna()], cells.name)


def _blank_future_dates(cells: Cells, matches: dict[str, Match], table: pd.DataFrame) -> None:
    if "test_date" in matches:
        future = table["test_date"] > pd.Timestamp.today() + pd.Timedelta(days=1)
        cells.note(table.index[future].to_numpy(), matches["test_date"].header, "in the future, left blank")
        table["test_date"] = table["test_date"].mask(future)


def read_tests(
    source: Source, options: ReadOptions | None = None, wells: pd.DataFrame | None = None
) -> Reading:
    """Read a file of tests or visits. The reading's `data` is the table that `tests_of` describes.

    Parameters
    ----------
    source : path, Upload or DataFrame
        A row for each report. Those without a result or a well are counted and left out.
    options : ReadOptions, optional
        Corrections, and what the file's own words for a result mean.
    wells : DataFrame, optional
        A clean table of wells. A report finds its well there by UWI or API number, or else by licence. One
        whose ID is not there keeps it.

    Examples
    --------
    >>> tests = pd.DataFrame({"API": ["05-001-06011"], "Result": ["FAIL"], "Date": ["2018-10-23"]})
    >>> read_tests(tests, ReadOptions(values={"fail": "serious"})).data.loc[0, "result"]
    'serious'
    """
    with read_cells(source, options, known=recogniser(REPORT_FIELDS), profiles=PROFILES) as reports:
        matches, table, header = _read_reports(reports)
        if wells is not None and len(wells):
            found = _find_wells(reports, table, wells).drop_duplicates(["report", "well_key"])
            rest = table.drop(index=found["report"])
            table = pd.concat([found.set_index("report"), rest]).sort_index(kind="stable")
        elif "well_id" not in matches:
            text = f"{reports.name} has no well ID. Add the wells first, to find them by licence."
            raise reports.refusal(text, "column", field="well_id")
        reports.leave_out(table.index[table["well_key"].isna()].to_numpy(), "no such well", header)
        tests = _as_tests(table[table["well_key"].notna()], reports.name)
        reading = reports.reading(tests.reset_index(drop=True), matches.values(), tests.index.to_numpy())
        return with_tests(reading, tests)


def _read_reports(reports: Cells) -> tuple[dict[str, Match], pd.DataFrame, str]:
    """The matches, the reports that stand under their positions, and the header that names their wells."""
    matches = match_headers(reports, REPORT_FIELDS)
    wanted = ["test_date"] if "licence" in matches else ["test_date", "well_id"]
    propose(reports, [*DECLARED.clues(reports, wanted), *result_clues(reports)], matches.values())
    if "label" not in matches:
        raise reports.refusal(f"{reports.name} has no column of test results.", "column", field="label")
    if not (naming := matches.get("well_id") or matches.get("licence")):
        text = f"{reports.name} cannot be joined to wells: it needs a well ID or a licence number."
        raise reports.refusal(text, "column", field="well_id")
    fields = [each for each in REPORT_FIELDS if each.name in matches and each.name != "label"]
    table = pd.DataFrame({each.name: read_column(reports, matches[each.name], each) for each in fields})
    table["well_key"] = identify(table["well_id"]).keys if "well_id" in table else pd.Series(dtype="str")
    withdrawn = np.zeros(len(reports), bool)
    if "resolution" in table:
        withdrawn = table["resolution"].astype("str").str.contains("entry error").to_numpy()
        reports.leave_out(withdrawn, "withdrawn as an entry error", matches["resolution"].header)
    table["result"] = read_outcomes(reports, matches["label"].header, withdrawn)
    empty = table.filter(["result", "notes"]).isna().all(axis=1).to_numpy() & ~withdrawn
    reports.leave_out(empty, "no test result", matches["label"].header)
    return matches, table[~(empty | withdrawn)], naming.header


def add_labels(data: pd.DataFrame, wells: Cells, reports: Cells) -> pd.DataFrame:
    """Give each well the worst of its reports and its own label, with its first date. Returns the reports."""
    matches, table, header = _read_reports(reports)
    _blank_future_dates(reports, matches, table)
    if (found := _find_wells(reports, table, data)).empty:
        text = f'No usable report in {reports.name} matches a well in {wells.name} by "{header}".'
        raise reports.refusal(f"{text} Check that both files cover the same wells.")
    reports.leave_out(
        table.index.difference(found["report"]).to_numpy(), f"no such well in {wells.name}", header
    )
    ranked = found.reindex(columns=["well", "test_date"]).assign(
        code=LABEL_TYPE.categories.get_indexer(found["result"])
    )
    worst = ranked.sort_values(["code", "test_date"], ascending=[False, True]).drop_duplicates("well")
    labels = data["label"].cat.codes.to_numpy().copy()
    worst = worst[worst["code"].to_numpy() >= np.maximum(labels[worst["well"]], 0)]
    labels[worst["well"]] = worst["code"]
    data["label"] = pd.Categorical.from_codes(labels, dtype=LABEL_TYPE)
    if "test_date" in matches:
        dates = worst.set_index("well")["test_date"].reindex(data.index)
        data["test_date"] = dates.fillna(data["test_date"]) if "test_date" in data else dates
    matched = f"{found['report'].nunique():,} matched to {counted(found['well'].nunique(), 'well')}"
    wells.notes.append(f"{reports.name}: {counted(reports.rows_in, 'report')} in, {matched}.")
    wells.include(reports)
    return _as_tests(found.drop_duplicates(["report", "well_key"]), reports.name)


def _find_wells(reports: Cells, table: pd.DataFrame, wells: pd.DataFrame) -> pd.DataFrame:
    """A row for each `report` and each position of a `well` that it names, under that well's ID and key."""
    wells = wells.reset_index() if "well_key" not in wells else wells.reset_index(drop=True)
    ways = []
    if "well_id" in table:
        ways.append((wells["well_key"], table["well_key"]))
        # Some states leave their own code off the API number.
        if len({keys.str.fullmatch(r"\d{8}").any() for keys in ways[0]}) > 1:
            ways.append((_without_state(wells["well_key"]), _without_state(table["well_key"])))
    if "licence" in table and "licence" in wells:
        ways.append((licence_keys(wells["licence"]), licence_keys(table["licence"])))
    if not ways:
        text = f"{reports.name} cannot be joined to the wells: it has no well ID, and they have no licence."
        raise reports.refusal(text, "column", field="well_id")
    pairs, waiting = [], table.index
    for ours, theirs in ways:
        left = pd.DataFrame({"key": theirs[waiting].dropna()}).reset_index(names="report")
        right = pd.DataFrame({"key": ours[ours.isin(left["key"].unique())]}).reset_index(names="well")
        pairs.append(left.merge(right, on="key")[["report", "well"]])
        waiting = waiting.difference(pairs[-1]["report"])
    found = pd.concat(pairs).sort_values(["report", "well"], ignore_index=True)
    found = found.join(wells[["well_key", "well_id"]], on="well")
    return found.join(table.drop(columns=["well_key", "well_id"], errors="ignore"), on="report")


def _without_state(keys: pd.Series) -> pd.Series:
    """API numbers as county and well alone, if they are all of one state."""
    numbers = keys.where(keys.str.fullmatch(r"\d{8}(\d\d)?"))
    one_state = numbers.str[:-_COUNTY_AND_WELL].nunique() <= 1
    return numbers.str[-_COUNTY_AND_WELL:].where(np.full(len(keys), one_state))
