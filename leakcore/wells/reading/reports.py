"""Dated reports of tests and visits: a wells file's own, or those of a file such as a vent flow report."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from leakcore.tables.columns import read_categories, read_column
from leakcore.tables.columns.cells import Cells, Match, read_cells
from leakcore.tables.columns.matching import headers_called, match_headers, recogniser
from leakcore.tables.reading import Reading, ReadOptions, Source, counted
from leakcore.wells.reading.fields import (
    LABEL,
    LICENCE,
    REPORT_FIELDS,
    TEST_DATE,
    TEST_DETAILS,
    WELL_FIELDS,
    WELL_ID,
)
from leakcore.wells.reading.identifiers import identify, licence_keys
from leakcore.wells.reading.labels import LABEL_TYPE, read_outcomes

TEST_COLUMNS = {
    "well_key": "str",
    "well_id": "str",
    "test_date": "datetime64[s]",
    "result": "str",
    "flow_rate_m3_d": "float64",
    "pressure_kpa": "float64",
    "crew": "str",
    "notes": "str",
    "source": "str",
}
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
    return _as_tests(
        reading.data[reading.data["label"].notna()].rename(columns={"label": "result"}), reading.name
    )


def _as_tests(table: pd.DataFrame, source: str) -> pd.DataFrame:
    return (
        table.assign(source=source)
        .reindex(columns=list(TEST_COLUMNS))
        .astype(TEST_COLUMNS)
        .reset_index(drop=True)
    )


def own_tests(cells: Cells, wells: pd.DataFrame, outcomes: pd.Categorical, spare: list[str]) -> pd.DataFrame:
    """The reports in a file of wells, with the details that its `spare` columns give."""
    table = wells.filter(TEST_COLUMNS).assign(result=outcomes)
    if spare:
        details = match_headers(
            cells, TEST_DETAILS, others=[each.name for each in WELL_FIELDS], headers=spare
        )
        for each in (each for each in TEST_DETAILS if each.name in details):
            table[each.name] = read_column(cells, details[each.name], each)
    return _as_tests(table[table["result"].notna()], cells.name)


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
    reports = read_cells(source, options, known=recogniser(REPORT_FIELDS))
    matches = match_headers(reports, REPORT_FIELDS)
    table = _read_reports(reports, matches)
    if wells is not None and len(wells):
        found = _find_wells(reports, matches, table, wells).drop_duplicates(["report", "well_key"])
        rest = table.drop(index=found["report"].unique())
        table = pd.concat([found.set_index("report"), rest]).sort_index(kind="stable")
    elif WELL_ID.name not in matches:
        raise reports.refusal(
            f"{reports.name} has no well ID. Say which column it is, or add the wells first, so that "
            "reports can find them by licence number."
        )
    nameless = table["well_key"].isna()
    shown = matches.get(WELL_ID.name) or matches[LICENCE.name]
    reports.leave_out(table.index[nameless].to_numpy(), "no such well", shown.header)
    tests = _as_tests(table[~nameless], reports.name)
    return with_tests(reports.reading(tests, matches.values(), table.index[~nameless].to_numpy()), tests)


def _read_reports(reports: Cells, matches: dict[str, Match]) -> pd.DataFrame:
    """The reports that have a result and were not withdrawn, by their positions."""
    if LABEL.name not in matches:
        raise reports.refusal(
            f'{reports.name} has no column of test results. Say which it is (--map "HEADER=label").'
        )
    if WELL_ID.name not in matches and LICENCE.name not in matches:
        raise reports.refusal(
            f"{reports.name} cannot be joined to wells: it needs a well ID or a licence number. "
            'Say which column it is (--map "HEADER=licence" or "HEADER=well_id").'
        )
    withdrawn = np.zeros(len(reports), bool)
    if match := matches.get("resolution"):
        withdrawn = (
            read_categories(reports, match.header).astype("str").str.contains("entry error").to_numpy()
        )
        reports.leave_out(withdrawn, "withdrawn as an entry error", match.header)
    outcomes = read_outcomes(reports, matches[LABEL.name].header, withdrawn)
    reports.leave_out(outcomes.isna() & ~withdrawn, "no test result", matches[LABEL.name].header)
    table = pd.DataFrame(
        {"result": outcomes, "well_key": pd.Series(dtype="str")}, pd.RangeIndex(len(reports))
    )
    for each in (WELL_ID, LICENCE, TEST_DATE, *TEST_DETAILS):
        if each.name in matches:
            table[each.name] = read_column(reports, matches[each.name], each)
    if WELL_ID.name in matches:
        table["well_key"] = identify(table[WELL_ID.name]).keys
    return table[~outcomes.isna()]


def open_reports(source: Source, wells: Cells) -> Cells:
    """Open the reports, and hand them the entries of the mapping that name their columns and no well's."""
    reports = read_cells(source, wells.options, known=recogniser(REPORT_FIELDS), role="tests")
    mapping = wells.options.mapping
    theirs = {
        h: to for h, to in mapping.items() if headers_called(reports, h) and not headers_called(wells, h)
    }
    reports.options = ReadOptions(theirs).updated(reports.options)
    rest = {header: target for header, target in mapping.items() if header not in theirs}
    wells.options = replace(wells.options, mapping=rest)
    return reports


def add_labels(data: pd.DataFrame, wells: Cells, reports: Cells) -> pd.DataFrame:
    """Give each well the most serious of its reports and its own label, and the date of the first such.

    A well with no report stays unlabelled. Returns the reports, as `tests_of` does.
    """
    matches = match_headers(reports, REPORT_FIELDS)
    table = _read_reports(reports, matches)
    found = _find_wells(reports, matches, table, data)
    header = (matches.get(WELL_ID.name) or matches[LICENCE.name]).header
    if found.empty:
        raise reports.refusal(
            f'No usable report in {reports.name} matches a well in {wells.name} by "{header}". '
            "Check that both files cover the same wells."
        )
    reports.leave_out(
        table.index.difference(found["report"]).to_numpy(), f"no such well in {wells.name}", header
    )

    ranked = _as_tests(found, reports.name).assign(well=found["well"])
    ranked["code"] = LABEL_TYPE.categories.get_indexer(ranked["result"])
    worst = ranked.sort_values(["code", "test_date"], ascending=[False, True]).drop_duplicates("well")
    labels = data["label"].cat.codes.to_numpy().copy()
    worst = worst[worst["code"].to_numpy() >= np.maximum(labels[worst["well"]], 0)]
    labels[worst["well"]] = worst["code"]
    data["label"] = pd.Categorical.from_codes(labels, dtype=LABEL_TYPE)
    if TEST_DATE.name in matches:
        dates = worst.set_index("well")["test_date"].reindex(data.index)
        data["test_date"] = dates.fillna(data["test_date"]) if "test_date" in data else dates

    wells.problems.include(reports.problems, reports.name)
    wells.notes += [
        f"{reports.name}: {counted(reports.rows_in, 'report')} in, {found['report'].nunique():,} matched to "
        f"{counted(found['well'].nunique(), 'well')}.",
        *(
            f"{reports.name}: {counted(count, 'report')} left out: {why}."
            for why, count in reports.left_out.items()
        ),
        *(f'{reports.name}: "{match.header}" -> {match.field}' for match in matches.values()),
        *(f"{reports.name}: {note}" for note in reports.notes),
    ]
    return _as_tests(found.drop_duplicates(["report", "well_key"]), reports.name)


def _find_wells(
    reports: Cells, matches: dict[str, Match], table: pd.DataFrame, wells: pd.DataFrame
) -> pd.DataFrame:
    """A row for each `report` and each position of a `well` that it names, under that well's ID and key."""
    wells = wells.reset_index() if "well_key" not in wells else wells.reset_index(drop=True)
    ways = []
    if WELL_ID.name in matches:
        ways.append((wells["well_key"], table["well_key"]))
        # Some states leave their own code off the API number.
        if len({keys.str.fullmatch(r"\d{8}").any() for keys in ways[0]}) > 1:
            ways.append((_without_state(wells["well_key"]), _without_state(table["well_key"])))
    if LICENCE.name in matches and LICENCE.name in wells:
        ways.append((licence_keys(wells[LICENCE.name]), licence_keys(table[LICENCE.name])))
    if not ways:
        raise reports.refusal(
            f"{reports.name} cannot be joined to the wells: it has no well ID, and they have no licence "
            'number. Say which column it is (--map "HEADER=licence" or "HEADER=well_id").'
        )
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
