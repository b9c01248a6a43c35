"""How often anomalous methane is found in each region, or in any other grouping of the samples."""

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.metrics import wilson
from leakcore.tables.reading import Reading, listed
from leakcore.water.proximity import near_wells
from leakcore.water.sites import site_numbers
from leakcore.water.statuses import POSSIBLY_AT

MAX_GROUPS = 200
AREA, YEAR, NEAR_WELLS = "map square", "sampling year", "wells nearby"
BLANK = "(blank)"
_REGION_WORDS = ("region", "basin", "play", "county", "province", "state", "district", "township", "aquifer")
_RESULT = r"\s*(?:[<>]?=?\s*-?[\d.,]+(?:[eE][-+]?\d+)?\s*[A-Z]{0,2}|ND|BDL)\s*"
_SQUARES = (0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0)
_MAX_SQUARES = 12


def fisher_p(flagged: int, total: int, other_flagged: int, other_total: int) -> float:
    """The two-sided p-value of Fisher's exact test that two rates are equal.

    Parameters
    ----------
    flagged, total, other_flagged, other_total : int
        The flagged samples and all samples of one group, then of the other.

    Examples
    --------
    Pennsylvania against Texas and Colorado, in Wen et al. (2021):

    >>> round(fisher_p(42, 2983, 4, 795), 3)
    0.043
    """
    from scipy.stats import fisher_exact

    if not (0 <= flagged <= total and 0 <= other_flagged <= other_total):
        raise LeakcoreError("A flagged count must lie between zero and its total.")
    return float(fisher_exact([[flagged, total - flagged], [other_flagged, other_total - other_flagged]])[1])


def groupings(scored: pd.DataFrame) -> list[str]:
    """The names that `flagged_rates` can usefully group by; those that sound like a region come first.

    >>> from leakcore import water
    >>> scored = water.score(water.read_samples(pd.DataFrame({"CH4": [1, 2], "County": ["A", "B"]})))
    >>> groupings(scored)
    ['County']
    """
    own = scored.columns[scored.columns.get_loc("synthetic") + 1 :]
    usable = [name for name in own if _names_groups(scored[name], name)]
    regional = [name for name in usable if _sounds_regional(name)]
    derived = {AREA: "latitude", NEAR_WELLS: "wells_nearby", YEAR: "sample_date"}
    possible = [name for name, needs in derived.items() if needs in scored and scored[needs].notna().any()]
    return list(dict.fromkeys([*regional, *possible, *usable]))


def _sounds_regional(name: str) -> bool:
    return any(word in name.casefold() for word in _REGION_WORDS)


def _names_groups(column: pd.Series, name: str) -> bool:
    """Whether a column sorts samples into a few kinds. Numbers are measurements, unless it names a region."""
    values = pd.Series(column.unique())
    if not 1 < len(values) <= MAX_GROUPS:
        return False
    measured = values.dropna().astype("str").str.fullmatch(_RESULT)
    return _sounds_regional(name) or (len(measured) > 0 and measured.mean() < 0.5)


def column_called(reading: Reading, by: str) -> str:
    """The scored table's name for a column that the user calls by its header in the file."""
    fields = dict(zip(reading.matches["header"].str.lower(), reading.matches["field"], strict=True))
    return by if by.lower() in reading.own.columns.astype("str").str.lower() else fields.get(by.lower(), by)


def flagged_rates(
    scored: pd.DataFrame, by: str | None = None, threshold: float = POSSIBLY_AT
) -> pd.DataFrame:
    """How often each group is flagged, counted by sample and by site.

    As in the paper, the total is every sample with a methane result and a scorable panel, low methane
    included. A site is flagged if any of its samples is.

    Parameters
    ----------
    scored : DataFrame
        From `score`.
    by : str, optional
        A column, or one of `groupings`. Without it, the file is one group.
    threshold : float
        The likelihood, 0 to 1, from which a sample is flagged.

    Returns
    -------
    DataFrame
        `flagged` of `total` as a `rate`, with its 95% Wilson interval. `p_value` is Fisher's exact test
        against all other groups, and `q_value` that corrected for their number (Benjamini-Hochberg).

    Examples
    --------
    >>> from leakcore import water
    >>> table = pd.DataFrame({"CH4": [15, 1], "Na": 10, "Ca": 70, "Cl": 9, "SO4": 33, "Mg": 12})
    >>> flagged_rates(water.score(water.read_samples(table)))[["counting", "rate"]].values.tolist()
    [['samples', 0.5], ['sites', 0.5]]
    """
    from scipy.stats import false_discovery_control

    scorable = scored["scorable"].to_numpy(bool)
    samples = pd.DataFrame(
        {
            "group": "all" if by is None else groups(scored, by).array,
            "site": site_numbers(scored),
            "flagged": scored["likelihood"].to_numpy(float) >= threshold,
        }
    )[scorable]
    if (count := samples["group"].nunique()) > MAX_GROUPS:
        raise LeakcoreError(f'"{by}" has {count:,} different values; rates compare at most {MAX_GROUPS}.')
    sites = samples.groupby(["group", "site"], observed=True, as_index=False)["flagged"].any()
    tables = []
    for unit, rows in {"samples": samples, "sites": sites}.items():
        rates = rows.groupby("group", observed=True)["flagged"].agg(flagged="sum", total="size").reset_index()
        hits, total = rates["flagged"], rates["total"]
        rates.insert(1, "counting", unit)
        rates["rate"] = hits / total
        rates["low"], rates["high"] = wilson(hits, total)
        rates["p_value"] = rates["q_value"] = np.nan
        if len(rates) > 1:
            rates["p_value"] = list(map(fisher_p, hits, total, hits.sum() - hits, total.sum() - total))
            rates["q_value"] = false_discovery_control(rates["p_value"])
        tables.append(rates)
    return pd.concat(tables, ignore_index=True).astype({"group": "str"})


def worded(rates: pd.DataFrame) -> pd.DataFrame:
    """A table of `flagged_rates` with its cells as text."""

    def p_text(p: float) -> str:
        return "" if np.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"

    return pd.DataFrame(
        [
            (
                row.group,
                row.counting,
                f"{row.flagged:,} of {row.total:,}",
                f"{row.rate:.2%}",
                f"{row.low:.2%} to {row.high:.2%}",
                p_text(row.p_value),
                p_text(row.q_value),
            )
            for row in rates.itertuples()
        ],
        columns=["Group", "Counting", "Flagged", "Rate", "95% interval", "p against the rest", "Corrected p"],
    )


def groups(scored: pd.DataFrame, by: str) -> pd.Series:
    """Each sample's group, as text. `by` is a column or one of `groupings`."""
    named = [name for name in scored if name == by] or [name for name in scored if name.lower() == by.lower()]
    if named:
        return _merge_spellings(scored[named[0]])
    if by not in (choices := groupings(scored)):
        raise LeakcoreError(f'There is no column "{by}" to group by. Choose from {listed(choices, 20)}.')
    if by == YEAR:
        return _merge_spellings(scored["sample_date"].dt.year.astype("Int64"))
    if by == NEAR_WELLS:
        radius = scored["nearby_radius_km"].iloc[0]
        names = {True: f"a well within {radius:g} km", False: f"none within {radius:g} km"}
        return near_wells(scored).map(names).mask(scored["wells_nearby"].isna(), BLANK)
    return _squares(scored["latitude"].to_numpy(float), scored["longitude"].to_numpy(float))


def _merge_spellings(values: pd.Series) -> pd.Series:
    """Values as text. "Bradford" and "BRADFORD " are one group, under the commoner spelling."""
    text = values.astype("str").str.strip().replace("", None).fillna(BLANK)
    spellings = text.value_counts().index
    usual = {spelling.casefold(): spelling for spelling in spellings[::-1]}
    return text.map({spelling: usual[spelling.casefold()] for spelling in spellings})


def _squares(latitude: np.ndarray, longitude: np.ndarray) -> pd.Series:
    """The smallest squares of degrees of which a few cover the samples, each named by its centre."""
    for side in _SQUARES:
        codes, centres = pd.factorize((np.floor(latitude / side) + 1j * np.floor(longitude / side)) * side)
        if len(centres) <= _MAX_SQUARES:
            break
    names = [
        f"{abs(at.real):g} {'S' if at.real < 0 else 'N'}, {abs(at.imag):g} {'W' if at.imag < 0 else 'E'}"
        for at in centres + side / 2 * (1 + 1j)
    ]
    return pd.Series(pd.array([*names, BLANK], dtype="str")[codes])
