"""One row for each site: its latest methane, with the latest that each line of evidence has to say.

Laboratories send ions, gases and isotopes apart, and not every visit measures them all. A vote or an origin
therefore stands until a later one replaces it, methane falls too low for it, or the site's gas changes.
"""

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.tables.reading import listed
from leakcore.water import findings
from leakcore.water.analytes import ANALYTES, GASES, SUSPECTED_CONTROL
from leakcore.water.ensemble import TOPS
from leakcore.water.origin import RATIO, RATIO_ABOVE
from leakcore.water.sites import history_numbers, site_key
from leakcore.water.statuses import methane_classes
from leakcore.water.thresholds import Thresholds

_VOTE = [
    *("status", "likelihood", "pairs_voting", "rule_flag", "analytes_used", "scorable", "in_domain"),
    *(f"likelihood_top_{top}" for top in TOPS[:-1]),
    *(name + suffix for name in ANALYTES if name != "CH4" for suffix in ("", "_censored")),
    "charge_balance_percent",
]
_ORIGIN = [
    "gas_origin",
    RATIO,
    RATIO_ABOVE,
    "gas_turned",
    *(name + suffix for name in GASES for suffix in ("", "_censored")),
]
_PLACE = ["latitude", "longitude"]


def site_of_each(samples: pd.DataFrame) -> np.ndarray:
    """Numbers from zero. A suspected control stands alone, so that it never speaks for a site."""
    numbers = history_numbers(samples)
    control = samples[SUSPECTED_CONTROL].notna().to_numpy()
    return pd.factorize(np.where(control, -1 - np.arange(len(numbers)), numbers))[0]


def site_findings(assessed: pd.DataFrame, site: np.ndarray, thresholds: Thresholds) -> pd.DataFrame:
    """What `assess` gave, as a row for each `site` number. Its index is that of the site's latest sample."""
    # As an integer, a blank date is earlier than any other.
    day = assessed["sample_date"].dt.normalize().to_numpy("M8[s]").view(np.int64)
    methane = assessed["CH4"].mask(assessed["CH4_censored"]).fillna(0).to_numpy()
    order, (low, high) = np.lexsort((methane, day, site)), methane_classes(assessed)

    def latest(rows: np.ndarray) -> np.ndarray:
        """For each site, the last of `rows`, or -1. Of one day's samples, the last has the most methane."""
        last = np.full(site.max() + 1, -1)
        np.maximum.at(last, site[order][rows[order]], np.flatnonzero(rows[order]))
        return np.append(order, -1)[last]

    def day_of(positions: np.ndarray) -> np.ndarray:
        return np.append(day, np.iinfo(np.int64).min)[positions]

    measured = latest(low | high)
    base = np.where(measured >= 0, measured, latest(np.ones(len(site), bool)))
    table = assessed.iloc[base]
    rose = table["methane_rise"].fillna(False).to_numpy(bool)
    risen = np.where(rose, table["changed_by"].to_numpy("M8[s]").view(np.int64), np.iinfo(np.int64).min)

    def standing(rows: pd.Series, ended_by: np.ndarray, otherwise: np.ndarray) -> np.ndarray:
        last = latest(rows.to_numpy())
        return np.where(
            (last >= 0) & (day_of(last) >= np.maximum(risen, day_of(latest(ended_by)))), last, otherwise
        )

    vote = standing(assessed["likelihood"].notna(), low, base)
    judged, scant = assessed["gas_origin"].notna(), findings.scant(assessed, thresholds)
    both_signs = judged & assessed["d13C_CH4"].notna() & assessed[RATIO].notna()
    origin = standing(both_signs, scant, standing(judged, scant, base))

    def taken(columns: list[str], rows: np.ndarray) -> pd.DataFrame:
        return assessed[columns].iloc[rows].set_axis(table.index)

    table = table.assign(
        **taken(_VOTE, vote),
        **taken(_ORIGIN, origin),
        **taken(["changed_after", "changed_by"], np.where(rose, base, origin)),
        **table[_PLACE].fillna(
            taken(
                _PLACE,
                np.where((placed := latest(assessed["latitude"].notna().to_numpy())) >= 0, placed, base),
            )
        ),
    )
    for line, rows in (("The vote", vote), ("The gas origin", origin)):
        older = day_of(rows) != day_of(base)
        when = (
            assessed["sample_date"]
            .iloc[rows[older]]
            .dt.strftime("%Y-%m-%d")
            .fillna("unknown date")
            .to_numpy()
        )
        table.loc[older, "note"] = (
            table.loc[older, "note"] + f" {line} is from the sample of " + when + "."
        ).str.strip()
    return table.assign(**findings.weigh(table, thresholds), site=_names(table), samples=np.bincount(site))


def _names(sites: pd.DataFrame) -> pd.Series:
    """A site's ID, or else its sample's. Sites of one name are told apart by place, and then by number."""
    names = (
        sites["site_id"].replace("", None).where(sites[SUSPECTED_CONTROL].isna()).fillna(sites["sample_id"])
    )
    shared = sites[site_key(names).duplicated(keep=False)].dropna(subset=_PLACE)
    names[shared.index] += (
        " at " + shared["latitude"].astype("str") + ", " + shared["longitude"].astype("str")
    )
    repeat = names.groupby(site_key(names)).cumcount()
    names[repeat > 0] += " (" + (repeat[repeat > 0] + 1).astype("str") + ")"
    return names


def find_site(names: pd.Series, samples: pd.DataFrame, site: np.ndarray, typed: str) -> int:
    """The number of the site with this name, or with a sample of this ID. `names` are in order of number."""
    key = site_key(pd.Series([typed.strip()])).iloc[0]
    found = np.flatnonzero(site_key(names) == key)
    if not len(found):
        found = np.unique(site[(site_key(samples["sample_id"]) == key).to_numpy()])
    if len(found) == 1:
        return int(found[0])
    if len(found):
        raise LeakcoreError(
            f'Several sites have a sample "{typed}". Choose from {listed(names.iloc[found].tolist())}.'
        )
    alike = names[names.str.contains(typed.strip(), case=False, regex=False)].tolist()
    raise LeakcoreError(
        f'The register has no site or sample "{typed}". It has {listed(alike or names.tolist(), 5)}.'
    )
