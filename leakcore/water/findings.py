"""Weigh the three lines of evidence on each sample, in words, and say what to measure next.

Two lines for new gas make it likely, and one possible. Evidence against orders equals but clears nothing:
natural gas can be thermogenic, and a well can leak microbial gas.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from string import Formatter

import numpy as np
import pandas as pd

from leakcore.water import statuses
from leakcore.water.analytes import METHANE_ABOVE, METHANE_NOTE
from leakcore.water.origin import MICROBIAL, MIXED, RATIO, RATIO_ABOVE, THERMOGENIC, above_floor
from leakcore.water.thresholds import Thresholds

LIKELY = "likely new gas"
POSSIBLY = "possibly new gas"
NOT_ASSESSED = "not assessed"
NO_SIGN = "no sign of new gas"
FINDINGS = (LIKELY, POSSIBLY, NOT_ASSESSED, NO_SIGN)

FOR, AGAINST, UNCLEAR, NOT_MEASURED, NOT_APPLICABLE = (
    "for",
    "against",
    "unclear",
    "not measured",
    "does not apply",
)
LINES = ("Chemistry", "Change", "Gas origin")
LIMITS = (
    "A finding counts the lines of evidence that speak for new gas. It is no proof of a source, and "
    f'"{NO_SIGN}" does not show that the water is safe.'
)


@dataclass(frozen=True)
class Reason:
    """What a line says of a sample, and what would let it say more. `words` may hold fields of `_figures`."""

    verdict: str
    words: str
    measure: str = ""


@dataclass(frozen=True)
class Line:
    """One line of evidence on one sample."""

    name: str
    verdict: str
    words: str


_IONS = "sodium, calcium, magnesium, chloride, sulfate and alkalinity"
_AGAIN = "dissolved methane again, to see whether it changes"
_ISOTOPES, _ETHANE = "d13C and d2H of methane", "ethane and propane"
_NO_NUMBER = "methane was reported, but not as a number or limit that can be used"
_RISE = "methane rose from {baseline} to {methane} mg/L"
_TURN = "the gas turned from microbial to thermogenic"


def _chemistry(table: pd.DataFrame, thresholds: Thresholds) -> dict[Reason, np.ndarray]:
    vote, (low, high) = table["likelihood"].to_numpy(float), statuses.methane_classes(table)
    blind = "(vote {vote}), so new gas in it is often missed"
    return {
        Reason(FOR, "water like this seldom holds so much methane (vote {vote})"): vote >= thresholds.vote,
        Reason(AGAINST, f"water like this often holds natural methane {blind}"): vote >= 0,
        Reason(NOT_APPLICABLE, "the vote is for 10 mg/L of methane or more"): low,
        Reason(NOT_MEASURED, "too few ions for the vote", _IONS): high,
        Reason(UNCLEAR, _NO_NUMBER, "dissolved methane, with a low reporting limit"): _reported(table),
        Reason(NOT_MEASURED, "no dissolved methane result", "dissolved methane"): np.ones(len(table), bool),
    }


def _change(table: pd.DataFrame, _: Thresholds) -> dict[Reason, np.ndarray]:
    rose, turned = table["methane_rise"].fillna(False).to_numpy(bool), table["gas_turned"].to_numpy(bool)
    return {
        Reason(FOR, f"{_RISE}, and {_TURN}"): rose & turned,
        Reason(FOR, _RISE): rose,
        Reason(FOR, _TURN): turned,
        Reason(AGAINST, "methane is not far above the site's earlier results"): table["methane_rise"]
        .notna()
        .to_numpy(),
        Reason(UNCLEAR, "a reporting limit hides whether methane rose", _AGAIN): table["baseline_CH4"]
        .notna()
        .to_numpy(),
        Reason(UNCLEAR, _NO_NUMBER): _reported(table) & table["CH4"].isna().to_numpy(),
        Reason(NOT_MEASURED, "no dissolved methane to compare"): table["CH4"].isna().to_numpy(),
        Reason(NOT_MEASURED, "the sample has no date", _AGAIN): table["sample_date"].isna().to_numpy(),
        Reason(NOT_MEASURED, "no usable earlier result from this site", _AGAIN): np.ones(len(table), bool),
    }


def _origin(table: pd.DataFrame, thresholds: Thresholds) -> dict[Reason, np.ndarray]:
    thermogenic, mixed, microbial = (
        (table["gas_origin"] == name).to_numpy() for name in (THERMOGENIC, MIXED, MICROBIAL)
    )
    isotope, ratio = table["d13C_CH4"].notna().to_numpy(), table[RATIO].to_numpy(float)
    judged = ~np.isnan(ratio) & ~(table[RATIO_ABOVE].to_numpy(bool) & (ratio < thresholds.gas_ratio))
    enough, carbon, both = (
        above_floor(table, thresholds),
        "d13C {d13c} per mil",
        "(d13C {d13c} per mil, C1/(C2+C3) {ratio})",
    )
    return {
        Reason(FOR, f"the gas is thermogenic {both}"): thermogenic,
        Reason(UNCLEAR, f"the gas is mixed, with one thermogenic sign of two {both}"): mixed
        & isotope
        & judged,
        Reason(
            UNCLEAR, f"{carbon} points to thermogenic gas, but there is no usable ethane result", _ETHANE
        ): mixed & isotope,
        Reason(
            UNCLEAR, "C1/(C2+C3) of {ratio} points to thermogenic gas, but d13C was not measured", _ISOTOPES
        ): mixed,
        Reason(AGAINST, f"the gas is microbial {both}"): microbial & judged,
        Reason(AGAINST, f"the gas is microbial ({carbon})", _ETHANE): microbial,
        Reason(NOT_MEASURED, "the gas holds little ethane, but d13C was not measured", _ISOTOPES): enough
        & judged,
        Reason(NOT_MEASURED, "no isotopes or ethane", f"{_ISOTOPES}, with {_ETHANE}"): enough,
        Reason(NOT_APPLICABLE, "too little methane to tell its origin"): scant(table, thresholds),
        Reason(NOT_MEASURED, "no usable methane result"): np.ones(len(table), bool),
    }


def _reported(table: pd.DataFrame) -> np.ndarray:
    """Whether the file said anything of dissolved methane, be it only "ND"."""
    return (table["CH4"].notna() | table[METHANE_NOTE].notna()).to_numpy()


def scant(table: pd.DataFrame, thresholds: Thresholds) -> np.ndarray:
    """Which samples are known to hold too little methane for its origin to be judged."""
    known = (table["CH4"] <= thresholds.floor_mg_l) | (table["CH4_gas"] <= thresholds.floor_percent)
    return known.to_numpy() & ~above_floor(table, thresholds)


def _reasons(table: pd.DataFrame, thresholds: Thresholds) -> list[tuple[list[Reason], np.ndarray]]:
    """For each of `LINES`: its reasons, and the position of the first that holds for each sample."""
    cases = [line(table, thresholds) for line in (_chemistry, _change, _origin)]
    return [(list(case), np.argmax(list(case.values()), axis=0)) for case in cases]


def weigh(table: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """`finding`, `evidence`, `measure_next`, and the counts `lines_for` and `lines_against`.

    `table` has the clean columns, the vote's `likelihood`, and what `changes` and `gas_origins` give.
    """
    reasons = _reasons(table, thresholds)
    verdicts = np.array([np.array([each.verdict for each in known])[at] for known, at in reasons])
    lines_for, lines_against = (verdicts == FOR).sum(axis=0), (verdicts == AGAINST).sum(axis=0)
    both_signs = (table["gas_origin"].notna() & table["d13C_CH4"].notna() & table[RATIO].notna()).to_numpy()
    little = statuses.methane_classes(table)[0] | scant(table, thresholds)
    tests = {
        LIKELY: lines_for > 1,
        POSSIBLY: lines_for == 1,
        NO_SIGN: little | (lines_against > 0) | both_signs,
    }

    # Samples share a few combinations of reasons, so each combination is worded once.
    shape = [len(known) for known, _ in reasons]
    combined = np.ravel_multi_index([at for _, at in reasons], shape)
    settled = scant(table, thresholds) & (lines_for == 0)
    evidence, measure = np.empty((2, len(table)), object)
    for code, rows in pd.Series(combined).groupby(combined).indices.items():
        chosen = [known[at] for (known, _), at in zip(reasons, np.unravel_index(code, shape), strict=True)]
        text = " ".join(
            f"{name} ({each.verdict}): {each.words}." for name, each in zip(LINES, chosen, strict=True)
        )
        evidence[rows] = _filled(text, table, rows)
        wanted = "; ".join(each.measure for each in reversed(chosen) if each.measure)
        measure[rows] = f"Measure {wanted}." if wanted else ""
    measure[settled] = ""
    return pd.DataFrame(
        {
            "finding": statuses.first_true(FINDINGS, tests, NOT_ASSESSED),
            "evidence": pd.array(evidence, "str"),
            "measure_next": pd.array(measure, "str"),
            "lines_for": lines_for,
            "lines_against": lines_against,
        },
        table.index,
    )


def lines(row: pd.DataFrame, thresholds: Thresholds) -> list[Line]:
    """The three lines of a one-row table, which has the columns that `weigh` needs."""
    chosen = [known[at[0]] for known, at in _reasons(row, thresholds)]
    return [
        Line(name, each.verdict, _filled(each.words, row, np.array([0]))[0])
        for name, each in zip(LINES, chosen, strict=True)
    ]


def most_urgent_first(scored: pd.DataFrame) -> np.ndarray:
    """Row positions by finding; then by hazard, the balance of the lines, likelihood and methane.

    A sample that is not assessed comes before those with no sign only if its methane is high.
    """
    finding, hazard = (scored[name].cat.codes.to_numpy() for name in ("finding", "hazard"))
    blank = (finding == FINDINGS.index(NOT_ASSESSED)) & (hazard == statuses.HAZARDS.index(statuses.UNKNOWN))
    step = np.where(blank, FINDINGS.index(NO_SIGN), finding)
    measured = scored["CH4"].mask(scored["CH4_censored"]).to_numpy(float)
    lines_for, against = scored["lines_for"].to_numpy(), scored["lines_against"].to_numpy()
    # Among samples that nothing speaks for, more methane matters more than fewer lines against.
    against = np.where(lines_for > 0, against, 0)
    return np.lexsort((-measured, -scored["likelihood"].to_numpy(float), against, -lines_for, hazard, step))


@lru_cache(maxsize=4096)
def amount(value: float, below: bool = False, above: bool = False) -> str:
    """A result as a laboratory writes it; empty if there is none.

    >>> amount(62.5), amount(20, below=True), amount(28, above=True), amount(0.00512345), amount(12345.6)
    ('62.5', '<20', '>28', '0.005123', '12,346')
    """
    if math.isnan(value):
        return ""
    digits = 3 - math.floor(math.log10(abs(value))) if value else 0
    number = f"{value:,.{digits}f}".rstrip("0").rstrip(".") if digits > 0 else f"{value:,.0f}"
    return f"<{number}" if below else f">{number}" if above else number


def methane_text(table: pd.DataFrame) -> list[str]:
    """Each sample's dissolved methane in mg/L, with its sign if it is only a bound."""
    return list(map(amount, *(table[name].tolist() for name in ("CH4", "CH4_censored", METHANE_ABOVE))))


def _filled(text: str, table: pd.DataFrame, rows: np.ndarray) -> list[str]:
    """`text` for each of `rows`, with its figures filled in."""
    fields = {name for _, name, _, _ in Formatter().parse(text) if name}
    if not fields:
        return [text] * len(rows)
    figures = _figures(table.iloc[rows], fields)
    return [
        text.format_map(dict(zip(figures, each, strict=True))) for each in zip(*figures.values(), strict=True)
    ]


def _figures(rows: pd.DataFrame, fields: set[str]) -> Mapping[str, list[str]]:
    figures = {}
    if "vote" in fields:
        figures["vote"] = [f"{share:.2f}" for share in rows["likelihood"]]
    if "baseline" in fields:
        figures["baseline"] = list(map(amount, rows["baseline_CH4"], rows["baseline_censored"]))
        figures["methane"] = methane_text(rows)
    if "d13c" in fields:
        figures["d13c"] = list(map(amount, rows["d13C_CH4"]))
    if "ratio" in fields:
        ratios = zip(rows[RATIO], rows[RATIO_ABOVE], strict=True)
        figures["ratio"] = [amount(round(ratio, 1), above=bound) for ratio, bound in ratios]
    return figures
