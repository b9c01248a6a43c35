"""Analyses of the gas of oil and gas wells, kept in the register to compare with a water site's."""

import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.store.register import Register
from leakcore.store.register.origins import Imported, in_force
from leakcore.tables.reading import Reading, counted
from leakcore.water.origin import RATIO, RATIO_ABOVE, gas_origins
from leakcore.water.thresholds import Thresholds

KIND = "well gas"
_PLACE = ["latitude", "longitude"]
_NAMES = ["own_id", "site_id", "sample_id"]
_COLUMNS = {
    **dict.fromkeys(_NAMES, "str"),
    **dict.fromkeys([*_PLACE, "d13C_CH4", "d2H_CH4", RATIO], "float"),
    RATIO_ABOVE: "bool",
}
_WELL_HEADER = r"(?i)(?<![a-z])(?:api|uwi)(?![a-z])|^well[ _]?(?:id|name)?$"


def add_well_gas(register: Register, reading: Reading) -> Imported:
    """Remember the analyses of a file that `read_samples` read. They never count as water samples."""
    own = reading.own.filter(regex=_WELL_HEADER)
    table = reading.data.assign(
        own_id=own.iloc[:, 0] if own.shape[1] else None, **gas_origins(reading.data, Thresholds())
    )
    table = table.dropna(subset="d13C_CH4")[list(_COLUMNS)].astype(_COLUMNS)
    if table.empty:
        raise LeakcoreError(f"{reading.name} has no d13C of methane, which both gas plots need.")
    checksum = register.tables.put(table)
    outcome = f"The gas of {counted(len(table), 'sample')} from oil and gas wells was added."
    with register.transaction():
        for earlier in in_force(register, KIND):
            if earlier.clean_table == checksum:
                return Imported.already(earlier)
        number = register.add_import(
            KIND, reading.name, reading.sha256, len(table), clean_table=checksum, details={"outcome": outcome}
        )
    left = len(reading.data) - len(table)
    return Imported(number, True, (outcome, *([f"Left out for lack of d13C: {left:,}."] if left else [])))


def well_gas(register: Register, wells: pd.DataFrame) -> pd.DataFrame:
    """Every analysis with its `well`. One without coordinates takes those of the well that it names."""
    empty = pd.DataFrame(columns=list(_COLUMNS)).astype(_COLUMNS)
    stored = [register.tables.get(each.clean_table) for each in in_force(register, KIND)]
    gas = pd.concat([empty, *stored], ignore_index=True).drop_duplicates()
    if len(gas):
        for theirs in wells.columns.intersection(["well_id", "well_key", "well_name"]):
            keys = _plain(wells[theirs])
            places = wells[_PLACE].set_axis(keys)[
                ~keys.duplicated(keep=False).to_numpy() & keys.notna().to_numpy()
            ]
            for ours in _NAMES:
                gas = gas.fillna(places.reindex(_plain(gas[ours])).set_axis(gas.index))
    return gas.assign(well=gas["own_id"].fillna(gas["site_id"]).fillna(gas["sample_id"]))


def _plain(names: pd.Series) -> pd.Series:
    return names.astype("str").str.casefold().str.replace(r"[\s/.#-]", "", regex=True)
