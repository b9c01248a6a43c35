"""Synthetic groundwater samples with a known truth, placed among the synthetic wells of Alberta.

Background water is fresh and rich in calcium. At some sites it has aged: sodium has replaced calcium, brine
has mixed in, sulfate is gone, and methane is natural. A few sites, of any chemistry, get new gas one day.
New gas is mostly thermogenic and natural gas mostly microbial, but neither always.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from leakcore.errors import LeakcoreError
from leakcore.randomness import stream
from leakcore.tables.reading import Reading
from leakcore.water.analytes import ANALYTES, GASES, IMPACTED, NATURAL
from leakcore.water.quality import ANIONS, CATIONS, milliequivalents
from leakcore.water.reading import read_samples

SAMPLES = 3_000

# Median, spread of the logarithm, and the factor by which fully aged water differs.
_IONS = {
    "Alk": (225, 0.35, 1.9),
    "Ba": (0.1, 0.6, 5.0),
    "Ca": (72, 0.4, 0.14),
    "Cl": (12, 0.95, 11.0),
    "Fe": (0.12, 1.4, 0.8),
    "Mg": (13, 0.55, 0.25),
    "Mn": (0.02, 1.4, 0.6),
    "Na": (13, 0.85, 20.0),
    "SO4": (36, 0.55, 0.1),
    "Turbidity": (1.5, 1.1, 1.0),
    "K": (1.5, 0.4, 1.3),
}
# Rank correlations from Figure 3B of Wen et al. (2021), above the diagonal, in the order of _IONS.
_CORRELATIONS = (
    (0.34, 0.55, 0.19, 0.05, 0.62, 0.30, 0.70, 0.27, -0.03),
    (0.19, 0.26, -0.01, 0.18, 0.22, 0.42, -0.26, -0.06),
    (0.19, 0.03, 0.85, 0.25, 0.20, 0.47, -0.01),
    (-0.01, 0.13, 0.06, 0.48, 0.10, -0.04),
    (0.11, 0.60, 0.06, 0.01, 0.72),
    (0.36, 0.28, 0.50, 0.02),
    (0.25, 0.07, 0.43),
    (0.06, -0.03),
    (-0.03,),
)
# Latitude, longitude, and the share of sites that gas reaches.
_REGIONS = {
    "North": (55.3, -118.4, 0.01),
    "West": (53.1, -115.0, 0.06),
    "East": (53.1, -110.9, 0.025),
    "Central": (52.2, -113.4, 0.015),
    "South": (50.4, -111.6, 0.005),
}
_REPORTING_LIMITS = {"CH4": 0.005, "C2H6": 0.005, "Fe": 0.01, "Mn": 0.002, "SO4": 1.0}
_FIRST_DAY, _DAYS = np.datetime64("2012-01-01"), 3650


@dataclass(frozen=True, eq=False)
class SyntheticSamples:
    """A table as a laboratory might send it, and which of its samples truly hold new gas."""

    table: pd.DataFrame
    impacted: np.ndarray

    def reading(self) -> Reading:
        return replace(read_samples(self.table), name="water_samples.csv")


def synthetic_samples(n: int = SAMPLES, seed: int = 0) -> SyntheticSamples:
    """`n` samples, about three to a site. Most of the high-methane sites are labelled, as if investigated.

    >>> len(synthetic_samples(30).table)
    30
    """
    if n < 1:
        raise LeakcoreError(f"The number of samples must be 1 or more, not {n}.")
    random, sites = stream(seed, "synthetic samples"), -(-n // 3)
    site = np.sort(np.r_[np.arange(sites), random.integers(sites, size=n - sites)])
    day = random.integers(_DAYS, size=n)
    day = day[np.lexsort((day, site))]
    region = random.integers(len(_REGIONS), size=sites)
    latitude, longitude, gas_rate = np.array(list(_REGIONS.values()))[region].T
    age = np.where(random.random(sites) < 0.13, random.uniform(0.15, 1.15, sites), 0.0)[site]
    onset = np.where(random.random(sites) < gas_rate, random.integers(_DAYS * 3 // 5, size=sites), _DAYS)
    impacted = day >= onset[site]

    chemistry = _chemistry(random, site, age, impacted)
    spread = (1.5 - age.clip(0, 1)) * random.normal(size=sites)[site]
    natural = np.exp(-3.6 + 6.7 * np.minimum(age * 1.2, 1) + spread)
    methane = np.minimum(natural, 60) * random.lognormal(0, 0.2, n)
    methane += impacted * (10 + random.lognormal(2.2, 0.7, n))
    investigated = (random.random(sites) < 0.75)[site]
    label = np.select([investigated & impacted, investigated & (methane >= 10)], [IMPACTED, NATURAL], "")

    table = pd.DataFrame(
        {
            "sample_id": [f"SYN-S{number:05}" for number in range(1, n + 1)],
            "site_id": [f"SYN-W{number + 1:04}" for number in site],
            "sample_date": (_FIRST_DAY + day).astype(str),
            "latitude": (latitude + random.normal(0, 0.28, sites)).round(5)[site],
            "longitude": (longitude + random.normal(0, 0.45, sites).clip(-0.85, 0.85)).round(5)[site],
        }
    )
    chemistry["CH4"] = methane
    for name, analyte in ANALYTES.items():
        lost = random.random(n) < (0.1 if name in ("Temp", "Turbidity", "TDS") else 0.01)
        header = f"{name} ({analyte.unit})" if analyte.unit else name
        table[header] = _reported(chemistry[name].mask(lost), name)
    deep = random.random(sites)[site] < np.where(impacted, 0.85, 0.08)
    table = table.assign(**_gases(random, methane, deep, analysed=investigated & (methane >= 5)))
    table = table.assign(label=label, region=np.array(list(_REGIONS))[region[site]], synthetic=True)
    return SyntheticSamples(table, impacted)


def _chemistry(
    random: np.random.Generator, site: np.ndarray, age: np.ndarray, gas: np.ndarray
) -> pd.DataFrame:
    n, above = len(site), np.zeros((len(_IONS), len(_IONS)))
    for row, values in enumerate(_CORRELATIONS):
        above[row, row + 1 : row + 1 + len(values)] = values
    correlation = np.eye(len(_IONS)) + above + above.T
    normal = random.multivariate_normal(np.zeros(len(_IONS)), correlation, site[-1] + 1, method="cholesky")
    median, spread, aged = np.array(list(_IONS.values())).T
    scatter = spread * (1 - 0.4 * age[:, None]) * (normal[site] + random.normal(0, 0.2, (n, len(_IONS))))
    water = pd.DataFrame(median * aged ** age[:, None] * np.exp(scatter), columns=list(_IONS))
    # New methane first frees iron and manganese from the rock.
    water.loc[gas, ["Fe", "Mn"]] *= 3

    ions = milliequivalents(water)
    cations, anions = ions[list(CATIONS)].sum(axis=1), ions[list(ANIONS)].sum(axis=1)
    total = np.sqrt(cations * anions)
    for side, charge in ((CATIONS, cations), (ANIONS, anions)):
        water[list(side)] = water[list(side)].mul(total / charge * random.lognormal(0, 0.045, n), axis=0)
    return water.assign(
        TDS=(water[list(CATIONS + ANIONS)].sum(axis=1) - 0.4 * water["Alk"] + 12)
        * random.lognormal(0, 0.05, n),
        SC=96 * total * random.lognormal(0, 0.05, n),
        pH=7.4 + 0.9 * age + 0.17 * normal[site, 0] + random.normal(0, 0.25, n),
        Temp=7.5 + age + random.normal(0, 1.5, n),
    )


def _gases(
    random: np.random.Generator, methane: np.ndarray, deep: np.ndarray, analysed: np.ndarray
) -> dict[str, pd.Series]:
    """Ethane and isotopes of the `analysed` samples, whose gas is thermogenic where it is `deep`."""
    n = len(methane)
    values = {
        "C2H6": methane * np.where(deep, 0.07, 0.0008) * random.lognormal(0, 0.4, n),
        "d13C_CH4": np.where(deep, -41.0, -70.0) + random.normal(0, 4, n),
        "d2H_CH4": np.where(deep, -185.0, -255.0) + random.normal(0, 18, n),
    }
    return {
        f"{name} ({GASES[name].unit})": _reported(pd.Series(column).where(analysed), name)
        for name, column in values.items()
    }


def _reported(values: pd.Series, name: str) -> pd.Series:
    """Three significant figures, and "<limit" below the reporting limit."""
    scale = 10 ** (2 - np.floor(np.log10(values.abs())))
    rounded = ((values * scale).round() / scale).round(6)
    if name not in _REPORTING_LIMITS:
        return rounded
    return rounded.astype("str").mask(values < _REPORTING_LIMITS[name], f"<{_REPORTING_LIMITS[name]:g}")
