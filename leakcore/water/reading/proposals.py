"""Signs that a column with an unknown header changes what the results mean. Each sign is a question."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from leakcore.geo.coordinates import place_clues
from leakcore.tables.columns.cells import Cells, Match
from leakcore.tables.columns.fields import key
from leakcore.tables.columns.matching import (
    Clue,
    ask_about,
    holds_dates,
    mapped,
    propose,
    sampled_values,
    share,
)
from leakcore.water.reading.fields import DECLARED, FIELDS, LIMITS, QUALIFIERS, group_numbers
from leakcore.water.reading.headings import Matrix
from leakcore.water.reading.names import Name, lists_analytes, parse_name, parse_unit
from leakcore.water.reading.profiles import lists_codes
from leakcore.water.reading.quality_control import is_control, parse_matrix, says
from leakcore.water.reading.remarks import changes_result, is_qualifier, parse_yes_no
from leakcore.water.reading.results import NO_LIMIT

Test = Callable[[list[str]], bool]

_ID = r"(?=.{2,30}$)(?=.*[A-Za-z])(?=.*\d)\S+( \S+)?|\d{5,}"
_WELL = r"(?i)([mpdg]?w|well|site|station|bh|s|usgs)[ _#-]*(\d+[a-z]?|\b[a-z])"


def _mostly(test: Callable[[str], object], some: Callable[[str], object]) -> Test:
    """Whether at least half of the values pass `test`, and one of those `some` too."""

    def holds(values: list[str]) -> bool:
        passed = [text for text in values[:200] if len(text) < 80 and not says(text, "prose") and test(text)]
        return 2 * len(passed) >= len(values[:200]) and any(map(some, passed))

    return holds


def _is_fraction(text: str) -> bool:
    name = parse_name(text)
    return (
        name == Name(fraction=name.fraction) or says(text, "not_in_the_water") or key(text) in ("n", "true")
    )


_KINDS = ("sample_type", "control_type")
holds_qualifiers = _mostly(is_qualifier, changes_result)
holds_units = _mostly(parse_unit, lambda text: "/" in text or key(text) in ("ppm", "ppb", "mgl", "ugl"))
_TESTS: dict[tuple[str, ...], Test] = {
    _KINDS: _mostly(
        lambda text: is_control(text) or says(text, "ordinary_sample"),
        lambda text: is_control(text) or key(text).startswith("fieldmsr"),
    ),
    ("matrix",): _mostly(parse_matrix, lambda v: v.count(" ") < 2 and parse_matrix(v) > Matrix.WATER),
    ("analyte",): lists_analytes,
    ("parameter_code",): lists_codes,
    ("fraction",): _mostly(_is_fraction, lambda text: parse_name(text).fraction and key(text) != "d"),
    QUALIFIERS: holds_qualifiers,
}
"""What the values of each field are like. Of several fields, the first that the file lacks is proposed."""


def propose_columns(cells: Cells, matches: Mapping[str, Match], fields: Collection[str]) -> None:
    """Ask about each unknown column that looks like one of the `fields` that the file lacks."""
    limits = ("limit_unit", "quantitation_limit_unit")[: len(matches.keys() & set(LIMITS))]
    tests = {**_TESTS, ("unit", *limits): holds_units}
    if "sample_id" not in matches:
        tests["sample_time",] = lambda values: share(values, r"\d\d?:\d\d(:\d\d)?( ?[AaPp][Mm])?") > 0.8
    lacking = {
        next((name for name in names if name not in matches), ""): test for names, test in tests.items()
    }
    clues = [Clue(FIELDS[name], values=test) for name, test in lacking.items() if name in fields]
    clues += [*DECLARED.clues(cells, fields), *place_clues(cells)]
    results = [Match(h, "") for h in cells.headers if "result" not in fields and parse_name(h).is_result]
    propose(cells, clues, [*matches.values(), *results])


def holds_codes(values: list[str]) -> bool:
    """Whether a column holds qualifiers, and is not just some substance or sample that is all "ND"."""
    return holds_qualifiers(values) and not share(values, r"(?i)n\.?d\.?|bdl?|\W*\d.*")


def _ask_which(cells: Cells, headers: Mapping[str, str], header: str, fields: Iterable[str]) -> None:
    if choices := {FIELDS[name].label: {header: name} for name in fields if name not in headers}:
        ask_about(cells, header, sampled_values(cells, header), choices)


def propose_names(
    cells: Cells, headers: Mapping[str, str], own: Sequence[str], positions: np.ndarray, samples: pd.DataFrame
) -> None:
    """Ask about a column that has one value a sample, and that behaves like its ID or its site's."""
    if {"sample_id", "site_id"} <= headers.keys():
        return
    place = pd.factorize(samples["latitude"] + 1j * samples["longitude"])[0]
    named = {*headers.values(), *mapped(cells)}
    for header in [header for header in own if header not in named]:
        values = sampled_values(cells, header)
        wells, ids = (share(values, pattern) > 0.8 and not holds_dates(values) for pattern in (_WELL, _ID))
        if not (wells or ids):
            continue
        codes = cells.distinct(header)[1][positions]
        names, places = len(np.unique(codes)), len(np.unique(place))
        # A site's ID is the same wherever the place is, and nowhere else.
        by_place = place.max() >= 0 and names == places == len(group_numbers(codes, place)[1]) < len(codes)
        likely = {"site_id": wells or by_place, "sample_id": names == len(codes)}
        _ask_which(cells, headers, header, filter(likely.get, likely))


def propose_by_rows(
    cells: Cells, headers: Mapping[str, str], results: pd.DataFrame, sample: np.ndarray
) -> None:
    """Ask about a column of a long file that differs within samples as a flag, a limit or a visit would."""
    named = {*headers.values(), *mapped(cells)}
    if not (unknown := [header for header in cells.headers if header not in named]):
        return
    rows, lacking = results["row"].to_numpy(), results["fault"].isin(NO_LIMIT).to_numpy()
    analyte, samples = results["analyte"].to_numpy(), int(sample.max()) + 1
    slot, slots = group_numbers(sample, analyte, results["rank"].to_numpy())
    visits = np.zeros(samples, int)
    np.maximum.at(visits, sample[slots], np.bincount(slot))
    for header in unknown:
        values = sampled_values(cells, header)
        if _TESTS[_KINDS](values) or holds_dates(values):
            continue  # asked about already, if the file lacks it
        is_flag = bool(values) and None not in map(parse_yes_no, values)
        is_limit = lacking.any() and share(values, r"[\d.,]+") > 0.8
        if not (is_flag or is_limit or len(slots) < len(rows)):
            continue
        codes = cells.distinct(header)[1][rows]
        parts = len(group_numbers(sample, codes)[1])
        varies = parts > samples or (samples == len(rows) and len(np.unique(codes)) > 1)
        fields = ["detected", "censored", "reportable"] if is_flag and varies else []
        # A limit is given for non-detects alone, or is much the same for each analyte.
        steady = len(group_numbers(analyte, codes)[1]) <= max(len(rows) / 2, len(np.unique(analyte)) + 2)
        if is_limit and (codes[lacking] >= 0).any() and (varies or samples == len(rows)) and steady:
            fields += [name for name in LIMITS if name not in headers][:1]
        if samples < parts == len(np.unique(codes)) <= 1.25 * visits.sum() and share(values, _ID) > 0.8:
            fields.append("sample_id")
        separated = len(group_numbers(slot, codes)[1]) - len(slots)
        if 2 * separated > len(rows) - len(slots) > 0 and parts <= 1.25 * visits.sum():
            fields.append("visit")
        _ask_which(cells, headers, header, fields)
