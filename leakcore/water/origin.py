"""Whether a gas is microbial or thermogenic, by the two signs of a Bernard plot.

Microbes make methane that is poor in carbon-13, and almost no ethane or propane. Gas from depth has more of
all three. The test fails where microbes have oxidised methane, where migration has stripped its ethane, and
where a reservoir's own gas is microbial.
"""

import numpy as np
import pandas as pd

from leakcore.water.analytes import IN_GAS, MEASURED
from leakcore.water.thresholds import Thresholds

THERMOGENIC, MIXED, MICROBIAL = "thermogenic", "mixed", "microbial"
ORIGINS = (THERMOGENIC, MIXED, MICROBIAL)
RATIO, RATIO_ABOVE = "C1_C2C3", "C1_C2C3_above"
"""The molar C1/(C2+C3), and whether it is only a lower bound."""


def gas_ratios(samples: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The least and greatest molar C1/(C2+C3) that each sample's non-detects allow; blank without ethane.

    It is taken from the gas's composition, or else from the dissolved gases. Unmeasured propane counts as
    none.
    """
    least, most = np.full((2, len(samples)), np.nan)
    dissolved = [(name, MEASURED[name].molar_mass) for name in IN_GAS]
    for phase in ([(gas.name, 1.0) for gas in IN_GAS.values()], dissolved):
        methane, ethane, propane = (samples[name].to_numpy(float) / mass for name, mass in phase)
        seen = [~samples[MEASURED[name].censored].to_numpy(bool) for name, _ in phase]
        propane, rows = np.nan_to_num(propane), np.isnan(least) & seen[0]
        with np.errstate(divide="ignore", invalid="ignore"):
            least[rows] = (methane / (ethane + propane))[rows]
            most[rows] = (methane / (ethane * seen[1] + propane * seen[2]))[rows]
    return least.round(9), most.round(9)


def above_floor(samples: pd.DataFrame, thresholds: Thresholds) -> np.ndarray:
    """Which samples hold enough methane, in the water or in the gas, for its origin to mean anything."""
    floors = {"CH4": thresholds.floor_mg_l, "CH4_gas": thresholds.floor_percent}
    enough = [(samples[name] >= floor) & ~samples[f"{name}_censored"] for name, floor in floors.items()]
    return np.any(enough, axis=0)


def gas_origins(samples: pd.DataFrame, thresholds: Thresholds) -> pd.DataFrame:
    """Each sample's `gas_origin` and ratio. It is thermogenic with both signs, and mixed with one.

    With neither it is microbial, if d13C was measured: a dry gas alone could be either.
    """
    (least, most), d13c = gas_ratios(samples), samples["d13C_CH4"].to_numpy(float)
    heavy, wet = d13c > thresholds.d13c, most < thresholds.gas_ratio
    codes = np.select(
        [~above_floor(samples, thresholds), heavy & wet, heavy | wet, ~np.isnan(d13c)], [-1, 0, 1, 2], -1
    )
    # With propane alone undetected, the ethane still gives a ratio. It is the one that the test used.
    bound = np.isinf(most)
    ratio = np.where(bound, least, most)
    origin = pd.Categorical.from_codes(codes, ORIGINS)
    return pd.DataFrame({"gas_origin": origin, RATIO: ratio, RATIO_ABOVE: bound}, samples.index)
