"""Test results, from a column or from a second file such as the AER's vent flow report."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from leakcore.tables.columns import keyword, read_categories, read_column
from leakcore.tables.columns.cells import Cells, Match, read_cells
from leakcore.tables.columns.fields import Field, key, spellings
from leakcore.tables.columns.matching import headers_called, mapped, match_headers, recogniser
from leakcore.tables.reading import IGNORE, ReadOptions, Source, counted, listed
from leakcore.tables.text import NO, YES, Text, is_missing, take_by_code
from leakcore.wells.reading.fields import (
    LABEL,
    LABELS,
    LICENCE,
    NO_LEAK,
    NON_SERIOUS,
    SERIOUS,
    TEST_DATE,
    WELL_ID,
)
from leakcore.wells.reading.identifiers import identify, licence_keys

_WORDS = {
    SERIOUS: "serious|serious leak",
    NON_SERIOUS: "non serious|not serious|considered non serious|non serious leak",
    NO_LEAK: "no leak|no leaks|no leakage|not leaking|no leak found|no leak detected|no flow|no vent flow",
    "": "not tested|untested|not visited|no access|pending|inconclusive",
}
_MEANINGS = {key(word): label for label, words in _WORDS.items() for word in words.split("|")}
_ANSWERS = dict.fromkeys(YES - {"-1", "x"}, SERIOUS) | dict.fromkeys(NO, NON_SERIOUS)
"""As a test result, -1 or a cross could as well mean no."""
_EXPECTED = 'A label is "serious", "non serious", "no leak" or blank.'
_PURPOSE = re.compile(r"(?i)\b(dev(elopment)?|explorat\w+|wildcat|outpost|new pool|npw|nfw)\b")
_UNKNOWN = -2
LABEL_TYPE = pd.CategoricalDtype(pd.Index(LABELS, dtype="str"))
_RESOLUTION = Field("resolution", "Resolution", "", "category", spellings("reported|", "resolution", "|type"))
_DATE = replace(TEST_DATE, fallbacks=(*TEST_DATE.fallbacks, "date"))
_FIELDS = (WELL_ID, LICENCE, LABEL, _DATE, _RESOLUTION)
_COUNTY_AND_WELL = 8


def _codes(values: Text, yes_or_no: bool = False) -> np.ndarray:
    codes = {label: code for code, label in enumerate(LABELS)} | {"": -1, None: _UNKNOWN}
    answers = _ANSWERS if yes_or_no else {}
    meanings = [_MEANINGS.get(key(text), answers.get(keyword(text))) for text in values.to_pylist()]
    found = np.array([codes[meaning] for meaning in meanings], np.int8)
    # "None" could as well mean that no leak was found as that no test was made.
    says_none = np.array([key(text) == "none" for text in values.to_pylist()], bool)
    return np.where(is_missing(values) & ~says_none, np.int8(-1), found)


def settle_label(cells: Cells, matches: dict[str, Match]) -> dict[str, Match]:
    """Pass over a "Class" or "Classification" that classes wells by their purpose, as regulators do."""
    match = matches.get(LABEL.name)
    if match is None or match.header in mapped(cells):
        return matches
    texts = cells.distinct(match.header)[0]
    if (_codes(texts) >= 0).any() or not any(map(_PURPOSE.search, texts.to_pylist())):
        return matches
    cells.notes.append(f'"{match.header}" holds kinds of well, so it is not taken as the test result.')
    return {name: other for name, other in matches.items() if other is not match}


def read_labels(cells: Cells, header: str, unused: np.ndarray | None = None) -> pd.Categorical:
    """A column's labels, but for the `unused` rows. Under the header "Serious", yes and no will do."""
    texts, positions = cells.distinct(header)
    codes = take_by_code(_codes(texts, key(header) in ("serious", "isserious")), positions, -1)
    if unused is not None:
        codes[unused] = -1
    if (unknown := np.flatnonzero(codes == _UNKNOWN)).size:
        words = texts.take(pd.unique(positions[unknown])).to_pylist()
        answers = all(keyword(word) in _ANSWERS for word in words)
        advice = (
            'If they say whether a leak is serious, name the column "Serious"' if answers else "Correct them"
        )
        raise cells.question(
            f'"{header}" in {cells.name} has labels that are not known: {listed(words, 5)}, first in row '
            f"{cells.rows[unknown[0]]}. {_EXPECTED} {advice}, or is this column not the test result?",
            {"it is not the test result": {header: IGNORE}},
        )
    return pd.Categorical.from_codes(codes, dtype=LABEL_TYPE)


def open_reports(source: Source, wells: Cells) -> Cells:
    """Open the reports, and hand them the entries of the mapping that name their columns and no well's."""
    reports = read_cells(source, wells.options, known=recogniser(_FIELDS), role="tests")
    mapping = wells.options.mapping
    theirs = {
        h: to for h, to in mapping.items() if headers_called(reports, h) and not headers_called(wells, h)
    }
    reports.options = ReadOptions(theirs).updated(reports.options)
    rest = {header: target for header, target in mapping.items() if header not in theirs}
    wells.options = replace(wells.options, mapping=rest)
    return reports


def add_labels(data: pd.DataFrame, wells: Cells, reports: Cells) -> None:
    """Give each well the most serious of its reports and its own label, and the date of the first such.

    A report finds its well by UWI or API number, or else by licence. A well with no report stays unlabelled.
    """
    matches = match_headers(reports, _FIELDS)
    if LABEL.name not in matches:
        raise reports.refusal(
            f'{reports.name} has no column of test results. Say which it is (--map "HEADER=label").'
        )
    withdrawn = np.zeros(len(reports), bool)
    if match := matches.get(_RESOLUTION.name):
        withdrawn = (
            read_categories(reports, match.header).astype("str").str.contains("entry error").to_numpy()
        )
        reports.leave_out(withdrawn, "withdrawn as an entry error", match.header)
    codes = read_labels(reports, matches[LABEL.name].header, withdrawn).codes
    reports.leave_out((codes < 0) & ~withdrawn, "no test result", matches[LABEL.name].header)
    pairs, header = _pairs(data, wells, reports, matches, codes >= 0)
    unmatched = (codes >= 0) & ~np.isin(np.arange(len(reports)), pairs["report"])
    reports.leave_out(unmatched, f"no such well in {wells.name}", header)

    pairs["code"] = codes[pairs["report"]]
    dated = matches.get(TEST_DATE.name)
    dates = (
        read_column(reports, dated, TEST_DATE).to_numpy() if dated else np.full(len(reports), "NaT", "M8[s]")
    )
    pairs["date"] = dates[pairs["report"]]
    worst = pairs.sort_values(["code", "date"], ascending=[False, True]).drop_duplicates("well")
    labels = data["label"].cat.codes.to_numpy().copy()
    worst = worst[worst["code"].to_numpy() >= labels[worst["well"]]]
    labels[worst["well"]] = worst["code"]
    data["label"] = pd.Categorical.from_codes(labels, dtype=LABEL_TYPE)
    if dated:
        found = worst.set_index("well")["date"].reindex(data.index)
        data["test_date"] = found.fillna(data["test_date"]) if "test_date" in data else found

    wells.problems.include(reports.problems, reports.name)
    wells.notes += [
        f"{reports.name}: {counted(reports.rows_in, 'report')} in, {pairs['report'].nunique():,} matched to "
        f"{counted(pairs['well'].nunique(), 'well')}.",
        *(
            f"{reports.name}: {counted(count, 'report')} left out: {why}."
            for why, count in reports.left_out.items()
        ),
        *(f'{reports.name}: "{match.header}" -> {match.field}' for match in matches.values()),
        *(f"{reports.name}: {note}" for note in reports.notes),
    ]


def _pairs(
    data: pd.DataFrame, wells: Cells, reports: Cells, matches: dict[str, Match], usable: np.ndarray
) -> tuple[pd.DataFrame, str]:
    """The positions of each report and its wells, and the header that shows best what a report was for."""
    ways = []
    if match := matches.get(WELL_ID.name):
        ours, theirs = data["well_key"], identify(read_column(reports, match, WELL_ID))
        ways.append((match.header, ours, theirs.keys))
        # Some states leave their own code off the API number.
        short = [keys.str.fullmatch(r"\d{8}").any() for keys in (ours, theirs.keys)]
        if short[0] != short[1]:
            ways.append((match.header, _without_state(ours), _without_state(theirs.keys)))
    if (match := matches.get(LICENCE.name)) and LICENCE.name in data:
        licences = read_column(reports, match, LICENCE)
        ways.append((match.header, licence_keys(data[LICENCE.name]), licence_keys(licences)))
    if not ways:
        raise reports.refusal(
            f"{reports.name} cannot be joined to {wells.name}: both need a licence number, or both a "
            'well ID. Say which column it is (--map "HEADER=licence" or "HEADER=well_id").'
        )
    found, waiting = [], usable.copy()
    for _, ours, keys in ways:
        left = pd.DataFrame({"key": keys[waiting].dropna()}).reset_index(names="report")
        right = pd.DataFrame({"key": ours[ours.isin(left["key"].unique())]}).reset_index(names="well")
        found.append(left.merge(right, on="key")[["report", "well"]])
        waiting[found[-1]["report"]] = False
    pairs = pd.concat(found, ignore_index=True)
    if pairs.empty:
        raise reports.refusal(
            f'No usable report in {reports.name} matches a well in {wells.name} by "{ways[0][0]}". '
            "Check that both files cover the same wells."
        )
    return pairs, ways[0][0]


def _without_state(keys: pd.Series) -> pd.Series:
    """API numbers as county and well alone, if they are all of one state."""
    numbers = keys.where(keys.str.fullmatch(r"\d{8}(\d\d)?"))
    one_state = numbers.str[:-_COUNTY_AND_WELL].nunique() <= 1
    return numbers.str[-_COUNTY_AND_WELL:].where(np.full(len(keys), one_state))
