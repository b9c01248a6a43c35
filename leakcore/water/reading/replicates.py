"""One value for each sample and analyte, out of all the results that could stand for it."""

import numpy as np
import pandas as pd

from leakcore.tables.columns.cells import Cells
from leakcore.tables.reading import counted
from leakcore.water.analytes import ANALYTES, BICARBONATE, CARBONATE, MEASURED, METHANE_ABOVE, REPORTED
from leakcore.water.reading.remarks import Remark
from leakcore.water.reading.results import ABOVE_RANGE, METHANE, NO_RESULT, round_significant
from leakcore.water.statuses import DANGEROUS_METHANE, HIGH_METHANE

_ALK, _HCO3, _CO3 = (list(REPORTED).index(name) for name in ("Alk", "HCO3", "CO3"))
_FAR_APART = 2.0

AVERAGED = "averaged with a replicate"
DISAGREE = "averaged with a replicate, though one is more than twice the other"
SUPERSEDED = "passed over for a result of this sample at a higher hazard level"


def select_results(
    cells: Cells, results: pd.DataFrame, sample: np.ndarray, samples: int
) -> tuple[pd.DataFrame, np.ndarray]:
    """Of a sample's results of the best rank, take the mean of those measured, or else the lowest limit.

    A result above the measuring range gives way to one within it, such as that of a dilution. Methane
    is lost from a bottle far more easily than gained, so only results at its highest hazard level compete.
    Returns each analyte with its `_censored`, and which results are in a value.
    """
    value, remark = results["value"].to_numpy(), results["remark"].to_numpy()
    slot = results["analyte"].to_numpy(np.int64) * samples + sample
    table, below = np.full((len(REPORTED), samples), np.nan), np.zeros((len(REPORTED), samples), bool)
    used, averaged, far_apart = np.ones(len(slot), bool), *np.zeros((2, len(slot)), bool)
    if (replicated := np.flatnonzero(np.bincount(slot)[slot] > 1)).size:
        group, censored = pd.factorize(slot[replicated])[0], remark[replicated] == Remark.BELOW
        detected = (results["analyte"].to_numpy()[replicated] == METHANE) & ~censored
        level = np.digitize(value[replicated], (HIGH_METHANE, DANGEROUS_METHANE)) * detected
        superseded = level < pd.Series(level).groupby(group).transform("max").to_numpy()
        for header, rows in results.iloc[replicated[superseded]].groupby("header", observed=True)["row"]:
            cells.note(rows.to_numpy(), str(header), SUPERSEDED)
        order = results["rank"].to_numpy()[replicated] * len(Remark) + remark[replicated]
        order[superseded] = order.max() + 1
        value = value.copy()
        settled = _aggregate(group, order, value[replicated], censored)
        value[replicated], used[replicated], averaged[replicated], far_apart[replicated] = settled
    table.ravel()[slot[used]], below.ravel()[slot[used]] = value[used], remark[used] == Remark.BELOW

    if (converted := _add_alkalinity(table, below)).any():
        cells.notes.append(
            f"Alkalinity is worked out from bicarbonate for {counted(converted.sum(), 'sample')}."
        )
    used &= (results["analyte"].to_numpy() < len(MEASURED)) | converted[sample]
    for action, replicates in ((AVERAGED, ~far_apart), (DISAGREE, far_apart)):
        for header, rows in results[averaged & used & replicates].groupby("header", observed=True)["row"]:
            cells.note(rows.to_numpy(), str(header), action)
    columns: dict[str, np.ndarray] = {}
    for position, analyte in enumerate(MEASURED.values()):
        columns |= {analyte.name: table[position], analyte.censored: below[position]}
    bounds = used & (results["analyte"].to_numpy() == METHANE) & (remark == Remark.ABOVE)
    columns[METHANE_ABOVE] = np.bincount(sample[bounds], minlength=samples) > 0
    return pd.DataFrame(columns, copy=False), used


def methane_notes(cells: Cells, results: pd.DataFrame, sample: np.ndarray, chosen: pd.DataFrame) -> pd.Series:
    """For each sample whose methane is blank or a lower bound: what the file said, and why that is so."""
    methane = np.flatnonzero(results["analyte"].to_numpy() == METHANE)
    results, sample = results.iloc[methane], sample[methane]
    fault, value = results["fault"], chosen["CH4"].to_numpy()[sample]
    bound = (fault == "") & (results["remark"] == Remark.ABOVE) & (results["value"] == value)
    noted = (bound | (np.isnan(value) & ~fault.isin(("", NO_RESULT)))).to_numpy()
    notes = np.full(len(chosen), None, object)
    texts = []
    for header, part in results[noted].assign(sample=sample[noted]).groupby("header", observed=True):
        written = cells.text(str(header)).take(part["row"].to_numpy()).to_pylist()
        texts += [
            (f'Methane "{text[:40]}": {why or ABOVE_RANGE}.' if text else f"Methane: {why}.", number)
            for text, why, number in zip(written, part["fault"], part["sample"], strict=True)
        ]
    for note, number in sorted(texts):  # so that the order of a sample's rows is no matter
        notes[number] = note
    return pd.Series(notes, dtype="str")


def _aggregate(
    slot: np.ndarray, order: np.ndarray, value: np.ndarray, censored: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """For results that compete for a slot: its value, and whether each is used, averaged, and far off."""
    best = np.full(len(slot), order.max())
    np.minimum.at(best, slot, order)
    used = order == best[slot]
    lowest, highest = np.full(len(slot), np.inf), np.full(len(slot), -np.inf)
    np.minimum.at(lowest, slot[used], value[used])
    np.maximum.at(highest, slot[used], value[used])
    used &= ~censored | (value == lowest[slot])
    count, total = (np.bincount(slot, used * weight)[slot] for weight in (1, value))
    averaged = used & ~censored & (count > 1)
    value = value.copy()
    value[averaged] = round_significant(total[averaged] / count[averaged])
    return value, used, averaged, (highest > _FAR_APART * lowest)[slot]


def _add_alkalinity(table: np.ndarray, below: np.ndarray) -> np.ndarray:
    """Fill in alkalinity from the charge of bicarbonate and of any carbonate that was detected."""
    lacking = np.isnan(table[_ALK]) & ~np.isnan(table[_HCO3])
    carbonate = np.where(below[_CO3], 0, np.nan_to_num(table[_CO3]))[lacking]
    charge = table[_HCO3, lacking] * BICARBONATE.meq_per_mg + carbonate * CARBONATE.meq_per_mg
    table[_ALK, lacking] = round_significant(charge / ANALYTES["Alk"].meq_per_mg)
    below[_ALK, lacking] = below[_HCO3, lacking] & (carbonate == 0)
    return lacking
