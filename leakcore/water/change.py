"""Whether a site's methane has risen above its baseline, or its gas has turned thermogenic.

The baseline is the site's highest earlier result that was not itself a rise. So a rise stays marked for as
long as methane stays that far above it, and one poor sample in between does not clear the next. Samples of
one day are not compared with each other. A site that was first sampled after gas came shows no change.
"""

import numpy as np
import pandas as pd
from numba import njit

from leakcore.water.analytes import METHANE_ABOVE, SUSPECTED_CONTROL
from leakcore.water.origin import MICROBIAL, THERMOGENIC, gas_origins
from leakcore.water.sites import history_numbers
from leakcore.water.thresholds import Thresholds

CHANGE_COLUMNS = [
    "methane_rise",
    "baseline_CH4",
    "baseline_censored",
    "gas_turned",
    "changed_after",
    "changed_by",
]


def changes(samples: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """For each clean sample: `CHANGE_COLUMNS`. The change came between `changed_after` and `changed_by`.

    `methane_rise` is blank where there is nothing to compare, or a reporting limit leaves it open.
    """
    site, day = history_numbers(samples), samples["sample_date"].dt.normalize().to_numpy("M8[s]")
    counted = ~np.isnat(day) & samples[SUSPECTED_CONTROL].isna().to_numpy()
    methane, censored = samples["CH4"].to_numpy(float), samples["CH4_censored"].to_numpy(bool)
    rows = np.flatnonzero(counted & ~np.isnan(methane))
    rows = rows[np.lexsort((day[rows], site[rows]))]
    least = np.where(censored, 0.0, methane)
    most = np.where(samples[METHANE_ABOVE], np.inf, methane)
    limits = float(thresholds.rise_mg_l), float(thresholds.rise_factor)
    found = _rises(site[rows], day[rows].view(np.int64), least[rows], most[rows], *limits)

    rise, (baseline, after, by) = np.full(len(site), -1), np.full((3, len(site)), -1)
    rise[rows] = found[0]
    for positions, among_rows in zip((baseline, after, by), found[1:], strict=True):
        positions[rows] = np.append(rows, -1)[among_rows]
    # Position -1 takes the blank that is appended.
    days = np.append(day, np.datetime64("NaT", "s"))
    turn_after, turn_by = _turns(site, day, gas_origins(samples, thresholds)["gas_origin"].where(counted))
    columns = (
        pd.arrays.BooleanArray(rise == 1, rise < 0),
        np.append(methane, np.nan)[baseline],
        np.append(censored, False)[baseline],
        ~np.isnat(turn_by),
        np.where(rise == 1, days[after], turn_after).astype("M8[ms]"),
        np.where(rise == 1, days[by], turn_by).astype("M8[ms]"),
    )
    return pd.DataFrame(dict(zip(CHANGE_COLUMNS, columns, strict=True)), samples.index)


def _turns(site: np.ndarray, day: np.ndarray, origin: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """For thermogenic gas that follows microbial: the last day of the one, and the first of the other."""
    after, by = np.full((2, len(site)), np.datetime64("NaT", "s"))
    microbial, thermogenic = ((origin == name).to_numpy() for name in (MICROBIAL, THERMOGENIC))
    if microbial.any() and thermogenic.any():
        table = pd.DataFrame({"site": site, "day": day}).reset_index().sort_values("day")
        earlier = table[microbial[table.index]].assign(after=table["day"])[["site", "day", "after"]]
        later = pd.merge_asof(
            table[thermogenic[table.index]], earlier, on="day", by="site", allow_exact_matches=False
        )
        later = later.dropna(subset="after")
        after[later["index"]] = later["after"]
        by[later["index"]] = later.groupby(["site", "after"])["day"].transform("min")
    return after, by


@njit(nogil=True, cache=True)
def _rises(
    site: np.ndarray, day: np.ndarray, least: np.ndarray, most: np.ndarray, step: float, factor: float
) -> np.ndarray:
    """Rows are in order of site and day, and methane lies from `least` to `most`.

    Returns, for each row: 1 for a rise, 0 for none; the baseline's row; and for a rise, the last row before
    the site first rose and the first after. -1 is unknown.
    """
    found = np.full((4, len(site)), -1)
    start, baseline, vague, quiet, first = 0, -1, -1, -1, -1
    while start < len(site):
        if start == 0 or site[start] != site[start - 1]:
            baseline = vague = quiet = first = -1
        stop = start
        while stop < len(site) and site[stop] == site[start] and day[stop] == day[start]:
            stop += 1
        # A high reporting limit says little, so it is the baseline only while there is no other.
        base = baseline if baseline >= 0 else vague
        for row in range(start, stop if base >= 0 else start):
            found[1, row] = base
            if round(least[row], 9) > round(max(most[base] + step, most[base] * factor), 9):
                first = row if first < 0 else first
                found[0, row], found[2, row], found[3, row] = 1, quiet, first
            elif round(most[row], 9) <= round(max(least[base] + step, least[base] * factor), 9):
                found[0, row] = 0
            elif least[base] == 0 and most[base] <= step and least[row] == most[row]:
                found[0, row] = 0  # a low limit stands for the baseline
        for row in range(start, stop):
            if found[0, row] == 1:
                continue
            if least[row] == 0 and most[row] > step:
                vague = row if vague < 0 or most[row] > most[vague] else vague
                quiet = row if quiet < 0 else quiet
            else:
                baseline = row if baseline < 0 or most[row] > most[baseline] else baseline
                quiet = row if first < 0 else quiet
        start = stop
    return found
